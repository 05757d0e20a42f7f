"""Approximate Gaussian elimination of a Laplacian, in nearly linear time on any graph.

Eliminating a node joins its neighbours in a clique, which is what fills in a factorisation.
Here a random tree with the clique's expected weights takes its place, so the graph never gains
edges (Kyng and Sachdeva 2016; Gao, Kyng and Spielman 2023). Nothing is subtracted, so weights
may span any range.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from fluxplex.spectral.laplacian import Vector

Indices = NDArray[np.int32]


class Factor(NamedTuple):
    """Step k removes `order[k]`, whose neighbours and shares lie in `starts[k]:starts[k + 1]`."""

    order: Indices
    degrees: Vector
    starts: NDArray[np.int64]
    neighbours: Indices
    shares: Vector


class _Graph(NamedTuple):
    """Linked lists of half-edges. Edge e has the halves 2e and 2e + 1; weight 0 deletes it."""

    first: Indices
    following: Indices
    target: Indices
    weight: Vector
    valence: Indices


@numba.njit(cache=True)
def eliminate(ends: Indices, weights: Vector, size: int, rng: np.random.Generator) -> Factor:
    """Factorise the Laplacian of the graph with `ends` (edges, 2), low degrees first."""
    halves = 2 * len(weights)
    graph = _Graph(
        np.full(size, -1, np.int32),
        np.empty(halves, np.int32),
        np.empty(halves, np.int32),
        weights.copy(),
        np.zeros(size, np.int32),
    )
    for half in range(halves):
        _link(graph, half, ends[half // 2, half % 2], ends[half // 2, 1 - half % 2])

    order, degrees, starts = np.empty(size, np.int32), np.zeros(size), np.zeros(size + 1, np.int64)
    neighbours, shares = np.empty(halves + size, np.int32), np.empty(halves + size)
    seen, star = np.full(size, -1, np.int32), np.empty(size, np.int32)
    left, step = np.arange(size), 0
    while step < size:
        few = np.sort(graph.valence[left])[len(left) // 4]
        for place, node in enumerate(left):
            if graph.valence[node] > few:
                continue
            spokes = _detach(graph, int(node), seen, star)
            start, stop = starts[step], starts[step] + len(spokes)
            if stop > len(shares):
                neighbours = np.concatenate((neighbours, neighbours))
                shares = np.concatenate((shares, shares))
            for slot, half in enumerate(spokes, start):
                neighbours[slot], shares[slot] = graph.target[half], graph.weight[half // 2]
            order[step], degrees[step], starts[step + 1] = node, shares[start:stop].sum(), stop
            if len(spokes):
                _join(graph, spokes, neighbours[start:stop], shares[start:stop], rng)
                shares[start:stop] /= degrees[step]
            left[place], step = -1, step + 1
        left = left[left >= 0]
    return Factor(order, degrees, starts, neighbours[: starts[-1]], shares[: starts[-1]])


@numba.njit(cache=True)
def _link(graph: _Graph, half: int, node: int, target: int) -> None:
    graph.following[half], graph.first[node], graph.target[half] = graph.first[node], half, target
    graph.valence[node] += 1


@numba.njit(cache=True)
def _detach(graph: _Graph, node: int, seen: Indices, star: Indices) -> Indices:
    """One half-edge to each neighbour of `node`, lightest first, with parallel edges merged."""
    half, found = graph.first[node], 0
    while half >= 0:
        neighbour, edge = graph.target[half], half // 2
        if graph.weight[edge] > 0 and seen[neighbour] < 0:
            seen[neighbour], star[found], found = edge, half, found + 1
        elif graph.weight[edge] > 0:
            graph.weight[seen[neighbour]] += graph.weight[edge]
            graph.weight[edge] = 0
            graph.valence[neighbour] -= 1
        half = graph.following[half]
    spokes = star[:found]
    for half in spokes:
        seen[graph.target[half]] = -1
    return spokes[np.argsort(graph.weight[spokes // 2])]


@numba.njit(cache=True)
def _join(
    graph: _Graph, spokes: Indices, neighbours: Indices, weights: Vector, rng: np.random.Generator
) -> None:
    """Turn each spoke into an edge to a heavier neighbour, drawn in proportion to its weight."""
    below = np.cumsum(weights)
    total, last = below[-1], len(spokes) - 1
    for own in range(last):
        above = total - below[own]
        drawn = np.searchsorted(below, below[own] + rng.random() * above)
        other = neighbours[min(max(drawn, own + 1), last)]
        half = spokes[own]
        graph.target[half ^ 1] = other
        graph.weight[half // 2] = weights[own] * (above / total)
        _link(graph, half, other, neighbours[own])
    graph.weight[spokes[last] // 2] = 0
    graph.valence[neighbours[last]] -= 1


@numba.njit(cache=True)
def substitute(factor: Factor, x: Vector) -> Vector:
    """Solve with the factor, in place. The last node of each component is held at 0."""
    order, degrees, starts, neighbours, shares = factor
    for step, node in enumerate(order):
        value = x[node]
        for slot in range(starts[step], starts[step + 1]):
            x[neighbours[slot]] += shares[slot] * value
    for step in range(len(order) - 1, -1, -1):
        value = x[order[step]] / degrees[step] if degrees[step] else 0.0
        for slot in range(starts[step], starts[step + 1]):
            value += shares[slot] * x[neighbours[slot]]
        x[order[step]] = value
    return x
