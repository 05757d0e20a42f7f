"""Stage 4: the normalised cut of Q.

The relaxed cut alone splits a dominant class and misplaces the border between classes that touch.
So several partitions are proposed, and the one is kept that best suits both graph and points.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from fluxplex.errors import InputError
from fluxplex.fluid import mixture
from fluxplex.fluid.count import MAX_COMMUNITIES, count_communities
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.partition import compact, join_parts, k_means, normalised_cut, spectral_parts
from fluxplex.fluid.selection import Selection
from fluxplex.spectral.embedding import lowest_eigenpairs

ADDED_DEGREE = 0.25  # the mean degree is 1
CUT_WEIGHT = 0.3
CUT_FLOOR = 0.003
ENTROPY_WEIGHT = 0.5


class Cut(NamedTuple):
    labels: np.ndarray  # (nodes,) from 0, the community with the most rows
    eigenvalues: np.ndarray  # the lowest of the normalised fluid Laplacian
    eigenvectors: np.ndarray  # (nodes, eigenvalues)


def cut(
    flow: Flow,
    selection: Selection,
    k: int | None,
    seed: int,
    join: bool = True,
    refine: bool = True,
) -> Cut:
    """Cut into k communities, or into as many as the graph shows if k is None."""
    check_count(k, len(flow.nodes))
    wanted = 2 * k + 4 if k else MAX_COMMUNITIES + 4
    values, vectors = lowest_eigenpairs(flow.affinity, wanted, ADDED_DEGREE)
    if k is None:
        k = count_communities(flow, vectors, seed) if selection.structured else 1
    if k in (1, len(flow.nodes)):
        return Cut(by_size(np.arange(len(flow.nodes)) % k, flow.votes), values, vectors)

    finer = [int(np.ceil(1.4 * k)), 2 * k + 4] if join else []
    counts = sorted({min(count, len(values)) for count in [k, *finer]})
    proposals = [join_parts(flow.affinity, spectral_parts(vectors, n, seed), k) for n in counts]
    points = flow.points / (flow.points.std(axis=0) + 1e-9)
    if refine:
        proposals.append(k_means(flow.points, k, seed))
        proposals += [compact(mixture.refine(points, labels)) for labels in proposals]
    best = max(proposals, key=lambda labels: (labels.max(), _merit(labels, flow.affinity, points)))
    return Cut(by_size(best, flow.votes), values, vectors)


def check_count(k: int | None, n_nodes: int) -> None:
    if k and k > n_nodes:
        raise InputError(f"{k} communities were asked for, but there are {n_nodes} distinct rows")


def elect(votes: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """(rows,): the community with the most say in each row, or -1 if no node has any."""
    members = sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    tally = votes @ members
    winners = np.full(votes.shape[0], -1)
    rows = np.repeat(np.arange(len(winners)), np.diff(tally.indptr))
    order = np.argsort(tally.data, kind="stable")
    winners[rows[order]] = tally.indices[order]  # the last write to a row, its largest, stays
    return winners


def by_size(labels: np.ndarray, votes: sparse.csr_array) -> np.ndarray:
    """Renumber the nodes' communities by their rows, the largest first."""
    sizes = np.bincount(elect(votes, labels) + 1, minlength=labels.max() + 2)[1:]
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def _merit(labels: np.ndarray, affinity: sparse.csr_array, points: np.ndarray) -> float:
    """Likelihood, plus a reward for a clean cut, less a price for each halving of a community."""
    entropy = special.entr(np.bincount(labels) / len(labels)).sum()
    leak = normalised_cut(affinity, labels) + CUT_FLOOR
    return (
        mixture.log_likelihood(points, labels)
        - CUT_WEIGHT * np.log(leak)
        - ENTROPY_WEIGHT * entropy
    )
