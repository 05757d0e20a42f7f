"""The files that say what a result found: for people, and for MLflow and Snakemake's report."""

from pathlib import Path
from typing import Any

from fluxplex.report.page import PAGE_FILE, Page, as_html
from fluxplex.store.formats import Format, read_json, write_json, write_text

FINDING = Format("finding", 1)
FINDING_FILE = "finding.json"


def write_page(folder: Path, page: Page) -> None:
    """Call this once the page's figures are in `folder`."""
    write_text(folder / PAGE_FILE, as_html(page, folder))
    content = {"finding": page.finding, "captions": dict(page.figures), "tags": dict(page.tags)}
    write_json(folder / FINDING_FILE, FINDING.stamp({}) | content)


def read_finding(folder: Path) -> dict[str, Any]:
    """A result's `finding`, `captions` and `tags`, which are empty if it has no page."""
    if not (folder / FINDING_FILE).exists():
        return {"finding": "", "captions": {}, "tags": {}}
    FINDING.check(content := read_json(folder / FINDING_FILE), folder / FINDING_FILE)
    return content
