"""Stage 3: the transition matrix Q, on a sparse graph whose metric is learned from itself."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from fluxplex.fluid.neighbours import links, nearest, nearest_on_trusted
from fluxplex.fluid.nodes import FEW_FEATURES, choose_nodes
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows
from fluxplex.fluid.selection import Selection
from fluxplex.fluid.transition import transition_probabilities

MAX_NODES = 6000  # a larger table is represented by a random sample of its rows
NEIGHBOURS = 20
GROWTH = 0.6  # beyond 1,000 nodes, neighbourhoods grow as this power of their number
METRIC_NEIGHBOURS = 15
DIFFUSIVITY = 0.3  # B_ij, over the geometric mean of two nodes' distances to their neighbours
COMPONENTS = 100
DIRECTIONS = 30
RIDGE = 0.35
VOTERS = 10


class Flow(NamedTuple):
    """The graph, and where each row of the table lies in it."""

    nodes: np.ndarray  # (nodes,) the row that each node stands for
    affinity: sparse.csr_array  # (nodes, nodes) the symmetrised Q; dense for the paper's method
    points: np.ndarray  # (nodes, directions) where distance is the graph's
    projection: np.ndarray  # (m, directions) from values to points
    centre: np.ndarray  # (directions,) is then subtracted
    votes: sparse.csr_array  # (rows, nodes) the say of each node in each row's community


def flow(
    permeability: Permeability,
    selection: Selection,
    seed: int,
    rounds: int = 2,
    max_nodes: int = MAX_NODES,
    trim: bool = True,
) -> Flow:
    """Build Q, `rounds` times stretching the directions along which neighbours agree.

    The arguments with defaults are there for the comparison's ablations.
    """
    nodes, values = choose_nodes(permeability, selection, seed, max_nodes, trim)
    weights = selection.kept_weights
    permeable = permeability.trusted(nodes) * np.sqrt(weights / weights.sum())
    values = values - (mean := values.mean(axis=0))
    axes = linalg.eigh(values.T @ values)[1][:, ::-1][:, :COMPONENTS]
    projection, components = axes, values @ axes
    for _ in range(rounds):
        affinity = _fluid_graph(values @ projection, permeable, METRIC_NEIGHBOURS)
        projection = axes @ _anisotropy(components, affinity)
    points = values @ projection
    graph = _fluid_graph(points, permeable, NEIGHBOURS)
    fitted = Flow(nodes, graph, points, projection, mean @ projection, graph)
    return fitted._replace(votes=place(permeability, permeability, fitted))


def place(new: Permeability, fitted: Permeability, flow: Flow) -> sparse.csr_array:
    """(rows, nodes): the nodes near each row of `new`. A row with no trusted cell has none."""
    points = new.values @ flow.projection - flow.centre
    found, distances = nearest(points, flow.points, VOTERS)
    say = 1 / (distances**2 + 1e-10)  # a row that is a node outvotes the rest
    if new.values.shape[1] <= FEW_FEATURES:  # a refilled cell is a guess: match on the others
        rows = np.flatnonzero(~new.trusted(slice(None)).all(axis=1))
        values, trusted, among = new.values[rows], new.trusted(rows), fitted.values[flow.nodes]

        def match(block: slice) -> tuple[np.ndarray]:
            return (nearest_on_trusted(values[block], trusted[block], among, VOTERS),)

        if len(rows):
            found[rows], say[rows] = map_rows(match, len(rows), "rows with gaps")[0], 1
    return links(found, say * new.trust.any(axis=1, keepdims=True), len(flow.nodes))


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
