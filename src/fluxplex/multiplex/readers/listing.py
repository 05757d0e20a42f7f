"""What every reader returns: the edges of one file, still under the names that it uses."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import numbered

_WHOLE_FLOAT = re.compile(r"\d+\.0+|\d(\.\d+)?[eE]\+\d+")


def tidy(name: str) -> str:
    """A name without the differences that nobody can see."""
    return name.strip() if name.isascii() else unicodedata.normalize("NFC", " ".join(name.split()))


class Labels(NamedTuple):
    """A column of names, as the distinct `names` and each row's place among them."""

    names: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        names: dict[str, int] = {}
        codes = numbered(cells, names)
        return cls(list(names), codes)

    def tidied(self) -> Self:
        """With tidy names. If a program wrote every id as a float, ``7.0`` becomes ``7``."""
        names = list(map(tidy, self.names))
        if all(_WHOLE_FLOAT.fullmatch(name) and float(name) % 1 == 0 for name in names):
            names = [f"{float(name):.0f}" for name in names]
        merged = self.of(names)
        return type(self)(merged.names, merged.codes[self.codes])

    def at(self, row: int) -> str:
        return self.names[self.codes[row]]

    def among(self, numbers: dict[str, int]) -> NDArray[np.int32]:
        """Each row's number, where new names are added to `numbers`."""
        return numbered(self.names, numbers)[self.codes]


class Weights(NamedTuple):
    """Each row's weight, NaN if it is no number, and a way to quote it as it was written."""

    values: NDArray[np.float64]
    written: Callable[[int], str]

    @classmethod
    def of(cls, cells: list[str]) -> Self:
        return cls(np.array([_number(cell) for cell in cells]), cells.__getitem__)


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


@dataclass
class Listing:
    """The edges of a file, a row each.

    Attributes:
        place: Where a row is in the file, for messages.
        layer: Each row's layer, or None if the whole file is one layer.
        nodes: The nodes that the file declares, with or without edges: id -> label.
        layers: Likewise, the layers that it declares.
    """

    place: Callable[[int], str]
    source: Labels
    target: Labels
    weight: Weights | None = None
    layer: Labels | None = None
    nodes: dict[str, str] = field(default_factory=dict)
    layers: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def drop_couplings(self, target_layer: Labels) -> None:
        """For rows that name a layer at each end: refuse all but a node's links to itself.

        Those are left for `adjacency_of` to drop, since the coupling is uniform and given apart.
        """
        assert self.layer is not None
        layers: dict[str, int] = {}
        nodes: dict[str, int] = {}
        across = self.layer.among(layers) != target_layer.among(layers)
        foreign = across & (self.source.among(nodes) != self.target.among(nodes))
        if foreign.any():
            row = int(foreign.argmax())
            raise InputError(
                f"{self.place(row)}: links node {self.source.at(row)} in layer "
                f"{self.layer.at(row)} to a different node, {self.target.at(row)}, in layer "
                f"{target_layer.at(row)}; this is a general multilayer network, not a multiplex"
            )
        if across.any():
            self.notes.append(
                f"{across.sum():,} links between a node's own copies count as self-loops: "
                "all layers are coupled alike, by --coupling"
            )
