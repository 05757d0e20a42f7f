"""Hierarchies of a graph's nodes. Each is cut at any number of parts for next to nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from fluxplex.compiled import kernel
from fluxplex.fluid.neighbours import links, nearest


class Tree(NamedTuple):
    """Nodes start in fragments, which are then merged two at a time."""

    fragments: np.ndarray  # (nodes,)
    merges: np.ndarray  # (fragments − 1, 2): the second joins the first, and keeps no number

    def cuts(self, counts: np.ndarray) -> np.ndarray:
        """(counts, nodes) labels from 0, for ascending counts up to the number of fragments."""
        return _cuts(self.fragments, self.merges, counts)


def fragments(points: np.ndarray, least: int, most: int) -> np.ndarray:
    """(nodes,): join each to its nearest, over and over (FINCH; Sarfraz and others 2019), until at
    most `most` fragments are left. A round that would leave under `least` takes its shortest links.
    """
    labels, centres = np.arange(len(points)), points
    while (count := len(centres)) > most:
        found, distances = nearest(centres, centres, 2)
        other = np.where(found[:, 1] == np.arange(count), found[:, 0], found[:, 1])
        taken = np.argsort(distances[:, 1], kind="stable")
        joined = _join(count, taken, other[taken].astype(int), max(least, 1))
        labels = joined[labels]
        centres = part_means(points, labels)
    return labels


def part_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(parts, directions) for labels from 0 without gaps."""
    sizes, d = np.bincount(labels), points.shape[1]
    sums = np.bincount((labels[:, None] * d + np.arange(d)).ravel(), points.ravel())
    return (sums.reshape(-1, d) / sizes[:, None]).astype("f4")


def agglomerate(
    parts: np.ndarray, points: np.ndarray, affinity: sparse.csr_array, linkages: Sequence[str]
) -> list[Tree]:
    """A tree for each linkage, which merges the closest two parts until one is left.

    "ward" takes the least rise in variance, and "average" the least mean squared distance, whatever
    the sizes. "paris" takes the most flow over the product of the sizes (Bonald and others 2018),
    and "cosine" over its root, which keeps a large part whole. Where no flow is left, Ward decides.
    """
    count = parts.max() + 1
    pairs = np.repeat(parts, np.diff(affinity.indptr)) * count + parts[affinity.indices]
    flows = np.bincount(pairs, affinity.data, count**2).reshape(count, -1)
    centres = part_means(points, parts).astype(float)
    norms = np.vecdot(centres, centres)
    squares = np.maximum(norms[:, None] + norms - 2 * centres @ centres.T, 0)
    sizes, found = np.bincount(parts).astype(float), []
    for linkage in linkages:
        power = {"paris": 1.0, "cosine": 0.5}.get(linkage, 0.0)
        merges = np.empty((count - 1, 2), int)
        _agglomerate(
            squares.copy(), flows * bool(power), sizes.copy(), power, linkage == "average", merges
        )
        found.append(Tree(parts, merges))
    return found


