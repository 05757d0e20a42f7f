"""Read a multiplex from one file or several, in any of the known formats."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.readers.assembly import Assembly
from fluxplex.multiplex.readers.companions import first_lines, input_files, is_muxviz_config
from fluxplex.multiplex.readers.edge_table import read_edge_table
from fluxplex.multiplex.readers.graphs import SUFFIXES, read_graph
from fluxplex.multiplex.readers.listing import Listing
from fluxplex.multiplex.readers.multinet import SECTION, read_multinet
from fluxplex.multiplex.readers.muxviz import read_muxviz
from fluxplex.multiplex.readers.pajek import read_pajek
from fluxplex.tables.text import suffix_of

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_REFUSED = (".pickle", ".picklez", ".pkl", ".gpickle", ".gexf", ".json", ".npy", ".npz", ".mat")


def read_multiplex(
    files: Paths,
    *more_files: str | os.PathLike[str],
    columns: str | Sequence[str] | None = None,
    layer_column: str | None = None,
    layers: str | Sequence[str] | None = None,
    nodes: str = "all",
    unweighted: bool = False,
) -> Multiplex:
    """Read one file that holds all layers, or one file a layer.

    The result's `notes` say what was read, merged and dropped.

    Args:
        columns: What each column of an edge list holds, as in ``"layer,source,target"``.
        layer_column: The column or edge attribute that holds the layer.
        layers: The layers to keep, by name or id. All nodes stay.
        nodes: ``all``, the ``largest`` component, or the ``core`` that every layer connects.
        unweighted: Give every edge the weight 1.

    Raises:
        InputError: Naming the file, the line and the cause.
    """
    given = [files] if isinstance(files, str | os.PathLike) else files
    paths = [Path(file) for file in (*given, *more_files)]
    side_files = {side for path in paths for side in input_files([path])[1:]}
    paths = [path for path in paths if path not in side_files]  # as from ``NAME_*``
    if nodes not in ("all", "largest", "core"):
        raise InputError(f"nodes must be all, largest or core, not {nodes!r}")
    columns = columns.split(",") if isinstance(columns, str) else columns

    assembly = Assembly(unweighted)
    for path, name in zip(paths, _layer_names(paths), strict=True):
        for file, label, listing in _listings(path, columns, layer_column, len(paths) > 1):
            assembly.add(file, label or (name if file == path else file.stem), listing)
    try:
        multiplex = assembly.multiplex(layers)
        return multiplex if nodes == "all" else getattr(multiplex, nodes)()
    except InputError as error:
        raise InputError(f"{', '.join(map(str, paths))}: {error}") from None


def _layer_names(paths: list[Path]) -> list[str]:
    """Each file's name without its extension, or its whole path if two would be alike."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [str(path) for path in paths]


def _listings(
    path: Path, columns: Sequence[str] | None, layer_column: str | None, is_one_layer: bool
) -> Iterator[tuple[Path, str, Listing]]:
    suffix = suffix_of(path)
    if suffix in _REFUSED:
        raise InputError(f"{path}: {suffix} files are not read; save it as GraphML or as CSV")
    if is_muxviz_config(path):
        yield from read_muxviz(path, columns)
    elif suffix in SUFFIXES:
        yield path, "", read_graph(path, layer_column, is_one_layer)
    elif suffix in (".net", ".paj", ".pajek"):
        yield path, "", read_pajek(path)
    elif suffix == ".mpx" or (suffix == ".txt" and _starts_a_section(first_lines(path))):
        yield path, "", read_multinet(path)
    else:
        yield path, "", read_edge_table(path, columns, layer_column, is_one_layer)


def _starts_a_section(lines: list[str]) -> bool:
    """multinet writes ``#EDGES``; a comment in an edge list would be ``# edges``."""
    return any(SECTION.fullmatch(line) and line[1:4].isupper() and line[1] != " " for line in lines)
