"""Compare and sort names as their users would."""

import re
import unicodedata
from typing import Any


def folded(name: str) -> str:
    """Without case, padding or a header's ``#``. An ASCII locale passes accents as raw bytes."""
    if not name.isascii():
        name = name.encode(errors="surrogateescape").decode(errors="replace")
    return unicodedata.normalize("NFKC", name).lstrip("#").strip().casefold()


def level_key(word: str) -> str:
    """``Male`` is ``male`` and ``2.0`` is ``2``, but the genotype ``Aa`` is not ``AA``."""
    word = word.removesuffix(".0")
    return word.casefold() if len(word) > 2 or word.lower() == "no" else word


def natural_order(name: object) -> list[Any]:
    """A sorting key that puts ``part-2`` before ``part-10``."""
    pieces = re.split(r"([0-9]{1,18})", str(name))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
