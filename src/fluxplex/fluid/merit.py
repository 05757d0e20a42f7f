"""Which cut to take, and into how many parts: linear scores of the cuts' measures.

No one measure does: the cut favours islets, and the likelihood halves a large class. So terms of
them are weighed, by `merit_weights`. A score is the log odds of being the best, up to a constant.
"""

from collections.abc import Mapping

import numpy as np

from fluxplex.fluid.measures import Measures

# `agreement` is the mean ARI with the rival cuts, and `mixture` the GMM's log-likelihood.
NAMES = (*Measures._fields, "agreement", "mixture")
_MORE_IS_BETTER = ("likelihood", "mixture", "valley", "separation", "balance", "agreement")


def cut_terms(measures: np.ndarray, k: np.ndarray | int, dimension: float) -> dict[str, np.ndarray]:
    """(..., rivals) terms, from the (..., rivals, NAMES) measures of cuts into k parts.

    A shortfall is the root of the distance from the best rival. A term may count for more where
    parts are few, where the points' intrinsic dimension is low, or where much flow crosses any cut.
    """
    terms = dict(zip(NAMES, np.moveaxis(measures, -1, 0), strict=False))
    for name, term in list(terms.items()):
        better = term if name.endswith(_MORE_IS_BETTER) else -term
        terms[f"{name} shortfall"] = np.sqrt(better.max(axis=-1, keepdims=True) - better)
    overlap = np.median(terms["crossing"], axis=-1, keepdims=True)
    return _scaled(terms, {" / k": 1 / k, " / dimension": 1 / dimension, " * overlap": overlap})


def count_terms(
    measures: np.ndarray, dimension: float, nodes: int, directions: int
) -> dict[str, np.ndarray]:
    """Terms for each k from 2 to K − 1, from the (K, NAMES) measures of the best cut into each.

    "next" is what one more part would change, and "last" what the last one did. Points in up to
    three `directions` show their valleys plainly, so there each term has a weight of its own.
    """
    k, terms = np.arange(2, len(measures)), {}
    for name, curve in zip(NAMES, measures.T, strict=False):
        steps = np.diff(curve)
        terms[name], terms[f"next {name}"] = curve[1:-1], steps[1:]
        if name in ("scatter", "likelihood"):
            terms[f"last {name}"] = steps[:-1]
            terms[f"{name} elbow"] = np.log(
                (k * abs(steps[:-1]) + 0.03) / (k * abs(steps[1:]) + 0.03)
            )
    # Halves of one Gaussian are 2.7 Mahalanobis distances apart, and those of a bar 3.5.
    closest = measures[:, NAMES.index("worst_separation")]
    for distance in (3.3, 4.2, 6):
        apart = np.tanh(3 * (closest - np.log(1 + distance**2)))
        terms[f"{distance} apart"], terms[f"next {distance} apart"] = apart[1:-1], apart[2:]
    # At a resolution of 1/2, modularity finds the many classes of a rich table.
    modularity = 1 - terms["crossing"] ** 2 - terms["concentration"] / 2
    terms["modularity shortfall"] = np.sqrt(modularity.max() - modularity)
    terms["log k under modularity's"] = np.maximum(np.log(k[modularity.argmax()] / k), 0)
    terms |= {"log k": np.log(k), "two": 1.0 * (k == 2), "log nodes / k": np.log(nodes / 500) / k}
    few = directions <= 3
    return _scaled(terms, {" / k": 1 / k, " / dimension": 1 / dimension, " * few directions": few})


def score(terms: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weight * terms[name] for name, weight in weights.items()], axis=0)


def _scaled(
    terms: dict[str, np.ndarray], factors: dict[str, np.ndarray | float]
) -> dict[str, np.ndarray]:
    return terms | {
        name + by: x * factor for name, x in terms.items() for by, factor in factors.items()
    }
