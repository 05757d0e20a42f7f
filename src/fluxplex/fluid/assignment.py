"""From a clustering to each row's answers: community, confidence, novelty and repairs.

The fitted rows and new ones take the same path, block by block.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.fluid.columns import Columns
from fluxplex.fluid.known import spread_labels, worth_labelling
from fluxplex.fluid.membership import normalised, row_probabilities, soft_membership
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.model import Model
from fluxplex.fluid.neighbours import strongest_links
from fluxplex.fluid.novelty import Expectation, fit_expectation, neighbours_at_other_times, novelty
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.voting import Placement, home_landmarks, weighted_knn_vote
from fluxplex.spectral.threads import serial_libraries

BLOCK_CELLS = 2_000_000
CONTEXT = 500  # rows of a log that a block sees on either side of itself
MAX_CLASSES = 1000
SUGGESTIONS = 20


class Block(NamedTuple):
    """Some consecutive rows, checked and placed among the landmarks."""

    rows: slice
    cells: np.ndarray
    permeability: Permeability
    placement: Placement


class Assigner(NamedTuple):
    """All that it takes to answer for any row."""

    model: Model
    labels: np.ndarray  # (landmarks,) communities, or classes if some were known
    membership: np.ndarray  # (landmarks, k)
    expectation: Expectation
    category: np.ndarray  # (n,) as in Columns

    def blocks(self, cells: np.ndarray, ordered: bool = False) -> Iterator[Block]:
        """New (rows, n) cells, in bounded memory."""
        for rows in self._slices(cells):
            start = max(0, rows.start - CONTEXT * ordered)
            applied = self.model.apply(cells[start : rows.stop + CONTEXT * ordered], ordered)
            own = slice(rows.start - start, rows.stop - start)
            yield Block(rows, cells[rows], *_taken(*applied, own))

    def fitted_blocks(self, cells: np.ndarray, clustering: Clustering) -> Iterator[Block]:
        """As `blocks`, for the cells that the fit has checked and placed already."""
        applied = clustering.permeability, clustering.flow.placement
        return (Block(rows, cells[rows], *_taken(*applied, rows)) for rows in self._slices(cells))

    def predict(self, block: Block) -> np.ndarray:
        """(rows,) from 0, or -1 for a row without a usable cell."""
        return weighted_knn_vote(block.placement, self.labels)

    def probabilities(self, block: Block) -> np.ndarray:
        """(rows, k), largest at the predicted label."""
        return row_probabilities(block.placement, self.membership, self.predict(block))

    def decide(
        self, block: Block, known: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's label and its confidence. A row whose class is `known` keeps it, surely."""
        labels = self.predict(block)
        confidence = row_probabilities(block.placement, self.membership, labels).max(axis=1)
        confidence[labels < 0] = 0
        if known is not None:
            given = known[block.rows] >= 0
            labels[given], confidence[given] = known[block.rows][given], 1
        return labels, confidence

    def levels(self, block: Block) -> np.ndarray:
        """(levels, rows): the nested communities, which known labels leave as they are."""
        homes = home_landmarks(block.placement, self.model.labels)
        return np.where(homes >= 0, self.model.levels[:, homes], -1)

    @serial_libraries()
    def novelty(self, block: Block) -> np.ndarray:
        """(rows,) from 0 to 1; above 0.5 is novel."""
        return novelty(self.expectation, block.cells, block.placement.neighbours)

    def repair(self, block: Block) -> np.ndarray:
        """(rows, n) in the cells' own units and precision."""
        return _repaired(self.model, block.cells, block.permeability, self.category)

    def _slices(self, cells: np.ndarray) -> Iterator[slice]:
        size = max(2000, BLOCK_CELLS // (cells.shape[1] + self.membership.shape[1] + 30))
        return (slice(at, min(at + size, len(cells))) for at in range(0, len(cells), size))


@serial_libraries()
def fit_assigner(
    clustering: Clustering, cells: np.ndarray, columns: Columns, known: np.ndarray | None = None
) -> Assigner:
    """`known` is (rows,), with classes from 0 and -1 elsewhere."""
    flow, model = clustering.flow, clustering.model
    graph = strongest_links(flow.affinity)
    permeability, placement = _taken(clustering.permeability, flow.placement, flow.rows)
    if known is None:
        labels = model.labels
        membership = soft_membership(graph, flow.landmarks.points, labels)
    else:
        rows, sources = _sources(clustering, known)
        examples = np.nan_to_num(clustering.permeability.values[rows]), known[rows]
        values = np.nan_to_num(permeability.values)
        membership = spread_labels(graph, values, model.labels, sources, examples).astype("f4")
        given = (own := known[flow.rows]) >= 0
        membership[given] = np.eye(sources.shape[1])[own[given]]
        labels = membership.argmax(axis=1)
    read = cells[flow.rows].astype(float)
    repaired = _repaired(model, read, permeability, columns.category)
    neighbours = placement.neighbours
    if columns.ordered and len(flow.rows) >= 50:
        neighbours = neighbours_at_other_times(
            flow.landmarks.points, flow.rows, neighbours.shape[1]
        )
    expectation = fit_expectation(read, repaired, neighbours)
    return Assigner(model, labels, membership, expectation, columns.category)


def rows_to_label(assigner: Assigner, clustering: Clustering, known: np.ndarray) -> np.ndarray:
    """The rows whose classes would help most, the best first."""
    flow, sources = clustering.flow, _sources(clustering, known)[1]
    graph = strongest_links(flow.affinity)
    rows = flow.rows[worth_labelling(graph, assigner.membership, sources, SUGGESTIONS)]
    return np.array(list(dict.fromkeys(rows[known[rows] < 0])), int)


def gathered(parts: Iterable[np.ndarray], n_rows: int) -> np.ndarray:
    """The blocks' results as one array, without holding them all twice."""
    whole, at = np.empty(0), 0
    for part in parts:
        whole = whole if at else np.empty((n_rows, *part.shape[1:]), part.dtype)
        whole[at : (at := at + len(part))] = part
    return whole


def classes_in_use(classes: Sequence[Any], known: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """The classes that some row has, and each row's place among those, or -1."""
    used = np.unique(known[known >= 0])
    if not 2 <= len(used) <= MAX_CLASSES:
        raise InputError(
            f"the known labels name {len(used):,} class(es); give 2 to {MAX_CLASSES:,}"
        )
    return [classes[place] for place in used], np.where(known >= 0, used.searchsorted(known), -1)


def _sources(clustering: Clustering, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The usable labelled rows, and (landmarks, classes) how many of them lie at each landmark."""
    flow = clustering.flow
    rows = np.flatnonzero((known >= 0) & flow.placement.weights.any(axis=1))
    if len(np.unique(known[rows])) <= known.max():
        raise InputError("a known class has no row with a usable cell; label another row of it")
    if len(flow.rows) < 2:
        raise InputError("all rows are alike, so known labels cannot tell them apart")
    near = Placement(*(part[rows] for part in flow.placement))
    votes = near._replace(weights=normalised(near.weights.astype(float))).matrix(len(flow.rows))
    members = sparse.csr_array((np.ones(len(rows)), (np.arange(len(rows)), known[rows])))
    return rows, (votes.T @ members).toarray()


def _taken(
    permeability: Permeability, placement: Placement, rows: slice | np.ndarray
) -> tuple[Permeability, Placement]:
    own = permeability._replace(values=permeability.values[rows], trust=permeability.trust[rows])
    return own, Placement(*(part[rows] for part in placement))


def _repaired(
    model: Model, cells: np.ndarray, permeability: Permeability, category: np.ndarray
) -> np.ndarray:
    """A category gets its likeliest level. A row without a usable cell stays as it is."""
    trusted = permeability.trust > 0.5
    rows = np.flatnonzero(trusted.any(axis=1) & ~trusted.all(axis=1))
    own = permeability._replace(values=permeability.values[rows], trust=permeability.trust[rows])
    refilled = model.repair(cells[rows], own)
    for columns in (category == number for number in np.unique(category[category >= 0])):
        shares = refilled[:, columns]
        likeliest = np.arange(shares.shape[1]) == shares.argmax(axis=1, keepdims=True)
        chosen = likeliest if shares.shape[1] > 1 else shares > 0.5
        refilled[:, columns] = np.where(np.isnan(shares), np.nan, chosen)
    repaired = cells.copy()
    repaired[rows] = refilled
    return repaired
