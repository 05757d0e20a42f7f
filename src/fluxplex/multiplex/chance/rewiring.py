"""Random layers like the given ones: with the same degrees, or the same shape on shuffled nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.compiled import kernel
from fluxplex.spectral.connectivity import Layers, is_symmetric

Indices = NDArray[np.int32]

SWAPS_PER_EDGE = 10


class Stubs(NamedTuple):
    """All layers' edges as half-edges, grouped by the vertex that each leaves.

    A swap keeps every degree, so it only changes which stubs are mates. An undirected layer has
    a vertex for each node. A directed one has two: first all tails, then all heads.

    Attributes:
        first_vertex: Where each layer's vertices begin, (layers + 1,).
        starts: Where each vertex's stubs begin, (vertices + 1,).
        own, other: By stub, the vertices at its near and its far end.
    """

    n_nodes: int
    first_vertex: Indices
    starts: Indices
    own: Indices
    other: Indices
    mate: Indices
    weight: NDArray[np.float64]

    def layers(self) -> list[sparse.csr_array]:
        """The adjacency matrices."""
        found, size = [], self.n_nodes
        for first in self.first_vertex[:-1]:
            stubs = slice(self.starts[first], self.starts[first + size])
            ends = (self.own[stubs] - first) % size, (self.other[stubs] - first) % size
            found.append(sparse.csr_array((self.weight[stubs], ends), (size, size)))
        return found


def stubs_of(layers: Layers) -> Stubs:
    blocks = [
        x if is_symmetric(x) else sparse.block_array([[None, x], [x.T, None]]) for x in layers
    ]
    whole = sparse.csr_array(sparse.block_diag(blocks, "csr"))
    whole.sort_indices()
    own = np.arange(whole.shape[0]).repeat(np.diff(whole.indptr))
    firsts = np.cumsum([0, *(block.shape[0] for block in blocks)])
    indices = firsts, whole.indptr, own, whole.indices, np.argsort(whole.indices, kind="stable")
    firsts, starts, own, other, mate = (np.asarray(x, np.int32) for x in indices)
    return Stubs(layers[0].shape[0], firsts, starts, own, other, mate, whole.data.astype(float))


@kernel(nogil=True, inline="always")
def mixed(state: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014): 64 random bits for each value of a counter."""
    z = state * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel(nogil=True, inline="always")
def _below(bits: np.uint64, count: int) -> np.int64:
    """The low 32 `bits` as a number below `count`."""
    return np.int64(((bits & np.uint64(0xFFFFFFFF)) * np.uint64(count)) >> np.uint64(32))


@kernel(nogil=True, inline="always")
def _are_linked(starts: Indices, other: Indices, a: int, b: int) -> bool:
    if starts[a + 1] - starts[a] > starts[b + 1] - starts[b]:
        a, b = b, a
    found = False
    for stub in range(np.uint32(starts[a]), np.uint32(starts[a + 1])):
        found |= other[stub] == b
    return found


@kernel(nogil=True)
def rewired(stubs: Stubs, seed: np.uint64) -> Stubs:
    """After double-edge swaps, a-b and c-d to a-d and c-b (Maslov and Sneppen 2002).

    A swap that would make a loop or a repeat counts as a step too. That makes the chain symmetric,
    so that it favours no graph. A weight stays with its edge, and an arc's with its tail.
    """
    size, starts, own = stubs.n_nodes, stubs.starts, stubs.own
    other, mate, weight = stubs.other.copy(), stubs.mate.copy(), stubs.weight.copy()
    for layer in range(len(stubs.first_vertex) - 1):
        first, last = stubs.first_vertex[layer], stubs.first_vertex[layer + 1]
        offset, count = starts[first], starts[first + size] - starts[first]
        loop = last - first - size  # how far a node's head is from its tail
        for _ in range(SWAPS_PER_EDGE * (starts[last] - offset) // 2):
            seed += np.uint64(1)
            bits = mixed(seed)
            s, t = offset + _below(bits, count), offset + _below(bits >> np.uint64(32), count)
            a, b, c, d = own[s], other[s], own[t], other[t]
            if d == a + loop or b == c + loop:
                continue
            if _are_linked(starts, other, a, d) or _are_linked(starts, other, c, b):
                continue
            u, v = mate[s], mate[t]
            other[s], other[v], mate[s], mate[v], weight[v] = d, a, v, s, weight[s]
            other[t], other[u], mate[t], mate[u], weight[u] = b, c, u, t, weight[t]
    return Stubs(size, stubs.first_vertex, starts, own, other, mate, weight)


@kernel(nogil=True)
def relabelled(stubs: Stubs, present: NDArray[np.bool_], seed: np.uint64) -> Stubs:
    """With each layer's `present` nodes permuted. The result can be read, but not `rewired`."""
    size, names = stubs.n_nodes, np.arange(len(stubs.starts) - 1).astype(np.int32)
    for layer in range(len(present)):
        first, nodes = stubs.first_vertex[layer], np.flatnonzero(present[layer])
        for place in range(len(nodes) - 1, 0, -1):  # Fisher and Yates
            seed += np.uint64(1)
            a, b = nodes[place], nodes[_below(mixed(seed), place + 1)]
            for base in range(first, stubs.first_vertex[layer + 1], size):
                names[base + a], names[base + b] = names[base + b], names[base + a]
    own, other = names[stubs.own], names[stubs.other]
    return Stubs(size, stubs.first_vertex, stubs.starts, own, other, stubs.mate, stubs.weight)


@kernel(nogil=True)
def drawn(stubs: Stubs, present: NDArray[np.bool_], keeps_degrees: bool, seed: np.uint64) -> Stubs:
    return rewired(stubs, seed) if keeps_degrees else relabelled(stubs, present, seed)
