"""Whether one multiplex super-diffuses, exactly, and all that follows from that question."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import combinations
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.bottleneck import Bottleneck, find_bottleneck
from fluxplex.multiplex.chance.null_model import NullTest, check_null, null_test
from fluxplex.multiplex.core import common_components
from fluxplex.multiplex.layers import Layer, Pieces, layer_of, pieces_of
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.verdict import Outcome, judge, outcome_of
from fluxplex.progress import progress_bar
from fluxplex.spectral import modes, undirected
from fluxplex.spectral.connectivity import Layers, components, sum_of
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.laplacian import supra_matrix
from fluxplex.spectral.peak import Scan, directed_transition, scan

MAX_PAIRED_LAYERS, MAX_PAIRED_ROWS = 100, 500_000  # each set of layers costs a solve

T = TypeVar("T")


def _optional(what: str) -> Callable[[Callable[["Analysis"], T]], "cached_property[T | None]"]:
    """A result that is solved when first asked for, and whose refusal does not cost the verdict."""

    def decorate(solve: Callable[["Analysis"], T]) -> "cached_property[T | None]":
        @wraps(solve)
        def attempt(self: "Analysis") -> T | None:
            try:
                return solve(self)
            except InputError as error:
                self.omitted[what] = str(error)
                return None

        return cached_property(attempt)

    return decorate


@dataclass(frozen=True, eq=False)
class Analysis(Outcome):
    """The outcome for `multiplex` with its layers joined by `links`.

    `analyze` solves the fields. Each property is solved when it is first read.

    Attributes:
        sweep: The outcome at each coupling that was asked for.
        null_test: λ2 and the verdict against chance, if draws were asked for.
        omitted: Why each property that the solver refused is None.
    """

    multiplex: Multiplex
    links: Coupling
    layers: tuple[Layer, ...]
    sweep: dict[float, Outcome] = field(repr=False)
    null_test: NullTest | None
    omitted: dict[str, str] = field(repr=False, default_factory=dict)

    @property
    def coupling(self) -> float | None:
        """The strength w, or None in the strong-coupling limit."""
        return None if self.links.is_limit else self.links.strength

    @property
    def directed(self) -> bool:
        return self.multiplex.directed

    @property
    def rates(self) -> dict[str, float]:
        return {layer.name: layer.rate for layer in self.layers}

    @property
    def best_layer(self) -> Layer:
        return max(self.layers, key=lambda layer: layer.lambda2)

    @cached_property
    def matrices(self) -> Layers:
        """The layers' adjacency matrices, times their rates."""
        return list(self.multiplex.scaled(self.rates).layers.values())

    # ---- Over all couplings

    def at(self, coupling: float | None) -> Outcome:
        """The outcome at another strength."""
        return judge(modes.lambda2(self.matrices, self.links.at(coupling)), self.best_layer.lambda2)

    @cached_property
    def limit(self) -> Outcome:
        """The outcome in the strong-coupling limit."""
        return self.at(None) if self.coupling else judge(self.lambda2, self.best_layer.lambda2)

    @_optional("the fastest coupling and the onset")
    def scan(self) -> Scan | None:
        """For directed layers that are connected together, λ2 at many couplings."""
        if not (self.directed and self.lambda2):
            return None
        marks = self.limit.lambda2, self.best_layer.lambda2
        with progress_bar("scanning couplings", 0, "solve", leave=False) as bar:
            return scan(self.matrices, self.links, *marks, tick=bar.update)

    @property
    def best_coupling(self) -> float | None:
        """The finite coupling at which λ2 peaks above its limit, which takes direction."""
        return self.scan.peak if self.scan else None

    @property
    def best_lambda2(self) -> float | None:
        """λ2 at `best_coupling`, or else its limit. None if the peak could not be searched for."""
        if self.directed and self.lambda2:
            return self.scan.highest if self.scan else None
        return self.limit.lambda2

    @_optional("the onset")
    def faster_couplings(self) -> tuple[tuple[float, float], ...]:
        """The ranges of couplings whose verdict is ``faster``. The last may end at infinity."""
        if self.directed:
            return self.scan.above if self.scan else ()
        if self.limit.verdict != "faster":
            return ()
        onset = undirected.onset_coupling(self.matrices, self.links, self.best_layer.lambda2)
        return ((onset, np.inf),)

    @property
    def onset_coupling(self) -> float | None:
        """Where λ2 first passes the best layer's."""
        return self.faster_couplings[0][0] if self.faster_couplings else None

    @_optional("the structural transition")
    def transition_coupling(self) -> float | None:
        """Up to here the slowest mode only tells the layers apart, and λ2 is proportional to w."""
        if not (self.lambda2 and self.links.present(self.matrices).all()):
            return None
        if self.links.topology == "all" and not all(layer.lambda2 for layer in self.layers):
            return None
        if self.directed:
            return directed_transition(self.matrices, self.links, self.scan) if self.scan else None
        return undirected.transition_coupling(self.matrices, self.links)

    # ---- Parts of the multiplex

    @cached_property
    def _together(self) -> Pieces:
        return pieces_of(self.multiplex, sum_of(self.matrices), self.links.copies)

    @property
    def components(self) -> int:
        """Of the layers together; with direction, those that no arc leaves."""
        return self._together.closed

    @property
    def cut_off(self) -> tuple[str, ...]:
        """The nodes in all `components` but the largest."""
        return self._together.cut_off

    @property
    def traps(self) -> tuple[str, ...]:
        """The nodes in which a directed flow ends, unless that is all of them."""
        return self._together.traps

    @cached_property
    def largest_size(self) -> int:
        """How many nodes `Multiplex.largest` keeps; 0 if no two reach each other."""
        size = int(np.bincount(components(sum_of(self.matrices))).max())
        return size if size > 1 else 0

    @cached_property
    def core_size(self) -> int:
        """How many nodes `Multiplex.core` keeps; 0 if there is no core."""
        size = int(np.bincount(common_components(self.matrices)).max())
        return size if size > 1 else 0

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Outcome]:
        """The outcome for each two layers alone."""
        count = len(self.layers)
        if not self._affords("pairs of layers", count * (count - 1) // 2, 2):
            return {}
        return {
            (self.layers[a].name, self.layers[b].name): outcome
            for a, b in combinations(range(count), 2)
            if (outcome := self._among([a, b]))
        }

    @cached_property
    def without(self) -> dict[str, Outcome]:
        """The outcome when each layer in turn is left out."""
        count, found = len(self.layers), {}
        if not self._affords("the multiplex without each layer", count, count - 1):
            return {}
        for place, layer in enumerate(self.layers):
            rest = [other for other in range(count) if other != place]
            names = self.layers[rest[0]].name, self.layers[rest[-1]].name
            if outcome := self.pairs.get(names) if count == 3 else self._among(rest):
                found[layer.name] = outcome
        return found

    def _affords(self, what: str, sets: int, layers: int) -> bool:
        """Whether that many `sets` of `layers` are solved. If not, `omitted` says why."""
        rows = sets * len(self.multiplex.nodes) * (layers if self.coupling else 1)
        if len(self.layers) > MAX_PAIRED_LAYERS:
            limit = f"{MAX_PAIRED_LAYERS} layers"
        elif self.directed and len(self.layers) > 2 and rows > MAX_PAIRED_ROWS:
            limit = f"{MAX_PAIRED_ROWS:,} directed rows in all"
        else:
            return True
        self.omitted[what] = f"past the limit of {limit}; pick some with --layers"
        return False

    def _among(self, places: list[int]) -> Outcome | None:
        best = max(self.layers[place].lambda2 for place in places)
        if len(places) in (1, len(self.layers)):
            return judge(best if len(places) == 1 else self.lambda2, best)
        try:
            return judge(modes.lambda2([self.matrices[x] for x in places], self.links), best)
        except InputError as error:
            self.omitted["some sets of layers"] = str(error)
            return None

    # ---- Questions near the one asked

    @_optional("the answer with present copies")
    def present(self) -> "Analysis | None":
        """The analysis with ``copies="present"``, if this one fills in nodes that layers lack."""
        size = len(self.multiplex.nodes)
        if self.links.copies == "present" or all(layer.nodes == size for layer in self.layers):
            return None
        return analyze(
            self.multiplex,
            self.coupling,
            topology=self.links.topology,
            copies="present",
            rates=self.rates,
        )

    @_optional("the other reading of direction")
    def other_reading(self) -> Outcome | None:
        """The outcome with direction ignored if it was honoured, or the reverse; or None."""
        if not self.multiplex.other_reading:
            return None
        other = self.multiplex.other_reading()
        if other.directed == self.directed:
            return None
        return outcome_of(list(other.scaled(self.rates).layers.values()), self.links)

    # ---- The slowest mode

    @_optional("the slowest mode")
    def mode(self) -> modes.Mode | None:
        """λ2's eigenspace, if λ2 is above 0."""
        return modes.slowest_mode(self.matrices, self.links) if self.lambda2 else None

    @property
    def fiedler_vector(self) -> NDArray | None:
        """A unit eigenvector of λ2 > 0, (layers, nodes), 0 at absent copies."""
        return self.mode.vector if self.mode else None

    @_optional("the bottleneck")
    def bottleneck(self) -> Bottleneck | None:
        """The nodes and links that set λ2, if it is above 0."""
        if not self.mode:
            return None
        if not len(self.mode.right):
            raise InputError(_no_basis(self.mode))
        return find_bottleneck(self.multiplex, self.rates, self.mode)

    def eigenvalues(self, count: int = 6) -> NDArray:
        """The `count` lowest, from 0 on. With direction they are complex, and go by real part."""
        return modes.lowest_eigenvalues(self.matrices, self.links, count)

    def supra_laplacian(self, coupling: float | None = None) -> sparse.csr_array:
        """The matrix at `coupling`, or at this analysis's own.

        Its rows are the copies that exist, layer by layer. In the limit they are the nodes, and the
        matrix is the sum of the layers' Laplacians, each row over the node's number of copies.
        """
        matrix, mass, _ = supra_matrix(self.matrices, self.links.at(coupling or self.coupling))
        return (matrix / mass[:, None]).tocsr()


def analyze(
    multiplex: Multiplex,
    coupling: float | None = None,
    *,
    topology: str = "all",
    copies: str = "all",
    rates: Mapping[str, float] | str | None = None,
    sweep: Iterable[float] | str | None = None,
    null_draws: int | None = None,
    null_model: str = "degrees",
    seed: int = 0,
    threads: int | None = None,
) -> Analysis:
    """Compare the multiplex's λ2 with each layer's.

    Args:
        coupling: The weight w of a link between two copies of a node, in the unit of the edges'
            weights. None or infinity means the strong-coupling limit.
        topology: Which copies are linked: ``all``, or a ``chain`` or ``ring`` in the layers' order.
        copies: Whether a node is in ``all`` layers, or only in those where it is ``present``.
        rates: By layer, a factor on its Laplacian, alone and in the multiplex.
        sweep: More couplings to solve exactly.
        null_draws: Compare with this many random multiplexes, drawn from `seed`.
        null_model: They keep each layer's ``degrees``, or shuffle its nodes' ``labels``.
        threads: The cores that the draws use, by default all.

    >>> star = [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> result = analyze(Multiplex.from_layers([star, path]))
    >>> result.verdict, round(result.lambda2, 9), round(result.onset_coupling, 9)
    ('faster', 1.5, 0.5)
    """
    links = Coupling(topology=topology, copies=copies).at(coupling)
    swept = [links.at(strength) for strength in _strengths(sweep)]
    check_null(1 if null_draws is None else null_draws, null_model, seed)
    factors = multiplex.rates(rates)
    matrices = list(multiplex.scaled(factors).layers.values())
    layers = tuple(
        layer_of(multiplex, name, matrix, factors[name], copies)
        for name, matrix in zip(multiplex.layers, matrices, strict=True)
    )
    best = max(layer.lambda2 for layer in layers)
    outcome, chance = judge(modes.lambda2(matrices, links), best), None
    if null_draws:
        chance = null_test(matrices, links, outcome, null_draws, null_model, seed, threads)
    return Analysis(
        **vars(outcome),
        multiplex=multiplex,
        links=links,
        layers=layers,
        sweep={x.strength: judge(modes.lambda2(matrices, x), best) for x in swept},
        null_test=chance,
    )


def _strengths(sweep: Iterable[float] | str | None) -> list[float]:
    try:
        given = sweep.split(",") if isinstance(sweep, str) else () if sweep is None else sweep
        strengths = [float(strength) for strength in given]
    except (TypeError, ValueError):
        strengths = [np.nan]
    if not all(0 < strength < np.inf for strength in strengths):
        raise InputError(f"sweep needs finite couplings above 0, as in 0.1,1,10, not {sweep!r}")
    return strengths


def _no_basis(mode: modes.Mode) -> str:
    if mode.multiplicity >= modes.MAX_VECTORS:
        return f"λ2 is repeated {mode.multiplicity:,} times or more, so no one place sets it"
    if mode.multiplicity > 1:
        return "several modes merge at λ2, so it has no derivative by a link's weight"
    return "the slowest mode spans more orders of magnitude than floats hold"
