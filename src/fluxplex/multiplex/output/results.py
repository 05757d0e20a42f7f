"""Store the analysis of a network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.output.report import as_record, as_text
from fluxplex.store.formats import Format, write_json

ANALYSIS = Format("network analysis", 1)


def stamped(analysis: Analysis, reading: Mapping[str, Any]) -> dict[str, Any]:
    """The analysis as JSON data, with its format's version and the settings that made it."""
    return as_record(analysis) | ANALYSIS.stamp({**reading, "coupling": analysis.coupling})


def write_analysis(folder: Path, analysis: Analysis, reading: Mapping[str, Any]) -> None:
    write_json(folder / "metrics.json", stamped(analysis, reading))
    (folder / "report.txt").write_text(as_text(analysis) + "\n", encoding="utf-8")
