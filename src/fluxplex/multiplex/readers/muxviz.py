"""Read the edge lists that a muxViz config names."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fluxplex.multiplex.readers.companions import read_config
from fluxplex.multiplex.readers.edge_table import COMUNE, EXTENDED, declare, read_edge_table
from fluxplex.multiplex.readers.listing import Listing
from fluxplex.multiplex.readers.options import Request

_ONE_LAYER = (("source", "target"), ("source", "target", "weight"))


def read_muxviz(path: Path, request: Request) -> Iterator[Listing]:
    """A listing for each edge list."""
    for edges, label, layout in read_config(path, request.encoding):
        is_one_layer = isinstance(label, str)
        own = replace(request, layer_column=None, other_files=int(is_one_layer))
        listing = read_edge_table(edges, own, _ONE_LAYER if is_one_layer else (COMUNE, EXTENDED))
        listing.file = edges
        if isinstance(label, Path):
            declare(listing, "layers", label, request)
        else:
            listing.name = label or edges.stem
        if layout:
            declare(listing, "nodes", layout, request)
        yield listing
