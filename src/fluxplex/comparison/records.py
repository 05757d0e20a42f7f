"""The file that holds one side's records for one table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fluxplex.store.formats import Format, read_json, write_json

RECORDS = Format("comparison records", 1)


def write_records(path: Path, records: pd.DataFrame, settings: Mapping[str, Any]) -> None:
    columns = records.astype(object).where(records.notna(), None).to_dict("list")
    write_json(path, RECORDS.stamp(settings) | {"records": columns})


def read_records(paths: Sequence[str | Path]) -> pd.DataFrame:
    parts = []
    for path in paths:
        RECORDS.check(content := read_json(Path(path)), path)
        parts.append(pd.DataFrame(content["records"]).dropna(axis=1, how="all"))
    return pd.concat(parts, ignore_index=True)
