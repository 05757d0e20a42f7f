"""Scoring predictions against exact labels, beside what simple rules achieve. Needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from skimage.metrics import structural_similarity
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score

from fluxplex.ensembles.grid import Grid
from fluxplex.multiplex.labels import superdiffusive

Columns = Mapping[str, NDArray]

CALIBRATION_BINS = 10


def held_out_scores(
    table: Columns, grid: Grid, training: Columns, training_grid: Grid
) -> dict[str, Any]:
    """A result's metrics, from its predictions and the labels that it was trained on."""
    metrics = scores(table, table["probability"], grid)
    metrics["baselines"] = baselines(training, training_grid.n_nodes, table, grid.n_nodes)
    metrics["n_train"] = len(training["label"])
    if "epoch_probability" in table:
        metrics["epochs"] = epoch_scores(table, grid)
    return metrics


def describe(metrics: Mapping[str, Any]) -> str:
    """One line for the terminal."""
    rules = ", ".join(f"{name} {value:.2%}" for name, value in metrics["baselines"].items())
    return f"accuracy {metrics['accuracy']:.2%} on {metrics['n_test']:,} samples ({rules})"


def scores(table: Columns, probability: NDArray, grid: Grid) -> dict[str, Any]:
    """The metrics of one classifier on the labelled rows of `table`. None where undefined."""
    labels, predicted = table["label"], probability >= 0.5
    (tn, fp), (fn, tp) = confusion = confusion_matrix(
        labels, predicted, labels=[False, True]
    ).tolist()
    tpr, tnr = _share(tp, fn), _share(tn, fp)
    claimed, observed, counts = reliability(labels, probability)
    return {
        "accuracy": (tp + tn) / len(labels),
        "accuracy_interval": accuracy_interval(tp + tn, len(labels)),
        "balanced_accuracy": None if tpr is None or tnr is None else (tpr + tnr) / 2,
        "auc": auc(labels, probability),
        "ppv": _share(tp, fp),
        "npv": _share(tn, fn),
        "tpr": tpr,
        "tnr": tnr,
        **diagram_scores(table, probability, grid),
        "brier": brier_score_loss(labels, probability, pos_label=True),
        "calibration_error": np.average(abs(claimed - observed), weights=counts),
        "confusion": confusion,
        "n_test": len(labels),
        "positive_share": labels.mean(),
    }


def diagram_scores(table: Columns, probability: NDArray, grid: Grid) -> dict[str, float | None]:
    """How far the predicted phase diagram is from the exact one."""
    exact = grid.diagram(table["bin"], table["label"])
    predicted = grid.diagram(table["bin"], probability >= 0.5)
    window = min(7, grid.bins_per_axis - 1) | 1  # odd, and no wider than the diagram
    ssim = None
    if window > 1:
        ssim = structural_similarity(exact, predicted, win_size=window, data_range=1)
    return {"mse": float(np.mean((exact - predicted) ** 2)), "ssim": ssim}


def reliability(labels: NDArray, probability: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """For each occupied band of probability: its mean, its share of positives, and its size."""
    band = np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(band)
    used = counts > 0
    claimed, observed = (np.bincount(band, x)[used] / counts[used] for x in (probability, labels))
    return claimed, observed, counts[used]


def baselines(
    training: Columns, training_nodes: int, test: Columns, test_nodes: int
) -> dict[str, float]:
    """The accuracy of three simple rules on `test`. Those that learn see only `training`."""
    majority = np.full(len(test["label"]), training["label"].mean() > 0.5)
    trees = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
    trees.fit(_densities(training, training_nodes), training["label"])
    answers = {
        "majority": majority,
        "edge_count": trees.predict(_densities(test, test_nodes)).astype(bool),
        "min_degree": superdiffusive(
            np.column_stack([test["layer_min_degree"], test["min_degree"]])
        ),
    }
    return {name: np.mean(answer == test["label"]) for name, answer in answers.items()}


def epoch_scores(table: Columns, grid: Grid) -> list[dict[str, Any]]:
    """Accuracy, MSE and SSIM with each epoch's weights, from the column `epoch_probability`."""
    return [
        {
            "epoch": epoch,
            "accuracy": np.mean((probability >= 0.5) == table["label"]),
            **diagram_scores(table, probability, grid),
        }
        for epoch, probability in enumerate(table["epoch_probability"].T, 1)
    ]


def cross_validation_scores(table: Columns, grid: Grid) -> dict[str, Any]:
    """Metrics of the pooled held-out predictions, of each fold, and of each epoch."""
    by_fold, by_rule = [], []
    for fold in np.unique(table["fold"]):
        held, rest = (
            {name: column[rows] for name, column in table.items()}
            for rows in (table["fold"] == fold, table["fold"] != fold)
        )
        labels, probability = held["label"], held["probability"]
        by_fold.append(
            {"accuracy": np.mean((probability >= 0.5) == labels), "auc": auc(labels, probability)}
        )
        by_rule.append(baselines(rest, grid.n_nodes, held, grid.n_nodes))
    sizes = np.bincount(table["fold"])
    return scores(table, table["probability"], grid) | {
        "baselines": {
            name: np.average([row[name] for row in by_rule], weights=sizes) for name in by_rule[0]
        },
        "accuracy_sd": np.std([fold["accuracy"] for fold in by_fold], ddof=1),
        "folds": by_fold,
        "epochs": epoch_scores(table, grid),
    }


def accuracy_interval(right: int, total: int) -> list[float]:
    """Wilson's 95% interval."""
    return list(binomtest(right, total).proportion_ci(method="wilson"))


def auc(labels: NDArray, probability: NDArray) -> float | None:
    return roc_auc_score(labels, probability) if labels.any() and not labels.all() else None


def _densities(table: Columns, n_nodes: int) -> NDArray:
    """Edge counts in a form that holds for any number of nodes and layers."""
    density = table["edges"] / (n_nodes * (n_nodes - 1) / 2)
    mean = density.mean(axis=1)
    return np.column_stack([mean, density.max(axis=1) - mean])


def _share(right: int, wrong: int) -> float | None:
    return right / (right + wrong) if right + wrong else None
