"""Stage 3 as published: the dense transition matrix Q (eq. 13 and 14)."""

import numpy as np

from fluxplex.fluid.flow import Flow, Landmarks
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows, sample_rows
from fluxplex.fluid.transition import transition_probabilities
from fluxplex.fluid.voting import Placement
from fluxplex.spectral.threads import serial_libraries

LANDMARKS = 12_000  # Q is dense: 1.2 GB


@serial_libraries()
def flow(permeability: Permeability, seed: int, limit: int = LANDMARKS) -> Flow:
    """Q with B = 1, normalised by column and then symmetrised.

    Every row is a node, up to `limit`. Beyond that a random sample are, and the others are placed
    as new rows would be.
    """
    rows = sample_rows(len(permeability.values), limit, seed)
    values, selected = permeability.values[rows], permeability.trusted(rows)
    landmarks = Landmarks(values, np.where(selected, values, np.nan), np.empty(0), np.empty(0))
    nodes = np.arange(len(rows))
    (q,) = map_rows(
        lambda block: (_distances(permeability, rows[block], landmarks),), len(rows), "distances"
    )
    np.fill_diagonal(q, 0)
    farthest = np.nanmax(q) or 1
    for block in np.array_split(nodes, 1 + len(nodes) // 512):
        distances = np.nan_to_num(q[block] / farthest, nan=1)
        others = block[:, None] != nodes
        q[block] = transition_probabilities(distances, np.ones_like(distances), others)
    q /= 2 * q.sum(axis=0)
    q += q.T
    placement = place(permeability, landmarks)
    placement.neighbours[rows, 0] = nodes  # others may be at distance 0 on the features they share
    return Flow(rows, q, landmarks, placement)


@serial_libraries()
def place(permeability: Permeability, landmarks: Landmarks) -> Placement:
    """Each row follows its nearest landmark. The paper has no such step."""

    def closest(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        farthest = np.sqrt(landmarks.values.shape[1])
        distances = np.nan_to_num(_distances(permeability, rows, landmarks), nan=farthest)
        return distances.argmin(axis=1, keepdims=True), distances.min(axis=1, keepdims=True)

    found, distances = map_rows(closest, len(permeability.values), "neighbours")
    return Placement(found, distances, permeability.trust.max(axis=1, keepdims=True))


def _distances(
    permeability: Permeability, rows: np.ndarray | slice, landmarks: Landmarks
) -> np.ndarray:
    """(rows, landmarks): ‖K_ij: ⊙ (x_i − x_j)‖, or NaN if no feature is shared."""
    s, t = permeability.trusted(rows), np.isfinite(landmarks.values).astype("f4")
    x, y = s * permeability.values[rows], t * landmarks.points
    squares = x**2 @ t.T - 2 * x @ y.T + s @ (y**2).T
    return np.where(s @ t.T > 0, np.sqrt(np.maximum(squares, 0)), np.nan)
