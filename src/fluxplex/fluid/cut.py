"""Stage 4: the communities of Q, as one hierarchy whose best supported level is the answer."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid import merit, merit_weights
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.hierarchy import nested_levels
from fluxplex.fluid.islands import count_swallowed, find_gaussians, find_islands, kept_apart
from fluxplex.fluid.measures import agreements
from fluxplex.fluid.proposals import Proposals
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.voting import home_landmarks
from fluxplex.spectral.embedding import lowest_eigenpairs
from fluxplex.spectral.threads import serial_libraries


@dataclass(frozen=True)
class CutSettings:
    """The settings of stage 4. The weights of a cut's merit are in `merit_weights`."""

    proposals: tuple[str, ...] = tuned(
        ("layout", "spanning tree", "spectral", "mixture"), "beside the linkages of the points"
    )
    island_gap: float = tuned(12, "the Mahalanobis distance from which groups are never joined")
    gaussian_gap: float = derived(3.6, "that distance for Gaussians; halves of a bar have 3.5")
    graph_odds: float = tuned(7, "added to the merit of the layout's Paris cut in a large table")
    temperature: float = tuned(2, "divides a score into the log odds of being the best")
    least_size: int = derived(4, "landmarks that an automatic k leaves for each community")
    most_counted: int = derived(200, "the highest automatic k, for speed")
    eigenpairs: int = derived(30, "the most that are computed, for speed")
    finer_levels: int = derived(10, "that the hierarchy has beyond the chosen one")


DEFAULTS = CutSettings()


class Cut(NamedTuple):
    """The landmarks' communities, from 0 for the one with the most rows, on nested levels."""

    labels: np.ndarray  # (landmarks,) the chosen level
    levels: np.ndarray  # (levels, landmarks) from the coarsest to the finest
    stability: np.ndarray  # (levels,) the mean ARI with the trees' cuts of that size, from 0 to 1
    support: np.ndarray  # (levels,) the odds of each against the automatic one, at most 1
    eigenvalues: np.ndarray  # the lowest of the normalised fluid Laplacian


class Scan(NamedTuple):
    """Every tree's cut for each count of parts, from 1 up."""

    counts: np.ndarray  # (counts,)
    cuts: np.ndarray  # (counts, trees, landmarks)
    measures: np.ndarray  # (counts, trees, merit.NAMES but the last)
    best: np.ndarray  # (counts,) the tree whose cut has the most merit


