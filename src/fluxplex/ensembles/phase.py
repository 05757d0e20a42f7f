"""What a phase diagram shows: each bin's outcomes, and typical multiplexes on each side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.grid import Grid, grids_of
from fluxplex.ensembles.labelling import couplings_of
from fluxplex.ensembles.packing import unpack
from fluxplex.ensembles.samples import Samples
from fluxplex.multiplex.analysis import Analysis, analyze
from fluxplex.multiplex.labels import TOLERANCE
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.traces import Curve, fiedler_at, gap_curve

Columns = Mapping[str, NDArray]


@dataclass(frozen=True, eq=False)
class Example:
    """One sample, analysed at the coupling that labelled it.

    Attributes:
        place: Its bin's swept parameters.
        vectors: The Fiedler vector (layers, N) by coupling, on each side of the transition.
    """

    place: NDArray[np.float64]
    analysis: Analysis
    curve: Curve
    vectors: dict[float, NDArray[np.float64]]


def bin_table(labels: Columns, settings: Mapping[str, Any]) -> dict[str, NDArray]:
    """A row a bin. Of its `count` samples, `share` are super-diffusive: `wins` and `ties`.

    `mean_index` is the mean of (λ2 - best) / best over those with a connected layer, or NaN.
    """
    grids, count = grids_of(settings), settings["per_bin"]
    best = labels["layer_lambda2"].max(axis=1)
    index = labels["lambda2"] / np.where(best > 0, best, np.nan) - 1
    is_tie = labels["label"] & (index <= TOLERANCE)

    def mean(values: NDArray) -> NDArray:
        return np.concatenate([x.diagram(labels["bin"], values).ravel() for x in grids.values()])

    share = mean(labels["label"])
    names = np.repeat([*grids], [grid.n_bins for grid in grids.values()])
    return {
        **({"ensemble": names} if "mix" in settings else {}),
        "p": labels["p"][::count],
        "share": share,
        "count": np.full(len(share), count),
        "wins": np.rint(count * mean(labels["label"] & ~is_tie)).astype(int),
        "ties": np.rint(count * mean(is_tie)).astype(int),
        "mean_index": mean(np.where(is_tie, 0, index)),
    }


def typical_samples(
    samples: Samples, labels: Columns, grid: Grid, settings: Mapping[str, Any]
) -> list[Example]:
    """For each label that occurs in `grid`, the sample with the median margin over the best layer.

    Connected layers are preferred, because only they have a transition to show.
    """
    margin = samples.gaps[:, -1] - samples.gaps[:, :-1].max(axis=1)
    connected, found = samples.gaps.all(axis=1), []
    for side in (samples.labels, ~samples.labels) & grid.holds(labels["bin"]):
        rows = np.flatnonzero(side & connected if (side & connected).any() else side)
        if len(rows):
            row = rows[np.argsort(margin[rows])[len(rows) // 2]]
            (layers,) = unpack(samples.take(np.array([row])), samples.n_nodes)
            (coupling,) = couplings_of(settings, labels["bin"][[row]])
            analysis = analyze(Multiplex.from_layers(list(layers)), coupling)
            found.append(
                Example(labels["p"][row], analysis, gap_curve(analysis), _vectors(analysis))
            )
    return found


def _vectors(analysis: Analysis) -> dict[float, NDArray[np.float64]]:
    transition = analysis.transition_coupling
    couplings = [transition / 2, transition * 4] if transition else [analysis.coupling or 1.0]
    return {w: x for w in couplings if (x := fiedler_at(analysis, w)) is not None}
