"""Read a multiplex from one file or several, in any of the known formats."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.readers import (
    edge_table,
    gexf,
    graphml,
    igraph_formats,
    matrix_files,
    multinet,
    muxviz,
    networkx_list,
    node_link,
    pajek,
    ucinet,
)
from fluxplex.multiplex.readers.assembly import Assembly
from fluxplex.multiplex.readers.companions import input_files
from fluxplex.multiplex.readers.formats import format_of
from fluxplex.multiplex.readers.limits import check_declared, check_document
from fluxplex.multiplex.readers.listing import Listing
from fluxplex.multiplex.readers.options import Request
from fluxplex.multiplex.readers.xml_file import declared_encoding
from fluxplex.tables.text import encoding_notes, suffix_of

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
Reader = Callable[[Path, Request], Iterable[Listing]]

_TEXT_READERS: dict[str, Reader] = {
    "gexf": gexf.read_gexf,
    "graphml": graphml.read_graphml,
    "multinet": multinet.read_multinet,
    "muxviz": muxviz.read_muxviz,
    "networkx": networkx_list.read_networkx_list,
    "node_link": node_link.read_node_link,
    "pajek": pajek.read_pajek,
    "ucinet": ucinet.read_ucinet,
    **{kind: partial(igraph_formats.read_with_igraph, kind) for kind in ("gml", "lgl", "dimacs")},
}
_OTHER_READERS: dict[str, Reader] = {
    "graphdb": partial(igraph_formats.read_with_igraph, "graphdb"),
    "graphmlz": graphml.read_graphml,
    "matlab": matrix_files.read_matlab,
    "matrix_market": matrix_files.read_matrix_market,
    "numpy": matrix_files.read_numpy,
    "table": edge_table.read_cells,
}


def read_multiplex(
    files: Paths,
    *more_files: str | os.PathLike[str],
    columns: str | Sequence[str] | None = None,
    layer_column: str | None = None,
    layers: str | Sequence[str] | None = None,
    nodes: str = "all",
    unweighted: bool = False,
    directed: bool | None = False,
    undirected: bool | None = False,
    encoding: str | None = None,
) -> Multiplex:
    """Read one file that holds all layers, or one file a layer.

    The result's `notes` say what was read, guessed, merged and dropped.

    Args:
        columns: What each column of an edge list holds, as in ``"layer,source,target"``.
        layer_column: The column or edge attribute that holds the layer.
        layers: The layers to keep, by name or id. All nodes stay.
        nodes: ``all``, the ``largest`` component, or the ``core`` that every layer connects.
        unweighted: Give every edge the weight 1.
        directed: Take edges for arcs where the file does not say. What it declares is honoured.
        undirected: Ignore direction, even where the file declares it.
        encoding: Of the text files, if they are neither Unicode nor Windows-1252.

    Raises:
        InputError: Naming the file, the line and the cause.
    """
    if nodes not in ("all", "largest", "core"):
        raise InputError(f"nodes must be all, largest or core, not {nodes!r}")
    if directed and undirected:
        raise InputError("give directed (--directed) or undirected (--undirected), not both")
    given = [files] if isinstance(files, str | os.PathLike) else files
    paths = [Path(file) for file in (*given, *more_files)]
    side_files = {x for path in paths for x in input_files([path], encoding) if x != path}
    paths = [path for path in paths if path not in side_files]  # as from ``NAME_*``
    wanted = [layers] if isinstance(layers, str) else layers or ()
    request = Request(
        tuple(columns.split(",") if isinstance(columns, str) else columns) if columns else None,
        layer_column,
        encoding,
        other_files=len(paths) - 1,
        kept_layers=sum(str(item).count(",") + 1 for item in wanted),
        first_row=0 if any(suffix_of(path) in (".npy", ".npz") for path in paths) else 1,
    )

    assembly = Assembly(unweighted)
    for path, name in zip(paths, _layer_names(paths), strict=True):
        for listing in (listings := _listings(path, request)):
            if listing.layer and len(listing.layer.names) > 1:
                check_declared(path, len(listing.source.names), len(listing.layer.names), request)
        assembly.add(path, name, listings)
    direction = True if directed else False if undirected else None
    try:
        multiplex = assembly.multiplex(layers, direction, note_leftovers=nodes == "all")
        return multiplex if nodes == "all" else getattr(multiplex, nodes)()
    except InputError as error:
        raise InputError(f"{', '.join(map(str, paths))}: {error}") from None


def _layer_names(paths: list[Path]) -> list[str]:
    """Each file's name without its extension, or its whole path if two would be alike."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [str(path) for path in paths]


def _listings(path: Path, request: Request) -> list[Listing]:
    kind = format_of(path)
    if kind in _OTHER_READERS:
        return list(_OTHER_READERS[kind](path, request))
    check_document(path)
    if kind in ("gexf", "graphml") and not request.encoding:
        request = replace(request, encoding=declared_encoding(path))
    if not (listings := list(_TEXT_READERS[kind](path, request))):
        raise InputError(f"{path}: there are no edges")
    listings[0].notes += encoding_notes(path, request.encoding)
    return listings
