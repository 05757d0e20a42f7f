"""The spectral gaps of many small multiplexes at once."""

import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxplex.ensembles.lanczos import layer_and_mean_gaps
from fluxplex.ensembles.packing import as_adjacency, batches
from fluxplex.errors import InputError


def spectral_gaps(adjacency: ArrayLike, coupling: float = math.inf) -> NDArray[np.float64]:
    """λ2 of each layer's Laplacian, then the multiplex's: (samples, layers + 1).

    `adjacency` is (samples, layers, N, N), of 0 and 1. The multiplex's λ2 is that of the
    supra-Laplacian (eq. 1) at `coupling`; by default its limit, λ2 of the mean Laplacian.
    A disconnected graph's λ2 is exactly 0.

    >>> path, edge = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 0, 1], [0, 0, 0], [1, 0, 0]]
    >>> spectral_gaps([[path, edge]]).round(9).tolist()
    [[1.0, 0.0, 1.5]]
    """
    if not coupling > 0:
        raise InputError(f"coupling must be positive, not {coupling}")
    stack = as_adjacency(adjacency)
    gaps = np.empty((len(stack), stack.shape[1] + 1))

    def solve(part: slice) -> None:
        gaps[part] = unchecked_gaps(stack[part], coupling)

    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        list(pool.map(solve, batches(len(stack), stack[:1].size)))
    return gaps


def unchecked_gaps(adjacency: NDArray[np.bool_], coupling: float) -> NDArray[np.float64]:
    """`spectral_gaps` on one thread, for matrices known to be valid."""
    n_samples, n_layers, n_nodes, _ = adjacency.shape
    gaps = np.full((n_samples, n_layers + 1), np.nan)
    if n_layers <= np.iinfo(np.uint8).max:
        start = np.random.default_rng(0).standard_normal((n_nodes,))
        layer_and_mean_gaps(adjacency.view(np.uint8), start, gaps)
    for sample, layer in np.argwhere(np.isnan(gaps)):
        layers = adjacency[sample]
        gaps[sample, layer] = _dense_gap(layers[layer] if layer < n_layers else layers.mean(axis=0))
    # A connected graph has λ2 >= 4 / N² (Mohar 1991), so anything well below is rounding.
    gaps[gaps < 1 / (n_layers * n_nodes**2)] = 0
    if math.isfinite(coupling):
        links = coupling * np.kron(1 - np.eye(n_layers), np.eye(n_nodes))
        for sample in np.flatnonzero(gaps[:, -1]):
            within = np.einsum("kl,kij->kilj", np.eye(n_layers), adjacency[sample])
            gaps[sample, -1] = _dense_gap(links + within.reshape(links.shape))
    return gaps


def _dense_gap(weights: NDArray) -> float:
    return np.linalg.eigvalsh(np.diag(weights.sum(axis=1, dtype=float)) - weights)[1]
