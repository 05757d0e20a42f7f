"""Work out which column of an edge table holds what, or say why that cannot be known."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.listing import Labels
from fluxplex.report.wording import some
from fluxplex.tables.numbers import is_number

# Each role's names in a header, the surest first.
_WORDS = {
    "source": "source from src sourceid sourcenode fromnode fromid fromnodeid nodefrom node1 nodea "
    "actor1 fromactor id1 vertex1 origin sender ego",
    "target": "target to dst targetid targetnode tonode toid tonodeid nodeto node2 nodeb "
    "actor2 toactor id2 vertex2 destination dest receiver alter",
    "layer": "layer layerid layername layers sourcelayer fromlayer layerfrom layer1",
    "target_layer": "targetlayer tolayer layerto layer2",
    "weight": "weight weights edgeweight wt strength value w",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_LAYER_HINTS = ("relation", "relationship", "relationtype", "type", "edgetype", "kind", "mode")
_SKIPS = ("", "skip", "ignore")
_LETTERS = ({"u": "source", "v": "target"}, {"i": "source", "j": "target"})
_FEW = 10


def _word(name: str) -> str:
    """``Weight (kg)`` and ``# node_1`` become ``weight`` and ``node1``."""
    return re.sub(r"\s[(\[].*|[\W_]", "", name.casefold())


def named_roles(names: Sequence[str]) -> dict[str, str]:
    """Role -> column, for the columns whose names say what they hold."""
    by_word = {_word(name): name for name in reversed(names)}
    roles = {role: by_word[word] for word, role in reversed(_ROLES.items()) if word in by_word}
    for letters in _LETTERS:  # these could be nodes, so they count only beside a surer name
        if roles.keys() & {"layer", "weight"} and letters.keys() <= by_word.keys():
            roles = {role: by_word[letter] for letter, role in letters.items()} | roles
    return roles


def is_header(row: Sequence[str]) -> bool:
    return len(named_roles(row)) > 1


def assign(
    labels: Mapping[str, Labels],
    has_header: bool,
    columns: Sequence[str] | None,
    layer_column: str | None,
    is_one_layer: bool,
) -> dict[str, str]:
    """Role -> column: by the user's `columns`, else by the header, else by the cells."""
    if columns:
        roles = _given_roles(columns, list(labels))
    elif has_header:
        roles = _header_roles(list(labels), layer_column)
    else:
        roles = _evident_roles(labels, is_one_layer)
    if not (layer_column or columns or is_one_layer or "layer" in roles):
        layer_column = layer_among({x: labels[x] for x in labels if x not in roles.values()})
    return roles | {"layer": layer_column} if layer_column else roles


def _header_roles(names: Sequence[str], layer_column: str | None) -> dict[str, str]:
    roles = named_roles([name for name in names if name != layer_column])
    if not {"source", "target"} <= roles.keys():
        raise InputError(
            f"the header ({some(names)}) names no source and target; {_ask(names)}. "
            "If this row is an edge, put a header above it"
        )
    for role, chosen in roles.items():
        if rivals := [name for name in names if name != chosen and _word(name) == _word(chosen)]:
            raise InputError(
                f"{chosen!r} and {rivals[0]!r} could both be the {role}; {_ask(names)}"
            )
    return roles


def _given_roles(columns: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """Role -> column, from a user's list of what each column holds."""
    words = [_word(column) for column in columns]
    if unknown := [
        c for c, word in zip(columns, words, strict=True) if word not in (*_ROLES, *_SKIPS)
    ]:
        raise InputError(f"--columns takes {', '.join(_WORDS)} and skip, not {unknown[0]!r}")
    if len(words) != len(names):
        raise InputError(f"--columns names {len(words)} columns, but the file has {len(names)}")
    pairs = [
        (_ROLES[word], name) for word, name in zip(words, names, strict=True) if word in _ROLES
    ]
    roles = dict(pairs)
    if len(roles) < len(pairs) or not {"source", "target"} <= roles.keys():
        raise InputError("--columns needs source and target, and takes each role once")
    return roles


def _ask(names: Sequence[str]) -> str:
    examples = {
        2: "source,target",
        3: "layer,source,target or source,target,weight",
        4: "layer,source,target,weight or source,target,layer,weight",
    }
    skips = ",skip" * (len(names) - 4) if len(names) < 12 else ",skip,skip,..."
    example = examples.get(len(names), f"layer,source,target,weight{skips}")
    return f"say what each column holds, as in --columns {example}"


def layer_among(spare: Mapping[str, Labels]) -> str | None:
    """The one column, of those without a role, that sorts the edges into a few kinds."""
    candidates = [
        name
        for name, labels in spare.items()
        if 1 < len(labels.names) <= max(_FEW, len(labels.codes) / 2)
        and not all(re.fullmatch("(?i)(un)?directed", value) for value in labels.names)
        and not any(is_number(value) and not value.isdigit() for value in labels.names)
    ]
    candidates = [name for name in candidates if _word(name) in _LAYER_HINTS] or candidates
    if len(candidates) > 1:
        raise InputError(f"the layer could be in {some(candidates)}; name one with --layer-column")
    return candidates[0] if candidates else None


def _evident_roles(labels: Mapping[str, Labels], is_one_layer: bool) -> dict[str, str]:
    """Without a header, nodes that have names may still leave just one reading."""
    names = list(labels)
    if len(names) == 2:
        return {"source": names[0], "target": names[1]}
    words = [name for name in names if not _is_numeric(labels[name])]
    roles = {}
    if len(names) == (3 if is_one_layer else 4) and names[-1] not in words:
        roles["weight"] = names.pop()
    if len(names) == 2 and words == names:
        return roles | {"source": names[0], "target": names[1]}
    # In "ann bob 2", the number may be a weight as well as a layer.
    if len(names) == 3 and (roles or names[-1] in words):
        ends = [(a, b) for a, b in combinations(words, 2) if _overlap(labels[a], labels[b])]
        if len(ends) == 1:
            (layer,) = set(names) - set(ends[0])
            return roles | {"source": ends[0][0], "target": ends[0][1], "layer": layer}
    raise InputError(f"there is no header, and the columns are ambiguous; {_ask(list(labels))}")


def _is_numeric(labels: Labels) -> bool:
    sample = labels.names[:100]
    return sum(map(is_number, sample)) >= len(sample) / 2


def _overlap(first: Labels, second: Labels) -> bool:
    """Whether two columns draw on the same names, as an edge's two ends do."""
    shared = set(first.names) & set(second.names)
    return len(shared) >= max(len(first.names), len(second.names)) / _FEW
