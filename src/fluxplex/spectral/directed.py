"""The eigenvalues of a directed Laplacian by their real parts, each with a bound on its error.

The spectrum is the union of those of the diagonal blocks, one a strongly connected component.
Solving them apart matters: along a directed path the whole matrix is as ill conditioned as can be,
while each block is trivial.
"""

import heapq
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import lgmres, splu

from fluxplex.errors import InputError
from fluxplex.spectral.balancing import balance, rescaled
from fluxplex.spectral.connectivity import closed_components, components
from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.leftmost import EPSILON, Found, Krylov, Unconverged, by_lapack, factor_work

ERROR = 1e-6  # relative to the real part; a value is returned only if its error is below this
MAX_ROWS = 1_000_000  # of one block
_DENSE_SIZE, _LAST_RESORT_SIZE = 100, 2_000  # LAPACK goes first up to one, and last up to the other
_BATCH_SIZE = 24  # blocks up to this size are screened all at once
_RESIDUAL, _ROUGH = 1e-7, 1e-3  # relative
_CURABLE = 1e6  # a larger condition number takes rescaling, not a smaller residual


class Eigenspace(NamedTuple):
    """An eigenvalue that occurs k times in one block, and as often its conjugate if it is complex.

    Attributes:
        rows: The block's rows in the whole matrix.
        right, left: (k, rows), of the block as it was rescaled by `logs`.
    """

    value: complex
    rows: NDArray[np.intp]
    right: NDArray
    left: NDArray
    logs: Vector
    is_defective: bool


class DirectedSpectrum:
    """The eigenvalues of `matrix` from the left, without the one zero of each closed component.

    `known` (k, size) spans an invariant subspace of each closed block. Its first row is consensus.
    """

    def __init__(self, matrix: sparse.csr_array, known: Vector) -> None:
        self.matrix, self.known = matrix, known
        self.labels = components(matrix)
        self.closed = closed_components(matrix, self.labels)
        self._order = np.argsort(self.labels, kind="stable")
        self._starts = np.concatenate([[0], np.bincount(self.labels).cumsum()])
        if (largest := np.diff(self._starts).max()) > MAX_ROWS:
            raise InputError(
                f"a directed component of {largest:,} copies of nodes is past the limit of "
                f"{MAX_ROWS:,}; keep fewer layers, or ignore direction with --undirected"
            )
        # Blocks wait by a lower bound on their next eigenvalue, and solved ones by that value.
        self._queue = sorted(
            zip(self._lower_bounds().tolist(), range(len(self.closed)), strict=True)
        )
        self._blocks: dict[int, _Block] = {}
        self._solved: dict[int, Eigenspace] = {}

    def pop(self, below: float = np.inf, vectors: bool = True) -> Eigenspace | None:
        """The next eigenvalue, if its real part is at most `below`."""
        while self._queue and self._queue[0][0] <= below:
            bound, label = heapq.heappop(self._queue)
            if label in self._solved:
                heapq.heappush(self._queue, (bound, label))
                return self._solved.pop(label)
            if label not in self._blocks:
                rows = self._order[self._starts[label] : self._starts[label + 1]]
                block = self.matrix if len(self.closed) == 1 else self.matrix[rows][:, rows]
                known = self.known[:, rows] if self.closed[label] else np.empty((0, len(rows)))
                self._blocks[label] = _Block(block, rows, known)
            if space := self._blocks[label].pop(below, vectors):
                self._solved[label] = space
                heapq.heappush(self._queue, (space.value.real * (1 - 1e-10), label))
        return None

    def extended(self, space: Eigenspace, x: NDArray, transposed: bool) -> NDArray | None:
        """The block's eigenvector `x` on all rows: a right one upstream, a left one downstream.

        None if floating point cannot hold it, or the solve for it fails.
        """
        matrix = self.matrix.T.tocsr() if transposed else self.matrix
        whole = np.zeros(matrix.shape[0], np.result_type(x, float))
        whole[space.rows] = x
        if len(rows := np.setdiff1d(self.upstream(space, transposed), space.rows)):
            value = space.value if space.value.imag else space.value.real
            system = matrix[rows][:, rows] - value * sparse.eye_array(len(rows))
            inflow = -(matrix[rows] @ whole).astype(system.dtype)
            if not np.iscomplexobj(inflow):
                whole = whole.real
            if len(rows) < _LAST_RESORT_SIZE or factor_work(matrix) < 100 * matrix.nnz:
                try:
                    whole[rows] = splu(system.tocsc()).solve(inflow)
                except RuntimeError:
                    return None
            else:
                whole[rows], failed = lgmres(system, inflow, rtol=1e-9, maxiter=60)
                if failed:
                    return None
        return whole if abs(whole).max() < 1e150 else None

    def upstream(self, space: Eigenspace, transposed: bool = False) -> NDArray[np.int32]:
        """The rows that reach the block, nearest first; or those that it reaches."""
        if len(self.closed) == 1:
            return space.rows.astype(np.int32)
        graph = abs(self.matrix if transposed else self.matrix.T)
        return breadth_first_order(graph, space.rows[0], return_predecessors=False)

    def _lower_bounds(self) -> Vector:
        """A leaking block is an M-matrix: for any x > 0, its spectrum lies right of min Bx / x."""
        sizes, bounds = np.diff(self._starts), np.zeros(len(self.closed))
        for size in np.unique(sizes[~self.closed & (sizes <= _BATCH_SIZE)]):
            labels = np.flatnonzero(~self.closed & (sizes == size))
            rows = self._order[self._starts[labels, None] + np.arange(size)].ravel()
            entries = self.matrix[rows][:, rows].tocoo()
            inside = entries.row // size == entries.col // size
            blocks = np.zeros((len(labels), size, size))
            blocks.reshape(-1, size)[entries.row[inside], entries.col[inside] % size] = (
                entries.data[inside]
            )
            values, vectors = np.linalg.eig(blocks)
            x = abs(vectors[np.arange(len(labels)), :, values.real.argmin(axis=1)]) + 1e-300
            bounds[labels] = ((blocks @ x[..., None])[..., 0] / x).min(axis=1)
        return bounds


