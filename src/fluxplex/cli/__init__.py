"""Diffusion on graphs: exact super-diffusion verdicts, and fluid communities in tables."""

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from fluxplex.errors import InputError
from fluxplex.garbage import collect_seldom, exit_quickly
from fluxplex.workflow.tracking.address import without_credentials


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Each module of this package is one, with `add_arguments` and `run`."""
    parser = argparse.ArgumentParser(prog="fluxplex", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{found.name}")
        command = commands.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    collect_seldom()
    exit_quickly()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show λ
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(without_credentials(f"fluxplex: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
