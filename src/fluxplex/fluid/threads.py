"""Threads that change how long a result takes, and never the result.

A threaded BLAS rounds differently for each number of threads, which can tip a close choice between
two cuts. So the libraries run serially, and whole blocks of work run side by side instead.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from threadpoolctl import ThreadpoolController

_allowed: ContextVar[int] = ContextVar("allowed", default=0)


@contextmanager
def serial_libraries() -> Iterator[int]:
    """Hold BLAS and OpenMP to one thread, and yield how many BLAS was allowed before."""
    pools = _pools("sklearn" in sys.modules)
    blas = pools.select(user_api="blas").info()
    threads = _allowed.get() or max((library["num_threads"] for library in blas), default=1)
    token = _allowed.set(threads)
    try:
        with pools.limit(limits=1):
            yield threads
    finally:
        _allowed.reset(token)


@cache
def _pools(with_sklearn: bool) -> ThreadpoolController:
    """The search for loaded libraries is slow, so it is repeated only for scikit-learn's OpenMP."""
    return ThreadpoolController()
