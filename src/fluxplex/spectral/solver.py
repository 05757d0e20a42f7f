"""The lowest eigenpair of a pencil, returned only once its residual has been checked."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fluxplex.errors import InputError
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.preconditioner import Operator, approximate_inverse

RESIDUAL = 1e-7  # relative; bounds the eigenvalue's error, which is usually near its square
MAX_STEPS = 20_000
_REFRESH = 25  # steps after which rounding is cleared from the running products
_STIFF = 300  # the ratio of largest to lowest eigenvalue from which a factorisation pays


@dataclass(frozen=True)
class Pencil:
    """The ratio xᵀAx / xᵀBx, to be minimised over vectors that sum to 0 on each of some blocks.

    B may be singular if A is positive on its null space.

    Attributes:
        coupling: Given the ratio θ, the coupling at which `laplacian` resembles A - θB.
        blocks: The number of equal parts of x that each sum to 0.
        shift: The multiple of I that was taken off a Laplacian to make A.
    """

    laplacian: SupraLaplacian
    a: Operator
    b: Operator
    coupling: Callable[[float], float]
    blocks: int = 1
    shift: float = 0.0

    def centre(self, x: Vector) -> Vector:
        parts = x.reshape(self.blocks, -1)
        return (parts - parts.mean(axis=1, keepdims=True)).ravel()


def minimise(pencil: Pencil, start: Vector | None = None) -> tuple[float, Vector]:
    """The least ratio and its unit vector, by locally optimal preconditioned descent.

    Each step takes the best vector in the span of the last one, its residual and the last step.
    With B = I that is LOBPCG (Knyazev 2001); otherwise it is Golub and Ye's (2002) inverse-free
    method. The default start is random, so that no eigenvector is missed.

    Raises:
        InputError: If the residual stays above `RESIDUAL`.
    """
    size = pencil.laplacian.size
    x = pencil.centre(np.random.default_rng(0).standard_normal(size) if start is None else start)
    space = np.zeros((3, 3, size))  # (v, Av, Bv) for orthonormal v: x, the last step, a new one
    space[0, 0], known = x / np.linalg.norm(x), 1
    inverse, factorised_at, fresh = None, 0.0, False

    for step in range(MAX_STEPS):
        if fresh := fresh or step % _REFRESH == 0:
            for row in space[:known]:
                row[1], row[2] = pencil.a(row[0]), pencil.b(row[0])
        x, ax, bx = space[0]
        energy = x @ ax
        ratio, scale = float(energy / (x @ bx)), max(abs(energy), pencil.shift)
        residual = pencil.centre(ax - ratio * bx)
        error = np.linalg.norm(residual) / scale

        # Plain steps suit expanders. Paths, lattices and uneven weights need the inverse.
        coupling = pencil.coupling(ratio)
        outdated = inverse is None or not factorised_at / 4 <= coupling <= factorised_at * 4
        stiff = inverse is not None or pencil.laplacian.norm(coupling) > _STIFF * scale
        if outdated and stiff and error > RESIDUAL and step % 5 == 0:
            inverse, factorised_at = approximate_inverse(pencil.laplacian, coupling), coupling
        direction = residual
        if inverse is not None:
            # The residual of the inverse operator, which rounding in x does not swamp.
            direction = pencil.centre(inverse(residual))
            error = min(error, np.sqrt(abs(residual @ direction) / scale))

        if error <= RESIDUAL and fresh:
            return ratio, x.copy()
        if not (fresh := error <= RESIDUAL):
            known = _descend(pencil, space, known, direction, ratio)
    raise InputError(
        f"the eigenvalue did not converge in {MAX_STEPS:,} steps (relative residual {error:.1e}); "
        "the weights or the coupling may span more orders of magnitude than floats can hold"
    )


def _descend(pencil: Pencil, space: Vector, known: int, direction: Vector, ratio: float) -> int:
    """Add `direction` to the `known` rows of `space`, and move the best two to the front."""
    for _ in range(2):  # once is not enough when the direction lies almost in their span
        length = np.linalg.norm(direction)
        direction = direction - (space[:known, 0] @ direction) @ space[:known, 0]
        if (remains := np.linalg.norm(direction)) > length / 2:
            break
    if remains > length / 2:
        direction = pencil.centre(direction / remains)
        space[known, 0], space[known, 1] = direction, pencil.a(direction)
        space[known, 2] = pencil.b(direction)
        known += 1
    rows = space[:known]
    small = np.array([row[1:] @ rows[:, 0].T for row in rows])  # (known, 2, known)
    best = np.linalg.eigh(small[:, 0] - ratio * small[:, 1])[1][:, 0]
    # The step just taken, made orthogonal to the new x without cancellation.
    moved = np.linalg.norm(best[1:])
    mixes = [best, np.r_[-moved, best[0] * best[1:] / moved]] if moved else [best]
    space[: len(mixes)] = (mixes @ rows.reshape(known, -1)).reshape(len(mixes), 3, -1)
    return len(mixes)
