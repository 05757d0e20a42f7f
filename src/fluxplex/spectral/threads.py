"""Threads that change how long a result takes, and never the result.

A threaded BLAS rounds differently for each number of threads, which can tip a close choice between
two cuts. And NumPy's and SciPy's copies of it spin against each other in an iteration that uses
both. So the libraries run serially, and whole blocks of work run side by side instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from threadpoolctl import ThreadpoolController

_allowed: ContextVar[int] = ContextVar("allowed", default=0)


@contextmanager
def serial_libraries() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many BLAS was allowed before."""
    if threads := _allowed.get():
        yield threads
        return
    pools = _pools()
    blas = pools.select(user_api="blas").info()
    threads = max((library["num_threads"] for library in blas), default=1)
    token = _allowed.set(threads)
    try:
        with pools.limit(limits=1):
            yield threads
    finally:
        _allowed.reset(token)


@cache
def _pools() -> ThreadpoolController:
    """The search for loaded libraries is slow, so it is done once, with SciPy's BLAS loaded."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
