"""The table of labels for a run of bins."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.gaps import unchecked_gaps
from fluxplex.ensembles.grid import Grid, grids_of
from fluxplex.ensembles.packing import batches, unpack
from fluxplex.multiplex.labels import superdiffusive


def label_bins(
    packed: NDArray[np.uint8], settings: Mapping[str, Any], bins: range
) -> dict[str, NDArray]:
    """Columns with a row a sample.

    `p`, the swept parameters, is (samples, axes). `edges`, `layer_min_degree` and `layer_lambda2`
    are (samples, layers). `min_degree` is the mean layer's, and `lambda2` the multiplex's. With
    direction, the edges are arcs and the degrees out-degrees. Three layers add `duplex_label`,
    the labels of layers 1 and 2 alone, 1 and 3, and 2 and 3.
    """
    grids, sample_bins = grids_of(settings).values(), np.repeat(bins, settings["per_bin"])
    centres = np.concatenate([grid.centres(sample_bins[grid.holds(sample_bins)]) for grid in grids])
    grid, *_ = grids  # those of a mix have one size, and neither direction nor a swept coupling
    couplings = couplings_of(settings, sample_bins)

    def measure(part: slice) -> dict[str, NDArray]:
        adjacency = unpack(packed[part], grid.n_nodes)
        gaps = unchecked_gaps(adjacency, couplings[part], grid.directed)
        degrees = adjacency.view(np.uint8).sum(axis=2 + grid.directed, dtype=np.uint16)
        duplexes = (
            superdiffusive(
                unchecked_gaps(
                    adjacency.take(pair, 1), couplings[part], grid.directed, gaps[:, pair]
                )
            )
            for pair in combinations(range(3), 2)
        )
        return {
            "edges": degrees.sum(axis=2, dtype=np.int32) // (1 if grid.directed else 2),
            "layer_min_degree": degrees.min(axis=2),
            "min_degree": degrees.mean(axis=1).min(axis=1),
            "layer_lambda2": gaps[:, :-1],
            "lambda2": gaps[:, -1],
            "label": superdiffusive(gaps),
        } | ({"duplex_label": np.stack([*duplexes], axis=1)} if grid.n_layers == 3 else {})

    parts = [measure(part) for part in batches(len(packed), grid.n_layers * grid.n_nodes**2)]
    measured = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return {"bin": sample_bins, "p": centres, **measured}


def couplings_of(settings: Mapping[str, Any], bins: NDArray[np.intp]) -> NDArray[np.float64]:
    """The coupling that labels the samples of each bin. Infinity is the strong-coupling limit."""
    if "coupling" in settings.get("shared", ()):
        return Grid.of(settings).parameters(bins)["coupling"]
    return np.full(len(bins), float(settings.get("coupling", math.inf)))
