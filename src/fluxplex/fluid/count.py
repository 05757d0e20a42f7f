"""How many communities a graph has.

Modularity finds the many classes of a rich table, but slices one large class into arbitrary parts.
So it gives only the most that there can be. The parts that are left when all with no valley of
density between them are joined give the least. Likelihood and the cut decide within that range.
"""

import numpy as np
from scipy import sparse

from fluxplex.fluid.flow import Flow
from fluxplex.fluid.mixture import DIRECTIONS, Mixture
from fluxplex.fluid.partition import flows_between, leakage, normalised_cut, spectral_parts
from fluxplex.fluid.structure import valleys

MAX_COMMUNITIES = 30
RESOLUTION = 0.5
CUT_FLOOR = 0.001  # cuts cleaner than this are all as good
LEAP = 0.1  # in the log likelihood of a node
LATER = 0.6  # the share of a leap that all further communities may add
MAX_LEAK = 0.08
DEPTH = 0.7  # a valley's density, over the lower of the peaks beside it
ERRORS = 2.3  # the least standard errors between them


def count_communities(flow: Flow, eigenvectors: np.ndarray, mixture: Mixture, seed: int) -> int:
    """At least 2, unless the graph has one node."""
    tried = range(2, min(MAX_COMMUNITIES, len(flow.rows) // 5) + 1)
    if not tried or len(flow.rows) <= 10:
        return min(2, len(flow.rows))
    partitions = {k: spectral_parts(eigenvectors, k, seed, starts=1) for k in tried}
    most = max(tried, key=lambda k: _modularity(flow.affinity, partitions[k]))
    least = _count_modes(flow, partitions[most])
    plain = [partitions[k] for k in range(least, most + 1)]
    refined = [mixture.refine(labels) for labels in plain]
    cuts = [*plain, *refined]
    fits = np.array([mixture.log_likelihood(labels) for labels in cuts])
    leaks = np.array([normalised_cut(flow.affinity, labels) for labels in cuts])
    counts = np.array([labels.max() + 1 for labels in cuts])
    best = counts[np.argmax(np.where(counts > 1, fits - np.log(leaks + CUT_FLOOR), -np.inf))]
    price = mixture.directions * (mixture.directions + 3) / 2 / len(flow.rows)  # Akaike's
    own = slice(len(plain), None)
    return int(max(best, _levelling_off(counts[own], (fits - price * counts)[own], leaks[own])))


def _levelling_off(counts: np.ndarray, fits: np.ndarray, leaks: np.ndarray) -> int:
    """The first count at which the likelihood leaps and then stays, or 0: Gaussians that touch.

    It rises on and on along a ring. A core within a halo makes it leap too, but leaks much more.
    """
    for place in range(1, len(counts)):
        leap, later = fits[place] - fits[:place].max(), fits[place:].max() - fits[place]
        earlier = fits[:place].max() - fits[0]
        if leap > max(LEAP, earlier) and later < LATER * leap and leaks[place] < MAX_LEAK:
            return counts[place]
    return 0


def _modularity(affinity: sparse.csr_array, labels: np.ndarray) -> float:
    flows = flows_between(affinity, labels)
    return flows.trace() - RESOLUTION * (flows.sum(axis=1) ** 2).sum()


def _count_modes(flow: Flow, parts: np.ndarray) -> int:
    """Join groups of parts, closest first, if the two parts at their border have no valley."""
    flows, group = flows_between(flow.affinity, parts), np.arange(parts.max() + 1)
    points = flow.landmarks.points[:, :DIRECTIONS]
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
