"""The supra-Laplacian, as a matrix and as an operator. With one layer it is a graph's Laplacian."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.spectral.connectivity import Layers, sum_of
from fluxplex.spectral.coupling import Copies, Coupling, incidence

Vector = NDArray[np.float64]

MAX_LINKS = 25_000_000  # between copies, where the matrix itself is needed
_MAX_RATIO = 1e100  # of the coupling to the largest weight, or the reverse; its square is a float


class SupraLaplacian:
    """blockdiag(L_1..L_M) + w C, with L = D_out - A and C the Laplacian of the coupling's links.

    Its rows are the copies that exist, one layer after another. In the strong-coupling limit a
    node's copies share one row, whose `mass` m is their number, and the operator is
    m^(-1/2) (Σ L_α) m^(-1/2).

    Weights are held as multiples of `unit`, the largest, so that no result depends on the unit in
    which they were given. `strength`, and the couplings passed to methods, are in that unit too.
    `matrix` and `between` serve any layers; the other products are for undirected ones.

    Attributes:
        rows: Each copy's row, (layers, nodes); -1 if it is absent.
        adjacency: The arcs within layers, between rows, in the layers' own unit.
        null: The unit vector of consensus.
    """

    def __init__(self, layers: Layers, coupling: Coupling) -> None:
        self.coupling, self.present = coupling, coupling.present(layers)
        self.n_layers, self.n_nodes = self.present.shape
        if coupling.is_limit:
            counts = self.present.sum(axis=0)
            self.copies = Copies(counts[None] > 0, coupling.topology)
            self.rows = np.where(self.present, self.copies.rows, -1)
            layers, self.mass = [sum_of(layers)], counts[counts > 0].astype(float)
        else:
            self.copies = Copies(self.present, coupling.topology)
            self.rows, self.mass = self.copies.rows, np.ones(self.copies.size)
        self.size = self.copies.size
        self.adjacency = _stacked(layers, self.copies)
        self.unit = float(self.adjacency.data.max(initial=0)) or 1.0
        self.strength = 0.0 if coupling.is_limit else coupling.strength / self.unit
        self.null = np.sqrt(self.mass / self.mass.sum())
        self._scale = 1 / np.sqrt(self.mass) if (self.mass != 1).any() else None

    def lift(self, x: NDArray) -> NDArray:
        """The operator's vectors (..., size) as values of the copies, (..., layers, nodes).

        Absent copies hold 0. Lengths and inner products stay as they are.
        """
        x = x / np.sqrt(self.mass)
        if self.coupling.is_limit and self.present.all():
            return np.broadcast_to(x[..., None, :], (*x.shape[:-1], *self.rows.shape))
        return x[..., self.rows] * self.present

    def flatten(self, values: Vector) -> Vector:
        """The transpose of `lift`: a vector of the operator, from values (layers, nodes)."""
        return np.bincount(self.rows[self.present], values[self.present]) / np.sqrt(self.mass)

    def matrix(self, coupling: float) -> sparse.csr_array:
        """The operator, assembled."""
        if coupling and not 1 / _MAX_RATIO < coupling < _MAX_RATIO:
            raise InputError(
                f"the coupling and the weights differ by a factor of more than {_MAX_RATIO:g}; "
                "leave the coupling out for the strong-coupling limit"
            )
        matrix = self._assembled(self.adjacency.data / self.unit, coupling)
        if self._scale is not None:
            matrix.data *= self._scale.repeat(np.diff(matrix.indptr)) * self._scale[matrix.indices]
        return matrix

    def _assembled(self, weights: Vector, coupling: float) -> sparse.csr_array:
        shape = self.adjacency.shape
        arcs = sparse.csr_array((weights, self.adjacency.indices, self.adjacency.indptr), shape)
        degrees, own = arcs @ np.ones(self.size), np.arange(self.size + 1, dtype=np.int32)
        if not coupling:
            return sparse.csr_array((degrees, own[:-1], own), shape) - arcs
        if self.copies.n_links > MAX_LINKS:
            raise InputError(
                f"{self.copies.n_links:,} links between copies are past the limit of {MAX_LINKS:,} "
                "for a matrix; use the strong-coupling limit, a chain, or only present copies"
            )
        links = self.copies.links
        degrees += coupling * np.bincount(links.ravel(), minlength=self.size)
        places = np.concatenate([*links.T, own[:-1]]), np.concatenate([*links.T[::-1], own[:-1]])
        values = np.concatenate([np.full(links.size, -coupling), degrees])
        return sparse.csr_array((values, places), shape) - arcs

    def within(self, x: Vector) -> Vector:
        """blockdiag(L_1..L_M) x.

        Differences along edges come first. D x - A x would cancel, and lose a λ2 that is many
        orders below the degrees.
        """
        differences, outflows = self._flow
        if self._scale is None:
            return outflows @ (differences @ x)
        return self._scale * (outflows @ (differences @ (self._scale * x)))

    def between(self, x: Vector) -> Vector:
        """C x."""
        return self.copies.between(x)

    def apply(self, x: Vector, coupling: float) -> Vector:
        return self.within(x) + coupling * self.between(x) if coupling else self.within(x)

    def norm(self, coupling: float) -> float:
        """An upper bound on the eigenvalues' moduli."""
        links = self.n_layers if self.coupling.topology == "all" else min(self.n_layers, 4)
        return 2 * self._max_degree + links * coupling

    def graph(self, coupling: float, leak: float) -> tuple[NDArray[np.int32], Vector]:
        """Ends (edges, 2) and weights of a graph whose Laplacian acts as L + `leak` diag(mass).

        Its first `size` nodes are the operator's. Where all copies of a node are joined, a hub does
        it with M edges, not M². The leak is an edge to one last node, the ground.
        """
        ends, weights = [self._edges[0]], [self._edges[1]]
        own, ground = np.arange(self.size), self.size
        if coupling and self.coupling.topology == "all":
            hubs = self.size + (self.copies.counts > 0).cumsum()[self.copies.nodes] - 1
            ends.append(np.column_stack([own, hubs]))
            weights.append(coupling * self.copies.counts[self.copies.nodes])
            ground = hubs.max() + 1
        elif coupling:
            ends.append(self.copies.links)
            weights.append(np.full(len(self.copies.links), coupling))
        if leak:
            ends.append(np.column_stack([own, np.full(self.size, ground)]))
            weights.append(leak * self.mass)
        return np.concatenate(ends, dtype=np.int32), np.concatenate(weights)

    @cached_property
    def _max_degree(self) -> float:
        return float((self.adjacency @ np.ones(self.size) / self.mass).max()) / self.unit

    @cached_property
    def _edges(self) -> tuple[NDArray[np.int32], Vector]:
        sources = np.arange(self.size, dtype=np.int32).repeat(np.diff(self.adjacency.indptr))
        upper = sources < self.adjacency.indices
        ends = np.column_stack([sources[upper], self.adjacency.indices[upper]]).astype(np.int32)
        return ends, self.adjacency.data[upper] / self.unit

    @cached_property
    def _flow(self) -> tuple[sparse.csr_array, sparse.csc_array]:
        ends, weights = self._edges
        differences = incidence(ends, self.size)
        flows = differences.data * weights.repeat(2), differences.indices, differences.indptr
        return differences, sparse.csc_array(flows, shape=differences.shape[::-1])


