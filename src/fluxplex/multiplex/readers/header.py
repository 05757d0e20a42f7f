"""What the names of columns, or of edge attributes, say that they hold."""

import re
from collections.abc import Sequence

from fluxplex.errors import InputError

# Each role's names, the surest first. Case, spaces and signs do not count.
WORDS = {
    "source": "source from src sourceid sourcenode fromnode fromid fromnodeid nodefrom node1 nodea "
    "actor1 fromactor id1 vertex1 origin sender ego",
    "target": "target to dst targetid targetnode tonode toid tonodeid nodeto node2 nodeb "
    "actor2 toactor id2 vertex2 destination dest receiver recipient alter",
    "layer": "layer layerid layername layers sourcelayer fromlayer layerfrom layer1",
    "target_layer": "targetlayer tolayer layerto layer2",
    "weight": "weight weights edgeweight wt strength value w",
}
ROLES = {word: role for role, words in WORDS.items() for word in words.split()}

_LETTERS = ({"u": "source", "v": "target"}, {"i": "source", "j": "target"})
# Words that a longer name adds without changing its meaning, as in ``SOURCE NODE ID``.
_FILLERS = "node vertex actor edge link tie id name label index idx code no nr number of the"
# The one word in which the names of an edge's two ends differ.
_ENDS = "source/target source/destination source/dest from/to src/dst src/dest src/tgt src/trg "
_ENDS += "origin/destination origin/dest sender/receiver sender/recipient ego/alter"
_WEAK_ENDS = "start/end 1/2 a/b first/second"  # a row of data may look like this too
_TIMES = "time date day year month at timestamp"
_COUNTS = "count counts cnt n freq frequency num times occurrences multiplicity"
_MEASURES = "score amount volume duration distance length cost capacity flow total sum rating "
_MEASURES += "calls messages emails trips passengers contacts interactions visits minutes km"
_KINDS = "relation relationship type kind mode network interaction"


def word(name: str) -> str:
    """``Weight (kg)`` and ``# node_1`` become ``weight`` and ``node1``."""
    return re.sub(r"\s[(\[].*|[\W_]", "", name.casefold())


def _words(name: str) -> list[str]:
    """``sourceNode_1 (old)`` becomes source, node and 1."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\s[(\[].*", "", name[:200]))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def _gist(name: str) -> str:
    return "".join(x for x in _words(name) if x not in _FILLERS.split())


def named_roles(names: Sequence[str]) -> dict[str, str]:
    """Role -> column, for the columns whose names say what they hold."""
    roles: dict[str, str] = {}
    for key in (_gist, word):
        by_word = {key(name): name for name in reversed(names)}
        roles |= {role: by_word[x] for x, role in reversed(ROLES.items()) if x in by_word}
    if "weight" not in roles and (weights := [x for x in names if "weight" in _words(x)]):
        roles |= {"weight": weights[0]} if len(weights) == 1 else {}
    for letters in _LETTERS:  # these could be nodes, so they count only beside a surer name
        if roles.keys() & {"layer", "weight"} and letters.keys() <= by_word.keys():
            roles = {role: by_word[letter] for letter, role in letters.items()} | roles
    if not roles.keys() & {"source", "target"} and (pairs := _paired(names, _ENDS)):
        roles |= _best_pair(pairs)
    return roles


def header_roles(names: Sequence[str]) -> dict[str, str]:
    """As `named_roles`, for a row that is known to be the header: ``gene1, gene2`` then counts."""
    roles = named_roles(names)
    if not roles.keys() & {"source", "target"} and (pairs := _paired(names, _WEAK_ENDS)):
        roles |= _best_pair(pairs)
    for role, chosen in roles.items():
        if rivals := [name for name in names if name != chosen and word(name) == word(chosen)]:
            raise InputError(f"{chosen!r} and {rivals[0]!r} could both be the {role}")
    return roles


def _paired(names: Sequence[str], ends: str) -> list[tuple[str, str]]:
    """Names that differ only as an edge's two ends do: ``from_station`` and ``to_station``."""
    partners = [pair.split("/") for pair in ends.split()]
    by_words = {tuple(_words(name)): name for name in names}
    return [
        (name, by_words[other])
        for words, name in by_words.items()
        if not set(words) & {"layer", "weight", *_TIMES.split()}
        for first, second in partners
        if first in words
        and (other := tuple(second if x == first else x for x in words)) in by_words
    ]


def _best_pair(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Of ``from_stop_id`` and ``from_stop_lat``, the id. Where that leaves a doubt, none."""
    for key in ("", "id", "code", "name"):
        if len(found := [x for x in pairs if not key or key in _words(x[0])]) == 1:
            return dict(zip(("source", "target"), found[0], strict=True))
    return {}


def is_header(row: Sequence[str]) -> bool:
    names = [cell for cell in row[:200] if cell and not cell[0].isdigit()]
    return len(names) > 1 and len(named_roles(names)) > 1


def is_node_list(names: Sequence[str]) -> bool:
    """Whether a header is that of a table of nodes, as Gephi's ``Id, Label``."""
    is_key = word(names[0]) in ("id", "nodeid", "node", "name") and len(names) > 1
    return is_key and bool(re.match(r"label|name|node\D", word(names[1]))) and not is_header(names)


def is_count(name: str) -> bool:
    """``n``, ``Freq``, ``call_count`` or ``number of calls``."""
    words = _words(name)
    return bool(set(words) & set(_COUNTS.split())) or words[:2] in (["number", "of"], ["no", "of"])


def is_measure(name: str) -> bool:
    """Whether numbers under this name are an amount, and so no layers however few they are."""
    return is_count(name) or bool(set(_words(name)) & {"weight", *_MEASURES.split()})


def is_kind(name: str) -> bool:
    """Whether the name is one that people give to the kind of an edge: ``relation_type``."""
    words = [x for x in _words(name) if x not in (*_FILLERS.split(), "e")]
    kinds = ("edgetype", "relationtype", *_KINDS.split())
    return "layer" in words or (bool(words) and all(x in kinds for x in words))
