"""Stage 3: the transition matrix Q, on a kNN graph whose metric is learned from itself."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from fluxplex.fluid.landmarks import FEW_FEATURES, choose_landmarks
from fluxplex.fluid.neighbours import links, nearest, nearest_on_trusted
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.threads import serial_libraries
from fluxplex.fluid.transition import transition_probabilities
from fluxplex.fluid.voting import Placement

NEIGHBOURS = 20
GROWTH = 0.6  # beyond 1,000 nodes, neighbourhoods grow as this power of their number
METRIC_NEIGHBOURS = 15
DIFFUSIVITY = 0.3  # B_ij, over the geometric mean of two nodes' distances to their neighbours
COMPONENTS = 100
DIRECTIONS = 30
RIDGE = 0.35
VOTERS = 10


@dataclass(frozen=True)
class FlowSettings:
    landmarks: int = derived(6000, "the most rows that become nodes of the graph")
    metric_rounds: int = tuned(2, "times that the metric is learned from the graph")
    few_features: int = tuned(FEW_FEATURES, "up to which local outliers are no landmarks")


DEFAULTS = FlowSettings()


class Landmarks(NamedTuple):
    """What stage 3 learns: the graph's nodes, and the metric in which rows find them."""

    points: np.ndarray  # (landmarks, directions) where distance is the graph's
    values: np.ndarray  # (landmarks, m) for rows with gaps; no columns unless features are few
    projection: np.ndarray  # (m, directions) from values to points
    centre: np.ndarray  # (directions,) is then subtracted


class Flow(NamedTuple):
    """The graph, and where each row of the table lies in it."""

    rows: np.ndarray  # (landmarks,) the row that each landmark stands for
    affinity: sparse.csr_array  # (landmarks, landmarks) the symmetrised Q; dense for `paper`
    landmarks: Landmarks
    placement: Placement


@serial_libraries()
def flow(permeability: Permeability, seed: int, settings: FlowSettings = DEFAULTS) -> Flow:
    """Build Q, having stretched the directions along which neighbours agree."""
    rows, values = choose_landmarks(permeability, seed, settings.landmarks, settings.few_features)
    weights = permeability.weights[permeability.weights > 0].astype("f4")
    permeable = permeability.trusted(rows) * np.sqrt(weights / weights.sum())
    values = values - (mean := values.mean(axis=0))
    axes = linalg.eigh(values.T @ values)[1][:, ::-1][:, :COMPONENTS]
    projection, components = axes, values @ axes
    for _ in range(settings.metric_rounds):
        affinity = _fluid_graph(values @ projection, permeable, METRIC_NEIGHBOURS)
        projection = axes @ _anisotropy(components, affinity)
    points = values @ projection
    own = permeability.values[rows, : None if len(weights) <= FEW_FEATURES else 0]
    landmarks = Landmarks(points, own, projection, mean @ projection)
    graph = _fluid_graph(points, permeable, NEIGHBOURS)
    return Flow(rows, graph, landmarks, place(permeability, landmarks))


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


def _fluid_graph(points: np.ndarray, permeable: np.ndarray, count: int) -> sparse.csr_array:
    """Q on each point's nearest others, symmetrised. `permeable` holds √w_l s_il, with Σw = 1."""
    if len(points) == 1:
        return sparse.csr_array(np.ones((1, 1)))
    count = min(round(count * max(1, len(points) / 1000) ** GROWTH), max(2, len(points) // 4))
    found, distances = (x[:, 1:] for x in nearest(points, points, count + 1))
    distances = distances.astype(float) + 1e-9
    reach = distances.mean(axis=1)
    # Σ_l K_ijl: fluid passes less freely between rows that share few trusted cells.
    openness = np.column_stack([np.vecdot(permeable, permeable[column]) for column in found.T])
    diffusivity = DIFFUSIVITY * np.sqrt(reach[:, None] * reach[found])
    p = transition_probabilities(distances, diffusivity) * (openness + 0.01) + 1e-300
    q = links(found, p / p.sum(axis=1, keepdims=True), len(points))
    return (q + q.T) / 2


def _anisotropy(values: np.ndarray, affinity: sparse.csr_array) -> np.ndarray:
    """The diffusivity as a tensor: (m, directions), from values to points.

    A direction counts in units of its scatter over two steps of the flow, and only as far as the
    whole table varies more than that along it.
    """
    degrees = affinity.sum(axis=1)[:, None]
    centred = values - (degrees * values).sum(axis=0) / degrees.sum()
    total, stepped = (degrees * centred).T @ centred, affinity @ centred
    local = total - stepped.T @ (stepped / degrees)
    ridge = RIDGE * local.diagonal().mean() + 1e-9 * total.trace() + 1e-30
    ratios, directions = linalg.eigh(total, local + ridge * np.eye(len(local)))
    gains = np.sqrt(np.clip(1 - 1 / np.maximum(ratios, 1e-9), 0.01, 1) * degrees.sum())
    return (directions * gains)[:, ::-1][:, :DIRECTIONS].astype("f4")
