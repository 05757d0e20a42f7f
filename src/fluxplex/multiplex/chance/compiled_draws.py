"""Whole draws of undirected layers in compiled code, which threads can run side by side.

A small network's λ2 takes microseconds here, less than building one sparse matrix does. Whatever
these Lanczos steps cannot vouch for comes back as NaN, for the general solver.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fluxplex.compiled import kernel
from fluxplex.multiplex.chance.rewiring import Indices, Stubs, drawn, mixed
from fluxplex.multiplex.labels import TOLERANCE
from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.solver import RESIDUAL

_MAX_STEPS = 3_000
_FLOOR = 1e-6  # of the largest eigenvalue; below this, rounding could reach the ninth digit


class Frame(NamedTuple):
    """What no draw changes.

    Attributes:
        present, rows: By layer and node, whether the copy exists, and its row in the operator.
        ends, strength: Of the links between copies, (2, links), and their weight.
        best: The best layer's λ2, or NaN if draws change it.
    """

    present: NDArray[np.bool_]
    rows: Indices
    mass: Vector
    ends: NDArray[np.uint32]
    strength: float
    best: float


@kernel(nogil=True)
def draw_all(
    stubs: Stubs, frame: Frame, keeps_degrees: bool, seeds: NDArray[np.uint64]
) -> NDArray[np.float64]:
    """For each seed, the multiplex's λ2, and 1 if its verdict is ``faster`` or else 0."""
    results, size = np.zeros((len(seeds), 2)), stubs.n_nodes
    count, rows = len(stubs.own) // 2, frame.rows.ravel()
    tails, heads = np.empty((2, count + frame.ends.shape[1]), np.uint32)
    weights = np.full(len(tails), frame.strength)
    for link in range(frame.ends.shape[1]):
        tails[count + link], heads[count + link] = frame.ends[0, link], frame.ends[1, link]
    for draw in range(len(seeds)):
        new = drawn(stubs, frame.present, keeps_degrees, seeds[draw])
        _list_edges(new, 0, len(new.own), rows, tails, heads, weights)
        gap = _lambda2(tails, heads, weights, frame.mass, 0.0)
        bar, best = gap / (1 + TOLERANCE), frame.best
        if gap > 0 and np.isnan(best):
            best = 0.0
            for layer in range(len(frame.present)):
                if best < bar:
                    own = _layer_bound(new, layer * size, frame.present[layer], bar)
                    best = best if own <= best else own
        results[draw, 0] = np.nan if gap > 0 and np.isnan(best) else gap
        results[draw, 1] = 0 < best < bar
    return results


@kernel(nogil=True)
def _list_edges(
    stubs: Stubs,
    start: int,
    stop: int,
    rows: Indices,
    tails: NDArray,
    heads: NDArray,
    weights: Vector,
) -> None:
    """Write each edge among these stubs once, between the `rows` of its vertices."""
    edge = 0
    for stub in range(start, stop):
        if stub < stubs.mate[stub]:
            tails[edge], heads[edge] = rows[stubs.own[stub]], rows[stubs.other[stub]]
            weights[edge] = stubs.weight[stub]
            edge += 1


