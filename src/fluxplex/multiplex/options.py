"""The options of an analysis, under the names that keywords, config keys and the CLI share."""

import math
from collections.abc import Mapping
from typing import Any

QUESTION = ("coupling", "topology", "copies", "rates")  # what decides λ2
ASKING = ("sweep", "null_draws", "null_model", "seed")  # what `analyze` solves besides


def recorded(settings: Mapping[str, Any]) -> dict[str, Any]:
    """For JSON, which has no infinity: the strong-coupling limit is None."""
    return dict(settings) | ({"coupling": None} if settings.get("coupling") == math.inf else {})
