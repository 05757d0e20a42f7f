"""What one more link does to undirected layers, read from their low eigenpairs.

A link adds w b bᵀ to L, with b = e_i - e_j. All that follows depends on the resolvent
G(s) = (L - sI)⁻¹ = Σ x_k x_kᵀ / (λ_k - s), taken without the mode of consensus.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from fluxplex.multiplex.advice.choices import Pool
from fluxplex.multiplex.advice.problem import Operator, Options, Problem
from fluxplex.spectral.laplacian import Vector

_BLOCK = 1 << 21  # numbers gathered at a time
_SHORTLIST = 12
_EDGE = 1e-9  # an improvement that counts, relatively


def descending(scores: Vector, count: int) -> NDArray[np.intp]:
    """The places of the `count` highest scores. Ties keep their order, whatever rounding did."""
    rounded = (scores / (abs(scores).max(initial=0) or 1)).round(9)
    floor = np.partition(rounded, -count)[-count] if len(scores) > count else -np.inf
    rows = np.flatnonzero(rounded >= floor)
    return rows[np.argsort(-rounded[rows], kind="stable")[:count]]


@dataclass
class LowModes:
    """Eigenpairs from λ2 up. With all of them, every answer is exact.

    Attributes:
        vectors: (rows, k), with xᵀ diag(mass) x = 1.
        rows: The row of each layer's nodes.
        tail: By row, an estimate of what the modes left out add to the diagonal of G.
        pool: The copies between which links are worth trying.
    """

    problem: Problem
    values: Vector
    vectors: NDArray[np.float64]
    rows: NDArray[np.int32]
    tail: Vector | None = None
    pool: Pool = None

    def slopes(self, options: Options, mode: int = 0) -> Vector:
        """The first-order change |w| (x_i - x_j)², by which Ghosh and Boyd (2006) choose."""
        x = self.vectors[:, mode]
        source, target = self._ends(options)
        return abs(self.problem.strengths(options)) * (x[source] - x[target]) ** 2

    def gains(self, options: Options, focus: float) -> Vector:
        """How far each link moves tr G(s) at s = `focus` λ2, by Sherman and Morrison.

        That counts all slow modes, each the more the slower it is, and so looks past λ2 to the
        mode that would take its place. It is the same for any basis of a repeated λ2.
        """
        scale = self.values[np.argmax(self.values > 1e-10 * self.values[-1])] or 1  # λ2 may be 0
        if self.tail is not None:  # the modes that were left out must count for little
            scale = np.clip((self.values[-1] - self.values[0]) / 2, scale / 1000, scale)
        inverse = 1 / (self.values - self.values[0] + (1 - focus) * scale)
        weights = self.problem.strengths(options)
        saturation = 1 + weights * (self._forms(options, inverse) + self._tails(options))
        return abs(weights) * self._forms(options, inverse**2) / np.maximum(saturation, 1e-6)

    def passes(self, options: Options, level: float) -> NDArray[np.bool_]:
        """Whether each link takes λ2 past `level`: above it if added, and below it if removed."""
        below = np.count_nonzero(self.values < level)
        if below != (self.problem.sign > 0):  # the old eigenvalues interlace the new
            return np.full(options.size, below < 1 if self.problem.sign > 0 else True)
        with np.errstate(all="ignore"):
            forms = self._forms(options, 1 / (self.values - level)) + self._tails(options)
        return 1 + self.problem.strengths(options) * forms < 0

    def after(self, options: Options) -> Vector:
        """λ2 with each link: the root of 1 + w bᵀG(s)b (Golub 1973), by bisection."""
        source, target = self._ends(options)
        weights, first = self.problem.strengths(options), self.values[0]
        squares = weights[:, None] * (self.vectors[source] - self.vectors[target]) ** 2
        rest, is_added = 1 + weights * self._tails(options), self.problem.sign > 0
        reach = np.minimum(squares[:, 0], self.values[1:2].min(initial=np.inf) - first)
        low, width = np.full(options.size, first * is_added), reach if is_added else first
        gaps = self.values - first
        with np.errstate(all="ignore"):
            for _ in range(36):
                width = width / 2
                secular = rest + (squares / (gaps - (low + width - first)[:, None])).sum(axis=1)
                low += width * ((secular < 0) == is_added)
        return low + width

    def best(self, options: Options) -> tuple[int, float]:
        """The option that moves λ2 most, and that λ2. Each round keeps those that beat the last."""
        sign, gains = self.problem.sign, self.gains(options, 0.9 if self.problem.sign > 0 else 0)
        rows, best = np.arange(options.size), (0, -sign * np.inf)
        while len(rows):
            tried = rows[descending(gains[rows], _SHORTLIST)]
            values = self.after(options.take(tried))
            place = descending(sign * values, 1)[0]
            if sign * values[place] <= sign * best[1]:
                break
            best = int(tried[place]), float(values[place])
            rows = rows[self.passes(options.take(rows), best[1] * (1 + sign * _EDGE))]
        return best

    def _ends(self, options: Options) -> tuple[NDArray, NDArray]:
        return self.rows[options.layer, options.source], self.rows[options.layer, options.target]

    def _tails(self, options: Options) -> Vector | float:
        return 0.0 if self.tail is None else sum(self.tail[x] for x in self._ends(options))

    def _forms(self, options: Options, factors: Vector) -> Vector:
        """Σ_k factors_k (x_ki - x_kj)² for each option."""
        source, target = self._ends(options)
        if self.tail is None and options.size > len(self.vectors):
            gram = (self.vectors * factors) @ self.vectors.T
            own = gram.diagonal()
            return (own[:, None] + own - 2 * gram)[source, target]
        forms, step = np.empty(options.size), _BLOCK // len(factors)
        for start in range(0, options.size, step):
            rows = slice(start, start + step)
            forms[rows] = (self.vectors[source[rows]] - self.vectors[target[rows]]) ** 2 @ factors
        return forms


def without_consensus(operator: Operator) -> NDArray[np.float64]:
    """mass^(-1/2) L mass^(-1/2), with the eigenvalue 0 of consensus moved above all others."""
    root = np.sqrt(operator.mass)
    matrix = operator.matrix / np.outer(root, root)
    top = 3 * matrix.diagonal().max() or 1
    return matrix + np.outer(root, root * (top / operator.mass.sum()))


def all_modes(problem: Problem, operator: Operator) -> LowModes:
    values, vectors = linalg.eigh(without_consensus(operator), driver="evd", check_finite=False)
    vectors = vectors[:, :-1] / np.sqrt(operator.mass)[:, None]
    return LowModes(problem, np.maximum(values[:-1], 0), vectors, operator.rows)
