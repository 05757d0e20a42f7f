"""A UMAP-style layout of the graph in a few dimensions, in which communities draw together."""

import numpy as np
from scipy import sparse

from fluxplex.compiled import kernel

MAX_DIMENSIONS = 4
DRAWS = 64  # of neighbours for each node, which the steps take in turn
NEGATIVE_SAMPLES = 3


def graph_layout(
    affinity: sparse.csr_array,
    start: np.ndarray,
    dimensions: int,
    seed: int,
    steps: int = 400,
    repulsion: float = 0.5,
) -> np.ndarray:
    """(nodes, dimensions), at most four, from the leading directions of `start`.

    In each step a node is pulled towards a neighbour, drawn by their flow, and pushed from a few
    random nodes (McInnes, Healy and Melville 2018). Unlike eigenvectors, this gives no more room to
    an islet than its size is worth.
    """
    rng, n, start = np.random.default_rng(seed), len(start), start[:, :dimensions]
    places = np.zeros((MAX_DIMENSIONS, n), "f4")
    places[:dimensions] = rng.normal(0, 0.01, (dimensions, n))
    places[: start.shape[1]] += 3 * start.T / (start.std(axis=0).max() + 1e-30)
    order = rng.permutation(n)  # so that the node a random number of places on is a random node
    back = np.argsort(order).astype(np.uint32)
    neighbours = _neighbours_by_flow(
        affinity.indptr.astype(int), back[affinity.indices], affinity.data.astype(float), order
    )
    shifts = rng.integers(n, size=(steps, NEGATIVE_SAMPLES))
    places = np.ascontiguousarray(places[:, order])
    _descend(places, neighbours, shifts, np.float32(repulsion))
    return np.ascontiguousarray(places[:dimensions, back].T)


@kernel(nogil=True)
def _neighbours_by_flow(
    starts: np.ndarray, targets: np.ndarray, flows: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """(DRAWS, nodes): each node's neighbours, each as often as its share of the node's flow."""
    drawn = np.empty((DRAWS, len(order)), np.uint32)
    for place, node in enumerate(order):
        edge, end = starts[node], starts[node + 1]
        total, passed = flows[edge:end].sum(), 0.0
        for draw in range(DRAWS):
            while edge < end - 1 and passed + flows[edge] < total * (draw + 0.5) / DRAWS:
                passed += flows[edge]
                edge += 1
            drawn[(27 * draw + place) % DRAWS, place] = targets[edge] if edge < end else place
    return drawn


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _descend(
    places: np.ndarray, neighbours: np.ndarray, shifts: np.ndarray, repulsion: float
) -> None:
    """All nodes move at once, and their negative samples lie side by side: the loops vectorise."""
    n, one = places.shape[1], np.float32(1)
    twice, gaps = np.empty((4, 2 * n), np.float32), np.empty((4, n), np.float32)
    force = np.empty(n, np.float32)
    for step in range(len(shifts)):
        rate = np.float32(1 - step / len(shifts))
        for axis in range(4):
            own, first, second = places[axis], twice[axis, :n], twice[axis, n:]
            for i in range(n):
                first[i] = second[i] = own[i]
        for sample in range(-1, shifts.shape[1]):
            for axis in range(4):
                before, gap = twice[axis], gaps[axis]
                if sample < 0:
                    drawn = neighbours[step % DRAWS]
                    for i in range(n):
                        gap[i] = before[drawn[i]] - before[i]
                else:
                    other = before[shifts[step, sample] :]
                    for i in range(n):
                        gap[i] = other[i] - before[i]
            a, b, c, d = gaps[0], gaps[1], gaps[2], gaps[3]
            for i in range(n):
                square = a[i] * a[i] + b[i] * b[i] + c[i] * c[i] + d[i] * d[i]
                push = -repulsion / (np.float32(0.05) + square)
                force[i] = rate * (one if sample < 0 else push) / (one + square)
            for axis in range(4):
                own, gap = places[axis], gaps[axis]
                for i in range(n):
                    own[i] += force[i] * gap[i]
