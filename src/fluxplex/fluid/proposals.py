"""Several cuts of one graph, and the choice among them.

The relaxed cut alone spends its parts on islets, splits a dominant class and misplaces the border
between classes that touch. Each other proposal mends one of these, and fails somewhere else.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse, special

from fluxplex.fluid.flow import Flow
from fluxplex.fluid.layout import graph_layout
from fluxplex.fluid.mixture import Mixture
from fluxplex.fluid.partition import (
    flows_between,
    join_by_distance,
    join_by_flow,
    k_means,
    leakage,
    modularity_gain,
    spectral_parts,
)

LAYOUTS = 3  # they agree where the classes are real, and then outvote the rest
BORDER_WEIGHT = 0.75
BORDER_FLOOR = 0.001  # borders that less of the flow crosses are all as good
SIZE_WEIGHT = 1.6
SHARPNESS = 10


def layout_cuts(flow: Flow, k: int, seed: int) -> Iterator[np.ndarray]:
    """Cuts into parts of like size."""
    rng = np.random.default_rng(seed)
    for _ in range(LAYOUTS):
        yield k_means(graph_layout(flow.affinity, flow.landmarks.points, 4, rng), k, seed)


def joined_cuts(flow: Flow, eigenvectors: np.ndarray, k: int, seed: int) -> Iterator[np.ndarray]:
    """Cuts that keep a dominant class whole: a part for each eigenvector, then joined."""
    parts = spectral_parts(eigenvectors, eigenvectors.shape[1], seed)
    yield join_by_flow(flow.affinity, parts, k, leakage)
    yield join_by_flow(flow.affinity, parts, k, modularity_gain)
    yield join_by_distance(flow.landmarks.points, parts, k)


def merit(labels: np.ndarray, affinity: sparse.csr_array, mixture: Mixture) -> float:
    """Likelihood, less two prices.

    One is for the border that most flow crosses, which may halve a class. A few outliers have a
    narrow border too, so the other is for tiny parts, and is highest where there are few to spend.
    """
    widest = np.triu(flows_between(affinity, labels), 1).max()
    shares = np.bincount(labels) / len(labels)
    return (
        mixture.log_likelihood(labels)
        - BORDER_WEIGHT * np.log(widest + BORDER_FLOOR)
        + SIZE_WEIGHT / len(shares) * np.log(shares).mean()
    )


def most_agreed(cuts: list[np.ndarray], merits: np.ndarray) -> np.ndarray:
    """The cut that agrees best with all, each of which counts by its merit.

    That is the best one if it stands out, and a safe one among several that score alike.
    """
    agreement = np.array([[_agreement(first, second) for first in cuts] for second in cuts])
    return cuts[np.argmax(agreement @ special.softmax(SHARPNESS * merits))]


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index. scikit-learn's checks of its input would take a third of a fit."""
    both, one, other = (
        (np.bincount(labels) ** 2).sum() - len(labels)
        for labels in (first * (second.max() + 1) + second, first, second)
    )
    chance = one / len(first) * other / (len(first) - 1)
    return (both - chance) / ((one + other) / 2 - chance + 1e-9)
