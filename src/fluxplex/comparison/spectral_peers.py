"""Spectral peers: scikit-learn's on three graphs, and three variants that no kept library has."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from fluxplex.comparison.runs import Answer

NEIGHBOURS = 10
VIEWS = 3


def neighbour_graph(points: np.ndarray) -> np.ndarray:
    """The dense 0/1 adjacency of rows of which either is among the other's nearest."""
    nearest = kneighbors_graph(points, min(NEIGHBOURS, len(points) - 1)).toarray()
    return np.maximum(nearest, nearest.T)


def rbf_affinity(points: np.ndarray) -> np.ndarray:
    squares = pdist(points, "sqeuclidean")
    return np.exp(-squareform(squares) / (0.25 * squares.mean()))


def self_tuning_affinity(points: np.ndarray) -> np.ndarray:
    """Zelnik-Manor and Perona (2004): each row's width is the distance to its 7th neighbour."""
    distances = squareform(pdist(points))
    widths = np.sort(distances)[:, min(7, len(points) - 1)] + 1e-3 * distances.mean()
    return np.exp(-(distances**2) / np.outer(widths, widths)) - np.eye(len(points))


def spectral(affinity_of: Callable, points: np.ndarray, k: int, seed: int) -> Answer:
    affinity = affinity_of(points)
    model = SpectralClustering(k, affinity="precomputed", random_state=seed)
    return Answer(model.fit_predict(affinity), 1 - _leading(_normalised(affinity), k + 2)[0])


def regularised(points: np.ndarray, k: int, seed: int) -> Answer:
    """Qin and Rohe (2013): the mean degree is added to every degree."""
    values, vectors = _leading(_regularised_graph(points), k + 2)
    return Answer(_on_sphere(vectors[:, :k], seed).labels_, 1 - values)


def covariate_assisted(points: np.ndarray, k: int, seed: int) -> Answer:
    """CASC (Binkiewicz, Vogelstein and Rohe 2017): the leading eigenvectors of L L + α X Xᵀ.

    L is the regularised kNN graph. Of three α about the one that gives both terms the same leading
    eigenvalue, that with the least k-means inertia is kept.
    """
    graph = _regularised_graph(points)
    squared, gram = graph @ graph, points @ points.T
    balance = _leading(squared, 1)[0][0] / linalg.norm(points, 2) ** 2
    embeddings = (_leading(squared + x * balance * gram, k)[1] for x in (0.2, 1, 5))
    fits = (_on_sphere(vectors, seed) for vectors in embeddings)
    return Answer(min(fits, key=lambda fit: fit.inertia_).labels_)


def multi_view(points: np.ndarray, k: int, seed: int) -> Answer:
    """Zhou and Burges (2007): the normalised cut of a mixture of the views' random walks.

    For undirected graphs that is the cut of their sum, each scaled to a volume of 1. A view is the
    kNN graph of a run of adjacent columns, since tables list their columns sensor by sensor.
    """
    views = np.array_split(points, max(1, min(VIEWS, points.shape[1] // 2)), axis=1)
    mixed = np.sum([graph / graph.sum() for graph in map(neighbour_graph, views)], axis=0)
    values, vectors = _leading(_normalised(mixed), k + 2)
    return Answer(_on_sphere(vectors[:, :k], seed).labels_, 1 - values)


def _regularised_graph(points: np.ndarray) -> np.ndarray:
    affinity = neighbour_graph(points)
    return _normalised(affinity, affinity.sum(axis=1).mean())


def _normalised(affinity: np.ndarray, added: float = 0) -> np.ndarray:
    roots = np.sqrt(affinity.sum(axis=1) + added + 1e-12)
    return affinity / np.outer(roots, roots)


def _leading(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, descending, and their eigenvectors."""
    values, vectors = linalg.eigh(-matrix, subset_by_index=[0, min(count, len(matrix)) - 1])
    return -values, vectors


def _on_sphere(vectors: np.ndarray, seed: int) -> KMeans:
    return KMeans(vectors.shape[1], n_init=10, random_state=seed).fit(normalize(vectors))
