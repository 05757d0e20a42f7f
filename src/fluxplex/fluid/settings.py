"""How a stage declares its settings."""

from dataclasses import field
from typing import Any


def derived(default: Any, meaning: str) -> Any:
    """A setting that follows from a formula, a source or a budget of time or memory."""
    return field(default=default, metadata={"origin": "derived", "meaning": meaning})


def tuned(default: Any, meaning: str) -> Any:
    """A setting that was chosen by its scores on the tuning tables."""
    return field(default=default, metadata={"origin": "tuned", "meaning": meaning})
