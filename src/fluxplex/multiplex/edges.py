"""One layer's edges: taken from a matrix or a graph, and merged into an adjacency matrix."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError


class Edges(NamedTuple):
    """Edges as they were given, with any repeats and loops. The ends are node numbers."""

    source: NDArray[np.integer]
    target: NDArray[np.integer]
    weight: NDArray[np.float64]

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> "Edges":
        return Edges(self.source[rows], self.target[rows], self.weight[rows])


def numbered(names: Iterable[str], numbers: dict[str, int]) -> NDArray[np.int32]:
    """The number of each name, where new names are added to `numbers`."""
    return np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.int32)


def invalid_weights(weights: NDArray[np.float64]) -> NDArray[np.intp]:
    """The places of negative, infinite and NaN weights."""
    return np.flatnonzero(~np.isfinite(weights) | (weights < 0))


def edges_of(layer: Any, where: str, nodes: dict[str, int]) -> Edges:
    """The edges of a matrix, an igraph graph or a networkx graph, whose nodes join `nodes`."""
    try:
        if hasattr(layer, "get_edgelist"):
            names, edges = _from_igraph(layer)
        elif hasattr(layer, "is_multigraph"):
            names, edges = _from_networkx(layer)
        else:
            names, edges = _from_matrix(layer, len(nodes))
    except (TypeError, ValueError) as error:
        raise InputError(f"{where}: {error}") from error
    names = [str(name) for name in names]
    if len(set(names)) < len(names):
        raise InputError(f"{where}: two nodes are called {Counter(names).most_common(1)[0][0]!r}")
    if len(invalid := invalid_weights(edges.weight)):
        source, target, weight = (column[invalid[0]] for column in edges)
        raise InputError(
            f"{where}: the edge from {names[source]} to {names[target]} has the weight {weight:g}; "
            "weights must be finite and not negative"
        )
    numbers = numbered(names, nodes)
    return Edges(numbers[edges.source], numbers[edges.target], edges.weight)


def _from_igraph(graph: Any) -> tuple[Iterable[object], Edges]:
    names = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else [1] * graph.ecount()
    source, target = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    return names, Edges(source, target, np.array([1 if w is None else w for w in weights], float))


def _from_networkx(graph: Any) -> tuple[Iterable[object], Edges]:
    number = {node: place for place, node in enumerate(graph)}
    rows = [(number[a], number[b], w) for a, b, w in graph.edges(data="weight", default=1)]
    source, target, weight = np.array(rows, float).reshape(-1, 3).T
    return number, Edges(source.astype(int), target.astype(int), weight)


def _from_matrix(layer: Any, known: int) -> tuple[Iterable[object], Edges]:
    matrix = layer if sparse.issparse(layer) else np.asarray(layer, float)
    size = known or max(matrix.shape, default=0)
    if matrix.shape != (size, size):
        raise ValueError(f"expected a {size} x {size} matrix or a graph, not shape {matrix.shape}")
    matrix = sparse.csr_array(matrix, dtype=float).tocoo()  # by way of CSR, which adds up repeats
    # A symmetric matrix lists each edge twice, which is no repeat to report.
    once = matrix.row <= matrix.col if (matrix != matrix.T).nnz == 0 else slice(None)
    return range(size), Edges(matrix.row[once], matrix.col[once], matrix.data[once])


def adjacency_of(edges: Edges, size: int, changes: Counter[str]) -> sparse.csr_array:
    """The undirected graph of `edges`. What is dropped or merged is tallied in `changes`."""
    loops, void = edges.source == edges.target, edges.weight == 0
    source, target, weight = edges.take(~loops & ~void)
    pairs = np.minimum(source, target).astype(np.int64) * size + np.maximum(source, target)
    order = np.argsort(pairs)
    pairs, weight = pairs[order], weight[order]
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    largest = np.maximum.reduceat(weight, firsts)
    changes.update(
        {
            "self-loops dropped": loops.sum(),
            "edges of weight 0 dropped": (void & ~loops).sum(),
            "repeated or reversed edges merged": len(pairs) - len(firsts),
            "merged edges whose weights differed (the largest is kept)": (
                largest > np.minimum.reduceat(weight, firsts)
            ).sum(),
        }
    )
    low, high = (end.astype(np.int32) for end in np.divmod(pairs[firsts], size))
    upper = sparse.csr_array((largest, (low, high)), shape=(size, size))
    return upper + upper.T
