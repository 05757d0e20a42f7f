"""Which links look best where layers are directed. λ2 may then fall with a link, so they are tried.

An arc from i to j adds w e_i (e_i - e_j)ᵀ to L. An edge counts as its two arcs.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from fluxplex.errors import InputError
from fluxplex.multiplex.advice.choices import Pool
from fluxplex.multiplex.advice.large_modes import extremes
from fluxplex.multiplex.advice.low_modes import without_consensus
from fluxplex.multiplex.advice.problem import Links, Operator, Options, Problem
from fluxplex.spectral.laplacian import Vector, supra_matrix
from fluxplex.spectral.modes import lowest_modes

ArcScore = Callable[[NDArray, NDArray, Vector], Vector]  # of tails' rows, heads' rows and weights

_MODES = 3


def _over_arcs(problem: Problem, rows: NDArray, options: Options, score: ArcScore) -> Vector:
    source, target = rows[options.layer, options.source], rows[options.layer, options.target]
    weights, is_edge = problem.strengths(options), ~problem.directed[options.layer]
    total = score(source, target, weights)
    total[is_edge] += score(target[is_edge], source[is_edge], weights[is_edge])
    return np.nan_to_num(problem.sign * total, nan=0, posinf=0, neginf=0)


class Resolvent:
    """For a small multiplex. G(s) = (L - sI)⁻¹ needs no eigenvectors, which L may lack."""

    pool: Pool = None

    def __init__(self, problem: Problem, operator: Operator) -> None:
        self.problem, self.rows, self.root = problem, operator.rows, np.sqrt(operator.mass)
        self.matrix = without_consensus(operator)
        values = linalg.eigvals(self.matrix, check_finite=False)
        self.value = values[values.real.argmin()]
        self.scale = max(self.value.real, 1e-3 * values.real.mean())

    def slopes(self, options: Options) -> Vector:
        """The first-order change of λ2: close to it, its mode is all of G."""
        return self.gains(options, 1 - 1e-4, saturates=False)

    def gains(self, options: Options, focus: float, saturates: bool = True) -> Vector:
        """How far each link moves Re tr G(s), at an s that lies left of λ2 by 1 - `focus` of it."""
        shift = (self.value if self.value.imag else self.value.real) - (1 - focus) * self.scale
        first = np.linalg.inv(self.matrix - shift * np.eye(len(self.matrix)))
        first, second = (x / np.outer(self.root, self.root) for x in (first, first @ first))

        def score(i: NDArray, j: NDArray, weights: Vector) -> Vector:
            damping = 1 + abs(weights * (first[i, i] - first[j, i])) if saturates else 1
            return (weights * (second[i, i] - second[j, i])).real / damping

        return _over_arcs(self.problem, self.rows, options, score)


class SlowModes:
    """For a large one: the first-order change Re u_i (v_i - v_j) of its few slowest modes."""

    def __init__(self, problem: Problem, links: Links, count: int = _MODES) -> None:
        layers = problem.layers(links)
        matrix, _, own_rows = supra_matrix(layers, problem.coupling)
        self.problem, self.rows = problem, problem.standing_in(own_rows)
        self.degrees = matrix.diagonal() + 1e-9
        self.values, self.right, self.left = np.empty(0), *np.empty((2, 0, len(self.degrees)))
        with suppress(InputError):
            self.values, *sides = lowest_modes(layers, problem.coupling, count)
            self.right, self.left = np.zeros((2, len(self.values), len(self.degrees)), complex)
            for whole, side in zip((self.right, self.left), sides, strict=True):
                whole[:, own_rows[own_rows >= 0]] = side[:, own_rows >= 0]
        parts = [self.degrees[None], (self.left * self.right).real, abs(self.left)]
        parts += [self.right.real, self.right.imag[self.values.imag != 0]]
        self.pool: Pool = extremes(np.concatenate(parts).T, self.rows, np.empty(0, int), own_rows)

    def slopes(self, options: Options) -> Vector:
        return self.gains(options, 1 - 1e-4)

    def gains(self, options: Options, focus: float) -> Vector:
        """Without eigenvectors, an arc from a node of low degree to one of high degree is best."""

        def score(i: NDArray, j: NDArray, weights: Vector) -> Vector:
            if not len(self.values):
                return weights / self.degrees[i] * (1 - 0.5 / (1 + self.degrees[j]))
            total, rates = np.zeros(len(i)), self.values.real
            for rate, v, u in zip(rates, self.right, self.left, strict=True):
                total += (u[i] * (v[i] - v[j])).real / (rate - focus * rates[0]) ** 2
            return weights * total

        return _over_arcs(self.problem, self.rows, options, score)