class _Block:
    """One strongly connected block, and the invariant subspace that is already known of it."""

    def __init__(self, matrix: sparse.csr_array, rows: NDArray[np.intp], known: Vector) -> None:
        self.matrix, self.rows, self.is_closed = matrix, rows, len(known) > 0
        self.excluded, self.logs = _orthonormal(known), np.zeros(len(rows))
        self.krylov, self.is_balanced, self.is_fresh = Krylov(matrix, self.is_closed), False, True

    def pop(self, below: float, vectors: bool) -> Eigenspace | None:
        """The next eigenvalue, unless there is none, or it is clearly above `below`."""
        if len(self.excluded) >= len(self.rows) or (not self.is_fresh and self._estimate(below)):
            return None
        size, error, self.is_fresh = len(self.rows), np.inf, False
        for attempt in range(4):
            found = None
            try:
                if size <= _DENSE_SIZE or (attempt > 1 and size <= _LAST_RESORT_SIZE):
                    found = by_lapack(self.matrix, self.excluded)
                else:
                    found = self._by_krylov(vectors)
                value, error, _ = self._bounded(found)
            except Unconverged as failure:
                if failure.is_final:
                    raise InputError(
                        f"λ2 of a directed component of {size:,} copies of nodes did not converge "
                        "within the limit of about a minute: many modes are nearly as slow, "
                        "or the weights and the coupling span too wide a range"
                    ) from None
            if found and error <= ERROR * value.real:
                return self._deflate(found._replace(value=value))
            if not self.is_balanced:
                self._rescale(balance(self.matrix))
            elif found:  # the scaling in which this one eigenvalue is best conditioned
                sides = [np.linalg.norm(x, axis=0) for x in (self._true_right(found), found.left)]
                right, left = (np.log(x.clip(1e-14 * x.max())) for x in sides)
                self._rescale((right - left) / 2)
        raise InputError(
            f"λ2 of a directed component of {size:,} copies of nodes cannot be bounded to "
            f"{ERROR:g}: it is too sensitive to rounding, as when the weights and the coupling "
            "span many orders of magnitude"
        )

    def _by_krylov(self, vectors: bool) -> Found:
        """The left vector only has to tell the condition, which then says how far to refine."""
        pair = self.krylov.right(self.excluded, _RESIDUAL)
        left = self.krylov.left(self.excluded, pair, _RESIDUAL if vectors else _ROUGH)
        value, error, condition = self._bounded(Found(pair[0], pair[1][None], left[None]))
        if error > ERROR * value.real and condition < _CURABLE:
            pair = self.krylov.right(self.excluded, _RESIDUAL / condition, pair)
            left = self.krylov.left(self.excluded, (pair[0], left), _ROUGH / condition)
        return Found(pair[0], pair[1][None], left[None])

    def _estimate(self, below: float) -> bool:
        """Whether a rough search finds nothing more up to `below`."""
        if below == np.inf:
            return False
        with suppress(Unconverged):
            if len(self.rows) <= _DENSE_SIZE:
                return by_lapack(self.matrix, self.excluded).value.real > 1.001 * below
            return self.krylov.right(self.excluded, _ROUGH / 10)[0].real > 1.003 * below
        return True

    def _bounded(self, found: Found) -> tuple[complex, float, float]:
        """The two-sided Rayleigh quotient, its error bound, and its condition number."""
        _, right, left = found
        images = (self.matrix @ right.T).T
        images -= images @ self.excluded.T @ self.excluded
        overlap = left @ right.T
        condition = 1 / (np.linalg.svd(overlap, compute_uv=False)[-1] + 1e-300)
        if not condition < 1 / EPSILON:
            return found.value, np.inf, condition
        value = complex(np.trace(np.linalg.solve(overlap, left @ images.T)) / len(right))
        own = (self.matrix @ self.excluded.T).T
        drift = np.linalg.norm(own - own @ self.excluded.T @ self.excluded)
        residuals = [
            np.linalg.norm(y - y @ x.T.conj() @ x) if len(x) > 1 else np.linalg.norm(y - value * x)
            for x, y in ((right, images), (left, (self.matrix.T @ left.T).T))
        ]
        if condition * residuals[1] > 0.03 * value.real:  # too rough to tell the condition
            return value, np.inf, condition
        return value, condition * (residuals[0] + drift + EPSILON * self.krylov.degree), condition

    def _true_right(self, found: Found) -> NDArray:
        """The eigenvectors of the block itself, from their parts orthogonal to `excluded`."""
        own = self.excluded @ (self.matrix @ self.excluded.T)
        shifted = found.value * np.eye(len(own)) - own
        inflow = self.excluded @ (self.matrix @ found.right.T)
        if not len(own):
            return found.right
        mix = linalg.pinv(shifted, atol=ERROR * abs(found.value), rtol=0) @ inflow
        return found.right + mix.T @ self.excluded

    def _deflate(self, found: Found) -> Eigenspace:
        value, count = found.value, len(found.right)
        parts = np.vstack([found.right.real, found.right.imag])
        if abs(value.imag) <= ERROR * value.real:
            right, left = (_real_span(x, count) for x in found[1:])
            found, parts = Found(complex(value.real), right, left), right
        right = self._true_right(found)
        right = right if found.value.imag else right.real
        residual = np.linalg.norm((self.matrix @ right.T).T - found.value * right, axis=1)
        is_defective = (residual > 1e-4 * abs(value) * np.linalg.norm(right, axis=1)).any()
        self.excluded = _orthonormal(np.vstack([self.excluded, parts]))
        return Eigenspace(found.value, self.rows, right, found.left, self.logs, bool(is_defective))

    def _rescale(self, logs: Vector) -> None:
        self.matrix, self.logs = rescaled(self.matrix, logs), self.logs + logs
        self.excluded = _orthonormal(self.excluded * np.exp(logs.min() - logs))
        self.krylov, self.is_balanced = Krylov(self.matrix, self.is_closed), True


def _orthonormal(rows: Vector) -> Vector:
    return np.ascontiguousarray(np.linalg.qr(rows.T)[0].T)


def _real_span(rows: NDArray, count: int) -> Vector:
    if not rows.imag.any():
        return rows.real
    return np.linalg.svd(np.vstack([rows.real, rows.imag]), full_matrices=False)[2][:count]
