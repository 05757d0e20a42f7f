"""Stage 4: the normalised cut of Q."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.count import MAX_COMMUNITIES, count_communities
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.mixture import Mixture
from fluxplex.fluid.partition import spectral_parts, split_to
from fluxplex.fluid.proposals import joined_cuts, layout_cuts, merit, most_agreed
from fluxplex.fluid.settings import tuned
from fluxplex.fluid.threads import serial_libraries
from fluxplex.fluid.voting import weighted_knn_vote
from fluxplex.spectral.embedding import lowest_eigenpairs


@dataclass(frozen=True)
class CutSettings:
    proposals: tuple[str, ...] = tuned(("layout", "joining", "mixture"), "beside the spectral cut")


DEFAULTS = CutSettings()


class Cut(NamedTuple):
    """The landmarks' communities, from 0 for the one with the most rows, on nested levels."""

    labels: np.ndarray  # (landmarks,) the chosen level
    levels: np.ndarray  # (levels, landmarks) from the coarsest to the finest
    stability: np.ndarray  # (levels,) from 0 to 1
    support: np.ndarray  # (levels,) from 0 to 1, which the best supported level has
    eigenvalues: np.ndarray  # the lowest of the normalised fluid Laplacian


@serial_libraries()
def cut(flow: Flow, k: int | None, seed: int, settings: CutSettings = DEFAULTS) -> Cut:
    """Cut into k communities, or into as many as the graph shows if k is None."""
    check_count(k, len(flow.rows))
    values, vectors = lowest_eigenpairs(flow.affinity, 2 * k + 4 if k else MAX_COMMUNITIES + 4)
    points = flow.landmarks.points
    mixture = Mixture(points, flow.affinity)
    k = k or count_communities(flow, vectors, mixture, seed)
    if k in (1, len(points)):
        return single_level(np.arange(len(points)) % k, flow, values)

    cuts = [spectral_parts(vectors, k, seed)]
    if "layout" in settings.proposals:
        cuts += layout_cuts(flow, k, seed)
    if "joining" in settings.proposals:
        cuts += joined_cuts(flow, vectors[:, : 2 * k + 4], k, seed)
    if "mixture" in settings.proposals:
        cuts += [mixture.refine(labels) for labels in cuts]
    cuts = [split_to(flow.affinity, points, labels, k) for labels in cuts]  # some fall short
    merits = np.array([merit(labels, flow.affinity, mixture) for labels in cuts])
    return single_level(most_agreed(cuts, merits), flow, values)


def single_level(labels: np.ndarray, flow: Flow, eigenvalues: np.ndarray) -> Cut:
    """A cut with no other level, its communities numbered by their rows."""
    votes = weighted_knn_vote(flow.placement, labels)
    sizes = np.bincount(votes + 1, minlength=labels.max() + 2)[1:]
    labels = np.argsort(np.argsort(-sizes, kind="stable"))[labels]
    return Cut(labels, labels[None], np.ones(1), np.ones(1), eigenvalues)


def check_count(k: int | None, n_landmarks: int) -> None:
    if k and k > n_landmarks:
        raise InputError(f"{k} communities are too many for a graph of {n_landmarks} distinct rows")
