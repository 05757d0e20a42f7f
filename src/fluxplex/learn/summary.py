"""One table of all models on one data set, beside the baselines, the exact solver and the paper."""

import timeit
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from fluxplex.ensembles.gaps import spectral_gaps
from fluxplex.ensembles.packing import unpack
from fluxplex.ensembles.samples import Samples
from fluxplex.learn.evaluation import accuracy_interval
from fluxplex.learn.predictor import Predictor

# What the paper reports, by data set: for comparison only.
PAPER: dict[str, dict[str, dict[str, float]]] = {
    "n50": {
        "cnn": {"accuracy": 0.9412, "auc": 0.98, "ssim": 0.922},
        "fcnn_l2": {"accuracy": 0.93, "ssim": 0.889},
        "fcnn_dropout": {"accuracy": 0.93, "ssim": 0.91},
    },
    "n50_l3": {"cnn": {"accuracy": 0.94}},
}


def summary_rows(
    data: str,
    metrics: Mapping[str, dict],
    models: Mapping[str, Predictor],
    samples: Samples,
    coupling: float,
) -> list[dict[str, Any]]:
    """Costs are timed here, side by side, on the same random test samples."""
    count = min(len(samples), max(8, 2 * 10**6 // samples.n_nodes**2))
    rows = np.random.default_rng(0).choice(len(samples), count, replace=False)
    adjacency = unpack(samples.take(rows), samples.n_nodes)

    def cost(function: Callable[..., object]) -> float:
        return min(timeit.repeat(partial(function, adjacency), number=1, repeat=3)) / count * 1e6

    def accuracy(share: float) -> dict[str, float]:
        low, high = accuracy_interval(round(share * len(samples)), len(samples))
        return {"accuracy": share, "accuracy_low": low, "accuracy_high": high}

    table = [
        {"name": name, "kind": "model", **accuracy(scores["accuracy"])}
        | {key: scores[key] for key in ("balanced_accuracy", "auc", "ssim", "training_seconds")}
        | {f"paper_{key}": value for key, value in PAPER.get(data, {}).get(name, {}).items()}
        | {"microseconds_a_sample": cost(models[name].probability)}
        for name, scores in metrics.items()
    ]
    first = next(iter(metrics.values()))
    for name, share in first["baselines"].items():
        balanced = {"balanced_accuracy": first["baselines_balanced"][name]}
        table.append({"name": name, "kind": "baseline", **accuracy(share), **balanced})
    solver = partial(spectral_gaps, coupling=coupling, directed=samples.directed)
    return [
        *table,
        {"name": "exact solver", "kind": "exact", "microseconds_a_sample": cost(solver)},
    ]
