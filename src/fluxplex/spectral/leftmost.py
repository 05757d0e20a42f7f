"""The eigenvalue of lowest real part in one strongly connected block of a directed Laplacian.

Three searches give it with its right and left vectors: LAPACK's, Arnoldi's on a polynomial of the
block, and Arnoldi's on its inverse. None is trusted; `directed` bounds the error of what they find.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import SuperLU, splu

from fluxplex.spectral.arnoldi import Filter, Ritz, arnoldi
from fluxplex.spectral.balancing import steepness
from fluxplex.spectral.chebyshev import Chebyshev
from fluxplex.spectral.laplacian import Vector

EPSILON = float(np.finfo(float).eps)
MAX_WORK = 4e10  # multiplications for one eigenvector: about a minute
MAX_SPREAD = 1e-3  # relative; how far rounding may have scattered a defective eigenvalue's copies
_MAX_PRODUCTS = 100_000
_INVERSE_LOOKS, _SHIFTS = 40, 5  # estimates from one inverse, and inverses for one eigenvalue
_REFITS, _RIVALS = 8, 3  # polynomials at most, and Ritz values that may outdo the leftmost

Pair = tuple[complex, NDArray]


class Found(NamedTuple):
    """An eigenvalue with imaginary part >= 0, and orthonormal bases (k, size) of its subspaces.

    Both are orthogonal to what was excluded. Left vectors are those of Bᵀ, not conjugated.
    """

    value: complex
    right: NDArray
    left: NDArray


class Unconverged(Exception):
    """The search ran out of work. `is_final` if rescaling the block would not help."""

    def __init__(self, is_final: bool = False) -> None:
        self.is_final = is_final


def by_lapack(matrix: sparse.csr_array, excluded: Vector) -> Found:
    """Copies that rounding cannot tell apart come together, as their mean, which is well posed."""
    rest = np.linalg.qr(excluded.T, "complete")[0][:, len(excluded) :]
    block = rest.T @ (matrix @ rest)
    values, left, right = linalg.eig(block, left=True, check_finite=False)
    first = np.lexsort([-values.imag, values.real])[0]
    value, noise = values[first], 10 * EPSILON * linalg.norm(block, 1)
    blur = noise / (abs(np.vdot(left[:, first], right[:, first])) + EPSILON)
    radius = np.clip(blur, 1e-9 * abs(value.real), MAX_SPREAD * abs(value.real))
    if (near := abs(values - value) <= radius).sum() == 1:
        return Found(value, right.T[near] @ rest.T, left.T[near].conj() @ rest.T)
    bases = []
    for side in (block, block.T):
        try:
            _, vectors, count = linalg.schur(
                side, "complex", sort=lambda x: abs(x - value) <= radius
            )
        except linalg.LinAlgError:
            raise Unconverged from None
        if count != near.sum():
            raise Unconverged
        bases.append(vectors.T[:count] @ rest.T)
    return Found(values[near].mean(), *bases)


class Krylov:
    """The sparse searches of one block.

    A polynomial suits expanders, whose factors would fill in. The inverse suits paths and
    lattices, whose λ2 is far below their degrees. The polynomial goes first, until it has cost
    what the factors would.
    """

    def __init__(self, matrix: sparse.csr_array, is_closed: bool) -> None:
        self.matrix, self.is_closed, self.size = matrix, is_closed, matrix.shape[0]
        self.degree = float(matrix.diagonal().max())
        self.polynomial: Chebyshev | None = None
        self.shift: complex | None = None  # of the inverse that last found the eigenvalue
        self.factors: tuple[complex, SuperLU] | None = None

    def right(self, excluded: Vector, residual: float, known: Pair | None = None) -> Pair:
        """The leftmost eigenvalue and its vector, to a `residual` relative to the real part.

        If a pair is `known` from an earlier call, it is only refined.
        """
        if known:
            return self._follow(self.matrix, excluded, known, residual)
        start = np.random.default_rng(len(excluded)).standard_normal(self.size)
        if self.shift is None:
            steps = self._while_cheaper(self._adapting(excluded, start))
            if pair := self._converged(steps, residual):
                return pair
        pair, self.shift = self._smallest(excluded, start, residual)
        if not len(excluded):  # an M-matrix, whose leftmost eigenvalue is its smallest
            return pair
        for height in self._heights(pair, excluded, start):
            if other := self._probe(height, pair[0].real * (1 - 1e-9), excluded, start, residual):
                pair, self.shift = other, height
        return pair

    def left(self, excluded: Vector, known: Pair, residual: float) -> NDArray:
        """The left vector of an eigenvalue, from its right vector or from a rougher left one."""
        return self._follow(self.matrix.T, excluded, known, residual)[1]

    def _follow(
        self, matrix: sparse.csr_array, excluded: Vector, known: Pair, residual: float
    ) -> Pair:
        value, start = known[0], known[1].real + known[1].imag
        if self.shift is None:
            function = self.polynomial.filter(matrix.tocsr()) if self.polynomial else _plain
            steps = arnoldi(matrix, function, excluded, start, value, first=4)
            if pair := self._converged(self._while_cheaper(steps), residual):
                return pair
            self.shift = 1j * value.imag
        inverse = self._inverse(self.shift, excluded, transposed=matrix is not self.matrix)
        steps = arnoldi(matrix, inverse, excluded, start, value, first=4)
        if pair := self._converged(islice(steps, _INVERSE_LOOKS), residual):
            return pair
        raise Unconverged

    def _adapting(self, excluded: Vector, start: Vector) -> Iterator[Ritz]:
        """Estimates, from a polynomial that is fitted anew whenever the spectrum bulges out of it.

        Only those are passed on whose leftmost value has few rivals. Anything further left is then
        among the most amplified, which Arnoldi's method finds first.
        """
        self.polynomial = None
        yield (ritz := next(arnoldi(self.matrix, _plain, excluded, start, first=16)))
        points, left, x = ritz.values, ritz.values[0].real, ritz.pair(0)[0]
        for refits in range(_REFITS):
            self.polynomial = Chebyshev.around(points, left)
            function = self.polynomial.filter(self.matrix)
            for ritz in arnoldi(self.matrix, function, excluded, x.real + x.imag):
                if self.polynomial.rivals(ritz.values) > _RIVALS + refits:
                    break
                yield ritz
            else:
                return
            points = np.concatenate([points, ritz.values])
            if not (lead := ritz.values[0].real) > left + 0.1 * np.ptp(points.real):
                left, x = lead, ritz.pair(0)[0]

    def _converged(self, steps: Iterator[Ritz], residual: float) -> Pair | None:
        for values, pair in steps:
            x, error = pair(0)
            if self._is_met(values[0], error, residual):
                return values[0], x
        return None

    def _is_met(self, value: complex, error: float, residual: float) -> bool:
        return error <= max(residual * value.real, 30 * EPSILON * self.degree)

    def _while_cheaper(self, steps: Iterator[Ritz]) -> Iterator[Ritz]:
        """The polynomial's estimates, for as long as they cost less than a factorisation."""
        products = 0
        for ritz in steps:
            yield ritz
            products += 4 * (self.polynomial.degree if self.polynomial else 4)
            is_slow = products > 400 or ritz.values[0].real < self.degree / 100
            if is_slow and products * self.matrix.nnz > self._factor_work:
                return
            if products * self.matrix.nnz > MAX_WORK or products > _MAX_PRODUCTS:
                break
        if self._factor_work > 2 * MAX_WORK:
            raise Unconverged(is_final=True)

    @cached_property
    def _factor_work(self) -> float:
        return factor_work(self.matrix)

    def _smallest(self, excluded: Vector, start: Vector, residual: float) -> tuple[Pair, complex]:
        """The leftmost eigenvalue of those near 0, and the shift that found it.

        In a dense cluster, as at the edge of a long path's spectrum, the shift closes in from the
        left.
        """
        shift = 0j
        for _ in range(_SHIFTS):
            steps = arnoldi(self.matrix, self._inverse(shift, excluded), excluded, start, first=12)
            estimate = None
            for values, ritz in islice(steps, _INVERSE_LOOKS // 2):
                x, error = ritz(0)
                is_right = not shift or values[0].real > shift.real
                if is_right and self._is_met(values[0], error, residual):
                    return (values[0], x), shift
                doubt = abs(values[1:] - values[0]).min(initial=error)
                estimate = values[0] - 2 * max(doubt, shift.real - values[0].real)
            if estimate is None or estimate.real <= 0:
                break
            shift = complex(estimate)
        raise Unconverged

    def _probe(
        self, shift: complex, rate: float, excluded: Vector, start: Vector, residual: float
    ) -> Pair | None:
        """An eigenvalue near an imaginary `shift` whose real part is below `rate`, if any."""
        steps = arnoldi(self.matrix, self._inverse(shift, excluded), excluded, start, first=16)
        for values, ritz in islice(steps, _INVERSE_LOOKS):
            if not len(high := np.flatnonzero(values.imag > shift.imag / 2)):
                return None
            value, (x, error) = values[high[0]], ritz(high[0])
            if self._is_met(value, error, residual):
                return (value, x) if value.real < rate else None
            if value.real - 3 * error > rate:
                return None
        if value.real > rate:
            return None
        raise Unconverged

    def _heights(self, pair: Pair, excluded: Vector, start: Vector) -> Iterator[complex]:
        """Points on the imaginary axis near which an eigenvalue may lie further left than `pair`.

        The inverse sees only what is near 0, and a slow mode can turn fast, as around a heavy
        cycle. By Gershgorin's and Bendixson's theorems it lies below a height `top`. Real shifts,
        each nine times the last, show the outline of the spectrum up to there.
        """
        rate, reach = pair[0].real, 2 * abs(pair[0])
        skew = abs(self.matrix - self.matrix.T).sum(axis=1).max() / 2
        top = min(skew, np.sqrt(2 * self.degree * abs(rate)))
        if self.is_closed and self.shift == 0 and reach < top:
            top = min(
                top, 2 * rate * steepness(self.matrix, excluded[0], self._stationary(excluded))
            )
        shift = 0.0
        while 0 < reach < top:
            inverse = self._inverse(-shift, excluded)
            reach = 3 * shift or 5 * reach
            shift = min(3 * reach, top)
            with suppress(StopIteration):
                values, ritz = next(arnoldi(self.matrix, inverse, excluded, start, first=32))
                steep = np.flatnonzero(values.imag > np.maximum(2 * values.real, 2 * abs(pair[0])))
                doubtful = [i for i in steep[:4] if values[i].real - ritz(i)[1] < rate]
                yield from 1j * values.imag[doubtful[:2]]

    def _inverse(self, shift: complex, excluded: Vector, transposed: bool = False) -> Filter:
        """(B - shift)⁻¹, or its imaginary part."""
        if self.factors is None or self.factors[0] != shift:
            self.factors = None  # one at a time in memory
            self.factors = shift, factorise(self.matrix, shift or -1e-14 * self.degree)
        solve, side = self.factors[1].solve, "T" if transposed else "N"
        if shift.imag:
            return lambda x, _: solve(x.astype(complex), side).imag.copy()
        if not self.is_closed:
            return lambda x, _: solve(x, side)
        # The block is singular. Consensus would swamp the rest, so it is taken out first.
        null, stationary = excluded[0], self._stationary(excluded)
        if transposed:
            return lambda x, _: (y := solve(x, "T")) - stationary * (null @ y)
        return lambda x, _: solve(x - null * (stationary @ x))

    def _stationary(self, excluded: Vector) -> Vector:
        """The left null vector, if the present factors are those of the shift 0."""
        assert self.factors is not None
        x = self.factors[1].solve(excluded[0], "T")
        return x / (x @ excluded[0])


def _plain(_: Vector, image: Vector) -> Vector:
    return image


def factorise(matrix: sparse.csr_array, shift: complex) -> SuperLU:
    """LU of B - shift. For a shift on the left it is diagonally dominant, and needs no pivots."""
    shifted = matrix - (shift if shift.imag else shift.real) * sparse.eye_array(matrix.shape[0])
    try:
        threshold = 0.01 * (shift.real > 0)
        return splu(
            shifted.tocsc(),
            "MMD_AT_PLUS_A",
            threshold,
            relax=1,
            panel_size=4,
            options={"SymmetricMode": True},
        )
    except RuntimeError:
        raise Unconverged from None


def factor_work(matrix: sparse.csr_array) -> float:
    """Roughly what a sparse LU costs, from the widest level of a breadth-first search."""
    graph = abs(matrix)
    far = breadth_first_order(graph, 0, directed=False, return_predecessors=False)[-1]
    order, parents = breadth_first_order(graph, far, directed=False)
    places = np.empty(matrix.shape[0], int)
    places[order] = np.arange(len(order))
    return float((places[order[1:]] - places[parents[order[1:]]]).max(initial=1)) ** 3 / 4
