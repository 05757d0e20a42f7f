"""Measures of a cut: the flow across it, the depth of its valleys, the fit of Gaussians."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.compiled import kernel

GAUSSIAN_DIRECTIONS = 10
FINE_NEIGHBOURS = 5


class Measures(NamedTuple):
    """Of one cut or of many. A part's leak is the share of its flow that leaves it."""

    leak: np.ndarray  # log of the mean leak: eq. 21 times 2 / k
    worst_leak: np.ndarray  # log of the most that a part leaks to one other
    typical_leak: np.ndarray  # mean log leak
    fine_leak: np.ndarray  # log of the mean leak in the graph of five neighbours
    worst_fine_leak: np.ndarray
    widest_border: np.ndarray  # log of the largest share of all flow between two parts
    crossing: np.ndarray  # root of the share of all flow that crosses a border
    concentration: np.ndarray  # the chance that two nodes share a part
    balance: np.ndarray  # mean log of a part's size over the mean size
    smallest: np.ndarray  # log of 1 over the size of the smallest part
    valley: np.ndarray  # mean log density of a part, over that on its widest border
    worst_valley: np.ndarray
    separation: np.ndarray  # mean log(1 + Mahalanobis distance²) to the part across that border
    worst_separation: np.ndarray
    scatter: np.ndarray  # log of the share of the variance that is left within the parts
    likelihood: np.ndarray  # GMM classification log-likelihood of a node, over √directions
    entropy: np.ndarray  # of the sizes, over √directions


