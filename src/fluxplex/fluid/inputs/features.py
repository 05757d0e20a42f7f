"""Which columns of a user's table or image are features."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.tables.numbers import MISSING_WORDS
from fluxplex.tables.table import Table, read_table
from fluxplex.tables.text import reading, suffix_of

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid|uuid)|id[\W_].*|index|idx|row|no\.?|nr\.?|#|unnamed: \d+|"
    r"__index_level_\d+__|(row|sample|serial|record)[\W_]?(number|num|no\.?|nr\.?))|.*[a-z](Id|ID)"
)
_CLOCK_NAME = re.compile(r"(?i)(.*[\W_])?(time|epoch)([\W_].*)?")
_DATE_NAME = re.compile(r"(?i)(.*[\W_])?(date|datetime|timestamp)([\W_].*)?|day")
_CLASS_NAME = re.compile(r"(?i)label|class|target|cluster|community")


@dataclass
class Features:
    """A table, parted into what is clustered and what is only carried along.

    Attributes:
        cells: (rows, features), NaN where missing.
        carried: The other columns, as text.
        label: The carried column that holds known classes, if one does.
        notes: What the user should know about how the file was read.
        image_shape: Rows and columns of pixels, if the table is an image.
    """

    source: str
    cells: np.ndarray
    names: list[str]
    carried: dict[str, pa.ChunkedArray]
    label: str | None
    notes: list[str]
    image_shape: list[int] | None = None

    def classes(self) -> np.ndarray:
        """(rows,) each row's known class as a number, or -1 where it has none."""
        coded = self.carried[self.label or ""].combine_chunks().dictionary_encode()
        known = np.array([name.lower() not in MISSING_WORDS for name in coded.dictionary.tolist()])
        return np.where(known, np.arange(len(known)), -1)[coded.indices.to_numpy()]


def read_features(
    path: str | Path, label: str | None = None, ignore: Sequence[str] = (), use: Sequence[str] = ()
) -> Features:
    """Read any table that `read_table` does, or a .npy table or rows x columns x bands image.

    Args:
        label: The column of known classes, which only scores the result.
        ignore: Columns to carry along unused.
        use: Numeric columns to cluster although they look like ids, clocks or classes.
    """
    path = Path(path)
    table, image_shape = (
        _read_array(path) if suffix_of(path) == ".npy" else (read_table(path), None)
    )
    label = table.find(label) if label else None
    forced = set(table.columns if image_shape else map(table.find, use))
    reasons = {table.find(name): "ignored" for name in ignore}
    reasons |= {label: "the known classes"} if label else {}

    columns = np.empty((len(table.columns), len(table)))
    names: list[str] = []
    notes = list(table.notes)
    for name in table.columns:
        if name in reasons:
            continue
        numbers = table.numbers(name)
        if not numbers.is_numeric:
            reasons[name] = _why_not_numeric(table, name, numbers.values)
        elif name not in forced and (suspicion := _suspicion(name, numbers.values)):
            reasons[name] = f"{suspicion}; list it under `use` (--use) to cluster on it"
        else:
            columns[len(names)] = numbers.values
            names.append(name)
            notes += _cell_notes(table, name, numbers.strays, np.isinf(numbers.values))
    unused = [f"{name!r} is not a feature: {reason}" for name, reason in reasons.items()]
    if not names:
        raise InputError(f"{path}: no column is a numeric feature; {'; '.join(unused[:5])}")
    carried = {name: table.text(name) for name in table.columns if name in reasons}
    features = Features(
        str(path), columns[: len(names)].T, names, carried, label, unused + notes, image_shape
    )
    if label and (features.classes() >= 0).sum() < 2:
        raise InputError(f"{path}: the column {label!r} gives the class of fewer than two rows")
    return features


@contextmanager
def naming(features: Features) -> Iterator[None]:
    """Add the file's name to complaints from the numerics, which know only the cells."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{features.source}: {error}") from None


def _read_array(path: Path) -> tuple[Table, list[int] | None]:
    with reading(path, ValueError):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(
            f"{path}: holds {array.dtype} of shape {array.shape}; expected numbers, as rows x "
            "features or as rows x columns x bands"
        )
    cells = array.reshape(-1, array.shape[-1]).T.astype(
        np.result_type(array.dtype, "f4"), order="C"
    )
    word, image_shape = ("band", list(array.shape[:2])) if array.ndim == 3 else ("column", None)
    columns = {f"{word} {i}": pa.chunked_array([column]) for i, column in enumerate(cells, 1)}
    return Table(path, columns, np.arange(1, cells.shape[1] + 1), False, [], None, 1), image_shape


def _why_not_numeric(table: Table, name: str, values: np.ndarray) -> str:
    if count := np.count_nonzero(~np.isnan(values)):
        return f"it holds more words than numbers ({count:,})"
    words = (x for x in table.text(name).unique()[:100].tolist() if x.lower() not in MISSING_WORDS)
    word = next(words, None)
    return f"it holds text or dates, such as {word[:30]!r}" if word else "it is empty"


def _suspicion(name: str, values: np.ndarray) -> str:
    """Why a numeric column should not steer the communities, or nothing."""
    if _CLASS_NAME.fullmatch(name):
        return "it is named like known classes"
    values = values[np.isfinite(values)]
    whole = (values == np.rint(values)).all()
    if whole and _ID_NAME.fullmatch(name):
        return "it is named like an id"
    if _DATE_NAME.fullmatch(name):
        return "it is named like a date"
    if len(values) < 10 or values.min() == values.max():
        return ""
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    if (steps >= 0).all() and _CLOCK_NAME.fullmatch(name):
        return "it is a clock"
    if (steps > 0).all() and ((whole and len(values) >= 30) or np.ptp(steps) < 1e-3 * steps[0]):
        return "it counts the rows"
    if whole and np.ptp(values) == len(values) - 1 == len(np.unique(values)) - 1:
        return "it numbers the rows"
    return ""


def _cell_notes(table: Table, name: str, strays: np.ndarray, infinite: np.ndarray) -> list[str]:
    found = {"not numbers": strays, "infinite": np.flatnonzero(infinite)}
    return [
        f"{name!r}: {len(rows):,} cell(s) are {fault} and count as missing, the first "
        f"{table.text(name)[int(rows[0])].as_py()!r} ({table.place(rows[0])})"
        for fault, rows in found.items()
        if len(rows)
    ]
