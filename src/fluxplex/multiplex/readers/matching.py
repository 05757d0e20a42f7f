"""Refuse files whose nodes cannot be matched, rather than fuse them by accident."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.listing import Listing
from fluxplex.report.wording import some


@dataclass
class _File:
    path: Path
    listings: list[Listing]

    def nodes(self) -> set[str]:
        parts = ((*x.nodes, *x.source.names, *x.target.names) for x in self.listings)
        return {node for part in parts for node in part}

    def layers(self) -> set[str]:
        own = (x.layer.names if x.layer else [x.key or x.name] for x in self.listings)
        return {layer for names in own for layer in names}

    def count_layers(self) -> int:
        return max(len(self.listings), len(self.layers()))


class Matching:
    """Compares each file with those before it. `notes` holds what is odd but may be meant."""

    def __init__(self) -> None:
        self.files: list[_File] = []
        self.labels: dict[str, str] = {}
        self.nodes: set[str] = set()
        self.notes: list[str] = []

    def check(self, path: Path, listings: list[Listing]) -> None:
        file = _File(path, listings)
        if file.count_layers() > 1:
            for other in self.files:
                if other.count_layers() > 1:
                    _check_halves(other, file)
        if self.files:
            self._check_overlap(file)
        self.files.append(file)
        for listing in listings:
            self._check_labels(listing.file or path, listing)
        everything = [listing for each in self.files for listing in each.listings]
        _check_namesakes(path, everything)

    def _check_overlap(self, file: _File) -> None:
        first, nodes = self.files[0], file.nodes()
        self.nodes = self.nodes or first.nodes()
        by_position = [each.listings[0].is_positional for each in (first, file)]
        if all(by_position) and len(nodes) != len(self.nodes):
            raise InputError(
                f"{file.path} has {len(nodes):,} rows and {first.path} has {len(self.nodes):,}; "
                "matrices without labels are matched by position, so they need one size"
            )
        if nodes and nodes.isdisjoint(self.nodes):
            examples = " against ".join(some(sorted(x), 3) for x in (nodes, self.nodes))
            fault = f"{file.path} shares no node with the files before it: {examples}"
            if any(by_position):
                raise InputError(f"{fault}; give labels in all files or in none")
            self.notes.append(fault)
        self.nodes |= nodes

    def _check_labels(self, path: Path, listing: Listing) -> None:
        for own, label in listing.nodes.items():
            if own != label and (known := self.labels.setdefault(own, label)) != label:
                raise InputError(
                    f"{path}: node {own} is {label!r} here, but {known!r} in another file; "
                    "files are matched by their ids, so these cannot be layers of one multiplex"
                )


def _check_halves(first: _File, second: _File) -> None:
    """Two files of several layers are one multiplex only if they add layers on named nodes."""
    a, b = first.nodes(), second.nodes()
    are_named = not all(node.lstrip("n").isdecimal() for node in islice(a & b, 1000))
    if not (
        are_named and len(a & b) > len(a | b) / 2 and first.layers().isdisjoint(second.layers())
    ):
        raise InputError(
            f"{first.path} and {second.path} each hold a whole multiplex, of "
            f"{first.count_layers()} and {second.count_layers()} layers; give one at a time"
        )


def _check_namesakes(path: Path, listings: list[Listing]) -> None:
    """Nodes that share a label go by their ids, which only works where all agree on those."""
    shared = {label: ids for listing in listings for label, ids in listing.namesakes.items()}
    for listing in listings if shared else ():
        used = {*listing.nodes, *listing.source.names, *listing.target.names}
        for label, ids in shared.items():
            if label in used or listing.namesakes.get(label, ids) != ids:
                raise InputError(
                    f"{path}: layers are matched by their nodes' names, but {len(ids)} nodes are "
                    f"called {label!r} ({some(sorted(ids))}); give each a name of its own"
                )
