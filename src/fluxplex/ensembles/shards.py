"""Sampling a run of bins into packed multiplexes."""

from collections.abc import Callable, Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles import generators
from fluxplex.ensembles.catalogue import GENERATORS, parameter_name
from fluxplex.ensembles.generators import Graphs, Keys
from fluxplex.ensembles.grid import Grid, grids_of
from fluxplex.ensembles.own_layers import own_layers
from fluxplex.ensembles.packing import batches, pack

Own = Mapping[str, Callable[..., Any]]


def sample_bins(
    settings: Mapping[str, Any], bins: range, own: Own | None = None
) -> NDArray[np.uint8]:
    """The bins' multiplexes, packed: (samples, layers, bytes).

    Each bin has its own random stream, so the way bins are grouped never changes the data, and
    the training and test sets never share a stream. `own` holds the user's generators by their
    names in the settings, which by themselves run no code.
    """
    parts = []
    for grid in grids_of(settings).values():
        stream = (grid.n_nodes, grid.n_layers, settings["split"] == "test")
        held = np.array(bins)[grid.holds(np.array(bins))]
        seeds = (
            np.random.SeedSequence(settings["seed"], spawn_key=(*stream, i)) for i in held.tolist()
        )
        # A key for each layer of each sample, then one for what each sample's layers share.
        size = grid.per_bin * grid.n_layers
        draws = [seed.generate_state(size + grid.per_bin, np.uint64) for seed in seeds]
        states = np.array(draws, np.uint64).reshape(len(held), size + grid.per_bin)
        keys, common = states[:, :size].reshape(-1, grid.n_layers), states[:, size:].ravel()
        of_sample = held.repeat(grid.per_bin)
        for part in batches(len(keys), grid.n_nodes**2):
            parts.append(_multiplexes(grid, of_sample[part], keys[part], common[part], own or {}))
    return np.concatenate(parts)


def _multiplexes(
    grid: Grid, bins: NDArray[np.intp], keys: Keys, common: Keys, own: Own
) -> NDArray[np.uint8]:
    packed, first = [], None
    for k, layer_keys in enumerate(keys.T.copy()):
        parameters = grid.parameters(bins, k)
        layers = _layers(grid, parameters, layer_keys, common, own)
        if first is None:
            first = layers
        elif "degree_correlation" in parameters:
            ranks = (np.arange(grid.n_nodes) + 0.5) / grid.n_nodes
            scores = np.array([NormalDist().inv_cdf(rank) for rank in ranks])
            correlation = np.full(len(bins), parameters["degree_correlation"], float)
            layers = generators.align_degrees(first, layers, layer_keys, correlation, scores)
        packed.append(pack(layers, grid.directed))
    return np.stack(packed, axis=1)


def _layers(grid: Grid, given: Mapping[str, Any], keys: Keys, common: Keys, own: Own) -> Graphs:
    name = given["generator"]
    if name not in GENERATORS:
        return own_layers(name, own[name], grid, keys, given)
    named = {parameter_name(name, key): value for key, value in given.items()}
    values = {key: np.full(len(keys), named[key], float) for key in GENERATORS[name]}
    if name != "erdos_renyi" and not given.get("compiled"):
        from fluxplex.ensembles.igraph_layers import igraph_layer

        each = [
            dict(zip(values, row, strict=True)) for row in np.transpose([*values.values()]).tolist()
        ]
        return np.stack(
            [igraph_layer(name, grid.n_nodes, *x) for x in zip(keys.tolist(), each, strict=True)]
        )
    options: dict[str, Any] = {"directed": True} if grid.directed else {}
    if "overlap" in given:
        options |= {"overlap": np.full(len(keys), given["overlap"], float), "common": common}
    return getattr(generators, name)(grid.n_nodes, keys, *values.values(), **options)
