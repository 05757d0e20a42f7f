"""A training's history.csv: a row of numbers for each round."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from fluxplex.store.atomic import staged
from fluxplex.store.formats import reading

HISTORY_FILE = "history.csv"


def write_history(folder: Path, rows: Sequence[Mapping[str, float]]) -> None:
    with staged(folder / HISTORY_FILE) as draft, draft.open("w", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)


def read_history(folder: str | Path) -> list[dict[str, float]]:
    path = Path(folder, HISTORY_FILE)
    with reading(path, TypeError), path.open(newline="") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def mean_history(histories: Sequence[Sequence[Mapping[str, float]]]) -> list[dict[str, float]]:
    """The mean of several folds' histories, round by round."""
    rounds = zip(*histories, strict=False)  # on tiny data a smaller fold can have fewer
    return [{key: fmean(row[key] for row in rows) for key in rows[0]} for rows in rounds]
