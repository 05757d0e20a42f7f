"""The two methods, each as the same four stages, and what they make of a table."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.columns import Columns
from fluxplex.fluid.cut import Cut, CutSettings, cut
from fluxplex.fluid.flow import Flow, FlowSettings, flow
from fluxplex.fluid.model import Model
from fluxplex.fluid.paper import cut as paper_cut
from fluxplex.fluid.paper import flow as paper_flow
from fluxplex.fluid.paper import permeability as paper_permeability
from fluxplex.fluid.paper import selection as paper_selection
from fluxplex.fluid.paper.selection import FeatureGraph
from fluxplex.fluid.permeability import (
    Checks,
    Permeability,
    PermeabilitySettings,
    fit_checks,
    permeate,
)
from fluxplex.fluid.selection import Selection, SelectionSettings, select
from fluxplex.fluid.voting import home_landmarks, weighted_knn_vote

RIVAL_SUPPORT = 0.5  # of the best level's, from which another is called nearly as good


class Clustering(NamedTuple):
    """The model, and the stages' results for the rows that it was fitted on."""

    model: Model
    permeability: Permeability
    flow: Flow
    cut: Cut

    @property
    def labels(self) -> np.ndarray:
        """(rows,) from 0, the largest community; -1 for a row without a usable cell."""
        return weighted_knn_vote(self.flow.placement, self.cut.labels)

    @property
    def n_communities(self) -> int:
        return int(self.cut.labels.max()) + 1

    @property
    def levels(self) -> dict[int, np.ndarray]:
        """The (rows,) labels for each number of communities. Each level splits the one before."""
        homes = home_landmarks(self.flow.placement, self.cut.labels)
        nested = np.pad(self.cut.levels.astype(np.int32), [(0, 0), (0, 1)], constant_values=-1)
        return {int(level.max()) + 1: level[homes] for level in nested}

    @property
    def stability(self) -> dict[int, float]:
        """From 0 to 1 for each level: how far other ways to cut the graph give the same."""
        return dict(zip(self._counts, self.cut.stability.tolist(), strict=True))

    @property
    def rivals(self) -> list[int]:
        """The other levels that are nearly as well supported as the best, the better first."""
        ranked = sorted(zip(-self.cut.support, self._counts, strict=True))
        return [k for less, k in ranked if -less >= RIVAL_SUPPORT and k != self.n_communities]

    @property
    def feature_weights(self) -> np.ndarray:
        """(n,) the w_l of K; for the paper's binary K, the share of rows that select each."""
        if isinstance(self.model.selection, Selection):
            return self.model.selection.weights
        return self.permeability.trust.mean(axis=0, dtype=float)

    @property
    def _counts(self) -> list[int]:
        return (self.cut.levels.max(axis=1) + 1).tolist()


@dataclass(frozen=True)
class Robust:
    """The default method, with the settings of each stage."""

    selection: SelectionSettings = field(default_factory=SelectionSettings)
    permeability: PermeabilitySettings = field(default_factory=PermeabilitySettings)
    flow: FlowSettings = field(default_factory=FlowSettings)
    cut: CutSettings = field(default_factory=CutSettings)

    def fit(
        self, cells: np.ndarray, k: int | None, seed: int, columns: Columns | None = None
    ) -> Clustering:
        """Cluster (rows, n) cells into k communities, or as many as they show if k is None."""
        _check_rows(len(cells), k)
        columns = columns or Columns.plain(cells.shape[1])
        selection = select(cells, columns, seed, self.selection)
        checks = fit_checks(cells, selection, seed, columns.ordered, self.permeability)
        permeability = permeate(cells, selection, checks, columns.ordered)
        graph = flow(permeability, seed, self.flow)
        return self.finish(selection, checks, permeability, graph, k, seed)

    def finish(
        self,
        selection: Selection,
        checks: Checks,
        permeability: Permeability,
        graph: Flow,
        k: int | None,
        seed: int,
    ) -> Clustering:
        """The last stage, on the results of the first three."""
        parts = cut(
            graph, k or (None if selection.structured or graph.patterns else 1), seed, self.cut
        )
        model = Model(selection, checks, graph.landmarks, parts.labels, parts.levels)
        return Clustering(model, permeability, graph, parts)


@dataclass(frozen=True)
class Paper:
    """The method as it was published. It treats all columns alike, and rows in any order."""

    kernel: str = "gaussian"
    landmarks: int = paper_flow.LANDMARKS

    def fit(
        self, cells: np.ndarray, k: int | None, seed: int, columns: Columns | None = None
    ) -> Clustering:
        _check_rows(len(cells), k)
        selection = paper_selection.select(cells, seed, self.kernel)
        permeability = paper_permeability.permeate(cells, selection)
        graph = paper_flow.flow(permeability, seed, self.landmarks)
        return self.finish(selection, None, permeability, graph, k, seed)

    def finish(
        self,
        selection: FeatureGraph,
        checks: None,
        permeability: Permeability,
        graph: Flow,
        k: int | None,
        seed: int,
    ) -> Clustering:
        parts = paper_cut.cut(graph, k, seed)
        model = Model(selection, checks, graph.landmarks, parts.labels, parts.levels)
        return Clustering(model, permeability, graph, parts)


Method = Robust | Paper
ROBUST = Robust()


def method_named(name: str, kernel: str = "gaussian") -> Method:
    if name == "paper":
        return Paper(kernel)
    if kernel != "gaussian":
        raise InputError(f"the {kernel} kernel belongs to the paper's method, not to {name}")
    return ROBUST


def _check_rows(rows: int, k: int | None) -> None:
    if k and k > rows > 1:
        raise InputError(f"{k} communities were asked for, but there are only {rows} rows")
