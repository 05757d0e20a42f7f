"""The links whose loss makes λ2 0, and the nodes that each cuts off."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import depth_first_order

from fluxplex.multiplex.advice.problem import Options
from fluxplex.spectral.connectivity import closed_components, components

Counts = NDArray[np.intp]
Nodes = Callable[[int, int], NDArray[np.intp]]  # of a link's row, the first so many


def cut_off_counts(links: Options, directed: NDArray[np.bool_], size: int) -> tuple[Counts, Nodes]:
    """How many nodes each link of a connected multiplex cuts off, and a function that lists them.

    The flow ends in the one closed component. Inside it, a link cuts only if it is an undirected
    bridge; then the smaller side counts. Outside, it cuts off the nodes whose every way in uses it.
    """
    is_edge = ~directed[links.layer]
    tails = np.concatenate([links.source, links.target[is_edge]])
    heads = np.concatenate([links.target, links.source[is_edge]])
    arcs = sparse.csr_array((np.ones(len(tails)), (tails, heads)), (size, size))
    labels = components(arcs)
    is_inside = closed_components(arcs, labels)[labels]
    root = int(heads[is_inside[heads]][0])

    counts, below = np.zeros(links.size, np.intp), np.full(links.size, -1)
    is_within, trees = is_inside[links.source], {}
    if (is_edge & is_within).any():
        trees[True], below[is_within] = _bridges(links.take(is_within), size, root)
        cuts = is_edge & (below >= 0)
        sizes = trees[True].sizes[below[cuts]]
        counts[cuts] = np.minimum(sizes, trees[True].sizes[root] - sizes)
    if not is_within.all():
        trees[False] = _dominators(links.take(~is_within), is_edge[~is_within], is_inside)
        below[~is_within] = size + 1 + np.arange((~is_within).sum())
        counts[~is_within] = trees[False].sizes[size + 1 :]

    def nodes(row: int, most: int) -> NDArray[np.intp]:
        tree, vertex = trees[bool(is_within[row])], below[row]
        start, stop = tree.firsts[vertex], tree.firsts[vertex] + tree.sizes[vertex]
        if tree.sizes[vertex] == counts[row]:
            return tree.nodes[start:stop][:most]
        return np.concatenate([tree.nodes[:start][:most], tree.nodes[stop:][:most]])[:most]

    return counts, nodes


class _Tree:
    """A rooted tree in depth-first `order`, whose vertices below `real` are nodes.

    Attributes:
        places, ends: Where each vertex's subtree begins and ends in the order.
        nodes, firsts, sizes: The nodes in that order, and where and how many each subtree's are.
    """

    def __init__(self, order: NDArray, parent: NDArray, real: int) -> None:
        self.nodes, self.places = order[order < real], np.zeros(len(parent), np.intp)
        self.places[order] = np.arange(len(order))
        spans, parents = [1] * len(parent), parent.tolist()
        for vertex in order[:0:-1].tolist():
            spans[parents[vertex]] += spans[vertex]
        self.ends = self.places + spans
        seen = np.concatenate([[0], np.cumsum(order < real)])
        self.sizes = np.zeros(len(parent), np.intp)
        self.sizes[order] = seen[self.ends[order]] - seen[:-1]
        self.firsts = seen[self.places]


def _bridges(links: Options, size: int, root: int) -> tuple[_Tree, Counts]:
    """A depth-first tree, and for each link the vertex below it if it is a bridge, or else -1.

    Every other link joins a vertex to an ancestor, and covers the tree's links between them.
    """
    ends = (
        np.concatenate([links.source, links.target]),
        np.concatenate([links.target, links.source]),
    )
    graph = sparse.csr_array((np.ones(2 * links.size), ends), (size, size))
    order, parent = depth_first_order(graph, root)
    tree = _Tree(order, parent, size)
    low, high = np.sort([tree.places[links.source], tree.places[links.target]], axis=0)
    balance = np.bincount(high, minlength=len(order)) - np.bincount(low, minlength=len(order))
    total, below = np.concatenate([[0], balance.cumsum()]), order[high]
    leaving = total[tree.ends[below]] - total[high]  # the links that leave the subtree
    return tree, np.where((leaving == 1) & (parent[below] == order[low]), below, -1)


def _dominators(links: Options, is_edge: NDArray[np.bool_], is_inside: NDArray[np.bool_]) -> _Tree:
    """Walking back from the closed component, with a vertex in the middle of each link."""
    import igraph

    size = len(is_inside)
    middle, target = (
        size + 1 + np.arange(links.size),
        np.where(is_inside[links.target], size, links.target),
    )
    steps = [(target, middle), (middle, links.source)]
    steps += [(links.source[is_edge], middle[is_edge]), (middle[is_edge], target[is_edge])]
    count = size + 1 + links.size
    graph = igraph.Graph(count, np.concatenate(steps, axis=1).T.tolist(), directed=True)
    parent = np.nan_to_num(graph.dominator(size), nan=-1).astype(np.intp)
    child = np.flatnonzero(parent >= 0)
    down = sparse.csr_array((np.ones(len(child)), (parent[child], child)), (count, count))
    return _Tree(depth_first_order(down, size)[0], parent, size)
