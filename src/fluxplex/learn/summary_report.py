"""The page of all models on one data set."""

from collections.abc import Mapping, Sequence
from typing import Any

from fluxplex.ensembles.wording import data_section, size_in_words
from fluxplex.learn.classifier_report import BASELINES
from fluxplex.report.page import Page, Section, Table

FIGURE = "summary.png"

_COLUMNS = {
    "accuracy": ("Accuracy", ".2%"),
    "paper_accuracy": ("The paper's", ".2%"),
    "balanced_accuracy": ("Balanced", ".2%"),
    "auc": ("AUC", ".4f"),
    "ssim": ("SSIM", ".3f"),
    "training_seconds": ("Training, s", ",.0f"),
    "microseconds_a_sample": ("µs a sample", ",.0f"),
}


def summary_page(name: str, rows: Sequence[Mapping[str, Any]], data: Mapping[str, Any]) -> Page:
    """`rows` are those of `summary_rows`, and `data` the test set's settings."""
    model, rule = (
        max((row for row in rows if row["kind"] == kind), key=lambda row: row["accuracy"])
        for kind in ("model", "baseline")
    )
    finding = (
        f"On {size_in_words(data)} the best model is {model['name']}, right on "
        f"{model['accuracy']:.2%}; the best baseline, {rule['name']}, scores "
        f"{rule['accuracy']:.2%}. The model takes {model['microseconds_a_sample']:,.0f} µs a "
        f"sample, and the exact solver {rows[-1]['microseconds_a_sample']:,.0f} µs."
    )
    shown = {key: column for key, column in _COLUMNS.items() if any(key in row for row in rows)}
    cells = [
        [
            row["name"],
            *(
                "" if row.get(key) is None else format(row[key], form)
                for key, (_, form) in shown.items()
            ),
        ]
        for row in rows
    ]
    table = Table(cells, "<" + ">" * len(shown), ["", *(label for label, _ in shown.values())])
    caption = (
        "A row for each model, each baseline and the exact solver. Further left is better for "
        "errors and times, which are on logarithmic axes, and further right for AUC and SSIM."
    )
    sections = [
        Section("Models and baselines", [table, BASELINES]),
        data_section("Test data", data),
    ]
    return Page(
        f"Summary of {name}", finding, sections, {FIGURE: caption}, {"model": model["name"]}
    )
