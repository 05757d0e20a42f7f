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
def multiplex_gaps(
    adjacency: NDArray[np.uint8], couplings: Floats, start: Floats, gaps: Floats
) -> None:
    """Fill `gaps` (samples, layers + 2) from 0/1 `adjacency` (samples, layers, N, N).

    They are λ2 of each layer, unless it is given in place of NaN, then of the mean layer, then of
    the supra-Laplacian at the sample's coupling. Of the last two, one that is not needed is left
    as it is, or infinite. `start` (layers, N) is any array in general position. There are at most
    255 layers.
    """
    n_samples, n_layers, n, _ = adjacency.shape
    width = -(-n // _ALIGN) * _ALIGN
    layers = np.zeros((n_layers, width, width), np.uint8)
    total = np.zeros((1, width, width), np.uint8)
    one, coupled = np.zeros((5, width)), np.zeros((5, n_layers * width))
    tridiagonal = np.zeros((2, 2 * MAX_STEPS))
    for sample in range(n_samples):
        found, w = gaps[sample], couplings[sample]
        total[:] = 0
        for index in range(n_layers):
            for i in range(n):
                source, row, sum_row = adjacency[sample, index, i], layers[index, i], total[0, i]
                for j in range(n):
                    row[j] = source[j]
                for j in range(width):
                    sum_row[j] += row[j]
            if np.isnan(found[index]):
                found[index] = _gap(layers[index : index + 1], 0.0, start, one, tridiagonal)
        if w < np.inf and found[:-2].max() > 0.5 / n**2:  # connected, which is all it would tell
            found[-2] = np.inf
        else:
            found[-2] = _gap(total, 0.0, start, one, tridiagonal) / n_layers
        if w < np.inf and found[-2] > 0:
            # Vectors that are constant in each layer have M w. No other is below every layer's λ2.
            is_weak = n_layers * w <= found[:-2].min()
            other = np.inf if is_weak else _gap(layers, w, start, coupled, tridiagonal)
            found[-1] = np.minimum(other, n_layers * w)


@_compiled
def _gap(
    weights: NDArray[np.uint8], w: float, start: Floats, vectors: Floats, tridiagonal: Floats
) -> float:
    """The lowest eigenvalue of layers coupled by `w`, among vectors that sum to 0 in each layer."""
    (count, width, _), n = weights.shape, start.shape[1]
    degree, current, previous, product = vectors[0], vectors[1], vectors[2], vectors[3]
    alpha, beta, across = tridiagonal[0], tridiagonal[1], vectors[4, :width]
    for layer in range(count):
        for i in range(n):
            row, edges = weights[layer, i], np.int32(0)
            for j in range(width):
                edges = np.int32(edges + row[j])
            if edges == 0 and count == 1:
                return 0.0
            degree[layer * width + i] = edges
            current[layer * width + i] = start[layer, i]
    # Adding lift * 11ᵀ to each layer moves the other vectors up, to the mean eigenvalue or more.
    lift = degree.sum() / (count * n * (n - 1))
    previous[:] = 0.0
    current /= np.sqrt((current * current).sum())
    norm, next_check = 0.0, min(n, 12 + int(2.4 * np.sqrt(n))) * min(count, 2)
    for step in range(MAX_STEPS * min(count, 2)):
        if count > 1:
            across[:] = 0.0
            for layer in range(count):
                own = current[layer * width :]
                for i in range(width):
                    across[i] += own[i]
        for layer in range(count):
            first, last = layer * width, (layer + 1) * width
            own, before, out, degrees = (
                current[first:last],
                previous[first:last],
                product[first:last],
                degree[first:last],
            )
            total = 0.0
            for i in range(width):
                total += own[i]
            for i in range(n):
                out[i] = (
                    (degrees[i] + count * w) * own[i]
                    - w * across[i]
                    + lift * total
                    - norm * before[i]
                )
            _subtract_product(weights[layer], own, n, out)
        diagonal = square = 0.0
        for i in range(len(product)):
            diagonal += product[i] * current[i]
        for i in range(len(product)):
            product[i] -= diagonal * current[i]
            square += product[i] * product[i]
        norm = np.sqrt(square)
        alpha[step], beta[step] = diagonal, norm
        if step >= next_check or norm < RESIDUAL:
            value = _lowest_ritz_value(alpha, beta, step + 1)
            residual = _residual(alpha, beta, step + 1, value)
            if residual < RESIDUAL:
                return value
            if norm < RESIDUAL or not np.isfinite(residual):
                break
            next_check = step + 1 + int(0.7 * np.log(residual / RESIDUAL))
        scale = 1 / norm
        for i in range(len(product)):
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
    # This unit keeps the polynomial within floating-point range.
    unit = 1 / (np.sqrt(beta[size // 3] * beta[(size // 3 + 1) % size]) + 1)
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
