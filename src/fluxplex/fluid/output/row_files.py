"""The files with a line for each row or each changed cell, written block by block."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.output.answers import Answers, Tally, community_column, places
from fluxplex.fluid.repairs import Changes, input_columns, patched
from fluxplex.report.csv_file import write_csv

CSV_CELLS = 5_000_000  # beyond, the repaired table and its changes are Parquet files
LISTED_PIXELS = 5_000_000  # beyond, a scene's answers are in its rasters alone
_CHUNK_CELLS = 4_000_000


class RowFiles:
    """communities.csv, the changes, and for a table its levels and its repaired cells."""

    def __init__(self, folder: Path, first: Features, tally: Tally, exits: ExitStack) -> None:
        self.folder, self.tally, self.exits = folder, tally, exits
        self.extent = int(np.prod(first.scene.shape)) if first.scene else len(first.cells)
        self.suffix = ".csv" if self.extent * len(first.names) <= CSV_CELLS else ".parquet"
        self._writers: dict[str, parquet.ParquetWriter] = {}

    def add(self, features: Features, answers: Answers) -> None:
        changes = _rounded(answers.changes, self.tally.assigner.expectation.scale)
        for start, stop in _chunks(len(changes.rows), 8):
            part = Changes(*(column[start:stop] for column in changes))
            self._append(f"changes{self.suffix}", _changes(features, part))
        if features.scene:
            if self.extent <= LISTED_PIXELS:
                self._append("communities.csv", self._pixels(features, answers))
            return
        own = self._answers(*map(features.per_input, answers[:3]))
        self._append("communities.csv", beside(own, features.carried))
        levels = zip(self.tally.level_counts, features.per_input(answers.levels).T, strict=True)
        self._append("level_labels.csv", {f"k{count}": labels for count, labels in levels})
        for start, stop in _chunks(*features.cells.shape):
            self._append(f"repaired{self.suffix}", _repaired(features, changes, start, stop))

    def _answers(self, labels: np.ndarray, confidence: np.ndarray, novelty: np.ndarray) -> dict:
        scores = {"confidence": confidence, "novelty": novelty}
        rounded = {x: pa.array(own.round(3), mask=labels < 0) for x, own in scores.items()}
        return {"community": community_column(labels, self.tally), **rounded}

    def _pixels(self, features: Features, answers: Answers) -> dict[str, Any]:
        """Every pixel of the strip, line by line, whether it has data or not."""
        scene = features.scene
        assert scene
        rows = scene.image(np.arange(len(answers.labels)), -1).ravel()
        own = self._answers(*(scene.image(values, -1).ravel() for values in answers[:3]))
        line, column = np.divmod(np.arange(len(rows)), scene.shape[1])
        own |= {"pixel_row": line + scene.lines[0], "pixel_column": column}
        taken = pa.array(rows, mask=rows < 0)
        return beside(own, {name: cells.take(taken) for name, cells in features.carried.items()})

    def _append(self, name: str, columns: Mapping[str, Any]) -> None:
        if name.endswith(".csv"):
            write_csv(self.folder / name, columns, append=True)
            return
        table = pa.table(dict(columns))
        if name not in self._writers:
            file = self.exits.enter_context((self.folder / name).open("wb"))
            words = [field.name for field in table.schema if field.type == pa.string()]
            writer = parquet.ParquetWriter(file, table.schema, use_dictionary=words)
            self._writers[name] = self.exits.enter_context(writer)
        self._writers[name].write_table(table)


def beside(own: Mapping[str, Any], users: Mapping[str, Any]) -> dict[str, Any]:
    """Our columns and then the user's. One of theirs with a name of ours is marked as input."""
    columns = dict(own)
    for name, cells in users.items():
        free = name
        while free in columns or (free != name and free in users):
            free += " (input)"
        columns[free] = cells
    return columns


def _chunks(rows: int, width: int) -> Iterator[tuple[int, int]]:
    """At least one, so that an empty table has its header."""
    size = max(1, _CHUNK_CELLS // width)
    return ((start, min(start + size, rows)) for start in range(0, max(rows, 1), size))


def _rounded(changes: Changes, scale: np.ndarray) -> Changes:
    """To about a thousandth of the feature's spread: a guess needs no more digits."""
    digits = 3 - np.floor(np.log10(np.where(np.isfinite(scale), scale, 1)))
    factor = (10 ** digits.clip(0, 22))[changes.features]
    values = np.rint(changes.values * factor) / factor
    is_tiny = digits[changes.features] > 22
    return changes._replace(
        values=np.where(is_tiny, changes.values, values).astype(changes.values.dtype)
    )


def _changes(features: Features, changes: Changes) -> dict[str, Any]:
    """Of a category's several 0/1 columns, only the level that it was given is listed."""
    levels = np.bincount(features.category + 1)[features.category + 1] * (features.category >= 0)
    listed = (levels[changes.features] < 2) | (changes.values == 1)
    rows, columns, values = (part[listed] for part in changes)
    read = features.cells[rows, columns]
    was_missing = ~np.isfinite(read)
    return places(features, rows) | {
        "feature": pa.array(features.names).take(columns),
        "was": pa.array(read, mask=was_missing),
        "now": values,
        "reason": pa.array(["distrusted", "missing"]).take(was_missing.astype(np.int8)),
    }


def _repaired(features: Features, changes: Changes, start: int, stop: int) -> dict[str, Any]:
    """With the columns in the input's order."""
    columns = dict(input_columns(patched(features.cells, changes, start, stop), features.recipe))
    if features.window_of is not None:
        return beside(places(features, np.arange(start, stop)), columns)
    columns = beside(columns, {name: cells[start:stop] for name, cells in features.carried.items()})
    order = [name for name in features.recipe["settings"]["inputs"] if name in columns]
    return {name: columns[name] for name in [*order, *columns]}
