"""What went into a job's output: the time that it and all jobs before it took, and their data."""

import json
import subprocess
import time
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from fluxplex.report.wording import shown
from fluxplex.store.atomic import staged
from fluxplex.workflow.fingerprint import digest
from fluxplex.workflow.location import workflow_folder

_FOLDER = Path(".snakemake/fluxplex.provenance")


class Provenance:
    """Begun with a job from its inputs' records, and saved as its output's once that is written."""

    def __init__(self, snakemake: Any) -> None:
        self.output, self.started = snakemake.output[0], time.time()
        self.spans: list[list[float]] = []
        self.data: set[tuple[str, str]] = set()
        for file in snakemake.input:
            with suppress(OSError):
                record = json.loads((_FOLDER / digest(file)).read_text())
                self.spans += record["spans"]
                self.data.update(map(tuple, record["data"]))
        params = snakemake.params
        files = [file for file in snakemake.input if not (_FOLDER / digest(file)).exists()]
        if files and params.get("contents"):
            self.data.add((shown(Path(files[0]).name), params.contents))
        elif not snakemake.input:  # samples or an example, which their folder names
            self.data.add((Path(self.output).parent.name, digest(params.get("settings"))))

    def stamp(self) -> dict[str, Any]:
        """For a result. It counts as begun as long ago as its jobs took, without the pauses."""
        names = sorted({name for name, _ in self.data})
        return {
            "started": self.started - sum(end - start for start, end in _merged(self.spans)),
            "data": {x: digest(sorted(h for name, h in self.data if name == x)) for x in names},
            **_release(),
        }

    def save(self) -> None:
        spans = _merged([*self.spans, [self.started, time.time()]])
        with staged(_FOLDER / digest(self.output)) as draft:
            draft.write_text(json.dumps({"spans": spans, "data": sorted(self.data)}))


def _merged(spans: list[list[float]]) -> list[list[float]]:
    """
    >>> _merged([[5, 6], [0, 2], [1, 3]])
    [[0, 3], [5, 6]]
    """
    merged: list[list[float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged


def _release() -> dict[str, str]:
    """The version of fluxplex, and its commit if it runs from a checkout."""
    found = {}
    with suppress(PackageNotFoundError):
        found["version"] = version("fluxplex")
    if (workflow_folder() / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            git = ["git", "-C", str(workflow_folder()), "rev-parse", "HEAD"]
            found["commit"] = subprocess.check_output(git, text=True, stderr=subprocess.DEVNULL)[
                :40
            ]
    return found
