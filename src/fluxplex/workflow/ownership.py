"""One run to a folder. A run that is killed frees it, and its surviving jobs give way."""

import os
import time
from pathlib import Path

from filelock import FileLock, Timeout

from fluxplex.errors import InputError
from fluxplex.store.atomic import staged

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
    os.environ[_VARIABLE] = str(time.time_ns())
    with staged(_OWNER) as draft:
        draft.write_text(os.environ[_VARIABLE])


def superseded() -> bool:
    """Whether a newer run has taken the folder from the one that started this process."""
    # Newer, not merely different: a cluster's node may see the file late, or briefly not at all.
    try:
        return int(_OWNER.read_text()) > int(os.environ[_VARIABLE])
    except (OSError, KeyError):
        return False
