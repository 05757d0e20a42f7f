"""Why a column should not steer the communities: it names rows, tells the time, or is no number."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.clocks import is_clock, is_named_like_a_date
from fluxplex.tables.numbers import Numbers
from fluxplex.tables.table import Table

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid|uuid)|id[\W_].*|index|idx|row|record|no\.?|nr\.?|#|unnamed: \d+|"
    r"__index_level_\d+__|(row|sample|serial|record)[\W_]?(number|num|no\.?|nr\.?))|.*[a-z](Id|ID)"
)
_CLASS_NAME = re.compile(r"(?i)label|class|target|cluster|community")
_GAP_LIKE = re.compile(
    r"(?i)m+|x+|n\W?[adrmv]\W?|\W+|err\w*|no\W?(data|value|reading)|unknown|invalid|bad|miss\w*"
)
_FEW_NUMBERS = 6  # so few, beside a frequent word, are the levels of a category: 2, 4, more
_POSITIONS = re.compile(r"(?i)(?:(?:band|column)s? ?)?(\d{1,9})(?: ?[-:–] ?(?:band )?(\d{1,9}))?")


def suspicion_of_name(name: str, is_whole: bool = True) -> str:
    """What a column's name says against it, or nothing."""
    if _CLASS_NAME.fullmatch(name):
        return "it is named like known classes"
    if is_whole and _ID_NAME.fullmatch(name):
        return "it is named like an id"
    return "it is named like a date" if is_named_like_a_date(name) else ""


@np.errstate(over="ignore", invalid="ignore")
def suspicion(name: str, values: np.ndarray) -> str:
    """Why a numeric column should not be a feature, or nothing."""
    if not suspicion_of_name(name) and not is_clock(name, values):
        first = list(filter(math.isfinite, values[:12].tolist()))
        if any(x % 1 for x in first) and sorted(first) not in (first, first[::-1]):
            return ""  # as for most measurements, the first rows settle it
    values = values[np.isfinite(values)]
    whole = (values == np.rint(values)).all()
    if reason := suspicion_of_name(name, whole):
        return reason
    if is_clock(name, values):
        return "it is a clock, or the axis of a log"
    if len(values) < 10 or values.min() == values.max():
        return ""
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    if (steps > 0).all() and ((whole and len(values) >= 30) or np.ptp(steps) < 1e-3 * steps[0]):
        return "it counts the rows"
    if whole and np.ptp(values) == len(values) - 1 == len(np.unique(values)) - 1:
        return "it numbers the rows"
    return ""


def stray_words(table: Table, name: str, numbers: Numbers) -> Counter[str]:
    """How often each word stands where a number should."""
    if not len(numbers.strays):
        return Counter()
    counts = table.text(name).take(numbers.strays).value_counts()
    return Counter(dict(zip(*(field.tolist() for field in counts.flatten()), strict=True)))


def is_measurement(table: Table, name: str, numbers: Numbers, gap_words: Sequence[str]) -> bool:
    """Whether a column holds readings, among which words are slips or stand for gaps."""
    if not len(numbers.strays):
        return not (np.isnan(numbers.values[0]) and np.isnan(numbers.values).all())
    readings = numbers.values[~np.isnan(numbers.values)]
    if not len(readings):
        return False
    words = stray_words(table, name, numbers)
    others = [
        n for x, n in words.items() if not (_GAP_LIKE.fullmatch(x) or x.casefold() in gap_words)
    ]
    if len(np.unique(readings)) <= _FEW_NUMBERS:
        return max(others, default=0) < max(2, len(table) / 10) and sum(others) < len(readings)
    return sum(others) - max(others, default=0) < len(readings)


def positions(text: str, count: int, source: str) -> list[int] | None:
    """The places, from 0, that ``104-108,220`` stands for, or None if `text` is no such list."""
    places: list[int] = []
    for piece in text.split(","):
        if not (match := _POSITIONS.fullmatch(piece.strip())):
            return None
        first, last = int(match[1]), int(match[2] or match[1])
        if not 1 <= first <= last <= count:
            raise InputError(f"{source}: {piece.strip()!r} is not within 1-{count}")
        places += range(first - 1, last)
    return places
