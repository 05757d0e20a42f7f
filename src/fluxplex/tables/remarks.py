"""Tell a row that was commented out from one whose id starts with ``#``."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from fluxplex.tables.numbers import MISSING_WORDS

MARKS = ("#", "%")
_SHAPES = (r"[#%](\s.*|[#%].*)?", r"#\d+", r"#[0-9a-fA-F]{6}", r"#.*", r"%.*")
_PROSE = _SHAPES[0]


def is_marked(cell: str) -> bool:
    """Whether a row that starts with `cell` may be a remark. ``#N/A`` is a gap."""
    return cell.startswith(MARKS) and cell.lower() not in MISSING_WORDS


def remarks_among(first: Mapping[str, int], elsewhere: Iterable[str], rows: int) -> set[str]:
    """The marked first cells that start remarks.

    One is an id instead if it, or another of its shape, stands in another column or in most rows.

    Args:
        first: How many rows start with each marked cell.
        elsewhere: The marked cells of the other columns.
        rows: How many there are, marked or not.
    """
    others = {cell for cell in elsewhere if is_marked(cell) and cell not in MARKS}
    counts = Counter[str]()
    for cell, count in first.items():
        counts[_shape(cell)] += count
    ids = {*map(_shape, others), *(shape for shape in counts if counts[shape] > rows / 2)}
    if counts.total() == rows:  # no row is without a mark
        ids |= set(_SHAPES)
    return {x for x in first if x not in others and (_shape(x) == _PROSE or _shape(x) not in ids)}


def unmarked(cell: str) -> str:
    """A header's first name without its mark. ``#`` and ``# of hits`` are names as they stand."""
    return cell if re.match(r"[#%]\s*($|of )", cell) else cell.lstrip("#%").strip() or cell


def _shape(cell: str) -> str:
    return next(shape for shape in _SHAPES if re.fullmatch(shape, cell, re.DOTALL))
