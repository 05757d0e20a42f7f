"""Many ways to cut one graph. Each is right for some kind of table, and fails on another."""

from collections.abc import Collection

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fluxplex.fluid import trees
from fluxplex.fluid.layout import graph_layout
from fluxplex.fluid.measures import Gauge
from fluxplex.fluid.mixture import Mixture
from fluxplex.fluid.neighbours import links, nearest

FRAGMENTS = 200  # at least, that a linkage starts from
NEIGHBOURS = 10  # for the spanning trees and the densities

# The cohesion and the steps of EM, and the cuts that it starts from.
REFINEMENTS = (
    (2, 8, ("layout ward", "points paris")),
    (0, 15, ("points ward", "layout ward", "layout paris")),
)


class Proposals:
    """Trees over the nodes of one graph, which give cuts into up to `most` parts.

    Args:
        points: (nodes, directions), where distance is the graph's.
        kinds: Which of "layout", "spanning tree", "spectral" and "mixture" to use.

    Attributes:
        pieces: How many the graph of three neighbours falls into.
    """

    def __init__(
        self,
        affinity: sparse.csr_array,
        points: np.ndarray,
        most: int,
        seed: int,
        kinds: Collection[str],
    ) -> None:
        self._affinity, self._kinds, self._spaces = affinity, kinds, {"points": points}
        self._least = max(FRAGMENTS, most + most // 4)
        count = min(NEIGHBOURS, max(2, len(points) // 4))
        found, distances = (x[:, 1:] for x in nearest(points, points, count + 1))
        closest = links(found[:, :3], 1 + distances[:, :3], len(points))
        self.pieces = connected_components(closest, directed=False)[0]
        self.gauge = Gauge(affinity, points, found, distances)
        self.mixture = Mixture(points, affinity)
        self.trees = self._agglomerate("points", "paris", "cosine", "ward", "average")
        if "layout" in kinds:
            self._spaces["layout"] = graph_layout(affinity, points, 4, seed)
            self.trees |= self._agglomerate("layout", "paris", "ward")
        if "spanning tree" in kinds:
            edges = trees.spanning_tree(points, found, distances)
            self.trees |= {f"genie {gini}": trees.genie(edges, gini) for gini in (0.1, 0.3)}
            # By HDBSCAN's mutual reachability, which scattered rows do not bridge.
            core = distances[:, min(4, count - 1)]
            reach = np.maximum(distances, np.maximum(core[:, None], core[found])) + 0.01 * distances
            self.trees["genie 0.5"] = trees.genie(trees.spanning_tree(points, found, reach), 0.5)

    def cuts(self, k: int, eigenvectors: np.ndarray) -> np.ndarray:
        """(cuts, nodes) into k parts: the trees' in their order, the relaxed cut, refined ones."""
        found = dict(self.trees)
        if "spectral" in self._kinds and k <= eigenvectors.shape[1]:  # the rows of J in eq. 22
            rows = eigenvectors[:, :k].astype("f4")
            self._spaces["spectral"] = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-30)
            found |= self._agglomerate("spectral", "ward")
        cuts = {name: tree.cuts(np.array([k]))[0] for name, tree in found.items()}
        for space, points in self._spaces.items():
            if (name := f"{space} ward") in cuts:
                cuts[name] = k_means(points, cuts[name])
        proposed = list(cuts.values())
        for cohesion, steps, names in REFINEMENTS if "mixture" in self._kinds else ():
            starts = np.array([cuts[name] for name in names if name in cuts])
            proposed += list(self.mixture.refine(starts, cohesion, steps))
        return np.array(proposed)

    def _agglomerate(self, space: str, *linkages: str) -> dict[str, trees.Tree]:
        points = self._spaces[space]
        parts = trees.fragments(points, self._least, 3 * self._least // 2)
        found = trees.agglomerate(parts, points, self._affinity, linkages)
        return {f"{space} {name}": tree for name, tree in zip(linkages, found, strict=True)}


def k_means(points: np.ndarray, labels: np.ndarray, steps: int = 10) -> np.ndarray:
    """Lloyd's steps from the given labels, for as long as no part would vanish."""
    for _ in range(steps):
        centres = trees.part_means(points, labels)
        moved = (np.vecdot(centres, centres) - 2 * points @ centres.T).argmin(axis=1)
        if (moved == labels).all() or not np.bincount(moved, minlength=len(centres)).all():
            break
        labels = moved.astype(np.int32)
    return labels
