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
Grids = Mapping[str, Grid]  # as `grids_of` gives them

CALIBRATION_BINS = 10


def held_out_scores(
    table: Columns, grids: Grids, training: Columns, training_nodes: int
) -> dict[str, Any]:
    """A result's metrics, from its predictions and the labels that it was trained on."""
    answers = baselines(training, training_nodes, table, _nodes(grids))
    metrics = scores(table, table["probability"], grids) | _beside_baselines(table, answers, grids)
    metrics["n_train"] = len(training["label"])
    if "epoch_probability" in table:
        metrics["epochs"] = epoch_scores(table, grids)
    return metrics


def describe(metrics: Mapping[str, Any]) -> str:
    """One line for the terminal."""
    rules = ", ".join(f"{name} {value:.2%}" for name, value in metrics["baselines"].items())
    return f"accuracy {metrics['accuracy']:.2%} on {metrics['n_test']:,} samples ({rules})"


def scores(table: Columns, probability: NDArray, grids: Grids) -> dict[str, Any]:
    """The metrics of one classifier on the labelled rows of `table`. None where undefined."""
    labels, predicted = table["label"], probability >= 0.5
    (tn, fp), (fn, tp) = confusion = confusion_matrix(
        labels, predicted, labels=[False, True]
    ).tolist()
    claimed, observed, counts = reliability(labels, probability)
    return {
        "accuracy": (tp + tn) / len(labels),
        "accuracy_interval": accuracy_interval(tp + tn, len(labels)),
        "balanced_accuracy": _balanced(labels, predicted),
        "auc": auc(labels, probability),
        "ppv": _share(tp, fp),
        "npv": _share(tn, fn),
        "tpr": _share(tp, fn),
        "tnr": _share(tn, fp),
        **diagram_scores(table, probability, grids),
        "brier": brier_score_loss(labels, probability, pos_label=True),
        "calibration_error": np.average(abs(claimed - observed), weights=counts),
        "confusion": confusion,
        "n_test": len(labels),
        "positive_share": labels.mean(),
    }


def diagram_scores(table: Columns, probability: NDArray, grids: Grids) -> dict[str, Any]:
    """How far the predicted phase diagram is from the exact one; for a mix, on average."""
    errors, similarities = [], []
    for grid in grids.values():
        exact = grid.diagram(table["bin"], table["label"])
        predicted = grid.diagram(table["bin"], probability >= 0.5)
        errors.append(np.mean((exact - predicted) ** 2))
        window = min(7, grid.bins_per_axis - 1) | 1  # odd, and no wider than the diagram
        if window > 1:
            similarities.append(
                structural_similarity(exact, predicted, win_size=window, data_range=1)
            )
    return {"mse": np.mean(errors), "ssim": np.mean(similarities) if similarities else None}


def reliability(labels: NDArray, probability: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """For each occupied band of probability: its mean, its share of positives, and its size."""
    band = np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(band)
    used = counts > 0
    claimed, observed = (np.bincount(band, x)[used] / counts[used] for x in (probability, labels))
    return claimed, observed, counts[used]


def baselines(training: Columns, training_nodes: int, test: Columns, test_nodes: int) -> Columns:
    """The answers of three simple rules on `test`. Those that learn see only `training`."""
    majority = np.full(len(test["label"]), training["label"].mean() > 0.5)
    trees = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
    trees.fit(_densities(training, training_nodes), training["label"])
    return {
        "majority": majority,
        "edge_count": trees.predict(_densities(test, test_nodes)).astype(bool),
        "min_degree": superdiffusive(
            np.column_stack([test["layer_min_degree"], test["min_degree"]])
        ),
    }


def epoch_scores(table: Columns, grids: Grids) -> list[dict[str, Any]]:
    """Accuracy, MSE and SSIM with each epoch's weights, from the column `epoch_probability`."""
    return [
        {
            "epoch": epoch,
            "accuracy": np.mean((probability >= 0.5) == table["label"]),
            **diagram_scores(table, probability, grids),
        }
        for epoch, probability in enumerate(table["epoch_probability"].T, 1)
    ]


def cross_validation_scores(table: Columns, grids: Grids) -> dict[str, Any]:
    """Metrics of the pooled held-out predictions, of each fold, and of each epoch."""
    by_fold, answers = [], dict[str, NDArray]()
    for fold in np.unique(table["fold"]):
        is_held = table["fold"] == fold
        held, rest = _rows(table, is_held), _rows(table, ~is_held)
        labels, probability = held["label"], held["probability"]
        by_fold.append(
            {"accuracy": np.mean((probability >= 0.5) == labels), "auc": auc(labels, probability)}
        )
        for name, answer in baselines(rest, _nodes(grids), held, _nodes(grids)).items():
            answers.setdefault(name, np.empty_like(is_held))[is_held] = answer
    return {
        **scores(table, table["probability"], grids),
        **_beside_baselines(table, answers, grids),
        "accuracy_sd": np.std([fold["accuracy"] for fold in by_fold], ddof=1),
        "folds": by_fold,
        "epochs": epoch_scores(table, grids),
    }


def _beside_baselines(table: Columns, answers: Columns, grids: Grids) -> dict[str, Any]:
    """The baselines' accuracies, and for a mix all scores of each of its `ensembles`."""
    labels = table["label"]
    found: dict[str, Any] = {
        "baselines": {name: np.mean(answer == labels) for name, answer in answers.items()},
        "baselines_balanced": {name: _balanced(labels, answer) for name, answer in answers.items()},
    }
    for name in filter(None, grids):
        rows, alone = grids[name].holds(table["bin"]), {"": grids[name]}
        own = _rows(table, rows)
        beside = _beside_baselines(own, _rows(answers, rows), alone)
        found.setdefault("ensembles", {})[name] = scores(own, own["probability"], alone) | beside
    return found


def _balanced(labels: NDArray, answers: NDArray) -> float | None:
    has_both = labels.any() and not labels.all()
    return (answers[labels].mean() + 1 - answers[~labels].mean()) / 2 if has_both else None


def _rows(table: Columns, rows: NDArray) -> Columns:
    return {name: column[rows] for name, column in table.items()}


def _nodes(grids: Grids) -> int:
    return next(iter(grids.values())).n_nodes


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
