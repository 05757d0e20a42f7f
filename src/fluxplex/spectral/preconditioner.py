"""A cheap approximate inverse of a supra-Laplacian."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from fluxplex.spectral.laplacian import SupraLaplacian, Vector

Operator = Callable[[Vector], Vector]

# Up to this size even complete fill-in costs little more than importing Numba.
_EXACT_SIZE = 2000


def approximate_inverse(laplacian: SupraLaplacian, coupling: float, leak: float = 0) -> Operator:
    """Solve (L + `leak` I) x = b roughly. Without a leak, b must lie in the range of L."""
    ends, weights = laplacian.graph(coupling, leak)
    size = max(laplacian.size, int(ends.max(initial=0)) + 1)
    solve, root = graph_inverse(ends, weights, size), np.sqrt(laplacian.mass)

    def inverse(b: Vector) -> Vector:
        padded = np.zeros(size)
        padded[: len(b)] = b = root * b
        if leak:
            padded[-1] = -b.sum()  # the ground takes up what leaks
        x = solve(padded)
        return root * (x[: len(b)] - (x[-1] if leak else 0))

    return inverse


def graph_inverse(ends: NDArray[np.int32], weights: Vector, size: int) -> Operator:
    """The same for the Laplacian of the graph with `ends` (edges, 2). It may overwrite b."""
    return (_exact if size <= _EXACT_SIZE else _sampled)(ends, weights, size)


def _exact(ends: NDArray[np.int32], weights: Vector, size: int) -> Operator:
    # A hair more on the diagonal makes the matrix regular.
    degrees = np.bincount(ends.ravel(), weights.repeat(2), size) * (1 + 1e-14)
    nodes = np.arange(size)
    places = np.concatenate([*ends.T, nodes]), np.concatenate([*ends.T[::-1], nodes])
    matrix = sparse.csc_array((np.concatenate([-weights, -weights, degrees]), places))
    return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def _sampled(ends: NDArray[np.int32], weights: Vector, size: int) -> Operator:
    from fluxplex.spectral.elimination import eliminate, substitute

    return partial(substitute, eliminate(ends, weights, size))
