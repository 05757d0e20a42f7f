"""What `improve` found."""

from dataclasses import dataclass, field
from typing import Literal

from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.verdict import Verdict
from fluxplex.spectral.coupling import Coupling

Goal = Literal["add", "remove", "until_faster"]


@dataclass(frozen=True)
class Change:
    """A link, and the multiplex's λ2 once it and those before it are applied."""

    source: str
    target: str
    layer: str
    weight: float
    lambda2: float


@dataclass(frozen=True)
class Bridge:
    """A link whose loss disconnects the multiplex, with the number it cuts off and a few names."""

    source: str
    target: str
    layer: str
    weight: float
    cut_off: int
    nodes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Advice:
    """Links to add or remove, and λ2 `before` and `after` them.

    Attributes:
        best_layer_before, best_layer_after: The best layer's name and its λ2.
        bridges: For removals, the links that are set apart, those that cut off most first.
        notes: Why there are fewer links than were asked for, and what was left out.
        original, multiplex: The multiplex as it was, and with the links applied.
    """

    goal: Goal
    before: float
    after: float
    verdict_before: Verdict
    verdict_after: Verdict
    links: tuple[Change, ...]
    best_layer_before: tuple[str, float]
    best_layer_after: tuple[str, float]
    bridges: tuple[Bridge, ...] = field(repr=False)
    notes: tuple[str, ...]
    original: Multiplex = field(repr=False)
    multiplex: Multiplex = field(repr=False)
    coupling: Coupling = field(repr=False)
    rates: dict[str, float] = field(repr=False)
