"""Hashes of code, of users' files and of settings, which decide what is stale."""

import ast
import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from fluxplex.store.atomic import staged
from fluxplex.workflow.location import PACKAGE

# Editing these changes how a job reports or where its output goes, never what it computes.
_PLUMBING = {
    f"fluxplex.{name}"
    for name in (
        *("compiled", "errors", "progress", "report.wording", "store.atomic", "store.folder"),
        *("workflow.fingerprint", "workflow.job"),
    )
}
_KNOWN_CONTENTS = Path(".snakemake/fluxplex.contents")
_CLOCK_TICK = 2  # seconds; the coarsest with which a file system dates a change


def digest(*parts: object) -> str:
    """A short hash of JSON-ready values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(paths: Iterable[str | Path]) -> str:
    """A hash of what these files, and all files in these folders, hold, whatever their dates."""
    return digest([_content(Path(path)) for path in paths])


def _content(path: Path) -> object:
    """A file is read again only when its status has changed.

    That includes the time of its last change (ctime), which no copying program can set back.
    """
    if path.is_dir():
        return {child.name: _content(child) for child in path.iterdir()}
    status, memo = path.stat(), _KNOWN_CONTENTS / digest(str(path))
    state = digest(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    with suppress(OSError, ValueError):
        known_state, content = memo.read_text().split()
        if known_state == state:
            return content
    is_settled = time.time() - status.st_ctime > _CLOCK_TICK
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    if is_settled and os.access(".", os.W_OK):
        with staged(memo) as draft:
            draft.write_text(f"{state} {content}")
    return content


@cache
def code_digest(*files: Path) -> str:
    """A hash of `files` and of every fluxplex module that they import, directly or not.

    Comments, docstrings and layout do not count, so only an edit to the logic reruns a job.
    """
    return digest(sorted(_parse(file)[0] for file in code_files(*files)))


def code_files(*files: Path) -> set[Path]:
    """`files`, and the fluxplex modules whose logic they depend on."""
    pending, seen = set(files), set()
    while pending:
        file = pending.pop()
        seen.add(file)
        pending |= _parse(file)[1] - seen
    return seen


@cache
def _parse(file: Path) -> tuple[str, frozenset[Path]]:
    """A hash of the logic of a source file, and the library files that it imports."""
    imported: set[Path] = set()

    def logic(node: object) -> object:
        """Without empty fields, which each Python adds to. Its own printing of a tree varies."""
        if isinstance(node, list):
            return [logic(item) for item in node if not _is_docstring(item)]
        if not isinstance(node, ast.AST):
            return ascii(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.update(_library_files(node))
        if isinstance(node, ast.JoinedStr):  # some releases add empty pieces to an f-string
            node.values = [piece for piece in node.values if getattr(piece, "value", None) != ""]
        fields = {name: x for name, x in ast.iter_fields(node) if x is not None and x != []}
        return [type(node).__name__, *([name, logic(x)] for name, x in fields.items())]

    return digest(logic(ast.parse(file.read_bytes(), str(file)))), frozenset(imported)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _library_files(node: ast.Import | ast.ImportFrom) -> Iterator[Path]:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        names = [node.module or "", *(f"{node.module}.{name}" for name in names)]
    for name in names:
        if name.startswith("fluxplex.") and name not in _PLUMBING:
            path = PACKAGE.joinpath(*name.split(".")[1:])
            yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))
