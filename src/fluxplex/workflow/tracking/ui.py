"""MLflow's web interface, opened on the runs and their headline metrics."""

import json
import os
import sys
from typing import TYPE_CHECKING

from fluxplex.workflow.tracking.address import ENVIRONMENT

if TYPE_CHECKING:
    from fluxplex.workflow.tracking.store import Store

START_PAGE = "/runs"
RUNS_VARIABLE = "FLUXPLEX_RUNS_PAGE"

_HEADLINES = {
    "metrics": (
        "n_nodes",
        "accuracy",
        "accuracy_low",
        "accuracy_high",
        "lambda2",
        "n_communities",
        "ari",
    ),
    "tags": ("kind", "verdict", "current", "differs"),
}


def runs_page(store: "Store") -> str:
    """The path of a saved view of the runs, with those headline columns that any run fills."""
    runs = [run.data for run in store.runs() if run.info.lifecycle_stage == "active"]
    columns = [
        f"{group}.`{name}`"
        for group, names in _HEADLINES.items()
        for name in names
        if any(getattr(run, group).get(name, "") != "" for run in runs)
    ]
    attributes = [f"attributes.`{name}`" for name in ("Description", "Models")]
    view = {"selectedColumns": [*attributes, *columns], "runsHiddenMode": "SHOW_ALL"}
    store.client.set_experiment_tag(
        store.experiment_id, "mlflow.sharedViewState.fluxplex", json.dumps(view)
    )
    return f"/#/experiments/{store.experiment_id}/runs?viewStateShareKey=fluxplex"


def serve(uri: str, port: int, runs: str) -> None:
    """Become the server. One worker and no job queue take a sixth of the default's memory."""
    options = {
        "--host": "127.0.0.1",
        "--port": str(port),
        "--app-name": "fluxplex",
        "--workers": "1",
        "--allowed-hosts": "127.0.0.1:*,localhost:*",
        "--uvicorn-opts": "--log-level warning",  # or requests scroll the address away
    }
    command = [sys.executable, "-m", "mlflow", "ui", *(x for pair in options.items() for x in pair)]
    defaults = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PYTHONWARNINGS": "ignore"}
    store = {"MLFLOW_BACKEND_STORE_URI": uri, RUNS_VARIABLE: runs}  # anyone can read a command line
    os.execve(sys.executable, command, ENVIRONMENT | defaults | dict(os.environ) | store)
