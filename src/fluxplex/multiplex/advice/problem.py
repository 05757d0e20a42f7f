"""A multiplex under change: its layers and its exact λ2 for any set of added or removed links."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.multiplex.network import Multiplex
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.laplacian import Vector, supra_matrix
from fluxplex.spectral.modes import lambda2, layer_lambda2


class Link(NamedTuple):
    """An edge with `source` below `target`, or an arc in a directed layer, by places."""

    layer: int
    source: int
    target: int
    weight: float


Links = Sequence[Link]


class Options(NamedTuple):
    """Links to choose from, as columns."""

    layer: NDArray[np.intp]
    source: NDArray[np.intp]
    target: NDArray[np.intp]
    weight: Vector

    @classmethod
    def of(cls, links: Links) -> Self:
        layer, source, target = np.array([link[:3] for link in links], np.intp).reshape(-1, 3).T
        return cls(layer, source, target, np.array([link.weight for link in links], float))

    @classmethod
    def joined(cls, parts: Sequence["Options"]) -> Self:
        return cls(*map(np.concatenate, zip(cls.of([]), *parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.layer)

    def take(self, rows: NDArray | slice) -> Self:
        return type(self)(self.layer[rows], self.source[rows], self.target[rows], self.weight[rows])

    def link(self, row: int | np.integer) -> Link:
        layer, source, target, weight = (column[row].item() for column in self)
        return Link(layer, source, target, weight)

    def keys(self, n_nodes: int) -> NDArray[np.int64]:
        """One number for each layer and pair."""
        return (self.layer.astype(np.int64) * n_nodes + self.source) * n_nodes + self.target


class Operator(NamedTuple):
    """The dense L of L x = λ diag(mass) x, and the row that stands for each layer's nodes."""

    matrix: NDArray[np.float64]
    mass: Vector
    rows: NDArray[np.int32]


class Problem:
    """Links are added if `sign` is 1, and removed if it is -1.

    Values are in a unit that makes the largest weight 1, so that no power of them overflows.

    Attributes:
        factors: By layer, what a link's weight is multiplied by: the rate, over that unit.
        directed: By layer, whether its links are arcs.
        present: Which copies exist before any change, (layers, nodes).
    """

    def __init__(
        self, multiplex: Multiplex, rates: dict[str, float], coupling: Coupling, sign: int
    ) -> None:
        self.given, self.sign = list(multiplex.layers.values()), sign
        self.n_nodes = len(multiplex.nodes)
        self.directed = np.array([name in multiplex.directed_layers for name in multiplex.layers])
        factors = np.array(list(rates.values()))
        self.unit = float((factors * [x.data.max(initial=0) for x in self.given]).max()) or 1.0
        self.factors, self.coupling = (
            factors / self.unit,
            coupling.at(coupling.strength / self.unit),
        )
        self.base = [layer * factor for layer, factor in zip(self.given, self.factors, strict=True)]
        self.present = coupling.present(self.given)
        self.n_rows = int((self.present.any(axis=0) if coupling.is_limit else self.present).sum())
        self._gaps: dict[tuple[int | None, frozenset[Link]], float] = {}
        self._operators: dict[int | None, Operator] = {}

    def changed(self, layer: int, links: Links) -> sparse.csr_array:
        """A layer with its share of the `links` applied, in the weights that were given."""
        _, source, target, weight = Options.of([link for link in links if link.layer == layer])
        if not len(source):
            return self.given[layer]
        ends = source.astype(np.int32), target.astype(np.int32)
        change = sparse.csr_array((self.sign * weight, ends), self.given[layer].shape)
        return self.given[layer] + (change if self.directed[layer] else change + change.T)

    def layers(self, links: Links) -> list[sparse.csr_array]:
        """All layers with the `links` applied, times their `factors`."""
        layers = list(self.base)
        for layer in {link.layer for link in links}:
            layers[layer] = self.changed(layer, links) * self.factors[layer]
        return layers

    def system(self, links: Links, layer: int | None) -> tuple[list[sparse.csr_array], Coupling]:
        """The multiplex, or one `layer` alone."""
        if layer is None:
            return self.layers(links), self.coupling
        return [self.changed(layer, links) * self.factors[layer]], self.coupling.at(None)

    def gap(self, links: Links, layer: int | None = None) -> float:
        """The exact λ2 of the multiplex, or of one `layer`."""
        key = layer, frozenset(link for link in links if layer in (None, link.layer))
        if key not in self._gaps:
            layers, coupling = self.system(links, layer)
            is_whole = layer is None
            self._gaps[key] = (
                lambda2(layers, coupling) if is_whole else layer_lambda2(layers[0], coupling.copies)
            )
        return self._gaps[key]

    def remember(self, links: Links, gap: float) -> None:
        """Keep an exact λ2 of the multiplex that was solved on the way."""
        self._gaps[None, frozenset(links)] = gap

    def layer_gaps(self, links: Links) -> Vector:
        return np.array([self.gap(links, layer) for layer in range(len(self.base))])

    def operator(self, links: Links, layer: int | None = None) -> Operator:
        """For a small multiplex, or one `layer` of it. Most changes only add a few entries."""
        links = [link for link in links if layer in (None, link.layer)]
        keeps_copies = self.coupling.copies == "all" or (
            self.sign > 0 and all(self.present[x.layer, [x.source, x.target]].all() for x in links)
        )
        if not keeps_copies:
            return self._assembled(links, layer)
        if layer not in self._operators:
            self._operators[layer] = self._assembled([], layer)
        matrix, mass, rows = self._operators[layer]
        matrix = matrix.copy()
        for place, source, target, weight in links:
            i, j, w = (
                rows[place, source],
                rows[place, target],
                self.sign * weight * self.factors[place],
            )
            for a, b in [(i, j)] if self.directed[place] else [(i, j), (j, i)]:
                matrix[a, a] += w
                matrix[a, b] -= w
        return Operator(matrix, mass, rows)

    def _assembled(self, links: Links, layer: int | None) -> Operator:
        matrix, mass, rows = supra_matrix(*self.system(links, layer))
        return Operator(matrix.toarray(), mass, self.standing_in(rows))

    def standing_in(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Rows (layers, nodes), where another copy of its node stands in for an absent one."""
        return np.broadcast_to(np.where(rows < 0, rows.max(axis=0), rows), self.present.shape)

    def strengths(self, options: Options) -> Vector:
        """What each option adds to the Laplacian's weights: negative for a removal."""
        return self.sign * options.weight * self.factors[options.layer]
