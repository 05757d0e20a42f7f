"""Layers as igraph draws them: those of stored data sets, and those with `compiled: false`."""

import random
from collections.abc import Mapping
from typing import Any

import igraph
import numpy as np
from igraph import Graph
from numpy.typing import NDArray


def igraph_layer(
    generator: str, n_nodes: int, key: int, parameters: Mapping[str, Any]
) -> NDArray[np.bool_]:
    """(n_nodes, n_nodes). The parameters are those of the same name in `generators.py`."""
    rng, layer = random.Random(key), np.zeros((n_nodes, n_nodes), bool)
    igraph.set_random_number_generator(rng)
    try:
        edges = np.array(_graph(generator, n_nodes, parameters, rng).get_edgelist(), int)
    finally:
        igraph.set_random_number_generator(random)
    # igraph numbers nodes by age, block or position. Shuffled, the layers are independent.
    ends = np.array(rng.sample(range(n_nodes), n_nodes))[edges.reshape(-1, 2)]
    layer[ends[:, 0], ends[:, 1]] = layer[ends[:, 1], ends[:, 0]] = True
    return layer


def _graph(generator: str, n_nodes: int, given: Mapping[str, Any], rng: random.Random) -> Graph:
    match generator:
        case "barabasi_albert":
            return Graph.Barabasi(n_nodes, [int(given["m"] + rng.random()) for _ in range(n_nodes)])
        case "watts_strogatz":
            return Graph.Watts_Strogatz(1, n_nodes, round(given["neighbours"]), given["rewiring"])
        case "stochastic_block":
            blocks = round(given["blocks"])
            preference = np.where(np.eye(blocks), given["within"], given["between"])
            sizes = [len(block) for block in np.array_split(range(n_nodes), blocks)]
            return Graph.SBM(preference.tolist(), sizes)
        case _:
            return Graph.GRG(n_nodes, given["radius"])
