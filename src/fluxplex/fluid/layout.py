"""A layout of the graph in a few dimensions, in which communities draw together."""

import numpy as np
from scipy import sparse

DIMENSIONS = 4
STEPS = 400
DRAWS = 64  # of neighbours for each node, which the steps take in turn
STRANGERS = 3
REPULSION = 0.5


def lay_out(affinity: sparse.csr_array, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(nodes, 4), from the leading directions of `start`, by neighbour embedding.

    In each step a node is pulled towards a neighbour, drawn by their flow, and pushed from a few
    strangers. Unlike eigenvectors, this gives no more room to an islet than its size is worth.
    """
    n, start = len(start), start[:, :DIMENSIONS]
    places = rng.normal(0, 0.01, (DIMENSIONS, n)).astype("f4")
    places[: start.shape[1]] += 3 * start.T / (start.std(axis=0).max() + 1e-30)
    neighbours = rng.permuted(_neighbours_by_flow(affinity), axis=0)
    strangers = rng.integers(n, size=(DRAWS, STRANGERS, n))
    for step in range(STEPS):
        near = places.take(neighbours[step % DRAWS], axis=1) - places
        pull = near / (1 + np.einsum("dn,dn->n", near, near))
        far = places.take(strangers[step % DRAWS] - step % n, axis=1) - places[:, None]
        squares = np.einsum("dsn,dsn->sn", far, far)
        push = np.einsum("dsn,sn->dn", far, REPULSION / ((1 + squares) * (0.05 + squares)))
        places += (1 - step / STEPS) * (pull - push)
    return places.T


def _neighbours_by_flow(affinity: sparse.csr_array) -> np.ndarray:
    """(DRAWS, nodes): each node's neighbours, each as often as its share of the node's flow."""
    cumulative = np.cumsum(affinity.data)
    ends = np.append(0, cumulative)[affinity.indptr]
    marks = ends[:-1] + np.diff(ends) * (np.arange(DRAWS)[:, None] + 0.5) / DRAWS
    return affinity.indices[np.searchsorted(cumulative, marks)].astype(np.intp)
