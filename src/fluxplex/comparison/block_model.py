"""The weighted stochastic block model (Aicher, Jacobs and Clauset 2015), as a peer."""

import numpy as np
from scipy import sparse, special
from sklearn.cluster import KMeans
from sklearn.neighbors import kneighbors_graph

from fluxplex.comparison.runs import Answer
from fluxplex.comparison.spectral_peers import NEIGHBOURS

STARTS = 4
SWEEPS = 30


def weighted_block_model(points: np.ndarray, k: int, seed: int) -> Answer:
    """Fit the kNN graph by mean-field EM, and keep the likeliest of several k-means starts.

    Between two blocks the edges are Poisson, and their weights, the log distances, are normal.
    """
    distances = sparse.csr_array(
        kneighbors_graph(points, min(NEIGHBOURS, len(points) - 1), mode="distance")
    )
    distances.data += 1e-3 * distances.data.mean() + 1e-12  # repeated rows keep their edges
    distances = distances.maximum(distances.T)
    weights = np.log(distances.data)
    weights = (weights - weights.mean()) / (weights.std() + 1e-12)
    moments = [
        sparse.csr_array((weights**p, distances.indices, distances.indptr)) for p in range(3)
    ]
    state = np.random.RandomState(seed)
    starts = (KMeans(k, n_init=1, random_state=state).fit_predict(points) for _ in range(STARTS))
    fits = (_mean_field(moments, np.eye(k)[start]) for start in starts)
    return Answer(max(fits, key=lambda fit: fit[1])[0].argmax(axis=1))


def _mean_field(moments: list[sparse.csr_array], beliefs: np.ndarray) -> tuple[np.ndarray, float]:
    """The (rows, k) beliefs and their log-likelihood. `moments` are the weights' powers 0 to 2."""
    for _ in range(SWEEPS):
        edges, first, second = around = [moment @ beliefs for moment in moments]
        count, total, squares = (beliefs.T @ x for x in around)
        sizes = beliefs.sum(axis=0)
        rate = (count + 0.1) / (np.outer(sizes, sizes) + 1)
        mean = total / (count + 1)  # one edge of a standard normal weight is the prior
        variance = (squares + 1) / (count + 1) - mean**2
        evidence = (
            edges @ (np.log(rate) - np.log(variance) / 2 - mean**2 / (2 * variance))
            + first @ (mean / variance)
            - second @ (1 / (2 * variance))
            - sizes @ rate
        )
        beliefs = (beliefs + special.softmax(evidence, axis=1)) / 2  # damped, or it oscillates
    return beliefs, float((beliefs * evidence).sum() / 2)
