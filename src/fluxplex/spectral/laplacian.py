"""The supra-Laplacian as an operator. With one layer it is a graph's own Laplacian."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]


class SupraLaplacian:
    """blockdiag(L_1..L_M) + w (M I - J) ⊗ I, on vectors that hold one layer after another.

    Weights are held as multiples of `unit`, the largest, so that no result depends on the unit
    in which they were given. Couplings passed to the methods are in that unit too.
    """

    def __init__(self, layers: Sequence[sparse.csr_array]) -> None:
        self.n_layers, self.n_nodes = len(layers), layers[0].shape[0]
        self.size = self.n_layers * self.n_nodes
        offsets = range(0, self.size, self.n_nodes)
        edges = [_edges(layer, offset) for layer, offset in zip(layers, offsets, strict=True)]
        self._ends = np.concatenate([ends for ends, _ in edges])
        weights = np.concatenate([weights for _, weights in edges])
        self.unit = float(weights.max()) if len(weights) else 1.0
        self._weights = weights / self.unit

        count = len(weights)
        pattern = self._ends.ravel(), np.arange(0, 2 * count + 1, 2, dtype=np.int32)
        signs = np.tile([1.0, -1.0], count)
        self._differences = sparse.csr_array((signs, *pattern), shape=(count, self.size))
        flows = signs * self._weights.repeat(2)
        self._outflows = sparse.csc_array((flows, *pattern), shape=(self.size, count))
        self._max_degree = np.bincount(pattern[0], np.abs(flows), minlength=1).max()

    def within(self, x: Vector) -> Vector:
        """blockdiag(L_1..L_M) x.

        Differences along edges come first. D x - A x would cancel, and lose a λ2 that is many
        orders below the degrees.
        """
        return self._outflows @ (self._differences @ x)

    def between(self, x: Vector) -> Vector:
        """((M I - J) ⊗ I) x, also from differences, which a strong coupling makes tiny."""
        replicas = x.reshape(self.n_layers, -1)
        offsets = replicas - replicas[0]
        return (self.n_layers * offsets - offsets.sum(axis=0)).reshape(x.shape)

    def apply(self, x: Vector, coupling: float) -> Vector:
        return self.within(x) + coupling * self.between(x) if coupling else self.within(x)

    def norm(self, coupling: float) -> float:
        """An upper bound on the largest eigenvalue."""
        return float(2 * self._max_degree + self.n_layers * coupling)

    def dense(self, coupling: float) -> NDArray[np.float64]:
        within = (self._outflows @ self._differences).toarray()
        return within + coupling * self.between(np.eye(self.size))

    def graph(self, coupling: float, leak: float) -> tuple[NDArray[np.int32], Vector]:
        """Ends (edges, 2) and weights of a graph that behaves as the operator plus `leak` I.

        Its first `size` nodes are the operator's. A hub joins each node's replicas, which takes
        M edges where a clique takes M², and the leak is an edge to one last node, the ground.
        """
        replicas = np.arange(self.size)
        hubs = self.size + replicas % self.n_nodes
        ground = np.full(self.size, self.size + (self.n_nodes if coupling else 0))
        ends, weights = [self._ends], [self._weights]
        for others, weight in ((hubs, self.n_layers * coupling), (ground, leak)):
            if weight:
                ends.append(np.column_stack([replicas, others]))
                weights.append(np.full(self.size, weight))
        return np.concatenate(ends, dtype=np.int32), np.concatenate(weights)


def _edges(adjacency: sparse.csr_array, offset: int) -> tuple[NDArray[np.int32], Vector]:
    rows = np.arange(adjacency.shape[0]).repeat(np.diff(adjacency.indptr))
    upper = rows < adjacency.indices
    ends = np.column_stack([rows[upper], adjacency.indices[upper]]) + offset
    return ends.astype(np.int32), adjacency.data[upper].astype(float)
