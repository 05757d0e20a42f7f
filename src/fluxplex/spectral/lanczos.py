"""Plain Lanczos steps: the quickest way to λ2 where it is not far below the largest eigenvalue.

There is no reorthogonalisation and no stored basis. The residual that the recurrence gives holds
in floating point all the same (Paige 1980), and a second pass makes the vector if it is wanted.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg, sparse
from scipy.linalg.blas import daxpy, ddot, dscal

from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.products import by_row_length

_MAX_STEPS = 2_000


def lanczos(
    matrix: sparse.csr_array, excluded: Vector, start: Vector, residual: float, floor: float
) -> tuple[float, Callable[[], Vector]] | None:
    """The lowest eigenvalue beside the orthonormal eigenvectors `excluded` (k, size).

    Returns:
        The value, once its relative residual is below `residual`, and a function that makes its
        unit vector. None if it lies below `floor`, where these steps would be too many.
    """
    matrix, order, places = by_row_length(matrix)
    excluded, start = excluded.take(order, axis=1), start.take(order)
    diagonal, beside, due = np.empty(_MAX_STEPS), np.empty(_MAX_STEPS), 8
    for step, (_, alpha, beta) in enumerate(_recurrence(matrix, excluded, start)):
        diagonal[step], beside[step] = alpha, beta
        if step < due and beta > residual * floor:
            continue
        (value,), mix = linalg.eigh_tridiagonal(
            diagonal[: step + 1], beside[:step], select="i", select_range=(0, 0), check_finite=False
        )
        if value < floor:
            return None
        if beta * abs(mix[-1, 0]) <= residual * value:
            break
        due = step + max(8, step // 16)
    else:
        return None

    def vector() -> Vector:
        x = np.zeros(len(start))
        for weight, (v, _, _) in zip(mix[:, 0], _recurrence(matrix, excluded, start), strict=False):
            daxpy(v, x, a=weight)
        return x.take(places) / np.linalg.norm(x)

    return float(value), vector


def _recurrence(
    matrix: sparse.csr_array, excluded: Vector, start: Vector
) -> Iterator[tuple[Vector, float, float]]:
    """Each Lanczos vector, with its entries on and beside the diagonal."""
    v, rows = start - (excluded @ start) @ excluded, list(excluded)
    v, before, beta = v / np.linalg.norm(v), v, 0.0
    for _ in range(_MAX_STEPS):
        x = daxpy(before, matrix @ v, a=-beta)
        daxpy(v, x, a=-(alpha := ddot(v, x)))
        for row in rows:
            daxpy(row, x, a=-ddot(row, x))
        yield v, alpha, (beta := ddot(x, x) ** 0.5)
        v, before = dscal(1 / beta, x), v
