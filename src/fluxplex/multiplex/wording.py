"""Lists and counts, as messages and reports spell them."""

from collections.abc import Collection
from itertools import islice


def some(names: Collection[str], most: int = 6) -> str:
    """The first few names: ``a, b and 3 more``."""
    shown = ", ".join(islice(names, most))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def counted(count: int, noun: str) -> str:
    """``1 node`` or ``1,200 nodes``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
