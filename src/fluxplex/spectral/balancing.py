"""How far a directed Laplacian is from a symmetric one, and a rescaling that brings it nearer."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from fluxplex.spectral.coupling import incidence
from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.preconditioner import graph_inverse

_MAX_STEPS, _POWERS = 40, 10


def balance(matrix: sparse.csr_array) -> Vector:
    """The d that minimises Σ |a_ij| exp(d_j - d_i), for a strongly connected `matrix`.

    A reversible flow, such as one along a biased path, becomes symmetric. LAPACK's balancing moves
    one node at a time and stalls there. This is Newton's method, whose Hessian is a Laplacian
    (Cohen, Madry, Tsipras and Vladu 2017).
    """
    entries, size = matrix.tocoo(), matrix.shape[0]
    arcs = entries.row != entries.col
    ends = np.column_stack([entries.row[arcs], entries.col[arcs]]).astype(np.int32)
    along, weights, logs = incidence(ends, size), abs(entries.data[arcs]), np.zeros(size)
    for _ in range(_MAX_STEPS):
        inverse = graph_inverse(ends, weights, size)
        rough = LinearOperator(matrix.shape, lambda b, f=inverse: f(b - b.mean()), dtype=float)
        hessian = along.T @ (along * weights[:, None])
        step = cg(hessian, along.T @ weights, rtol=1e-3, maxiter=30, M=rough)[0]
        change = along @ step
        damping = 1 / max(1, abs(change).max())  # exp is near its parabola only this far
        logs, weights = logs + damping * step, weights * np.exp(-damping * change)
        if np.ptp(step) < 0.1:
            break
    return logs - logs.mean()


def rescaled(matrix: sparse.csr_array, logs: Vector) -> sparse.csr_array:
    """exp(-d) `matrix` exp(d), also where exp(d) itself would overflow."""
    factors = np.exp(logs[matrix.indices] - logs.repeat(np.diff(matrix.indptr)))
    return sparse.csr_array((matrix.data * factors, matrix.indices, matrix.indptr), matrix.shape)


def steepness(matrix: sparse.csr_array, consensus: Vector, stationary: Vector) -> float:
    """About the largest |Im λ| / Re λ that a closed block with these null vectors can have.

    The stationary flow along the arcs is a Laplacian S plus a circulation K, and the ratio is at
    most the spectral radius of S⁻¹K, which a few powers tell. It is 0 for a reversible flow.
    """
    entries, size = matrix.tocoo(), matrix.shape[0]
    arcs = entries.row != entries.col
    sources, targets = entries.row[arcs], entries.col[arcs]
    flows = -stationary[sources] * entries.data[arcs] * consensus[targets]
    if not (flows > 0).all():  # they span more than floats hold
        return np.inf
    forward = sparse.csr_array((flows, (sources, targets)), matrix.shape)
    both, circulation = sparse.triu(forward + forward.T), forward - forward.T
    inverse = graph_inverse(np.column_stack(both.coords).astype(np.int32), both.data, size)
    x, growth = np.random.default_rng(0).standard_normal(size), []
    for _ in range(_POWERS):
        push = circulation @ x
        x = inverse((push := push - push.mean()).copy())
        growth.append(np.sqrt(abs(x @ push)) + 1e-300)  # x's length in the norm of S
        x = (x - x.mean()) / growth[-1]
    return float(max(growth[-2:]))
