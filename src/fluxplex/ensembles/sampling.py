"""Random multiplexes whose layers are Erdős-Rényi graphs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxplex.ensembles.generators import erdos_renyi
from fluxplex.errors import InputError


def sample_multiplexes(
    n_nodes: int,
    probabilities: ArrayLike,
    seed: int | Sequence[int] | None = None,
    *,
    overlap: float = 0,
    directed: bool = False,
) -> NDArray[np.bool_]:
    """Draw a G(N, p) layer for each p in `probabilities` (samples, layers).

    Returns adjacency matrices (samples, layers, n_nodes, n_nodes), symmetric unless `directed`.
    With probability `overlap`, one random number decides a pair of nodes in all layers.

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
    if not 0 <= overlap <= 1:
        raise InputError(f"overlap must lie between 0 and 1, not {overlap}")
    keys = np.random.SeedSequence(seed).generate_state(p.size + len(p), np.uint64)
    own, common = keys[: p.size], keys[p.size :].repeat(p.shape[1])
    shares = np.full(p.size, float(overlap))
    graphs = erdos_renyi(n_nodes, own, p.ravel(), overlap=shares, common=common, directed=directed)
    return graphs.reshape(*p.shape, n_nodes, n_nodes)
