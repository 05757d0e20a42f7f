"""Approximate Gaussian elimination of a Laplacian, in nearly linear time on any graph.

Eliminating a node joins its neighbours in a clique, which is what fills in a factorisation.
Here a random tree with the clique's expected weights takes its place, so the graph never gains
edges (Kyng and Sachdeva 2016; Gao, Kyng and Spielman 2023). Nothing cancels, so weights may
span any range.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from fluxplex.compiled import kernel
from fluxplex.spectral.laplacian import Vector

Indices = NDArray[np.int32]
Offsets = NDArray[np.int64]


class Sweep(NamedTuple):
    """Step k removes `nodes[k]`, whose neighbours and shares lie in `starts[k]:starts[k + 1]`."""

    nodes: Indices
    degrees: Vector
    starts: Offsets
    neighbours: Indices
    shares: Vector


class _Graph(NamedTuple):
    """Linked lists of half-edges. Edge e has the halves 2e and 2e + 1; weight 0 deletes it."""

    first: Indices  # by node
    following: Indices  # by half-edge
    target: Indices  # by half-edge
    weight: Vector  # by edge
    valence: Indices  # by node; -1 once it is eliminated
    seen: Indices  # by node: scratch for `_gather`


def eliminate(ends: Indices, weights: Vector, size: int) -> list[Sweep]:
    """Factorise the Laplacian of the graph with `ends` (edges, 2), low degrees first."""
    first, seen = np.full((2, size), -1, np.int32)
    following, target = np.empty((2, ends.size), np.int32)
    graph = _Graph(first, following, target, weights.copy(), np.zeros(size, np.int32), seen)
    _link_all(graph, ends)
    rng, sweeps = np.random.default_rng(0), []
    while len(left := np.flatnonzero(graph.valence >= 0)):
        few = int(np.quantile(graph.valence[left], 0.25))
        room = few * len(left)
        sweep = Sweep(
            np.empty(len(left), np.int32),
            np.zeros(len(left)),
            np.zeros(len(left) + 1, np.int64),
            np.empty(room, np.int32),
            rng.random(room),  # each draw is used just before a share takes its place
        )
        steps = _sweep(graph, left, few, sweep)
        nodes, degrees, starts, neighbours, shares = sweep
        links = neighbours[: starts[steps]].copy(), shares[: starts[steps]].copy()
        sweeps.append(Sweep(nodes[:steps], degrees[:steps], starts[: steps + 1], *links))
    return sweeps


def substitute(sweeps: list[Sweep], x: Vector) -> Vector:
    """Solve with the factors, in place. The last node of each component is held at 0."""
    for sweep in sweeps:
        _forward(*sweep, x)
    for sweep in reversed(sweeps):
        _backward(*sweep, x)
    return x


# The kernels keep to plain loops: NumPy's sorting and indexing would take seconds to compile.


@kernel()
def _link_all(graph: _Graph, ends: Indices) -> None:
    for half in range(ends.size):
        _link(graph, half, ends[half // 2, half % 2], ends[half // 2, 1 - half % 2])


@numba.njit(inline="always")
def _link(graph: _Graph, half: int, node: int, target: int) -> None:
    graph.following[half], graph.first[node], graph.target[half] = graph.first[node], half, target
    graph.valence[node] += 1


@kernel()
def _sweep(graph: _Graph, left: NDArray[np.intp], few: int, out: Sweep) -> int:
    """Eliminate each node that has `few` edges at most when its turn comes. Returns how many."""
    step = 0
    for node in left:
        if graph.valence[node] > few:
            continue
        start = out.starts[step]
        spokes = out.neighbours[start : start + _gather(graph, node, out.neighbours[start:])]
        degree = _join(graph, spokes, out.shares[start:])
        out.nodes[step], out.degrees[step], out.starts[step + 1] = node, degree, start + len(spokes)
        graph.valence[node], step = -1, step + 1
    return step


@numba.njit(inline="always")
def _gather(graph: _Graph, node: int, spokes: Indices) -> int:
    """Put a half-edge to each neighbour in `spokes`, lightest first, merging parallel edges."""
    half, count = graph.first[node], 0
    while half >= 0:
        neighbour, edge = graph.target[half], half // 2
        if graph.weight[edge] > 0 and graph.seen[neighbour] < 0:
            graph.seen[neighbour], spokes[count], count = edge, half, count + 1
        elif graph.weight[edge] > 0:
            graph.weight[graph.seen[neighbour]] += graph.weight[edge]
            graph.weight[edge] = 0
            graph.valence[neighbour] -= 1
        half = graph.following[half]
    for place in range(count):  # an insertion sort, as few nodes go with many edges
        half = spokes[place]
        graph.seen[graph.target[half]] = -1
        while place and graph.weight[spokes[place - 1] // 2] > graph.weight[half // 2]:
            spokes[place], place = spokes[place - 1], place - 1
        spokes[place] = half
    return count


@numba.njit(inline="always")
def _join(graph: _Graph, spokes: Indices, draws: Vector) -> float:
    """Turn each spoke into an edge to a heavier neighbour, drawn in proportion to its weight.

    Overwrites `spokes` with the neighbours and `draws` with their shares. Returns the degree.
    """
    degree = 0.0
    for half in spokes:
        degree += graph.weight[half // 2]
    heavier = degree
    for place in range(len(spokes)):
        half = spokes[place]
        neighbour, weight = graph.target[half], graph.weight[half // 2]
        heavier -= weight  # the lightest goes first, so nothing cancels
        other, mark = len(spokes) - 1, draws[place] * heavier
        while other > place + 1 and mark > graph.weight[spokes[other] // 2]:
            other, mark = other - 1, mark - graph.weight[spokes[other] // 2]
        if other > place:
            partner = graph.target[half ^ 1] = graph.target[spokes[other]]
            graph.weight[half // 2] = weight * (heavier / degree)
            _link(graph, half, partner, neighbour)
        else:
            graph.weight[half // 2] = 0
            graph.valence[neighbour] -= 1
        spokes[place], draws[place] = neighbour, weight / degree
    return degree


@kernel()
def _forward(
    nodes: Indices, _: Vector, starts: Offsets, neighbours: Indices, shares: Vector, x: Vector
) -> None:
    for step in range(len(nodes)):
        value = x[nodes[step]]
        for slot in range(starts[step], starts[step + 1]):
            x[neighbours[slot]] += shares[slot] * value


@kernel()
def _backward(
    nodes: Indices, degrees: Vector, starts: Offsets, neighbours: Indices, shares: Vector, x: Vector
) -> None:
    for step in range(len(nodes) - 1, -1, -1):
        value = x[nodes[step]] / degrees[step] if degrees[step] else 0.0
        for slot in range(starts[step], starts[step + 1]):
            value += shares[slot] * x[neighbours[slot]]
        x[nodes[step]] = value
