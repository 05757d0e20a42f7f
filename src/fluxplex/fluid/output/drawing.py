"""Figures drawn in other processes, which load Matplotlib while this one reads and clusters.

For a small table the figures would otherwise take longer than all the rest. This module loads
nothing numerical, so that the processes are forked before any library has started a thread.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

WORKERS = 2


class Drawings:
    """The figures of one result. Without a pool, each is drawn as it is added."""

    def __init__(self, pool: Any = None) -> None:
        self._pool = pool
        self._pending: list[Any] = []
        self._captions: dict[str, str] = {}

    def add(self, path: Path, picture: Any) -> None:
        """`picture` is one of the records in `pictures`."""
        self._captions[path.name] = picture.caption
        if self._pool:
            self._pending.append(self._pool.apply_async(_draw, (picture, path)))
        else:
            _draw(picture, path)

    def finish(self) -> dict[str, str]:
        """Wait for the files, and give each one's caption."""
        for drawing in self._pending:
            drawing.get(timeout=600)  # a pool would wait for ever for a worker that was killed
        return self._captions


@contextmanager
def drawing_aside() -> Iterator[Drawings]:
    """On Linux with a second core. Elsewhere a new process is slow to start or unsafe to fork."""
    with ExitStack() as exits:
        pool = None
        if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
            with suppress(OSError):  # a sandbox may allow no semaphores
                pool = multiprocessing.get_context("fork").Pool(WORKERS, _prepare)
                exits.enter_context(pool)
        yield Drawings(pool)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(Exception):  # or the pool would restart it for ever; `_draw` meets the same fault
        import_module("fluxplex.fluid.output.figure")
        import_module("matplotlib.backends.backend_agg")


def _draw(picture: Any, path: Path) -> None:
    from fluxplex.fluid.output.figure import draw

    draw(picture, path)
