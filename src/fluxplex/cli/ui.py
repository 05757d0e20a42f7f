"""Browse this folder's results in the MLflow UI, on 127.0.0.1."""

import argparse
import os
import socket
import sys
from pathlib import Path

from fluxplex.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    from fluxplex.workflow.settings import mlflow_settings
    from fluxplex.workflow.tracking import ENVIRONMENT, Tracker

    tracker = Tracker(**mlflow_settings())
    if tracker.tracking_uri.startswith("http"):
        tracker.catch_up(Path("results"))
        print(f"config.yaml names a server, which has the runs: {tracker.tracking_uri}")
        return
    try:
        socket.create_server(("127.0.0.1", args.port)).close()
    except (OSError, OverflowError):
        raise InputError(f"port {args.port} is not free; choose another with --port") from None
    tracker.catch_up(Path("results"))
    # MLflow's own start page leads to its view for language models, which shows no runs.
    page = f"http://127.0.0.1:{args.port}/#/experiments/{tracker.experiment_id}/runs"
    print(f"The runs will be at {page} in a moment.", flush=True)
    # One worker and no job queue: a sixth of the default's memory, and a quicker start.
    server = ["ui", "--host", "127.0.0.1", "--port", str(args.port), "--workers", "1"]
    server += ["--uvicorn-opts", "--log-level warning"]  # or requests scroll the address away
    command = [sys.executable, "-m", "mlflow", *server, "--backend-store-uri", tracker.tracking_uri]
    variables = ENVIRONMENT | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, command, variables | dict(os.environ))
