"""λ2 of stacks of small graphs through LAPACK: with direction, and where Lanczos gives up.

With direction, L = D_out - A, and λ2 is the second-smallest real part of its spectrum.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def graph_gaps(weights: NDArray, directed: bool) -> NDArray:
    """(graphs, N, N) -> (graphs,). With direction it is exactly 0 unless all reach one node."""
    if not directed:
        return np.linalg.eigvalsh(_laplacians(weights))[:, 1]
    reach = _reach(weights)
    gaps, drains = np.zeros(len(weights)), np.any(np.all(reach, axis=1), axis=1)
    gaps[drains] = _second(_laplacians(weights[drains]) * (reach & reach.mT)[drains], True).real
    return gaps


def coupled_gaps(layers: NDArray[np.bool_], couplings: Floats, directed: bool) -> Floats:
    """(samples, M, N, N) -> (samples,): λ2 of the supra-Laplacian, whose error grows with w."""
    _, n_layers, n, _ = layers.shape
    weights = couplings[:, None, None] * np.kron(1 - np.eye(n_layers), np.eye(n))
    for k in range(n_layers):
        weights[:, k * n : (k + 1) * n, k * n : (k + 1) * n] = layers[:, k]
    return graph_gaps(weights, directed)


def strongly_coupled_gaps(layers: NDArray[np.bool_], couplings: Floats, directed: bool) -> Floats:
    """`coupled_gaps` for w far above the degrees, without adding the two.

    In the basis of the layers' mean and differences the supra-Laplacian is [[S, B], [C, D + M w]],
    and its low eigenvalues λ are those of the Schur complement S - B (D + M w - λ)⁻¹ C. Putting the
    last λ into that gains a factor of (degree / w)² each time.
    """
    count, n_layers, n, _ = layers.shape
    laplacians = _laplacians(layers)
    if directed:
        reach = _reach(layers.sum(axis=1))
        laplacians *= (reach & reach.mT)[:, None]
    basis = np.linalg.eigh(n_layers * np.eye(n_layers) - 1)[1]  # the constant vector is the first
    turned = np.einsum("ka,kb,skij->saibj", basis, basis, laplacians).reshape(
        count, n_layers * n, -1
    )
    mean, differences = laplacians.mean(axis=1), turned[:, n:, n:]
    value = _second(mean, directed)
    for _ in range(2):
        shift = (n_layers * couplings - value)[:, None, None] * np.eye(differences.shape[1])
        solved = np.linalg.solve(differences + shift, turned[:, n:, :n])
        value = _second(mean - turned[:, :n, n:] @ solved, directed)
    return value.real


def _laplacians(weights: NDArray) -> Floats:
    return weights.sum(axis=-1, dtype=float)[..., None] * np.eye(weights.shape[-1]) - weights


def _second(matrices: NDArray, directed: bool) -> NDArray:
    return (np.sort(np.linalg.eigvals(matrices)) if directed else np.linalg.eigvalsh(matrices))[
        :, 1
    ]


def _reach(weights: NDArray) -> NDArray[np.bool_]:
    """Whether a path leads from i to j.

    Arcs between strongly connected components change no eigenvalue, but can make them all but
    impossible to compute, so callers drop those entries.
    """
    reach = (weights > 0) | np.eye(weights.shape[-1], dtype=bool)
    while True:
        paths = reach.astype(np.float32)
        reach, before = paths @ paths > 0, reach
        if np.array_equal(reach, before):
            return reach
