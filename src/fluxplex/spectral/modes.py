"""λ2 and its eigenvectors for any layers and any coupling.

λ2 is the second-smallest real part of the supra-Laplacian's spectrum: the rate at which diffusion
settles. It is exactly 0 unless the layers together have one closed component.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.spectral.connectivity import (
    Layers,
    closed_components,
    components,
    is_directed,
    is_symmetric,
    sum_of,
)
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.directed import ERROR, DirectedSpectrum, Eigenspace
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.solver import RESIDUAL
from fluxplex.spectral.threads import serial_libraries
from fluxplex.spectral.undirected import SymmetricSpectrum

REPEATED = 1e-6  # eigenvalues this close, relatively, share an eigenspace
MAX_VECTORS = 32  # of a repeated λ2 that are found one by one
_MAX_CELLS = 20_000_000  # vectors times layers times nodes


@dataclass(frozen=True, eq=False)
class Mode:
    """λ2 and its whole eigenspace. What is derived from it depends on no choice of basis.

    Attributes:
        multiplicity: How often λ2 occurs, or at least; a complex pair counts once.
        vector: One right unit eigenvector, (layers, nodes), 0 at absent copies; complex if the
            mode turns. None if it spans more orders of magnitude than floats do.
        right, left: Bases (k, layers, nodes) with Σ left[k] right[l] = δ_kl, the same array if
            undirected. Empty where λ2 has no derivative that can be given: it is 0, defective, or
            repeated too often. Where several directed components tie, each keeps to its own rows,
            which is all that existing links feel.
    """

    value: float
    multiplicity: int
    vector: NDArray | None
    right: NDArray
    left: NDArray

    def arc_sensitivity(self, layer: ArrayLike, source: ArrayLike, target: ArrayLike) -> Vector:
        """∂λ2/∂w = Re u_i (v_i - v_j) of arcs i → j; if λ2 is repeated, of its copies' mean."""
        tails, heads = (
            (np.asarray(layer), np.asarray(source)),
            (np.asarray(layer), np.asarray(target)),
        )
        total = np.zeros(np.broadcast(layer, source, target).shape)
        for u, v in zip(self.left, self.right, strict=True):
            total += (u[tails] * (v[tails] - v[heads])).real
        return total / len(self.right)

    def edge_sensitivity(self, layer: ArrayLike, source: ArrayLike, target: ArrayLike) -> Vector:
        """That of both arcs together: (v_i - v_j)² if all layers are undirected."""
        return self.arc_sensitivity(layer, source, target) + self.arc_sensitivity(
            layer, target, source
        )

    def shares(self) -> Vector:
        """How much of the mode each copy carries, (layers, nodes): v², or |u v|, summing to 1."""
        shares = abs(np.einsum("kan,kan->an", self.left, self.right))
        return shares / shares.sum()


@serial_libraries()
def lambda2(layers: Layers, coupling: Coupling) -> float:
    """λ2 alone, which costs a third of `slowest_mode`.

    >>> path = sparse.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> round(lambda2([path], Coupling()), 9), round(lambda2([path, path], Coupling(0.1)), 9)
    (1.0, 0.2)
    """
    laplacian, spectrum = _spectrum(layers, coupling)
    if isinstance(spectrum, SymmetricSpectrum):
        return spectrum.peek()[0] * laplacian.unit
    space = spectrum.pop(vectors=False) if spectrum else None
    return space.value.real * laplacian.unit if space else 0.0


def layer_lambda2(layer: sparse.csr_array, copies: str = "all") -> float:
    """λ2 of one layer; with ``present`` copies, on the nodes that have an edge in it."""
    return lambda2([layer], Coupling(copies=copies))


@serial_libraries()
def fiedler(layers: Layers, coupling: Coupling, residual: float = RESIDUAL) -> tuple[float, Vector]:
    """λ2 and one eigenvector (layers, nodes) of undirected layers that are connected together."""
    laplacian = SupraLaplacian(layers, coupling)
    value, vector = SymmetricSpectrum(laplacian, laplacian.null[None]).pop(residual)
    return value * laplacian.unit, laplacian.lift(vector)


