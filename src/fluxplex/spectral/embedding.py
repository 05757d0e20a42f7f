"""The lowest eigenpairs of a graph's normalised Laplacian."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

_DENSE_NODES = 300


def lowest_eigenpairs(
    affinity: np.ndarray | sparse.csr_array, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues (count,), ascending, and eigenvectors (nodes, count) of I − D^-½ W D^-½.

    Lanczos misses repeated eigenvalues, so the zeros of a sparse graph's pieces are written down,
    the largest piece first, and moved out of its way. A dense graph is taken to be connected.
    """
    nodes = affinity.shape[0]
    count = min(count, nodes)
    degrees = affinity.sum(axis=1) + 1e-300
    dense = isinstance(affinity, np.ndarray)
    piece = np.zeros(nodes, int) if dense else connected_components(affinity, directed=False)[1]
    volumes = np.bincount(piece, degrees)
    largest = np.argsort(-volumes, kind="stable")[:count]
    null = np.sqrt(degrees / volumes[piece])[:, None] * (piece[:, None] == largest)
    if not (wanted := count - len(largest)):
        return np.zeros(count), null

    def walk(x: np.ndarray) -> np.ndarray:
        scale, x = degrees[:, None] ** -0.5, x.reshape(nodes, -1)
        return scale * (affinity @ (scale * x)) - 3 * null @ (null.T @ x)

    if nodes <= max(_DENSE_NODES, 3 * count):
        values, vectors = linalg.eigh(walk(np.eye(nodes)))
    else:
        start = np.random.default_rng(0).normal(size=nodes)
        operator = LinearOperator(affinity.shape, walk, dtype=float)
        values, vectors = eigsh(
            operator, wanted, which="LA", v0=start, ncv=3 * wanted + 30, tol=1e-5
        )
    values, vectors = 1 - values[::-1][:wanted], vectors[:, ::-1][:, :wanted]
    return np.append(np.zeros(len(largest)), np.maximum(values, 0)), np.hstack([null, vectors])
