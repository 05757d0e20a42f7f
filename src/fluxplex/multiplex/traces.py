"""What the picture of an analysis shows. It is solved here, so that the figure only draws."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.layout import layout
from fluxplex.spectral import curve, modes
from fluxplex.spectral.diffusion import decay
from fluxplex.spectral.laplacian import Vector

MOST_LAYERS = 6  # as many as there are colours to tell apart
MOST_NODES = 10_000  # more make a blot, and take minutes to lay out

Curve = tuple[Vector, Vector]


@dataclass(frozen=True, eq=False)
class Traces:
    """Curves, positions and vectors.

    Attributes:
        shown: The places of the layers to draw: the fastest, then the densest.
        curve: Couplings, and λ2 at each.
        decays: The distance from consensus at `times`, by layer; under None, the multiplex's.
        positions: Of the nodes, (nodes, 2), unless they are too many.
        vectors: By coupling, the slowest mode (layers, nodes), or a mark on cut-off nodes.
    """

    shown: list[int]
    curve: Curve
    times: Vector
    decays: dict[int | None, Vector]
    positions: Vector | None
    vectors: dict[float | None, Vector]


def trace(analysis: Analysis) -> Traces:
    """Solve all that `plot_analysis` draws."""
    shown = shown_layers(analysis)
    positions, vectors = None, {}
    if len(analysis.multiplex.nodes) <= MOST_NODES:
        positions, couplings = layout(analysis.matrices), [analysis.coupling]
        if transition := analysis.transition_coupling:
            # One row of layers on each side of the transition, as in figure 1 of the paper.
            is_below = analysis.links.strength < transition
            couplings = [*couplings, None] if is_below else [transition / 2, *couplings]
        vectors = {w: x for w in couplings if (x := fiedler_at(analysis, w)) is not None}
    return Traces(shown, gap_curve(analysis), *_decays(analysis, shown), positions, vectors)


def shown_layers(analysis: Analysis) -> list[int]:
    layers = analysis.layers
    ranked = sorted(range(len(layers)), key=lambda i: (-layers[i].lambda2, -layers[i].edges))
    return sorted(ranked[:MOST_LAYERS])


def gap_curve(analysis: Analysis) -> Curve:
    """λ2 against the coupling: a bound close enough to draw, or if directed the solved points."""
    marks = analysis.transition_coupling, analysis.onset_coupling, analysis.coupling
    marked = [*(coupling for coupling in marks if coupling), *analysis.sweep]
    if not analysis.lambda2:
        couplings = np.union1d([0.01, 100], marked)
        return couplings, np.zeros(len(couplings))
    if not analysis.directed:
        return curve.gap_curve(analysis.matrices, analysis.links, marked)
    points = {coupling: outcome.lambda2 for coupling, outcome in analysis.sweep.items()}
    if analysis.coupling:
        points[analysis.coupling] = analysis.lambda2
    if analysis.scan:
        points |= zip(analysis.scan.couplings, analysis.scan.values, strict=True)
    couplings, values = np.reshape(sorted(points.items()), (-1, 2)).T
    return couplings, values


def fiedler_at(analysis: Analysis, coupling: float | None) -> Vector | None:
    """The slowest mode's real part, (layers, nodes). If λ2 is 0, -1 marks the cut-off nodes."""
    if not analysis.lambda2:
        outside = set(analysis.cut_off)
        marks = [-1.0 if node in outside else 1.0 for node in analysis.multiplex.nodes]
        return np.tile(marks, (len(analysis.layers), 1))
    vector = None
    if coupling == analysis.coupling:
        vector = analysis.fiedler_vector
    else:
        with suppress(InputError):  # which costs the picture a row, and the report nothing
            vector = modes.slowest_mode(analysis.matrices, analysis.links.at(coupling)).vector
    return None if vector is None else vector.real


def _decays(analysis: Analysis, shown: list[int]) -> tuple[Vector, dict[int | None, Vector]]:
    layers, size = analysis.matrices, len(analysis.multiplex.nodes)
    start = np.random.default_rng(0).standard_normal((len(layers), size))
    rate = analysis.lambda2 or (sum(x.sum() for x in layers) or 1) / len(layers) / size / 10
    times, alone = np.linspace(0, 8 / rate, 100), analysis.links.at(None)
    curves: dict[int | None, Vector | None] = {
        place: decay([layers[place]], alone, start[:1], times)
        for place in shown
        if layers[place].nnz
    }
    if any(layer.nnz for layer in layers):
        links = analysis.links
        if links.strength > 1e10 * max(layer.data.max(initial=0) for layer in layers):
            links, start = alone, np.broadcast_to(start[0], start.shape)  # the copies move as one
        curves[None] = decay(layers, links, start, times)
    return times, {place: curve for place, curve in curves.items() if curve is not None}
