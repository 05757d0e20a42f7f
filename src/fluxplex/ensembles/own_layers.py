"""Layers from a user's own generator, `function(n_nodes, rng, **parameters)`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.generators import Graphs, Keys
from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.packing import check_simple
from fluxplex.errors import InputError


def own_layers(
    name: str, function: Callable[..., Any], grid: Grid, keys: Keys, given: Mapping[str, Any]
) -> Graphs:
    """A graph for each key. Its nodes are shuffled, so that the layers are independent."""
    n, taken = grid.n_nodes, list(inspect.signature(function).parameters)[2:]
    layers = np.empty((len(keys), n, n), bool)
    for k, key in enumerate(keys.tolist()):
        values = {x: given[x] for x in taken if x in given}
        values |= {
            x: value[k].item() for x, value in values.items() if isinstance(value, np.ndarray)
        }
        rng = np.random.default_rng(key)
        matrix = _as_matrix(function(n, rng, **values))
        try:
            if matrix.shape != (n, n):
                raise InputError(
                    f"it must return a graph of {n} nodes, not the shape {matrix.shape}"
                )
            check_simple(matrix[None, None], grid.directed)
        except InputError as error:
            raise InputError(f"{name}, with {values}: {error}") from None
        order = rng.permutation(n)
        layers[k] = matrix[order][:, order]
    return layers


def _as_matrix(graph: Any) -> NDArray:
    """Of an array, a sparse array, or a graph of networkx or igraph."""
    if hasattr(graph, "get_adjacency"):
        return np.array(graph.get_adjacency().data)
    if hasattr(graph, "adjacency"):
        place = {node: k for k, node in enumerate(graph)}
        matrix = np.zeros((len(place), len(place)), bool)
        for node, neighbours in graph.adjacency():
            matrix[place[node], [place[other] for other in neighbours]] = True
        return matrix
    return graph.toarray() if hasattr(graph, "toarray") else np.asarray(graph)
