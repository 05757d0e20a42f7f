"""Which samples a training sees, and in what order. Everything follows from the seed."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError

MAX_VALIDATION = 5_000
MIN_ROUNDS = 10

Rows = NDArray[np.intp]


def folds(labels: NDArray[np.bool_], count: int, seed: int) -> Rows:
    """Each sample's fold. All have the same shares of the classes."""
    from sklearn.model_selection import StratifiedKFold  # half a second that only folds need

    if np.bincount(labels).max() < count:
        raise InputError(f"{len(labels)} samples are too few for {count} folds")
    fold, shuffle = np.empty(len(labels), np.intp), np.random.RandomState(np.random.MT19937(seed))
    for k, (_, held) in enumerate(
        StratifiedKFold(count, shuffle=True, random_state=shuffle).split(labels, labels)
    ):
        fold[held] = k
    return fold


class Schedule:
    """A training cut into equal rounds, each ending in a validation and a checkpoint.

    A round is an epoch, or part of one if there are few. Its batches depend only on its number,
    so a resumed training is the uninterrupted one.
    """

    def __init__(self, labels: NDArray[np.bool_], settings: Mapping[str, Any]) -> None:
        self.seed = settings["seed"]
        rows = np.random.default_rng([self.seed, 1]).permutation(len(labels))
        if settings.get("fold"):
            fold, count = settings["fold"]
            rows = rows[folds(labels, count, self.seed)[rows] != fold]
        held = min(MAX_VALIDATION, math.ceil(settings["validation_share"] * len(rows)))
        self.validation, self.training = np.sort(rows[:held]), rows[held:]
        if len(self.training) < settings["batch_size"]:
            raise InputError(
                f"the training set has {len(self.training)} samples, fewer than one batch of "
                f"{settings['batch_size']}; lower batch_size or draw more samples"
            )
        self.batch_size = settings["batch_size"]
        steps = len(self.training) // self.batch_size
        self.rounds_per_epoch = min(steps, math.ceil(MIN_ROUNDS / settings["epochs"]))
        self.steps_per_round = steps // self.rounds_per_epoch
        self.rounds = self.rounds_per_epoch * settings["epochs"]

    def batches(self, round_number: int) -> Rows:
        """(steps, batch size): the rows of each step of a round."""
        epoch, part = divmod(round_number, self.rounds_per_epoch)
        order = np.random.default_rng([self.seed, 2, epoch]).permutation(self.training)
        size = self.steps_per_round * self.batch_size
        return order[part * size : (part + 1) * size].reshape(-1, self.batch_size)
