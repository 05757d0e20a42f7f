"""The lowest eigenpairs of a graph's normalised Laplacian."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

_DENSE_NODES = 400


def lowest_eigenpairs(
    affinity: np.ndarray | sparse.csr_array, count: int, added_degree: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues (count,), ascending, and eigenvectors (nodes, count) of I − D^-½ W D^-½.

    `added_degree` goes on every degree in D. That keeps tiny pieces of the graph from taking
    eigenvectors, and parts the repeated zeros of a disconnected graph, which Lanczos would miss.
    """
    nodes = affinity.shape[0]
    count = min(count, nodes)
    scale = (affinity.sum(axis=1) + added_degree + 1e-30) ** -0.5
    if nodes <= max(_DENSE_NODES, 3 * count):
        dense = affinity.toarray() if isinstance(affinity, sparse.csr_array) else affinity
        values, vectors = linalg.eigh(dense * np.outer(scale, scale))
    else:
        walk = LinearOperator(
            affinity.shape, lambda x: scale * (affinity @ (scale * x)), dtype=float
        )
        start = np.random.default_rng(0).normal(size=nodes)
        values, vectors = eigsh(walk, count, which="LA", v0=start, ncv=max(3 * count, 40), tol=1e-5)
    return 1 - values[::-1][:count], vectors[:, ::-1][:, :count]
