"""Compiled generators of random layers, and ways to make layers resemble each other.

A generator maps `n_nodes`, a 64-bit key for each graph and an array (graphs,) for each parameter
to adjacency matrices (graphs, n_nodes, n_nodes). Its random numbers are SplitMix64 of the key and
a counter, so no library's release changes a draw. Nodes come in random order, which makes layers
independent of each other.
"""

import numpy as np
from numpy.typing import NDArray

from fluxplex.compiled import kernel

Graphs = NDArray[np.bool_]
Keys = NDArray[np.unsignedinteger]
Values = NDArray[np.float64]

_compiled = kernel(nogil=True, error_model="numpy")

# Where a key's streams begin, for draws that must not reuse each other's numbers.
_ORDER, _SHARING, _ALIGNMENT = 1 << 40, 2 << 40, 3 << 40


@kernel(inline="always")
def _uniform(key: np.uint64, counter: int) -> float:
    z = key + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@_compiled
def _shuffled(n: int, key: np.uint64, stream: int) -> NDArray[np.intp]:
    """Fisher and Yates's shuffle of 0..n-1."""
    order = np.arange(n)
    for i in range(1, n):
        j = int(_uniform(key, stream + i) * (i + 1))
        order[i], order[j] = order[j], order[i]
    return order


def erdos_renyi(
    n_nodes: int,
    keys: Keys,
    p: Values,
    *,
    overlap: Values | None = None,
    common: Keys | None = None,
    directed: bool = False,
) -> Graphs:
    """G(N, p): a pair of nodes, or an arc, is linked if its random number is below `p`.

    With probability `overlap`, that number comes from the `common` key, which the layers of a
    multiplex share. Each layer stays exactly G(N, p).
    """
    sharing = {"overlap": overlap, "common": common, "directed": directed}
    return stochastic_block(n_nodes, keys, p, np.ones_like(p), p, **sharing)  # type: ignore[arg-type]


def stochastic_block(
    n_nodes: int,
    keys: Keys,
    between: Values,
    blocks: Values,
    within: Values,
    *,
    overlap: Values | None = None,
    common: Keys | None = None,
    directed: bool = False,
) -> Graphs:
    """Blocks of equal size, and otherwise as `erdos_renyi`."""
    if overlap is None or common is None:
        overlap, common = np.zeros(len(keys)), keys
    return _independent_pairs(n_nodes, keys, between, blocks, within, overlap, common, directed)


@_compiled
def _independent_pairs(
    n: int,
    keys: Keys,
    between: Values,
    blocks: Values,
    within: Values,
    overlap: Values,
    common: Keys,
    directed: bool,
) -> Graphs:
    """Both halves of a matrix are filled in order, which allows vector instructions."""
    graphs = np.empty((len(keys), n, n), np.bool_)
    for g in range(len(keys)):
        own, shared, share, inside, outside = keys[g], common[g], overlap[g], within[g], between[g]
        count = round(blocks[g])
        block = _shuffled(n, own, _ORDER) % count if count > 1 else np.zeros(n, np.intp)
        for i in range(n):
            row, home = graphs[g, i], block[i]
            for j in range(n):
                pair = i * n + j if directed or i < j else j * n + i
                key = shared if share > 0 and _uniform(shared, _SHARING + pair) < share else own
                row[j] = _uniform(key, pair) < (inside if block[j] == home else outside)
            row[i] = False
    return graphs


@_compiled
def barabasi_albert(n_nodes: int, keys: Keys, m: Values) -> Graphs:
    """Each new node links to `m` earlier ones, chosen in proportion to their degree plus one.

    Each node rounds a fractional `m` at random.
    """
    graphs = np.zeros((len(keys), n_nodes, n_nodes), np.bool_)
    urn = np.empty(n_nodes**2, np.int32)  # each node once, and once more for each of its edges
    for g, key in enumerate(keys):
        graph, order = graphs[g], _shuffled(n_nodes, key, _ORDER)
        size, counter = 0, n_nodes
        for age, node in enumerate(order):
            earlier = size
            for _ in range(min(age, int(m[g] + _uniform(key, age)))):
                other = node
                while other == node or graph[node, other]:
                    other, counter = urn[int(_uniform(key, counter) * earlier)], counter + 1
                graph[node, other] = graph[other, node] = True
                urn[size], urn[size + 1] = node, other
                size += 2
            urn[size] = node
            size += 1
    return graphs


