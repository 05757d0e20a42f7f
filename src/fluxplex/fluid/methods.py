"""The two methods, each as the same four stages."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.fluid import paper
from fluxplex.fluid.cut import Cut, cut, elect
from fluxplex.fluid.flow import Flow, flow, place
from fluxplex.fluid.permeability import Permeability, permeate, permeate_new
from fluxplex.fluid.selection import Selection, select
from fluxplex.fluid.threads import serial_libraries

MAX_FEATURES = 5000  # several matrices are features x features


class Clustering(NamedTuple):
    """The four stages' results for one table."""

    selection: Selection | paper.FeatureGraph
    permeability: Permeability
    flow: Flow
    cut: Cut

    @property
    def labels(self) -> np.ndarray:
        """(rows,) from 0, the largest community; -1 for a row without a usable cell."""
        return elect(self.flow.votes, self.cut.labels)

    @property
    def n_communities(self) -> int:
        return int(self.cut.labels.max()) + 1

    @property
    def feature_weights(self) -> np.ndarray:
        """(n,) the w_l of K; for the paper's binary K, the share of rows that select each."""
        if isinstance(self.selection, Selection):
            return self.selection.weights
        return self.permeability.trust.mean(axis=0, dtype=float)


class Method(NamedTuple):
    """The stages in their order, and the two steps that take new rows to the fitted graph."""

    select: Callable[[np.ndarray, int], Any]
    permeate: Callable[[np.ndarray, Any, int], Permeability]
    flow: Callable[[Permeability, Any, int], Flow]
    cut: Callable[[Flow, Any, int | None, int], Cut]
    permeate_new: Callable[[np.ndarray, Any, Permeability], Permeability]
    place: Callable[[Permeability, Permeability, Flow], sparse.csr_array]

    def fit(self, cells: np.ndarray, k: int | None, seed: int) -> Clustering:
        check_size(cells.shape, k)
        selection = self.select(cells, seed)
        permeability = self.permeate(cells, selection, seed)
        graph = self.flow(permeability, selection, seed)
        return Clustering(selection, permeability, graph, self.cut(graph, selection, k, seed))

    def changing(self, **steps: Callable) -> "Method":
        return _repeatable(*self._replace(**steps))

    def predict(self, cells: np.ndarray, fitted: Clustering) -> np.ndarray:
        new = self.permeate_new(cells, fitted.selection, fitted.permeability)
        return elect(self.place(new, fitted.permeability, fitted.flow), fitted.cut.labels)


def _repeatable(*steps: Any) -> Method:
    """A method whose results do not depend on the number of threads."""
    return Method(*(serial_libraries()(step) for step in steps))


ROBUST = _repeatable(select, permeate, flow, cut, permeate_new, place)


def method_named(name: str, kernel: str = "gaussian") -> Method:
    if name == "paper":
        own = partial(paper.select, kernel=kernel)
        return _repeatable(
            own, paper.permeate, paper.flow, paper.cut, paper.permeate_new, paper.place
        )
    if kernel != "gaussian":
        raise InputError(f"the {kernel} kernel belongs to the paper's method, not to {name}")
    return ROBUST


def check_size(shape: tuple[int, ...], k: int | None = None) -> None:
    rows, features = shape
    if rows < 2:
        raise InputError("1 sample is too few to cluster")
    if features > MAX_FEATURES:
        raise InputError(f"{features:,} features are more than the limit of {MAX_FEATURES:,}")
    if k and k > rows:
        raise InputError(f"{k} communities were asked for, but there are only {rows} rows")
