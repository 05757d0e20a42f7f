"""The histogram of a null test."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fluxplex.multiplex.chance.null_model import NullTest
from fluxplex.report.style import COLOURS, figure
from fluxplex.report.wording import counted


def plot_null(test: NullTest, path: str | Path) -> None:
    with figure(path, 6.4, 3.4) as canvas:
        draw_null(canvas.subplots(), test)


def draw_null(axes: Axes, test: NullTest) -> None:
    values = test.values[~np.isnan(test.values)]
    low, high = min(values.min(), test.observed), max(values.max(), test.observed)
    margin = max(0.04 * (high - low), 0.005 * high) or 0.5
    bins = np.linspace(low - margin, high + margin, int(np.clip(2 * np.sqrt(len(values)), 12, 60)))
    kind = "rewirings" if test.model == "degrees" else "shuffles"
    label = f"{kind}, {test.faster_share:.0%} of them faster than their best layer"
    counts, *_ = axes.hist(values, bins.tolist(), color=COLOURS[5], label=label)
    axes.axvline(test.observed, color=COLOURS[1], lw=2, ymax=0.78, label="this multiplex")
    axes.set(xlabel="λ₂ of the multiplex", ylabel="Draws", ylim=(0, 1.35 * np.max(counts)))
    tails = f"p = {test.p:.3g} for as high a λ₂, {test.p_slower:.3g} for as low"
    axes.set_title(f"{counted(test.draws, 'draw')}: {tails}")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc="upper left", fontsize=9)
