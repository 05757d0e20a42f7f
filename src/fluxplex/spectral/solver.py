"""The lowest eigenpair of a pencil, returned only once its residual has been checked."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fluxplex.errors import InputError
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.preconditioner import Operator, approximate_inverse

RESIDUAL = 1e-7  # relative; bounds the eigenvalue's error, which is usually near its square
MAX_STEPS = 20_000
_WIDTH, _KEPT = 10, 3  # vectors in the subspace at most, and eigenvectors kept when it is full
STIFF = 300  # the ratio of largest to lowest eigenvalue from which a factorisation pays


@dataclass(frozen=True)
class Pencil:
    """The ratio xᵀAx / xᵀBx, to be minimised over a subspace.

    B may be singular if A is positive on its null space, and indefinite if A is semidefinite.

    Attributes:
        b: None stands for the identity.
        coupling: Given the ratio θ, the coupling at which `laplacian` resembles A - θB. None
            if no Laplacian does, and the steps are to be plain.
        centre: The orthogonal projection onto the subspace.
        shift: The multiple of I that was taken off a Laplacian to make A.
    """

    laplacian: SupraLaplacian
    a: Operator
    b: Operator | None
    coupling: Callable[[float], float] | None
    centre: Operator
    shift: float = 0.0


def orthogonal_to(basis: Vector) -> Operator:
    """The projection that takes the orthonormal rows of `basis` out of a vector."""
    return lambda x: x - (basis @ x) @ basis


@np.errstate(all="ignore")  # a step that leaves floating point ends in the refusal below
def minimise(
    pencil: Pencil, start: Vector | None = None, tolerance: float = RESIDUAL
) -> tuple[float, Vector]:
    """The least ratio and its unit vector.

    Each step adds the preconditioned residual to a small subspace, and takes the lowest
    eigenvector of A - θB in it. With B = I this is generalised Davidson with locally optimal
    restarts (Stathopoulos 2007). The default start is random, so that no eigenvector is missed.

    Raises:
        InputError: If the residual stays above `tolerance`.
    """
    if start is None:
        start = np.random.default_rng(0).standard_normal(pencil.laplacian.size)
    space = _Subspace(pencil, start)
    inverse, factorised_at = None, 0.0
    for _ in range(MAX_STEPS):
        x, ax, bx = space.best()
        energy = float(x @ ax)
        ratio, scale = energy / float(x @ bx), max(abs(energy), pencil.shift)
        direction = residual = pencil.centre(ax - ratio * bx)
        error = np.linalg.norm(residual) / scale

        if not np.isfinite(error):
            break

        # Plain steps suit expanders. Paths, lattices and uneven weights need the inverse.
        coupling = pencil.coupling(ratio) if pencil.coupling else 0
        is_stiff = pencil.coupling and pencil.laplacian.norm(coupling) > STIFF * scale
        is_current = inverse is not None and factorised_at / 4 <= coupling <= factorised_at * 4
        if is_stiff and not is_current and error > tolerance:
            inverse, factorised_at = approximate_inverse(pencil.laplacian, coupling), coupling
        if inverse is not None:
            # The residual of the inverse operator, which rounding in x does not swamp.
            direction = pencil.centre(inverse(residual))
            error = min(error, np.sqrt(abs(residual @ direction) / scale))

        if error <= tolerance and space.size == 1:
            return ratio, x
        if error <= tolerance or not space.extend(direction, ratio, afresh=inverse is not None):
            space = _Subspace(pencil, x)  # check again, free of the rounding that has piled up
    raise InputError(
        f"the eigenvalue did not converge (relative residual {error:.1e}); "
        "the weights or the coupling may span more orders of magnitude than floats can hold"
    )


class _Subspace:
    """Orthonormal vectors V with their images AV and BV, and the best vector among them."""

    def __init__(self, pencil: Pencil, x: Vector) -> None:
        self.pencil, self.size = pencil, 0
        self.operators = [pencil.a, pencil.b] if pencil.b else [pencil.a]
        self.rows = np.empty((1 + len(self.operators), _WIDTH, len(x)))  # V, AV and perhaps BV
        self.small = np.stack([np.eye(_WIDTH)] * 2)  # VᵀAV and VᵀBV
        self._append(x)
        self.ritz, self.previous = np.ones((1, 1)), np.ones(0)

    def best(self) -> tuple[Vector, Vector, Vector]:
        """x, Ax and Bx."""
        x, ax, *bx = self.ritz[:, 0] @ self.rows[:, : self.size]
        return x, ax, bx[0] if bx else x

    def extend(self, direction: Vector, ratio: float, afresh: bool) -> bool:
        """Add `direction` and choose anew, unless it is in the span already."""
        if self.size == _WIDTH:
            self._shrink(afresh)
        basis = self.rows[0, : self.size]
        for _ in range(2):  # once is not enough when little of the direction remains
            length = np.linalg.norm(direction)
            direction = self.pencil.centre(direction - (basis @ direction) @ basis)
            if np.linalg.norm(direction) > length / 2:
                break
        else:
            return False
        self._append(direction)
        self.previous, self.ritz = self.ritz[:, 0], self._solve(ratio)
        return True

    def _solve(self, ratio: float) -> Vector:
        """Eigenvectors of A - θB in the subspace, at its least θ, which Newton's method finds."""
        a, b = self.small[:, : self.size, : self.size]
        while True:
            vectors = np.linalg.eigh(a - ratio * b)[1]
            best = vectors[:, 0]
            ratio, before = (best @ a @ best) / (best @ b @ best), ratio
            if not (self.pencil.b and ratio < before - RESIDUAL * abs(before)):
                return vectors

    def _append(self, vector: Vector) -> None:
        last, self.size = self.size, self.size + 1
        vector = vector if last else self.pencil.centre(vector)
        vector = self.rows[0, last] = vector / np.linalg.norm(vector)
        for images, small, operator in zip(self.rows[1:], self.small, self.operators, strict=False):
            images[last] = operator(vector)
            column = self.rows[0, : self.size] @ images[last]
            small[last, : self.size] = small[: self.size, last] = column

    def _shrink(self, afresh: bool) -> None:
        """Keep the few best vectors and the last step, and recompute their images if `afresh`."""
        mix = np.linalg.qr(np.column_stack([self.ritz[:, :_KEPT], np.append(self.previous, 0)]))[0]
        self.size = mix.shape[1]
        if afresh:
            vectors, self.size = mix.T @ self.rows[0], 0
            for vector in vectors:
                self._append(vector)
        else:
            self.rows[:, : self.size] = mix.T @ self.rows
            self.small[:, : self.size, : self.size] = mix.T @ self.small @ mix
        self.ritz = np.eye(self.size)
