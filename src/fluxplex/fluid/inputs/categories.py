"""Text and true/false columns as features: a 0/1 column for each level."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from fluxplex.fluid.inputs.recipe import Column
from fluxplex.report.wording import counted, some
from fluxplex.tables.names import level_key, natural_order
from fluxplex.tables.numbers import NO_LEVEL, to_numpy

FEW_LEVELS = 30  # up to which `categories` takes a column
_PROBE = 2000  # rows, in which most columns differ already
MAX_LEVELS = 200  # up to which `use` does


def levels_of(cells: pa.ChunkedArray, gap_words: Sequence[str]) -> list[str]:
    """The distinct words, in one spelling each. Past `MAX_LEVELS`, only some of them."""
    spelling: dict[str, str] = {}
    for word in cells.unique()[: 4 * MAX_LEVELS].tolist():
        if not _is_gap(word, gap_words):
            spelling.setdefault(level_key(word), word)
    return sorted(spelling.values(), key=lambda word: natural_order(level_key(word)))


def has_few(levels: Sequence[str], rows: int) -> bool:
    """Whether the words sort the rows into groups, rather than name them."""
    return 2 <= len(levels) <= min(FEW_LEVELS, max(2, rows / 2))


def restated(columns: Mapping[str, pa.ChunkedArray]) -> dict[str, str]:
    """The columns that part the rows exactly as an earlier one does, like a code and its name.

    Such a pair would pass for the strongest relation in the table, and decide the communities.
    """
    earlier: dict[bytes, list[str]] = {}
    copies = {}
    for name, cells in columns.items():
        alike = earlier.setdefault(_pattern(cells[:_PROBE]), [])
        if same := next((x for x in alike if _pattern(columns[x]) == _pattern(cells)), None):
            copies[name] = same
        else:
            alike.append(name)
    return copies


def _pattern(cells: pa.ChunkedArray) -> bytes:
    """The cells numbered as they first appear, which no renaming of levels changes."""
    return to_numpy(cells.combine_chunks().dictionary_encode().indices).tobytes()


def feature_names(column: Column) -> list[str]:
    if column.levels is None:
        return [column.name]
    return [f"{column.name}={level}" for level in column.levels[-column.width :]]


def one_hot(
    cells: pa.ChunkedArray, column: Column, gap_words: Sequence[str], out: np.ndarray
) -> list[str]:
    """Fill `out`, (features, rows), with 0 and 1. A gap or a new level is NaN in all features."""
    levels = column.levels or []
    place = {level_key(level): number for number, level in enumerate(levels)}
    coded = cells.combine_chunks().dictionary_encode()
    words, indices = coded.dictionary.tolist(), to_numpy(coded.indices)
    numbers = np.array([place.get(level_key(word), -1) for word in words], np.int16)
    level_of = numbers.take(indices)
    out[:] = level_of == np.arange(len(levels), dtype=np.int16)[-column.width :, None]
    out[:, np.flatnonzero(level_of < 0)] = np.nan
    unknown = [i for i in np.flatnonzero(numbers < 0) if not _is_gap(words[i], gap_words)]
    notes = []
    if unknown:
        count = counted(int(np.isin(indices, unknown).sum()), "cell")
        which = some([repr(words[i][:30]) for i in unknown], 3)
        notes.append(f"{column.name!r}: new levels count as missing in {count}: {which}")
    return notes


def _is_gap(word: str, gap_words: Sequence[str]) -> bool:
    return word.lower() in NO_LEVEL or word.casefold() in gap_words
