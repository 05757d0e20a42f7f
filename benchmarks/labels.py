"""Sampling and labelling a duplex, on one core, beside NumPy and the paper's recipe."""

from functools import cache, partial

import networkx as nx
import numba
import numpy as np
import yaml
from threadpoolctl import threadpool_limits

import fluxplex
from benchmarks.harness import ROOT, Row, best_time
from fluxplex.ensembles.labelling import label_bins
from fluxplex.ensembles.plan import Split
from fluxplex.ensembles.shards import sample_bins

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


def ours_coupled(n, p, coupling):
    return fluxplex.spectral_gaps(fluxplex.sample_multiplexes(n, p, seed=0), coupling)


def numpy_coupled(n, p, coupling):
    """Given the samples, which ours draws within its time."""
    for chunk in np.array_split(_samples(n, len(p)), max(1, len(p) * n * n // 100_000)):
        laplacians = -chunk.astype(float)
        laplacians[..., range(n), range(n)] = chunk.sum(3)
        supra = np.tile(coupling * np.kron([[1.0, -1], [-1, 1]], np.eye(n)), (len(chunk), 1, 1))
        supra[:, :n, :n] += laplacians[:, 0]
        supra[:, n:, n:] += laplacians[:, 1]
        np.linalg.eigvalsh(laplacians), np.linalg.eigvalsh(supra)


@cache
def _samples(n, count):
    return fluxplex.sample_multiplexes(n, np.random.default_rng(1).random((count, 2)), seed=0)


def ensemble_rows():
    """Drawing each of the config's ensembles as the workflow does, beside labelling it."""
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    config["grids"] = [{"train": {"step": 0.2, "per_bin": 20}}]
    for name in ("ba", "ws", "sbm", "geo", "similar", "hubs", "directed"):
        split = Split.of(config, f"n50_{name}", "train")
        settings, bins, count = split.settings, range(split.n_bins), split.n_samples
        drawing = best_time(partial(sample_bins, settings, bins))
        labelling = best_time(partial(label_bins, sample_bins(settings, bins), settings, bins))
        case = f"a duplex of {name}, N=50, one core"
        yield Row("Sample", "library", case, drawing / count, "labelling it", labelling / count)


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
        for n, count, w in ((50, 1000, 1), (50, 1000, 10), (50, 1000, 1000), (500, 10, 100)):
            jobs = [(partial(f, coupling=w), n, count) for f in (ours_coupled, numpy_coupled)]
            seconds, numpy = each(*jobs, rounds=3)
            yield row(f"a duplex, N={n}, w = {w}, one core", seconds, "NumPy eigvalsh", numpy)
        yield from ensemble_rows()
    seconds, one_core = each((ours_on_all_cores, 100, 5000), (ours, 100, 5000))
    yield row(f"a duplex, N=100, {CORES} cores", seconds, "one core", one_core)
    numba.set_num_threads(CORES)
