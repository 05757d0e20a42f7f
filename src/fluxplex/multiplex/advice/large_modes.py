"""A few low modes of a large undirected multiplex, followed roughly as its links change.

They only propose links, so a rough block is enough. Memory and time are linear in the edges.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from fluxplex.multiplex.advice.low_modes import LowModes
from fluxplex.multiplex.advice.problem import Links, Problem
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.preconditioner import approximate_inverse

Block = NDArray[np.float64]  # (rows, k)

_RESIDUAL = 0.05  # relative, of the lower half of the block
_MIN_STEPS, _MAX_STEPS = 2, 25
_STIFF = 20  # a typical degree over λ2, from which a factorisation beats the diagonal
_BANDS = 16
_EXTREMES = 10  # rows at each end of each mode that join the pool


class ModeTracker:
    """Of the multiplex, or of one connected `layer`. Each call starts from the last one's block."""

    def __init__(self, problem: Problem, layer: int | None = None) -> None:
        self.problem, self.layer = problem, layer
        self.width = 16 if problem.n_rows <= 20_000 else 8
        self.block: Block = np.empty((0, 0))

    def modes(self, links: Links) -> LowModes:
        laplacian = SupraLaplacian(*self.problem.system(links, self.layer))
        matrix, width = laplacian.matrix(laplacian.strength), min(self.width, laplacian.size // 4)
        degrees = matrix.diagonal()
        if self.block.shape != (laplacian.size, width):
            self.block = np.random.default_rng(0).standard_normal((laplacian.size, width))
        # A poorly linked node has a mode of its own, of which the last block holds nothing.
        loose = np.argsort(degrees, kind="stable")[:width]
        start = np.column_stack([self.block, np.zeros((laplacian.size, len(loose)))])
        start[loose, width + np.arange(len(loose))] = 1
        values, self.block = _lobpcg(laplacian, matrix, start, width)

        rows = self.problem.standing_in(laplacian.rows)
        left = np.maximum(1 - (self.block**2).sum(axis=1), 0)
        tail = left / (degrees * laplacian.mass * laplacian.unit)
        vectors = self.block / np.sqrt(laplacian.mass)[:, None]
        more = np.concatenate([loose, *(_inner_hubs(x, degrees) for x in vectors.T[: width // 2])])
        pool = extremes(vectors, rows, more, laplacian.rows)
        return LowModes(self.problem, values * laplacian.unit, vectors, rows, tail, pool)


def _inner_hubs(vector: Vector, degrees: Vector) -> NDArray[np.intp]:
    """The best linked rows in ever wider bands, from either end of a mode inwards.

    A link to the very tip of a branch drains less of it than one to its middle.
    """
    order, edges = np.argsort(vector), np.geomspace(4, len(vector) / 2, _BANDS).astype(int)
    bands = (ranks[a:b] for ranks in (order, order[::-1]) for a, b in pairwise(edges) if a < b)
    return np.array([band[degrees[band].argmax()] for band in bands], np.intp)


def extremes(vectors: Block, rows: NDArray, more: NDArray, own_rows: NDArray) -> NDArray[np.bool_]:
    """The copies at either end of each mode, with `more` rows; for the slowest, in every layer."""
    is_chosen = np.zeros(len(vectors), bool)
    is_chosen[more] = True
    groups = [(vector, np.arange(len(vectors))) for vector in vectors.T]
    for members in own_rows if (own_rows != own_rows[0]).any() else ():
        groups.append((vectors[members[members >= 0], 0], members[members >= 0]))
    for values, members in groups:
        if count := min(_EXTREMES, len(values) // 2):
            order = np.argpartition(values, [count - 1, -count])
            is_chosen[members[order[:count]]] = is_chosen[members[order[-count:]]] = True
    return is_chosen[rows]


def _lobpcg(
    laplacian: SupraLaplacian, matrix: sparse.csr_array, start: Block, width: int
) -> tuple[Vector, Block]:
    """The `width` lowest Ritz pairs above consensus (Knyazev 2001)."""
    null, degrees, inverse = laplacian.null, matrix.diagonal(), None
    typical = np.median(degrees)
    basis = start - np.outer(null, null @ start)
    images = matrix @ basis
    for step in range(_MAX_STEPS):
        values, mix = _ritz(basis, images, width)
        x, ax = basis @ mix, images @ mix
        residuals = ax - x * values
        if inverse is None and typical > _STIFF * values[0]:
            inverse = approximate_inverse(laplacian, laplacian.strength)
        if inverse is None:
            steps = residuals / degrees[:, None]
        else:
            steps = np.column_stack([inverse(column) for column in residuals.T])
        errors = np.sqrt(abs(np.einsum("ik,ik->k", residuals, steps)) / values)
        spread = np.clip(values[-1] / values[0] - 1, 0.1, 1)  # close modes take more to tell apart
        if step >= _MIN_STEPS and errors[: width // 2].max() < _RESIDUAL * spread:
            break
        steps -= np.outer(null, null @ steps)
        last, last_images = basis[:, width:] @ mix[width:], images[:, width:] @ mix[width:]
        basis = np.column_stack([x, steps, last])
        images = np.column_stack([ax, matrix @ steps, last_images])
    return values, x


def _ritz(basis: Block, images: Block, width: int) -> tuple[Vector, Block]:
    """The lowest eigenpairs within the span of `basis`, whose columns may be dependent."""
    gram = basis.T @ basis
    lengths = np.sqrt(np.maximum(gram.diagonal(), 1e-300))
    spread, axes = linalg.eigh(gram / np.outer(lengths, lengths))
    frame = axes[:, spread > 1e-9] / np.sqrt(spread[spread > 1e-9]) / lengths[:, None]
    values, mix = linalg.eigh(frame.T @ (basis.T @ images) @ frame)
    return np.maximum(values[:width], 1e-16 * values[-1]), frame @ mix[:, :width]
