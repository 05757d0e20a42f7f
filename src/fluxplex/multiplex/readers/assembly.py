"""Put the edges of one or more files together as a multiplex."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import Edges, invalid_weights, joined, numbered
from fluxplex.multiplex.network import Multiplex, check_size
from fluxplex.multiplex.readers.limits import whole_number
from fluxplex.multiplex.readers.listing import Listing, distinct, tidy
from fluxplex.multiplex.readers.matching import Matching
from fluxplex.report.wording import counted, some
from fluxplex.tables.numbers import is_number


class Assembly:
    """Collects files' listings, matching nodes and layers across them by their ids."""

    def __init__(self, unweighted: bool) -> None:
        self.unweighted = unweighted
        self.nodes: dict[str, int] = {}
        self.node_labels: dict[str, str] = {}
        self.layer_labels: dict[str, str] = {}
        self.parts: dict[str, list[Edges]] = defaultdict(list)
        self.notes: list[str] = []
        self.layer_hint = ""
        self.matching = Matching()

    def add(self, path: Path, name: str, listings: list[Listing]) -> None:
        """Take in a file's edges. `name` is their layer if they do not say."""
        self.matching.check(path, listings)
        names = distinct({str(at): x.name or x.key or str(at) for at, x in enumerate(listings, 1)})
        for listing, own in zip(listings, names.values(), strict=True):
            label = own if len(listings) > 1 or listing.file else name
            key = listing.key if len(listings) > 1 and listing.key not in self.parts else ""
            if listing.layer is None:
                if (key or label) in self.parts:
                    raise InputError(f"{path}: the layer {label} is given twice")
                listing.layers = {key or label: label}
            self._add(listing, key or label)
            self.notes += [f"{(listing.file or path).name}: {note}" for note in listing.notes]

    def _add(self, listing: Listing, layer: str) -> None:
        _check_names(listing)
        _merge_spellings(listing)
        declared = {tidy(node): tidy(label) for node, label in listing.nodes.items()}
        numbered(declared, self.nodes)
        self.node_labels |= declared
        self.layer_labels |= listing.layers
        self.layer_hint = listing.layer_hint
        source, target = listing.source.among(self.nodes), listing.target.among(self.nodes)
        direction = np.full(len(source), listing.direction, np.int8)
        columns: tuple[NDArray, ...] = source, target, self._weights(listing), direction

        if listing.layer is None:
            self.parts[layer].append(Edges(*columns))
        else:
            order = np.argsort(listing.layer.codes, kind="stable")
            counts = np.bincount(listing.layer.codes, minlength=len(listing.layer.names))
            for name, stop, count in zip(listing.layer.names, counts.cumsum(), counts, strict=True):
                if count:
                    rows = order[stop - count : stop]
                    self.parts[name].append(Edges(*(column[rows] for column in columns)))

        used = dict.fromkeys([*listing.source.names, *listing.target.names] if declared else ())
        if undeclared := [node for node in used if node not in declared]:
            listing.notes.append(f"added nodes that were not declared: {some(undeclared)}")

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

    def multiplex(
        self, wanted: str | Sequence[str] | None, directed: bool | None, note_leftovers: bool
    ) -> Multiplex:
        """The multiplex of the `wanted` layers, or of all. `directed` is as for `from_edges`."""
        ids = list(dict.fromkeys([*self.layer_labels, *self.parts]))
        if all(whole_number(layer) is not None for layer in ids):
            ids.sort(key=int)
        names = distinct({own: self.layer_labels.get(own, own) for own in ids})
        notes = list(dict.fromkeys(self.notes + self.matching.notes))
        if empty := [names.pop(layer) for layer in ids if layer not in self.parts]:
            notes.append(f"dropped declared layers without edges: {some(empty)}")
        if len(names) == 1:
            raise InputError(
                f"there is only a single layer, {some(names.values())}; give one file a layer"
                + f", or {self.layer_hint}" * bool(self.layer_hint)
            )
        chosen = _choose(wanted, names) if wanted else names
        check_size(len(self.nodes), list(chosen.values()))
        layers = {name: joined(self.parts[layer]) for layer, name in chosen.items()}
        nodes = list(self.nodes)
        if self.node_labels:
            nodes = list(distinct({own: self.node_labels.get(own, own) for own in nodes}).values())
        if wanted:
            notes.append(f"kept {len(chosen)} of {counted(len(names), 'layer')}, and all nodes")
        if wanted and note_leftovers:
            dropped = [part for own in names if own not in chosen for part in self.parts[own]]
            notes += _leftovers(list(layers.values()), dropped, nodes)
        for kind, known in (("nodes", self.nodes), ("layers", chosen.values())):
            if twins := _lookalikes(list(known)):
                notes.append(f"{kind} with look-alike names are kept apart: {some(twins)}")
        return Multiplex.from_edges(layers, nodes, notes, directed)


def _leftovers(kept: list[Edges], dropped: list[Edges], nodes: list[str]) -> list[str]:
    """A note, if nodes that only the dropped layers link are left alone."""

    def graph(parts: list[Edges]) -> sparse.csr_array:
        source, target, weight, _ = joined(parts)
        is_link = (source != target) & (weight > 0)
        links = sparse.csr_array((weight[is_link], (source[is_link], target[is_link])), shape)
        return links + links.T

    shape = len(nodes), len(nodes)
    if not dropped:
        return []
    union = graph(kept)
    left = np.flatnonzero((np.diff(union.indptr) == 0) & (np.diff(graph(dropped).indptr) > 0))
    if not len(left):
        return []
    is_cause = connected_components(union, directed=False, return_labels=False) == len(left) + 1
    effect = "are all that disconnects the rest" if is_cause else "disconnect the rest"
    return [
        f"nodes with edges only in the dropped layers {effect}: "
        f"{some([nodes[at] for at in left])}; --nodes largest leaves them out"
    ]


def _check_names(listing: Listing) -> None:
    for role in ("source", "target", "layer"):
        if (labels := getattr(listing, role)) and "" in labels.names:
            row = int(np.argmax(labels.codes == labels.names.index("")))
            raise InputError(f"{listing.place(row)}: the {role} is empty")


def _merge_spellings(listing: Listing) -> None:
    """An undeclared layer's name is a word, so ``Bus`` is ``bus``. A lone letter may be a code."""
    if listing.layer is None or listing.layers:
        return
    names = listing.layer.names
    gists, usual, changes = _gists(names), dict[str, str](), {}
    for at in np.argsort(-np.bincount(listing.layer.codes, minlength=len(names)), kind="stable"):
        if len(gists[at]) > 1 and usual.setdefault(gists[at], names[at]) != names[at]:
            changes[names[at]] = usual[gists[at]]
            listing.notes.append(f"took the layer {names[at]} for {usual[gists[at]]}")
    listing.layer = listing.layer.renamed(changes)


def _gists(names: list[str]) -> list[str]:
    """Without letter case, width or a final point."""
    text = unicodedata.normalize("NFKC", "\0".join(x.replace("\0", "") for x in names)).casefold()
    gists = text.split("\0")
    return [gist.removesuffix(".0").rstrip(".") for gist in gists] if "." in text else gists


def _lookalikes(names: list[str]) -> list[str]:
    """Names that may be slips for one another: ``Bob``, ``bob`` and ``Bob.``, or 7 and 7.0."""
    gists = _gists(names)
    if len(set(gists)) == len(gists):
        return []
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
