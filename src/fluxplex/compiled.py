"""How numerical kernels are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """Numba's `njit` with these options, cached on disk if any of its cache folders is writable."""

    def decorate(function: Callable) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # a read-only install and home, as in a container
            return njit(**options)(function)

    return decorate