@_compiled
def watts_strogatz(n_nodes: int, keys: Keys, rewiring: Values, neighbours: Values) -> Graphs:
    """A ring with `neighbours` on each side; each end of an edge moves with chance `rewiring`.

    It moves to a random node among those that make neither a loop nor a double edge.
    """
    graphs = np.zeros((len(keys), n_nodes, n_nodes), np.bool_)
    for g, key in enumerate(keys):
        graph, order = graphs[g], _shuffled(n_nodes, key, _ORDER)
        ends = np.empty(
            (min(round(neighbours[g]) * n_nodes, n_nodes * (n_nodes - 1) // 2), 2), np.int32
        )
        for edge in range(len(ends)):
            step, place = divmod(edge, n_nodes)
            i, j = order[place], order[(place + step + 1) % n_nodes]
            ends[edge, 0], ends[edge, 1] = i, j
            graph[i, j] = graph[j, i] = True
        counter = ends.size
        for end in range(ends.size):
            if _uniform(key, end) < rewiring[g]:
                old, fixed = ends[end // 2, end % 2], ends[end // 2, 1 - end % 2]
                graph[fixed, old] = graph[old, fixed] = False
                new = fixed
                while new == fixed or graph[fixed, new]:
                    new, counter = int(_uniform(key, counter) * n_nodes), counter + 1
                graph[fixed, new] = graph[new, fixed] = True
                ends[end // 2, end % 2] = new
    return graphs


@_compiled
def geometric(n_nodes: int, keys: Keys, radius: Values) -> Graphs:
    """Random points in the unit square, linked if they lie within `radius`."""
    graphs = np.empty((len(keys), n_nodes, n_nodes), np.bool_)
    x, y = np.empty(n_nodes), np.empty(n_nodes)
    for g, key in enumerate(keys):
        for i in range(n_nodes):
            x[i], y[i] = _uniform(key, 2 * i), _uniform(key, 2 * i + 1)
        for i in range(n_nodes):
            row, across, up, reach = graphs[g, i], x[i], y[i], radius[g] ** 2
            for j in range(n_nodes):
                row[j] = (x[j] - across) ** 2 + (y[j] - up) ** 2 < reach
            row[i] = False
    return graphs


@_compiled
def align_degrees(
    first: Graphs, graphs: Graphs, keys: Keys, correlation: Values, scores: Values
) -> Graphs:
    """`graphs` with their nodes renumbered, so that their degrees go with those in `first`.

    A Gaussian copula: the normal `scores` (N,) of a node's ranks by degree in the two layers have
    this `correlation`. At 1 the hubs coincide, and at -1 hubs meet leaves. No layer's λ2 changes.
    """
    n, aligned = len(scores), np.empty_like(graphs)
    wanted, source = np.empty(n), np.empty(n, np.uintp)
    for g, key in enumerate(keys):
        noise = scores[_shuffled(n, key, _ALIGNMENT)] * np.sqrt(1 - correlation[g] ** 2)
        wanted[_by_degree(first[g])] = correlation[g] * scores + noise
        source[np.argsort(wanted)] = _by_degree(graphs[g])
        for i in range(n):
            row, old = aligned[g, i], graphs[g, source[i]]
            for j in range(n):
                row[j] = old[source[j]]
    return aligned


@_compiled
def _by_degree(graph: Graphs) -> NDArray[np.intp]:
    """The nodes in rising order of degree, by a counting sort."""
    n = len(graph)
    degree, start, order = np.zeros(n, np.intp), np.zeros(n + 1, np.intp), np.empty(n, np.intp)
    for i in range(n):
        degree[i] = np.count_nonzero(graph[i])
        start[degree[i] + 1] += 1
    start = start.cumsum()
    for i in range(n):
        order[start[degree[i]]] = i
        start[degree[i]] += 1
    return order
