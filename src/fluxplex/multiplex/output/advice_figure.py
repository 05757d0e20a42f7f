"""λ2 link by link, and where those links lie."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from fluxplex.multiplex.advice.result import Advice
from fluxplex.multiplex.output.advice_report import verdict_change
from fluxplex.multiplex.output.drawing import GREY, draw_links, label, node_size
from fluxplex.report.style import COLOURS, figure
from fluxplex.spectral.connectivity import sum_of

_NAMED = 10  # links, up to which their ends are named
_NAMED_NODES = 100  # on the map, where more would crowd the names
_NUMBERED = 30


def advice_caption(advice: Advice, has_map: bool) -> str:
    verb = "removed" if advice.goal == "remove" else "added"
    caption = f"The multiplex's exact λ2 as the links are {verb} one by one. "
    if advice.best_layer_before[1] or advice.best_layer_after[1]:
        caption += "It is faster than its best layer where it ends above that layer's line. "
    return caption + "On the right are all layers together, with those links." * has_map


def plot_advice(advice: Advice, positions: NDArray[np.float64] | None, path: str | Path) -> None:
    """With the nodes' `positions`, a map stands beside the curve."""
    with figure(path, 6.4 if positions is None else 11.5, 4.8) as canvas:
        if positions is None:
            _draw_curve(canvas.subplots(), advice)
        else:
            curve, plan = canvas.subfigures(1, 2, squeeze=False, width_ratios=[1, 1.15]).flat
            _draw_curve(curve.subplots(), advice)
            _draw_map(plan.subplots(), advice, positions)


def _draw_curve(axes: Axes, advice: Advice) -> None:
    gaps = [advice.before, *(link.lambda2 for link in advice.links)]
    axes.plot(gaps, marker="o", ms=5 if len(gaps) < 50 else 2, color=COLOURS[0], label="multiplex")
    (first, before), (last, after) = advice.best_layer_before, advice.best_layer_after
    if np.isclose(before, after, rtol=1e-6, atol=0):
        levels = [(after, "--", f"best layer, {label(last)}")]
    else:
        levels = [(before, ":", f"best layer before, {label(first)}")]
        levels.append((after, "--", f"best layer after, {label(last)}"))
    for level, style, text in levels:
        if level:
            axes.axhline(level, color=GREY, ls=style, label=text)
    if len(advice.links) <= _NAMED:
        ends = [f"{label(x.source, '')} – {label(x.target, '')}" for x in advice.links]
        ticks = ["as it is", *(f"{place}: {text}" for place, text in enumerate(ends, 1))]
        axes.set_xticks(
            range(len(gaps)), ticks, rotation=30, ha="right", rotation_mode="anchor", fontsize=9
        )
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    verb = "removed" if advice.goal == "remove" else "added"
    axes.set(xlabel=f"Links {verb}", ylabel="λ₂")
    axes.set_title(verdict_change(advice))
    axes.legend(fontsize=9)


def _draw_map(axes: Axes, advice: Advice, positions: NDArray[np.float64]) -> None:
    multiplex = advice.original
    together = sum_of(list(multiplex.layers.values()))
    together = (together + together.T).tocoo()
    draw_links(axes, positions, np.array(together.coords), directed=False)
    axes.scatter(
        positions[:, 0],
        positions[:, 1],
        node_size(4 * len(positions)),
        "0.75",
        edgecolor="0.3",
        linewidth=0.3,
    )
    places = {name: place for place, name in enumerate(multiplex.nodes)}
    layers = list(dict.fromkeys(link.layer for link in advice.links))
    colours = {layer: COLOURS[1 + place % 6] for place, layer in enumerate(layers)}
    bend = 0.0 if advice.goal == "remove" else 0.15  # so that a new link hides no old one
    for number, link in enumerate(advice.links, 1):
        tail, head = positions[places[link.source]], positions[places[link.target]]
        arrow = {
            "arrowstyle": "-|>" if link.layer in multiplex.directed_layers else "-",
            "connectionstyle": f"arc3,rad={bend}",
            "color": colours[link.layer],
            "lw": 2 if len(advice.links) <= _NUMBERED else 1,
        }
        axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)
        if len(advice.links) <= _NUMBERED:
            middle = (tail + head) / 2 + bend / 2 * (head - tail)[::-1] * (1, -1)
            disc = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": colours[link.layer]}
            axes.text(
                middle[0],
                middle[1],
                str(number),
                ha="center",
                va="center",
                fontsize=7,
                bbox=disc,
                zorder=5,
            )
    if len(advice.links) <= _NAMED and len(positions) <= _NAMED_NODES:
        for name in dict.fromkeys(x for link in advice.links for x in (link.source, link.target)):
            where: dict[str, Any] = {
                "xytext": (0, 6),
                "textcoords": "offset points",
                "ha": "center",
            }
            axes.annotate(
                label(name, ""), tuple(positions[places[name]]), fontsize=8, zorder=6, **where
            )
    for layer in layers[:6]:
        axes.plot([], color=colours[layer], lw=2, label=label(layer))
    if layers:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, fontsize=9)
    axes.set_title(f"The links to {'remove' if advice.goal == 'remove' else 'add'}, by layer")
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
