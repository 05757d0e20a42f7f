"""Tell a file's format from its first bytes and its name, or say what else the file is."""

import re
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.companions import first_lines, is_muxviz_config, opening_of
from fluxplex.tables.kinds import PARQUET, PARQUET_SUFFIXES, SPREADSHEET_SUFFIXES, kind_of
from fluxplex.tables.text import suffix_of

_BINARY = {
    **dict.fromkeys((*PARQUET_SUFFIXES, *SPREADSHEET_SUFFIXES), "table"),
    **{".npy": "numpy", ".npz": "numpy", ".graphmlz": "graphmlz", ".graphdb": "graphdb"},
}
# The first line that is no comment shows these, whatever the file is called.
_OPENINGS = {
    "pajek": r"\*\s*(network|vertices|intra|multilayer|multiplex|links)\b",
    "ucinet": r"dl(\s*$|[\s,]+(n[rcm]?[\s=,]+\d|format\b))",
    "node_link": r'(\[\s*)?\{\s*("|$)|\[$',
    "gml": r'creator\s+"|graph\s*(\[|$)',
    "networkx": r"[^{]+[\s,;]\{(\}|['\"].*\})$",
}
_SUFFIXES = {
    "graphml": ".graphml",
    "gexf": ".gexf",
    "matrix_market": ".mtx .mm",
    "node_link": ".json .cyjs",
    "pajek": ".net .paj .pajek",
    "multinet": ".mpx",
    "ucinet": ".dl",
    "gml": ".gml",
    "lgl": ".lgl",
    "dimacs": ".dimacs",
}
_PICKLE = "a Python pickle, and pickles are not read, since loading one runs any code in it"
_OTHER_SUFFIXES = {
    _PICKLE: ".pickle .picklez .pkl .gpickle .pt .pth",
    "R's own data file": ".rds .rdata .rda",
    "a Gephi project": ".gephi",
    "a Cytoscape session": ".cys",
    "UCINET's binary data set": ".##h .##d",
    "a Graphviz drawing": ".dot .gv",
    "an adjacency list, with a node and all its neighbours on a line": ".adjlist",
    "in graph-tool's own format": ".gt",
    "in GUESS's format": ".gdf",
    "in NetDraw's format": ".vna",
    "in Tulip's format": ".tlp",
    "in nauty's format": ".g6 .s6",
    "a Pajek partition or vector, which holds no edges": ".clu .vec",
    "a Word document": ".doc .docx",
}
_READ_HERE = ("an XML document", "a JSON document")
_GRAPHVIZ = rb"\s*(strict\s+)?(di)?graph\s+[\w\"]*\s*\{\s"


def format_of(path: Path) -> str:
    """The name of the format; ``table`` stands for edge tables and matrices in cells alike."""
    suffix = suffix_of(path)
    for what, suffixes in _OTHER_SUFFIXES.items():
        if suffix in suffixes.split():
            raise _not_read(path, what)
    if suffix in _BINARY or not path.is_file():
        return _BINARY.get(suffix, "table")
    head = opening_of(path)
    if head.startswith(b"MATLAB") or (suffix == ".mat" and b"\0" in head):
        return "matlab"
    if (kind := kind_of(head)) == PARQUET:
        return "table"
    if kind and kind not in _READ_HERE:
        raise _not_read(path, kind)
    if re.match(_GRAPHVIZ, head):
        raise _not_read(path, "a Graphviz drawing")
    if is_muxviz_config(path):
        return "muxviz"
    by_name = next((kind for kind, known in _SUFFIXES.items() if suffix in known.split()), "table")
    return _by_content(path, first_lines(head)) or by_name


def _by_content(path: Path, lines: list[str]) -> str | None:
    if not lines:
        raise InputError(f"{path}: the file is empty")
    if lines[0].lower().startswith("%%matrixmarket"):
        return "matrix_market"
    if re.match(r"(?i)<(\?xml|!--|!doctype|graphml|gexf)", lines[0]) or suffix_of(path) == ".xml":
        text = re.sub(r"(?s)<!--.*?(-->|$)", "", " ".join(lines))
        root = re.search(r"<(?:\w+:)?([A-Za-z][\w.-]*)", text)
        if root and root[1] != "gexf" and root[1] != "graphml":
            raise _not_read(path, f"XML that begins with <{root[1]}>, neither GraphML nor GEXF")
        return root[1] if root else "gexf" if suffix_of(path) == ".gexf" else "graphml"
    # multinet writes ``#EDGES``; a comment in an edge list would be ``# edges``.
    if any(re.fullmatch(r"#(TYPE\b.*|LAYERS|ACTORS|EDGES)[\s,]*", line) for line in lines):
        return "multinet"
    first = next((line for line in lines if not line.startswith(("#", "%"))), "")
    return next((x for x, opening in _OPENINGS.items() if re.match(opening, first, re.I)), None)


def _not_read(path: Path, what: str) -> InputError:
    advice = "save the network as a table of edges, or as GraphML"
    if "gzip" in what:
        advice = "end its name with .gz"
    elif "archive" in what:
        advice = "unpack it, or give it its own extension"
    return InputError(f"{path}: this is {what}; {advice}")
