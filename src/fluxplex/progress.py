"""Progress bars that suit a terminal and a cluster's log file alike."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(label: str, total: int, unit: str, **options: Any) -> tqdm:
    """Appears only for work that takes more than a moment."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=label, total=total, unit=unit, delay=1, mininterval=interval, maxinterval=60, **options
    )
