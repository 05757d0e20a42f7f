"""The table of labels for a run of bins."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.gaps import unchecked_gaps
from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.packing import batches, unpack
from fluxplex.multiplex.labels import superdiffusive


def label_bins(
    packed: NDArray[np.uint8], settings: Mapping[str, Any], bins: range
) -> dict[str, NDArray]:
    """Columns with a row a sample.

    `p`, `edges`, `layer_min_degree` and `layer_lambda2` are (samples, layers). `min_degree` is
    the mean layer's, and `lambda2` the multiplex's.
    """
    grid = Grid.of(settings)
    coupling = settings.get("coupling", math.inf)

    def measure(part: slice) -> dict[str, NDArray]:
        adjacency = unpack(packed[part], grid.n_nodes)
        gaps = unchecked_gaps(adjacency, coupling)
        degrees = adjacency.view(np.uint8).sum(axis=2, dtype=np.uint16)
        return {
            "edges": degrees.sum(axis=2, dtype=np.int32) // 2,
            "layer_min_degree": degrees.min(axis=2),
            "min_degree": degrees.mean(axis=1).min(axis=1),
            "layer_lambda2": gaps[:, :-1],
            "lambda2": gaps[:, -1],
            "label": superdiffusive(gaps),
        }

    parts = [measure(part) for part in batches(len(packed), grid.n_layers * grid.n_nodes**2)]
    sample_bins = np.repeat(bins, grid.per_bin)
    measured = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return {"bin": sample_bins, "p": grid.centres(sample_bins), **measured}
