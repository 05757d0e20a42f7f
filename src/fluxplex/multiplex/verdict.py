"""A multiplex's λ2 against its best layer's."""

from dataclasses import dataclass
from typing import Literal

from fluxplex.multiplex.labels import TOLERANCE, superdiffusive
from fluxplex.spectral.connectivity import Layers
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.modes import lambda2, layer_lambda2

Verdict = Literal["faster", "tie", "slower", "connects", "disconnected"]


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


def judge(gap: float, best: float) -> Outcome:
    """The outcome for a multiplex whose λ2 is `gap`, and whose best layer's is `best`."""
    wins = bool(superdiffusive([best, gap]))
    if not best:
        return Outcome(gap, "connects" if wins else "disconnected", wins, None)
    index = (gap - best) / best
    if wins and index <= TOLERANCE:
        return Outcome(gap, "tie", wins, 0.0)
    return Outcome(gap, "faster" if wins else "slower", wins, index)


def outcome_of(layers: Layers, coupling: Coupling) -> Outcome:
    """The outcome alone, for layers that their rates have been applied to."""
    best = max(layer_lambda2(layer, coupling.copies) for layer in layers)
    return judge(lambda2(layers, coupling), best)
