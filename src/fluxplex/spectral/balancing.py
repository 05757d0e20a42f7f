"""A diagonal similarity that brings a directed Laplacian as near to a normal matrix as it can."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from fluxplex.spectral.coupling import incidence
from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.preconditioner import graph_inverse

_MAX_STEPS = 40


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
