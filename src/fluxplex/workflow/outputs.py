"""When Snakemake takes an output for built, and what it may delete.

Snakemake wipes an output before a rerun and after a failure. Its `update` flag restores a copy
instead, but then records the failed job as done. So for Snakemake, a result is only a marker in
its folder: the folder itself, with the user's notes and the last good result, is never its to
delete.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import _IOFile
from snakemake.settings.enums import RerunTrigger

from fluxplex.workflow.location import BUILT_MARKER


def guard_outputs(workflow: Any, made_here: Callable[[str], bool]) -> None:
    """Change how this process sees the outputs of the rules.

    Args:
        made_here: Whether one of the workflow's rules makes this path.
    """
    exists, remove = _IOFile.exists_local, _IOFile.remove

    async def is_built(file: Any) -> bool:
        if not await exists(file):
            return False
        if _is_result(file) and made_here(file) and not Path(file, BUILT_MARKER).exists():
            return False
        return not (is_unrecorded(file) and made_here(file))

    def is_unrecorded(file: Any) -> bool:
        """Without its record in .snakemake/, nothing says which settings and code made a file."""
        is_planning = workflow.is_main_process and workflow.iocache.active and workflow.persistence
        return (
            is_planning
            and RerunTrigger.PARAMS in workflow.dag_settings.rerun_triggers
            and workflow.persistence.metadata(file) is None
        )

    async def remove_or_unmark(file: Any, *arguments: Any, **options: Any) -> None:
        if _is_result(file) and made_here(file):
            mark_stale([file])
        else:
            await remove(file, *arguments, **options)

    _IOFile.exists_local, _IOFile.remove = is_built, remove_or_unmark


def mark_stale(outputs: Iterable[str]) -> None:
    """The results among these outputs no longer count as built, whatever becomes of this run."""
    for output in filter(_is_result, outputs):
        with suppress(FileNotFoundError, NotADirectoryError):
            Path(output, BUILT_MARKER).unlink()


def _is_result(path: str) -> bool:
    return os.path.dirname(path) == "results"  # noqa: PTH120
