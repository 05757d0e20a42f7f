"""Which nodes reach which. This decides on the graph itself whether λ2 is 0.

A layer is a sparse adjacency matrix with positive weights, whose entry (i, j) is the arc from i
to j. An undirected layer is symmetric.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Layers = Sequence[sparse.csr_array]


def components(adjacency: sparse.csr_array) -> NDArray[np.int32]:
    """Each node's connected component, numbered from 0; along arcs, its strongly connected one."""
    return connected_components(adjacency, connection="strong")[1]


def closed_components(adjacency: sparse.csr_array, labels: NDArray[np.int32]) -> NDArray[np.bool_]:
    """For each of the `components`, whether no arc leaves it. λ2 > 0 when exactly one is closed.

    >>> path = sparse.csr_array([[0, 1], [0, 0]])
    >>> closed_components(path, labels := components(path))[labels].tolist()
    [False, True]
    """
    closed = np.ones(labels.max(initial=-1) + 1, bool)
    if len(closed) > 1:
        sources = labels.repeat(np.diff(adjacency.indptr))
        closed[sources[sources != labels[adjacency.indices]]] = False
    return closed


def has_edge(adjacency: sparse.csr_array) -> NDArray[np.bool_]:
    """For each node, whether an arc leaves or enters it."""
    found = np.diff(adjacency.indptr) > 0
    found[adjacency.indices] = True
    return found


def is_symmetric(adjacency: sparse.csr_array) -> bool:
    if not adjacency.has_canonical_format:
        return (adjacency != adjacency.T).nnz == 0
    turned = adjacency.tocsc()
    parts = ("indptr", "indices", "data")
    return all(np.array_equal(getattr(adjacency, x), getattr(turned, x)) for x in parts)


def is_directed(layers: Layers) -> bool:
    return not all(map(is_symmetric, layers))


def sum_of(layers: Layers) -> sparse.csr_array:
    """Added by halves, so that the cost does not grow with the square of their number."""
    half = len(layers) // 2
    return sum_of(layers[:half]) + sum_of(layers[half:]) if half else layers[0]


def mean_layer(layers: Layers) -> sparse.csr_array:
    """The graph whose Laplacian governs the multiplex in the strong-coupling limit."""
    return layers[0] if len(layers) == 1 else sum_of(layers) / len(layers)