def spanning_tree(points: np.ndarray, found: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """(nodes − 1, 2): the edges of the kNN graph's minimum spanning forest, shortest first, and
    then those that join its pieces by their centres."""
    forest = minimum_spanning_tree(
        links(found, distances.astype(float) + 1e-12, len(points))
    ).tocoo()
    edges = np.column_stack(forest.coords)[np.argsort(forest.data, kind="stable")]
    count, piece = connected_components(forest, directed=False)
    if count > 1:
        centres = part_means(points, piece)
        ends, lengths = nearest(centres, centres, count)
        between = minimum_spanning_tree(links(ends, lengths.astype(float) + 1e-12, count)).tocoo()
        joins = np.column_stack(between.coords)[np.argsort(between.data, kind="stable")]
        edges = np.vstack([edges, np.unique(piece, return_index=True)[1][joins]])
    return edges.astype(int)


def genie(edges: np.ndarray, threshold: float) -> Tree:
    """Single linkage that merges a smallest part first whenever the Gini index of the parts' sizes
    is over the threshold (Gagolewski, Bartoszuk and Cena 2016)."""
    return Tree(np.arange(len(edges) + 1), _genie(edges, threshold))


@kernel()
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel()
def _numbered(parent: np.ndarray) -> np.ndarray:
    """Each node's set, numbered from 0."""
    number, labels, count = np.full(len(parent), -1), np.empty_like(parent), 0
    for node in range(len(parent)):
        root = _root(parent, node)
        if number[root] < 0:
            number[root] = count
            count += 1
        labels[node] = number[root]
    return labels


@kernel()
def _join(count: int, first: np.ndarray, second: np.ndarray, least: int) -> np.ndarray:
    parent = np.arange(count)
    for link in range(len(first)):
        a, b = _root(parent, first[link]), _root(parent, second[link])
        if a != b and count > least:
            parent[b] = a
            count -= 1
    return _numbered(parent)


@kernel()
def _cuts(parts: np.ndarray, merges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    labels, parent = np.empty((len(counts), len(parts)), np.int32), np.arange(len(merges) + 1)
    done = 0
    for level in range(len(counts) - 1, -1, -1):
        while len(parent) - done > counts[level]:
            parent[merges[done, 1]] = merges[done, 0]
            done += 1
        number = _numbered(parent)
        for node in range(len(parts)):
            labels[level, node] = number[parts[node]]
    return labels


@kernel(error_model="numpy")
def _agglomerate(
    squares: np.ndarray,
    flows: np.ndarray,
    sizes: np.ndarray,
    power: float,
    average: bool,
    merges: np.ndarray,
) -> None:
    """Each part remembers its cheapest partner, and looks again only when that one has merged."""
    count, done = len(sizes), 0
    partner, least = np.full(count, -1), np.full(count, -np.inf)
    while done < count - 1:
        a = least.argmin()
        if partner[a] < 0:
            least[a] = np.inf
            for b in range(count):
                if b != a and sizes[b]:
                    cost, both = squares[a, b], sizes[a] * sizes[b]
                    if flows[a, b]:
                        cost = -flows[a, b] / (both if power == 1 else np.sqrt(both))
                    elif not average:
                        cost *= both / (sizes[a] + sizes[b])
                    if cost < least[a]:
                        partner[a], least[a] = b, cost
            continue
        b = partner[a]
        share, between = sizes[a] / (sizes[a] + sizes[b]), 0.0 if average else squares[a, b]
        for c in range(count):  # Lance and Williams
            if sizes[c]:
                square = share * squares[a, c] + (1 - share) * (squares[b, c] - share * between)
                squares[a, c] = squares[c, a] = square
                flows[a, c] = flows[c, a] = flows[a, c] + flows[b, c]
                if partner[c] == a or partner[c] == b:
                    partner[c] = -1
        merges[done, 0], merges[done, 1] = a, b
        sizes[a], sizes[b], least[a], least[b] = sizes[a] + sizes[b], 0, -np.inf, np.inf
        done += 1


@kernel()
def _genie(edges: np.ndarray, threshold: float) -> np.ndarray:
    n = len(edges) + 1
    parent, size, merges = np.arange(n), np.full(n, 1), np.empty((n - 1, 2), np.int64)
    of_size, used = np.full(n + 1, 0), np.full(n - 1, 0)
    of_size[1], sizes, kinds = n, np.full(n, 1), 1  # the sizes that occur, and their number
    spread, smallest, shortest, resume = 0, 1, 0, 0  # spread is the sum of all differences of size
    for done in range(n - 1):
        while used[shortest]:
            shortest += 1
        edge = shortest
        if spread > threshold * (n - done - 1) * n:
            edge = max(resume, shortest)
            while used[edge] or smallest < min(
                size[_root(parent, edges[edge, 0])], size[_root(parent, edges[edge, 1])]
            ):
                edge += 1
            resume = edge
        a, b = _root(parent, edges[edge, 0]), _root(parent, edges[edge, 1])
        used[edge], parent[b], merges[done, 0], merges[done, 1] = 1, a, a, b
        for changed, sign in ((size[a], -1), (size[b], -1), (size[a] + size[b], 1)):
            for kind in range(kinds):
                spread += sign * of_size[sizes[kind]] * abs(sizes[kind] - changed)
            of_size[changed] += sign
            if of_size[changed] == 0:
                kinds -= 1
                for kind in range(kinds):
                    if sizes[kind] == changed:
                        sizes[kind] = sizes[kinds]
            elif sign > 0 and of_size[changed] == 1:
                sizes[kinds] = changed
                kinds += 1
        size[a] += size[b]
        while not of_size[smallest]:
            smallest, resume = smallest + 1, 0
    return merges
