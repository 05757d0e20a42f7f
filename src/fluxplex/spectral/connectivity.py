"""λ2 of a graph or a multiplex, and the couplings at which it changes course.

A layer is a symmetric sparse adjacency matrix with positive weights.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.solver import RESIDUAL, Pencil, minimise

Layers = Sequence[sparse.csr_array]

_DENSE_SIZE = 200  # up to here LAPACK finds the vector, and the solver only checks it


def components(adjacency: sparse.csr_array) -> NDArray[np.int32]:
    """Each node's connected component, numbered from 0; along arcs, its strongly connected one."""
    return connected_components(adjacency, connection="strong")[1]


def is_symmetric(adjacency: sparse.csr_array) -> bool:
    return (adjacency != adjacency.T).nnz == 0


def mean_layer(layers: Layers) -> sparse.csr_array:
    """The graph whose Laplacian governs the multiplex in the strong-coupling limit."""
    return layers[0] if len(layers) == 1 else sum(layers[1:], layers[0]) / len(layers)


def fiedler(
    layers: Layers, coupling: float | None = None, residual: float = RESIDUAL
) -> tuple[float, Vector]:
    """λ2 of the supra-Laplacian and its eigenvector, (layers, nodes).

    No `coupling` means the strong-coupling limit. λ2 is exactly 0 when the layers together
    leave the nodes disconnected, and the vector then marks the largest component. A
    larger `residual` stops the solver sooner.

    >>> path = sparse.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> round(fiedler([path])[0], 9), round(fiedler([path, path], coupling=0.1)[0], 9)
    (1.0, 0.2)
    """
    mean = mean_layer(layers)
    if (labels := components(mean)).any():
        inside = labels == np.bincount(labels).argmax()
        gap, vector = 0.0, inside - inside.mean()
    else:
        laplacian = SupraLaplacian(layers if coupling else [mean])
        gap, vector = _lowest(laplacian, (coupling or 0) / laplacian.unit, residual)
    return gap, np.broadcast_to(vector.reshape(-1, len(labels)), (len(layers), len(labels)))


def _lowest(laplacian: SupraLaplacian, coupling: float, residual: float) -> tuple[float, Vector]:
    start = None
    if laplacian.size <= _DENSE_SIZE:
        lifted = laplacian.dense(coupling) + 2 * laplacian.norm(coupling) / laplacian.size
        start = linalg.eigh(lifted, subset_by_index=(0, 0))[1][:, 0]
    pencil = Pencil(laplacian, lambda x: laplacian.apply(x, coupling), None, lambda _: coupling)
    gap, vector = minimise(pencil, start, residual)
    return gap * laplacian.unit, vector


def onset_coupling(layers: Layers, gap: float) -> float:
    """The coupling at which λ2 reaches `gap`, which lies between 0 and λ2's limit.

    With L the layers' part of the supra-Laplacian and C the coupling's, it is the least w that
    makes L + wC - gap I positive semidefinite: the maximum of xᵀ(gap I - L)x / xᵀCx.
    """
    laplacian = SupraLaplacian(layers)
    shift = gap / laplacian.unit
    pencil = Pencil(
        laplacian,
        a=lambda x: laplacian.within(x) - shift * x,
        b=laplacian.between,
        coupling=lambda ratio: max(-ratio, shift / len(layers)),  # λ2(w) is at most M w
        shift=shift,
    )
    return -minimise(pencil)[0] * laplacian.unit


def transition_coupling(layers: Layers) -> float:
    """The coupling up to which λ2 = 2w exactly, for two connected layers.

    It is λ2(L1 (L1 + L2)⁺ L2), the minimum of (x1ᵀL1x1 + x2ᵀL2x2) / |x1 - x2|² over vectors
    that each sum to 0.
    """
    laplacian = SupraLaplacian(layers)
    pencil = Pencil(laplacian, laplacian.within, laplacian.between, lambda _: 0, blocks=2)
    return minimise(pencil)[0] * laplacian.unit
