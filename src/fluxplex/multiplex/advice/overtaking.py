"""Find few links that make a multiplex faster than its best layer.

A link speeds its own layer too, which may raise the bar. So links are chosen for the multiplex's
λ2 among those that keep their layer under a ceiling, and judged by the ratio of the two.
"""

from collections.abc import Callable

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.advice.choices import Choices
from fluxplex.multiplex.advice.large_modes import ModeTracker
from fluxplex.multiplex.advice.low_modes import LowModes, all_modes, descending
from fluxplex.multiplex.advice.problem import Link, Links, Options, Problem
from fluxplex.multiplex.advice.search import BUDGET, EXACT, Search, View
from fluxplex.multiplex.labels import TOLERANCE
from fluxplex.spectral.laplacian import Vector

MAX_LINKS = 300
_CEILINGS = (1, 1.1, 1.5, np.inf)  # over the best layer's λ2 at the start
_BUILDING = 20 * BUDGET  # the work after which the search gives up
_SHORTLIST = 100_000  # options times modes whose new ratio is solved for


class Overtaking(Search):
    """A search whose score is λ2 over the best layer's."""

    goal = 1 + 100 * TOLERANCE

    def __init__(self, problem: Problem, choices: Choices, tick: Callable[[], object]) -> None:
        super().__init__(problem, choices, tick)
        self.ceiling, self.width = np.inf, int(np.clip(BUDGET / 60 / self.trial, 1, 300))
        self._trackers = [ModeTracker(problem, layer) for layer in range(len(problem.base))]
        self._gaps: dict[tuple[int, frozenset[Link]], float] = {}
        self._modes: dict[int, tuple[tuple[Link, ...], LowModes | None]] = {}

    def fewest(self, joining: Links) -> list[Link] | None:
        """The smallest set found that starts from the `joining` links, or None."""
        self.fixed, bar = len(joining), self.layer_gaps(joining).max()
        floor, best, best_ceiling = len(joining) + self.lower_bound(joining), None, np.inf
        for factor in _CEILINGS:
            self.ceiling, most = bar * factor, len(best) - 1 if best else MAX_LINKS
            is_worth = most >= floor and self.spent < (2 * BUDGET if best else _BUILDING)
            if is_worth and (links := self._until_faster(joining, most)):
                best, best_ceiling = links, self.ceiling
        self.ceiling, self.limit = best_ceiling, self.spent + BUDGET
        while best and len(best) > floor and self.spent < self.limit:
            shorter = [best[:place] + best[place + 1 :] for place in range(self.fixed, len(best))]
            links = max(shorter[-max(1, int(BUDGET / 20 / self.trial)) :], key=self.score)
            if not self._is_faster(links := self.perturbed(self.exchanged(links))):
                break
            best = links
        return best

    def lower_bound(self, links: Links) -> int:
        """A link lifts at most one eigenvalue past the best layer's λ2, which never falls."""
        view = self.view(tuple(links))
        if not (self.is_dense and isinstance(view, LowModes) and self.problem.present.all()):
            return 1
        return max(1, int((view.values <= self.layer_gaps(links).max()).sum()))

    def _until_faster(self, joining: Links, most: int) -> list[Link] | None:
        links = list(joining)
        while len(links) < most and self.spent < _BUILDING:
            last, bound = self.choose(links, EXACT) or (None, 0)
            if last and bound > self.goal and self._is_faster([*links, last]):
                return [*links, last]
            if not (found := self.choose(links, 0.7)):
                break
            links.append(found[0])
        return None

    def _is_faster(self, links: Links) -> bool:
        try:
            is_likely = self.score(links) >= self.goal
            return (
                is_likely
                and self.problem.gap(links) > self.goal * self.problem.layer_gaps(links).max()
            )
        except InputError:
            return False

    def layer_gaps(self, links: Links) -> Vector:
        gaps = []
        for layer in range(len(self.problem.base)):
            key = layer, frozenset(link for link in links if link.layer == layer)
            if key not in self._gaps:
                self.spent += self.trial
                is_quick = self.is_dense and key[1]
                self._gaps[key] = (self.quick_gap if is_quick else self.problem.gap)(links, layer)
            gaps.append(self._gaps[key])
        return np.array(gaps)

    def score(self, links: Links) -> float:
        try:
            bar = self.layer_gaps(links).max()
        except InputError:
            return -np.inf
        return super().score(links) / bar if bar else -np.inf

    def options(self, links: Links, view: View, focus: float) -> Options:
        """For a soft choice, those that keep their layer under the ceiling, if any do."""
        options = super().options(links, view, focus)
        if focus == EXACT or self.ceiling == np.inf:
            return options
        gaps, is_low = self.layer_gaps(links), np.ones(options.size, bool)
        ceiling = max(self.ceiling, gaps.max()) * (1 + TOLERANCE)
        for layer in np.unique(options.layer):
            rows = options.layer == layer
            if own := self._layer_modes(links, layer):
                is_low[rows] = ~own.passes(options.take(rows), ceiling)
            else:
                is_low[rows] = gaps[layer] < 0.99 * ceiling
        return options.take(is_low) if is_low.any() else options

    def best(self, links: Links, view: View, options: Options) -> tuple[int, float]:
        if not isinstance(view, LowModes):
            return self.best_tried(links, view, options)
        gaps, gains, best = self.layer_gaps(links), view.gains(options, 0.9), (0, -np.inf)
        layers = np.unique(options.layer)
        for layer in layers:
            rows = np.flatnonzero(options.layer == layer)
            rows = rows[
                descending(gains[rows], max(20, _SHORTLIST // len(view.values) // len(layers)))
            ]
            own = self._layer_modes(links, layer)
            bar = np.maximum(gaps.max(), own.after(options.take(rows)) if own else 0)
            ratios = view.after(options.take(rows)) / np.maximum(bar, 1e-300)
            if ratios[place := descending(ratios, 1)[0]] > best[1] * (1 + TOLERANCE):
                best = int(rows[place]), float(ratios[place])
        return best

    def _layer_modes(self, links: Links, layer: int) -> LowModes | None:
        """None where they are not to be had: with direction, or for a large layer in pieces."""
        own = tuple(link for link in links if link.layer == layer)
        if self.is_directed or self.problem.present[layer].sum() < 3:
            return None
        if self._modes.get(layer, (None,))[0] != own:
            modes: LowModes | None
            if self.is_dense or self.problem.present[layer].sum() < 200:
                modes = all_modes(self.problem, self.problem.operator(own, layer))
            else:
                modes = self._trackers[layer].modes(own) if self.problem.gap(own, layer) else None
            self._modes[layer] = own, modes
            self.spent += self.step / 2
        return self._modes[layer][1]
