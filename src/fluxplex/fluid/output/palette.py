"""The communities' colours, the same in every figure and in map.tif."""

import numpy as np
from matplotlib.colors import to_rgb

from fluxplex.report.style import COLOURS


def community_colours(count: int) -> np.ndarray:
    """(count, 3) from 0 to 1: the safe palette, then the same in lighter and darker shades."""
    base = np.array([to_rgb(colour) for colour in COLOURS])
    shades = np.vstack([base, 0.4 * base + 0.5, 0.4 * base + 0.15, 0.7 * base + 0.3])
    return shades[np.arange(count) % len(shades)]