@serial_libraries()
def cut(flow: Flow, k: int | None, seed: int, settings: CutSettings = DEFAULTS) -> Cut:
    """Cut the landmarks into k communities, or into as many as the graph shows if k is None.

    Trees of the graph are cut at every count, and the best cut of each gives the support for that
    count. At the chosen one, the cuts are refined and the best is taken. The other levels merge or
    split its communities.
    """
    points, n = flow.landmarks.points, len(flow.rows)
    check_count(k, n)
    if n <= 2:
        return single_level(np.arange(n) % (k or n), flow, lowest_eigenpairs(flow.affinity, n)[0])
    k = k or (n if flow.patterns else None)
    most = n if flow.patterns else max(3, min(n // settings.least_size + 1, settings.most_counted))
    proposals = Proposals(flow.affinity, points, max(most, (k or 0) + 3), seed, settings.proposals)
    near = np.arange(max(k - 3, 1), min(k + 3, n) + 1) if k else np.arange(1, 2)
    scanned = min(most, first_scan(proposals, n))
    while True:  # twice as far, for as long as the best count is near the end
        scan = scan_counts(proposals, np.union1d(np.arange(1, scanned + 1), near))
        nested = scan.cuts[:scanned], scan.measures[:scanned]
        islands = find_islands(*nested, settings.island_gap)
        gaussians = find_gaussians(*nested, points, settings.gaussian_gap)
        support = _support(scan, scanned, islands, flow, proposals.gauge.dimension, settings)
        if (plain := gaussians.max() + 1) > islands.max() and not flow.thinned:
            support = _in_favour(support, plain, n)
        if scanned == most or scan.counts[support.argmax()] < 0.7 * scanned:
            break
        scanned = min(most, 2 * scanned)
    if flow.patterns or k == 1:
        support = 1.0 * (scan.counts == k)
    k = k or int(scan.counts[support.argmax()])

    values, vectors = lowest_eigenpairs(flow.affinity, min(k + 4, settings.eigenpairs))
    shown = (scan.counts >= min(k, 2)) & (
        scan.counts <= max(k + settings.finer_levels, scan.counts[support > 0.3].max())
    )
    guides = scan.cuts[shown, scan.best[shown]]
    # The more rows Q has seen beyond the landmarks, the surer it is than what is fitted to these.
    head_start = settings.graph_odds * (flow.other_rows / (n + flow.other_rows)) ** 2
    labels = np.arange(n) % k
    if 1 < k < n:
        cuts = np.array(
            [kept_apart(x, islands, points, flow.affinity) for x in proposals.cuts(k, vectors)]
        )
        odds = _merits(proposals, cuts, head_start) / settings.temperature
        if plain == k:  # only a cut that finds the same Gaussians will do
            odds -= 100 * (agreements(gaussians[None], cuts)[0] < 0.9)
        labels = cuts[_consensus(cuts, odds)]
    levels = nested_levels(labels, guides)
    stability = [
        agreements(level[None], cuts).mean()
        for level, cuts in zip(levels, scan.cuts[shown], strict=True)
    ]
    levels = _numbered_by_size(levels, labels, flow)
    chosen = levels[np.searchsorted(scan.counts[shown], k)].astype(int)
    return Cut(chosen, levels, np.clip(stability, 0, 1), support[shown], values)


def first_scan(proposals: Proposals, n_landmarks: int) -> int:
    """The count up to which the trees are cut at first."""
    return max(16, int(n_landmarks**0.5), 3 * proposals.pieces // 2)


def scan_counts(proposals: Proposals, counts: np.ndarray) -> Scan:
    nested = [tree.cuts(counts) for tree in proposals.trees.values()]
    cuts = np.stack(nested, axis=1)
    measures = np.stack([proposals.gauge(levels) for levels in nested], axis=1)
    measures = np.dstack([measures, [agreements(own, own).mean(axis=1) for own in cuts]])
    terms = merit.cut_terms(measures, counts[:, None], proposals.gauge.dimension)
    return Scan(counts, cuts, measures, merit.score(terms, merit_weights.TREE).argmax(axis=1))


def measure_cuts(proposals: Proposals, cuts: np.ndarray) -> np.ndarray:
    """(cuts, merit.NAMES) for (cuts, landmarks) labels."""
    measures = np.vstack([proposals.gauge(labels[None]) for labels in cuts])
    mixture = proposals.mixture.log_likelihood(cuts) / proposals.mixture.directions**0.5
    return np.column_stack([measures, agreements(cuts, cuts).mean(axis=1), mixture])


def single_level(labels: np.ndarray, flow: Flow, eigenvalues: np.ndarray) -> Cut:
    """A cut with no other level."""
    levels = _numbered_by_size(labels[None], labels, flow)
    return Cut(levels[0].astype(int), levels, np.ones(1), np.ones(1), eigenvalues)


def check_count(k: int | None, n_landmarks: int) -> None:
    if k and k > n_landmarks:
        raise InputError(f"{k} communities are too many for a graph of {n_landmarks} distinct rows")


def _support(
    scan: Scan,
    scanned: int,
    islands: np.ndarray,
    flow: Flow,
    dimension: float,
    settings: CutSettings,
) -> np.ndarray:
    """(counts,): 1 for the consensus, and each other count's odds against it, up to 0.99.

    The counts run from the islands' to `scanned` − 1.
    """
    best = np.arange(scanned), scan.best[:scanned]
    rivals = scan.cuts[best][1:-1]
    terms = merit.count_terms(scan.measures[best], dimension, *flow.landmarks.points.shape)
    odds = merit.score(terms, merit_weights.COUNT) / settings.temperature
    for place in reversed(range(len(odds) - 1)):
        if swallowed := count_swallowed(rivals[place], islands):  # it speaks for so many more parts
            heir = min(place + swallowed, len(odds) - 1)
            odds[heir], odds[place] = max(odds[heir], odds[place]), -np.inf
    if flow.thinned:  # drift leaves valleys too, but only states come back
        in_time = rivals[:, np.argsort(flow.rows)]
        states = np.array([_alternate(labels) for labels in in_time]) & np.isfinite(odds)
        odds[~states & states.any()] = -np.inf
        odds -= np.log(scan.counts[1 : scanned - 1])  # and drift within a state splits it
    support = np.zeros(len(scan.counts))
    chosen = _consensus(rivals, odds)
    support[1 : scanned - 1] = np.minimum(np.exp(odds - odds[chosen]), 0.99)
    support[1 + chosen] = 1
    return support


def _in_favour(support: np.ndarray, gaussians: int, n_landmarks: int) -> np.ndarray:
    """Of the count of Gaussians. Small parts pass for any, so they cannot lower the count."""
    sure = gaussians > support.argmax() + 1 or n_landmarks >= 40 * gaussians
    if sure and support[gaussians - 1] < 1:
        return np.where(np.arange(len(support)) == gaussians - 1, 1, 0.45 * support)
    return support


def _alternate(labels: np.ndarray) -> bool:
    """Whether every two communities take turns at least as in A B A B, the labels being in time."""
    for pair in combinations(range(labels.max() + 1), 2):
        if np.count_nonzero(np.diff(labels[np.isin(labels, pair)])) < 3:
            return False
    return True


def _merits(proposals: Proposals, cuts: np.ndarray, head_start: float) -> np.ndarray:
    """(cuts,), of those that `proposals` gave. The head start is that of the layout's Paris cut."""
    measures = measure_cuts(proposals, cuts)
    terms = merit.cut_terms(measures, cuts.max() + 1, proposals.gauge.dimension)
    merits = merit.score(terms, merit_weights.CUT)
    merits[: len(proposals.trees)] += [head_start * (x == "layout paris") for x in proposals.trees]
    return merits


def _consensus(cuts: np.ndarray, log_odds: np.ndarray) -> int:
    """The place of the likely cut with the greatest expected ARI with the true one.

    That is the likeliest if it stands out, and a safe one among several that score alike.
    """
    odds = np.exp(log_odds - log_odds.max())
    likely = np.flatnonzero(odds > 0.001)
    return int(likely[np.argmax(agreements(cuts[likely], cuts[likely]) @ odds[likely])])


def _numbered_by_size(levels: np.ndarray, labels: np.ndarray, flow: Flow) -> np.ndarray:
    """On each level, 0 becomes the community with the most rows."""
    rows = np.bincount(home_landmarks(flow.placement, labels) + 1, minlength=len(labels) + 1)[1:]
    ranks = (np.argsort(np.argsort(-np.bincount(level, rows), kind="stable")) for level in levels)
    return np.array([rank[level] for rank, level in zip(ranks, levels, strict=True)], np.int16)
