"""Find and read the files that belong with a network's file. The Snakefile imports this."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fluxplex.errors import InputError
from fluxplex.tables.text import open_file, parts_of, read_text, reading, suffix_of

_HEAD = 1 << 16
_CONFIG_LINE = re.compile(r"[^;]{1,1000}\.[A-Za-z]\w*\s*(;[^;]{0,1000}){1,2};?")


class ConfigLine(NamedTuple):
    """A line of a muxViz config. Its `label` is a layer's name, or a file of layers' names."""

    edges: Path
    label: str | Path
    layout: Path | None


def input_files(paths: Iterable[str | Path], encoding: str | None = None) -> list[Path]:
    """`paths`, and every other file that reading them would open."""
    found = []
    for path in map(Path, paths):
        found += [*parts_of(path), *comune_files(path).values()]
        if path.is_file() and is_muxviz_config(path):
            lines = read_config(path, encoding)
            found += [item for line in lines for item in line if isinstance(item, Path)]
    return list(dict.fromkeys(found))


def comune_files(path: Path) -> dict[str, Path]:
    """``NAME_nodes.txt`` and ``NAME_layers.txt``, if they lie beside ``NAME_multiplex.edges``."""
    name, is_edge_list = re.subn(r"(?i)(_multiplex)?\.edges(\.gz)?$", "", path.name)
    files = {kind: path.parent / f"{name}_{kind}.txt" for kind in ("nodes", "layers")}
    return {kind: file for kind, file in files.items() if is_edge_list and file.is_file()}


def read_labels(path: Path, encoding: str | None = None) -> dict[str, str]:
    """Id -> label, from lines like ``7 Medici`` under a header like ``nodeID nodeLabel``.

    Labels may hold spaces and quotes without being quoted, so this is no job for the table reader.
    """
    lines = [line.strip() for line in read_text(path, encoding).split("\n")]
    if not (lines := [line for line in lines if line.strip(",;") and not line.startswith("# ")]):
        return {}
    delimiter = next((mark for mark in "\t,;" if _is_delimiter(mark, lines)), " ")
    rows = [_fields(line, delimiter) for line in lines]
    header = ["id", "label"] if rows[0][0].isdigit() else [x.lower() for x in rows.pop(0)]
    column = next((i for i, name in enumerate(header) if re.search("label|name", name)), None)
    if column is None:
        return {row[0].strip(): row[0].strip() for row in rows}
    labels = [delimiter.join(row[column : column + 1 + len(row) - len(header)]) for row in rows]
    ids = labels if column == 0 else [row[0] for row in rows]
    return {x.strip(): label.strip() or x.strip() for x, label in zip(ids, labels, strict=True)}


def _is_delimiter(mark: str, lines: list[str]) -> bool:
    """A comma in the first label, as in ``1 Smith, J``, parts nothing."""
    if mark == "\t":
        return all(mark in line for line in lines)
    return mark in lines[0] and not re.match(r"\d+\s+[^\s,;]", lines[0])


def _fields(line: str, delimiter: str) -> list[str]:
    """Quotes enclose a field only if both stand at its edges. Any other quote is text."""
    if delimiter == " ":
        line = line.replace("\t", " ")
    if '"' not in line:
        return line.split(None if delimiter == " " else delimiter)
    pattern = rf'(?:^|{delimiter}) *(?:"((?:[^"]|"")*)"(?={delimiter}|$)|([^{delimiter}]*))'
    return [bare or quoted.replace('""', '"') for quoted, bare in re.findall(pattern, line)]


def opening_of(path: Path) -> bytes:
    """The first bytes, from which a format is known. A file may be one endless line."""
    with reading(path), open_file(path) as file:
        return bytes(file.read(_HEAD))


def first_lines(head: bytes, count: int = 40) -> list[str]:
    """The first lines that hold anything. Only their ASCII, which marks formats, is reliable."""
    text = head.replace(b"\0", b"").decode(errors="replace").lstrip("\ufeff\ufffd")
    lines = text.splitlines()
    whole = lines[:-1] if len(head) == _HEAD and len(lines) > 1 else lines
    return list(islice(filter(None, map(str.strip, whole)), count))


def is_muxviz_config(path: Path) -> bool:
    if suffix_of(path) not in (".txt", ".cfg", ".config", "") or not path.is_file():
        return False
    lines = first_lines(opening_of(path))
    return (
        bool(lines)
        and all(map(_CONFIG_LINE.fullmatch, lines))
        and ("config" in path.name.lower() or bool(_locate(path, lines[0].split(";")[0])))
    )


def read_config(path: Path, encoding: str | None = None) -> list[ConfigLine]:
    """The lines ``edges;label;layout`` of a muxViz config."""
    entries = []
    for number, line in enumerate(read_text(path, encoding).split("\n"), 1):
        if line.strip():
            edges, label, layout = (field.strip() for field in f"{line};;".split(";")[:3])
            files = {name: _locate(path, name) for name in (edges, layout) if name}
            if not (edge_file := files.get(edges)) or None in files.values():
                absent = layout if edge_file else edges
                raise InputError(f"{path}, line {number}: cannot find the file {absent!r}")
            names = _locate(path, label) if label.lower().endswith(".txt") else None
            entries.append(ConfigLine(edge_file, names or label, files.get(layout)))
    return entries


def _locate(config: Path, written: str) -> Path | None:
    """muxViz's paths start in its own folder, so try each of their tails from the config's."""
    parts = PureWindowsPath(written.strip()).parts  # this splits at both kinds of slash
    tails = [config.parent.joinpath(*parts[start:]) for start in range(len(parts))]
    above = [folder.joinpath(*parts) for folder in config.resolve().parents]
    # Unlike `Path.is_file`, this takes a name that is too long for one that is absent.
    return next(filter(os.path.isfile, (*tails, Path(written), *above)), None)
