"""Heat maps of the comparison, methods down and scenarios or scores across."""

from pathlib import Path

import numpy as np
import pandas as pd

from fluxplex.fluid.scores import MODIFIED
from fluxplex.report.style import figure


def plot_comparison(summary: pd.DataFrame, title: str, folder: Path) -> None:
    """ari.png, and scores.png: the paper's figures 3 to 6, for the first scenario."""
    scenarios = summary.index.unique("scenario")
    ari = summary["ari"].unstack("scenario")[scenarios]
    # A peer counts with whichever preparation of the input suits it best.
    ari = ari.groupby(ari.index.str.replace(", (zero-filled|cleaned)", "", regex=True)).max()
    ari = ari[~ari.index.str.contains("without|kernel")]
    order = ari.mean(axis=1).sort_values(ascending=False).index
    _heat_map(ari.loc[order], f"{title}: ARI x 100", "scenario", folder / "ari.png")
    scores = summary.loc[scenarios[0]].reindex(order)[MODIFIED]
    _heat_map(scores, f"{title}, {scenarios[0]}: x 100", "modified score", folder / "scores.png")


def _heat_map(table: pd.DataFrame, title: str, across: str, path: Path) -> None:
    """The best of each column is in bold."""
    values = 100 * table.to_numpy()
    with figure(path, 3.5 + 0.6 * table.shape[1], 2.2 + 0.28 * len(table)) as canvas:
        axes = canvas.subplots()
        image = axes.imshow(values, aspect="auto")
        for (row, column), value in np.ndenumerate(values):
            colour = (
                "black"
                if value > np.nanmin(values) + 0.55 * (np.nanmax(values) - np.nanmin(values))
                else "white"
            )
            weight = "bold" if value == np.nanmax(values[:, column]) else "normal"
            text = "" if np.isnan(value) else f"{value:.0f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, weight=weight)
        names = table.columns.str.replace("_", " ")
        axes.set_xticks(range(len(names)), names, rotation=35, ha="right")
        axes.set_yticks(range(len(table)), table.index)
        axes.set(title=title, xlabel=across, ylabel="method")
        canvas.colorbar(image, label="score x 100")
