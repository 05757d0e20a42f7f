"""The links that join a disconnected multiplex, which come before any that speed it up."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from fluxplex.multiplex.advice.choices import AnyPair, Listed
from fluxplex.multiplex.advice.problem import Link, Links, Problem
from fluxplex.spectral.connectivity import closed_components, components, sum_of


def closed_parts(problem: Problem, links: Links) -> tuple[sparse.csr_array, NDArray[np.intp]]:
    """The layers together, and each node's closed component: from 0 by size, or -1 for none."""
    union = sum_of(problem.layers(links))
    labels = components(union)
    is_closed = closed_components(union, labels)[labels] & problem.present.any(axis=0)
    sizes = np.bincount(labels[is_closed], minlength=len(labels))
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return union, np.where(is_closed, ranks[labels], -1)


def joining_links(problem: Problem, choices: AnyPair | Listed, most: int) -> list[Link]:
    """One link for each closed component but the largest, as far as `most` and the choices go."""
    if isinstance(choices, AnyPair):
        return _between_hubs(problem, choices, most)
    links: list[Link] = []
    while len(links) < most:
        union, parts = closed_parts(problem, links)
        if parts.max() < 1:
            break
        # Each node drains into some closed component. A link helps if it leads from one to another.
        inside = np.flatnonzero(parts >= 0)
        nearest = dijkstra(union.T, True, inside, True, True, min_only=True)[2]
        drain, options = parts[np.maximum(nearest, 0)], choices.options(links, None)
        is_edge = ~problem.directed[options.layer]
        leaves = (parts[options.source] >= 0) | (is_edge & (parts[options.target] >= 0))
        a, b = drain[options.source], drain[options.target]
        if not len(rows := np.flatnonzero(leaves & (a != b))):
            break
        best = np.lexsort([-problem.strengths(options)[rows], (a + b)[rows]])[0]
        links.append(options.link(rows[best]))
    return links


def _between_hubs(problem: Problem, choices: AnyPair, most: int) -> list[Link]:
    """From each component's best linked node to the largest's, in a layer that has both if any."""
    union, parts = closed_parts(problem, [])
    degrees = union.sum(axis=0) + union.sum(axis=1)
    layers = [layer for group in choices.groups for layer in group]
    order = np.lexsort([-degrees, parts])
    starts = np.searchsorted(parts[order], np.arange(min(parts.max(), most) + 2))
    links, main = [], order[starts[0] : starts[1]]
    hubs = {layer: main[problem.present[layer, main].argmax()] for layer in layers}
    for start, stop in pairwise(starts[1:]):
        nodes = order[start:stop]
        own = {layer: nodes[problem.present[layer, nodes].argmax()] for layer in layers}
        layer = max(layers, key=lambda x: problem.present[x, [own[x], hubs[x]]].sum())
        ends = int(own[layer]), int(hubs[layer])
        source, target = ends if problem.directed[layer] else sorted(ends)
        links.append(Link(layer, source, target, choices.weight))
    return links
