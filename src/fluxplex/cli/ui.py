"""Browse this folder's results in the MLflow UI, on 127.0.0.1."""

import argparse
import os
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    from fluxplex.tracking import ENVIRONMENT, Tracker
    from fluxplex.workflow.settings import mlflow_settings

    tracker = Tracker(**mlflow_settings())
    tracker.catch_up(Path("results"))
    if tracker.tracking_uri.startswith("http"):
        print(f"config.yaml names a server, which has the runs: {tracker.tracking_uri}")
        return
    print(f"The runs will be at http://127.0.0.1:{args.port} in a moment.", flush=True)
    # One worker and no job queue: a sixth of the default's memory, and a quicker start.
    server = ["ui", "--host", "127.0.0.1", "--port", str(args.port), "--workers", "1"]
    command = [sys.executable, "-m", "mlflow", *server, "--backend-store-uri", tracker.tracking_uri]
    variables = ENVIRONMENT | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, command, variables | dict(os.environ))
