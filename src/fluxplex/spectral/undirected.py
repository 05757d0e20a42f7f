"""The lowest eigenpairs of undirected layers, and the couplings at which λ2 changes course."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from fluxplex.spectral.connectivity import Layers, components
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.lanczos import lanczos
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.solver import RESIDUAL, STIFF, Pencil, minimise, orthogonal_to
from fluxplex.spectral.threads import serial_libraries

_DENSE_SIZE = 200  # up to here LAPACK finds the vector, and the solver only checks it
_WHOLE_SIZE = 3_000  # up to here LAPACK gives a repeated eigenvalue's vectors, however many


class SymmetricSpectrum:
    """The eigenpairs of a supra-Laplacian from the lowest up, in its `unit`.

    Attributes:
        found: Orthonormal eigenvectors (k, size) that are left out: at first the null space.
    """

    def __init__(self, laplacian: SupraLaplacian, null: Vector) -> None:
        self.laplacian, self.found = laplacian, null
        self.norm = laplacian.norm(laplacian.strength)

    def peek(self, residual: float = RESIDUAL) -> tuple[float, Callable[[], Vector]]:
        """The next eigenvalue, and a function that gives its unit vector."""
        laplacian, found, coupling = self.laplacian, self.found, self.laplacian.strength
        if laplacian.size <= _DENSE_SIZE:
            lifted = self._matrix.toarray() + 2 * self.norm * found.T @ found
            start = linalg.eigh(lifted, subset_by_index=(0, 0), check_finite=False)[1][:, 0]
        else:
            start = np.random.default_rng(len(found) - 1).standard_normal(laplacian.size)
            is_sparse = laplacian.copies.n_links < laplacian.adjacency.nnz + laplacian.size
            floor = self.norm / STIFF / 2
            if is_sparse and (pair := lanczos(self._matrix, found, start, residual, floor)):
                return pair
        centre = orthogonal_to(found)
        pencil = Pencil(
            laplacian, lambda x: laplacian.apply(x, coupling), None, lambda _: coupling, centre
        )
        value, vector = minimise(pencil, start, residual)
        return value, lambda: vector

    def pop(self, residual: float = RESIDUAL) -> tuple[float, Vector]:
        value, vector = self.peek(residual)
        x = orthogonal_to(self.found)(vector())
        self.found = np.vstack([self.found, x / np.linalg.norm(x)])
        return value, self.found[-1]

    def eigenspace(self, spread: float, most: int) -> tuple[float, Vector, bool]:
        """The next eigenvalue, the vectors of all within a relative `spread`, and if that is all.

        Beyond the size that LAPACK takes, the search stops at `most` vectors.
        """
        first, size = len(self.found), self.laplacian.size
        value, _ = self.pop()
        top = value * (1 + spread)
        while len(self.found) < size:
            if self.peek(1e-4)[0] > top * 1.001 or self.peek()[0] > top:
                break
            if size <= _WHOLE_SIZE and 1e-14 * self.norm < spread * value:
                whole = linalg.eigh(self._matrix.toarray(), subset_by_value=(value / 2, top))[1]
                return value, whole.T, True
            if len(self.found) - first == most:
                return value, self.found[first:], False
            self.pop()
        return value, self.found[first:], True

    @cached_property
    def _matrix(self) -> sparse.csr_array:
        return self.laplacian.matrix(self.laplacian.strength)


@serial_libraries()
def onset_coupling(layers: Layers, coupling: Coupling, gap: float) -> float:
    """The strength at which λ2 reaches `gap`, which lies between 0 and λ2's limit.

    With L the layers' part of the supra-Laplacian and C the coupling's, it is the least w that
    makes L + wC - gap I positive semidefinite: the maximum of xᵀ(gap I - L)x / xᵀCx.
    """
    laplacian = SupraLaplacian(layers, coupling.at(1))
    shift = gap / laplacian.unit
    pencil = Pencil(
        laplacian,
        a=lambda x: laplacian.within(x) - shift * x,
        b=laplacian.between,
        coupling=lambda ratio: max(-ratio, shift / coupling.gap(len(layers))),
        centre=orthogonal_to(laplacian.null[None]),
        shift=shift,
    )
    return -minimise(pencil)[0] * laplacian.unit


@serial_libraries()
def transition_coupling(layers: Layers, coupling: Coupling) -> float | None:
    """The strength up to which λ2 = μw exactly, μ being `coupling.gap`; None if it never is.

    Every copy must be present, and the layers together connected. Values that differ only between
    layers then even out at the rate μw. That is the slowest until L + w (C - μI) turns singular on
    the vectors that sum to 0 in each layer: at the least positive xᵀLx / xᵀ(μI - C)x.
    """
    laplacian, mu = SupraLaplacian(layers, coupling.at(1)), coupling.gap(len(layers))

    def centre(x: Vector) -> Vector:
        parts = x.reshape(len(layers), -1)
        return (parts - parts.mean(axis=1, keepdims=True)).ravel()

    # At weak coupling each component of a layer moves as one, and may be slower than the layers.
    labels = components(laplacian.adjacency)
    if len(sizes := np.bincount(labels)) > len(layers):
        pieces = Pencil(
            laplacian,
            a=laplacian.between,
            b=None,
            coupling=None,
            centre=lambda x: centre((np.bincount(labels, x) / sizes)[labels]),
            shift=mu,
        )
        if coupling.topology == "all" or minimise(pieces)[0] <= mu * (1 + 1e-6):
            return None
    pencil = Pencil(
        laplacian, laplacian.within, lambda x: mu * x - laplacian.between(x), lambda w: w, centre
    )
    start = np.tile(np.random.default_rng(0).standard_normal(laplacian.n_nodes), len(layers))
    return minimise(pencil, start)[0] * laplacian.unit
