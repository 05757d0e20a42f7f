"""Hashes of code and of settings, which decide what is stale."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fluxplex.workflow.location import PACKAGE

# Editing these changes how a job reports, never what it computes.
_PLUMBING = ("fluxplex.errors", "fluxplex.io.atomic", "fluxplex.tracking", "fluxplex.workflow.job")


def digest(*parts: object) -> str:
    """A short hash of JSON-ready values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_digest(*files: Path) -> str:
    """A hash of `files` and of every fluxplex module that they import, directly or not.

    Comments, docstrings and layout do not count, so only an edit to the logic reruns a job.
    """
    pending, seen = set(files), set()
    while pending:
        file = pending.pop()
        seen.add(file)
        pending |= _parse(file)[1] - seen
    return digest(sorted(_parse(file)[0] for file in seen))


@cache
def _parse(file: Path) -> tuple[str, frozenset[Path]]:
    """The logic of a source file as text, and the library files that it imports."""
    tree = ast.parse(file.read_bytes())
    imported: set[Path] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imported.update(_library_files(node))
    return ast.unparse(tree), frozenset(imported)


def _library_files(node: ast.Import | ast.ImportFrom) -> Iterator[Path]:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        names = [node.module or "", *(f"{node.module}.{name}" for name in names)]
    for name in names:
        if name.startswith("fluxplex.") and name not in _PLUMBING:
            path = PACKAGE.joinpath(*name.split(".")[1:])
            yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))
