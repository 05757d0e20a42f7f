"""Phase diagrams: the share of multiplexes that super-diffuse, over the layers' parameters."""

import math
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from fluxplex.ensembles.grid import Grid
from fluxplex.report.style import figure

SHARE = "Share super-diffusive"

_PARAMETERS = {
    "erdos_renyi": "edge probability",
    "barabasi_albert": "edges of a new node",
    "watts_strogatz": "rewiring probability",
    "stochastic_block": "p between blocks",
    "geometric": "radius",
}


def plot_comparison(path: Path, exact: NDArray, predicted: NDArray, grid: Grid, name: str) -> None:
    """The exact and predicted diagrams and their difference, a row for each pair of layers."""
    pairs = layer_pairs(grid)
    with figure(path, 11.5, 3.5 * len(pairs)) as canvas:
        for row, pair in zip(canvas.subplots(len(pairs), 3, squeeze=False), pairs, strict=True):
            left, right = project(exact, pair), project(predicted, pair)
            top = 1 if grid.n_layers == 2 else max(left.max(), right.max(), 0.01)
            limit = max(abs(right - left).max(), 0.01)
            draw_diagram(row[0], left, grid, pair, "Exact", vmax=top)
            image = draw_diagram(row[1], right, grid, pair, f"Predicted by {name}", vmax=top)
            canvas.colorbar(image, ax=row[1], label=share_label(grid))
            options = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
            image = draw_diagram(row[2], right - left, grid, pair, "Predicted − exact", **options)
            canvas.colorbar(image, ax=row[2], label="Difference in share")


def plot_epochs(path: Path, exact: NDArray, by_epoch: list[NDArray], grid: Grid) -> None:
    """The exact diagram, then the predicted one after up to seven epochs (the paper's figure 2)."""
    shown = np.unique(np.geomspace(1, len(by_epoch), 7).round().astype(int))
    panels = {"Exact": exact} | {f"Epoch {epoch}": by_epoch[epoch - 1] for epoch in shown}
    rows = math.ceil(len(panels) / 4)
    columns = math.ceil(len(panels) / rows)
    with figure(path, 3 * columns + 1, 3.1 * rows) as canvas:
        for place, (title, diagram) in enumerate(panels.items(), 1):
            axes = canvas.add_subplot(rows, columns, place)
            image = draw_diagram(axes, project(diagram, (0, 1)), grid, (0, 1), title)
        canvas.colorbar(image, ax=canvas.axes, label=share_label(grid))


def plot_volumes(path: Path, diagrams: dict[str, NDArray], grid: Grid) -> None:
    """Three layers in 3-D, with the three projections on the walls (the paper's figure 6)."""
    with figure(path, 5.8 * len(diagrams) + 0.8, 5.2) as canvas:
        for place, (title, diagram) in enumerate(diagrams.items(), 1):
            dots = _draw_volume(canvas, (1, len(diagrams), place), title, diagram, grid)
        canvas.colorbar(dots, ax=canvas.axes, label=SHARE, shrink=0.7, pad=0.08)


def draw_diagram(
    axes: Axes, shares: NDArray, grid: Grid, pair: tuple[int, int], title: str, **options: Any
) -> AxesImage:
    x, y = (grid.generators[layer]["sweep"] for layer in pair)
    axes.set(title=title, xlabel=_axis_label(grid, pair[0]), ylabel=_axis_label(grid, pair[1]))
    axes.set_box_aspect(1)
    options = {"vmin": 0, "vmax": 1, "interpolation": "nearest", **options}
    return axes.imshow(shares.T, origin="lower", extent=(*x, *y), aspect="auto", **options)


def layer_pairs(grid: Grid) -> list[tuple[int, int]]:
    return list(combinations(range(min(3, grid.n_layers)), 2))


def project(diagram: NDArray, pair: tuple[int, int]) -> NDArray:
    """The mean over all other layers' parameters."""
    return diagram.mean(axis=tuple(set(range(diagram.ndim)) - set(pair)))


def share_label(grid: Grid) -> str:
    return SHARE if grid.n_layers == 2 else f"{SHARE},\nmean over the other layers"


def _draw_volume(canvas: Figure, place: tuple, title: str, diagram: NDArray, grid: Grid) -> Any:
    axes: Any = canvas.add_subplot(*place, projection="3d", computed_zorder=False)
    sweeps = [generator["sweep"] for generator in grid.generators]
    edges = [np.linspace(low, high, grid.bins_per_axis + 1) for low, high in sweeps]
    for pair, wall in (((0, 1), sweeps[2][0]), ((0, 2), sweeps[1][1]), ((1, 2), sweeps[0][0])):
        mesh = list(np.meshgrid(edges[pair[0]], edges[pair[1]], indexing="ij"))
        mesh.insert(3 - sum(pair), np.full_like(mesh[0], wall))
        shade = np.repeat(
            1 - 0.7 * project(diagram, pair)[..., None] / max(project(diagram, pair).max(), 0.01),
            3,
            2,
        )
        axes.plot_surface(
            *mesh,
            facecolors=shade,
            shade=False,
            rstride=1,
            cstride=1,
            linewidth=0,
            antialiased=False,
        )
    bins = np.flatnonzero(diagram > 0.5)
    labels = {f"{name}label": _axis_label(grid, layer) for layer, name in enumerate("xyz")}
    axes.set(title=f"{title}: bins above one half; projections in grey", **labels)
    axes.set(xlim=sweeps[0], ylim=sweeps[1], zlim=sweeps[2])
    axes.locator_params(nbins=5, prune="lower")  # or two labels meet at each corner
    axes.set_box_aspect(None, zoom=0.9)
    look = {"s": 14, "edgecolors": "black", "linewidths": 0.3, "depthshade": False}
    return axes.scatter(*grid.centres(bins).T, c=diagram.flat[bins], vmin=0, vmax=1, **look)


def _axis_label(grid: Grid, layer: int) -> str:
    return f"Layer {layer + 1}: {_PARAMETERS[grid.generators[layer]['generator']]}"
