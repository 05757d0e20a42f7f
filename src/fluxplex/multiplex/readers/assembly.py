"""Put the edges of one or more files together as a multiplex."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import Edges, invalid_weights, numbered
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.readers.listing import Listing, tidy
from fluxplex.report.wording import counted, some
from fluxplex.tables.numbers import is_number


class Assembly:
    """Collects listings, matching nodes and layers across files by their ids."""

    def __init__(self, unweighted: bool) -> None:
        self.unweighted = unweighted
        self.nodes: dict[str, int] = {}
        self.node_labels: dict[str, str] = {}
        self.layer_labels: dict[str, str] = {}
        self.parts: dict[str, list[Edges]] = defaultdict(list)
        self.notes: list[str] = []

    def add(self, path: Path, name: str, listing: Listing) -> None:
        """Take in a file's edges. `name` is their layer if they do not say."""
        _check_names(listing)
        declared = {tidy(node): tidy(label) for node, label in listing.nodes.items()}
        numbered(declared, self.nodes)
        self.node_labels |= declared
        self.layer_labels |= listing.layers
        source, target = listing.source.among(self.nodes), listing.target.among(self.nodes)
        edges = Edges(source, target, self._weights(listing))

        if listing.layer is None:
            if name in self.parts:
                raise InputError(f"{path}: the layer {name} is given twice")
            self.parts[name].append(edges)
        else:
            order = np.argsort(listing.layer.codes, kind="stable")
            groups = np.split(order, np.bincount(listing.layer.codes).cumsum()[:-1])
            for layer, rows in zip(listing.layer.names, groups, strict=True):
                self.parts[layer].append(edges.take(rows))

        used = dict.fromkeys([*listing.source.names, *listing.target.names] if declared else ())
        if undeclared := [node for node in used if node not in declared]:
            listing.notes.append(f"added nodes that were not declared: {some(undeclared)}")
        self.notes += [f"{path.name}: {note}" for note in listing.notes]

    def _weights(self, listing: Listing) -> NDArray[np.float64]:
        if listing.weight is None:
            return np.ones(len(listing.source.codes))
        weights = listing.weight.values
        if self.unweighted:
            listing.notes.append("weights ignored")
            return (weights != 0).astype(float)  # 0 still says that there is no edge
        if len(invalid := invalid_weights(weights)):
            row = int(invalid[0])
            written = listing.weight.written(row)
            fault = "is negative" if weights[row] < 0 else "is not a finite number"
            if np.isnan(weights[row]) and is_number(written):
                fault = "has the wrong decimal mark for this file"
            raise InputError(
                f"{listing.place(row)}: the weight {written!r} {fault}; "
                "correct it, or ignore all weights with --unweighted"
            )
        return weights

    def multiplex(self, wanted: str | Sequence[str] | None) -> Multiplex:
        """The multiplex of the `wanted` layers, or of all."""
        ids = list(dict.fromkeys([*self.layer_labels, *self.parts]))
        if all(layer.isdecimal() for layer in ids):
            ids.sort(key=int)
        names = dict(zip(ids, _distinct(ids, self.layer_labels), strict=True))
        notes = list(self.notes)
        if empty := [names.pop(layer) for layer in ids if layer not in self.parts]:
            notes.append(f"dropped declared layers without edges: {some(empty)}")
        if len(names) == 1:
            raise InputError(
                f"there is only a single layer, {some(names.values())}; give one file a layer, "
                "or say where the layers are with --layer-column or --columns"
            )
        if wanted:
            chosen = _choose(wanted, names)
            notes.append(f"kept {len(chosen)} of {counted(len(names), 'layer')}, and all nodes")
            names = chosen
        for kind, known in (("nodes", self.nodes), ("layers", names.values())):
            if twins := _lookalikes(list(known)):
                notes.append(f"{kind} with look-alike names are kept apart: {some(twins)}")
        layers = {
            name: Edges(*map(np.concatenate, zip(*self.parts[layer], strict=True)))
            for layer, name in names.items()
        }
        return Multiplex.from_edges(layers, _distinct(list(self.nodes), self.node_labels), notes)


def _check_names(listing: Listing) -> None:
    for role in ("source", "target", "layer"):
        if (labels := getattr(listing, role)) and "" in labels.names:
            row = int(np.argmax(labels.codes == labels.names.index("")))
            raise InputError(f"{listing.place(row)}: the {role} is empty")


def _distinct(ids: list[str], labels: dict[str, str]) -> list[str]:
    """Each id's label, with the id added where two labels are alike."""
    names = [labels.get(own, own) for own in ids]
    uses = Counter(names)
    return [x if uses[x] == 1 else f"{x} ({own})" for own, x in zip(ids, names, strict=True)]


def _lookalikes(names: list[str]) -> list[str]:
    """Names that may be slips for one another: ``Bob``, ``bob`` and ``Bob.``, or 7 and 7.0."""
    gists = [
        unicodedata.normalize("NFKC", x).casefold().removesuffix(".0").rstrip(".") for x in names
    ]
    uses = Counter(gists)
    return [x for _, x in sorted((g, x) for g, x in zip(gists, names, strict=True) if uses[g] > 1)]


def _choose(wanted: str | Sequence[str], names: dict[str, str]) -> dict[str, str]:
    """Id -> name of the layers that a user means: by name, by id, or by name in another case."""
    ids = {name.casefold(): own for own, name in names.items()} | {own: own for own in names}
    ids |= {name: own for own, name in names.items()}
    chosen = {}
    for item in map(str, [wanted] if isinstance(wanted, str) else wanted):
        for word in map(tidy, [item] if tidy(item) in ids else item.split(",")):
            if (own := ids.get(word, ids.get(word.casefold()))) is None:
                raise InputError(
                    f"no layer is called {word!r}; there are: {some(names.values(), 20)}"
                )
            chosen[own] = names[own]
    return chosen
