"""All-or-nothing writing of a file or a folder."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = ".partial-"


@contextmanager
def staged(path: str | Path) -> Iterator[Path]:
    """Yield a free path of the same name, and move it to `path` if the block succeeds.

    The block creates a file or a folder there. A file replaces an older file; a folder replaces
    only an empty folder, so nothing of the user's is ever deleted.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{DRAFT_PREFIX}{path.name}-"
    try:
        with tempfile.TemporaryDirectory(prefix=prefix, dir=path.parent) as stage:
            draft = Path(stage, path.name)
            yield draft
            draft.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and not error.filename:
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise


def discard_drafts(path: Path) -> None:
    """Delete what killed writers of `path` left beside it or in it."""
    for sibling in [x for home in (path.parent, path) for x in home.glob(f"{DRAFT_PREFIX}*")]:
        if sibling.name.rpartition("-")[0] == DRAFT_PREFIX + path.name:
            shutil.rmtree(sibling, ignore_errors=True)
