"""MLflow's web interface, opened on the runs and their headline metrics."""

import os
import sys
from typing import TYPE_CHECKING
from urllib.parse import quote

from fluxplex.workflow.tracking.address import ENVIRONMENT

if TYPE_CHECKING:
    from fluxplex.workflow.tracking.store import Store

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


def runs_page(server: str, store: "Store") -> str:
    """The address of the table of runs, with those headline columns that any run fills."""
    runs = [run.data for run in store.runs() if run.info.lifecycle_stage == "active"]
    columns = [
        f"{group}.`{name}`"
        for group, names in _HEADLINES.items()
        for name in names
        if any(getattr(run, group).get(name, "") != "" for run in runs)
    ]
    shown = quote(",".join(["attributes.`Description`", *columns]), safe=",")
    return f"{server.rstrip('/')}/#/experiments/{store.experiment_id}/runs?selectedColumns={shown}"


def serve(uri: str, port: int) -> None:
    """Become the server. One worker and no job queue take a sixth of the default's memory."""
    options = {
        "--host": "127.0.0.1",
        "--port": str(port),
        "--workers": "1",
        "--allowed-hosts": "127.0.0.1:*,localhost:*",
        "--uvicorn-opts": "--log-level warning",  # or requests scroll the address away
    }
    command = [sys.executable, "-m", "mlflow", "ui", *(x for pair in options.items() for x in pair)]
    defaults = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PYTHONWARNINGS": "ignore"}
    store = {"MLFLOW_BACKEND_STORE_URI": uri}  # other users can read a command line
    os.execve(sys.executable, command, ENVIRONMENT | defaults | dict(os.environ) | store)
