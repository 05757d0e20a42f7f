"""The generators of layers that the config can name, each with one swept parameter."""

import random
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.sampling import erdos_renyi

if TYPE_CHECKING:
    import igraph


def draw_layers(
    generator: Mapping[str, Any], n_nodes: int, values: NDArray, keys: NDArray[np.unsignedinteger]
) -> NDArray[np.bool_]:
    """A graph for each value of the swept parameter and each key: (graphs, n_nodes, n_nodes)."""
    if generator["generator"] == "erdos_renyi":
        return erdos_renyi(n_nodes, np.ascontiguousarray(values), np.ascontiguousarray(keys))
    import igraph

    layers = np.zeros((len(keys), n_nodes, n_nodes), bool)
    try:
        for layer, value, key in zip(layers, values.tolist(), keys.tolist(), strict=True):
            rng = random.Random(key)
            igraph.set_random_number_generator(rng)
            edges = np.array(_graph(generator, n_nodes, value, rng).get_edgelist(), int)
            # igraph numbers nodes by age, block or position. Shuffled, the layers are independent.
            ends = np.array(rng.sample(range(n_nodes), n_nodes))[edges.reshape(-1, 2)]
            layer[ends[:, 0], ends[:, 1]] = layer[ends[:, 1], ends[:, 0]] = True
    finally:
        igraph.set_random_number_generator(random)
    return layers


def _graph(
    generator: Mapping[str, Any], n_nodes: int, value: float, rng: random.Random
) -> "igraph.Graph":
    from igraph import Graph

    match generator["generator"]:
        case "barabasi_albert":  # each node rounds a fractional number of edges at random
            return Graph.Barabasi(n_nodes, [int(value + rng.random()) for _ in range(n_nodes)])
        case "watts_strogatz":
            return Graph.Watts_Strogatz(1, n_nodes, generator["neighbours"], value)
        case "stochastic_block":
            blocks = generator["blocks"]
            preference = np.where(np.eye(blocks), generator["within"], value)
            sizes = [len(block) for block in np.array_split(range(n_nodes), blocks)]
            return Graph.SBM(preference.tolist(), sizes)
        case _:
            return Graph.GRG(n_nodes, value)
