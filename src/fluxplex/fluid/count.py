"""How many communities a graph has.

Modularity finds the many classes of a rich table, but slices one large class into arbitrary parts.
So it gives only the most that there can be. The parts that are left when all with no valley of
density between them are joined give the least. Likelihood and the cut decide within that range.
"""

import numpy as np
from scipy import sparse, special

from fluxplex.fluid import mixture
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.partition import (
    CUT_FLOOR,
    compact,
    flows_between,
    leakage,
    normalised_cut,
    spectral_parts,
)
from fluxplex.fluid.selection import valleys

MAX_COMMUNITIES = 30
RESOLUTION = 0.5
ENTROPY_WEIGHT = 0.3  # two Gaussians always fit a large class a little better than one
DEPTH = 0.7  # a valley's density, over the lower of the peaks beside it
ERRORS = 1.8  # the least standard errors between them


def count_communities(flow: Flow, eigenvectors: np.ndarray, seed: int) -> int:
    """At least 2, unless the graph has one node."""
    counts = range(2, min(MAX_COMMUNITIES, len(flow.nodes) // 5) + 1)
    if not counts or len(flow.nodes) <= 10:
        return min(2, len(flow.nodes))
    partitions = {k: spectral_parts(eigenvectors, k, seed, starts=1) for k in counts}
    most = max(counts, key=lambda k: _modularity(flow.affinity, partitions[k]))
    least = _count_modes(flow, partitions[most])
    points = mixture.coordinates(flow.points)
    parameters = points.shape[1] * (points.shape[1] + 3) / 2

    def merit(k: int) -> float:
        labels = compact(mixture.refine(points, partitions[k]))
        entropy = special.entr(np.bincount(labels) / len(labels)).sum()
        price = ENTROPY_WEIGHT * entropy + 0.5 * k * parameters / len(points)
        leak = normalised_cut(flow.affinity, partitions[k]) + CUT_FLOOR
        return mixture.log_likelihood(points, labels) - np.log(leak) - price

    return max(range(least, min(most, least + 3) + 1), key=merit) if least < most else most


def _modularity(affinity: sparse.csr_array, labels: np.ndarray) -> float:
    flows = flows_between(affinity, labels)
    return flows.trace() - RESOLUTION * (flows.sum(axis=1) ** 2).sum()


def _count_modes(flow: Flow, parts: np.ndarray) -> int:
    """Join groups of parts, closest first, if the two parts at their border have no valley."""
    flows, group = flows_between(flow.affinity, parts), np.arange(parts.max() + 1)
    points = flow.points[:, : mixture.DIRECTIONS]
    pairs = np.argwhere(np.triu(flows, 1))
    for first, second in pairs[np.argsort(-leakage(flows)[tuple(pairs.T)])]:
        ours, theirs = group == group[first], group == group[second]
        if (
            group[first] == group[second]
            or flows[first, second] < flows[np.ix_(ours, theirs)].max()
        ):
            continue
        if not _valley_between(points[parts == first], points[parts == second]):
            group[theirs] = group[first]
    return max(2, len(set(group)))


def _valley_between(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the density surely dips between two sets of points, along Fisher's direction."""
    directions = first.shape[1]
    scatter = np.mean([np.atleast_2d(np.cov(x.T, bias=True)) for x in (first, second)], axis=0)
    ridge = scatter.trace() * (8 / (len(first) + len(second)) + 0.01 / directions) + 1e-12
    axis = np.linalg.solve(scatter + ridge * np.eye(directions), second.mean(0) - first.mean(0))
    low, high = first @ axis, second @ axis
    width = abs(np.median(high) - np.median(low)) / 6 + 1e-12
    path = np.linspace(np.quantile(low, 0.7), np.quantile(high, 0.3), 13)
    counts = np.exp(-((np.subtract.outer(path, np.append(low, high)) / width) ** 2) / 2).sum(axis=1)
    return bool(valleys(counts, DEPTH, ERRORS).any())
