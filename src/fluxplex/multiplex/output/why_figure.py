"""The bottleneck in a picture: where it lies, its nodes, and the layers' shares of λ2."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.bottleneck import Bottleneck
from fluxplex.multiplex.output.drawing import GREY, draw_links, label, node_size
from fluxplex.report.style import COLOURS
from fluxplex.report.wording import counted

_LABELLED, _BARS, _MARKED = 6, 8, 10  # nodes, bars in a panel, and links


def draw_why(row: FigureBase, analysis: Analysis, positions: NDArray[np.float64] | None) -> None:
    found = analysis.bottleneck
    assert found is not None
    if positions is None:
        nodes, layers = row.subplots(1, 2)
    else:
        panels = row.subplot_mosaic("mn;ml", width_ratios=[2.6, 1])
        nodes, layers = panels["n"], panels["l"]
        _draw_map(panels["m"], analysis, found, positions)
    top = found.ranking[:_BARS]
    names = [label(analysis.multiplex.nodes[place], "node ") for place in top]
    _draw_bars(nodes, names, found.shares[top], "Share of the slowest mode")
    top = np.argsort(-abs(found.contributions), kind="stable")[: _BARS - 1]
    names, shares = [label(analysis.layers[place].name) for place in top], found.contributions[top]
    if analysis.coupling:
        names, shares = [*names, "the coupling"], np.append(shares, found.coupling_share)
    _draw_bars(layers, names, shares, "Share of λ₂")


def _draw_map(axes: Axes, analysis: Analysis, found: Bottleneck, positions: NDArray) -> None:
    """All layers together, with the nodes sized by their shares."""
    links = found.links
    draw_links(axes, positions, np.sort([links.source, links.target], axis=0), directed=False)
    # Links that tie with one that is left out are left out too, or the choice would be arbitrary.
    left_out = abs(links.share[_MARKED:][:1]).sum()
    marked = np.flatnonzero(abs(links.share[:_MARKED]) > max(1.001 * left_out, 1e-3))
    what = "with the largest shares of λ₂"
    if 0 < len(found.crossing) <= 2 * _MARKED:
        marked, what = found.crossing, "between the two sides"
    if len(marked):
        segments = list(positions[np.column_stack([links.source[marked], links.target[marked]])])
        text = f"{counted(len(marked), 'link')} {what}"
        axes.add_collection(LineCollection(segments, colors=COLOURS[1], linewidths=2.2, label=text))
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0.02), fontsize=8)
    size = node_size(4 * len(positions))
    sizes = size + min(250, 20 * size) * found.shares / found.shares.max()
    colours = COLOURS[0] if found.side is None else np.where(found.side, COLOURS[0], "0.75")
    x, y = positions.T
    axes.scatter(x, y, s=sizes, c=colours, edgecolor="0.2", linewidth=0.3, zorder=3)
    axes.set_title("The bottleneck: nodes sized by their share of the slowest mode")
    axes.set_axis_off()
    if np.ptp(found.shares) > 1e-4 * found.shares.max():
        _name_nodes(axes, analysis, found.carriers()[:_LABELLED], positions)


def _name_nodes(axes: Axes, analysis: Analysis, places: NDArray, positions: NDArray) -> None:
    """In a column on either side, since a bottleneck's nodes tend to lie on top of each other."""
    unit = (positions - positions.min(axis=0)) / (np.ptp(positions, axis=0) + 1e-12)
    for is_right in (False, True):
        own = places[(unit[places, 0] > 0.5) == is_right]
        own = own[np.argsort(unit[own, 1])]
        steps = 0.07 * np.arange(len(own))
        heights = np.maximum.accumulate(unit[own, 1] * 0.9 + 0.05 - steps) + steps
        for place, height in zip(own, heights - heights.max(initial=0.95) + 0.95, strict=True):
            axes.annotate(
                label(analysis.multiplex.nodes[place], "node "),
                tuple(positions[place]),
                (1.03 if is_right else -0.03, height),
                textcoords="axes fraction",
                ha="left" if is_right else "right",
                va="center",
                fontsize=8,
                arrowprops={
                    "arrowstyle": "-",
                    "color": GREY,
                    "lw": 0.6,
                    "ls": ":",
                    "relpos": (not is_right, 0.5),
                },
            )


def _draw_bars(axes: Axes, names: list[str], shares: NDArray, title: str) -> None:
    axes.barh(range(len(names)), shares, color=COLOURS[0])
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.locator_params("x", nbins=4)
    axes.tick_params(labelsize=8)
    axes.set_title(title)
