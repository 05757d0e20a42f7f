"""Stage 3: the transition matrix Q, on a sparse graph whose metric is learned from itself."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from fluxplex.fluid.neighbours import links, nearest, nearest_on_trusted
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows, sample_rows
from fluxplex.fluid.selection import Selection, dither
from fluxplex.fluid.transition import transition_probabilities

MAX_NODES = 8000  # a larger table is represented by a random sample of its rows
NEIGHBOURS = 15
METRIC_NEIGHBOURS = 10
DIFFUSIVITY = 0.25  # B_ij, over the geometric mean of two nodes' distances to their neighbours
COMPONENTS = 100
DIRECTIONS = 20
RIDGE = 0.05
VOTERS = 10
FEW_FEATURES = 4
KPOW = 0.5


class Flow(NamedTuple):
    """The graph, and where each row of the table lies in it."""

    nodes: np.ndarray  # (nodes,) the row that each node stands for
    affinity: sparse.csr_array  # (nodes, nodes) the symmetrised Q; dense for the paper's method
    points: np.ndarray  # (nodes, directions) where distance is the graph's
    projection: np.ndarray  # (m, directions) from centred values to points
    centre: np.ndarray  # (m,)
    votes: sparse.csr_array  # (rows, nodes) the say of each node in each row's community


def flow(
    permeability: Permeability,
    selection: Selection,
    seed: int,
    rounds: int = 2,
    max_nodes: int = MAX_NODES,
) -> Flow:
    """Build Q, `rounds` times stretching the directions along which neighbours agree."""
    nodes, values = _choose_nodes(permeability, selection, seed, max_nodes)
    permeable = _trusted(permeability, nodes) * np.sqrt(_shares(permeability))
    centre = values.mean(axis=0)
    values = values - centre
    axes = linalg.eigh(values.T @ values)[1][:, ::-1][:, :COMPONENTS]
    projection, components = axes, values @ axes
    for _ in range(rounds):
        affinity = _fluid_graph(values @ projection, permeable, METRIC_NEIGHBOURS)
        projection = axes @ _anisotropy(components, affinity)
    points = values @ projection
    graph = _fluid_graph(points, permeable, NEIGHBOURS)
    fitted = Flow(nodes, graph, points, projection, centre, graph)
    return fitted._replace(votes=place(permeability, permeability, fitted))


def place(new: Permeability, fitted: Permeability, flow: Flow) -> sparse.csr_array:
    """(rows, nodes): the nodes near each row of `new`. A row with no trusted cell has none."""
    points = np.vstack([(v - flow.centre) @ flow.projection for v in _blocks(new.values)])
    found, distances = nearest(points, flow.points, VOTERS)
    say = 1 / (distances**2 + 1e-12)  # a row that is a node outvotes the rest
    if new.values.shape[1] <= FEW_FEATURES:  # a refilled cell is a guess: match on the others
        rows = np.flatnonzero(~_trusted(new, slice(None)).all(axis=1))
        values, trusted, among = new.values[rows], _trusted(new, rows), fitted.values[flow.nodes]

        def match(block: slice) -> tuple[np.ndarray]:
            return (nearest_on_trusted(values[block], trusted[block], among, VOTERS),)

        if len(rows):
            found[rows], say[rows] = map_rows(match, len(rows), "rows with gaps")[0], 1
    return links(found, say * new.trust.any(axis=1, keepdims=True), len(flow.nodes))


def _blocks(values: np.ndarray) -> list[np.ndarray]:
    return np.array_split(values, 1 + len(values) // 20_000)


def _trusted(permeability: Permeability, rows: np.ndarray | slice) -> np.ndarray:
    return (permeability.trust[rows][:, permeability.weights > 0] > 0.5).astype("f4")


def _shares(permeability: Permeability) -> np.ndarray:
    weights = permeability.weights[permeability.weights > 0]
    return (weights / weights.sum()).astype("f4")


def _choose_nodes(
    permeability: Permeability, selection: Selection, seed: int, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that shape the graph, and their values. Repeats of a row add no node."""
    rows = np.flatnonzero(permeability.trust.any(axis=1))
    rows = rows[sample_rows(len(rows), limit, seed)]
    if permeability.values.shape[1] <= FEW_FEATURES and len(rows) >= 100:
        known = _trusted(permeability, rows).sum(axis=1)  # guessed rows would bridge communities
        rows = rows[known >= np.quantile(known, 0.7, method="lower")]
    values = permeability.values[rows]
    if len(_first_occurrences(values)) > 10:
        values = dither(values, selection.step * permeability.units, seed)
    distinct = _first_occurrences(values)
    return rows[distinct], values[distinct]


def _first_occurrences(values: np.ndarray) -> np.ndarray:
    whole_rows = np.ascontiguousarray(values).view(f"V{values[0].nbytes}").ravel()
    return np.sort(np.unique(whole_rows, return_index=True)[1])


def _fluid_graph(points: np.ndarray, permeable: np.ndarray, count: int) -> sparse.csr_array:
    """Q on each point's nearest others, symmetrised. `permeable` holds √w_l s_il, with Σw = 1."""
    if len(points) == 1:
        return sparse.csr_array(np.ones((1, 1)))
    count = min(count, max(2, len(points) // 4))
    found, distances = (x[:, 1:] for x in nearest(points, points, count + 1))
    distances = distances.astype(float) + 1e-9
    reach = distances.mean(axis=1)
    # Σ_l K_ijl: fluid passes less freely between rows that share few trusted cells.
    openness = np.column_stack([np.vecdot(permeable, permeable[column]) for column in found.T])
    diffusivity = DIFFUSIVITY * np.sqrt(reach[:, None] * reach[found])
    p = transition_probabilities(distances, diffusivity) * (openness + 0.01) ** KPOW + 1e-300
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
    gains = np.clip(1 - 1 / np.maximum(ratios, 1e-9), 0.01, 1) * np.sqrt(degrees.sum())
    return (directions * gains)[:, ::-1][:, :DIRECTIONS].astype("f4")
