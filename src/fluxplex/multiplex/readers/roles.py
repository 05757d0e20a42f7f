"""Work out which column of an edge table holds what, or say why that cannot be known."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS, UNSAID
from fluxplex.multiplex.readers import header
from fluxplex.multiplex.readers.listing import Labels
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import some
from fluxplex.tables.numbers import is_number

_SKIPS = ("", "skip", "ignore")
_FEW = 10
_DIRECTIONS = {"directed": ARC, "undirected": BOTH_WAYS, "mutual": BOTH_WAYS, "": UNSAID}
_TRUTHS = {"true": ARC, "yes": ARC, "1": ARC, "": UNSAID}
_TRUTHS |= {"false": BOTH_WAYS, "no": BOTH_WAYS, "0": BOTH_WAYS}


def assign(
    labels: Mapping[str, Labels], has_header: bool, columns: Sequence[str] | None, request: Request
) -> dict[str, str]:
    """Role -> column: by the given `columns`, else by the header, else by the cells."""
    layer_column, is_one_layer = request.layer_column, request.is_one_layer
    if has_header and not columns and header.is_node_list(list(labels)):
        raise InputError(f"this lists nodes ({some(labels)}), not edges; leave it out")
    try:
        if columns:
            roles = _given_roles(columns, list(labels))
        elif has_header:
            roles = _header_roles([name for name in labels if name != layer_column])
        else:
            roles = _evident_roles(labels, is_one_layer)
    except InputError as error:
        raise InputError(f"{error}; {_ask(labels, is_one_layer)}") from None
    if layer_column:
        roles["layer"] = layer_column
    if has_header:
        spare = [name for name in labels if name not in roles.values()]
        roles |= direction_among(labels, spare)
        if not (columns or "weight" in roles):
            roles |= count_among(labels, spare)
    if not (columns or is_one_layer or "layer" in roles):
        roles |= layer_among({x: labels[x] for x in labels if x not in roles.values()})
    return roles


def _header_roles(names: Sequence[str]) -> dict[str, str]:
    roles = header.header_roles(names)
    if not {"source", "target"} <= roles.keys():
        raise InputError(
            f"the header ({some(names)}) names no source and target "
            "(if this row is an edge, put a header above it)"
        )
    return roles


def _given_roles(columns: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """Role -> column, from a user's list of what each column holds."""
    words = [header.word(column) for column in columns]
    for column, word in zip(columns, words, strict=True):
        if word not in (*header.ROLES, *_SKIPS):
            raise InputError(f"--columns takes {', '.join(header.WORDS)} and skip, not {column!r}")
    if len(words) != len(names):
        raise InputError(f"--columns names {len(words)} columns, but the file has {len(names)}")
    pairs = [
        (header.ROLES[x], name) for x, name in zip(words, names, strict=True) if x not in _SKIPS
    ]
    roles = dict(pairs)
    if len(roles) < len(pairs) or not {"source", "target"} <= roles.keys():
        raise InputError("--columns needs source and target, and takes each role once")
    return roles


def _ask(labels: Mapping[str, Labels], is_one_layer: bool) -> str:
    """A request for --columns, with the examples that fit this file's cells best."""
    names = list(labels)
    fits = [x for x in names[:12] if "" not in labels[x].names]
    if len(fits) < 2 or len(names) > 40:
        return "an edge table needs two full columns of nodes, named source and target"
    ends = max(combinations(fits, 2), key=lambda x: _shared(labels[x[0]], labels[x[1]]))
    roles = dict(zip(ends, ("source", "target"), strict=True))
    rest = [name for name in fits if name not in ends]
    kinds = [x for x in rest if 1 < len(labels[x].names) <= max(_FEW, len(labels[x].codes) / 2)]
    kinds = [x for x in kinds if _holds_no_fractions(labels[x])]
    if kinds and not is_one_layer:
        roles[min(kinds, key=lambda x: (_is_numeric(labels[x]), x == names[-1]))] = "layer"
    # Only what follows the ends is offered as a weight: nobody writes it first.
    after = [x for x in rest if x not in roles and names.index(x) > names.index(ends[1])]
    if weights := [x for x in after if all(is_number(y) and y[0] != "-" for y in labels[x].names)]:
        roles[weights[0]] = "weight"
    example = ",".join(roles.get(name, "skip") for name in names)
    if example.endswith("target,layer") and _is_numeric(labels[names[-1]]):
        example += f" (or, for one file a layer, {example.removesuffix('layer')}weight)"
    if is_one_layer or "layer" in roles.values():
        return f"say what each column holds, as in --columns {example}"
    return f"give one file a layer, and say what each column holds, as in --columns {example}"


def direction_among(labels: Mapping[str, Labels], spare: Collection[str]) -> dict[str, str]:
    """The column that says of each edge whether it is directed, as Gephi's ``Type`` does."""
    for name in spare:
        is_named = header.word(name) in ("type", "edgetype", "direction", "directed", "isdirected")
        if is_named and _holds_directions(name, labels[name]):
            return {"direction": name}
    return {}


def directions(name: str, labels: Labels) -> NDArray[np.int8]:
    """Each row's direction, from a column that `direction_among` found."""
    codes = [_meanings(name)[value.casefold()] for value in labels.names]
    return np.array(codes, np.int8)[labels.codes]


