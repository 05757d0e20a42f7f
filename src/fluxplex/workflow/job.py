"""What every workflow script does around its real work."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fluxplex.errors import InputError
from fluxplex.garbage import collect_seldom, exit_quickly
from fluxplex.store.atomic import discard_drafts, staged
from fluxplex.store.folder import result_folder
from fluxplex.workflow.location import BUILT_MARKER
from fluxplex.workflow.ownership import superseded
from fluxplex.workflow.provenance import Provenance
from fluxplex.workflow.tracking.tracker import Tracker

log = logging.getLogger("fluxplex")


@contextmanager
def job(snakemake: Any) -> Iterator[Path]:
    """Yield the path at which to write the rule's one output, a file or a folder.

    The output appears whole or not at all. Messages and failures go to the rule's log.
    """
    with _supervised(snakemake) as (output, _), staged(output) as draft:
        yield draft
        _give_way()


@contextmanager
def result(snakemake: Any, kind: str, settings: Mapping[str, Any]) -> Iterator[Path]:
    """`job` for a result: yield an empty folder, then publish its files and show them in MLflow."""
    collect_seldom()
    with _supervised(snakemake) as (output, provenance):
        with result_folder(
            output, kind, settings, snakemake.input, (), provenance.stamp()
        ) as draft:
            yield draft
            _give_way()
        (output / BUILT_MARKER).touch()
    Tracker(**snakemake.config["mlflow"]).record(output)


@contextmanager
def live(snakemake: Any, settings: Mapping[str, Any]) -> Iterator[Callable[..., None]]:
    """Show a training in MLflow while it runs. Yields what to call with each row of its history."""
    tracker = Tracker(**snakemake.config["mlflow"])
    with tracker.live(Path(snakemake.output[0]).name, settings):
        yield tracker.report


@contextmanager
def _supervised(snakemake: Any) -> Iterator[tuple[Path, Provenance]]:
    output, provenance = Path(snakemake.output[0]), Provenance(snakemake)
    if numba := sys.modules.get("numba"):  # Snakemake limits other libraries' threads, not these
        numba.set_num_threads(min(snakemake.threads, numba.config.NUMBA_NUM_THREADS))
    exit_quickly()
    _start_logging(snakemake.log[0])
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    threading.Thread(target=_watch_for_newer_run, daemon=True).start()
    _give_way()
    discard_drafts(output)
    try:
        yield output, provenance
        provenance.save()
    except (InputError, OSError) as error:
        log.error("fluxplex: %s", error)
        sys.exit(2)
    except Exception:
        log.exception("fluxplex: %s failed", output)
        sys.exit(1)
    log.info("wrote %s", output)


def _start_logging(file: str) -> None:
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    Path(file).write_text("")
    # Importing MLflow closes every handler, and only one that appends opens its file again.
    record = logging.FileHandler(file, "a", encoding="utf-8")
    record.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[terminal, record], format="%(message)s", force=True)
    log.setLevel(logging.INFO)


def _give_way() -> None:
    if superseded():
        os._exit(1)  # at once: anything more that this job wrote could replace newer work


def _watch_for_newer_run() -> None:
    while True:
        time.sleep(1)
        _give_way()
