"""Add this folder's results to an MLflow store that lacks them."""

import argparse
from pathlib import Path

from fluxplex.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tracking-uri", metavar="URI", help="default: the one in config.yaml")


def run(args: argparse.Namespace) -> None:
    from fluxplex.workflow.settings import mlflow_settings
    from fluxplex.workflow.tracking import Tracker

    chosen = {"tracking_uri": args.tracking_uri} if args.tracking_uri else {}
    tracker = Tracker(**mlflow_settings() | chosen)
    added = tracker.catch_up(Path("results"))
    if tracker.failed:
        raise InputError("the store could not be brought up to date")
    print("Added:", ", ".join(folder.name for folder in added) or "nothing, as none was missing")
