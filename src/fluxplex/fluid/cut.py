"""Stage 4: the normalised cut of Q, and each row's community."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.fluid.count import MAX_COMMUNITIES, count_communities
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.mixture import Mixture
from fluxplex.fluid.partition import spectral_parts, split_to
from fluxplex.fluid.proposals import joined_cuts, layout_cuts, merit, most_agreed
from fluxplex.fluid.selection import Selection
from fluxplex.spectral.embedding import lowest_eigenpairs


class Cut(NamedTuple):
    labels: np.ndarray  # (nodes,) from 0, the community with the most rows
    eigenvalues: np.ndarray  # the lowest of the normalised fluid Laplacian
    eigenvectors: np.ndarray  # (nodes, eigenvalues)


def cut(
    flow: Flow,
    selection: Selection,
    k: int | None,
    seed: int,
    layout: bool = True,
    join: bool = True,
    refine: bool = True,
    agree: bool = True,
) -> Cut:
    """Cut into k communities, or into as many as the graph shows if k is None.

    The arguments with defaults are there for the comparison's ablations.
    """
    check_count(k, len(flow.nodes))
    values, vectors = lowest_eigenpairs(flow.affinity, 2 * k + 4 if k else MAX_COMMUNITIES + 4)
    mixture = Mixture(flow.points, flow.affinity)
    if k is None:
        k = count_communities(flow, vectors, mixture, seed) if selection.structured else 1
    if k in (1, len(flow.nodes)):
        return Cut(by_size(np.arange(len(flow.nodes)) % k, flow.votes), values, vectors)

    cuts = [spectral_parts(vectors, k, seed)]
    if layout:
        cuts += layout_cuts(flow, k, seed)
    if join:
        cuts += joined_cuts(flow, vectors[:, : 2 * k + 4], k, seed)
    if refine:
        cuts += [mixture.refine(labels) for labels in cuts]
    cuts = [split_to(flow.affinity, flow.points, labels, k) for labels in cuts]  # some fall short
    merits = np.array([merit(labels, flow.affinity, mixture) for labels in cuts])
    best = most_agreed(cuts, merits) if agree else cuts[merits.argmax()]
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
