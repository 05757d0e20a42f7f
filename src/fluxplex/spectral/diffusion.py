"""Simulate dx/dt = -L x."""

from functools import partial

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from fluxplex.spectral.connectivity import Layers
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.preconditioner import Operator, approximate_inverse

_PLAIN_STEPS, _IMPLICIT_STEPS = 24, 12
_STIFF = 200  # the largest eigenvalue times the time span, up to which plain steps are enough


def decay(layers: Layers, coupling: float, start: Vector, times: Vector) -> Vector:
    """The distance from consensus at `times`, as a share of that of `start` (layers, nodes).

    The flow is solved exactly in the span of a few time steps (a Krylov space). If it is stiff
    they are implicit, so that the cost grows with neither the time span nor the weights' range.
    """
    laplacian = SupraLaplacian(layers)
    coupling, times = coupling / laplacian.unit, times * laplacian.unit
    step: Operator = partial(laplacian.apply, coupling=coupling)
    if is_stiff := laplacian.norm(coupling) * times.max() > _STIFF:
        step = _implicit_step(laplacian, coupling, leak=2 * _IMPLICIT_STEPS / times.max())

    x = start.ravel() - start.mean()
    basis = x[None] / np.linalg.norm(x)
    for _ in range(_IMPLICIT_STEPS if is_stiff else _PLAIN_STEPS):
        x = step(basis[-1])
        length = np.linalg.norm(x)
        for _ in range(2):
            x -= x.mean() + (basis @ x) @ basis
        if np.linalg.norm(x) <= 1e-9 * length:  # a small graph has no further direction
            break
        basis = np.vstack([basis, x / np.linalg.norm(x)])

    rates, modes = np.linalg.eigh(basis @ np.array([laplacian.apply(x, coupling) for x in basis]).T)
    return np.linalg.norm(modes[0] * np.exp(-np.outer(times, rates.clip(0))), axis=1)


def _implicit_step(laplacian: SupraLaplacian, coupling: float, leak: float) -> Operator:
    """Solve (L + `leak` I) x = b. Roughly is enough, as x only has to widen the span."""
    shape = (laplacian.size, laplacian.size)
    matrix = LinearOperator(shape, lambda x: laplacian.apply(x, coupling) + leak * x, dtype=float)
    inverse = LinearOperator(shape, approximate_inverse(laplacian, coupling, leak), dtype=float)
    return lambda b: cg(matrix, b, rtol=0.01, maxiter=200, M=inverse)[0]
