"""Phase diagrams: the share of multiplexes that super-diffuse, over the swept parameters."""

import math
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.wording import axis_label
from fluxplex.report.style import figure, plain_ticks

SHARE = "Share super-diffusive"


def plot_comparison(
    path: Path, exact: NDArray, predicted: NDArray, grid: Grid, name: str, title: str = ""
) -> None:
    """The exact and predicted diagrams and their difference, a row for each pair of axes."""
    if exact.ndim == 1:
        with figure(path, 6, 4) as canvas:
            canvas.suptitle(title)
            draw_curves(
                canvas.subplots(), {"Exact": exact, f"Predicted by {name}": predicted}, grid
            )
        return
    pairs = list(combinations(range(min(3, exact.ndim)), 2))
    with figure(path, 11.5, 3.5 * len(pairs) + 0.3) as canvas:
        canvas.suptitle(title)
        for row, pair in zip(canvas.subplots(len(pairs), 3, squeeze=False), pairs, strict=True):
            left, right = project(exact, pair), project(predicted, pair)
            top = 1 if exact.ndim == 2 else max(left.max(), right.max(), 0.01)
            limit = max(abs(right - left).max(), 0.01)
            draw_diagram(row[0], left, grid, pair, "Exact", vmax=top)
            image = draw_diagram(row[1], right, grid, pair, f"Predicted by {name}", vmax=top)
            canvas.colorbar(image, ax=row[1], label=colour_label(grid))
            options = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
            image = draw_diagram(row[2], right - left, grid, pair, "Predicted − exact", **options)
            canvas.colorbar(image, ax=row[2], label="Difference in share")


def plot_epochs(path: Path, exact: NDArray, by_epoch: list[NDArray], grid: Grid) -> None:
    """The exact diagram, then the predicted one after up to seven epochs (the paper's figure 2)."""
    shown = np.unique(np.geomspace(1, len(by_epoch), 7).round().astype(int))
    panels = {"Exact": exact} | {f"Epoch {epoch}": by_epoch[epoch - 1] for epoch in shown}
    if exact.ndim == 1:
        with figure(path, 6, 4) as canvas:
            draw_curves(canvas.subplots(), panels, grid)
        return
    rows = math.ceil(len(panels) / 4)
    columns = math.ceil(len(panels) / rows)
    with figure(path, 3 * columns + 1, 3.1 * rows) as canvas:
        for place, (title, diagram) in enumerate(panels.items(), 1):
            axes = canvas.add_subplot(rows, columns, place)
            image = draw_diagram(axes, project(diagram, (0, 1)), grid, (0, 1), title)
        canvas.colorbar(image, ax=canvas.axes, label=colour_label(grid))


def draw_diagram(
    axes: Axes, values: NDArray, grid: Grid, pair: tuple[int, int], title: str, **options: Any
) -> Any:
    """`values` (bins, bins) over two of the grid's axes."""
    x, y = (_lay_out(axes, grid, k, name) for k, name in zip(pair, "xy", strict=True))
    axes.set(title=title, box_aspect=1)
    return axes.pcolormesh(x, y, values.T, **{"vmin": 0, "vmax": 1, **options})


def draw_curves(axes: Axes, curves: Mapping[str, NDArray], grid: Grid, label: str = SHARE) -> None:
    """The diagrams of a grid with one axis."""
    edges = _lay_out(axes, grid, 0, "x")
    for name, values in curves.items():
        axes.stairs(values, edges, baseline=None, linewidth=1.5, label=name)
    axes.set_ylabel(label)
    if len(curves) > 1:
        axes.legend()


def project(diagram: NDArray, pair: tuple[int, int]) -> NDArray:
    """The mean over all other axes, of the bins that have a value."""
    others = tuple(set(range(diagram.ndim)) - set(pair))
    return np.ma.masked_invalid(diagram).mean(axis=others).filled(np.nan) if others else diagram


def colour_label(grid: Grid, label: str = SHARE) -> str:
    return label if len(grid.axes) == 2 else f"{label},\nmean over the other axes"


def _lay_out(axes: Axes, grid: Grid, k: int, name: str) -> NDArray:
    """Label and scale the figure's axis `name` for the grid's axis `k`. Returns the bins' edges."""
    axis = grid.axes[k]
    scale = "log" if axis.log else "linear"
    axes.set(
        **{
            f"{name}label": axis_label(grid, axis),
            f"{name}scale": scale,
            f"{name}lim": (axis.low, axis.high),
        }
    )
    if axis.log:
        plain_ticks(getattr(axes, f"{name}axis"))
    return axis.at(np.linspace(0, 1, grid.bins_per_axis + 1))
