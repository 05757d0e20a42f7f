"""What every benchmark module shares. A module defines `rows(scratch)`, which yields `Row`s."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent

# A child's peak memory starts at its parent's, so commands are started from a small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass
class Row:
    """One line of the table: fluxplex beside a peer or baseline, timed in the same run."""

    feature: str
    interface: str  # library, CLI or workflow
    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    peak_mb: float | None = None
    growth: float | None = None  # time at ten times the size, over the time at this size


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of several calls, in seconds; the first also pays for imports and compiling."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(*command: object, cwd: Path | None = None) -> tuple[float, float]:
    """Run a program of this environment: its seconds, and the peak MB of its largest process."""
    program = [BIN / str(command[0]), *map(str, command[1:])]
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *program]
    seconds, kilobytes = subprocess.check_output(launcher, cwd=cwd).split()
    return float(seconds), int(kilobytes) / 1024


def reference_data() -> Path | None:
    """The folder of public networks and tables, if there is one."""
    folder = os.environ.get("FLUXPLEX_REFERENCE_DATA")
    return Path(folder) if folder else None
