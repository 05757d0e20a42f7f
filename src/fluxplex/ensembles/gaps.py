"""The spectral gaps of many small multiplexes at once."""

import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxplex.ensembles.dense import coupled_gaps, graph_gaps, strongly_coupled_gaps
from fluxplex.ensembles.lanczos import multiplex_gaps
from fluxplex.ensembles.packing import as_adjacency, batches
from fluxplex.errors import InputError

# Beside the degrees, rounding would swallow a coupling outside these, or be swallowed by it.
WEAK = 1e-8  # below it, λ2 is proportional to w
STRONG = 300  # times N, for M w


def spectral_gaps(
    adjacency: ArrayLike, coupling: float = math.inf, *, directed: bool = False
) -> NDArray[np.float64]:
    """λ2 of each layer's Laplacian, then the multiplex's: (samples, layers + 1).

    `adjacency` is (samples, layers, N, N), of 0 and 1. The multiplex's λ2 is that of the
    supra-Laplacian (eq. 1) at `coupling`; by default its limit, λ2 of the mean Laplacian.
    A disconnected graph's λ2 is exactly 0. If `directed`, cell (i, j) is the arc from i to j,
    L = D_out - A, and λ2 is the second-smallest real part of its spectrum.

    >>> path, edge = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 0, 1], [0, 0, 0], [1, 0, 0]]
    >>> spectral_gaps([[path, edge]]).round(9).tolist()
    [[1.0, 0.0, 1.5]]
    """
    if not coupling > 0:
        raise InputError(f"coupling must be positive, not {coupling}")
    stack = as_adjacency(adjacency, directed)
    gaps = np.empty((len(stack), stack.shape[1] + 1))

    def solve(part: slice) -> None:
        gaps[part] = unchecked_gaps(
            stack[part], np.full(len(stack[part]), float(coupling)), directed
        )

    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        list(pool.map(solve, batches(len(stack), stack[:1].size)))
    return gaps


def unchecked_gaps(
    adjacency: NDArray[np.bool_],
    couplings: NDArray[np.float64],
    directed: bool,
    known: ArrayLike = math.nan,
) -> NDArray[np.float64]:
    """`spectral_gaps` on one thread, for matrices known to be valid and a coupling for each.

    The layers' own gaps, (samples, layers), may be `known`.
    """
    n_samples, n_layers, n_nodes, _ = adjacency.shape
    solved_at = couplings.clip(WEAK, 1e100)
    is_strong = solved_at * n_layers > STRONG * n_nodes
    gaps = np.full((n_samples, n_layers + 2), np.nan)
    gaps[:, :n_layers] = known
    if not directed and n_layers <= np.iinfo(np.uint8).max:
        start = np.random.default_rng(0).standard_normal((n_layers, n_nodes))
        moderate = np.where(is_strong | (n_layers == 1), np.inf, solved_at)
        multiplex_gaps(adjacency.view(np.uint8), moderate, start, gaps)
    for k in range(n_layers + 1):
        if (rows := np.isnan(gaps[:, k])).any():
            graphs = adjacency[rows, k] if k < n_layers else adjacency[rows].mean(axis=1)
            gaps[rows, k] = graph_gaps(graphs, directed)
    uncoupled, limit, coupled = gaps[:, :-1], gaps[:, -2], gaps[:, -1]
    if not directed:  # A connected graph has λ2 >= 4 / N² (Mohar 1991); well below is rounding.
        uncoupled[uncoupled < 1 / (n_layers * n_nodes**2)] = 0
    is_finite = np.isfinite(couplings) & (limit > 0) & (n_layers > 1)
    for solve, wanted in ((coupled_gaps, ~is_strong), (strongly_coupled_gaps, is_strong)):
        pending = np.flatnonzero(is_finite & wanted & np.isnan(coupled))
        for part in batches(len(pending), (n_layers * n_nodes) ** 2):
            coupled[pending[part]] = solve(
                adjacency[pending[part]], solved_at[pending[part]], directed
            )
    if not directed:  # these bounds meet for equal layers, which must tie whatever the rounding
        coupled = coupled.clip(np.minimum(gaps[:, :-2].min(axis=1), n_layers * solved_at), limit)
    limit[is_finite] = (coupled * (np.minimum(couplings, WEAK) / WEAK))[is_finite]
    return uncoupled
