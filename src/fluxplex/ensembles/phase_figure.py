"""The paper's figure 1, and the margins behind it: strict wins, ties and the mean index."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import FigureBase
from numpy.typing import NDArray

from fluxplex.ensembles.diagram_figures import (
    SHARE,
    colour_label,
    draw_curves,
    draw_diagram,
    project,
)
from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.phase import Example
from fluxplex.multiplex.output.drawing import draw_links
from fluxplex.multiplex.output.figure import draw_gap_curve
from fluxplex.report.style import figure

MOST_CIRCLES = 3  # layers in an inset
MOST_LINKS = 1_500  # drawn in one layer of an inset

Diagrams = Mapping[str, NDArray]  # the columns of `bin_table`, each in a grid's shape


def plot_phase(
    path: Path, diagrams: Diagrams, examples: Sequence[Example], grid: Grid, title: str
) -> str:
    """The diagram, and for each example λ2(w) and its Fiedler vectors. Returns the caption."""
    with figure(path, 5.4 + 4.8 * len(examples), 6.2) as canvas:
        ratios = [5.4] + [4.8] * len(examples)
        main, *sides = canvas.subfigures(1, len(ratios), width_ratios=ratios, squeeze=False)[0]
        axes = main.subplots()
        top = 1 if len(grid.axes) < 3 else max(project(diagrams["share"], (0, 1)).max(), 0.01)
        _draw(axes, diagrams["share"], grid, title, SHARE, vmax=top)
        is_marked = _mark_ties(axes, diagrams, grid)
        for side, letter, example in zip(sides, "AB", examples, strict=False):
            height = example.place[1] if len(grid.axes) > 1 else np.mean(axes.get_ylim())
            badge = {"boxstyle": "circle,pad=0.15", "facecolor": "white"}
            axes.text(example.place[0], height, letter, ha="center", va="center", bbox=badge)
            _draw_example(side, letter, example)
    return (
        "Left: the share of each bin's samples that are super-diffusive. "
        + "A red dot marks a bin where most of those only tie with their best layer. " * is_marked
        + "Right: a typical sample of each kind. It is super-diffusive where the black curve "
        "reaches the highest layer's line; a finite coupling that labelled it is the line "
        "marked 'chosen'. Under it, its layers are coloured by the Fiedler vector: below the "
        "transition each layer has one colour, so the layers are decoupled, and above it a node "
        "has much the same colour in all."
    )


def plot_margins(path: Path, diagrams: Diagrams, grid: Grid, title: str) -> str:
    """The mean index, and where ties matter, wins and ties apart. Returns the caption."""
    wins, ties, count = diagrams["wins"], diagrams["ties"], diagrams["count"]
    has_ties = bool(ties.sum() > 0.01 * wins.sum() or (2 * ties >= count).any())
    shares = {"Strictly faster": wins / count, "Tied": ties / count} if has_ties else {}
    with figure(path, 4.8 * (1 + len(shares)) + 0.4, 4.3) as canvas:
        canvas.suptitle(title)
        *left, right = canvas.subplots(1, 1 + len(shares), squeeze=False)[0]
        for axes, (name, share) in zip(left, shares.items(), strict=True):
            _draw(axes, share, grid, name, "Share of the bin")
        index = np.nan_to_num(diagrams["mean_index"])
        # Nearly disconnected layers give a few huge indices, which would bleach all others.
        top = np.quantile(index[index > 0], 0.95) if (index > 0).any() else 0
        scale = TwoSlopeNorm(0, min(index.min(), -0.01), max(top, 0.01))
        look = {"cmap": "RdBu_r", "norm": scale, "vmin": None, "vmax": None}
        _draw(
            right,
            diagrams["mean_index"],
            grid,
            "Mean index",
            "(λ₂ − best layer's) / best layer's",
            **look,
        )
        right.set_facecolor("0.8" if len(grid.axes) > 1 else "white")
    return (
        "A tie counts as super-diffusive although it is no faster, so wins and ties are shown "
        "apart. "
        * has_ties
        + "The index says by how much the multiplex beats its best layer: above 0 it is faster. "
        "It is undefined, and left grey or blank, where no layer is connected."
    )


def _draw(axes: Axes, diagram: NDArray, grid: Grid, title: str, label: str, **options: Any) -> None:
    if len(grid.axes) == 1:
        draw_curves(axes, {title: diagram}, grid, label)
        axes.set(title=title, box_aspect=1)
        return
    image = draw_diagram(axes, project(diagram, (0, 1)), grid, (0, 1), title, **options)
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)))
    bar.set_label(colour_label(grid, label))
    if scale := options.get("norm"):  # each side of 0 has a scale of its own
        ticks = [scale.vmin, scale.vmin / 2, 0, scale.vmax / 2, scale.vmax]
        bar.set_ticks(ticks, labels=[f"{tick:.2g}" for tick in ticks])


def _mark_ties(axes: Axes, diagrams: Diagrams, grid: Grid) -> bool:
    bins = np.flatnonzero(diagrams["ties"] > diagrams["wins"])
    if len(grid.axes) != 2 or not len(bins):
        return False
    x, y = grid.centres(bins + grid.first_bin).T
    size = min(20, (110 / grid.bins_per_axis) ** 2)
    axes.scatter(x, y, size, "red", linewidths=0, label="mostly ties")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), markerscale=(20 / size) ** 0.5)
    return True


def _draw_example(side: FigureBase, letter: str, example: Example) -> None:
    above, below = side.subfigures(2, height_ratios=[3.2, 1], squeeze=False)[:, 0]
    axes, analysis = above.subplots(), example.analysis
    draw_gap_curve(axes, analysis, example.curve)
    place = ", ".join(f"{value:.3g}" for value in example.place)
    answer = "super-diffusive" if analysis.superdiffusive else "not super-diffusive"
    where = f"at w = {analysis.coupling:.3g}" if analysis.coupling else "in the limit"
    axes.set_title(f"{letter} at ({place}): {answer} {where}")
    if example.vectors:
        insets = below.subplots(1, len(example.vectors), squeeze=False)[0]
        for inset, (coupling, vector) in zip(insets, example.vectors.items(), strict=True):
            _draw_circles(inset, example, vector)
            inset.set_title(f"Fiedler vector at w = {coupling:.3g}", fontsize=9)


def _draw_circles(axes: Axes, example: Example, vector: NDArray) -> None:
    """The layers side by side, each as a circle of nodes."""
    size = vector.shape[1]
    angles = 2 * np.pi * np.arange(size) / size
    # The vector often sits on a few nodes; its root lets the others show their signs.
    shades = np.sign(vector) * np.sqrt(abs(vector) / abs(vector).max())
    for k, matrix in enumerate(example.analysis.matrices[:MOST_CIRCLES]):
        x, y = np.cos(angles) + 2.3 * k, np.sin(angles)
        ends = np.unique(np.sort(matrix.tocoo().coords, axis=0), axis=1)
        draw_links(
            axes, np.column_stack([x, y]), ends[:, :: 1 + ends.shape[1] // MOST_LINKS], False
        )
        dots = axes.scatter(x, y, min(20, 900 / size), shades[k], cmap="RdBu_r", vmin=-1, vmax=1)
        dots.set(edgecolor="0.3", linewidth=10 / max(size, 30))
    for links in axes.collections[::2]:
        links.set_alpha(0.3)
    axes.set_aspect("equal")
    axes.set_axis_off()
