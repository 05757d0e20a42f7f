"""Sampling a run of bins into packed multiplexes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.generators import draw_layers
from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.packing import batches, pack


def sample_bins(settings: Mapping[str, Any], bins: range) -> NDArray[np.uint8]:
    """The bins' multiplexes, packed: (samples, layers, bytes).

    Each bin has its own random stream, so the way bins are grouped never changes the data, and
    the training and test sets never share a stream.
    """
    grid = Grid.of(settings)
    stream = (grid.n_nodes, grid.n_layers, settings["split"] == "test")
    seeds = (np.random.SeedSequence(settings["seed"], spawn_key=(*stream, i)) for i in bins)
    draws = [seed.generate_state(grid.per_bin * grid.n_layers, np.uint64) for seed in seeds]
    keys = np.concatenate(draws).reshape(-1, grid.n_layers)
    values = grid.centres(np.repeat(bins, grid.per_bin))

    def draw(part: slice) -> NDArray[np.uint8]:
        layers = [
            pack(draw_layers(generator, grid.n_nodes, values[part, k], keys[part, k]))
            for k, generator in enumerate(grid.generators)
        ]
        return np.stack(layers, axis=1)

    return np.concatenate([draw(part) for part in batches(len(keys), grid.n_nodes**2)])
