"""The figures of a classifier's result folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from fluxplex.ensembles.diagram_figures import plot_comparison, plot_epochs
from fluxplex.ensembles.grid import Grid, grids_of
from fluxplex.ensembles.volume_figure import plot_volumes
from fluxplex.ensembles.wording import coupling_in_words
from fluxplex.learn.evaluation import auc, reliability
from fluxplex.report.style import COLOURS, figure

Columns = Mapping[str, NDArray]
History = Sequence[Mapping[str, float]]


_CAPTIONS = {
    "roc.png": (
        "True against false positives as the threshold moves. The top left corner is perfect."
    ),
    "loss.png": (
        "The loss through the training. The weights with the lowest validation loss are kept."
    ),
    "confusion.png": (
        "Rows are the exact labels and columns the predictions; errors lie off the diagonal."
    ),
    "reliability.png": (
        "How often a predicted probability comes true. On the dotted line it can be taken at "
        "its word."
    ),
}


def plot_classifier(
    folder: Path,
    table: Columns,
    metrics: Mapping[str, Any],
    histories: Sequence[History],
    data: Mapping[str, Any],
    name: str,
) -> dict[str, str]:
    """Draw every figure that applies, and return their captions.

    `data` is the settings of the samples in `table`. Cross-validation has a history for each fold.
    """
    captions: dict[str, str] = {}
    for member, grid in grids_of(data).items():
        title = f"{member or 'Samples'} labelled {coupling_in_words(data)}"
        captions |= _plot_diagrams(folder, f"_{member}" if member else "", table, grid, name, title)
    if "epochs" in metrics:
        _plot_epoch_scores(folder / "epoch_scores.png", metrics["epochs"])
        captions["epoch_scores.png"] = (
            "Scores with each epoch's weights. A lower MSE and a higher SSIM mean a truer diagram."
        )
    for file, draw, content in (
        ("roc.png", _draw_roc, table),
        ("loss.png", _draw_loss, histories),
        ("confusion.png", _draw_confusion, metrics),
        ("reliability.png", _draw_reliability, table),
    ):
        with figure(folder / file, 4.6, 4) as canvas:
            draw(canvas.subplots(), content)  # type: ignore[arg-type]
    return captions | _CAPTIONS


def _plot_diagrams(
    folder: Path, suffix: str, table: Columns, grid: Grid, name: str, title: str
) -> dict[str, str]:
    exact, predicted = (grid.diagram(table["bin"], table[key]) for key in ("label", "predicted"))
    file = folder / f"phase_diagram{suffix}.png"
    plot_comparison(file, exact, predicted, grid, name, title)
    caption = f"{title}: the share of each bin that is super-diffusive, exactly and as predicted."
    captions = {
        file.name: caption
        + " Red is where the model says yes too often, and blue too seldom." * (exact.ndim > 1)
    }
    if exact.ndim == 3:
        file = folder / f"phase_diagram_3d{suffix}.png"
        captions[file.name] = plot_volumes(
            file, {"Exact": exact, "Predicted": predicted}, table, grid
        )
    if "epoch_probability" in table:
        file = folder / f"phase_diagram_epochs{suffix}.png"
        by_epoch = [grid.diagram(table["bin"], p >= 0.5) for p in table["epoch_probability"].T]
        plot_epochs(file, exact, by_epoch, grid)
        captions[file.name] = "The exact diagram, then the predicted one as the training went on."
    return captions


def _draw_roc(axes: Axes, table: Columns) -> None:
    labels, probability = table["label"], table["probability"]
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Chance")
    folds = [table["fold"] == k for k in np.unique(table["fold"])] if "fold" in table else []
    folds = [rows for rows in folds if auc(labels[rows], probability[rows]) is not None]
    for k, rows in enumerate(folds):
        curve = roc_curve(labels[rows], probability[rows])[:2]
        axes.plot(*curve, color=COLOURS[4], linewidth=0.7, label=None if k else "Each fold")
    if (area := auc(labels, probability)) is not None:
        axes.plot(*roc_curve(labels, probability)[:2], label=f"All samples, AUC {area:.4f}")
    axes.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
    axes.legend(loc="lower right")


def _draw_loss(axes: Axes, histories: Sequence[History]) -> None:
    for key, label, line in (
        ("train_loss", "Training", "--"),
        ("validation_loss", "Validation", "-"),
    ):
        curves = [np.array([(row["epoch"], row[key]) for row in past]).T for past in histories]
        epochs = curves[0][0]
        losses = np.array([np.interp(epochs, *curve) for curve in curves])
        mean, spread = losses.mean(axis=0), losses.std(axis=0)
        (curve,) = axes.plot(epochs, mean, line, marker=".", label=label)
        axes.fill_between(
            epochs, mean - spread, mean + spread, color=curve.get_color(), alpha=0.2, linewidth=0
        )
    title = "Loss" if len(histories) == 1 else f"Loss: mean ± sd of {len(histories)} folds"
    axes.set(title=title, xlabel="Epoch", ylabel="Loss", xlim=(0, None), ylim=(0, None))
    axes.legend()


def _draw_confusion(axes: Axes, metrics: Mapping[str, Any]) -> None:
    counts = np.array(metrics["confusion"])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        text = f"{counts[row, column]:,}\n{share:.1%} of the row"
        axes.text(column, row, text, ha="center", va="center", color="w" if share > 0.6 else "k")
    axes.set_xticks([0, 1], ["No", "Yes"])
    axes.set_yticks([0, 1], ["No", "Yes"])
    axes.set(
        title=f"Super-diffusive? Accuracy {metrics['accuracy']:.2%}",
        xlabel="Predicted",
        ylabel="Exact",
    )


def _draw_reliability(axes: Axes, table: Columns) -> None:
    claimed, observed, counts = reliability(table["label"], table["probability"])
    error = 1.96 * np.sqrt(claimed * (1 - claimed) / counts)
    axes.errorbar(
        claimed, claimed, error, fmt=":", color="grey", label="Calibrated, with 95% range"
    )
    axes.plot(claimed, observed, "o-", label="Model")
    axes.set(title="Reliability", xlabel="Predicted probability", ylabel="Share super-diffusive")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.legend(loc="upper left")


def _plot_epoch_scores(path: Path, epochs: Sequence[Mapping[str, Any]]) -> None:
    labels = {"accuracy": "Accuracy", "mse": "MSE of the diagram", "ssim": "SSIM of the diagram"}
    with figure(path, 10, 3) as canvas:
        for axes, (key, label) in zip(canvas.subplots(1, 3), labels.items(), strict=True):
            axes.plot([row["epoch"] for row in epochs], [row[key] for row in epochs], "o-")
            axes.set(xlabel="Epoch", ylabel=label)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
