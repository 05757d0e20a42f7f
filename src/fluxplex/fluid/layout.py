"""A layout of the graph in a few dimensions, in which communities draw together."""

import numpy as np
from scipy import sparse

STEPS = 400
DRAWS = 64  # of neighbours for each node, which the steps take in turn
NEGATIVE_SAMPLES = 3
REPULSION = 0.5


def graph_layout(
    affinity: sparse.csr_array, start: np.ndarray, dimensions: int, seed: int | np.random.Generator
) -> np.ndarray:
    """(nodes, dimensions): a UMAP-style layout, from the leading directions of `start`.

    In each step a node is pulled towards a neighbour, drawn by their flow, and pushed from a few
    negatives. Unlike eigenvectors, this gives no more room to an islet than its size is worth.
    """
    rng = np.random.default_rng(seed)
    n, start = len(start), start[:, :dimensions]
    places = rng.normal(0, 0.01, (dimensions, n)).astype("f4")
    places[: start.shape[1]] += 3 * start.T / (start.std(axis=0).max() + 1e-30)
    neighbours = rng.permuted(_neighbours_by_flow(affinity), axis=0)
    negatives = rng.integers(n, size=(DRAWS, NEGATIVE_SAMPLES, n))
    for step in range(STEPS):
        near = places.take(neighbours[step % DRAWS], axis=1) - places
        pull = near / (1 + np.einsum("dn,dn->n", near, near))
        far = places.take(negatives[step % DRAWS] - step % n, axis=1) - places[:, None]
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