def _meanings(name: str) -> dict[str, int]:
    return _DIRECTIONS | (_TRUTHS if header.word(name).endswith("directed") else {})


def _holds_directions(name: str, labels: Labels) -> bool:
    meanings = _meanings(name)
    return any(labels.names) and all(value.casefold() in meanings for value in labels.names)


def count_among(labels: Mapping[str, Labels], spare: Collection[str]) -> dict[str, str]:
    """The column that counts how often each edge was seen, which is its weight."""
    counts = [name for name in spare if header.is_count(name) and _is_numeric(labels[name])]
    if len(counts) > 1:
        raise InputError(f"the weight could be in {some(counts)}; call one of them 'weight'")
    return {"weight": counts[0]} if counts else {}


def layer_candidates(spare: Mapping[str, Labels]) -> list[str]:
    """The columns, of those without a role, that sort the edges into a few kinds."""
    return [
        name
        for name, labels in spare.items()
        if 1 < len(labels.names) <= max(_FEW, len(labels.codes) / 2)
        and not _holds_directions(name, labels)
        and _holds_no_fractions(labels)
        and not (header.is_measure(name) and _is_numeric(labels))
    ]


def layer_among(spare: Mapping[str, Labels]) -> dict[str, str]:
    """The one candidate, or the one whose name says so."""
    candidates = layer_candidates(spare)
    candidates = [name for name in candidates if header.is_kind(name)] or candidates
    candidates = [name for name in candidates if "" not in spare[name].names] or candidates[:1]
    if len(candidates) > 1:
        raise InputError(f"the layer could be in {some(candidates)}; name one with --layer-column")
    return {"layer": candidates[0]} if candidates else {}


def layer_hint(spare: Mapping[str, Labels]) -> str:
    """The option that would take the layers from a column that was passed over."""
    for name, labels in spare.items():
        if 1 < len(labels.names) < min(100, len(labels.codes)) and "" not in labels.names:
            return f"if {name!r} holds the layers, say --layer-column {name!r}"
    return ""


def _evident_roles(labels: Mapping[str, Labels], is_one_layer: bool) -> dict[str, str]:
    """Without a header, the cells may still leave just one reading."""
    names = list(labels)
    if len(names) == 2:
        return {"source": names[0], "target": names[1]}
    if len(names) in (4, 5) and (roles := _layers_at_both_ends(labels)):
        return roles
    words = [name for name in names if not _is_numeric(labels[name])]
    roles = {}
    if len(names) == (3 if is_one_layer else 4) and names[-1] not in words:
        roles["weight"] = names.pop()
    if len(names) == 2 and words == names:
        return roles | {"source": names[0], "target": names[1]}
    # In "ann bob 2", the number may be a weight as well as a layer.
    if len(names) == 3 and (roles or names[-1] in words):
        ends = [(a, b) for a, b in combinations(words, 2) if _shared(labels[a], labels[b]) >= 0.1]
        if len(ends) == 1:
            (layer,) = set(names) - set(ends[0])
            return roles | {"source": ends[0][0], "target": ends[0][1], "layer": layer}
    if len(names) == 1:
        raise InputError("this is a list, with a single column")
    fault = "there is no header, and the columns are ambiguous"
    if len(names) > 5:
        rows = len(labels[names[0]].codes)
        fault += f" (a matrix would be square, not {rows:,} x {len(names):,}, with labels first)"
    raise InputError(fault)


def _layers_at_both_ends(labels: Mapping[str, Labels]) -> dict[str, str]:
    """``node layer node layer`` or ``layer node layer node``, and perhaps a weight.

    The two columns of layers agree on every row that is no link between a node's own copies.
    """
    names = list(labels)
    a, b, c, d = (labels[name] for name in names[:4])
    numbers: dict[str, int] = {}
    odd, even = (x.among(numbers) == y.among(numbers) for x, y in ((a, c), (b, d)))
    if (odd | even).mean() < 0.9 or not all(_is_numeric(labels[name]) for name in names[4:]):
        return {}
    odd_count, even_count = len({*a.names, *c.names}), len({*b.names, *d.names})
    if even.any() and (even_count < odd_count or not odd.any()):
        order = ("source", "layer", "target", "target_layer", "weight")
    elif odd.any() and (odd_count < even_count or not even.any()):
        order = ("layer", "source", "target_layer", "target", "weight")
    else:
        return {}
    # Four bare numbers are far more often ``layer node node weight``, so they must all agree.
    if len(names) == 4 and not ((odd | even).all() and len(odd) > _FEW):
        return {}
    return dict(zip(order, names, strict=False))


def _is_numeric(labels: Labels) -> bool:
    sample = labels.names[:100]
    return sum(map(is_number, sample)) >= len(sample) / 2


def _holds_no_fractions(labels: Labels) -> bool:
    return not any(is_number(value) and not value.isdigit() for value in labels.names)


def _shared(first: Labels, second: Labels) -> float:
    """How far two columns draw on the same names, as an edge's two ends do: from 0 to 1."""
    shared = set(first.names) & set(second.names)
    return len(shared) / max(len(first.names), len(second.names))
