"""Stage 2 as published: a binary K, as each row selects its own features (eq. 17 to 19)."""

import numpy as np
from scipy import linalg
from scipy.cluster.vq import kmeans, vq

from fluxplex.fluid.paper.kernels import KERNELS
from fluxplex.fluid.paper.selection import FeatureGraph
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows, readings
from fluxplex.spectral.threads import serial_libraries

RIDGE = 1e-3  # both Laplacians are singular


@serial_libraries()
def permeate(cells: np.ndarray, graph: FeatureGraph) -> Permeability:
    """The (rows, n) cells on [0, 1]. A cell's trust is 1 if its row selected the feature."""
    values = (readings(cells[:, graph.varying]) - graph.low) / graph.span

    def choose(rows: slice) -> tuple[np.ndarray]:
        return (np.array([_relevant_features(row, graph) for row in values[rows]]),)

    trust = np.zeros(cells.shape, "f4")
    trust[:, graph.varying] = map_rows(choose, len(cells), "selecting features", size=8)[0]
    return Permeability(np.nan_to_num(values), trust, graph.varying * 1.0, 0 * graph.span, False)


def knee(curve: np.ndarray) -> int:
    """Kneedle: the count of points up to the one farthest from the chord; 1 if it is straight."""
    deviation = abs(curve - np.linspace(curve[0], curve[-1], len(curve)))
    return int(deviation.argmax()) + 1 if deviation.max() > 1e-9 else 1


def _relevant_features(row: np.ndarray, graph: FeatureGraph) -> np.ndarray:
    """(m,) bool: the feature nearest each centre of the row's clusters of features."""
    seen = np.flatnonzero(~np.isnan(row))
    if len(seen) > 3:
        local = _laplacian(KERNELS[graph.kernel](row[seen]))
        # The generalised eigenvectors diagonalise both Laplacians, so they solve eq. 19 exactly.
        values, vectors = linalg.eigh(local, _laplacian(graph.information[np.ix_(seen, seen)]))
        count = max(3, knee(values))
        features = vectors[:, :count]
        centres = kmeans(features, count, iter=1, seed=graph.seed)[0]
        seen = seen[vq(centres, features)[0]]
    return np.isin(np.arange(len(row)), seen)


def _laplacian(weights: np.ndarray) -> np.ndarray:
    scale = (weights.sum(axis=1) + 1e-12) ** -0.5
    return (1 + RIDGE) * np.eye(len(weights)) - weights * np.outer(scale, scale)
