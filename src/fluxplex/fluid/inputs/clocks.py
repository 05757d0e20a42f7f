"""Find the columns that tell the time, and whether the rows are in its order."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

_CLOCK_NAME = re.compile(
    r"(?i)(.*[\W_])?(time|epoch|elapsed|zeit)([\W_].*)?|(ts|secs?|seconds|millis)(\W.*|_m?s)?"
)
# These are clocks only in even steps: a table may be sorted by a temperature or a depth.
_AXIS_NAME = re.compile(r"(?i)(t|depth?|frame|step)(\W.*|_(m?s|m|ft))?")
_DATE_NAME = re.compile(
    r"(?i)(.*[\W_])?(date|datum|datetime|timestamp|(yy)?yymmdd(hh)?(mm)?)([\W_].*)?|day|year"
)
# From the coarsest: a part's names, and its lowest and highest value.
_PARTS = {
    "year": (r"y|yy|yyyy|yr|year|jahr", 0, 2200),
    "month": (r"m|mm|mo|mon|mnth|month|monat", 1, 12),
    "day of year": (r"doy|jday|yday|julian|julian.?day|day.?of.?year", 0, 366),
    "day": (r"d|dd|dy|da|day|dom|mday|tag", 1, 31),
    "hour": (r"h|hh|hr|hour|stunde", 0, 24),
    "hour and minute": (r"hhmm|hrmn|hour.?minute", 0, 2400),
    "minute": (r"mm|mi|mn|min|minute", 0, 59),
    "second": (r"ss|sec|second|seconds", 0, 60),
}
_PART_NAME = re.compile(
    rf"(?i)[#%\s]*({'|'.join(part[0] for part in _PARTS.values())})"
    r"([\W_]+(utc|gmt|lst|local)\W*| \(\d+\))?"
)
_DATE = re.compile(r"(?i)\d{1,4}([-/. ])(\d\d?|[a-z]{3,9})\1\d|[a-z]{3,9} \d\d?,? \d{4}|\d\d?:\d\d")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def is_named_like_a_date(name: str) -> bool:
    return bool(_DATE_NAME.fullmatch(name))


def is_date(cell: str) -> bool:
    return bool(_DATE.match(cell))


def is_clock(name: str, values: np.ndarray) -> bool:
    """Named like a time, and running one way, or in even steps that now and then start again."""
    if not (
        _CLOCK_NAME.fullmatch(name) or _DATE_NAME.fullmatch(name) or _AXIS_NAME.fullmatch(name)
    ):
        return False
    steps = np.diff(values[np.isfinite(values)] / 4)  # in quarters, so that none overflows
    if len(steps) < 9 or not steps.any():
        return False
    step = np.median(steps)
    is_even = step != 0 and np.isclose(steps, step, rtol=0.01, atol=0).mean() > 0.8
    if _AXIS_NAME.fullmatch(name):
        return bool(is_even)
    return bool(is_even or (steps >= 0).all() or (steps <= 0).all())


def date_parts(columns: Mapping[str, np.ndarray]) -> list[str]:
    """The columns over which a date is spread, from the coarsest, by their names or values."""
    named = _by_name(columns)
    if len(named) > 2 or (len(named) == 2 and all(len(name) > 1 for name in named)):
        return named
    names = list(columns)
    years = (place for place, values in enumerate(columns.values()) if 1800 <= values[0] <= 2200)
    runs = (list(_by_value(columns, names[start : start + 6])) for start in years)
    return next((run for run in runs if len(run) > 2), [])


def runs_in_order(parts: np.ndarray) -> bool:
    """Whether moments, as (rows, parts) from the coarsest part, nearly always move one way."""
    steps = np.sign(np.nan_to_num(np.diff(parts, axis=0)))
    moves = steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)]
    return bool(abs(moves.sum()) >= max(9, 0.8 * np.count_nonzero(moves)))


def is_text_clock(cells: Sequence[str]) -> bool:
    """Whether the cells are dates or times in order, with the year, day or month first."""
    dated = [cell for cell in cells if is_date(cell)]
    if len(dated) < max(10, 0.9 * len(cells)):
        return False
    moments = np.array([_fields(cell) for cell in dated], float)
    orders = ([0, 1, 2], [2, 1, 0], [2, 0, 1])
    return any(runs_in_order(moments[:, [*order, 3, 4, 5, 6]]) for order in orders)


def _fields(cell: str) -> list[int]:
    words = re.findall(r"[0-9]{1,9}|" + "|".join(_MONTHS), cell.lower())
    return [*(_MONTHS.index(x) if x in _MONTHS else int(x) for x in words), *[0] * 7][:7]


def _fits(values: np.ndarray, low: float, high: float) -> bool:
    if values[0] < low or values[0] > high:  # settles most columns at once
        return False
    values = values[~np.isnan(values)]
    return bool(
        len(values) and ((values >= low) & (values <= high) & (values == np.rint(values))).all()
    )


def _by_name(columns: Mapping[str, np.ndarray]) -> list[str]:
    """``MM`` and ``mm`` are the month and then the minute, as in a buoy's log."""
    found: dict[str, str] = {}
    for name, values in columns.items():
        if not (match := _PART_NAME.fullmatch(name)):
            continue
        word = match[1].lower()
        for part, (pattern, low, high) in _PARTS.items():
            if part not in found and re.fullmatch(pattern, word) and _fits(values, low, high):
                found[part] = name
                break
    return [found[part] for part in _PARTS if part in found]


def _by_value(columns: Mapping[str, np.ndarray], names: list[str]) -> Iterator[str]:
    """Neighbours that count up like a year, month and day, and finer ones while rows still tie."""
    ranges = [(1800, 2200), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60)]
    moments = np.empty((0, 0))
    for count, (name, limits) in enumerate(zip(names, ranges, strict=False), 1):
        if not _fits(columns[name], *limits):
            return
        ties = ~np.diff(moments, axis=0).any(axis=1)
        moments = np.column_stack([columns[part] for part in names[:count]])
        if count == 3 and not runs_in_order(moments):
            return
        if count > 3 and not ((steps := np.diff(columns[name])[ties]).size and steps.min() >= 0):
            return
        yield name
