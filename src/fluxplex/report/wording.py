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


def shown(text: str) -> str:
    r"""Users' text, safe to print: a control character in a name would steer the terminal.

    Bytes of a file's name that the locale could not decode are taken as UTF-8, or else escaped.

    >>> print(shown("caf\udcc3\udca9, caf\udce9, \x1b[2J"))
    café, caf\xe9, \x1b[2J
    """
    if text.isprintable():
        return text
    text = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
