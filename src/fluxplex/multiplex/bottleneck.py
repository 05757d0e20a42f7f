"""Why λ2 is what it is: the nodes that carry the slowest mode, and the links that it strains."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fluxplex.multiplex.network import Multiplex
from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.modes import Mode


class Links(NamedTuple):
    """Every edge or arc, those that set most of λ2 first. Layers and nodes go by their places.

    Attributes:
        weight: As it was given, before the layer's rate.
        sensitivity: ∂λ2/∂weight. For an arc it can be negative.
        share: weight times sensitivity, over λ2. With the coupling's, these sum to 1, since λ2 is
            homogeneous in the weights (Euler).
    """

    layer: NDArray[np.integer]
    source: NDArray[np.integer]
    target: NDArray[np.integer]
    weight: Vector
    sensitivity: Vector
    share: Vector


@dataclass(frozen=True, eq=False)
class Bottleneck:
    """The slowest mode, read out. If λ2 is repeated, everything is a mean over its eigenspace.

    Attributes:
        shares: Each node's share of the mode, (nodes,), summing to 1.
        ranking: The nodes' places, largest share first.
        contributions: Each layer's share of λ2, (layers,). The rest is the coupling's.
        side: Marks the smaller of the two sides that the mode separates. None if λ2 is repeated,
            layers are directed, or the mode mostly tells a node's own copies apart.
    """

    shares: Vector
    ranking: NDArray[np.intp]
    links: Links
    contributions: Vector
    side: NDArray[np.bool_] | None

    @property
    def coupling_share(self) -> float:
        return round(1 - float(self.contributions.sum()), 9) + 0.0

    @property
    def crossing(self) -> NDArray[np.intp]:
        """The places among `links` of those between the two sides."""
        if self.side is None:
            return np.empty(0, np.intp)
        return np.flatnonzero(self.side[self.links.source] != self.side[self.links.target])

    def carriers(self, share: float = 0.8) -> NDArray[np.intp]:
        """The fewest nodes that carry `share` of the mode, and any that tie with the last."""
        ordered = self.shares[self.ranking]
        last = ordered[np.searchsorted(ordered.cumsum(), share)]
        return self.ranking[ordered >= last * (1 - 1e-4)]


def find_bottleneck(multiplex: Multiplex, rates: dict[str, float], mode: Mode) -> Bottleneck:
    """`mode` is that of the `multiplex` at these `rates`, and must have its bases."""
    parts = []
    for place, (name, layer) in enumerate(multiplex.layers.items()):
        arcs, is_directed = layer.tocoo(), name in multiplex.directed_layers
        once = slice(None) if is_directed else arcs.row < arcs.col
        ends = arcs.row[once], arcs.col[once]
        slope = (mode.arc_sensitivity if is_directed else mode.edge_sensitivity)(place, *ends)
        parts.append((np.full(len(slope), place), *ends, arcs.data[once], rates[name] * slope))
    layer, source, target, weight, sensitivity = map(np.concatenate, zip(*parts, strict=True))
    share = weight * sensitivity / mode.value
    order = _descending(abs(share))
    links = Links(*(x[order] for x in (layer, source, target, weight, sensitivity, share)))

    shares, side = mode.shares().sum(axis=0), None
    if mode.multiplicity == 1 and not multiplex.directed and mode.vector is not None:
        values = mode.vector.sum(axis=0) / np.maximum((mode.vector != 0).sum(axis=0), 1)
        if values @ mode.vector.sum(axis=0) > 0.5:
            flows = links.weight * np.array(list(rates.values()))[links.layer]
            side = _sweep_cut(values, links, flows / flows.max())
    contributions = np.bincount(layer, share, len(rates)).astype(float)
    return Bottleneck(shares, _descending(shares), links, contributions, side)


def _descending(values: Vector) -> NDArray[np.intp]:
    """Equal values keep their order, whatever rounding did to them."""
    return np.argsort(-(values / (values.max() or 1)).round(6), kind="stable")


def _sweep_cut(values: Vector, links: Links, flows: Vector) -> NDArray[np.bool_]:
    """The threshold on `values` with the least ratio cut (Hagen and Kahng 1992).

    It must part the node that carries most of the mode, whose value is positive, from the rest.
    A branch at the far end may be cheaper to cut off, but is not what holds that node back.
    """
    linked = np.union1d(links.source, links.target)
    size, ranks = len(linked), np.zeros(len(values), int)
    ranks[linked[np.argsort(values[linked])]] = np.arange(size)
    low, high = np.sort([ranks[links.source], ranks[links.target]], axis=0)
    cuts = (np.bincount(low, flows, size) - np.bincount(high, flows, size)).cumsum()[:-1]
    ratios = cuts / np.arange(1.0, size) / np.arange(size - 1, 0, -1)
    below = 1 + np.argmin(np.where(np.sort(values[linked])[1:] > -values.max() / 4, ratios, np.inf))
    side = np.zeros(len(values), bool)
    side[linked] = (ranks[linked] < below) == (2 * below <= size)
    return side
