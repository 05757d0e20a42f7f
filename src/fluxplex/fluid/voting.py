"""From the landmarks' communities to the rows'."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.fluid.neighbours import links


class Placement(NamedTuple):
    """Where rows lie among the landmarks: (rows, voters) each, the nearest first."""

    neighbours: np.ndarray
    distances: np.ndarray
    weights: np.ndarray  # all 0 for a row without a usable cell

    def matrix(self, n_landmarks: int) -> sparse.csr_array:
        """(rows, landmarks): the weight of each landmark in each row's vote."""
        return links(self.neighbours, self.weights, n_landmarks)


def weighted_knn_vote(placement: Placement, labels: np.ndarray) -> np.ndarray:
    """(rows,): the label with the most weight among each row's landmarks, or -1 if none has any."""
    return np.append(labels, -1)[home_landmarks(placement, labels)]


def home_landmarks(placement: Placement, labels: np.ndarray) -> np.ndarray:
    """(rows,): each row's nearest landmark with the label that wins its vote, or -1.

    A row follows that landmark through all levels, which keeps the rows' levels nested.
    """
    homes = placement.neighbours[:, 0].astype(np.intp)
    voted = labels.astype(np.int32)[placement.neighbours]
    split = np.flatnonzero((voted != voted[:, :1]).any(axis=1))
    voted, weights = voted[split], placement.weights[split]
    tally = np.column_stack([np.vecdot(voted == own[:, None], weights) for own in voted.T])
    homes[split] = placement.neighbours[split, tally.argmax(axis=1)]
    return np.where(placement.weights.any(axis=1), homes, -1)
