"""Stage 3: the transition matrix Q, on a kNN graph whose metric is learned from itself."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from fluxplex.fluid import landmarks as choose
from fluxplex.fluid.components import principal_axes
from fluxplex.fluid.neighbours import links, nearest, nearest_on_trusted
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows, without_copies
from fluxplex.fluid.selection import FEW_FEATURES, dither
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.transition import transition_probabilities
from fluxplex.fluid.voting import Placement
from fluxplex.spectral.threads import serial_libraries

VOTERS = 10  # landmarks that have a say in a row's community


@dataclass(frozen=True)
class FlowSettings:
    """The settings of stage 3."""

    landmarks: int = derived(3000, "rows of a large table that become nodes, for speed")
    log_landmarks: int = tuned(100, "the fewest that a log's near-copies are thinned to")
    outlier_ratio: float = tuned(3, "of kNN radii, from which a row is no landmark")
    neighbours: int = tuned(30, "of each landmark in the kNN graph")
    growth: float = tuned(0.6, "beyond 1,000 landmarks, neighbours grow as this power of them")
    diffusivity: float = tuned(0.5, "B_ij, over the geometric mean of two nodes' kNN radii")
    row_flow: float = tuned(1, "that a row which is no landmark adds between its nearest two")
    dither: float = tuned(1, "the share of a discrete feature's step that is filled with noise")
    components: int = derived(64, "principal components that the metric is learned in, for speed")
    directions: int = tuned(30, "that the metric keeps")
    metric_rounds: int = tuned(2, "times that the metric is learned from the graph")
    metric_neighbours: int = tuned(8, "of each landmark in those rounds")
    step_variance: float = tuned(0.04, "of a discrete feature's step², added to its local variance")
    metric_ridge: float = tuned(0.07, "of the mean local variance, added in every direction")


DEFAULTS = FlowSettings()


class Landmarks(NamedTuple):
    """What stage 3 learns: the graph's nodes, and the metric in which rows find them."""

    points: np.ndarray  # (landmarks, directions) where distance is the graph's
    values: np.ndarray  # (landmarks, m) for rows with gaps; no columns unless features are few
    projection: np.ndarray  # (m, directions) from values to points
    centre: np.ndarray  # (directions,) is then subtracted


class Flow(NamedTuple):
    """The graph, and where each row of the table lies in it."""

    rows: np.ndarray  # (landmarks,) the row that each stands for; a frequent row may recur
    affinity: sparse.csr_array  # (landmarks, landmarks) the symmetrised Q; dense for `paper`
    landmarks: Landmarks
    placement: Placement
    patterns: bool = False  # whether the table only repeats these few rows
    thinned: bool = False  # whether it is a slow log, whose landmarks are spaced in time
    other_rows: int = 0  # that are no landmarks, and added to the flow


@serial_libraries()
def flow(permeability: Permeability, seed: int, settings: FlowSettings = DEFAULTS) -> Flow:
    """Build Q (eq. 13 and 14) among the landmarks, in which communities are wells of the flow.

    In a large table every other row adds to the flow between its two nearest landmarks, so Q shows
    valleys of density that the landmarks alone would miss.
    """
    rows = without_copies(permeability.values, seed)
    rows = rows[permeability.trust.max(axis=1)[rows] > 0]
    patterns = choose.repeated_patterns(permeability, rows)
    if len(patterns):
        rows, values, others, thinned = patterns, permeability.values[patterns], rows[:0], False
    else:
        rows, values, others, thinned = _choose_landmarks(permeability, rows, seed, settings)

    weights = permeability.weights[permeability.weights > 0].astype("f4")
    permeable = permeability.trusted(rows) * np.sqrt(weights / weights.sum())
    values = values - (mean := values.mean(axis=0))
    projection = axes = principal_axes(values, settings.components)[1]
    components = values @ axes
    rounding = settings.step_variance * axes.T * permeability.step**2 @ axes
    for _ in range(settings.metric_rounds if len(weights) > 2 and not len(patterns) else 0):
        q = _transitions(values @ projection, permeable, settings.metric_neighbours, settings)
        projection = axes @ _anisotropy(components, q + q.T, rounding, settings)
    own = permeability.values[rows, : None if len(weights) <= FEW_FEATURES else 0]
    landmarks = Landmarks(values @ projection, own, projection, mean @ projection)
    placement = place(permeability, landmarks)

    # The more rows, the smaller the islands within a class that a fixed count would cut off.
    growth = max(1, (len(rows) - len(others)) / 1000) ** settings.growth
    q = _transitions(landmarks.points, permeable, round(settings.neighbours * growth), settings)
    if len(others):
        q += settings.row_flow * _flow_through(placement, others, len(rows))
        q = sparse.csr_array(q / q.sum(axis=1)[:, None])
    affinity = (q + q.T) / 2
    return Flow(rows, affinity, landmarks, placement, bool(len(patterns)), thinned, len(others))


