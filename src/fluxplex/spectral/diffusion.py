"""Simulate dx/dt = -L x."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from fluxplex.spectral.connectivity import Layers
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.preconditioner import approximate_inverse

_STEPS = 24


def decay(layers: Layers, coupling: float, start: Vector, times: Vector) -> Vector:
    """The distance from consensus at `times`, as a share of that of `start` (layers, nodes).

    The flow is solved exactly in the span of a few implicit time steps (shift-invert Krylov),
    so that the cost does not grow with the time span or with the weights' range.
    """
    laplacian = SupraLaplacian(layers)
    coupling, times = coupling / laplacian.unit, times * laplacian.unit
    leak, shape = _STEPS / times.max(), (laplacian.size, laplacian.size)
    step = LinearOperator(shape, lambda x: laplacian.apply(x, coupling) + leak * x, dtype=float)
    inverse = LinearOperator(shape, approximate_inverse(laplacian, coupling, leak), dtype=float)

    x = start.ravel() - start.mean()
    basis = x[None] / np.linalg.norm(x)
    for _ in range(_STEPS):
        x = cg(step, basis[-1], rtol=1e-7, maxiter=200, M=inverse)[0]
        length = np.linalg.norm(x)
        for _ in range(2):
            x -= x.mean() + (basis @ x) @ basis
        if np.linalg.norm(x) < 1e-9 * length:  # a small graph has no further direction
            break
        basis = np.vstack([basis, x / np.linalg.norm(x)])

    rates, modes = np.linalg.eigh(basis @ np.array([laplacian.apply(x, coupling) for x in basis]).T)
    return np.linalg.norm(modes[0] * np.exp(-np.outer(times, rates.clip(0))), axis=1)
