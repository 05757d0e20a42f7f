"""Find the set of links that moves λ2 most. The problem is NP-hard (Mosk-Aoyama 2008).

Several rules each build a set, the textbook greedy rule among them. The best set is improved by
taking links out and choosing them again, for as long as a budget of work lasts. The budget counts
operations rather than seconds, so the answer is the same on every machine.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from fluxplex.errors import InputError
from fluxplex.multiplex.advice.choices import Choices
from fluxplex.multiplex.advice.cuts import thin_cuts
from fluxplex.multiplex.advice.directed_modes import Resolvent, SlowModes
from fluxplex.multiplex.advice.large_modes import ModeTracker, extremes
from fluxplex.multiplex.advice.low_modes import LowModes, all_modes, descending, without_consensus
from fluxplex.multiplex.advice.problem import Link, Links, Options, Problem
from fluxplex.multiplex.labels import TOLERANCE
from fluxplex.spectral.laplacian import supra_matrix
from fluxplex.spectral.modes import fiedler

View = LowModes | Resolvent | SlowModes

EXACT = 1.0  # as a focus: choose by the new λ2 itself
BUDGET = 6.0  # of work for improving a set, in rough seconds
_DENSE_ROWS, _DENSE_DIRECTED_ROWS = 500, 300
_FOCI = (0.8, 0.9, 0.95, 0.99, EXACT)
_PATIENCE = 15  # fruitless perturbations in a row, for each link
_SLACK = 0.05  # over the number of links, how far below the best set the walk may go
_STARTS = 6  # modes from which a removal starts


class Search:
    """The search among `choices`. It calls `tick` at each step.

    Attributes:
        step, trial: The work of choosing one link, and of scoring one set.
        spent, limit: The work so far, and at which improving stops.
        fixed: How many links at the head of a set stay, as they join a large multiplex.
        width: How many links are tried where no formula gives the new λ2.
    """

    goal = np.inf  # a score at which to stop

    def __init__(self, problem: Problem, choices: Choices, tick: Callable[[], object]) -> None:
        self.problem, self.choices, self.tick = problem, choices, tick
        self.is_directed, size = bool(problem.directed.any()), problem.n_rows
        self.is_dense = size <= (_DENSE_DIRECTED_ROWS if self.is_directed else _DENSE_ROWS)
        if self.is_dense:
            self.trial = 1e-4 + (3e-7 if self.is_directed else 4e-8) * size**2
            self.step = 1e-3 + (2 if self.is_directed else 6) * self.trial
        else:
            bulk = sum(layer.nnz for layer in problem.base) + 10 * size
            self.trial = 0.01 + (2e-6 if self.is_directed else 2e-7) * bulk
            self.step = (4 if self.is_directed else 1.5) * self.trial
        self.spent, self.limit, self.fixed, self.width = 0.0, np.inf, 0, 1
        self.tracker, self.rng = ModeTracker(problem), np.random.default_rng(0)
        self.view = lru_cache(2)(self._view)

    def run(self, joining: Links, count: int) -> list[Link]:
        """Up to `count` links, which start from the `joining` ones."""
        self.fixed = 0 if self.is_dense else len(joining)
        self.width = max(1, int(BUDGET / 3 / self.trial / count))
        sets = [self.greedy(joining, count), *self._starts(joining, count)]
        self.limit = self.spent + BUDGET
        sets.sort(key=self._rank, reverse=True)
        best = self.exchanged(sets[0])
        if len(best) == 2 and self.is_dense:
            best = self._best_pair(best)
        best = self.perturbed(best) if len(best) > 1 else best
        # The quick scores of a small multiplex are not the exact solver's, which has the last word.
        return max((best, *sets), key=lambda links: (len(links), self._exact(links)))

    # ---- Judging

    def score(self, links: Links) -> float:
        """Higher is better: λ2, or its negative for removals."""
        self.spent += self.trial
        return self.problem.sign * self.quick_gap(links) if self.is_dense else self._exact(links)

    def quick_gap(self, links: Links, layer: int | None = None) -> float:
        matrix = without_consensus(self.problem.operator(links, layer))
        if len(matrix) < 2:
            return 0.0
        if self.is_directed:
            gap = linalg.eigvals(matrix, check_finite=False).real.min()
        else:
            gap = linalg.eigvalsh(matrix, subset_by_index=(0, 0), check_finite=False)[0]
        return float(gap) if gap > 1e-13 * matrix.diagonal().max() else 0.0

    def _exact(self, links: Links) -> float:
        try:
            return self.problem.sign * self.problem.gap(links)
        except InputError:  # a directed λ2 whose error cannot be bounded is no advice
            return -np.inf

    def _rank(self, links: Links) -> tuple[int, float]:
        return len(links), self.score(links)

    def _view(self, links: tuple[Link, ...]) -> View:
        self.spent += self.step
        self.tick()
        if not self.is_dense:
            return SlowModes(self.problem, links) if self.is_directed else self.tracker.modes(links)
        operator = self.problem.operator(links)
        return (Resolvent if self.is_directed else all_modes)(self.problem, operator)

    # ---- Choosing one link

    def choose(self, links: Links, focus: float, among: int = 1) -> tuple[Link, float] | None:
        """The next link, or one at random `among` the best, and a bound on the score with it."""
        view = self.view(tuple(links))
        if not (options := self.options(links, view, focus)).size:
            return None
        if focus == EXACT:
            row, score = self.best(links, view, options)
            return options.link(row), score
        rows = descending(view.gains(options, focus if self.problem.sign > 0 else 0), among)
        return options.link(rows[self.rng.integers(len(rows))]), np.inf

    def options(self, links: Links, view: View, focus: float) -> Options:
        return self.choices.options(links, view.pool)

    def best(self, links: Links, view: View, options: Options) -> tuple[int, float]:
        if isinstance(view, LowModes) and self.problem.coupling.copies == "all":
            row, gap = view.best(options)
            return row, self.problem.sign * gap if self.is_dense else np.inf
        return self.best_tried(links, view, options)

    def best_tried(self, links: Links, view: View, options: Options) -> tuple[int, float]:
        """By scoring the most promising, where no formula gives the new λ2."""
        if isinstance(view, LowModes):  # only a link that makes or ends a copy escapes the formula
            first, width = [view.best(options)[0]], min(self.width, 20)
        else:
            first, width = (
                descending(view.slopes(options), self.width // 2 + 1).tolist(),
                self.width,
            )
        rows = [*descending(view.gains(options, 0.5 * (self.problem.sign > 0)), width), *first]
        rows = list(dict.fromkeys(rows))
        scores = np.array([self.score([*links, options.link(row)]) for row in rows])
        place = descending(scores, 1)[0] if np.isfinite(scores).all() else scores.argmax()
        return int(rows[place]), float(scores[place])

    # ---- Building a set

    def built(self, links: Links, count: int, focus: float, among: int = 1) -> list[Link]:
        links = list(links)
        while len(links) < count and (found := self.choose(links, focus, among)):
            links.append(found[0])
            among = 1
        return links

    def greedy(self, links: Links, count: int) -> list[Link]:
        """Each link the one of steepest slope (Ghosh and Boyd 2006)."""
        links = list(links)
        while len(links) < count:
            view = (
                self.view(tuple(links))
                if self.is_dense or self.is_directed
                else self._fiedler(links)
            )
            if not (options := self.choices.options(links, view.pool)).size:
                break
            links.append(options.link(descending(view.slopes(options), 1)[0]))
        return links

    def _fiedler(self, links: Links) -> LowModes:
        """λ2's own mode alone, exactly."""
        self.tick()
        layers, coupling = self.problem.system(links, None)
        gap, values = fiedler(layers, coupling)
        self.problem.remember(links, gap)
        own_rows = supra_matrix(layers, coupling)[2] if coupling.copies != "all" else self._rows
        vector = np.zeros((own_rows.max() + 1, 1))
        vector[own_rows[own_rows >= 0], 0] = values[own_rows >= 0]
        rows = self.problem.standing_in(own_rows)
        pool = extremes(vector, rows, np.empty(0, int), own_rows)
        return LowModes(self.problem, np.array([gap]), vector, rows, None, pool)

    @cached_property
    def _rows(self) -> NDArray[np.int32]:
        return supra_matrix(self.problem.base, self.problem.coupling)[2]

    def _starts(self, joining: Links, count: int) -> Iterator[list[Link]]:
        is_cheap = count * self.step < BUDGET
        if self.problem.sign > 0 or (self.is_directed and is_cheap):
            yield self.built(joining, count, 0.9)
        if self.problem.sign > 0 and is_cheap:
            yield self.built(joining, count, 0.5)
        if is_cheap:
            yield self.built(joining, count, EXACT)
        if self.problem.sign < 0 and isinstance(view := self.view(()), LowModes):
            yield from self._cuts(view, count, _STARTS if is_cheap else 1)

    def _cuts(self, view: LowModes, count: int, most: int) -> Iterator[list[Link]]:
        """Sets that thin one cut. Alone, its links look harmless, as each leaves the others."""
        options = self.choices.options([], None)
        ends = view.rows[options.layer, options.source], view.rows[options.layer, options.target]
        for side in thin_cuts(self.problem, view, count, most):
            crossing = np.flatnonzero(side[ends[0]] != side[ends[1]])
            heaviest = crossing[descending(-self.problem.strengths(options)[crossing], count)]
            links = [options.link(row) for row in heaviest]
            while links and not self.problem.gap(links):
                links.pop()
            yield self.built(links, count, EXACT)

    # ---- Improving a set

    def can_go_on(self, score: float) -> bool:
        return self.spent < self.limit and score < self.goal

    def exchanged(self, links: list[Link], foci: tuple[float, ...] = _FOCI) -> list[Link]:
        """Take each link out in turn and choose again, keeping gains. A pass for each focus."""
        links, score = list(links), self.score(links)
        for focus in foci if self.problem.sign > 0 else (EXACT,):
            for place in range(self.fixed, len(links)):
                if not self.can_go_on(score):
                    return links
                rest = links[:place] + links[place + 1 :]
                link, bound = self.choose(rest, focus) or (links[place], score)
                may_gain = link != links[place] and _beats(bound, score)
                if may_gain and _beats(new := self.score([*rest, link]), score):
                    links[place], score = link, new
        return links

    def perturbed(self, links: list[Link]) -> list[Link]:
        """Iterated local search: drop a few links, and rebuild with some chance.

        The walk goes on from a set that is nearly as good as the best. Near the optimum several
        modes tie, and no one step lifts them all.
        """
        best, score, fruitless, free = links, self.score(links), 0, len(links) - self.fixed
        self.width = min(self.width, 12)
        while free and fruitless < _PATIENCE * min(free, 10) and self.can_go_on(score):
            dropped = self.fixed + self.rng.permutation(free)[: self.rng.integers(2, 5)]
            rest = [link for place, link in enumerate(links) if place not in dropped]
            focus = self.rng.choice([0.5, *_FOCI[:-1]])
            new = self.built(rest, len(links) - 1, focus, among=int(self.rng.choice([1, 10, 100])))
            new = self.built(new, len(links), EXACT)
            if len(new) <= 6:
                new = self.exchanged(new, (EXACT,))
            fruitless += 1
            found = self.score(new) if len(new) == len(links) else -np.inf
            if _beats(found, score):
                best, score, fruitless = new, found, 0
            if found >= score - _SLACK / free * abs(score):
                links = new
        return best

    def _best_pair(self, links: list[Link]) -> list[Link]:
        """The best second link for every first one, steepest first, while the budget lasts.

        Undirected, λ2 is concave in the weights, so two links add at most their slopes. Once twice
        the first's falls short, no pair is left that could win.
        """
        view, score, options = self.view(()), self.score(links), self.choices.options([], None)
        slopes, self.width = view.slopes(options), min(self.width, 200)
        is_bounded = isinstance(view, LowModes) and self.problem.sign > 0
        has_formula = isinstance(view, LowModes) and self.problem.coupling.copies == "all"
        start = self.score([])
        for row in np.argsort(-slopes, kind="stable"):
            if (is_bounded and start + 2 * slopes[row] <= score) or not self.can_go_on(score):
                break
            after = self.view((first := options.link(row),))
            if has_formula and isinstance(after, LowModes):
                seconds = self.choices.options([first], None)
                if not after.passes(seconds, abs(score)).any():
                    continue
            pair = self.built([first], 2, EXACT)
            if len(pair) == 2 and _beats(found := self.score(pair), score):
                links, score = pair, found
        return links

    def ordered(self, links: Links) -> list[Link]:
        """Each next link the one that does most, where that is cheap."""
        if not self.is_dense or len(links) ** 2 * self.trial > BUDGET:
            return list(links)
        done: list[Link] = []
        left = list(links)
        while left:
            if isinstance(view := self.view(tuple(done)), LowModes) and not view.values[0] < 1e-12:
                row = view.best(Options.of(left))[0]
            else:
                row = descending(view.gains(Options.of(left), 0.5), 1)[0]
            done.append(left.pop(row))
        return done


def _beats(new: float, old: float) -> bool:
    return new > old + TOLERANCE * abs(old) if np.isfinite(old) else new > old
