"""The four stages as published in section III-B of the paper; see docs/clustering.md."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.vq import kmeans, vq

from fluxplex.errors import InputError
from fluxplex.fluid.cut import Cut, by_size, check_count
from fluxplex.fluid.dependence import mutual_information, quantile_ranks
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.neighbours import links
from fluxplex.fluid.partition import k_means
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import map_rows, readings
from fluxplex.fluid.selection import varying_columns
from fluxplex.fluid.transition import transition_probabilities
from fluxplex.spectral.embedding import lowest_eigenpairs

MAX_ROWS = 12_000  # Q is dense: 1.2 GB
RIDGE = 1e-3  # both Laplacians are singular
SPECTRUM = 50  # the eigenvalues among which the knee is sought

# Eq. 17 and the alternatives of table V, between all features of one row.
KERNELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "gaussian": lambda x: np.exp(-(np.subtract.outer(x, x) ** 2) / 2),
    "euclidean": lambda x: abs(np.subtract.outer(x, x)),
    "linear": lambda x: np.outer(x, x) + 1,
    "polynomial": lambda x: (np.outer(x, x) + 1) ** 2,
}


class FeatureGraph(NamedTuple):
    """What all rows' graphs over the m varying features have in common."""

    varying: np.ndarray  # (n,) bool
    low: np.ndarray  # (m,)
    span: np.ndarray  # (m,)
    information: np.ndarray  # (m, m) eq. 16
    kernel: str
    seed: int


def select(cells: np.ndarray, seed: int, kernel: str = "gaussian") -> FeatureGraph:
    if len(cells) > MAX_ROWS:
        raise InputError(
            f"the paper's method holds a dense Q and takes at most {MAX_ROWS:,} rows, not "
            f"{len(cells):,}; the robust method has no such limit"
        )
    cells = readings(cells)
    varying = varying_columns(cells)
    cells = cells[:, varying]
    low, high = np.nanmin(cells, axis=0), np.nanmax(cells, axis=0)
    information = mutual_information(quantile_ranks(cells))[0]
    return FeatureGraph(varying, low, high - low, information, kernel, seed)


def permeate(cells: np.ndarray, graph: FeatureGraph, seed: int) -> Permeability:
    """A binary K: a cell's trust is 1 if its row selected the feature."""
    values = (readings(cells[:, graph.varying]) - graph.low) / graph.span

    def choose(rows: slice) -> tuple[np.ndarray]:
        return (np.array([_relevant_features(row, graph) for row in values[rows]]),)

    trust = np.zeros(cells.shape, "f4")
    trust[:, graph.varying] = map_rows(choose, len(cells), "selecting features", size=8)[0]
    return Permeability(np.nan_to_num(values), trust, graph.varying * 1.0, [], 1 / graph.span)


def permeate_new(cells: np.ndarray, graph: FeatureGraph, fitted: Permeability) -> Permeability:
    return permeate(cells, graph, graph.seed)


def flow(permeability: Permeability, graph: FeatureGraph, seed: int) -> Flow:
    """The dense Q of eq. 13, with B = 1, normalised by column and then symmetrised."""
    nodes = np.arange(len(permeability.values))
    (q,) = map_rows(lambda r: (_distances(permeability, r, permeability),), len(nodes), "distances")
    np.fill_diagonal(q, 0)
    farthest = np.nanmax(q) or 1
    for rows in np.array_split(nodes, 1 + len(nodes) // 512):
        distances = np.nan_to_num(q[rows] / farthest, nan=1)
        q[rows] = transition_probabilities(
            distances, np.ones_like(distances), rows[:, None] != nodes
        )
    q /= 2 * q.sum(axis=0)
    q += q.T
    votes = sparse.diags_array(permeability.trust.any(axis=1) * 1.0).tocsr()
    nothing = np.empty(0)
    return Flow(nodes, q, permeability.values, nothing, nothing, votes)


def place(new: Permeability, fitted: Permeability, flow: Flow) -> sparse.csr_array:
    """Each new row follows the nearest fitted one. The paper has no such step."""

    def closest(rows: slice) -> tuple[np.ndarray]:
        return (np.nan_to_num(_distances(new, rows, fitted), nan=np.inf).argmin(axis=1),)

    (found,) = map_rows(closest, len(new.values), "neighbours")
    return links(found[:, None], new.trust.max(axis=1), len(flow.nodes))


def cut(flow: Flow, graph: FeatureGraph, k: int | None, seed: int) -> Cut:
    """k-means on the rows of J (eq. 22), with k at the spectrum's knee unless it is given."""
    check_count(k, len(flow.nodes))
    values, vectors = lowest_eigenpairs(flow.affinity, max(SPECTRUM, (k or 0) + 2))
    k = k or knee(values)
    return Cut(by_size(k_means(vectors[:, :k], k, seed, starts=10), flow.votes), values, vectors)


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


def _distances(first: Permeability, rows: slice, second: Permeability) -> np.ndarray:
    """‖K_ij: ⊙ (x_i − x_j)‖ from some rows to all of `second`; NaN if no feature is shared."""
    s, t = first.trusted(rows), second.trusted(slice(None))
    x, y = s * first.values[rows], t * second.values
    squares = x**2 @ t.T - 2 * x @ y.T + s @ (y**2).T
    return np.where(s @ t.T > 0, np.sqrt(np.maximum(squares, 0)), np.nan)
