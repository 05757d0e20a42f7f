"""Random multiplexes whose layers are independent Erdős-Rényi graphs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxplex.compiled import kernel
from fluxplex.errors import InputError


def sample_multiplexes(
    n_nodes: int, probabilities: ArrayLike, seed: int | Sequence[int] | None = None
) -> NDArray[np.bool_]:
    """Draw a G(N, p) layer for each p in `probabilities` (samples, layers).

    Returns symmetric adjacency matrices (samples, layers, n_nodes, n_nodes).

    >>> sample_multiplexes(4, [[0.0, 1.0]], seed=0).sum(axis=(2, 3)).tolist()
    [[0, 12]]
    """
    p = np.asarray(probabilities, dtype=np.float64)
    if not isinstance(n_nodes, int | np.integer) or n_nodes < 1:
        raise InputError(f"n_nodes must be a positive integer, not {n_nodes!r}")
    if p.ndim != 2:
        raise InputError(f"probabilities must have the shape (samples, layers), not {p.shape}")
    if not ((p >= 0) & (p <= 1)).all():
        raise InputError("probabilities must lie between 0 and 1")
    keys = np.random.SeedSequence(seed).generate_state(p.size, np.uint64)
    return erdos_renyi(n_nodes, p.ravel(), keys).reshape(*p.shape, n_nodes, n_nodes)


@kernel(nogil=True)
def erdos_renyi(
    n_nodes: int, probabilities: NDArray[np.float64], keys: NDArray[np.unsignedinteger]
) -> NDArray[np.bool_]:
    """A graph for each probability and 64-bit key: (graphs, n_nodes, n_nodes).

    A pair's random number is SplitMix64 of the key and the pair's index. Both halves of a matrix
    can then be filled in order, with vector instructions, and no library's release changes a draw.
    """
    graphs = np.empty((len(keys), n_nodes, n_nodes), np.bool_)
    for graph in range(len(keys)):
        key, threshold = keys[graph], np.uint64(probabilities[graph] * 2.0**53)
        for i in range(n_nodes):
            row = graphs[graph, i]
            for j in range(n_nodes):
                z = key + np.uint64(min(i, j) * n_nodes + max(i, j)) * np.uint64(0x9E3779B97F4A7C15)
                z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                row[j] = (z ^ (z >> np.uint64(31))) >> np.uint64(11) < threshold
            row[i] = False
    return graphs
