"""The picture of one multiplex: λ2(w), simulated diffusion, the Fiedler vector, the bottleneck."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.output.drawing import GREY, draw_links, label, node_size
from fluxplex.multiplex.output.null_figure import draw_null
from fluxplex.multiplex.output.why_figure import draw_why
from fluxplex.multiplex.traces import MOST_LAYERS, Curve, Traces, shown_layers
from fluxplex.report.style import COLOURS, figure, plain_ticks
from fluxplex.spectral.connectivity import has_edge


def plot_analysis(
    analysis: Analysis, traces: Traces, path: str | Path, with_null: bool = False
) -> None:
    """Save the whole picture, in the format of `path`'s suffix; `with_null`, the null test too."""
    heights = [4.6, *[2.9 if len(analysis.layers) < 5 else 2.3] * len(traces.vectors)]
    test = analysis.null_test if with_null else None
    heights += [4.2] * _shows_why(analysis) + [3] * bool(test)
    with figure(path, 11, sum(heights) + 0.3) as canvas:
        shown = f"; the {MOST_LAYERS} fastest or densest are drawn"
        canvas.suptitle(
            f"Verdict: {analysis.verdict} ({len(analysis.multiplex.nodes):,} nodes, "
            f"{len(analysis.layers)} {'directed ' * analysis.directed}layers"
            f"{shown * (len(analysis.layers) > MOST_LAYERS)})"
        )
        top, *rows = canvas.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        left, right = top.subplots(1, 2)
        draw_gap_curve(left, analysis, traces.curve)
        _draw_decay(right, analysis, traces)
        for row, coupling in zip(rows, traces.vectors, strict=False):
            _draw_layers(row, analysis, traces, coupling)
        if _shows_why(analysis):
            draw_why(rows[len(traces.vectors)], analysis, traces.positions)
        if test:
            draw_null(rows[-1].subplots(), test)


def caption(analysis: Analysis, traces: Traces) -> str:
    """How to read the picture."""
    text = (
        "Top left: λ2, the rate at which diffusion settles, against the coupling. Where the black "
        "curve is above every layer's line, the multiplex super-diffuses. Top right: diffusion "
        "simulated from random values; steeper is faster."
    )
    if traces.vectors and analysis.lambda2:
        text += " Below: the slowest mode in each layer. Red and blue nodes are last to even out."
    elif traces.vectors:
        text += " Below: each layer, with the nodes that are cut off in blue."
    if _shows_why(analysis):
        text += " Bottom: the nodes that carry that mode, and the links and layers that set λ2."
    return text


def draw_gap_curve(axes: Axes, analysis: Analysis, curve: Curve) -> None:
    """`traces.gap_curve` against the layers' gaps, with the transition, onset and peak marked."""
    limit, is_sparse = (
        analysis.limit.lambda2,
        analysis.directed and analysis.lambda2 and not analysis.scan,
    )
    axes.plot(*curve, "o" if is_sparse else "-", color="black", linewidth=2, label="multiplex")
    axes.axhline(limit, color="black", linestyle="--", linewidth=0.8, label="its limit")
    for place, colour in zip(shown_layers(analysis), COLOURS, strict=False):
        if (layer := analysis.layers[place]).lambda2:
            axes.axhline(layer.lambda2, color=colour, label=label(layer.name))
    if count := sum(not layer.lambda2 for layer in analysis.layers):
        text = f"{count} disconnected layer{'s' * (count > 1)}"
        axes.axhline(0, color=GREY, linewidth=3, alpha=0.5, label=text)
    marks = {
        "transition": (analysis.transition_coupling, ":"),
        "onset": (analysis.onset_coupling, "-."),
        "chosen": (analysis.coupling, "-"),
    }
    for name, (coupling, style) in marks.items():
        if coupling:
            text = f"{name}, w = {coupling:.3g}"
            axes.axvline(coupling, color=GREY, linestyle=style, linewidth=1.2, label=text)
    if peak := analysis.best_coupling:
        text = f"peak, w = {peak:.3g}"
        axes.plot([peak], [analysis.best_lambda2 or 0], "k*", markersize=13, mfc="gold", label=text)
    if swept := [(w, outcome.lambda2) for w, outcome in analysis.sweep.items()]:
        axes.plot(*np.transpose(swept), "ko", markersize=4, mfc="white", label="sweep")
    axes.set(xscale="log", xlabel="Coupling w", ylabel="λ₂", title="Speed of diffusion")
    if not limit:
        axes.set_ylim(-0.05, 1)
    plain_ticks(axes.xaxis)
    _legend(axes)


