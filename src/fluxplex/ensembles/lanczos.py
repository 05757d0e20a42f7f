"""λ2 of many small, dense graphs with whole-number weights: a compiled Lanczos iteration.

LAPACK spends O(N³) on the whole spectrum. Lanczos finds the one eigenvalue in 30 to 100 products
of N² bytes, which stay in cache. A value is returned only once its residual is below `RESIDUAL`,
which bounds its distance from an eigenvalue; otherwise the caller gets NaN and asks LAPACK.
"""

import numpy as np
from numpy.typing import NDArray

from fluxplex.compiled import kernel

RESIDUAL = 5e-10
MAX_STEPS = 200
_ALIGN = 32  # rows are padded to whole vector registers

_compiled = kernel(nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})

Floats = NDArray[np.float64]


@_compiled
def layer_and_mean_gaps(adjacency: NDArray[np.uint8], start: Floats, gaps: Floats) -> None:
    """Fill `gaps` (samples, layers + 1) from 0/1 `adjacency` (samples, layers, N, N).

    `start` (N,) is any vector in general position. There are at most 255 layers.
    """
    n_samples, n_layers, n, _ = adjacency.shape
    width = -(-n // _ALIGN) * _ALIGN
    layer = np.zeros((width, width), np.uint8)
    total = np.zeros((width, width), np.uint8)
    vectors = np.zeros((4, width))
    tridiagonal = np.zeros((2, MAX_STEPS))
    for sample in range(n_samples):
        total[:] = 0
        for index in range(n_layers):
            for i in range(n):
                source, row, sum_row = adjacency[sample, index, i], layer[i], total[i]
                for j in range(n):
                    row[j] = source[j]
                for j in range(width):
                    sum_row[j] += row[j]
            gaps[sample, index] = _gap(layer, start, vectors, tridiagonal)
        gaps[sample, n_layers] = _gap(total, start, vectors, tridiagonal) / n_layers


@_compiled
def _gap(weights: NDArray[np.uint8], start: Floats, vectors: Floats, tridiagonal: Floats) -> float:
    n, width = len(start), len(weights)
    degree, current, previous, product = vectors[0], vectors[1], vectors[2], vectors[3]
    alpha, beta = tridiagonal[0], tridiagonal[1]
    for i in range(n):
        row, count = weights[i], np.int32(0)
        for j in range(width):
            count = np.int32(count + row[j])
        if count == 0:
            return 0.0
        degree[i] = count
    # Adding lift * 11ᵀ moves the eigenvalue 0 up to the mean of the others, so λ2 is the lowest.
    lift = degree.sum() / (n * (n - 1))
    current[:n], previous[:] = start, 0.0
    current /= np.sqrt((start * start).sum())
    coupling, total, next_check = 0.0, current.sum(), min(n, 12 + int(2.4 * np.sqrt(n)))
    for step in range(MAX_STEPS):
        for i in range(n):
            product[i] = degree[i] * current[i] + lift * total - coupling * previous[i]
        _subtract_product(weights, current, n, product)
        diagonal = 0.0
        for i in range(width):
            diagonal += product[i] * current[i]
        square = total = 0.0
        for i in range(width):
            product[i] -= diagonal * current[i]
            square += product[i] * product[i]
            total += product[i]
        coupling = np.sqrt(square)
        alpha[step], beta[step] = diagonal, coupling
        if step >= next_check or coupling < RESIDUAL:
            value = _lowest_ritz_value(alpha, beta, step + 1)
            residual = _residual(alpha, beta, step + 1, value)
            if residual < RESIDUAL:
                return value
            if coupling < RESIDUAL or not np.isfinite(residual):
                break
            next_check = step + 1 + int(0.7 * np.log(residual / RESIDUAL))
        scale = 1 / coupling
        total *= scale
        for i in range(width):
            previous[i], current[i] = current[i], product[i] * scale
    return np.nan


@_compiled
def _subtract_product(weights: NDArray[np.uint8], vector: Floats, n: int, out: Floats) -> None:
    """out -= weights @ vector, for symmetric weights; eight rows at a time saves on stores."""
    for i in range(0, n, 8):
        block, rows = vector[i : i + 8], weights[i : i + 8]
        for j in range(len(out)):
            total = out[j]
            for k in range(8):
                total -= block[k] * rows[k, j]
            out[j] = total


@_compiled
def _lowest_ritz_value(alpha: Floats, beta: Floats, size: int) -> float:
    """The lowest eigenvalue of a positive semidefinite tridiagonal matrix.

    Laguerre's iteration on its characteristic polynomial rises to it from below, cubically.
    """
    unit = 1 / (beta[size // 3] + 1)  # keeps the polynomial within floating-point range
    x = -1e-3
    for _ in range(50):
        p, p_before = 1.0, 0.0
        slope = slope_before = curve = curve_before = link = 0.0
        for i in range(size):
            shift = (alpha[i] - x) * unit
            curve, curve_before = shift * curve - 2 * slope - link * curve_before, curve
            slope, slope_before = shift * slope - p - link * slope_before, slope
            p, p_before = shift * p - link * p_before, p
            link = (beta[i] * unit) ** 2
        if p == 0:
            break
        g = -slope / p
        spread = max((size - 1) * (size * (g * g - curve / p) - g * g), 0.0)
        move = size / (g + np.copysign(np.sqrt(spread), g)) / unit
        x += move
        if not abs(move) > 1e-12:
            break
    return x


@_compiled
def _residual(alpha: Floats, beta: Floats, size: int, value: float) -> float:
    """‖L y - value y‖ / ‖y‖ for the Ritz vector y, whose coefficients are built from the last."""
    entry, below, norm = 1.0, 0.0, 1.0
    for i in range(size - 1, 0, -1):
        inverse = 1 / beta[i - 1]
        entry, below = ((value - alpha[i]) * entry - beta[i] * below) * inverse, entry
        norm += entry * entry
    mismatch = (alpha[0] - value) * entry + beta[0] * below
    return np.sqrt((mismatch**2 + beta[size - 1] ** 2) / norm) if norm < 1e100 else np.nan
