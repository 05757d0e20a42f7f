"""Find and read the files that belong with a network's file. The Snakefile imports this."""

import csv
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fluxplex.errors import InputError
from fluxplex.tables.text import encoding_of, open_file, read_text, reading, suffix_of

_CONFIG_LINE = re.compile(r"[^;]+\.[A-Za-z]\w*\s*(;[^;]*){1,2};?")


class ConfigLine(NamedTuple):
    """A line of a muxViz config. Its `label` is a layer's name, or a file of layers' names."""

    edges: Path
    label: str | Path
    layout: Path | None


def input_files(paths: Iterable[str | Path]) -> list[Path]:
    """`paths`, and every other file that reading them would open."""
    found = []
    for path in map(Path, paths):
        found += [path, *comune_files(path).values()]
        if path.is_file() and is_muxviz_config(path):
            found += [item for line in read_config(path) for item in line if isinstance(item, Path)]
    return list(dict.fromkeys(found))


def comune_files(path: Path) -> dict[str, Path]:
    """``NAME_nodes.txt`` and ``NAME_layers.txt``, if they lie beside ``NAME_multiplex.edges``."""
    name, is_edge_list = re.subn(r"(?i)(_multiplex)?\.edges(\.gz)?$", "", path.name)
    files = {kind: path.parent / f"{name}_{kind}.txt" for kind in ("nodes", "layers")}
    return {kind: file for kind, file in files.items() if is_edge_list and file.is_file()}


def read_labels(path: Path) -> dict[str, str]:
    """Id -> label, from lines like ``7 Medici`` under a header like ``nodeID nodeLabel``.

    Labels may hold spaces without quotes, so this is no job for the table reader.
    """
    lines = [line.strip() for line in read_text(path).replace("\t", " ").split("\n")]
    if not (lines := [line for line in lines if line.strip(",;")]):
        return {}
    delimiter = next((mark for mark in ",;" if mark in lines[0]), " ")
    with reading(path, csv.Error):
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    header = ["id", "label"] if rows[0][0].isdigit() else [x.lower() for x in rows.pop(0)]
    column = next((i for i, name in enumerate(header) if re.search("label|name", name)), None)
    if column is None:
        return {row[0].strip(): row[0].strip() for row in rows}
    labels = [delimiter.join(row[column : column + 1 + len(row) - len(header)]) for row in rows]
    ids = labels if column == 0 else [row[0] for row in rows]
    return {x.strip(): label.strip() or x.strip() for x, label in zip(ids, labels, strict=True)}


def first_lines(path: Path, count: int = 20) -> list[str]:
    """The first lines that hold anything."""
    with reading(path), open_file(path, "rt", encoding_of(path)) as file:
        return list(islice(filter(None, map(str.strip, file)), count))


def is_muxviz_config(path: Path) -> bool:
    if suffix_of(path) not in (".txt", ".cfg", ".config", ""):
        return False
    lines = first_lines(path)
    return (
        bool(lines)
        and all(map(_CONFIG_LINE.fullmatch, lines))
        and ("config" in path.name.lower() or bool(_locate(path, lines[0].split(";")[0])))
    )


def read_config(path: Path) -> list[ConfigLine]:
    """The lines ``edges;label;layout`` of a muxViz config."""
    entries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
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
    return next((path for path in (*tails, Path(written), *above) if path.is_file()), None)
