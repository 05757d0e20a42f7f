"""Add this folder's results to an MLflow store that lacks them."""

import argparse
from pathlib import Path

from fluxplex.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tracking-uri", metavar="URI", help="default: config.yaml's, or MLFLOW_TRACKING_URI"
    )


def run(args: argparse.Namespace) -> None:
    from fluxplex.workflow.settings import mlflow_settings
    from fluxplex.workflow.tracking.address import adopt_address
    from fluxplex.workflow.tracking.tracker import Tracker

    tracker = Tracker(**mlflow_settings())
    adopt_address({"tracking_uri": args.tracking_uri})
    added = tracker.catch_up(Path("results"))
    if tracker.failed:
        raise InputError("the store could not be brought up to date")
    print("Added:", ", ".join(folder.name for folder in added) or "nothing, as none was missing")