def _shows_why(analysis: Analysis) -> bool:
    return bool(analysis.bottleneck and analysis.bottleneck.coupling_share < 1 - 1e-6)


def _draw_decay(axes: Axes, analysis: Analysis, traces: Traces) -> None:
    times, rate = traces.times, analysis.lambda2
    axes.set_title(f"Simulated diffusion, {_at(analysis.coupling)}")
    if (curve := traces.decays.get(None)) is None:
        reason = "too large and too stiff to simulate" if analysis.directed else "no edges"
        axes.text(0.5, 0.5, reason.capitalize(), ha="center", color=GREY)
        axes.set_axis_off()
        return
    for place, colour in zip(traces.shown, COLOURS, strict=False):
        if place in traces.decays:
            name = label(analysis.layers[place].name)
            axes.plot(times, traces.decays[place], color=colour, label=name)
    axes.plot(times, curve, color="black", linewidth=2, label="multiplex")
    if rate:
        slope, half = curve[-1] * np.exp(rate * (times[-1] - times)), len(times) // 2
        axes.plot(times[half:], slope[half:], "k", linewidth=7, alpha=0.15, label="slope −λ₂")
    axes.set(yscale="log", ylim=(max(curve.min(), 1e-9) / 3, 1.5 * curve.max()), xlabel="Time")
    axes.set(ylabel="Distance from consensus, relative")
    axes.locator_params("x", nbins=5)
    plain_ticks(axes.yaxis)
    _legend(axes)


def _draw_layers(
    row: FigureBase, analysis: Analysis, traces: Traces, coupling: float | None
) -> None:
    positions = traces.positions
    assert positions is not None
    vector = traces.vectors[coupling] / abs(traces.vectors[coupling]).max()
    panels, size = row.subplots(1, len(traces.shown)), node_size(len(positions) * len(traces.shown))
    for axes, place in zip(panels, traces.shown, strict=True):
        layer, matrix = analysis.layers[place], analysis.matrices[place]
        draw_links(axes, positions, np.array(matrix.tocoo().coords), layer.directed)
        sizes = np.where(has_edge(matrix), size, size / 5 * (analysis.links.copies == "all"))
        dots = axes.scatter(*positions.T, sizes, vector[place], cmap="RdBu_r", vmin=-1, vmax=1)
        dots.set(edgecolor="0.3", linewidth=size**0.7 / 40 * (sizes > 0))
        axes.set_title(f"{label(layer.name)}\nλ₂ = {layer.lambda2:.3g}", fontsize=9)
        axes.set_axis_off()
    if not analysis.lambda2:
        row.suptitle("The nodes that are cut off, in blue", fontsize=11)
        return
    row.colorbar(dots, ax=panels, shrink=0.8, ticks=[-1, 0, 1], label="Relative amplitude")
    title = f"Fiedler vector, {_at(coupling)}"
    if transition := analysis.transition_coupling:
        title += f", {'below' if (coupling or np.inf) < transition else 'above'} the transition"
    if coupling == analysis.coupling and analysis.mode and analysis.mode.multiplicity > 1:
        title += f" (one of {analysis.mode.multiplicity:,})"
    row.suptitle(title, fontsize=11)


def _legend(axes: Axes) -> None:
    """Below the axes, where it covers no line."""
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3, fontsize=8)


def _at(coupling: float | None) -> str:
    return f"w = {coupling:.3g}" if coupling else "strong coupling"
