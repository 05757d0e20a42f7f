"""What a fit learns, apart from the rows that it was learned on, and how it meets new rows."""

from typing import NamedTuple

import numpy as np

from fluxplex.fluid.flow import Landmarks, place
from fluxplex.fluid.paper import flow as paper_flow
from fluxplex.fluid.paper import permeability as paper_permeability
from fluxplex.fluid.paper.selection import FeatureGraph
from fluxplex.fluid.permeability import Checks, Permeability, permeate, repair
from fluxplex.fluid.selection import Selection
from fluxplex.fluid.voting import Placement, weighted_knn_vote


class Model(NamedTuple):
    """Plain arrays from each stage. Their size does not grow with a large table's rows."""

    selection: Selection | FeatureGraph
    checks: Checks | None  # the paper's method checks no cell
    landmarks: Landmarks
    labels: np.ndarray  # (landmarks,) the chosen level
    levels: np.ndarray  # (levels, landmarks) nested, from the coarsest

    def apply(self, cells: np.ndarray, ordered: bool = False) -> tuple[Permeability, Placement]:
        """Check and refill (rows, n) cells as the fitted ones were, and find their landmarks.

        Rows are treated one by one, unless they are `ordered` in time.
        """
        if isinstance(self.selection, FeatureGraph):
            permeability = paper_permeability.permeate(cells, self.selection)
            return permeability, paper_flow.place(permeability, self.landmarks)
        assert self.checks
        permeability = permeate(cells, self.selection, self.checks, ordered)
        return permeability, place(permeability, self.landmarks)

    def predict(self, cells: np.ndarray, ordered: bool = False) -> np.ndarray:
        """(rows,) each row's community; -1 for a row without a usable cell."""
        return weighted_knn_vote(self.apply(cells, ordered)[1], self.labels)

    def repair(self, cells: np.ndarray, permeability: Permeability) -> np.ndarray:
        """(rows, n) in the cells' own units. The paper's method refills nothing."""
        if isinstance(self.selection, FeatureGraph):
            return cells.astype(float)
        assert self.checks
        return repair(cells, permeability, self.selection, self.checks)
