"""A phase diagram with three axes, as in the paper's figure 6."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray

from fluxplex.ensembles.diagram_figures import SHARE, project
from fluxplex.ensembles.grid import Axis, Grid
from fluxplex.ensembles.wording import axis_label
from fluxplex.report.style import figure

_PAIRS = list(combinations(range(3), 2))


def plot_volumes(
    path: Path, diagrams: Mapping[str, NDArray], labels: Mapping[str, NDArray], grid: Grid
) -> str:
    """Draw the diagrams side by side, and return the caption.

    With an axis for each of three layers, a wall shows the duplex of its two layers alone.
    """
    has_duplexes = "duplex_label" in labels and [axis.layer for axis in grid.axes] == [0, 1, 2]
    with figure(path, 5.8 * len(diagrams) + 0.8, 5.2) as canvas:
        for place, (title, diagram) in enumerate(diagrams.items(), 1):
            behind = [diagram] * 3
            if has_duplexes:
                behind = [grid.diagram(labels["bin"], x) for x in labels["duplex_label"].T]
            axes = canvas.add_subplot(
                1, len(diagrams), place, projection="3d", computed_zorder=False
            )
            dots = _draw_volume(axes, diagram, [*map(project, behind, _PAIRS)], grid)
            walls = "each duplex by itself" if has_duplexes else "means along the third axis"
            axes.set_title(f"{title}: bins above one half\nWalls: {walls}")
        canvas.colorbar(dots, ax=canvas.axes, label=SHARE, shrink=0.7, pad=0.08)
    walls = (
        "the exact share for the duplex of that wall's two layers, without the third"
        if has_duplexes
        else "the mean share along the third axis"
    )
    return (
        f"A dot is a bin in which more than half are super-diffusive. Each wall shows {walls}, "
        "in paler colours."
    )


def _draw_volume(axes: Any, diagram: NDArray, walls: list[NDArray], grid: Grid) -> Any:
    """Drawn in a unit cube, since a 3-D figure has no logarithmic axes."""
    edges = np.linspace(0, 1, grid.bins_per_axis + 1)
    for pair, shares, depth in zip(_PAIRS, walls, (0, 1, 0), strict=True):
        mesh = list(np.meshgrid(edges, edges, indexing="ij"))
        mesh.insert(3 - sum(pair), np.full_like(mesh[0], depth))
        colours = 0.35 + 0.65 * colormaps["viridis"](shares)
        look = {"shade": False, "rstride": 1, "cstride": 1, "linewidth": 0, "antialiased": False}
        axes.plot_surface(*mesh, facecolors=colours, **look)
    for name, axis in zip("xyz", grid.axes, strict=True):
        _label(axes, name, axis, grid)
    axes.set_box_aspect(None, zoom=0.9)
    centres = (np.argwhere(diagram > 0.5).T + 0.5) / grid.bins_per_axis
    marks = {"s": 14, "edgecolors": "black", "linewidths": 0.3, "depthshade": False}
    return axes.scatter(*centres, c=diagram[diagram > 0.5], vmin=0, vmax=1, **marks)


def _label(axes: Any, name: str, axis: Axis, grid: Grid) -> None:
    ticks = [0.2, 0.4, 0.6, 0.8, 1]  # with 0, two labels would meet at each corner
    axes.set(**{f"{name}label": axis_label(grid, axis), f"{name}lim": (0, 1)})
    getattr(axes, f"set_{name}ticks")(ticks, [f"{axis.at(tick):.3g}" for tick in ticks])
