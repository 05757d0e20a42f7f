"""Browse this folder's results in the MLflow UI, on 127.0.0.1."""

import argparse
import socket
from pathlib import Path

from fluxplex.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    from fluxplex.workflow.settings import mlflow_settings
    from fluxplex.workflow.tracking.address import is_server, tracking_uri, without_credentials
    from fluxplex.workflow.tracking.tracker import Tracker
    from fluxplex.workflow.tracking.ui import START_PAGE, runs_page, serve

    tracker, uri = Tracker(**mlflow_settings()), tracking_uri()
    if not is_server(uri):
        try:
            socket.create_server(("127.0.0.1", args.port)).close()
        except (OSError, OverflowError):
            raise InputError(f"port {args.port} is not free; choose another with --port") from None
    tracker.catch_up(Path("results"))
    if tracker.failed:
        raise InputError(f"{uri}: the store could not be opened, or brought up to date")
    runs = runs_page(tracker.store)
    if is_server(uri):
        print(f"The server has the runs: {without_credentials(uri).rstrip('/')}{runs}")
        return
    print(f"The runs will be at http://127.0.0.1:{args.port}{START_PAGE} in a moment.", flush=True)
    serve(uri, args.port, runs)
