"""Read GML, LGL, DIMACS and GraphDB files, with igraph."""

import html
import math
import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

from fluxplex.multiplex.edges import ARC, BOTH_WAYS, UNSAID
from fluxplex.multiplex.readers.graphs import Graph, graph_listing
from fluxplex.multiplex.readers.limits import check_declared, check_entries
from fluxplex.multiplex.readers.listing import Listing, tidy
from fluxplex.multiplex.readers.options import Request
from fluxplex.tables.text import read_text, reading


def read_with_igraph(kind: str, path: Path, request: Request) -> Iterator[Listing]:
    import igraph

    with (
        reading(path, igraph.InternalError, ValueError),
        warnings.catch_warnings(action="ignore"),
        tempfile.NamedTemporaryFile(buffering=0) as copy,
    ):
        # igraph takes plain UTF-8 only. A name in another encoding aborts the process.
        data = (
            path.read_bytes() if kind == "graphdb" else read_text(path, request.encoding).encode()
        )
        if kind == "dimacs" and (sizes := re.search(rb"\bp\s+\w+\s+(\d+)\s+(\d+)", data)):
            check_declared(path, int(sizes[1]), 1, request)
            check_entries(path, int(sizes[2]))
        copy.write(data)
        read = igraph.Graph.Read(copy.name, kind, **({} if kind == "gml" else {"directed": True}))
    nodes, edges = (
        [{key: _text(value, kind) for key, value in item.attributes().items()} for item in items]
        for items in (read.vs, read.es)
    )
    ids = [node.get("id") or str(place) for place, node in enumerate(nodes)]
    direction = UNSAID if kind != "gml" else ARC if read.is_directed() else BOTH_WAYS
    graph = Graph(dict(zip(ids, nodes, strict=True)))
    for (source, target), values in zip(read.get_edgelist(), edges, strict=True):
        graph.add_edge(ids[source], ids[target], direction, values)
    yield graph_listing(path, graph, request)


def _text(value: object, kind: str) -> str:
    """igraph holds numbers as floats and an absent one as NaN, and leaves GML's ``&#252;``."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    text = "" if value is None else str(value)
    if kind == "gml":
        text = re.sub(r"&#\w+;", lambda entity: html.unescape(entity[0]), text)
    return tidy(text)