@serial_libraries()
def place(permeability: Permeability, landmarks: Landmarks) -> Placement:
    """The landmarks near each row. A row with no trusted cell gives them no weight."""
    points = permeability.values @ landmarks.projection - landmarks.centre
    found, distances = nearest(points, landmarks.points, VOTERS)
    weights = 1 / (distances**2 + 1e-10)  # a row that is a landmark outvotes the rest
    if landmarks.values.size:  # a refilled cell is a guess: match on the others
        rows = np.flatnonzero(~permeability.trusted(slice(None)).all(axis=1))
        values, trusted = permeability.values[rows], permeability.trusted(rows)

        def match(block: slice) -> tuple[np.ndarray]:
            return (nearest_on_trusted(values[block], trusted[block], landmarks.values, VOTERS),)

        if len(rows):
            found[rows], weights[rows] = map_rows(match, len(rows), "rows with gaps")[0], 1
    return Placement(found, distances, weights * permeability.trust.any(axis=1, keepdims=True))


def _choose_landmarks(
    permeability: Permeability, rows: np.ndarray, seed: int, settings: FlowSettings
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """The landmarks, their dithered values, the other rows that add flow, and `Flow.thinned`."""
    every = spaced = choose.sure_rows(permeability, rows)
    if permeability.ordered:
        limits = settings.landmarks, settings.log_landmarks
        spaced = choose.spaced_in_time(permeability.values, every, *limits)
    sample, others = np.split(spaced, [settings.landmarks])
    unused, thinned = every[~np.isin(every, sample)], len(spaced) < len(every)
    rare = choose.rare_rows(permeability.values, sample, unused, thinned)
    rows = np.append(sample, rare)
    values = dither(permeability.values[rows], settings.dither * permeability.step, seed)
    kept = ~choose.local_outliers(values, settings.outlier_ratio)
    return rows[kept], values[kept], others, thinned


def _transitions(
    points: np.ndarray, permeable: np.ndarray, count: int, settings: FlowSettings
) -> sparse.csr_array:
    """Q on each point's nearest others. `permeable` holds √w_l s_il, with Σw = 1."""
    if len(points) == 1:
        return sparse.csr_array(np.ones((1, 1)))
    count = min(count, max(2, len(points) // 4))
    found, distances = (x[:, 1:] for x in nearest(points, points, count + 1))
    distances = distances.astype(float) + 1e-9
    radius = distances.mean(axis=1)
    diffusivity = settings.diffusivity * np.sqrt(radius[:, None] * radius[found])
    p = transition_probabilities(distances, diffusivity) + 1e-300
    if not permeable.all():  # Σ_l K_ijl: less passes between rows that share few trusted cells
        p *= 0.01 + np.column_stack([np.vecdot(permeable, permeable[j]) for j in found.T])
    return links(found, p / p.sum(axis=1, keepdims=True), len(points))


def _flow_through(placement: Placement, rows: np.ndarray, count: int) -> sparse.csr_array:
    """(landmarks, landmarks): a row ties its nearest two, the more the nearer it is to halfway."""
    first, second = placement.neighbours[rows, :2].T
    near, far = placement.distances[rows, :2].T.astype(float) + 1e-9
    ties = np.exp(-2 * np.maximum((far / near) ** 2 - 1, 0))
    flows = sparse.coo_array((ties, (first, second)), (count, count)).tocsr()
    return flows + flows.T


def _anisotropy(
    values: np.ndarray, affinity: sparse.csr_array, rounding: np.ndarray, settings: FlowSettings
) -> np.ndarray:
    """The diffusivity as a tensor: (m, directions), from values to points.

    A direction counts in units of its scatter over two steps of the flow, and only as far as the
    whole table varies more than that along it. `rounding` is added to that scatter: neighbours
    agree perfectly in a 0/1 column, which would otherwise outweigh all measurements.
    """
    degrees = affinity.sum(axis=1)[:, None]
    centred = values - (degrees * values).sum(axis=0) / degrees.sum()
    total, stepped = (degrees * centred).T @ centred, affinity @ centred
    local = total - stepped.T @ (stepped / degrees)
    ridge = settings.metric_ridge * local.diagonal().mean() + 1e-9 * total.trace() + 1e-30
    local += degrees.sum() * rounding + ridge * np.eye(len(local))
    ratios, directions = linalg.eigh(total, local)
    gains = np.sqrt(np.clip(1 - 1 / np.maximum(ratios, 1e-9), 0.01, 1) * degrees.sum())
    return (directions * gains)[:, ::-1][:, : settings.directions].astype("f4")
