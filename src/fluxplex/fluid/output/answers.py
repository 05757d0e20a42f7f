"""The answers for one table or one strip of a scene, and what is tallied over all of them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fluxplex.fluid.assignment import Assigner, Block
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.profiles import Profiles
from fluxplex.fluid.repairs import Changes, changes_between

SAMPLE_ROWS = 2500
SAMPLE_OF_EACH = 12  # so that a small community is seen
NOVEL = 0.5


class Answers(NamedTuple):
    """For the rows of one `Features`."""

    labels: np.ndarray
    confidence: np.ndarray
    novelty: np.ndarray
    levels: np.ndarray  # (rows, levels)
    changes: Changes


class Sample(NamedTuple):
    """Random rows for the figures."""

    keys: np.ndarray  # the lowest are kept
    rows: np.ndarray
    labels: np.ndarray
    cells: np.ndarray  # repaired


class Tally:
    """Counts, moments and a sample. None of them grows with the rows."""

    def __init__(self, assigner: Assigner, classes: Sequence[Any] | None) -> None:
        k, centre = assigner.membership.shape[1], assigner.expectation.centre
        self.assigner, self.classes = assigner, classes
        self.names = [str(name) for name in classes or range(k)]
        self.level_counts: list[int] = (assigner.model.levels.max(axis=1) + 1).tolist()
        self.profiles = Profiles(k, centre)
        self.rows = self.given = self.novel = 0
        self.sizes, self.confidence = np.zeros(k, int), np.zeros(k)
        self.missing, self.distrusted = np.zeros((2, len(centre)), int)
        self.changed = 0
        self.crossed: dict[str, np.ndarray] = {}  # each class's (k + 1,) rows, the last unassigned
        self.most_novel: list[tuple[float, str]] = []
        none = np.empty(0, int)
        self.sample = Sample(np.empty(0), none, none, np.empty((0, len(centre))))
        self._seen, self._rng = 0, np.random.default_rng(0)

    @property
    def cells(self) -> int:
        return self._seen * len(self.missing)

    def answer(self, features: Features, blocks: Iterable[Block]) -> Answers:
        """The answers for the features' rows, which the blocks cover. They are tallied too."""
        n, known = len(features.cells), self._known(features)
        labels, confidence, novelty = np.empty(n, np.int32), np.empty(n, "f4"), np.empty(n, "f4")
        levels = np.empty((n, len(self.level_counts)), np.int16)
        changes = [changes_between(features.cells[:0], features.cells[:0], 0)]
        for block in blocks:
            labels[block.rows], confidence[block.rows] = self.assigner.decide(block, known)
            novelty[block.rows] = self.assigner.novelty(block)
            levels[block.rows] = self.assigner.levels(block).T
            repaired = self.assigner.repair(block)
            changes.append(changes_between(block.cells, repaired, block.rows.start))
            self._add_cells(block, repaired, labels[block.rows])
        joined = Changes(*map(np.concatenate, zip(*changes, strict=True)))
        answers = Answers(labels, confidence, novelty, levels, joined)
        self._add_rows(features, answers)
        return answers

    def _known(self, features: Features) -> np.ndarray | None:
        if not features.known:
            return None
        place = {name: number for number, name in enumerate(self.names)}
        numbers = [place.get(name, -1) for name in features.class_names(features.known)]
        return np.array([*numbers, -1])[features.classes(features.known)]

    def _add_cells(self, block: Block, repaired: np.ndarray, labels: np.ndarray) -> None:
        self.profiles.add(repaired, labels)
        missing = len(labels) - np.isfinite(block.cells).sum(axis=0)
        self.missing += missing
        self.distrusted += (block.permeability.trust <= 0.5).sum(axis=0) - missing

        keys = np.where(labels >= 0, self._rng.random(len(labels)), np.inf)
        new = _drawn(keys, labels)
        parts = zip(
            self.sample, (keys[new], self._seen + new, labels[new], repaired[new]), strict=True
        )
        both = Sample(*map(np.concatenate, parts))
        kept = _drawn(both.keys, both.labels)
        self.sample = Sample(*(part[kept] for part in both))
        self._seen += len(labels)

    def _add_rows(self, features: Features, answers: Answers) -> None:
        k, labels = len(self.names), features.per_input(answers.labels)
        self.rows += len(labels)
        self.sizes += np.bincount(labels + 1, minlength=k + 1)[1:]
        self.confidence += np.bincount(labels + 1, features.per_input(answers.confidence), k + 1)[
            1:
        ]
        self.changed += len(answers.changes.rows)
        self.novel += int((features.per_input(answers.novelty) > NOVEL).sum())
        novel = np.flatnonzero(answers.novelty > NOVEL)
        novel = novel[np.argsort(-answers.novelty[novel], kind="stable")[:5]]
        found = zip(answers.novelty[novel].tolist(), place_names(features, novel), strict=True)
        self.most_novel = sorted([*self.most_novel, *found], key=lambda pair: -pair[0])[:5]

        free = np.ones(len(labels), bool)
        if features.known:  # a row whose class was given would flatter the score
            free = features.input_classes(features.known) < 0
            self.given += int((~free).sum())
        if features.label:
            names, classes = features.class_names(), features.input_classes()
            scored = free & (classes >= 0)
            pairs = classes[scored] * (k + 1) + labels[scored] % (k + 1)
            counts = np.bincount(pairs, minlength=len(names) * (k + 1)).reshape(-1, k + 1)
            for name, row in zip(names, counts, strict=True):
                if row.any():
                    self.crossed[name] = self.crossed.get(name, 0) + row


def places(features: Features, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Columns that say where in the input these rows of the features are, counted from 0."""
    if features.scene:
        line, column = np.divmod(features.scene.pixels[rows], features.scene.shape[1])
        return {"pixel_row": line, "pixel_column": column}
    if (windows := features.window_of) is not None:
        first, stop = windows.searchsorted(rows), windows.searchsorted(rows, "right")
        return {"first_row": first, "last_row": stop - 1}
    return {"row": rows}


def place_names(features: Features, rows: np.ndarray) -> list[str]:
    form = "pixel ({}, {})" if features.scene else "row {}"
    form = form if features.window_of is None else "rows {} to {}"
    return [form.format(*place) for place in zip(*places(features, rows).values(), strict=True)]


def community_column(labels: np.ndarray, tally: Tally) -> pa.Array:
    """Numbers with -1 for none, or the names of known classes with an empty cell for none."""
    if tally.classes is None:
        return pa.array(labels)
    return pa.array(tally.classes).take(pa.array(labels, mask=labels < 0))


def _drawn(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The places of the lowest finite keys, overall and for each label."""
    order = np.argsort(keys)[: np.isfinite(keys).sum()]
    grouped = np.argsort(labels[order], kind="stable")
    ranks = np.arange(len(order)) - labels[order][grouped].searchsorted(labels[order][grouped])
    return np.union1d(order[:SAMPLE_ROWS], order[grouped[ranks < SAMPLE_OF_EACH]])