class Gauge:
    """Measures cuts of one graph.

    Args:
        points: (nodes, directions), the leading direction first.
        found, distances: (nodes, neighbours) each node's nearest others.
    """

    def __init__(
        self,
        affinity: sparse.csr_array,
        points: np.ndarray,
        found: np.ndarray,
        distances: np.ndarray,
    ) -> None:
        logs = np.log(distances.astype(float) + 1e-3 * distances.mean() + 1e-12)
        self.dimension = 1 / (np.mean(logs[:, -1:] - logs) + 0.05)  # Levina and Bickel (2004)
        sparseness = self.dimension * logs[:, logs.shape[1] // 2 :].mean(axis=1)
        centred = points - points.mean(axis=0, dtype=float)
        radius = np.sqrt(centred.var(axis=0).sum()) + 1e-12
        self._floor = (float(np.median(distances[:, 0])) / radius) ** 2 / points.shape[1] + 1e-6
        self._graph = (
            affinity.indptr.astype(np.uint32),
            affinity.indices.astype(np.uint32),
            affinity.data / affinity.data.sum(),
            np.ascontiguousarray(found[:, :FINE_NEIGHBOURS], np.uint32),
            sparseness,
        )
        self._points = np.pad(centred[:, :GAUSSIAN_DIRECTIONS] / radius, [(0, 0), (1, 0)])
        self._points[:, 0] = 1

    def __call__(self, nested: np.ndarray) -> np.ndarray:
        """(levels, measures) for (levels, nodes) labels, whose last level splits the others."""
        finest = nested[-1]
        count = int(finest.max()) + 1
        groups = np.empty((len(nested), count), np.int64)
        members = np.empty(count, int)
        members[finest] = np.arange(len(finest))
        groups[:] = nested[:, members]
        between, moments = (
            np.zeros((count, count, 4)),
            np.zeros((count, *2 * self._points.shape[1:])),
        )
        _add_up(finest, *self._graph, self._points, between, moments)
        measures = np.empty((len(nested), len(Measures._fields)))
        for group, out in zip(groups, measures, strict=True):
            k = group.max() + 1
            merged = np.zeros((k, k, 4)), np.zeros((k, *moments.shape[1:]))
            _measure(group, between, moments, *merged, self._floor, out)
        return measures


def agreements(cuts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(cuts, others): the adjusted Rand index of each pair of (cuts, nodes) int32 labels."""
    count = max(cuts.max(), others.max()) + 1
    found = np.empty((len(cuts), len(others)))
    _agreements(cuts, others, np.zeros((count + 2, count), np.int64), found)
    return found


@kernel(error_model="numpy")
def _agreements(cuts: np.ndarray, others: np.ndarray, table: np.ndarray, found: np.ndarray) -> None:
    n, k = cuts.shape[1], table.shape[1]
    for a in range(len(cuts)):
        for b in range(len(others)):
            for node in range(n):
                table[np.uint32(cuts[a, node]), np.uint32(others[b, node])] += 1
            both = one = other = -n
            for i in range(k):
                across = down = 0
                for j in range(k):
                    both += table[i, j] ** 2
                    across += table[i, j]
                    down += table[j, i]
                one += across**2
                other += down**2
            table.fill(0)
            chance = one / n * other / max(n - 1, 1)
            found[a, b] = (both - chance + 1e-9) / ((one + other) / 2 - chance + 1e-9)


@kernel(fastmath=True)
def _add_up(
    labels: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    flows: np.ndarray,
    fine: np.ndarray,
    sparseness: np.ndarray,
    points: np.ndarray,
    between: np.ndarray,
    moments: np.ndarray,
) -> None:
    """For each two parts: flow, flow times sparseness, fine links, and the sparseness of the nodes.
    For each part: the moments of its points, which lead with a 1."""
    for node in range(len(labels)):
        own = labels[node]
        inner = 0.0
        for edge in range(starts[node], starts[node + 1]):
            other = labels[targets[edge]]
            if other == own:
                inner += flows[edge]
            else:
                between[own, other, 0] += flows[edge]
                between[own, other, 1] += (
                    flows[edge] * (sparseness[node] + sparseness[targets[edge]]) / 2
                )
        between[own, own, 0] += inner
        between[own, own, 3] += sparseness[node]
        for place in range(fine.shape[1]):
            between[own, labels[fine[node, place]], 2] += 1 / fine.shape[1]
        for p in range(points.shape[1]):
            for q in range(p + 1):
                moments[own, p, q] += points[node, p] * points[node, q]


@kernel(fastmath=True, error_model="numpy")
def _factorise(matrix: np.ndarray) -> float:
    """Cholesky's factor in place of the lower triangle; returns half the log determinant of all but
    the last row and column, whose diagonal is left as the Schur complement."""
    product, last = 1.0, len(matrix) - 1
    for p in range(last + 1):
        for q in range(p + 1):
            total = matrix[p, q]
            for r in range(q):
                total -= matrix[p, r] * matrix[q, r]
            if q < p:
                matrix[p, q] = total / matrix[q, q]
            elif p < last:
                matrix[p, p] = np.sqrt(max(total, 1e-12))
                product *= matrix[p, p]
            else:
                matrix[p, p] = total
    return np.log(product)


@kernel(fastmath=True, error_model="numpy")
def _measure(
    group: np.ndarray,
    fine_between: np.ndarray,
    fine_moments: np.ndarray,
    between: np.ndarray,
    moments: np.ndarray,
    floor: float,
    out: np.ndarray,
) -> None:
    """The Measures of the cut that joins the summed-up parts into groups."""
    k, d = len(between), moments.shape[1] - 1
    for a in range(len(group)):
        for b in range(len(group)):
            for kind in range(4):
                between[group[a], group[b], kind] += fine_between[a, b, kind]
        for p in range(d + 1):
            for q in range(p + 1):
                moments[group[a], p, q] += fine_moments[a, p, q]
    n, pooled, work = 0.0, np.zeros((d + 1, d + 1)), np.zeros((d + 1, d + 1))
    for a in range(k):  # moments become the size, the mean and the scatter
        size = moments[a, 0, 0]
        n += size
        for p in range(1, d + 1):
            moments[a, p, 0] /= size
            for q in range(1, p + 1):
                moments[a, p, q] -= size * moments[a, p, 0] * moments[a, q, 0]
                pooled[p, q] += moments[a, p, q]
    for a in range(k):  # and that a covariance, shrunk towards the pooled one
        for p in range(1, d + 1):
            for q in range(1, p + 1):
                shrunk = (moments[a, p, q] + 2 * d * pooled[p, q] / n) / (moments[a, 0, 0] + 2 * d)
                moments[a, p, q] = shrunk + floor * (p == q)

    leak = worst_leak = typical_leak = fine_leak = worst_fine_leak = widest = crossing = 0.0
    concentration = balance = smallest = valley = separation = likelihood = entropy = scatter = 0.0
    worst_valley = worst_separation = 99.0
    for a in range(k):
        size, lost, other, best = moments[a, 0, 0], 0.0, 0, -1e30
        for b in range(k):
            if b != a:
                lost += between[a, b, 0]
                tie = between[a, b, 0]
                if tie == 0:  # then the nearest is the neighbour
                    for p in range(1, d + 1):
                        tie -= (moments[a, p, 0] - moments[b, p, 0]) ** 2
                if tie > best:
                    other, best = b, tie
        volume, border = lost + between[a, a, 0] + 1e-12, between[a, other, 0]
        leak += lost / volume / k
        worst_leak = max(worst_leak, border / volume)
        typical_leak += np.log(lost / volume + 1e-3) / k
        fine_leak += (1 - between[a, a, 2] / size) / k
        worst_fine_leak = max(worst_fine_leak, 1 - between[a, a, 2] / size)
        widest, crossing = max(widest, border), crossing + lost
        concentration += (size / n) ** 2
        balance += np.log(size * k / n) / k
        smallest = max(smallest, 1 / size)
        entropy -= size / n * np.log(size / n)

        inside = max(between[a, a, 3] / size, between[other, other, 3] / moments[other, 0, 0])
        # A border that next to no flow crosses is taken for a deep valley.
        depth = (n * (between[a, other, 1] - border * inside) + 0.15) / (n * border + 0.1)
        depth = min(max(depth, -1.0), 1.5)
        valley, worst_valley = valley + depth / k, min(worst_valley, depth)

        for partner in (a, other):
            for p in range(d):
                for q in range(p + 1):
                    work[p, q] = (moments[a, p + 1, q + 1] + moments[partner, p + 1, q + 1]) / 2
                work[d, p] = moments[a, p + 1, 0] - moments[partner, p + 1, 0]
            work[d, d] = 0
            likelihood -= size / n * _factorise(work) * (partner == a)
        apart = np.log(1 + min(-work[d, d], 400.0))
        separation, worst_separation = separation + apart / k, min(worst_separation, apart)
    for p in range(1, d + 1):
        scatter += pooled[p, p] / n
    measures = (
        np.log(leak + 1e-3),
        np.log(worst_leak + 1e-3),
        typical_leak,
        np.log(abs(fine_leak) + 1e-3),
        np.log(worst_fine_leak + 1e-3),
        np.log(widest + 3e-4),
        np.sqrt(crossing),
        concentration,
        balance,
        np.log(smallest),
        valley,
        worst_valley,
        separation,
        worst_separation,
        np.log(abs(scatter) + 1e-3),
        (likelihood - entropy) / np.sqrt(d),
        entropy / np.sqrt(d),
    )
    for place, measure in enumerate(measures):
        out[place] = measure
