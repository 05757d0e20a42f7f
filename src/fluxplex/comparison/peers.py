"""Other clustering methods, from their libraries. Those that take a number of clusters get it."""

import random
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import igraph
import numpy as np
from scipy import linalg
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.preprocessing import normalize, scale

NEIGHBOURS = 10


class Answer(NamedTuple):
    """A method's labels and, if it is spectral, its normalised Laplacian's lowest eigenvalues."""

    labels: np.ndarray
    eigenvalues: np.ndarray | None = None


def prepared_inputs(cells: np.ndarray, scenario: str) -> dict[str, np.ndarray]:
    """Complete, standardised tables: each way to help the peers that suits the scenario."""
    inputs = {"": impute(cells)}
    if scenario.startswith("missing"):
        inputs["zero-filled"] = scale(np.nan_to_num(cells))
    if scenario.startswith("gross"):
        low, median, high = np.nanquantile(cells, [0.1, 0.5, 0.9], axis=0)
        inputs["cleaned"] = impute(
            np.where(abs(cells - median) > 1.2 * (high - low), np.nan, cells)
        )
    return inputs


def impute(cells: np.ndarray) -> np.ndarray:
    """Standardised columns, with each gap filled from the ten nearest rows."""
    with warnings.catch_warnings(action="ignore"):  # about constant columns
        return scale(KNNImputer(n_neighbors=10).fit_transform(scale(cells)))


def run_peers(points: np.ndarray, k: int, seed: int) -> Iterator[tuple[str, Answer, float]]:
    """Each peer's name, answer and CPU seconds. UMAP's pair runs only if it is installed."""
    for name, peer in PEERS.items():
        answer, seconds = timed(partial(peer, points, k, seed))
        yield name, answer, seconds
    if find_spec("umap"):
        layout, layout_seconds = timed(partial(umap_layout, points, seed))
        for name in ("k-means", "HDBSCAN"):
            answer, seconds = timed(partial(PEERS[name], layout, k, seed))
            yield f"UMAP + {name}", answer, layout_seconds + seconds


def timed(call: Callable) -> tuple:
    """The call's result and its CPU seconds, with the libraries' advice silenced."""
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        return call(), time.process_time() - start


def umap_layout(points: np.ndarray, seed: int | None) -> np.ndarray:
    """UMAP as its manual advises for clustering: a few dimensions, packed tightly."""
    from umap import UMAP

    return UMAP(n_components=5, min_dist=0, random_state=seed).fit_transform(points)


def neighbour_graph(points: np.ndarray) -> np.ndarray:
    """The dense 0/1 adjacency of rows of which either is among the other's nearest."""
    nearest = kneighbors_graph(points, min(NEIGHBOURS, len(points) - 1)).toarray()
    return np.maximum(nearest, nearest.T)


def _k_means(points: np.ndarray, k: int, seed: int) -> Answer:
    return Answer(KMeans(k, n_init=10, random_state=seed).fit_predict(points))


def _mixture(model: type, points: np.ndarray, k: int, seed: int) -> Answer:
    reduced = PCA(min(20, *points.shape), random_state=seed).fit_transform(points)
    mixture = model(n_components=k, n_init=2, reg_covar=1e-3, random_state=seed)
    return Answer(mixture.fit_predict(reduced))


def _hdbscan(points: np.ndarray, k: int, seed: int) -> Answer:
    """Rows that HDBSCAN calls noise join their nearest cluster, which scores better."""
    model = HDBSCAN(min_cluster_size=max(5, len(points) // (5 * k)), min_samples=5, copy=True)
    labels = model.fit_predict(points)
    if (kept := labels >= 0).any():
        labels = KNeighborsClassifier(1).fit(points[kept], labels[kept]).predict(points)
    return Answer(labels)


def _rbf_affinity(points: np.ndarray) -> np.ndarray:
    squares = pdist(points, "sqeuclidean")
    return np.exp(-squareform(squares) / (0.25 * squares.mean()))


def _self_tuning_affinity(points: np.ndarray) -> np.ndarray:
    """Zelnik-Manor and Perona (2004): each row's width is the distance to its 7th neighbour."""
    distances = squareform(pdist(points))
    widths = np.sort(distances)[:, min(7, len(points) - 1)] + 1e-3 * distances.mean()
    return np.exp(-(distances**2) / np.outer(widths, widths)) - np.eye(len(points))


def _leading_eigenpairs(affinity: np.ndarray, added: float, count: int) -> tuple:
    roots = np.sqrt(affinity.sum(axis=1) + added + 1e-12)
    laplacian = np.eye(len(roots)) - affinity / np.outer(roots, roots)
    return linalg.eigh(laplacian, subset_by_index=[0, min(count, len(roots)) - 1])


def _spectral(affinity_of: Callable, points: np.ndarray, k: int, seed: int) -> Answer:
    affinity = affinity_of(points)
    model = SpectralClustering(k, affinity="precomputed", random_state=seed)
    return Answer(model.fit_predict(affinity), _leading_eigenpairs(affinity, 0, k + 2)[0])


def _regularised_spectral(points: np.ndarray, k: int, seed: int) -> Answer:
    """Qin and Rohe (2013): the mean degree is added to every degree."""
    affinity = neighbour_graph(points)
    values, vectors = _leading_eigenpairs(affinity, affinity.sum(axis=1).mean(), k + 2)
    return Answer(_k_means(normalize(vectors[:, :k]), k, seed).labels, values)


def _on_graph(find: Callable, points: np.ndarray, k: int, seed: int) -> Answer:
    random.seed(seed)  # igraph draws from Python's generator
    edges = np.argwhere(np.triu(neighbour_graph(points)))
    return Answer(np.array(find(igraph.Graph(len(points), edges.tolist()), k).membership))


def _cnm(graph: igraph.Graph, k: int) -> igraph.VertexClustering:
    return graph.community_fastgreedy().as_clustering(max(k, len(graph.components())))


def _fluid_communities(graph: igraph.Graph, k: int) -> igraph.VertexClustering:
    """Parés et al. (2017), no relation of the fluid graph. It needs the pieces joined."""
    firsts = [piece[0] for piece in graph.components()]
    graph.add_edges([(firsts[0], other) for other in firsts[1:]])
    return graph.community_fluid_communities(k)


PEERS: dict[str, Callable[[np.ndarray, int, int], Answer]] = {
    "k-means": _k_means,
    "Gaussian mixture": partial(_mixture, GaussianMixture),
    "variational mixture": partial(_mixture, BayesianGaussianMixture),
    "HDBSCAN": _hdbscan,
    "spectral, RBF": partial(_spectral, _rbf_affinity),
    "spectral, kNN": partial(_spectral, neighbour_graph),
    "spectral, self-tuning": partial(_spectral, _self_tuning_affinity),
    "spectral, regularised": _regularised_spectral,
    "Leiden": partial(_on_graph, lambda graph, _: graph.community_leiden("modularity")),
    "CNM": partial(_on_graph, _cnm),
    "label propagation": partial(_on_graph, lambda graph, _: graph.community_label_propagation()),
    "igraph fluid communities": partial(_on_graph, _fluid_communities),
}
