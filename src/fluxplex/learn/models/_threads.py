"""Running a compiled kernel on torch's own OpenMP threads.

Those spin for a while after each of torch's operations, so threads of any other pool would have to
fight them for the cores.
"""

import ctypes
from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import torch

T = TypeVar("T")

_TASK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)


def in_shares(work: Callable[[slice], T], count: int) -> list[T]:
    """`work` on an equal share of `count` items for each thread. It should release the GIL."""
    threads = max(1, min(count, torch.get_num_threads())) if _parallel else 1
    shares = [slice(*ends) for ends in pairwise(count * k // threads for k in range(threads + 1))]
    pending, done, failures = list(enumerate(shares)), {}, []

    def take_one(_: object) -> None:
        try:
            place, share = pending.pop()
            done[place] = work(share)
        except BaseException as failure:  # Ctrl-C too, which could not cross OpenMP
            failures.append(failure)

    if _parallel and threads > 1:
        _parallel(_TASK(take_one), None, threads, 0)
    if failures:
        raise failures[0]
    # OpenMP may start fewer threads than it was asked for.
    return [done[place] if place in done else work(share) for place, share in enumerate(shares)]
