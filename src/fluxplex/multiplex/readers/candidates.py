"""Read the list of links among which `improve` may choose."""

from pathlib import Path
from typing import Any

from fluxplex.multiplex.readers.edge_table import read_edge_table
from fluxplex.multiplex.readers.options import Request

_ENDS = ("source", "target")
_BARE = (_ENDS, (*_ENDS, "weight"), (*_ENDS, "layer", "weight"))


def read_candidates(path: Path, encoding: str | None) -> tuple[list[dict[str, Any]], list[str]]:
    """A record for each row of an edge table, and how it was read. Only the ends are needed."""
    listing = read_edge_table(path, Request(encoding=encoding, other_files=1), _BARE)
    layer, weight = listing.layer, listing.weight
    records = [
        {
            "source": listing.source.at(row),
            "target": listing.target.at(row),
            "layer": layer.at(row) if layer else None,
            "weight": float(weight.values[row]) if weight and weight.written(row) else None,
            "place": listing.place(row),
        }
        for row in range(len(listing.source.codes))
    ]
    return records, [f"{path.name}: {note}" for note in listing.notes]
