"""Arnoldi's method on a function of a matrix B, to find B's leftmost eigenvalue."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.solver import orthogonal_to

Complex = NDArray[np.complex128]
Filter = Callable[[Vector, Vector], Vector]  # f(B) x, from x and B x

_WIDTH, _STRIDE = 32, 4  # vectors at most, and between two looks
_WANTED, _DOMINANT = 7, 4  # Ritz values kept at a restart


class Ritz(NamedTuple):
    """Estimates of B's eigenvalues with imaginary part >= 0, the most wanted first."""

    values: Complex
    pair: Callable[[int], tuple[NDArray, float]]  # a value's unit vector and its residual


def arnoldi(
    matrix: sparse.csr_array,
    function: Filter,
    excluded: Vector,
    start: Vector,
    target: complex | None = None,
    first: int = 2 * _STRIDE,
) -> Iterator[Ritz]:
    """Ever better estimates, with thick restarts (Morgan 1996). Each is valid until the next.

    The Krylov space is that of `function`. Its Ritz vectors are ranked by their Rayleigh quotients
    with B itself, so what decides is the real part, not the distance from a shift.

    Args:
        excluded: An orthonormal basis (k, size) of an invariant subspace of B or Bᵀ, to leave out.
        target: Rank by the distance from this, in place of the real part.
        first: The steps before the first estimate.
    """
    room, centre = len(start) - len(excluded), orthogonal_to(excluded)
    rows, images = (np.empty((count, len(start))) for count in (len(excluded) + _WIDTH + 1, _WIDTH))
    rows[: len(excluded)], basis = excluded, rows[len(excluded) :]
    small, size = np.zeros((_WIDTH + 1, _WIDTH)), 0
    basis[0] = (start := centre(start)) / np.linalg.norm(start)
    while True:
        images[size] = image = matrix @ basis[size]
        x, size = function(basis[size], image), size + 1
        before = np.sqrt(x @ x)
        for _ in range(2):
            shares = rows[: len(excluded) + size] @ x
            x = x - shares @ rows[: len(shares)]
            small[:size, size - 1] += shares[len(excluded) :]
        small[size, size - 1] = length = np.sqrt(x @ x)
        if not np.isfinite(length):
            return
        if not (is_invariant := length <= 1e-14 * before or size == room):
            basis[size] = x / length
            if (size < first or size % _STRIDE) and size < _WIDTH:
                continue

        amplified, mix = np.linalg.eig(small[:size, :size])
        mix, gains = mix[:, amplified.imag >= 0], abs(amplified[amplified.imag >= 0])
        values = (mix.conj() * (basis[:size] @ images[:size].T @ mix)).sum(axis=0).astype(complex)
        mix, values = (
            np.where(values.imag < 0, mix.conj(), mix),
            values.real + 1j * abs(values.imag),
        )
        order = np.argsort(values.real if target is None else abs(values - target))
        mix, values = mix[:, order], values[order]

        def pair(place: int, mix: NDArray = mix, values: Complex = values) -> tuple[NDArray, float]:
            x, image = (_combine(mix[:, place], rows) for rows in (basis, images))
            value = values[place] if np.iscomplexobj(x) else values[place].real
            return x, float(np.linalg.norm(centre(image - value * x)))

        yield Ritz(values, pair)
        if is_invariant:
            return
        if size == _WIDTH:
            kept = np.union1d(range(_WANTED), np.argsort(-gains[order])[:_DOMINANT])
            size = _restart(basis, images, small, mix[:, kept])


def _combine(weights: NDArray, rows: Vector) -> NDArray:
    """NumPy would first copy all rows to complex numbers."""
    real = np.ascontiguousarray(weights.real) @ rows[: len(weights)]
    return real + 1j * _combine(weights.imag, rows) if weights.imag.any() else real


def _restart(basis: Vector, images: Vector, small: Vector, mix: NDArray) -> int:
    parts = [part for x in mix.T for part in (x.real, x.imag) if part.any()]
    kept = np.linalg.qr(np.transpose(parts))[0]
    size = kept.shape[1]
    basis[:size], basis[size], images[:size] = kept.T @ basis[:-1], basis[-1], kept.T @ images
    inner, last = kept.T @ small[:-1] @ kept, small[-1] @ kept
    small[:] = 0
    small[:size, :size], small[size, :size] = inner, last
    return size
