"""Showing results and live trainings in MLflow.

Files are the state, so a failure here is a warning and never costs a result.
"""

import logging
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxplex.learn.history import HISTORY_FILE, read_history
from fluxplex.store.folder import STAMP_FILE, own_files, read_stamp
from fluxplex.store.formats import RESULT
from fluxplex.workflow.fingerprint import digest
from fluxplex.workflow.tracking import entry
from fluxplex.workflow.tracking.address import without_credentials

if TYPE_CHECKING:
    from fluxplex.workflow.tracking.store import Store

ARTIFACT_LIMIT = 200 * 2**20  # bytes; a larger file stays in its result folder only

log = logging.getLogger(__name__)


class Tracker:
    """One experiment. A run is named after its result folder.

    A result that is rebuilt with the same settings replaces its run; other settings make a new
    run, so that the two can be compared.
    """

    def __init__(self, experiment: str = "fluxplex") -> None:
        self.experiment = experiment
        self.failed = False
        self._live_run = ""

    @cached_property
    def store(self) -> "Store":
        from fluxplex.workflow.tracking.store import Store

        return Store(self.experiment)

    def record(self, folder: Path) -> None:
        """Show a finished result: its finding, settings, metrics, curves, files and model."""
        with self._tolerating_failure():
            store, stamp = self.store, read_stamp(folder)
            settings = RESULT.check(stamp, folder)
            metrics = entry.metrics_of(folder, settings)
            ended = stamp.get("ended") or (folder / STAMP_FILE).stat().st_mtime
            # A training that came back from its checkpoint was still work.
            started = min(stamp.get("started", ended), ended - metrics.get("training_seconds", 0))
            run = store.start(folder.name, settings, started)
            for row in read_history(folder) if (folder / HISTORY_FILE).exists() else ():
                self._log_round(run, row, started + row["seconds"])
            tags = entry.tags_of(folder, stamp)
            tags |= self._added_by_users(folder.name, settings, tags)
            store.log(run, metrics, entry.parameters_of(settings), tags, when=ended)
            store.log_data(run, stamp.get("data", {}))
            for path in own_files(folder):
                if path.stat().st_size <= ARTIFACT_LIMIT:
                    store.client.log_artifact(run, str(path))
                    # Loading a model must run no code, so one of the user's own is left out.
                    if path.stem == "model" and ".py" not in settings.get("architecture", ""):
                        store.log_model(run, stamp.get("kind", "classifier"), path)
            store.client.set_terminated(run, end_time=int(ended * 1000))
            store.client.set_tag(run, "result", _identity(folder))
            store.tidy(folder.name, _identity(folder))

    def catch_up(self, results: Path) -> list[Path]:
        """Record the results that the store lacks, and return them."""
        missing: list[Path] = []
        with self._tolerating_failure():
            folders = {x.name: _identity(x) for x in sorted(results.glob("*/")) if read_stamp(x)}
            shown = (run for run in self.store.runs() if run.info.lifecycle_stage == "active")
            known = {(run.info.run_name, run.data.tags.get("result")) for run in shown}
            missing = [results / item[0] for item in folders.items() if item not in known]
            for folder in missing:
                self.record(folder)
            self.store.tidy_all(folders)
        return missing

    @contextmanager
    def live(self, name: str, settings: Mapping[str, Any]) -> Iterator[None]:
        """Show a training while it runs; `record` later replaces it with the whole result."""
        with self._tolerating_failure():
            self._live_run = self.store.start(name, settings, time.time())
            shown = entry.sizes_of(settings), entry.parameters_of(settings), {"kind": "training"}
            self.store.log(self._live_run, *shown)
        status = "FAILED"
        try:
            yield
            status = "FINISHED"
        except (SystemExit, KeyboardInterrupt):
            status = "KILLED"
            raise
        finally:
            if not self.failed:
                with self._tolerating_failure():
                    self.store.client.set_terminated(self._live_run, status)

    def report(self, row: Mapping[str, float]) -> None:
        """Add a row of the history to the live run."""
        if not self.failed:
            with _uninterrupted(), self._tolerating_failure():
                self._log_round(self._live_run, row, time.time())

    def __getstate__(self) -> dict[str, Any]:
        """A training's other processes connect by themselves."""
        return {name: value for name, value in vars(self).items() if name != "store"}

    def _log_round(self, run: str, row: Mapping[str, float], when: float) -> None:
        self.store.log(run, entry.numbers_in(row), step=int(row["step"]), when=when)

    def _added_by_users(
        self, name: str, settings: Mapping[str, Any], tags: Mapping[str, str]
    ) -> dict[str, str]:
        """The tags and the notes that someone put on the run that is about to be replaced."""
        added: dict[str, str] = {}
        for old in (run.data.tags for run in self.store.runs(name)):
            if old["settings"] == digest(settings) and "result" in old:
                ours = {*tags, "target", "result", "current", "differs"}
                added |= {x: old[x] for x in old if x not in ours and not x.startswith("mlflow.")}
                finding = entry.as_markdown(old.get("finding", ""))
                if note := old.get(entry.DESCRIPTION, "").replace(finding, "").strip():
                    added[entry.DESCRIPTION] = f"{tags.get(entry.DESCRIPTION, '')}\n\n{note}"
        return added

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failed = True
            log.warning(
                "fluxplex: MLflow was not updated (%s). No result is lost: `fluxplex track` "
                "adds what the store lacks.",
                without_credentials(str(error)).partition("\n")[0][:200],
            )


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off a signal to stop: amid a write it would leave SQLite locked against the last one."""
    received: list[int] = []
    handlers = {
        stop: signal.signal(stop, lambda number, _: received.append(number))
        for stop in (signal.SIGTERM, signal.SIGINT)
    }
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if received:
            signal.raise_signal(received[0])


def _identity(folder: Path) -> str:
    """Names one building of one result, wherever its folder is. The stamp holds when it was."""
    return digest(folder.name, read_stamp(folder))
