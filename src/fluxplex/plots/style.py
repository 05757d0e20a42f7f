"""One look for every figure, without pyplot's global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")

_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 10,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "savefig.dpi": 200,
    "text.parse_math": False,  # users' names stay text; write formulas in Unicode
}


@contextmanager
def figure(path: str | Path, width: float, height: float) -> Iterator[Figure]:
    """Yield an empty figure, sized in inches, and save it in the format of `path`'s suffix."""
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        canvas = Figure(figsize=(width, height), layout="constrained")
        yield canvas
        canvas.savefig(path)


def plain_ticks(axis: Axis) -> None:
    """A logarithmic axis would use math text, which is off so that users' names stay text."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")
