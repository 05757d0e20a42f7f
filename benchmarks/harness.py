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
    start = time.perf_counter()
    process = subprocess.Popen(
        [BIN / str(command[0]), *map(str, command[1:])],
        cwd=cwd,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def reference_data() -> Path | None:
    """The folder of public networks and tables, if there is one."""
    folder = os.environ.get("FLUXPLEX_REFERENCE_DATA")
    return Path(folder) if folder else None