@serial_libraries()
def slowest_mode(layers: Layers, coupling: Coupling) -> Mode:
    """λ2 with its right and left eigenvectors.

    Raises:
        InputError: If the error of λ2 cannot be bounded.
    """
    laplacian, spectrum = _spectrum(layers, coupling)
    none, vector = np.empty((0, *laplacian.rows.shape)), None
    if spectrum is None:
        return Mode(0.0, 1, None, none, none)
    most = max(_MAX_CELLS // laplacian.rows.size, 4)
    if isinstance(spectrum, SymmetricSpectrum):
        value, basis, is_whole = spectrum.eigenspace(REPEATED, min(most, MAX_VECTORS))
        right = left = laplacian.lift(basis) if is_whole and len(basis) <= most else none
        count, vector = len(basis), basis[0]
    else:
        spaces, is_whole = _tied(spectrum, most)
        value, count = spaces[0].value.real, sum(len(space.right) for space in spaces)
        vector, sides = _directed_vectors(spectrum, spaces)
        right, left = map(laplacian.lift, sides) if is_whole and sides else (none, none)
    if vector is not None:
        vector = vector / vector[abs(vector).argmax()]  # which fixes its sign, or phase
        vector = laplacian.lift(vector / np.linalg.norm(vector))
    return Mode(value * laplacian.unit, count, vector, right, left)


@serial_libraries()
def lowest_eigenvalues(layers: Layers, coupling: Coupling, count: int) -> NDArray:
    """The `count` eigenvalues of lowest real part, zeros included; complex only if directed."""
    laplacian = SupraLaplacian(layers, coupling)
    if not 0 < count <= laplacian.size:
        raise InputError(f"there are {laplacian.size:,} eigenvalues, so {count} cannot be given")
    if is_directed(layers):
        spectrum = DirectedSpectrum(laplacian.matrix(laplacian.strength), laplacian.null[None])
        values = [0j] * spectrum.closed.sum()
        while len(values) < count and (space := spectrum.pop()):
            pair = [space.value, space.value.conjugate()] if space.value.imag else [space.value]
            values += pair * len(space.right)
        return np.array(values[:count]) * laplacian.unit
    labels = components(sum_of(layers))[laplacian.copies.nodes]
    if len(zeros := np.unique(labels)) >= count:
        return np.zeros(count)
    null = (labels == zeros[:, None]) * laplacian.null
    lowest = SymmetricSpectrum(laplacian, null / np.linalg.norm(null, axis=1, keepdims=True))
    rest = [lowest.pop()[0] * laplacian.unit for _ in range(count - len(zeros))]
    return np.sort([0.0] * len(zeros) + rest)


@serial_libraries()
def lowest_modes(
    layers: Layers, coupling: Coupling, count: int
) -> tuple[NDArray, NDArray, NDArray]:
    """Up to `count` modes from λ2 > 0 on: values, and right and left vectors as in `Mode`.

    Of a complex pair only the upper is given, and a defective eigenvalue ends the list.
    """
    laplacian, spectrum = _spectrum(layers, coupling)
    found: list[tuple[complex, NDArray, NDArray]] = []
    if isinstance(spectrum, SymmetricSpectrum):
        pairs = (spectrum.pop() for _ in range(min(count, laplacian.size - 1)))
        found = [(value, x, x) for value, x in pairs]
    while isinstance(spectrum, DirectedSpectrum) and len(found) < count:
        if not (space := spectrum.pop()) or not (sides := _directed_vectors(spectrum, [space])[1]):
            break
        found += [(space.value, *pair) for pair in zip(*sides, strict=True)]
    values = np.array([mode[0] for mode in found[:count]]) * laplacian.unit
    right, left = (np.reshape([x[i] for x in found[:count]], (-1, laplacian.size)) for i in (1, 2))
    return values, laplacian.lift(right), laplacian.lift(left)


def _spectrum(
    layers: Layers, coupling: Coupling
) -> tuple[SupraLaplacian, SymmetricSpectrum | DirectedSpectrum | None]:
    """The solver for these layers, or None if λ2 is 0."""
    laplacian = SupraLaplacian(layers, coupling)
    if not _settles(layers, laplacian):
        return laplacian, None
    symmetric = is_symmetric(laplacian.adjacency)
    # λ2 is within about |L|² / (μw) of its limit. Where that is less than rounding, take the limit.
    if laplacian.strength * (error := 1e-11 if symmetric else ERROR) > 1:
        limit = lambda2(layers, coupling.at(None)) / laplacian.unit
        mixing = laplacian.strength * min(coupling.gap(len(layers)), 2)
        if laplacian.norm(0) ** 2 < error * limit * mixing:
            return _spectrum(layers, coupling.at(None))
    if symmetric:
        return laplacian, SymmetricSpectrum(laplacian, laplacian.null[None])
    return laplacian, DirectedSpectrum(laplacian.matrix(laplacian.strength), laplacian.null[None])


def _settles(layers: Layers, laplacian: SupraLaplacian) -> bool:
    """Whether the layers together have exactly one closed component."""
    if laplacian.coupling.is_limit:
        union, absent = laplacian.adjacency, 0
    elif not components(layers[0]).any():
        return True
    else:
        union, absent = sum_of(layers), int((laplacian.copies.counts == 0).sum())
    return closed_components(union, components(union)).sum() - absent == 1


def _tied(spectrum: DirectedSpectrum, most: int) -> tuple[list[Eigenspace], bool]:
    """The eigenspaces of lowest real part, and whether they are all."""
    first = spectrum.pop()
    assert first is not None  # a connected multiplex has two rows or more
    spaces, top = [first], first.value.real * (1 + REPEATED)
    while space := spectrum.pop(top):
        spaces.append(space)
        if len(spaces) > (min(most, 1_000) if len(space.rows) <= 100 else min(most, MAX_VECTORS)):
            return spaces, False
    return spaces, True


def _directed_vectors(
    spectrum: DirectedSpectrum, spaces: list[Eigenspace]
) -> tuple[NDArray | None, tuple[NDArray, NDArray] | None]:
    """One right eigenvector, and biorthonormal bases, each if it exists."""
    if any(np.ptp(space.logs) > 600 for space in spaces):
        return None, None
    rights = [x.right * np.exp(x.logs - x.logs.mean()) for x in spaces]
    lefts = [x.left * np.exp(x.logs.mean() - x.logs) for x in spaces]
    owners = [space for space in spaces for _ in space.right]
    right, left = np.zeros((2, len(owners), spectrum.matrix.shape[0]), np.result_type(*rights))
    for whole, parts in ((right, rights), (left, lefts)):
        for row, space, x in zip(whole, owners, (x for part in parts for x in part), strict=True):
            row[space.rows] = x

    # A tied block upstream would resonate, so the eigenvector is that of a block with none.
    labels = spectrum.labels[[space.rows[0] for space in owners]]
    place = 0
    while True:
        above = spectrum.labels[spectrum.upstream(owners[place])]
        if (last := above[np.isin(above, labels)][-1]) == labels[place]:
            break
        place = int(np.argmax(labels == last))
    space = owners[place]
    vector = spectrum.extended(space, right[place, space.rows], transposed=False)
    if any(space.is_defective for space in spaces):
        return vector if len(space.right) == 1 else None, None

    overlap = left @ right.T
    lengths = [np.linalg.norm(x, axis=1) for space in spaces for x in (space.left, space.right)]
    scaled = overlap / np.outer(np.concatenate(lengths[::2]), np.concatenate(lengths[1::2]))
    if np.linalg.svd(scaled, compute_uv=False)[-1] < 1e-10:
        return vector, None
    left = np.linalg.solve(overlap, left)
    if len(set(labels)) == 1 and len(spectrum.closed) > 1:
        for whole, transposed in ((right, False), (left, True)):
            for row, space in zip(whole, owners, strict=True):
                if (x := spectrum.extended(space, row[space.rows], transposed)) is not None:
                    row[:] = x
    return vector, (right, left)
