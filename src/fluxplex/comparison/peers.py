"""The other side of the comparison. Peers that take a number of clusters get the true one."""

import random
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec

import igraph
import numba
import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from fluxplex.comparison import spectral_peers
from fluxplex.comparison.block_model import weighted_block_model
from fluxplex.comparison.damage import Trial
from fluxplex.comparison.runs import Answer, Record, record, timed
from fluxplex.comparison.spectral_peers import neighbour_graph, spectral
from fluxplex.fluid.scores import Scorer

Peer = Callable[[np.ndarray, int, int], Answer]  # of the points, k and a seed


def peer_records(trial: Trial, scenario: str, repeat: int) -> Iterator[Record]:
    score = Scorer(trial.undamaged, trial.classes)
    for preparation, points in prepared_inputs(trial.cells, scenario).items():
        for name, answer, seconds in run_peers(points, trial.k, repeat):
            method = f"{name}, {preparation}" if preparation else name
            yield record(method, answer, seconds, trial.k) | score(answer.labels)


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
    """Each installed peer's name, answer and CPU seconds, without importing or compiling."""
    points = np.ascontiguousarray(points)  # Numba would compile again for another layout
    extras = [peers for library, peers in OPTIONAL.items() if find_spec(library)]
    for name, peer in (pair for peers in (PEERS, *extras) for pair in peers.items()):
        _warm_up(peer)
        answer, seconds = _timed_serially(partial(peer, points, k, seed))
        yield name, answer, seconds
    if find_spec("umap"):
        _warm_up(_umap_k_means)
        layout, layout_seconds = _timed_serially(partial(umap_layout, points, seed))
        for name in ("k-means", "HDBSCAN"):
            answer, seconds = timed(partial(PEERS[name], layout, k, seed))
            yield f"UMAP + {name}", answer, layout_seconds + seconds


def _timed_serially(call: Callable) -> tuple:
    """`timed` on one Numba thread, or the others' busy waiting would count as the peer's time."""
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        return timed(call)
    finally:
        numba.set_num_threads(threads)


@cache
def _warm_up(peer: Peer) -> None:
    rng = np.random.default_rng(0)
    timed(partial(peer, rng.normal(6 * np.eye(3, 8)[np.arange(120) % 3]), 3, 0))


def umap_layout(points: np.ndarray, seed: int | None) -> np.ndarray:
    """UMAP as its manual advises for clustering: a few dimensions, packed tightly."""
    from umap import UMAP

    return UMAP(n_components=5, min_dist=0, random_state=seed).fit_transform(points)


def _umap_k_means(points: np.ndarray, k: int, seed: int) -> Answer:
    return _k_means(umap_layout(points, seed), k, seed)


def _k_means(points: np.ndarray, k: int, seed: int) -> Answer:
    return Answer(KMeans(k, n_init=10, random_state=seed).fit_predict(points))


def _mixture(model: type, points: np.ndarray, k: int, seed: int) -> Answer:
    reduced = PCA(min(20, *points.shape), random_state=seed).fit_transform(points)
    mixture = model(n_components=k, n_init=2, reg_covar=1e-3, random_state=seed)
    return Answer(mixture.fit_predict(reduced))


def _without_noise(points: np.ndarray, labels: np.ndarray) -> Answer:
    """Rows that a density method calls noise join their nearest cluster, which scores better."""
    if (kept := labels >= 0).any() and not kept.all():
        nearest = KNeighborsClassifier(1).fit(points[kept], labels[kept])
        labels[~kept] = nearest.predict(points[~kept])
    return Answer(labels)


def _density_settings(rows: int, k: int) -> dict[str, int]:
    return {"min_cluster_size": max(5, rows // (5 * k)), "min_samples": 5}


def _hdbscan(points: np.ndarray, k: int, seed: int) -> Answer:
    model = HDBSCAN(**_density_settings(len(points), k), copy=True)
    return _without_noise(points, model.fit_predict(points))


def _fast_hdbscan(points: np.ndarray, k: int, seed: int) -> Answer:
    """It is made for 2 to 20 dimensions, so it gets the leading principal components."""
    import fast_hdbscan

    reduced = PCA(min(20, *points.shape), random_state=seed).fit_transform(points)
    model = fast_hdbscan.HDBSCAN(**_density_settings(len(points), k))
    return _without_noise(reduced, model.fit_predict(np.ascontiguousarray(reduced)))


def _evoc(points: np.ndarray, k: int, seed: int) -> Answer:
    from evoc import EVoC

    model = EVoC(approx_n_clusters=k, random_state=seed)
    return _without_noise(points, model.fit_predict(points.astype("f4")))


def _genie(points: np.ndarray, k: int, seed: int) -> Answer:
    from genieclust import Genie

    return Answer(Genie(n_clusters=k).fit_predict(points))


def _graph_network(model: str, points: np.ndarray, k: int, seed: int) -> Answer:
    from fluxplex.comparison.graph_networks import graph_embedding

    return _k_means(graph_embedding(model, points, seed), k, seed)


def _metapath2vec(points: np.ndarray, k: int, seed: int) -> Answer:
    from fluxplex.comparison.graph_networks import metapath_embedding

    return _k_means(metapath_embedding(points, seed), k, seed)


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


PEERS: dict[str, Peer] = {
    "k-means": _k_means,
    "Gaussian mixture": partial(_mixture, GaussianMixture),
    "variational mixture": partial(_mixture, BayesianGaussianMixture),
    "HDBSCAN": _hdbscan,
    "spectral, RBF": partial(spectral, spectral_peers.rbf_affinity),
    "spectral, kNN": partial(spectral, neighbour_graph),
    "spectral, self-tuning": partial(spectral, spectral_peers.self_tuning_affinity),
    "spectral, regularised": spectral_peers.regularised,
    "spectral, multi-view": spectral_peers.multi_view,
    "CASC": spectral_peers.covariate_assisted,
    "WSBM": weighted_block_model,
    "Leiden": partial(_on_graph, lambda graph, _: graph.community_leiden("modularity")),
    "CNM": partial(_on_graph, _cnm),
    "label propagation": partial(_on_graph, lambda graph, _: graph.community_label_propagation()),
    "igraph fluid communities": partial(_on_graph, _fluid_communities),
}

# By the library of the `peers` extra that they need.
OPTIONAL: dict[str, dict[str, Peer]] = {
    "genieclust": {"Genie": _genie},
    "evoc": {"EVoC": _evoc},
    "fast_hdbscan": {"fast_hdbscan": _fast_hdbscan},
    "torch_geometric": {
        "metapath2vec": _metapath2vec,
        "GraphSAGE": partial(_graph_network, "GraphSAGE"),
        "GAT": partial(_graph_network, "GAT"),
    },
}
