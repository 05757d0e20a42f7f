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
    "metrics": ("n_nodes", "accuracy", "lambda2", "n_communities", "ari"),
    "tags": ("verdict", "current", "differs"),
}
# MLflow's own defaults. It draws no saved view that lacks any of them.
_DEFAULT_VIEW = {
    **{"searchFilter": "", "orderByKey": "attributes.start_time", "orderByAsc": False},
    **{"startTime": "ALL", "lifecycleFilter": "Active", "modelVersionFilter": "All Runs"},
    **{"datasetsFilter": [], "runsPinned": [], "runsHidden": [], "runsExpanded": {}},
    **{"runsVisibilityMap": {}, "runsHiddenMode": "FIRST_10_RUNS", "autoRefreshEnabled": True},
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
    view = _DEFAULT_VIEW | {"selectedColumns": ["attributes.`Description`", *columns]}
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
