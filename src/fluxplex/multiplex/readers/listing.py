"""What every reader returns: the edges of one file, still under the names that it uses."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import UNSAID, numbered
from fluxplex.report.wording import counted

_WHOLE_FLOAT = re.compile(r"\d+\.0+|\d(\.\d+)?[eE]\+\d+")


def tidy(name: str) -> str:
    """A name without the differences that nobody can see."""
    return name.strip() if name.isascii() else unicodedata.normalize("NFC", " ".join(name.split()))


def distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Id -> label, with the id added where two labels are alike.

    >>> distinct({"1": "Ann", "2": "Bo", "3": "Ann"})
    {'1': 'Ann (1)', '2': 'Bo', '3': 'Ann (3)'}
    """
    uses = Counter(labels.values())
    return {own: x if uses[x] == 1 else f"{x} ({own})" for own, x in labels.items()}


def namesakes(labels: Mapping[str, str]) -> dict[str, frozenset[str]]:
    """The labels that several nodes share, each with those nodes' ids."""
    shared: dict[str, list[str]] = {x: [] for x, n in Counter(labels.values()).items() if n > 1}
    for own, label in labels.items() if shared else ():
        if label in shared:
            shared[label].append(own)
    return {label: frozenset(ids) for label, ids in shared.items()}


class Labels(NamedTuple):
    """A column of names, as the distinct `names` and each row's place among them."""

    names: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        cells = list(cells)
        names = list(dict.fromkeys(cells))
        places = dict(zip(names, range(len(names)), strict=True))
        return cls(names, np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)))

    def tidied(self) -> Self:
        """With tidy names. If a program wrote every id as a float, ``7.0`` becomes ``7``."""
        names = list(map(str.strip if "".join(self.names).isascii() else tidy, self.names))
        if all(_WHOLE_FLOAT.fullmatch(name) and float(name) % 1 == 0 for name in names):
            names = [f"{float(name):.0f}" for name in names]
        if names == self.names:
            return self
        merged = self.of(names)
        return type(self)(merged.names, merged.codes[self.codes])

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With the new `names`, where there are any."""
        merged = self.of(map(names.get, self.names, self.names))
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
        try:
            values = np.array(cells, float)
        except ValueError:
            values = np.array([_number(cell) for cell in cells])
        return cls(values, cells.__getitem__)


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
        direction: `ARC`, `BOTH_WAYS` or `UNSAID`, for all rows or for each.
        name: Of the layer, where a file holds several listings.
        key: That layer's id, if the format gives it one.
        file: Where the edges are, if not in the file that the user named.
        namesakes: The labels that several of its nodes share, with those nodes' ids.
        is_positional: Whether the nodes are a matrix's rows, without labels.
        layer_hint: How the user could say where its layers are, if it may hold any.
    """

    place: Callable[[int], str]
    source: Labels
    target: Labels
    weight: Weights | None = None
    layer: Labels | None = None
    nodes: dict[str, str] = field(default_factory=dict)
    layers: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    direction: int | NDArray[np.int8] = UNSAID
    name: str = ""
    key: str = ""
    file: Path | None = None
    namesakes: dict[str, frozenset[str]] = field(default_factory=dict)
    is_positional: bool = False
    layer_hint: str = ""

    def drop_couplings(self, target_layer: Labels) -> None:
        """For rows that name a layer at each end: drop a node's links to its own copies.

        The coupling is given apart. Any other link between layers is refused.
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
            self.notes.append(couplings_note(across.sum()))
            self._keep(np.flatnonzero(~across))

    def _keep(self, rows: NDArray[np.intp]) -> None:
        """Keep these rows only. The others' nodes stay."""
        place, weight = self.place, self.weight
        self.place = lambda row: place(rows[row])
        for role in ("source", "target", "layer"):
            labels = getattr(self, role)
            setattr(self, role, labels._replace(codes=labels.codes[rows]))
        if weight:
            self.weight = Weights(weight.values[rows], lambda row: weight.written(rows[row]))
        if isinstance(self.direction, np.ndarray):
            self.direction = self.direction[rows]


def couplings_note(count: int) -> str:
    return f"left out {counted(count, 'link')} between a node's own copies: --coupling sets those"
