"""Stage 4: the normalised cut of Q.

The relaxed cut alone splits a dominant class and misplaces the border between classes that touch.
So several partitions are proposed, and the one is kept that best suits both graph and points.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from fluxplex.errors import InputError
from fluxplex.fluid import mixture
from fluxplex.fluid.count import MAX_COMMUNITIES, count_communities
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.partition import (
    CUT_FLOOR,
    compact,
    flows_between,
    join_parts,
    leakage,
    modularity_gain,
    spectral_parts,
)
from fluxplex.fluid.selection import Selection
from fluxplex.spectral.embedding import lowest_eigenpairs

CUT_WEIGHT = 0.6
ENTROPY_WEIGHT = 0.3
SIZE_WEIGHT = 0.75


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
    """Cut into k communities, or into as many as the graph shows if k is None.

    The arguments with defaults are there for the comparison's ablations.
    """
    check_count(k, len(flow.nodes))
    wanted = 2 * k + 4 if k else MAX_COMMUNITIES + 4
    values, vectors = lowest_eigenpairs(flow.affinity, wanted)
    if k is None:
        k = count_communities(flow, vectors, seed) if selection.structured else 1
    if k in (1, len(flow.nodes)):
        return Cut(by_size(np.arange(len(flow.nodes)) % k, flow.votes), values, vectors)

    proposals = [spectral_parts(vectors, k, seed)]
    if join:
        for finer in (math.ceil(1.4 * k), 2 * k + 4):
            parts = spectral_parts(vectors, min(finer, len(values)), seed)
            proposals += [
                join_parts(flow.affinity, parts, k, tie) for tie in (leakage, modularity_gain)
            ]
    points = mixture.coordinates(flow.points)
    if refine:
        proposals += [compact(mixture.refine(points, labels)) for labels in proposals]
    best = max(proposals, key=lambda labels: (labels.max(), _merit(labels, flow.affinity, points)))
    return Cut(by_size(best, flow.votes), values, vectors)


def check_count(k: int | None, n_nodes: int) -> None:
    if k and k > n_nodes:
        raise InputError(f"{k} communities are too many for a graph of {n_nodes} distinct rows")


def elect(votes: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """(rows,): the community with the most say in each row, or -1 if no node has any."""
    members = sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    tally = votes @ members
    winners = np.full(votes.shape[0], -1)
    rows = np.repeat(np.arange(len(winners)), np.diff(tally.indptr))
    order, voted = np.lexsort([-tally.data, rows]), np.diff(tally.indptr) > 0
    winners[voted] = tally.indices[order[tally.indptr[:-1][voted]]]  # far faster than argmax
    return winners


def by_size(labels: np.ndarray, votes: sparse.csr_array) -> np.ndarray:
    """Renumber the nodes' communities by their rows, the largest first."""
    sizes = np.bincount(elect(votes, labels) + 1, minlength=labels.max() + 2)[1:]
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def _merit(labels: np.ndarray, affinity: sparse.csr_array, points: np.ndarray) -> float:
    """Likelihood and a clean cut, less prices for halving a large class and for tiny parts."""
    shares = np.bincount(labels) / len(labels)
    leak = 1 - flows_between(affinity, labels).trace()
    return (
        mixture.log_likelihood(points, labels)
        - CUT_WEIGHT * np.log(leak + CUT_FLOOR)
        - ENTROPY_WEIGHT * special.entr(shares).sum()
        + SIZE_WEIGHT * np.log(shares).mean()
    )
