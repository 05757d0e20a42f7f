"""A result folder, which the product shares with its user.

`settings.json` lists the files that a run wrote. A later run replaces or removes those and no
others, and only once all of its own are complete.
"""

import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fluxplex.errors import InputError
from fluxplex.store.atomic import DRAFT_PREFIX, staged
from fluxplex.store.formats import RESULT, read_json, write_json

STAMP_FILE = "settings.json"

# A stamp without a list of files stands for these, which may be replaced but are never removed.
_UNLISTED = re.compile(
    r"(communities|features|history|runs|summary)\.csv|(predictions|diagram)\.parquet|"
    r"(communities|map|network|phase_diagram(_3d|_epochs)?|epoch_scores|roc|loss|confusion|"
    r"reliability|summary|ari|scores)\.png|"
    r"metrics\.json|report\.txt|graph\.graphml|map\.npy|model\.safetensors"
)

Paths = Iterable[str | Path]


@contextmanager
def result_folder(
    folder: Path,
    kind: str,
    settings: Mapping[str, Any],
    inputs: Paths = (),
    expected: Iterable[str] = (),
    provenance: Mapping[str, Any] | None = None,
) -> Iterator[Path]:
    """Yield an empty folder to fill with files, and move them to `folder` if the block succeeds.

    Do the work inside the block: the stamp records when it began and ended.

    Args:
        kind: Such as ``network`` or ``clustering``. A result replaces only one of its own kind.
        inputs: Files that must be neither overwritten nor removed.
        expected: Files that the block is sure to write, so that a clash is refused before the work.
        provenance: More for the stamp, such as when earlier steps began.

    Raises:
        InputError: If a file would be lost. Nothing has changed then.
    """
    read = [Path(path) for path in inputs]
    _check_free(folder, kind, [STAMP_FILE, *expected], read)
    stamp = RESULT.stamp(settings) | {"kind": kind, "started": time.time(), **(provenance or {})}
    with _draft(folder) as draft:
        yield draft
        names = sorted(path.name for path in draft.iterdir())
        _check_free(folder, kind, [STAMP_FILE, *names], read)
        stamp |= {"ended": time.time(), "files": names}
        if not folder.exists():
            write_json(draft / STAMP_FILE, stamp)
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
            return
        old = [x for x in read_stamp(folder).get("files", []) if x not in names]
        _write_stamp(folder, stamp | {"files": names + old})  # a kill here leaves none unclaimed
        for name in names:
            (draft / name).replace(folder / name)
        for path in folder.iterdir():
            if path.name in old and not _is_among(path, read):
                path.unlink()
        _write_stamp(folder, stamp)


def read_stamp(folder: Path) -> dict[str, Any]:
    """The stamp of the result in `folder`, or nothing if it holds none."""
    with suppress(InputError):
        stamp = read_json(folder / STAMP_FILE)
        if isinstance(stamp, dict) and stamp.get("format") == RESULT.kind:
            return stamp
    return {}


def own_files(folder: Path) -> list[Path]:
    """The files of the result in `folder`, without those that its user has added."""
    if not (stamp := read_stamp(folder)):
        return []
    files = sorted(folder.iterdir())
    listed = stamp.get("files", [path.name for path in files if _UNLISTED.fullmatch(path.name)])
    return [path for path in files if path.name in (STAMP_FILE, *listed)]


def check_not_input(path: Path, inputs: Paths) -> None:
    if _is_among(path, inputs):
        raise InputError(f"{path}: this is an input, and would be overwritten; choose another name")


def _is_among(path: Path, files: Paths) -> bool:
    return path.exists() and any(Path(file).exists() and path.samefile(file) for file in files)


def _check_free(folder: Path, kind: str, names: Iterable[str], inputs: Paths) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: the results need a folder, and this is a file")
    if stamp := read_stamp(folder):
        RESULT.check(stamp, folder)
    if (other := stamp.get("kind", kind)) != kind:
        raise InputError(f"{folder}: holds another kind of result ({other}); choose another folder")
    ours = own_files(folder)
    for path in (folder / name for name in names):
        check_not_input(path, inputs)
        if (path.exists() or path.is_symlink()) and path not in ours:
            raise InputError(
                f"{path}: fluxplex did not write this file, and it would be overwritten; "
                "move it, or choose another folder"
            )


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    """An empty folder on the same file system as `folder`, which need not exist yet."""
    home = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=f"{DRAFT_PREFIX}{folder.name}-", dir=home) as stage:
        (draft := Path(stage, "draft")).mkdir()
        yield draft


def _write_stamp(folder: Path, stamp: Mapping[str, Any]) -> None:
    with staged(folder / STAMP_FILE) as draft:
        write_json(draft, stamp)
