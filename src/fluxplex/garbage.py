"""Keeping Python's collector off the million objects that the libraries' imports make.

Searching them again and again, and once more at exit, is a quarter of a short command's time.
"""

import atexit
import gc


def exit_quickly() -> None:
    atexit.register(gc.freeze)


def collect_seldom() -> None:
    """Not for a training, whose dead tensors should go soon."""
    gc.set_threshold(100_000)
