"""One run to a folder. A run that is killed frees it, and its surviving jobs give way."""

import os
import uuid
from pathlib import Path

from filelock import FileLock, Timeout

from fluxplex.errors import InputError
from fluxplex.io.atomic import staged

_OWNER = Path(".snakemake/fluxplex.owner")
_VARIABLE = "FLUXPLEX_RUN"  # jobs inherit it, on a cluster too
_held: list[object] = []


def claim_folder() -> None:
    """Take the working folder for as long as this process lives."""
    lock = FileLock(".snakemake/fluxplex.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another run is working in {Path.cwd()}; wait for it to end, or stop it"
        ) from None
    _held.append(lock)
    os.environ[_VARIABLE] = uuid.uuid4().hex
    with staged(_OWNER) as draft:
        draft.write_text(os.environ[_VARIABLE])


def superseded() -> bool:
    """Whether a newer run has taken the folder from the one that started this process."""
    return _VARIABLE in os.environ and _OWNER.read_text() != os.environ[_VARIABLE]
