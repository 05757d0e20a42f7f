"""Decide what counts as a number, as a missing value and as a numeric column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MISSING_WORDS = (
    *(
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "null",
        "none",
        "nil",
        "missing",
        "<na>",
        "?",
        ".",
        "-",
        "--",
    ),
    *("\N{EN DASH}", "\N{EM DASH}", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
)
NO_LEVEL = set(MISSING_WORDS) - {"none", "nil"}  # "none" is an answer, as to "which treatment?"
_PROBE = 200  # cells
_GROUP_MARKS = {".": "[, ']", ",": "[. ']"}
_PATTERNS = {
    mark: rf"(?i)^[+-]?(((\d+|[1-9]\d?\d?({group}\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)"
    r"(e[+-]?\d+)?|inf|infinity)$"
    for mark, group in _GROUP_MARKS.items()
}
_IS_NUMBER = {mark: re.compile(pattern).match for mark, pattern in _PATTERNS.items()}
_IS_NUMBER[".,"] = re.compile("(?i)" + "|".join(x[4:] for x in _PATTERNS.values())).match
_MONTH_OR_HOUR = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m|st|nd|rd|th"
_QUANTITY = (  # 12 kg, 45% or -$3.50
    r"^(?P<sign>[+-]?)(?P<before>[$€£¥₹]?) ?"
    r"(?P<number>[+-]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][+-]?\d+)?)"
    r" ?(?P<after>(?:[%‰°$€£¥₹\pL][\pL\pN%°/^·*. -]{0,11})?)$"
)


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers.

    Attributes:
        values: (rows,) NaN where the cell is missing or is no number. Infinities are kept.
        strays: The rows whose cell is neither a number nor a word for "missing".
        unit: What stands beside every number, such as ``kg`` or ``%``.
    """

    values: np.ndarray
    strays: NDArray[np.intp]
    unit: str = ""

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest value, NaN aside."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @property
    def is_numeric(self) -> bool:
        """Whether numbers outnumber words, so that the words are slips in a numeric column."""
        return bool(np.count_nonzero(~np.isnan(self.values)) > len(self.strays))


class AmbiguousNumberError(ValueError):
    """The cell in `row`, like ``1,234``, may hold a decimal comma or a thousands separator."""

    def __init__(self, row: int) -> None:
        self.row = row


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether `cell` is a number written with one of the decimal `marks`."""
    return _IS_NUMBER[marks](cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of `cells` prove, or None if none proves either."""
    votes = sum(is_number(cell, ".") - is_number(cell, ",") for cell in cells)
    return None if votes == 0 else "." if votes > 0 else ","


def to_numpy(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Numbers or booleans without nulls. Arrow's own conversion would import pandas."""
    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8())).view(bool)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    return np.from_dlpack(cells)


def parse_numbers(cells: pa.ChunkedArray, mark: str | None) -> Numbers:
    """Read a column; `mark` is the table's decimal mark, for columns that prove none."""
    if not pa.types.is_string(cells.type):
        return Numbers(_floats(cells), np.empty(0, np.intp))
    # A cast that fails is slow, so the first cells decide which ones are worth trying.
    swap = _swap_marks if mark == "," else lambda cells: cells
    attempts = [swap, lambda cells: _without_missing(swap(cells))]
    for attempt in attempts:
        try:
            _floats(attempt(cells[:_PROBE]))
            return Numbers(_floats(attempt(cells)), np.empty(0, np.intp))
        except pa.ArrowInvalid:
            continue
    coded = cells.combine_chunks().dictionary_encode()
    indices = to_numpy(coded.indices)
    try:
        distinct = _parse_untidy(_without_missing(pa.chunked_array([coded.dictionary])), mark)
    except AmbiguousNumberError as error:
        raise AmbiguousNumberError(int((indices == error.row).argmax())) from None
    is_stray = np.zeros(len(coded.dictionary), bool)
    is_stray[distinct.strays] = True
    return Numbers(distinct.values[indices], np.flatnonzero(is_stray[indices]), distinct.unit)


def _floats(cells: pa.ChunkedArray) -> NDArray[np.float64]:
    numbers = cells.cast(pa.float64(), safe=False)
    return to_numpy(numbers.fill_null(np.nan) if numbers.null_count else numbers)


def _swap_marks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Decimal commas become points; a cell with a point no longer casts."""
    return pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")


def _without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING_WORDS)), None, cells)


def _parse_untidy(cells: pa.ChunkedArray, mark: str | None) -> Numbers:
    """The slow way, for grouped or typeset digits, accountants' signs and stray words."""
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\N{MINUS SIGN}", "-")
    if not pc.any(pc.match_substring_regex(cells, r"(?i)\d|inf")).as_py():  # plain words
        return Numbers(np.full(len(cells), np.nan), np.flatnonzero(to_numpy(cells.is_valid())))
    cells = pc.replace_substring_regex(cells, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")
    cells, unit = _without_unit(cells)
    readings = {}
    for candidate, pattern in _PATTERNS.items():
        numbers = pc.if_else(pc.match_substring_regex(cells, pattern), cells, None)
        numbers = pc.replace_substring_regex(numbers, _GROUP_MARKS[candidate], "")
        readings[candidate] = _floats(pc.replace_substring(numbers, ",", "."))
    point, comma = readings.values()
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    if lead:
        mark = "." if lead > 0 else ","
    elif mark is None and (differ := np.flatnonzero(point > comma)).size:
        raise AmbiguousNumberError(int(differ[0]))
    values = readings[mark or "."]
    return Numbers(values, np.flatnonzero(np.isnan(values) & to_numpy(cells.is_valid())), unit)


def _without_unit(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """The bare numbers, if one unit stands beside them all. Only a zero may go without."""
    found = pc.extract_regex(cells, _QUANTITY)
    sign, before, number, after = (pc.struct_field(found, place) for place in range(4))
    units = pc.binary_join_element_wise(before, after, "")
    units = units.filter(pc.or_(pc.not_equal(units, ""), pc.match_substring_regex(number, "[1-9]")))
    distinct = units.unique().to_pylist()
    if len(distinct) != 1 or not distinct[0] or re.fullmatch(_MONTH_OR_HOUR, distinct[0].lower()):
        return cells, ""
    return pc.coalesce(pc.binary_join_element_wise(sign, number, ""), cells), distinct[0]
