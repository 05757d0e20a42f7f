"""The links that may be chosen: any new one, those of a list, or those that can be removed."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fluxplex.multiplex.advice.bridges import cut_off_counts
from fluxplex.multiplex.advice.problem import Link, Links, Options, Problem

Pool = NDArray[np.bool_] | None  # the copies (layers, nodes) worth linking; None for all


class Choices(Protocol):
    def options(self, chosen: Links, pool: Pool) -> Options:
        """What may be chosen next."""


def existing(problem: Problem, layers: Sequence[int]) -> Options:
    """Each edge or arc of these layers once."""
    parts = []
    for layer in layers:
        arcs = problem.given[layer].tocoo()
        part = Options(np.full(arcs.nnz, layer), arcs.row, arcs.col, arcs.data)
        parts.append(part if problem.directed[layer] else part.take(arcs.row < arcs.col))
    return Options.joined(parts)


class AnyPair:
    """New links of one `weight`, between copies that exist.

    In the limit, links in like layers differ only by their rates. Such layers form a group, best
    first, and a pair is offered in the first of them that lacks it.
    """

    def __init__(self, problem: Problem, groups: list[list[int]], weight: float) -> None:
        self.problem, self.groups, self.weight = problem, groups, weight
        self._all: Options | None = None

    def options(self, chosen: Links, pool: Pool) -> Options:
        if pool is None and self._all is None:
            self._all = self._among(self.problem.present)
        options = self._all if pool is None else self._among(pool & self.problem.present)
        assert options is not None
        size = self.problem.n_nodes
        is_free = ~np.isin(options.keys(size), Options.of(chosen).keys(size))
        again = filter(None, (self._next_layer(link, chosen) for link in chosen))
        return Options.joined([options.take(is_free), Options.of(list(again))])

    def _among(self, pool: NDArray[np.bool_]) -> Options:
        parts = []
        for group in self.groups:
            nodes = np.flatnonzero(pool[group].any(axis=0))
            is_open = ~np.eye(len(nodes), dtype=bool)
            is_open = is_open if self.problem.directed[group[0]] else np.triu(is_open)
            for layer in group:
                if not is_open.any():
                    break
                has, linked = pool[layer, nodes], self.problem.given[layer][nodes][:, nodes]
                source, target = np.nonzero(is_open & np.outer(has, has) & (linked.toarray() == 0))
                is_open[source, target] = False
                weights = np.full(len(source), self.weight)
                parts.append(
                    Options(np.full(len(source), layer), nodes[source], nodes[target], weights)
                )
        return Options.joined(parts)

    def _next_layer(self, link: Link, chosen: Links) -> Link | None:
        """The pair of a chosen link, in a layer that still lacks it."""
        for layer in next((group for group in self.groups if link.layer in group), ()):
            other = link._replace(layer=layer)
            has_ends = (
                self.problem.present[layer, link.source] & self.problem.present[layer, link.target]
            )
            if other not in chosen and has_ends and not _is_linked(self.problem, other):
                return other
        return None


def _is_linked(problem: Problem, link: Link) -> bool:
    layer = problem.given[link.layer]
    return link.target in layer.indices[layer.indptr[link.source] : layer.indptr[link.source + 1]]


class Listed:
    """A user's links. Those with one `entry` are one link in several layers, and are taken once."""

    def __init__(self, problem: Problem, listed: Options, entries: NDArray[np.intp]) -> None:
        self.problem, self.listed, self.entries = problem, listed, entries
        self.keys = listed.keys(problem.n_nodes)

    def options(self, chosen: Links, pool: Pool) -> Options:
        is_taken = np.isin(self.keys, Options.of(chosen).keys(self.problem.n_nodes))
        return self.listed.take(~np.isin(self.entries, self.entries[is_taken]))


class Removable:
    """Of the `links`, those whose loss leaves the multiplex connected."""

    def __init__(self, problem: Problem, links: Options) -> None:
        self.problem = problem
        self.everything = existing(problem, range(len(problem.given)))
        self.keys = self.everything.keys(problem.n_nodes)
        self.is_allowed = np.isin(self.keys, links.keys(problem.n_nodes))

    def options(self, chosen: Links, pool: Pool) -> Options:
        is_left = ~np.isin(self.keys, Options.of(chosen).keys(self.problem.n_nodes))
        left = self.everything.take(is_left)
        counts, _ = cut_off_counts(left, self.problem.directed, self.problem.n_nodes)
        return left.take(self.is_allowed[is_left] & (counts == 0))
