"""Read graph files whose nodes and edges carry attributes: GraphML, and igraph's formats."""

import gzip
import html
import math
import re
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, tidy
from fluxplex.multiplex.readers.roles import layer_among, named_roles
from fluxplex.report.wording import some
from fluxplex.tables.text import open_file, read_text, reading, suffix_of

_GRAPHML = (".graphml", ".graphmlz", ".xml")
# Not igraph's pickles: loading one runs whatever code it holds.
SUFFIXES = (*_GRAPHML, ".adj", ".adjacency", ".dimacs", ".dl", ".gml", ".graphdb", ".lgl")

Attributes = dict[str, str]


@dataclass
class _Graph:
    nodes: dict[str, Attributes]  # by the file's own ids
    ends: list[tuple[str, str]]
    edges: list[Attributes]


def read_graph(path: Path, layer_column: str | None, is_one_layer: bool) -> Listing:
    """Read a graph whose edges may carry a weight and a layer."""
    graph = _from_graphml(path) if suffix_of(path) in _GRAPHML else _from_igraph(path)
    key, names = _node_names(path, graph, is_one_layer)
    source, target = (Labels.of(names.get(x[end], x[end]) for x in graph.ends) for end in (0, 1))
    listing = Listing(
        lambda row: f"{path}, edge {row + 1} ({source.at(row)} to {target.at(row)})",
        source,
        target,
        nodes={name: name for name in names.values()},
        notes=[f"{len(graph.edges):,} edges, with nodes known by {key}"],
    )

    keys = list(dict.fromkeys(key for edge in graph.edges for key in edge if key != "id"))
    columns = {key: [edge.get(key, "") for edge in graph.edges] for key in keys}
    roles = named_roles([key for key in keys if key != layer_column])
    if weight := roles.get("weight"):
        cells = columns.pop(weight)
        listing.weight = Weights.of([cell or "1" for cell in cells])
        listing.notes.append(f"weights from {weight!r}" + ", and 1 where absent" * ("" in cells))
    spare = {key: Labels.of(cells).tidied() for key, cells in columns.items()}
    try:
        layer = _layer_key(spare, layer_column or roles.get("layer"), is_one_layer)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if layer:
        listing.layer = spare.pop(layer)
        listing.notes.append(f"layers from {layer!r}")
    if spare:
        listing.notes.append(f"edge attributes ignored: {some(spare)}")
    return listing


def _from_graphml(path: Path) -> _Graph:
    """Not with igraph, which refuses what networkx writes for weights like 2 and 0.5 together."""
    graph = _Graph({}, [], [])
    keys: dict[str | None, str] = {}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    opener = gzip.open if suffix_of(path) == ".graphmlz" else open_file
    with reading(path, ElementTree.ParseError), opener(path) as file:
        for _, element in ElementTree.iterparse(file):
            tag, own = element.tag.rpartition("}")[2], element.get("id", "")
            if tag == "key":
                keys[own] = element.get("attr.name", own)
                if default := element.findtext("{*}default"):
                    defaults.get(element.get("for", "edge"), {})[keys[own]] = tidy(default)
            elif tag in defaults:
                data = (item for item in element if item.get("key") in keys)
                values = defaults[tag] | {keys[x.get("key")]: tidy(x.text or "") for x in data}
                if tag == "node":
                    graph.nodes[tidy(own)] = values
                else:
                    graph.ends.append(
                        (tidy(element.get("source", "")), tidy(element.get("target", "")))
                    )
                    graph.edges.append(values)
                element.clear()
    return graph


def _from_igraph(path: Path) -> _Graph:
    import igraph

    kind = suffix_of(path)[1:]
    options = {"attribute": "weight"} if kind.startswith("adj") else {}
    with (
        reading(path, igraph.InternalError, ValueError),
        warnings.catch_warnings(action="ignore"),
        tempfile.NamedTemporaryFile(buffering=0) as copy,
    ):
        # igraph takes plain UTF-8 only. A name in another encoding aborts the process.
        copy.write(path.read_bytes() if kind == "graphdb" else read_text(path).encode())
        graph = igraph.Graph.Read(copy.name, kind, **options)
    nodes, edges = (
        [{key: _text(value, kind) for key, value in item.attributes().items()} for item in items]
        for items in (graph.vs, graph.es)
    )
    ids = [node.get("id") or str(place) for place, node in enumerate(nodes)]
    ends = [(ids[source], ids[target]) for source, target in graph.get_edgelist()]
    return _Graph(dict(zip(ids, nodes, strict=True)), ends, edges)


def _text(value: object, kind: str) -> str:
    """igraph holds numbers as floats and an absent one as NaN, and leaves GML's ``&#252;``."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    text = "" if value is None else str(value)
    if kind == "gml":
        text = re.sub(r"&#\w+;", lambda entity: html.unescape(entity[0]), text)
    return tidy(text)


def _node_names(path: Path, graph: _Graph, is_one_layer: bool) -> tuple[str, dict[str, str]]:
    """The first attribute that tells all nodes apart, and each node's value of it."""
    if not graph.nodes:
        raise InputError(f"{path}: there are no nodes")
    for key in ("name", "label", "Name", "Label"):
        names = {own: node.get(key, "") for own, node in graph.nodes.items()}
        if len(set(names.values()) - {""}) == len(names):
            return key, names
        if key == "name" and is_one_layer and any(names.values()):
            raise InputError(f"{path}: files are matched by nodes' names, but these are not unique")
    return "id", {own: own for own in graph.nodes}


def _layer_key(spare: dict[str, Labels], wanted: str | None, is_one_layer: bool) -> str | None:
    if not wanted:
        return None if is_one_layer else layer_among(spare)
    for key in spare:
        if key.casefold() == wanted.casefold():
            return key
    raise InputError(f"edges have no attribute {wanted!r}; they have: {some(spare) or 'none'}")
