"""Several stored analyses side by side."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fluxplex.report.csv_file import write_csv
from fluxplex.report.page import Page, Section, Table, as_text
from fluxplex.report.wording import counted
from fluxplex.store.formats import write_json, write_text
from fluxplex.store.report import write_page

_COPIED = (
    *("directed", "coupling", "topology", "copies", "verdict", "lambda2", "index"),
    *("onset_coupling", "transition_coupling", "best_coupling", "best_lambda2"),
)
_SHOWN = {
    "network": "Network",
    "nodes": "Nodes",
    "layers": "Layers",
    "directed": "Directed",
    "coupling": "Coupling",
    "verdict": "Verdict",
    "lambda2": "λ2",
    "best_layer_lambda2": "Best layer's",
    "onset_coupling": "Onset",
    "best_coupling": "Peak at",
    "null_p": "p",
    "bottleneck": "Bottleneck",
}


def write_overview(folder: Path, records: Mapping[str, Mapping[str, Any]]) -> str:
    """Tabulate each network's record from `metrics.json`. Returns the table as text."""
    rows = [{"network": name, **_row(record)} for name, record in records.items()]
    write_csv(folder / "networks.csv", {key: [row[key] for row in rows] for key in rows[0]})
    verdicts = Counter(row["verdict"] for row in rows)
    write_json(folder / "metrics.json", {"networks": len(rows), **verdicts})

    keys = [key for key in _SHOWN if any(row[key] is not None for row in rows)]
    alignment = "".join("<" if key in ("network", "verdict", "bottleneck") else ">" for key in keys)
    cells = [[_cell(row[key]) for key in keys] for row in rows]
    sections = [Section("", [Table(cells, alignment, [_SHOWN[key] for key in keys])])]
    write_text(folder / "report.txt", (text := as_text(sections)) + "\n")
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    write_page(folder, Page("Networks", f"{counted(len(rows), 'network')}: {tally}.", sections))
    return text


def _row(record: Mapping[str, Any]) -> dict[str, Any]:
    best = max(record["layers"], key=lambda layer: layer["lambda2"])
    first = record["bottleneck"][0] if record["bottleneck"] else {}
    return {
        "nodes": record["nodes"],
        "layers": len(record["layers"]),
        **{key: record[key] for key in _COPIED},
        "best_layer": best["name"] if best["lambda2"] else None,
        "best_layer_lambda2": best["lambda2"],
        "null_p": (record["null_test"] or {}).get("p"),
        "bottleneck": first.get("node"),
        "bottleneck_share": first.get("share"),
    }


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    return "" if value is None else str(value)