def supra_matrix(
    layers: Layers, coupling: Coupling
) -> tuple[sparse.csr_array, Vector, NDArray[np.int32]]:
    """L, mass and rows, in the layers' own unit: the rates λ solve L x = λ diag(mass) x.

    `rows` (layers, nodes) is each copy's row, or -1. The mass is 1 but in the limit, where L is
    the sum of the layers' Laplacians and the mass is the number of a node's copies.
    """
    laplacian = SupraLaplacian(layers, coupling)
    strength = 0 if coupling.is_limit else coupling.strength
    return laplacian._assembled(laplacian.adjacency.data, strength), laplacian.mass, laplacian.rows


def _stacked(layers: Layers, copies: Copies) -> sparse.csr_array:
    """The layers along the diagonal, without the rows and columns of absent copies."""
    counts = np.concatenate([np.diff(layer.indptr) for layer in layers])[copies.present.ravel()]
    starts = np.zeros(copies.size + 1, np.int32)
    np.cumsum(counts, out=starts[1:])
    targets = [rows.take(layer.indices) for layer, rows in zip(layers, copies.rows, strict=True)]
    weights = np.concatenate([layer.data for layer in layers], dtype=float)
    return sparse.csr_array((weights, np.concatenate(targets), starts), (copies.size, copies.size))
