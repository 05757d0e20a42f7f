"""The sets of nodes that every layer connects by itself (mutually connected components)."""

import heapq
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.spectral.connectivity import Layers, components

Groups = NDArray[np.int32]

_WHOLE_PASSES = 4  # most networks settle within these


def common_components(layers: Layers) -> Groups:
    """Each node's group, numbered from 0. Within a group every layer is strongly connected.

    Groups are split by each layer's components until none splits further. One split can set off
    the next, all along a chain, and a pass over all edges for each would be quadratic. So later
    passes alternate with searches that start where the last splits were.
    """
    arcs = [layer.tocoo() for layer in layers]
    groups = np.zeros(layers[0].shape[0], np.int32)
    for passes in count(1):
        before = groups
        for layer in arcs:
            inside = groups[layer.row] == groups[layer.col]
            ends = layer.row[inside], layer.col[inside]
            groups = components(sparse.csr_array((layer.data[inside], ends), layer.shape))
        if groups.max() + 1 == len(np.unique(before)):
            break
        if passes >= _WHOLE_PASSES:
            cut = [
                (before[x.row] == before[x.col]) & (groups[x.row] != groups[x.col]) for x in arcs
            ]
            seeds = [end[lost] for x, lost in zip(arcs, cut, strict=True) for end in x.coords]
            groups = _follow_cascade(layers, groups, np.unique(np.concatenate(seeds)).tolist())
    return groups


def _follow_cascade(layers: Layers, groups: Groups, seeds: list[int]) -> Groups:
    """Split off sets that no arc of some layer leaves, or enters, near nodes that lost an edge.

    Searches have budgets that double, and the smallest goes first, so a split costs about as much
    as the part that it removes (the lock-step search of Even and Shiloach 1981).
    """
    views = [view for layer in layers for view in (layer, layer.T.tocsr())]
    lists = [(view.indptr.data, view.indices.data) for view in views]
    group, sizes = groups.tolist(), np.bincount(groups).tolist()
    budgets = dict.fromkeys(seeds, 4)
    queue = [(4, node) for node in seeds]
    patience = left = 1000 + sum(layer.nnz for layer in layers) // 4  # about a whole pass
    while queue and left > 0:
        budget, node = heapq.heappop(queue)
        if budgets[node] != budget or sizes[own := group[node]] == 1:
            continue
        reached = (_reach(*view, group, node, budget) for view in lists)
        part = next((nodes for nodes in reached if 0 < len(nodes) < sizes[own]), None)
        if part is None:
            budgets[node], left = 2 * budget, left - budget * len(lists)
            heapq.heappush(queue, (2 * budget, node))
            continue
        near = {x for at, ends in lists for i in part for x in ends[at[i] : at[i + 1]]}
        for other in near | part:
            if group[other] == own and (budgets.get(other) != 4 or other == node):
                budgets[other] = 4
                heapq.heappush(queue, (4, other))
        for member in part:
            group[member] = len(sizes)
        sizes[own], left = sizes[own] - len(part), patience
        sizes.append(len(part))
    return np.array(group, np.int32)


def _reach(at: memoryview, ends: memoryview, group: list[int], node: int, budget: int) -> set[int]:
    """The nodes of its group that `node` reaches, or none if that takes over `budget` edges."""
    seen, stack = {node}, [node]
    while stack:
        here = stack.pop()
        if (budget := budget - (at[here + 1] - at[here])) < 0:
            return set()
        for other in ends[at[here] : at[here + 1]]:
            if group[other] == group[node] and other not in seen:
                seen.add(other)
                stack.append(other)
    return seen
