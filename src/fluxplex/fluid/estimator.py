"""Fluid clustering as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from fluxplex.fluid.methods import method_named
from fluxplex.fluid.paper.kernels import KERNELS

_INPUT = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}


class FluidClustering(ClusterMixin, BaseEstimator):
    """Communities of a table's rows, by the normalised cut of a fluid diffusion graph.

    Columns need no scaling and gaps no imputing: NaN and infinite cells count as missing.

    Args:
        n_clusters: The number of communities, or "auto".
        method: "robust", or "paper" for the method as it was published.
        kernel: For "paper": "gaussian", "euclidean", "linear" or "polynomial".
        random_state: A seed, a RandomState or None.

    Attributes:
        labels_: (rows,) from 0, the largest community; -1 for a row without a usable cell.
        n_clusters_: The number of communities.
        feature_weights_: (features,) from 0 (dropped) to 1.
        cell_trust_: (rows, features) from 0 (missing or faulty) to 1.
        node_indices_: (nodes,) the rows that are the graph's nodes: all, except repeated rows,
            rows with gaps if there are few features, and those beyond a large table's sample.
        affinity_matrix_: (nodes, nodes) the symmetrised Q; sparse for "robust".
        eigenvalues_: The lowest of the normalised fluid Laplacian, ascending.

    Example:
        >>> from sklearn.datasets import load_wine
        >>> cells = load_wine().data
        >>> cells[::7, 3] = np.nan
        >>> FluidClustering().fit(cells).n_clusters_
        3
    """

    _parameter_constraints: ClassVar = {
        "n_clusters": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "method": [StrOptions({"robust", "paper"})],
        "kernel": [StrOptions(set(KERNELS))],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        method: str = "robust",
        kernel: str = "gaussian",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.kernel = kernel
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the communities of the rows of `X`. `y` is ignored."""
        self._validate_params()
        cells = validate_data(self, X, **_INPUT)
        k = None if self.n_clusters == "auto" else int(self.n_clusters)
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        fitted = method_named(self.method, self.kernel).fit(cells, k, int(seed))
        self._model = fitted.model
        self.labels_ = fitted.labels
        self.n_clusters_ = fitted.n_communities
        self.feature_weights_ = fitted.feature_weights
        self.cell_trust_ = fitted.permeability.trust
        self.node_indices_ = fitted.flow.rows
        self.affinity_matrix_ = fitted.flow.affinity
        self.eigenvalues_ = fitted.cut.eigenvalues
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The fitted community of each new row, whose cells are checked and refilled alike."""
        check_is_fitted(self)
        cells = validate_data(self, X, reset=False, **_INPUT)
        return self._model.predict(cells)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
