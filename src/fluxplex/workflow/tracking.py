"""MLflow as a view of the result folders. The only module that imports mlflow.

Files are the state, so a failure here is a warning and never costs a result.
"""

import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from fluxplex.learn.history import HISTORY_FILE, read_history
from fluxplex.store.formats import RESULT, read_json
from fluxplex.workflow.fingerprint import digest

LOCAL_STORE = "sqlite:///mlflow.db"
ARTIFACT_LIMIT = 200 * 2**20  # bytes; a larger file stays in its result folder only

# MLflow reads these when it is imported.
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # otherwise fetched from the internet
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",  # the default waits minutes for a dead server
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}

log = logging.getLogger(__name__)


class Tracker:
    """One experiment in one store. A run is named after its result folder.

    A result that is rebuilt with the same settings replaces its run; other settings make a new
    run, so that the two can be compared.
    """

    def __init__(self, tracking_uri: str = LOCAL_STORE, experiment: str = "fluxplex") -> None:
        self.tracking_uri, self.experiment = tracking_uri, experiment
        self.failed = False
        self.experiment_id = self._live_run = ""

    def record(self, folder: Path) -> None:
        """Show a finished result: its settings, metrics, curves (history.csv) and files."""
        with self._tolerating_failure():
            client = self._client()
            settings = RESULT.check(read_json(folder / "settings.json"), folder)
            run = self._start(client, folder.name, settings)
            if (folder / HISTORY_FILE).exists():
                for row in read_history(folder):
                    _log_metrics(client, run, row)
            if (folder / "metrics.json").exists():
                _log_metrics(client, run, read_json(folder / "metrics.json"))
            for path in folder.iterdir():
                if path.is_file() and path.stat().st_size <= ARTIFACT_LIMIT:
                    client.log_artifact(run, str(path))
            client.set_tag(run, "result", _identity(folder))
            client.set_terminated(run)

    def catch_up(self, results: Path) -> list[Path]:
        """Record the results that the store lacks, and return them."""
        missing: list[Path] = []
        with self._tolerating_failure():
            client = self._client()
            for folder in sorted(stamp.parent for stamp in results.glob("*/settings.json")):
                if not self._search(client, f"tags.result = '{_identity(folder)}'"):
                    missing.append(folder)
        for folder in missing:
            self.record(folder)
        return missing

    @contextmanager
    def live(self, name: str, settings: Mapping[str, Any]) -> Iterator[None]:
        """Show a training while it runs; `record` later replaces it with the whole result."""
        with self._tolerating_failure():
            self._live_run = self._start(self._client(), name, settings)
        status = "FAILED"
        try:
            yield
            status = "FINISHED"
        finally:
            if not self.failed:
                with self._tolerating_failure():
                    self._client().set_terminated(self._live_run, status)

    def report(self, metrics: Mapping[str, float]) -> None:
        """Add a row of the history to the live run."""
        if not self.failed:
            with self._tolerating_failure():
                _log_metrics(self._client(), self._live_run, metrics)

    def _client(self) -> Any:
        for variable, value in ENVIRONMENT.items():
            os.environ.setdefault(variable, value)
        from mlflow import MlflowClient

        # Parallel jobs would otherwise race to create the tables and the experiment.
        with FileLock("mlflow.db.lock"):
            client = MlflowClient(self.tracking_uri)
            found = client.get_experiment_by_name(self.experiment)
            if found and found.lifecycle_stage == "deleted":
                client.restore_experiment(found.experiment_id)
            kind = {"mlflow.experimentKind": "custom_model_development"}  # not "GenAI"
            self.experiment_id = (
                found.experiment_id
                if found
                else client.create_experiment(self.experiment, tags=kind)
            )
        return client

    def _search(self, client: Any, condition: str) -> list[Any]:
        return client.search_runs([self.experiment_id], condition)

    def _start(self, client: Any, name: str, settings: Mapping[str, Any]) -> str:
        from mlflow.entities import Param

        tags = {"target": digest(str(Path.cwd()), name), "settings": digest(settings)}
        for old in self._search(client, f"tags.target = '{tags['target']}'"):
            if old.info.status == "RUNNING":
                client.set_terminated(old.info.run_id, "KILLED")
            if "result" not in old.data.tags or old.data.tags["settings"] == tags["settings"]:
                client.delete_run(old.info.run_id)
        run = client.create_run(self.experiment_id, tags=tags, run_name=name).info.run_id
        client.log_batch(run, params=[Param(k, str(v)[:6000]) for k, v in _flatten(settings)])
        return run

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failed = True
            log.warning(
                "fluxplex: MLflow was not updated (%s). No result is lost: `fluxplex track` "
                "adds what the store lacks.",
                str(error).partition("\n")[0][:200],
            )


def _identity(folder: Path) -> str:
    """Names one building of one result."""
    return digest(str(folder.resolve()), (folder / "settings.json").stat().st_mtime_ns)


def _log_metrics(client: Any, run: str, metrics: Mapping[str, Any]) -> None:
    from mlflow.entities import Metric

    now, step = int(time.time() * 1000), int(metrics.get("step", 0))
    numbers = [(k, v) for k, v in _flatten(metrics) if isinstance(v, int | float) and k != "step"]
    client.log_batch(run, metrics=[Metric(key, float(v), now, step) for key, v in numbers])


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Leaves under dotted names, in the characters that MLflow allows."""
    for key, value in tree.items():
        name = prefix + "".join(c if c.isalnum() or c in "_- " else "_" for c in str(key))
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{name}.")
        else:
            yield name[:250], value
