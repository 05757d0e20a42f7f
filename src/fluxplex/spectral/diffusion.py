"""Simulate dx/dt = -L x."""

from functools import partial

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg, expm_multiply

from fluxplex.spectral.connectivity import Layers, is_directed
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.preconditioner import Operator, approximate_inverse
from fluxplex.spectral.threads import serial_libraries

_PLAIN_STEPS, _IMPLICIT_STEPS = 24, 12
_STIFF = 200  # the largest eigenvalue times the time span, up to which plain steps are enough
_DENSE_SIZE, _MAX_WORK = 700, 1e9  # for directed layers


@serial_libraries()
def decay(layers: Layers, coupling: Coupling, start: Vector, times: Vector) -> Vector | None:
    """The distance from consensus at `times`, as a share of that of `start` (layers, nodes).

    `times` are evenly spaced from 0. None if the layers are directed, large and stiff.
    """
    laplacian = SupraLaplacian(layers, coupling)
    x = laplacian.flatten(start)
    x -= (laplacian.null @ x) * laplacian.null
    simulate = _directed if is_directed(layers) else _undirected
    return simulate(laplacian, x / np.linalg.norm(x), times * laplacian.unit)


def _directed(laplacian: SupraLaplacian, x: Vector, times: Vector) -> Vector | None:
    """Step by step with the matrix exponential, since modes that turn must not be damped."""
    matrix = -times[1] * laplacian.matrix(laplacian.strength)
    if laplacian.size <= _DENSE_SIZE:
        step = linalg.expm(matrix.toarray()).dot
    elif (laplacian.norm(laplacian.strength) * times[-1] + 5 * len(times)) * matrix.nnz < _MAX_WORK:
        step = partial(expm_multiply, matrix)
    else:
        return None
    distances = [1.0]
    for _ in times[1:]:
        x = step(x)
        x -= (laplacian.null @ x) * laplacian.null
        distances.append(float(np.linalg.norm(x)))
    return np.array(distances)


def _undirected(laplacian: SupraLaplacian, x: Vector, times: Vector) -> Vector:
    """Exactly, in the span of a few time steps (a Krylov space).

    If the flow is stiff they are implicit, so that the cost grows with neither the time span nor
    the weights' range.
    """
    coupling, null = laplacian.strength, laplacian.null
    step: Operator = partial(laplacian.apply, coupling=coupling)
    if is_stiff := laplacian.norm(coupling) * times.max() > _STIFF:
        step = _implicit_step(laplacian, coupling, leak=2 * _IMPLICIT_STEPS / times.max())

    basis = x[None]
    for _ in range(_IMPLICIT_STEPS if is_stiff else _PLAIN_STEPS):
        x = step(basis[-1])
        length = np.linalg.norm(x)
        for _ in range(2):
            x -= (null @ x) * null + (basis @ x) @ basis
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
