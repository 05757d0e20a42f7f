"""One look for every figure, without pyplot's global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")

# Matplotlib's own font lacks Chinese, Japanese and Korean, in which users' names may be.
_FALLBACKS = {"Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"}

_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.family": ["DejaVu Sans", *sorted(_FALLBACKS.intersection(get_font_names()))],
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
    low, high = axis.get_view_interval()
    if high < 100 * low:  # or there may be one label only, from which no scale can be read
        axis.set_major_locator(LogLocator(subs=(1, 3)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")
