"""What each figure shows, as small records with their captions. None of this draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

NAMED_COMMUNITIES = 30


class View(NamedTuple):
    """Some rows in two dimensions that stand for all features."""

    places: np.ndarray  # (rows, 2)
    labels: np.ndarray
    axis: str


class Rows(NamedTuple):
    """A sample of the rows in the two features that part the communities best."""

    values: np.ndarray  # (rows, 2)
    labels: np.ndarray
    axes: Sequence[str]
    names: Sequence[str]  # of the communities
    noun: str
    n_features: int
    view: View | None
    times: np.ndarray | None  # of a log, each row's place in it

    @property
    def caption(self) -> str:
        across, up = self.axes
        return (
            f"Each mark is a {self.noun}, coloured by its community. The first panel shows "
            f"{across!r} and {up!r}, as repaired, in their own units."
            + " In the second, marks that lie close are alike in all features." * bool(self.view)
            + " The lowest follows the log in time." * (self.times is not None)
        )


class Spectra(NamedTuple):
    means: np.ndarray  # (communities, bands)
    bands: Sequence[str]
    names: Sequence[str]

    @property
    def caption(self) -> str:
        return "Each line is a community's mean spectrum, in the bands' own units."


class HeatMap(NamedTuple):
    """The profiles in the most telling features."""

    means: np.ndarray  # (features, communities)
    z_scores: np.ndarray
    features: Sequence[str]
    names: Sequence[str]

    @property
    def is_written(self) -> bool:
        return self.means.size <= 100 and len(self.names) <= 8

    @property
    def caption(self) -> str:
        return (
            "Each community's mean of the most telling features: red is above the mean of all "
            "rows, and blue below it. profiles.csv has them all."
            + " The numbers are the means, in the features' own units."
            * self.is_written
        )


class Map(NamedTuple):
    """`overview` holds labels, confidence (-1 if novel) and three bands; NaN is no data."""

    overview: np.ndarray  # (5, lines, columns)
    step: int  # it holds every so many lines and columns
    bands: Sequence[str]
    names: Sequence[str]

    @property
    def caption(self) -> str:
        return (
            f"The scene with {', '.join(self.bands)} as red, green and blue; each pixel's "
            "community; and how sure that is, from 0 to 1. Red pixels are novel, and white "
            "ones have no data."
        )


class Workings(NamedTuple):
    k: int
    stability: dict[int, float]
    eigenvalues: np.ndarray
    pooled: np.ndarray  # Q in community order, averaged over blocks of landmarks
    n_landmarks: int
    features: Sequence[str]
    weights: np.ndarray
    doubted: np.ndarray  # each feature's share of missing or distrusted cells

    @property
    def caption(self) -> str:
        return (
            "How the communities were found. Stability is how far other ways to cut the graph "
            "agree with a level. A gap in the spectrum after k, and dark blocks in Q, mean that "
            "little fluid passes between communities. Below is each feature's weight."
        )


Picture = Rows | Spectra | HeatMap | Map | Workings
