"""A user's list of links, matched with a multiplex's nodes and layers."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.multiplex.advice.problem import Link, Options
from fluxplex.multiplex.network import Multiplex
from fluxplex.report.wording import some


class Candidate(NamedTuple):
    """A link by name. Without a `layer` any will do. `place` is where it stands, for messages."""

    source: str
    target: str
    layer: str | None = None
    weight: float | None = None
    place: str = ""


def as_candidates(given: Any) -> list[Candidate]:
    """From a data frame, dictionaries, or tuples of two nodes and perhaps a layer and a weight."""
    found = []
    for number, item in enumerate(
        given.to_dict("records") if hasattr(given, "columns") else given, 1
    ):
        place = f"candidate {number}"
        if isinstance(item, Mapping) and {"source", "target"} <= item.keys():
            fields = [item.get(name) for name in Candidate._fields[:4]]
            place = item.get("place", place)
        elif isinstance(item, Iterable) and not isinstance(item, str | Mapping):
            fields = list(item)
            if len(fields) == 3 and isinstance(fields[2], Real):
                fields.insert(2, None)
        else:
            fields = []
        if not 2 <= len(fields) <= 4:
            raise InputError(f"{place}: expected (source, target[, layer][, weight]), not {item!r}")
        source, target, layer, weight = (*fields, None, None)[:4]
        layer = None if layer is None else str(layer)
        found.append(Candidate(str(source), str(target), layer, weight, place))
    return found


def layer_place(multiplex: Multiplex, name: str, place: str) -> int:
    """The layer that a user means, whatever its letter case."""
    names = list(multiplex.layers)
    for known in (names, [own.casefold() for own in names]):
        for word in (name, name.strip().casefold()):
            if word in known:
                return known.index(word)
    raise InputError(f"{place}: no layer is called {name!r}; there are: {some(names, 20)}")


def matched(
    multiplex: Multiplex, candidates: Iterable[Candidate], layers: Sequence[int], weight: float
) -> tuple[Options, NDArray[np.intp]]:
    """Each candidate in each of the `layers` that it may go in, and which candidate that is."""
    nodes = {name: place for place, name in enumerate(multiplex.nodes)}
    directed = [name in multiplex.directed_layers for name in multiplex.layers]
    links: list[Link] = []
    entries: list[int] = []
    for entry, candidate in enumerate(candidates):
        for name in candidate[:2]:
            if name not in nodes:
                raise InputError(
                    f"{candidate.place}: no node is called {name!r}; there are: {some(nodes)}"
                )
        own = weight if candidate.weight is None else candidate.weight
        if not (isinstance(own, Real) and 0 < own < np.inf):
            raise InputError(f"{candidate.place}: the weight must be a number above 0, not {own}")
        source, target = nodes[candidate.source], nodes[candidate.target]
        named = (
            layer_place(multiplex, candidate.layer, candidate.place) if candidate.layer else None
        )
        for layer in layers:
            if named in (None, layer) and source != target:
                a, b = (source, target) if directed[layer] else sorted((source, target))
                links.append(Link(layer, a, b, float(own)))
                entries.append(entry)
    return Options.of(links), np.array(entries, np.intp)
