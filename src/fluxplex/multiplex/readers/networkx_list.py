"""Read what networkx's ``write_edgelist`` writes by default: ``a b {'weight': 2}``.

Its own reader cuts a line at any ``#``, and fails on the ``np.float64(2.0)`` that it writes.
"""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import UNSAID
from fluxplex.multiplex.readers.graphs import Attributes, Graph, graph_listing
from fluxplex.multiplex.readers.listing import Listing
from fluxplex.multiplex.readers.options import Request
from fluxplex.tables.text import read_text

_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_TUPLES = re.compile(r"(\(.*?\))\s*[,;]?\s*(\(.*\))")


def read_networkx_list(path: Path, request: Request) -> Iterator[Listing]:
    graph, lines = Graph(), []
    known: dict[str, Attributes] = {"}": {}}
    for number, line in enumerate(read_text(path, request.encoding).split("\n"), 1):
        ends, _, rest = line.strip().partition("{")
        if not ends or (ends[0] == "#" and (not rest or ends[1:2].isspace())):
            continue
        if len(pair := _ends(ends)) != 2:
            raise InputError(
                f"{path}, line {number}: cannot tell two nodes in {ends.strip()[:60]!r}; "
                "where names hold spaces, write the list with delimiter='\\t'"
            )
        if rest not in known:
            known[rest] = _attributes("{" + (rest or "}"), f"{path}, line {number}")
        graph.add_edge(pair[0], pair[1], UNSAID, known[rest])
        lines.append(number)
    listing = graph_listing(path, graph, request)
    listing.place = lambda row: f"{path}, line {lines[row]}"
    yield listing


def _ends(text: str) -> list[str]:
    """The mark before the attributes is the one between the nodes too."""
    if text[0] == "(" and (tuples := _TUPLES.match(text)):
        return [tuples[1], tuples[2]]
    return text[:-1].split(text[-1]) if text[-1] in "\t,;" else text.split()


def _attributes(text: str, place: str) -> Attributes:
    text = _NUMPY_SCALAR.sub(r"\1", text) if "np." in text else text
    try:
        try:  # ten times as fast as Python's parser
            values = json.loads(text if '"' in text else text.replace("'", '"'))
        except ValueError:
            values = ast.literal_eval(text)
        return {str(key): "" if value is None else str(value) for key, value in values.items()}
    except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError):
        raise InputError(f"{place}: {text[:60]!r} is no dictionary of plain values") from None
