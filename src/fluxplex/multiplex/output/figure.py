"""The picture of one multiplex: λ2(w), simulated diffusion, and the Fiedler vector."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import FigureBase
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.multiplex.analysis import Analysis, Layer
from fluxplex.report.style import COLOURS, figure, plain_ticks
from fluxplex.spectral.connectivity import fiedler, mean_layer
from fluxplex.spectral.curve import gap_curve
from fluxplex.spectral.diffusion import decay

_MOST_LAYERS = 6  # as many as there are colours to tell apart
_MOST_NODES = 10_000  # more make a blot, and take minutes to lay out
_GREY = "0.45"


def plot_analysis(analysis: Analysis, path: str | Path) -> None:
    """Save the whole picture, in the format of `path`'s suffix."""
    couplings = [analysis.coupling] if len(analysis.multiplex.nodes) <= _MOST_NODES else []
    if couplings and analysis.transition_coupling:
        # One row of layers on each side of the transition, as in figure 1 of the paper.
        below = (analysis.coupling or np.inf) < analysis.transition_coupling
        couplings = [*couplings, None] if below else [analysis.transition_coupling / 2, *couplings]
    heights = [4.6, *[2.9 if len(analysis.layers) < 5 else 2.3] * len(couplings)]
    with figure(path, 11, sum(heights) + 0.3) as canvas:
        shown = f"; the {_MOST_LAYERS} fastest or densest are drawn"
        canvas.suptitle(
            f"Verdict: {analysis.verdict} ({len(analysis.multiplex.nodes):,} nodes, "
            f"{len(analysis.layers)} layers{shown * (len(analysis.layers) > _MOST_LAYERS)})"
        )
        top, *rows = canvas.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        left, right = top.subplots(1, 2)
        draw_gap_curve(left, analysis)
        draw_decay(right, analysis)
        positions = _layout(analysis) if rows else np.empty(0)
        for row, coupling in zip(rows, couplings, strict=True):
            _draw_layers(row, analysis, coupling, positions)


def draw_gap_curve(axes: Axes, analysis: Analysis) -> None:
    """λ2(w) against the layers' gaps, with the transition and the onset marked."""
    layers = list(analysis.multiplex.layers.values())
    marks = {
        "transition": (analysis.transition_coupling, ":"),
        "onset": (analysis.onset_coupling, "-."),
        "chosen": (analysis.coupling, "-"),
    }
    curve = gap_curve(layers, [coupling for coupling, _ in marks.values() if coupling])
    limit = analysis.limit.lambda2
    axes.plot(*curve, color="black", linewidth=2, label="multiplex")
    axes.axhline(limit, color="black", linestyle="--", linewidth=0.8, label="its limit")
    for layer, colour in _shown_layers(analysis):
        if layer.lambda2:
            axes.axhline(layer.lambda2, color=colour, label=_label(layer.name))
    if count := sum(not layer.lambda2 for layer in analysis.layers):
        label = f"{count} disconnected layer{'s' * (count > 1)}"
        axes.axhline(0, color=_GREY, linewidth=3, alpha=0.5, label=label)
    for name, (coupling, style) in marks.items():
        if coupling:
            label = f"{name}, w = {coupling:.3g}"
            axes.axvline(coupling, color=_GREY, linestyle=style, linewidth=1.2, label=label)
    axes.set(xscale="log", xlabel="Coupling w", ylabel="λ₂", title="Speed of diffusion")
    if not limit:
        axes.set_ylim(-0.05, 1)
    plain_ticks(axes.xaxis)
    _legend(axes)


