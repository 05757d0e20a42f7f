"""Store the analysis of a network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.output import report
from fluxplex.multiplex.output.figure import caption, plot_analysis
from fluxplex.multiplex.output.null_figure import plot_null
from fluxplex.multiplex.output.null_report import NULL_CAPTION
from fluxplex.multiplex.output.record import stamped
from fluxplex.multiplex.output.tables import write_tables
from fluxplex.multiplex.traces import Traces
from fluxplex.report.page import Page, as_text
from fluxplex.store.formats import write_json, write_text
from fluxplex.store.report import write_page

FILES = ("metrics.json", "report.txt", "network.png", "coupling.csv", "nodes.csv", "layers.csv")


def write_analysis(
    folder: Path, title: str, analysis: Analysis, traces: Traces, settings: Mapping[str, Any]
) -> None:
    """Fill `folder` with `FILES`, the page, and any links' table and null test's histogram."""
    plot_analysis(analysis, traces, folder / "network.png")
    write_tables(folder, analysis, traces.curve)
    write_json(folder / "metrics.json", stamped(analysis, settings))
    sections = report.sections(analysis)
    write_text(folder / "report.txt", as_text(sections) + "\n")
    figures, tags = {"network.png": caption(analysis, traces)}, {"verdict": analysis.verdict}
    if analysis.null_test:
        plot_null(analysis.null_test, folder / "null.png")
        figures["null.png"] = NULL_CAPTION
    write_page(folder, Page(title, report.finding(analysis), sections, figures, tags))
