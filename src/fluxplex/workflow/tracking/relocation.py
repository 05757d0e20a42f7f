"""Mending the store of a study that was moved or copied.

MLflow stores the folders of runs' files as absolute paths, and has no call to change them.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

_PLACES = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}


def relocate(database: Path | None) -> None:
    """Point the study's own store at the `mlruns` in the working folder, if it points elsewhere."""
    if not (database and database.is_file()):
        return
    with closing(sqlite3.connect(database, timeout=60)) as store, store:
        experiments = store.execute("SELECT experiment_id, artifact_location FROM experiments")
        for number, old in experiments.fetchall():
            new = str(Path.cwd() / "mlruns" / str(number))
            if old != new and old.startswith("/") and old.endswith(f"/mlruns/{number}"):
                _fetch_strays(store, old, new)
                for table, column in _PLACES.items():
                    store.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE experiment_id = :number AND instr({column}, :old) = 1",
                        {"old": old, "new": new, "number": number},
                    )


def _fetch_strays(store: sqlite3.Connection, old: str, new: str) -> None:
    """Copy in the files of runs that were written to the old place after the study had left it."""
    for (run,) in store.execute("SELECT run_uuid FROM runs").fetchall():
        if Path(old, run).is_dir() and not Path(new, run).exists():
            shutil.copytree(Path(old, run), Path(new, run))
