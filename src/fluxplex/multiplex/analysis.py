"""Whether one multiplex super-diffuses, exactly."""

import math
from dataclasses import dataclass, field
from itertools import combinations, compress
from typing import Literal

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.labels import TOLERANCE, superdiffusive
from fluxplex.multiplex.network import Multiplex
from fluxplex.spectral.connectivity import (
    components,
    fiedler,
    mean_layer,
    onset_coupling,
    transition_coupling,
)

Verdict = Literal["faster", "tie", "slower", "connects", "disconnected"]

MAX_PAIRED_LAYERS = 100


@dataclass(frozen=True)
class Layer:
    """One layer by itself. `cut_off` names the nodes outside its largest component."""

    name: str
    edges: int
    components: int
    lambda2: float
    cut_off: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True)
class Outcome:
    """A multiplex's λ2 against that of its best layer.

    Attributes:
        verdict: ``faster``, ``tie`` or ``slower`` if a layer is connected. Otherwise ``connects``
            if the layers together are, and ``disconnected`` if not.
        superdiffusive: True for ``faster``, ``tie`` and ``connects``.
        index: (λ2 - best) / best, or None if no layer is connected.
    """

    lambda2: float
    verdict: Verdict
    superdiffusive: bool
    index: float | None


@dataclass(frozen=True)
class Analysis(Outcome):
    """The outcome at `coupling`, or in the strong-coupling limit if that is None.

    Attributes:
        limit: The outcome in the strong-coupling limit.
        onset_coupling: Where λ2 passes the best layer's, if the limit's verdict is ``faster``.
        transition_coupling: For two connected layers, the coupling up to which λ2 = 2w.
        components: Of the layers together; `cut_off` names the nodes outside the largest.
        pairs: The outcome for each two layers alone, up to `MAX_PAIRED_LAYERS` layers.
    """

    multiplex: Multiplex
    coupling: float | None
    layers: tuple[Layer, ...]
    limit: Outcome = field(repr=False)
    onset_coupling: float | None
    transition_coupling: float | None
    components: int
    cut_off: tuple[str, ...] = field(repr=False)
    pairs: dict[tuple[str, str], Outcome] = field(repr=False)

    @property
    def best_layer(self) -> Layer:
        return max(self.layers, key=lambda layer: layer.lambda2)


def analyze(multiplex: Multiplex, coupling: float | None = None) -> Analysis:
    """Compare the multiplex's λ2 with each layer's.

    Args:
        coupling: The weight w of the link between a node's copies in each two layers, in the
            unit of the edges' weights. None or infinity means the strong-coupling limit.

    >>> star = [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> result = analyze(Multiplex.from_layers([star, path]))
    >>> result.verdict, round(result.lambda2, 9), round(result.onset_coupling, 9)
    ('faster', 1.5, 0.5)
    """
    if coupling is not None and not coupling > 0:
        raise InputError(f"the coupling must be above 0, not {coupling:g}")
    coupling = None if coupling == math.inf else coupling
    matrices = list(multiplex.layers.values())
    layers = tuple(_layer(multiplex, name) for name in multiplex.layers)

    def outcome(chosen: tuple[Layer, ...], coupling: float | None) -> Outcome:
        gap = fiedler([multiplex.layers[layer.name] for layer in chosen], coupling)[0]
        return _judge(gap, max(layer.lambda2 for layer in chosen))

    limit = outcome(layers, None)
    whole = outcome(layers, coupling) if coupling else limit
    pairs = {
        (pair[0].name, pair[1].name): whole if pair == layers else outcome(pair, coupling)
        for pair in combinations(layers if len(layers) <= MAX_PAIRED_LAYERS else (), 2)
    }
    gaps = [layer.lambda2 for layer in layers]
    count, cut_off = _pieces(multiplex, mean_layer(matrices))
    return Analysis(
        **vars(whole),
        multiplex=multiplex,
        coupling=coupling,
        layers=layers,
        limit=limit,
        onset_coupling=onset_coupling(matrices, max(gaps)) if limit.verdict == "faster" else None,
        transition_coupling=transition_coupling(matrices) if len(gaps) == 2 and all(gaps) else None,
        components=count,
        cut_off=cut_off,
        pairs=pairs,
    )


def _layer(multiplex: Multiplex, name: str) -> Layer:
    matrix = multiplex.layers[name]
    count, cut_off = _pieces(multiplex, matrix)
    gap = fiedler([matrix])[0] if count == 1 else 0.0
    return Layer(name, matrix.nnz // 2, count, gap, cut_off)


def _pieces(multiplex: Multiplex, adjacency: sparse.csr_array) -> tuple[int, tuple[str, ...]]:
    labels = components(adjacency)
    sizes = np.bincount(labels)
    return len(sizes), tuple(compress(multiplex.nodes, (labels != sizes.argmax()).tolist()))


def _judge(gap: float, best: float) -> Outcome:
    wins = bool(superdiffusive([best, gap]))
    if not best:
        return Outcome(gap, "connects" if wins else "disconnected", wins, None)
    index = (gap - best) / best
    if wins and index <= TOLERANCE:
        return Outcome(gap, "tie", wins, 0.0)
    return Outcome(gap, "faster" if wins else "slower", wins, index)
