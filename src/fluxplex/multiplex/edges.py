"""One layer's edges: taken from a matrix or a graph, and merged into an adjacency matrix."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError

# What a file or an object says of an edge's direction.
UNSAID, ARC, BOTH_WAYS = 0, 1, 2

_MUTUAL = 0.02  # the share of rows listed both ways from which that is taken for no accident
_ROUNDING = 1e-12  # a computed matrix, such as one of correlations, is only this symmetric


class Edges(NamedTuple):
    """Edges as they were given, with any repeats and loops. The ends are node numbers.

    `direction` is `UNSAID`, `ARC` or `BOTH_WAYS`: one for all edges, or one for each.
    """

    source: NDArray[np.integer]
    target: NDArray[np.integer]
    weight: NDArray[np.float64]
    direction: NDArray[np.integer] | int = UNSAID

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | slice) -> "Edges":
        return Edges(*(np.broadcast_to(column, len(self.source))[rows] for column in self))

    def arcs(self, directed: bool | None) -> NDArray[np.bool_]:
        """Which edges run one way: those declared so; if `directed` the unsaid too, if not none."""
        direction = np.broadcast_to(self.direction, len(self.source))
        if directed is None:
            return direction == ARC
        return (direction != BOTH_WAYS) & bool(directed)


def joined(parts: Iterable[Edges]) -> Edges:
    """Several lists of edges as one."""
    columns = zip(*(part.take(slice(None)) for part in parts), strict=True)
    return Edges(*map(np.concatenate, columns))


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
        source, target, weight = (column[invalid[0]] for column in edges[:3])
        raise InputError(
            f"{where}: the edge from {names[source]} to {names[target]} has the weight {weight:g}; "
            "weights must be finite and not negative"
        )
    numbers = numbered(names, nodes)
    return Edges(numbers[edges.source], numbers[edges.target], *edges[2:])


def _from_igraph(graph: Any) -> tuple[Iterable[object], Edges]:
    names = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else [1] * graph.ecount()
    source, target = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    weight = np.array([1 if w is None else w for w in weights], float)
    return names, Edges(source, target, weight, ARC if graph.is_directed() else BOTH_WAYS)


def _from_networkx(graph: Any) -> tuple[Iterable[object], Edges]:
    number = {node: place for place, node in enumerate(graph)}
    rows = [(number[a], number[b], w) for a, b, w in graph.edges(data="weight", default=1)]
    source, target, weight = np.array(rows, float).reshape(-1, 3).T
    direction = ARC if graph.is_directed() else BOTH_WAYS
    return number, Edges(source.astype(int), target.astype(int), weight, direction)


def _from_matrix(layer: Any, known: int) -> tuple[Iterable[object], Edges]:
    matrix = layer if sparse.issparse(layer) else np.asarray(layer, float)
    size = known or max(matrix.shape, default=0)
    if matrix.shape != (size, size):
        raise ValueError(f"expected a {size} x {size} matrix or a graph, not shape {matrix.shape}")
    matrix = sparse.csr_array(matrix, dtype=float).tocoo()  # by way of CSR, which adds up repeats
    edges = Edges(matrix.row, matrix.col, matrix.data, ARC)
    if (abs(matrix - matrix.T) > _ROUNDING * abs(matrix)).nnz or len(invalid_weights(matrix.data)):
        return range(size), edges
    # A symmetric matrix lists each edge twice, which is no repeat to report.
    return range(size), edges.take(matrix.row <= matrix.col)._replace(direction=BOTH_WAYS)


def adjacency_of(
    edges: Edges, size: int, changes: Counter[str], directed: bool | None = None
) -> sparse.csr_array:
    """The matrix whose entry (i, j) is the weight from i to j; of repeats, the largest.

    What is dropped or merged is tallied in `changes`. `directed` is as for `Edges.arcs`.
    """
    loops, void = edges.source == edges.target, edges.weight == 0
    changes["self-loops dropped"] += loops.sum()
    changes["edges of weight 0 dropped"] += (void & ~loops).sum()
    kept, is_arc = ~loops & ~void, edges.arcs(directed)
    source, target, weight, _ = edges.take(kept & ~is_arc)
    ends = np.minimum(source, target), np.maximum(source, target)
    upper = _merged(Edges(*ends, weight), size, changes, "repeated or reversed edges merged")
    if not is_arc.any():
        return upper + upper.T
    arcs = _merged(edges.take(kept & is_arc), size, changes, "repeated arcs merged")
    return arcs.maximum(upper + upper.T)


def looks_directed(edges: Edges, size: int) -> bool:
    """Whether edges that declare nothing list some pairs both ways, but not all pairs alike."""
    unsaid = edges.take(edges.arcs(True) & ~edges.arcs(None) & (edges.source != edges.target))
    listed = sparse.csr_array((unsaid.weight, (unsaid.source, unsaid.target)), shape=(size, size))
    reverse = listed.T.tocsr()
    mutual = listed.astype(bool).multiply(reverse.astype(bool)).nnz
    return mutual > _MUTUAL * listed.nnz and (listed != reverse).nnz > 0


def _merged(edges: Edges, size: int, changes: Counter[str], change: str) -> sparse.csr_array:
    pairs = edges.source.astype(np.int64) * size + edges.target
    order = np.argsort(pairs)
    pairs, weight = pairs[order], edges.weight[order]
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    largest = np.maximum.reduceat(weight, firsts)
    changes[change] += len(pairs) - len(firsts)
    differed = largest > np.minimum.reduceat(weight, firsts)
    changes["merged edges whose weights differed (the largest is kept)"] += differed.sum()
    ends = tuple(end.astype(np.int32) for end in np.divmod(pairs[firsts], size))
    return sparse.csr_array((largest, ends), shape=(size, size))