def draw_decay(axes: Axes, analysis: Analysis) -> None:
    """Diffusion from random values, in each layer alone and in the multiplex."""
    layers = analysis.multiplex.layers
    start = np.random.default_rng(0).standard_normal((len(layers), len(analysis.multiplex.nodes)))
    mean = mean_layer(list(layers.values()))
    rate = analysis.lambda2 or (mean.sum() or 1) / mean.shape[0] / 10
    times = np.linspace(0, 8 / rate, 200)
    for layer, colour in _shown_layers(analysis):
        curve = decay([layers[layer.name]], 0, start[0], times)
        axes.plot(times, curve, color=colour, label=_label(layer.name))
    if analysis.coupling:
        curve = decay(list(layers.values()), analysis.coupling, start, times)
    else:
        curve = decay([mean], 0, start[0], times)
    axes.plot(times, curve, color="black", linewidth=2, label="multiplex")
    if analysis.lambda2:
        slope = curve[-1] * np.exp(rate * (times[-1] - times))
        axes.plot(times[100:], slope[100:], "k", linewidth=7, alpha=0.15, label="slope −λ₂")
    axes.set(yscale="log", ylim=(max(curve[-1], 1e-9) / 3, 1.5), xlabel="Time")
    axes.set(ylabel="Distance from consensus, relative")
    axes.locator_params("x", nbins=5)
    plain_ticks(axes.yaxis)
    axes.set_title(f"Simulated diffusion, {_at(analysis.coupling)}")
    _legend(axes)


def _draw_layers(
    row: FigureBase, analysis: Analysis, coupling: float | None, positions: NDArray[np.float64]
) -> None:
    layers = analysis.multiplex.layers
    vector = fiedler(list(layers.values()), coupling)[1]
    values = dict(zip(layers, vector / np.abs(vector).max(), strict=True))
    shown = _shown_layers(analysis)
    panels = row.subplots(1, len(shown))
    for axes, (layer, _) in zip(panels, shown, strict=True):
        edges = sparse.triu(layers[layer.name])
        segments = positions[np.column_stack([edges.row, edges.col])]
        width = np.clip(12 / np.sqrt(layer.edges + 1), 0.1, 1)
        axes.add_collection(
            LineCollection(list(segments), colors="0.6", linewidths=width, zorder=0)
        )
        size = np.clip(5000 / len(positions) / len(shown), 1.5, 90)
        sizes = np.where(layers[layer.name].sum(axis=1), size, size / 5)  # small if it has no edge
        dots = axes.scatter(*positions.T, sizes, values[layer.name], cmap="RdBu_r", vmin=-1, vmax=1)
        dots.set(edgecolor="0.3", linewidth=size**0.7 / 40)
        axes.set_title(f"{_label(layer.name)}\nλ₂ = {layer.lambda2:.3g}", fontsize=9)
        axes.set_axis_off()
    row.colorbar(dots, ax=panels, shrink=0.8, ticks=[-1, 0, 1], label="Relative amplitude")
    transition = analysis.transition_coupling
    side = (
        f", {'below' if (coupling or np.inf) < transition else 'above'} the transition"
        if transition
        else ""
    )
    title = f"Fiedler vector, {_at(coupling)}{side}"
    row.suptitle(title if analysis.lambda2 else "The largest component and the rest", fontsize=11)


def _layout(analysis: Analysis) -> NDArray[np.float64]:
    """One set of positions for all layers, from the layers together."""
    import igraph

    edges = sparse.triu(mean_layer(list(analysis.multiplex.layers.values())))
    graph = igraph.Graph(edges.shape[0], np.column_stack([edges.row, edges.col]))
    if graph.vcount() <= 1000:
        return np.array(graph.layout_kamada_kawai().coords)
    start = np.random.default_rng(0).normal(0, np.sqrt(graph.vcount()) / 4, (graph.vcount(), 2))
    return np.array(graph.layout_fruchterman_reingold(seed=start.tolist()).coords)


def _shown_layers(analysis: Analysis) -> list[tuple[Layer, str]]:
    ranked = sorted(analysis.layers, key=lambda layer: (-layer.lambda2, -layer.edges))
    shown = [layer for layer in analysis.layers if layer in ranked[:_MOST_LAYERS]]
    return list(zip(shown, COLOURS, strict=False))


def _legend(axes: Axes) -> None:
    """Below the axes, where it covers no line."""
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3, fontsize=8)


def _label(name: str) -> str:
    """Short enough for a legend, which would also hide a name that starts with an underscore."""
    if name.isdecimal():
        return f"layer {name}"
    name = name if len(name) <= 24 else f"{name[:23]}…"
    return f" {name}" if name.startswith("_") else name


def _at(coupling: float | None) -> str:
    return f"w = {coupling:.3g}" if coupling else "strong coupling"
