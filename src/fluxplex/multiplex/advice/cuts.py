"""The cuts of an undirected multiplex that a few removals would leave thinnest."""

import numpy as np
from numpy.typing import NDArray

from fluxplex.multiplex.advice.choices import existing
from fluxplex.multiplex.advice.low_modes import LowModes
from fluxplex.multiplex.advice.problem import Problem

_MODES = 8


def thin_cuts(problem: Problem, view: LowModes, count: int, most: int) -> list[NDArray[np.bool_]]:
    """One side of each of the `most` best, by row: around a node, or at a low mode's threshold.

    A cut of weight c between sides of a and b rows bounds λ2 by c (1/a + 1/b). They go by that
    bound once `count` links of average weight, but never the last, are gone.
    """
    links, size = existing(problem, range(len(problem.given))), len(view.vectors)
    ends = np.array([view.rows[links.layer, links.source], view.rows[links.layer, links.target]])
    weights = -problem.strengths(links)

    def left(weight: NDArray, number: NDArray) -> NDArray:
        return np.where(
            number > 0, weight * np.maximum(number - count, 1) / np.maximum(number, 1), np.inf
        )

    found = []
    for vector in view.vectors.T[:_MODES]:
        ranks = np.argsort(np.argsort(vector, kind="stable"))
        low, high = np.sort(ranks[ends], axis=0)
        weight, number = (
            (np.bincount(low, x, size) - np.bincount(high, x, size)).cumsum()[:-1]
            for x in (weights, None)
        )
        below = np.arange(1, size)
        bounds = left(weight, number) * (1 / below + 1 / (size - below))
        found.append((bounds.min(), ranks <= bounds.argmin()))
    nodes = np.concatenate([links.source, links.target])
    totals = (np.bincount(nodes, x, problem.n_nodes) for x in (np.tile(weights, 2), None))
    bounds = left(*totals) * problem.n_nodes / size
    for node in np.argsort(bounds, kind="stable")[:most]:
        found.append((bounds[node], np.isin(np.arange(size), view.rows[:, node])))
    return [side for _, side in sorted(found, key=lambda cut: cut[0])[:most]]
