"""Fluid clustering as a scikit-learn estimator."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from fluxplex.errors import InputError
from fluxplex.fluid.assignment import Block, fit_assigner, gathered, rows_to_label
from fluxplex.fluid.frames import coded_classes, repaired_like
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.memory import features_of
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.recipe import Recipe
from fluxplex.fluid.methods import method_named
from fluxplex.fluid.paper.kernels import KERNELS
from fluxplex.fluid.profiles import Profiles
from fluxplex.fluid.saved import SavedModel, model_file, read_model, write_model
from fluxplex.store.atomic import staged


class FluidClustering(ClusterMixin, BaseEstimator):
    """Communities of a table's rows, by the normalised cut of a fluid diffusion graph.

    Columns need no scaling and gaps no imputing: NaN and infinite cells count as missing.

    Args:
        n_clusters: The number of communities, or "auto".
        method: "robust", or "paper" for the method as it was published.
        kernel: For "paper": "gaussian", "euclidean", "linear" or "polynomial".
        missing: Further numbers or words that mark gaps. "none" turns the usual codes off.
        ignore: Columns to leave out.
        use: Text columns to cluster on, although they have many levels.
        categories: Whether text columns with few levels are features.
        window: Cluster stretches of this many rows by their summary statistics.
        random_state: A seed, a RandomState or None.

    Attributes:
        labels_: (rows,) from 0, the largest community; -1 for a row without a usable cell.
        n_clusters_: The number of communities, or of known classes.
        confidence_: (rows,) from 0 to 1.
        levels_: ``{k: labels}``, each level splitting the one before.
        stability_: ``{k: stability}``, from 0 to 1.
        profiles_: A data frame of each community's mean of each feature.
        label_next_: With known labels, the rows most worth labelling next.
        feature_weights_: (features,) from 0 (dropped) to 1.
        cell_trust_: (rows or windows, features) from 0 (missing or faulty) to 1.
        node_indices_: (landmarks,) the row or window that each node of the graph stands for.
        affinity_matrix_: (landmarks, landmarks) the symmetrised Q; sparse for "robust".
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
        "missing": ["array-like", str, Real, None],
        "ignore": ["array-like", str, None],
        "use": ["array-like", str, None],
        "categories": ["boolean"],
        "window": [Interval(Integral, 2, None, closed="left"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        method: str = "robust",
        kernel: str = "gaussian",
        missing: Sequence[str | float] | str | float | None = None,
        ignore: Sequence[str] | str | None = None,
        use: Sequence[str] | str | None = None,
        categories: bool = True,
        window: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.kernel = kernel
        self.missing = missing
        self.ignore = ignore
        self.use = use
        self.categories = categories
        self.window = window
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None, *, known: ArrayLike | None = None) -> Self:
        """Find the communities of the rows of `X`. `y` is ignored.

        Args:
            known: (rows,) the classes of a few rows, as numbers or names, and -1, None or NaN
                elsewhere. Every row then gets one of these classes.
        """
        self._validate_params()
        features = features_of(X, options := Options.of(self.get_params()))
        validate_data(self, X, skip_check_array=True)
        classes, given = (None, None) if known is None else coded_classes(known, features)
        k = None if self.n_clusters == "auto" else int(self.n_clusters)
        seed: Any = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        method = method_named(self.method, self.kernel)
        clustering = method.fit(features.cells, k, seed, features.columns())
        assigner = fit_assigner(clustering, features.cells, features.columns(), given)

        profiles = Profiles(assigner.membership.shape[1], assigner.expectation.centre)
        labels, confidence = np.empty(len(features.cells), int), np.empty(len(features.cells))
        for block in assigner.fitted_blocks(features.cells, clustering):
            labels[block.rows], confidence[block.rows] = assigner.decide(block, given)
            profiles.add(assigner.repair(block), labels[block.rows])
        settings = self.get_params() | {"clusters": k or "auto", "seed": seed}
        settings |= {"missing": list(options.missing), "window": self.window and int(self.window)}
        self._adopt(
            SavedModel.of(clustering, assigner, profiles, features.recipe, settings, classes)
        )

        self.labels_ = self._named(features.per_input(labels))
        self.confidence_ = features.per_input(confidence)
        self.levels_ = {k: features.per_input(level) for k, level in clustering.levels.items()}
        self.stability_ = clustering.stability
        self.cell_trust_ = clustering.permeability.trust
        self.node_indices_ = clustering.flow.rows
        self.affinity_matrix_ = clustering.flow.affinity
        rows = np.empty(0, int) if given is None else rows_to_label(assigner, clustering, given)
        windows = features.window_of
        self.label_next_ = rows if windows is None else windows.searchsorted(rows)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The fitted community of each new row, whose cells are checked and refilled alike."""
        features = self._features(X)
        return self._named(features.per_input(self._each(features, self._saved.assigner.predict)))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """(rows, communities) each row's shares, in the order of `profiles_.index`."""
        features = self._features(X)
        return features.per_input(self._each(features, self._saved.assigner.probabilities))

    def novelty(self, X: ArrayLike) -> np.ndarray:
        """(rows,) from 0 to 1. Above 0.5, a row is unlike those that were fitted."""
        features = self._features(X)
        return features.per_input(self._each(features, self._saved.assigner.novelty))

    def repair(self, X: ArrayLike) -> np.ndarray | pd.DataFrame:
        """A copy of `X` with its missing and distrusted cells refilled.

        With `window`, it is the table of the windows' statistics that is repaired and returned.
        """
        features = self._features(X)
        return repaired_like(X, self._each(features, self._saved.assigner.repair), features)

    def save(self, path: str | Path) -> None:
        """Write the model to this file, or into this folder, for `load_clustering`."""
        check_is_fitted(self)
        with staged(model_file(path)) as draft:
            write_model(draft, self._saved)

    def _adopt(self, saved: SavedModel) -> Self:
        self._saved, self.n_clusters_ = saved, len(saved.sizes)
        self.feature_weights_, self.eigenvalues_ = saved.feature_weights, saved.eigenvalues
        index = pd.Index(saved.classes or range(self.n_clusters_), name="community")
        self.profiles_ = pd.DataFrame(saved.profiles, index, Recipe.of(saved.recipe).names)
        return self

    def _features(self, X: Any) -> Features:
        check_is_fitted(self)
        recipe = Recipe.of(self._saved.recipe)
        shape: Any = getattr(X, "shape", ())
        is_positional = len(shape) == 2 and not hasattr(X, "columns")
        if is_positional and shape[1] not in (len(recipe.columns), len(recipe.inputs)):
            raise InputError(
                f"X has {shape[1]} features, but FluidClustering is expecting "
                f"{len(recipe.columns)} features as input"
            )
        return features_of(X, recipe=self._saved.recipe)

    def _each(self, features: Features, answer: Callable[[Block], np.ndarray]) -> np.ndarray:
        blocks = self._saved.assigner.blocks(features.cells, features.has_clock)
        return gathered(map(answer, blocks), len(features.cells))

    def _named(self, labels: np.ndarray) -> np.ndarray:
        if (classes := self._saved.classes) is None:
            return labels
        is_text = isinstance(classes[0], str)
        return np.array([*classes, None if is_text else -1], object if is_text else None)[labels]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def load_clustering(path: str | Path) -> FluidClustering:
    """The model that `FluidClustering.save` wrote, or that in the folder of a clustering.

    It answers for new rows. It lacks the attributes that describe the fitted ones, as `labels_`.
    """
    saved = read_model(path)
    keywords = {"clusters": "n_clusters", "seed": "random_state"}
    model = FluidClustering(**{keywords.get(name, name): x for name, x in saved.settings.items()})
    model._adopt(saved)
    recipe = Recipe.of(saved.recipe)
    model.n_features_in_ = len(recipe.columns)
    if recipe.is_named:
        model.feature_names_in_ = np.array([column.name for column in recipe.columns], object)
    return model
