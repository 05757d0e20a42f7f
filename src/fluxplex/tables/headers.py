"""Tell rows of names and of units from rows of data, by the rows below them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from fluxplex.tables.numbers import MISSING_WORDS, is_number

Row = Sequence[str]

SAMPLE_COLUMNS = 100  # by which a row is judged
_DATE = re.compile(r"\d+[-/.:]\w+[-/.:]\d")
_PLAIN_UNIT = re.compile(r"^[(\[%°]|/|^deg")  # unlike "a" or "m", this is nothing else
_UNIT = re.compile(
    r"(?i)[(\[%°].*|[a-zµ]{1,4}\^?\d?/\w.*|deg.*|[kmµunch]?(m|g|s|v|a|w|l|pa|hz|bar)|[kcf]|pp[mb]|"
    r"sec|min|max|h|volts?|percent|utc|avg|smp|tot|std"
)


def looks_like_header(row: Row, below: Sequence[Row]) -> bool:
    """Words above numbers, words that never come again, or a rising scale such as wavelengths."""
    named = [i for i, cell in enumerate(row[:SAMPLE_COLUMNS]) if _is_word(cell)]
    others = [other for other in below[:60] if other != row]  # a header may come again, whole
    fresh = [place for place in named if row[place] not in _column(others, place)]
    if not any(map(is_number, row)):
        is_like_next = bool(below) and _shape(row) == _shape(below[0]) and row[0][:1].isdigit()
        return len(fresh) >= len(named) / 2 and not is_like_next
    if any(is_number(cell) for place in fresh for cell in _column(below[:6], place)):
        return True
    return _rises(row) and not any(map(_rises, below[:3]))


def holds_units(row: Row) -> bool:
    """Whether words that could be names are rather units."""
    is_odd = len(set(row)) < len(row) or any(map(_PLAIN_UNIT.search, row))
    return is_odd and sum(bool(_UNIT.fullmatch(cell)) for cell in row) > len(row) / 3


def ends_preamble(above: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is the true header, and the rows `above` are settings of a table's width.

    It is if it names every column of numbers, and those rows have numbers but are no data.
    """
    if not above or not all(map(_is_word, row)) or len(set(row)) < len(row) or holds_units(row):
        return False
    numeric = [i for i in range(len(row[:SAMPLE_COLUMNS])) if _is_numeric(below[:6], i, all)]
    return (
        len(numeric) > 1
        and any(is_number(cell) for other in above for cell in other)
        and all(
            any(_is_word(cell) for i in numeric for cell in other[i : i + 1]) for other in above
        )
        and not any(row[i] in _column([*above, *below], i) for i in numeric)
    )


def continues_header(row: Row, below: Sequence[Row], is_edges: bool) -> bool:
    """Whether `row` has words above columns of numbers, and no number: ``,kg,°C``.

    A gap, a unit, a word above dates, or a row of nothing else tells it from a row whose readings
    all failed. Among edges one word alone will do, since no edge lacks its nodes.
    """
    row = row[:SAMPLE_COLUMNS]
    words = [
        cell
        for i, cell in enumerate(row)
        if (cell == "-" or _is_word(cell))
        and _is_numeric(below[: 1 if is_edges else 6], i)
        and cell not in _column(below[3:], i)
    ]
    units = [word for word in words if _UNIT.fullmatch(word)]
    if numbers := [cell for cell in row if is_number(cell)]:  # a ratio's unit is 1
        is_plain = any(map(_PLAIN_UNIT.search, units))
        return set(numbers) == {"1"} and is_plain and len(units) >= len(numbers) and not is_edges
    if not words or any(map(_DATE.match, row)):
        return False
    if is_edges:
        is_sure = len(words) == sum(map(bool, row)) == 1
    else:
        is_dated = any(_DATE.match(cell) for other in below[:3] for cell in other[:SAMPLE_COLUMNS])
        is_sure = is_dated or len(words) == len(row) > 1 or len(units) == sum(map(bool, row))
    is_marked = len(words) > 3 or len(units) > 1 or any(cell[:1] in "([-%°" for cell in row)
    return is_sure or (len(words) > 1 and is_marked)


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING_WORDS and not is_number(cell)


def _column(rows: Sequence[Row], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _is_numeric(rows: Sequence[Row], place: int, among: Callable[..., bool] = any) -> bool:
    return bool(rows) and among(map(is_number, _column(rows, place)))


def _shape(row: Row) -> list[str]:
    """``12 kg`` has the shape of ``7.5 kg``."""
    return [re.sub(r"[\d.,+-]+", "0", cell) for cell in row[:SAMPLE_COLUMNS]]


def _rises(row: Row) -> bool:
    scale = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    counts = len(scale) > 1 and scale == list(range(len(scale)))
    return counts or (len(scale) > 7 and all(a < b for a, b in pairwise(scale)))
