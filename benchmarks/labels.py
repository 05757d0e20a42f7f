"""Sampling and labelling a duplex, on one core, beside NumPy and the paper's recipe."""

from functools import partial

import networkx as nx
import numba
import numpy as np
from threadpoolctl import threadpool_limits

import fluxplex
from benchmarks.harness import Row, best_time

CORES = numba.get_num_threads()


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


def each(*jobs, rounds=5):
    """Seconds a duplex for each (function, N, count). They take turns, so that load hits all."""
    best = [np.inf] * len(jobs)
    for _ in range(rounds):
        for place, (function, n, count) in enumerate(jobs):
            p = np.random.default_rng(1).random((count, 2))
            best[place] = min(best[place], best_time(partial(function, n, p), 1) / count)
    return best


def ours_on_all_cores(n, p):
    numba.set_num_threads(CORES)
    ours(n, p)
    numba.set_num_threads(1)


def rows(scratch):
    row = partial(Row, "Sample and label", "library")
    numba.set_num_threads(1)
    with threadpool_limits(1):
        for n, count in ((50, 2000), (100, 500), (500, 30)):
            jobs = [(ours, n, count), (batched_numpy, n, count)]
            jobs += [(authors_recipe, n, 100), (ours, n, 10 * count)] if n == 50 else []
            seconds, numpy, *more = each(*jobs)
            case, growth = f"a duplex, N={n}, one core", 10 * more[1] / seconds if more else None
            yield row(case, seconds, "NumPy eigvalsh", numpy, growth=growth)
            if more:
                yield row(case, seconds, "networkx and eig", more[0])
    seconds, one_core = each((ours_on_all_cores, 100, 5000), (ours, 100, 5000))
    yield row(f"a duplex, N=100, {CORES} cores", seconds, "one core", one_core)
    numba.set_num_threads(CORES)
