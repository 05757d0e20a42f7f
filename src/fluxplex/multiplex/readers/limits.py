"""Refuse a file by the sizes that it declares, before anything of that size is built."""

from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.network import MAX_LAYERS, MAX_REPLICAS
from fluxplex.multiplex.readers.options import Request

MAX_ENTRIES = 400_000_000  # stored numbers of a file of matrices: a full one of 20,000 nodes
MAX_DOCUMENT = 1_000_000_000  # bytes of a file that is parsed as a whole

_MANY = 100_000  # nodes, from which naming them all takes longer than a refusal should


def check_declared(place: str | Path, nodes: int, layers: int, request: Request) -> None:
    """`place` declares so many nodes and `layers`, 0 if it does not say. Other files add theirs."""
    kept = max(2, request.kept_layers or layers + request.other_files)
    if kept > MAX_LAYERS or nodes * kept > MAX_REPLICAS:
        raise InputError(
            f"{place}: {nodes:,} nodes in {kept:,} layers are past the limits of "
            f"{MAX_LAYERS:,} layers and {MAX_REPLICAS:,} nodes times layers"
        )
    if layers + request.other_files == 1 and nodes > _MANY:
        raise InputError(f"{place}: there is only a single layer; give one file a layer")


def check_entries(path: Path, entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(
            f"{path}: {entries:,} stored numbers are past the limit of {MAX_ENTRIES:,}"
        )


def check_document(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_DOCUMENT:
        raise InputError(
            f"{path}: {size:,} bytes are past the limit of {MAX_DOCUMENT:,} for this format; "
            "save it as a table with an edge a row"
        )


def whole_number(text: str) -> int | None:
    """A size as a file writes it. Python refuses to convert thousands of digits."""
    return int(text) if text.isdecimal() and len(text) < 30 else None
