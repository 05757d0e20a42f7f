"""The runs of one study in one MLflow experiment: finding, starting and retiring them."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from fluxplex.store.atomic import staged
from fluxplex.store.formats import write_text
from fluxplex.workflow.fingerprint import digest
from fluxplex.workflow.tracking.address import ENVIRONMENT, is_server, own_database, tracking_uri
from fluxplex.workflow.tracking.entry import differences
from fluxplex.workflow.tracking.relocation import relocate

for _variable, _value in ENVIRONMENT.items():
    os.environ.setdefault(_variable, _value)

from mlflow import MlflowClient, MlflowException, entities  # noqa: E402
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository  # noqa: E402

_STUDY_FILE = Path("results/.study")
_NOT_GENAI = {"mlflow.experimentKind": "custom_model_development"}


class Store:
    """A run's tags say which `target` of which study it shows, with which `settings`.

    A finished run also has the tag `result`, which names one building of that target.
    """

    def __init__(self, experiment: str) -> None:
        self.uri = tracking_uri()
        self.database = own_database(self.uri)
        # Parallel jobs would race to create a database's tables. A server sees to its own.
        with nullcontext() if is_server(self.uri) else FileLock("mlflow.db.lock", timeout=120):
            relocate(self.database)
            self.client = MlflowClient(self.uri)
            if not self.client.get_experiment_by_name(experiment):
                with suppress(MlflowException):  # another job was quicker
                    self.client.create_experiment(experiment, tags=_NOT_GENAI)
            found: Any = self.client.get_experiment_by_name(experiment)
            self.experiment_id: str = found.experiment_id
            if found.lifecycle_stage == "deleted":
                self.client.restore_experiment(self.experiment_id)
                self.tidy_all()

    def runs(self, name: str | None = None) -> list[Any]:
        """The study's runs, or those of one target, hidden ones too, the newest last."""
        condition = f"attributes.run_name = '{name}'" if name else ""
        every = self.client.search_runs(
            [self.experiment_id], condition, entities.ViewType.ALL, max_results=50_000
        )
        ours = [
            run
            for run in every
            if "target" in run.data.tags
            and (self.database or run.data.tags["target"] == self._target(run.info.run_name))
        ]
        return sorted(ours, key=lambda run: run.info.end_time or run.info.start_time)

    def start(self, name: str, settings: Mapping[str, Any], started: float) -> str:
        """A new run. The runs of this target that never finished make way."""
        for old in self.runs(name):
            if "result" not in old.data.tags:
                self._retire(old)
        tags = {"target": self._target(name), "settings": digest(settings)}
        return self.client.create_run(
            self.experiment_id, int(started * 1000), tags, name
        ).info.run_id

    def log(
        self,
        run: str,
        metrics: Mapping[str, float],
        parameters: Mapping[str, str] | None = None,
        tags: Mapping[str, str] | None = None,
        step: int = 0,
        when: float | None = None,
    ) -> None:
        moment = int((when or time.time()) * 1000)
        self.client.log_batch(
            run,
            [entities.Metric(name, value, moment, step) for name, value in metrics.items()],
            [entities.Param(*item) for item in (parameters or {}).items()],
            [entities.RunTag(*item) for item in (tags or {}).items()],
        )

    def log_data(self, run: str, data: Mapping[str, str]) -> None:
        """`data` has a hash for the name of each data set or file."""
        sets = (entities.Dataset(x, data[x], "local", json.dumps({"uri": x})) for x in data)
        self.client.log_inputs(run, [entities.DatasetInput(item, []) for item in sets])

    def log_model(self, run: str, kind: str, file: Path) -> None:
        from mlflow.pyfunc import save_model

        model = self.client.create_logged_model(self.experiment_id, "model", run)
        with tempfile.TemporaryDirectory() as scratch:
            (data := Path(scratch, kind)).mkdir()
            shutil.copy(file, data)
            saved, loader = f"{scratch}/saved", f"{__package__}.pyfunc"
            save_model(saved, loader, str(data), pip_requirements=[])
            self.client.log_model_artifacts(model.model_id, saved)
        self.client.finalize_logged_model(model.model_id, "READY")
        self.client.log_outputs(run, [entities.LoggedModelOutput(model.model_id, 0)])

    def tidy(self, name: str, current: str | None) -> None:
        """Keep one run for each of a target's settings, and say what tells them apart.

        Args:
            current: The `result` tag of what is now in results/.
        """
        finished = [run for run in self.runs(name) if "result" in run.data.tags]
        finished.sort(key=lambda run: (_is_shown(run), run.data.tags["result"] == current))
        kept = {run.data.tags["settings"]: run for run in finished}
        for run in finished:
            if run is not kept[run.data.tags["settings"]]:
                self._retire(run)
        shown = list(filter(_is_shown, kept.values()))
        for run, differs in zip(shown, differences([x.data.params for x in shown]), strict=True):
            tags = {"current": str(run.data.tags["result"] == current).lower(), "differs": differs}
            if not tags.items() <= run.data.tags.items():
                self.log(run.info.run_id, {}, tags=tags)

    def tidy_all(self, results: Mapping[str, str] | None = None) -> None:
        """`results` has the `result` tag of each folder in results/; by default, none changed."""
        runs = self.runs()
        if results is None:
            current = (run for run in runs if run.data.tags.get("current") == "true")
            results = {run.info.run_name: run.data.tags["result"] for run in current}
        for name in {run.info.run_name for run in runs if "'" not in run.info.run_name}:
            self.tidy(name, results.get(name))

    def _retire(self, run: Any) -> None:
        """Delete a run with its files and its model. A server only lets a client hide the entry."""
        models = [self.client.get_logged_model(x.model_id) for x in _model_outputs(run)]
        for place in (run.info.artifact_uri, *(model.artifact_location for model in models)):
            with suppress(MlflowException):  # a server may forbid it
                get_artifact_repository(place, self.uri).delete_artifacts()
        for model in models:
            self.client.delete_logged_model(model.model_id)
        if run.info.lifecycle_stage == "active":
            self.client.delete_run(run.info.run_id)
        if not is_server(self.uri):
            self.client._tracking_client.store._hard_delete_run(run.info.run_id)  # as `mlflow gc`

    def _target(self, name: str) -> str:
        """A study goes by the path at which it first had a run, wherever it is now."""
        if not _STUDY_FILE.exists():
            with staged(_STUDY_FILE) as draft:
                write_text(draft, json.dumps(str(Path.cwd())))
        return digest(json.loads(_STUDY_FILE.read_text()), name)


def _is_shown(run: Any) -> bool:
    return run.info.lifecycle_stage == "active"


def _model_outputs(run: Any) -> list[Any]:
    return run.outputs.model_outputs if run.outputs and _is_shown(run) else []