@kernel(nogil=True)
def _layer_bound(stubs: Stubs, first: int, present: NDArray[np.bool_], bar: float) -> float:
    """A layer's λ2, or any upper bound of it that is below `bar`."""
    start, stop = stubs.starts[first], stubs.starts[first + len(present)]
    rows, size = np.empty(first + len(present), np.int32), 0
    for node in range(len(present)):
        rows[first + node] = size
        size += present[node]
    tails, heads = np.empty((2, (stop - start) // 2), np.uint32)
    weights = np.empty(len(tails))
    _list_edges(stubs, start, stop, rows, tails, heads, weights)
    return _lambda2(tails, heads, weights, np.ones(size), bar)


@kernel(nogil=True)
def _is_connected(tails: NDArray, heads: NDArray, size: int) -> bool:
    """By union-find, with path halving."""
    parent = np.arange(size)
    for edge in range(len(tails)):
        a, b = np.int64(tails[edge]), np.int64(heads[edge])
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        parent[max(a, b)] = min(a, b)
        size -= a != b
    return size == 1


@kernel(nogil=True)
def _lambda2(tails: NDArray, heads: NDArray, weights: Vector, mass: Vector, bar: float) -> float:
    """The second eigenvalue of L x = λ diag(mass) x, by Lanczos steps in the inner product of mass.

    Each Ritz value bounds it from above, so the steps stop early at one below `bar`.
    """
    size = len(mass)
    if size < 2 or not _is_connected(tails, heads, size):
        return 0.0
    diagonal, beside = np.empty((2, _MAX_STEPS))
    x, v, before = np.zeros((3, size))
    for row in range(size):
        x[row] = np.float64(mixed(np.uint64(row + 1))) * 2.0**-64
    total, norm, due = mass.sum(), 0.0, 4
    beta = _centre(x, mass, total)
    for step in range(_MAX_STEPS):
        for row in range(size):
            before[row], v[row], x[row] = v[row], x[row] / beta, 0.0
        alpha = 0.0
        for edge in range(len(tails)):
            difference = v[tails[edge]] - v[heads[edge]]
            flow = weights[edge] * difference
            x[tails[edge]] += flow
            x[heads[edge]] -= flow
            alpha += flow * difference
        for row in range(size):
            x[row] = x[row] / mass[row] - alpha * v[row] - beta * before[row]
        beta = _centre(x, mass, total)
        diagonal[step], beside[step], norm = alpha, beta, max(norm, alpha + beta)
        if step >= due or step == size - 2 or beta < _FLOOR * norm:
            value, residual = _lowest_ritz(diagonal[: step + 1], beside[: step + 1])
            if not value > _FLOOR * norm:
                break
            if residual <= RESIDUAL * value or value < bar:
                return value
            if beta == 0:
                break
            due = step + max(4, step // 5)
    return np.nan


@kernel(nogil=True, fastmath=True)
def _centre(x: Vector, mass: Vector, total: float) -> float:
    """Take consensus out of `x`, and return its length."""
    mean = square = 0.0
    for row in range(len(x)):
        mean += mass[row] * x[row]
    for row in range(len(x)):
        x[row] -= mean / total
        square += mass[row] * x[row] ** 2
    return np.sqrt(square)


@kernel(nogil=True, error_model="numpy")
def _lowest_ritz(diagonal: Vector, beside: Vector) -> tuple[float, float]:
    """The lowest eigenvalue of a positive tridiagonal matrix, and the residual of its Ritz vector.

    Laguerre's iteration on the determinant rises to it from 0, cubically (Li and Zeng 1994).
    """
    size, value = len(diagonal), 0.0
    for _ in range(60):
        # The determinant is the product of the pivots p. These are p'/p and p''/p.
        inverse = slope = bend = first = second = 0.0
        for row in range(size):
            pull = beside[row - 1] ** 2 * inverse if row else 0.0
            inverse = 1 / (diagonal[row] - value - pull)
            slope, bend = (pull * slope - 1) * inverse, pull * (bend - 2 * slope**2) * inverse
            first -= slope
            second += slope**2 - bend
            if not 0 < inverse < np.inf:
                break
        step = size / (first + np.sqrt(max((size - 1) * (size * second - first**2), 0.0)))
        if not (0 < inverse < np.inf and step > 0):
            break
        value += step
        if step < 1e-14 * value:
            break
    # The vector, from its last entry up. What the first row then leaves over is residual too.
    entry, below, square = 1.0, 0.0, 1.0
    for row in range(size - 1, 0, -1):
        entry, below = (
            ((value - diagonal[row]) * entry - below) / beside[row - 1],
            beside[row - 1] * entry,
        )
        square += entry**2
    rest = (diagonal[0] - value) * entry + below
    return value, np.sqrt((rest**2 + beside[-1] ** 2) / square)
