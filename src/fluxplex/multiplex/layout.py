"""Where to draw a multiplex's nodes."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.spectral.connectivity import Layers, sum_of


def layout(layers: Layers) -> NDArray[np.float64]:
    """One set of positions (nodes, 2) for all layers, from the layers together."""
    import igraph

    together = sum_of(layers)
    edges = sparse.triu(together + together.T)
    graph = igraph.Graph(edges.shape[0], np.column_stack([edges.row, edges.col]))
    if graph.vcount() <= 1000:
        return np.array(graph.layout_kamada_kawai().coords)
    start = np.random.default_rng(0).normal(0, np.sqrt(graph.vcount()) / 4, (graph.vcount(), 2))
    return np.array(graph.layout_fruchterman_reingold(seed=start.tolist()).coords)
