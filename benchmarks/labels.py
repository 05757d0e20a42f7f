"""Sampling and labelling a duplex, on one core, beside NumPy and the paper's recipe."""

import networkx as nx
import numba
import numpy as np
from threadpoolctl import threadpool_limits

import fluxplex
from benchmarks.harness import Row, best_time


def ours(n, p):
    return fluxplex.spectral_gaps(fluxplex.sample_multiplexes(n, p, seed=0))


def batched_numpy(n, p):
    rng, gaps = np.random.default_rng(0), []
    for chunk in np.array_split(p, max(1, len(p) * n * n // 250_000)):  # sized for the cache
        upper = np.triu(rng.random((*chunk.shape, n, n), np.float32) < chunk[..., None, None], 1)
        layers = upper | upper.swapaxes(2, 3)
        laplacians = -np.concatenate([layers, layers.mean(1, keepdims=True)], 1)
        laplacians[..., range(n), range(n)] = -laplacians.sum(3)
        gaps.append(np.linalg.eigvalsh(laplacians)[..., 1])
    return gaps


def authors_recipe(n, p):
    for pair in p:
        layers = [nx.laplacian_matrix(nx.erdos_renyi_graph(n, q, 0)).toarray() for q in pair]
        for laplacian in (*layers, sum(layers) / 2):
            np.sort(np.linalg.eig(laplacian).eigenvalues)


def each(function, n, count):
    p = np.random.default_rng(1).random((count, 2))
    return best_time(lambda: function(n, p)) / count


def rows(scratch):
    cores = numba.get_num_threads()
    numba.set_num_threads(1)
    with threadpool_limits(1):
        for n, count in ((50, 2000), (100, 500), (500, 30)):
            case, seconds = f"a duplex, N={n}, one core", each(ours, n, count)
            growth = 10 * each(ours, n, 10 * count) / seconds if n == 50 else None
            peer = each(batched_numpy, n, count)
            yield Row(
                "Sample and label", "library", case, seconds, "NumPy eigvalsh", peer, growth=growth
            )
            if n == 50:
                peer = each(authors_recipe, n, 100)
                yield Row("Sample and label", "library", case, seconds, "networkx and eig", peer)
    one_core = each(ours, 100, 5000)
    numba.set_num_threads(cores)
    case = f"a duplex, N=100, {cores} cores"
    yield Row("Sample and label", "library", case, each(ours, 100, 5000), "one core", one_core)
