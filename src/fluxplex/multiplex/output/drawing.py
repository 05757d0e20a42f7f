"""What the drawings of a network share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from fluxplex.report.wording import shown

GREY = "0.45"

_MOST_ARROWS = 400  # more hide the nodes
_ARROW: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches"}
_ARROW |= {"headwidth": 7, "headlength": 9, "headaxislength": 8}


def draw_links(
    axes: Axes,
    positions: NDArray[np.float64],
    ends: NDArray[np.integer],
    directed: bool,
) -> None:
    """Grey lines, or arrows if the links are `directed` and few.

    `ends` (2, links) lists each link's two nodes; an edge counts where the lower comes first.
    """
    source, target = ends
    once = directed | (source < target)
    tails, heads = positions[source[once]], positions[target[once]]
    width = np.clip(12 / np.sqrt(len(tails) + 1), 0.1, 1)
    segments = list(np.stack([tails, heads], axis=1))
    axes.add_collection(LineCollection(segments, colors="0.6", linewidths=width, zorder=0))
    if directed and len(tails) <= _MOST_ARROWS:
        shafts = 0.7 * (heads - tails)  # so that no node covers the head
        axes.quiver(*tails.T, *shafts.T, color="0.6", zorder=0, width=width / 90, **_ARROW)


def node_size(count: int) -> float:
    """A marker's area, for this many in a row of panels."""
    return float(np.clip(5000 / count, 1.5, 90))


def label(name: str, kind: str = "layer ") -> str:
    """Short enough for a legend, which would also hide a name that starts with an underscore."""
    if name.isdecimal():
        name = f"{kind}{name}"
    name = shown(name if len(name) <= 24 else f"{name[:23]}…")
    return f" {name}" if name.startswith("_") else name
