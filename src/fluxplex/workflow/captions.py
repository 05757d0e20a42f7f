"""Each result's finding and captions, for `snakemake --report`."""

from html import escape
from pathlib import Path

from fluxplex.report.wording import shown
from fluxplex.store.report import read_finding


def caption(folder: str, figure: str = "") -> str:
    """One line of HTML: the result's finding, and how to read the figure of that name."""
    page = read_finding(Path(folder))
    parts = page["finding"], page["captions"].get(f"{figure}.png", "")
    return "<p><b>{}</b></p><p>{}</p>".format(*(escape(shown(part)) for part in parts))
