"""Which rows become landmarks, the nodes of the graph. The others follow their nearest ones."""

import numpy as np

from fluxplex.fluid.neighbours import nearest
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import distinct_rows
from fluxplex.fluid.selection import FEW_FEATURES

PLAIN_ROWS = 10  # so few distinct rows show no shape: if they repeat, each is a community


def repeated_patterns(permeability: Permeability, rows: np.ndarray) -> np.ndarray:
    """The distinct ones among `rows`, if the table only repeats a few; else none.

    They are few up to ten, or up to one for each column of a one-hot code.
    """
    values = permeability.values
    most = max(PLAIN_ROWS, values.shape[1] + 1 if permeability.step.all() else 0)
    if len(distinct_rows(values[rows[: 4 * most]])[0]) > most:
        return rows[:0]
    patterns = rows[distinct_rows(values[rows])[0]]
    ones = (values[patterns] > values[patterns].min(axis=0)).sum(axis=1)
    few = len(patterns) <= (most if ones.max() <= 1 else PLAIN_ROWS)
    return patterns if few and len(values) >= 3 * len(patterns) else rows[:0]


def spaced_in_time(values: np.ndarray, rows: np.ndarray, most: int, least: int) -> np.ndarray:
    """Of the rows of a log, so few that they are no near-copies of those just before and after.

    Otherwise the kNN graph follows the time line, and every passage looks like a community.
    """
    in_order = np.unique(rows)
    stride = first = -(-len(in_order) // most)
    while len(spaced := in_order[::stride]) >= 2 * least:
        closest = nearest(values[spaced], values[spaced], 2)[0][:, 1]
        if np.mean(abs(closest - np.arange(len(spaced))) <= 2) < 0.15:
            break
        stride *= 2
    return rows if stride == first else spaced


def rare_rows(
    values: np.ndarray, sample: np.ndarray, others: np.ndarray, thinned: bool
) -> np.ndarray:
    """Those of `others` that lie close together, and far from all but a few rows of the sample.

    In a `thinned` log every passage lies close together, so there an event must be very far.
    """
    if len(others) < 10 or len(sample) < 50:
        return others[:0]
    landmarks = values[sample]
    remote = nearest(values, landmarks[:128], 3)[1][others, -1]
    far = others[
        np.sort(np.argsort(-remote, kind="stable")[: np.clip(len(others) // 30, 300, 5000)])
    ]
    found, distances = nearest(values[far], landmarks, 10)
    crowded = distances[:, -1] > 2 * nearest(values[far], values[far], 8)[1][:, -1]
    if thinned:
        crowded &= distances[:, 2] > np.sqrt(landmarks.var(axis=0).sum())
    far, tenth, gap = far[crowded], found[crowded, -1], distances[crowded, -1]
    if not len(far):
        return far
    ratio = gap / (nearest(landmarks[tenth], landmarks, 10)[1][:, -1] + 1e-9)
    return far[ratio > 2][: 10 + len(sample) // 20]


def sure_rows(permeability: Permeability, rows: np.ndarray) -> np.ndarray:
    """With few features a refilled cell is a mere guess, so the most complete rows are taken."""
    if permeability.values.shape[1] > FEW_FEATURES or len(rows) < 100:
        return rows
    known = permeability.trusted(rows).sum(axis=1)
    return rows[known >= np.quantile(known, 0.7, method="lower")]


def local_outliers(values: np.ndarray, ratio: float) -> np.ndarray:
    """(rows,) bool: scatter that would bridge communities, by the ratio of kNN radii.

    With more than a few features, stage 2 has mended such rows. A class far from all is spared,
    and so are all outliers if there are too few to bridge anything.
    """
    if values.shape[1] > FEW_FEATURES or len(values) < 100:
        return np.zeros(len(values), bool)
    found, distances = nearest(values, values, 40)
    radius = distances[:, 1:9].mean(axis=1)
    lonely = radius > ratio * np.sort(radius[found])[:, 10]
    if lonely.any():
        lonely[lonely] = nearest(values[lonely], values[~lonely], 1)[1][:, 0] < 2.5 * radius[lonely]
    return lonely & (lonely.mean() > 0.03)
