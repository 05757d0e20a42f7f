"""No-data codes: numbers such as -9999 that mark a gap, and must not pass for readings."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from fluxplex.fluid.inputs.recipe import Column
from fluxplex.report.wording import counted, some

_NINES = [10.0**digits - rest for digits in range(2, 11) for rest in (1, 0.1, 0.01, 0.001, 0.0001)]
_CONVENTIONAL = np.unique(
    [
        *_NINES,
        *(-nines for nines in _NINES),
        *(-200, -999.25, -6999, -7999, -888, -8888, -88888, -777, -7777, -77777, -9998),
        *(2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1, -(2**15), 1 - 2**15, -(2**31), 1e20, -1e20),
    ]
).astype("f4")
_FOLD = 64  # rows
_HUGE = 9.9e29  # NetCDF's 9.97e36, GDAL's -3.4e38, Surfer's 1.7e38 and the like


class Gaps(NamedTuple):
    """What the user said marks a gap, and whether the conventional codes do too."""

    numbers: list[float]
    words: list[str]
    is_automatic: bool

    @classmethod
    def of(cls, missing: Sequence[str | float]) -> Self:
        words = [str(value).strip().casefold() for value in missing]
        numbers = []
        for word in words:
            try:
                numbers.append(float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
            except ValueError:
                continue
        return cls(numbers, [word for word in words if word != "none"], "none" not in words)


def is_conventional(values: np.ndarray) -> np.ndarray:
    """Whether each value is one that loggers and formats use for a gap, in either precision."""
    with np.errstate(over="ignore"):
        single = np.asarray(values).astype("f4")
    nearest = _CONVENTIONAL[np.searchsorted(_CONVENTIONAL[:-1], single)]
    return (nearest == single) | (np.abs(values) > _HUGE)


def learn_codes(
    cells: np.ndarray, columns: Sequence[Column], gaps: Gaps, ends: np.ndarray | None = None
) -> None:
    """Set each column's `codes` and `span`, from `cells`, (rows, columns), and their extremes.

    A code is a conventional number that lies apart from its column's readings, and does so more
    than once in the table. Only a column whose lowest or highest value is suspect is searched.
    """
    ends = _ends(cells) if ends is None else ends
    suspect = (is_conventional(ends) | np.isin(ends, gaps.numbers)).any(axis=0)
    apart, readings = {}, dict(enumerate(ends.T.tolist()))
    for place in np.flatnonzero(suspect).tolist():
        values = _readings(cells[:, place], gaps.numbers)
        if gaps.is_automatic:
            apart[place], readings[place] = _codes_apart(values)
        else:
            readings[place] = _ends(values[:, None])[:, 0].tolist()
    total = sum(apart.values(), Counter[float]())
    for place, column in enumerate(columns):
        column.codes = sorted(code for code in apart.get(place, ()) if total[code] > 1)
        lone = [code for code in apart.get(place, ()) if total[code] == 1]
        extremes = [value for value in (*readings[place], *lone) if math.isfinite(value)]
        column.span = [min(extremes), max(extremes)] if extremes else None


def blank_codes(
    cells: np.ndarray, columns: Sequence[Column], gaps: Gaps, copy: bool, is_new: bool
) -> tuple[np.ndarray, list[str]]:
    """The cells with NaN for the codes, and notes that say so.

    Args:
        copy: Whether `cells` must stay as they are. They are copied only if they hold a code.
        is_new: Whether the rows are new ones, which may hold codes that the fitted ones did not.
    """
    suspect = np.zeros(len(columns), bool)
    if is_new and gaps.is_automatic:
        suspect[:] = is_conventional(_ends(cells)).any(axis=0)
    found: dict[str, Counter[str]] = {}
    for place, column in enumerate(columns):
        codes = [*gaps.numbers, *column.codes]
        if suspect[place]:
            codes += _codes_beyond(cells[:, place], column.span)
        for code in dict.fromkeys(codes):
            if (rows := np.flatnonzero(_is_among(cells[:, place], [code]))).size:
                cells, copy = cells.copy(order="K") if copy else cells, False
                cells[rows, place] = np.nan
                found.setdefault(spelled(code), Counter())[column.name] += len(rows)
    given = set(map(spelled, gaps.numbers))
    return cells, [_note(code, counts, code in given) for code, counts in found.items()]


def spelled(code: float) -> str:
    return f"{code:.0f}" if code.is_integer() and abs(code) < 1e11 else f"{code:.7g}"


def _note(code: str, counts: Counter[str], is_given: bool) -> str:
    where = some([f"{name!r} ({count:,})" for name, count in counts.most_common()], 4)
    undo = "" if is_given else "; `missing: none` (--missing none) keeps such cells as readings"
    return f"took {code} for a no-data code in {counted(counts.total(), 'cell')}: {where}{undo}"


def _ends(cells: np.ndarray) -> np.ndarray:
    """(2, columns) the lowest and highest value, NaN aside."""
    whole = len(cells) // _FOLD * _FOLD
    if (
        cells.size and cells.flags.c_contiguous and whole > 4 * _FOLD
    ):  # NumPy is slow over many short rows
        folded = _ends_of(cells[:whole].reshape(-1, _FOLD * cells.shape[1]))
        cells = np.vstack([folded.reshape(2 * _FOLD, -1), cells[whole:]])
    return _ends_of(cells)


def _ends_of(cells: np.ndarray) -> np.ndarray:
    return np.array([end.reduce(cells, axis=0, initial=np.nan) for end in (np.fmin, np.fmax)])


def _is_among(values: np.ndarray, codes: Iterable[float]) -> np.ndarray:
    """Also where a code such as -999.9 has been through single precision."""
    among = np.zeros(len(values), bool)
    with np.errstate(over="ignore"):
        for code in codes:
            among |= values == code
            if (single := float(np.float32(code))) != code and not 2**24 < abs(code) < 2**53:
                among |= values == single
    return among


def _readings(values: np.ndarray, codes: Sequence[float]) -> np.ndarray:
    is_reading = np.isfinite(values) & ~_is_among(values, codes)
    return values if is_reading.all() else values[is_reading]


def _codes_apart(values: np.ndarray) -> tuple[Counter[float], list[float]]:
    """How often each conventional number that lies apart occurs, and the others' extremes."""
    suspects, kept = Counter[float](), []
    while len(values) and is_conventional(ends := np.array([values.min(), values.max()])).any():
        for end in set(ends[is_conventional(ends)].tolist()):
            rest = values[values != end]
            suspects[end], values = len(values) - len(rest), rest
    if not len(values):
        found = {code: count for code, count in suspects.items() if code < 0 or code >= 999}
    else:
        low, high = kept = ends.tolist()
        found = {x: n for x, n in suspects.items() if _lies_apart(x, low, high, _margin(values, x))}
    return Counter(found), [*kept, *(suspects.keys() - found.keys())]


def _margin(values: np.ndarray, code: float) -> float:
    """Three times the reach of the tenth of the readings that is nearest to `code`.

    Saturated readings crowd towards their limit, and so leave no such gap.
    """
    if code < 0 <= values.min():
        return 0
    signed = values.astype(float) * np.sign(code)
    place = len(signed) - 1 - len(signed) // 10
    return float(3 * (signed.max() - np.partition(signed, place)[place]))


def _codes_beyond(values: np.ndarray, span: Sequence[float] | None) -> list[float]:
    """The conventional numbers that lie apart from the fitted readings."""
    if not span:
        return []
    low, high = span
    outside = np.unique(values[np.isfinite(values) & ((values < low) | (values > high))])
    codes = outside[is_conventional(outside)].tolist()
    return [code for code in codes if _lies_apart(code, low, high, high - low)]


def _lies_apart(code: float, low: float, high: float, margin: float) -> bool:
    """Whether `code` is further than `margin`, and a good part of its size, from the readings."""
    if code < 0 <= low:
        return True
    if code > 0 and low == high and code < _HUGE:  # a switch, off or fully on
        return False
    gap = low - code if code < 0 else code - high
    return gap > max(margin, abs(code) / (2 if abs(code) < 100 else 3))
