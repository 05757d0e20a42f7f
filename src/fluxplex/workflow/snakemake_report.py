"""What `snakemake --report` shows of each result: its finding, captions and whole figures."""

from html import escape
from pathlib import Path
from typing import Any

from fluxplex.report.wording import shown
from fluxplex.store.report import read_finding


def caption(folder: str, figure: str = "") -> str:
    """One line of HTML: the result's finding, and how to read the figure of that name."""
    page = read_finding(Path(folder))
    parts = page["finding"], page["captions"].get(f"{figure}.png", "")
    return "<p><b>{}</b></p><p>{}</p>".format(*(escape(shown(part)) for part in parts))


def use_stylesheet(workflow: Any, file: Path) -> None:
    """Unless the user names one. A profile could only give a path from the working folder."""
    create_report = workflow.create_report

    def styled(report_settings: Any, **options: Any) -> None:
        if getattr(report_settings, "stylesheet_path", file) is None:
            report_settings.stylesheet_path = file
        create_report(report_settings=report_settings, **options)

    workflow.create_report = styled
