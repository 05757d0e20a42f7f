"""Read the edge lists that a muxViz config names."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fluxplex.multiplex.readers.companions import read_config, read_labels
from fluxplex.multiplex.readers.edge_table import COMUNE, EXTENDED, read_edge_table
from fluxplex.multiplex.readers.listing import Listing

_ONE_LAYER = (("source", "target"), ("source", "target", "weight"))


def read_muxviz(path: Path, columns: Sequence[str] | None) -> Iterator[tuple[Path, str, Listing]]:
    """Each edge list's path, the name of its layer and its edges."""
    for edges, label, layout in read_config(path):
        is_one_layer = isinstance(label, str)
        conventions = _ONE_LAYER if is_one_layer else (COMUNE, EXTENDED)
        listing = read_edge_table(edges, columns, None, is_one_layer, conventions)
        if isinstance(label, Path):
            listing.layers = read_labels(label)
        if layout:
            listing.nodes = read_labels(layout)
            if not listing.nodes.keys() & set(listing.source.names):  # edges may use the labels
                listing.nodes = {name: name for name in listing.nodes.values()}
        yield edges, label if isinstance(label, str) else "", listing
