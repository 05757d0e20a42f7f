"""How the user wants files read. The Snakefile imports this, so it loads nothing numerical."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self

from fluxplex.errors import InputError


@dataclass(frozen=True)
class Options:
    """The reading options, under their names in the config.

    Attributes:
        label: A column, or a raster, of classes that only score the result.
        known: A column, or a raster, with the classes of a few rows, which steer it.
        ignore: Columns to carry along unused: names, or positions such as ``104-108,220``.
        use: Columns to cluster although they hold text, or look like ids, clocks or classes.
        missing: Further numbers or words that mark gaps. ``none`` turns the usual codes off.
        encoding: Of text files, in place of a guess.
        join_on: The column by which the rows of several tables are matched.
        window: Cluster stretches of this many rows by their summary statistics.
        categories: Make a feature of every text column with few levels.
        bands: Whether a ``.npy`` or ``.mat`` cube has its bands ``first`` or ``last``.
    """

    label: str | None = None
    known: str | None = None
    ignore: Sequence[str] = ()
    use: Sequence[str] = ()
    missing: Sequence[str | float] = ()
    encoding: str | None = None
    join_on: str | None = None
    window: int | None = None
    categories: bool = False
    bands: str | None = None

    def __post_init__(self) -> None:
        for name in ("ignore", "use", "missing"):  # one value stands for a list of one
            value = getattr(self, name)
            values = [value] if isinstance(value, str | int | float) else value
            object.__setattr__(self, name, tuple(map(str, () if values is None else values)))
        if self.window is not None and not (isinstance(self.window, Integral) and self.window > 1):
            raise InputError(f"a window is a whole number of rows from 2 up, not {self.window!r}")
        if self.bands not in (None, "first", "last"):
            raise InputError(f"a cube's bands come first or last, not {self.bands!r}")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """The reading options among `settings`, which may hold others too."""
        return cls(**{name: settings[name] for name in NAMES if settings.get(name) is not None})

    @property
    def class_sources(self) -> list[str]:
        """`label` and `known`, as far as they are given."""
        return list(dict.fromkeys(str(name) for name in (self.label, self.known) if name))


NAMES = tuple(field.name for field in fields(Options))
DEFAULTS = Options()
