"""The folder that a comparison leaves: its tables, heat maps and page."""

from pathlib import Path
from typing import Any

import pandas as pd

from fluxplex.comparison.figure import plot_comparison
from fluxplex.comparison.summary import COLLAPSE, summarise, verdicts
from fluxplex.report.page import Page, Section, Table
from fluxplex.report.wording import counted, some
from fluxplex.store.formats import write_json
from fluxplex.store.report import write_page

_CAPTIONS = {
    "ari.png": "Agreement with the known classes, as ARI x 100: 0 is chance and 100 is perfect. "
    "Each column is a way to damage the table, and its best method is in bold. A peer counts with "
    "whichever preparation of the input suits it best.",
    "scores.png": "The fluid paper's modified purity, ARI and NMI in the first scenario, each "
    "under three weightings of the rows. Higher is better, and the best of a column is in bold.",
}


def write_comparison(folder: Path, records: pd.DataFrame, title: str) -> None:
    summary, found = summarise(records), verdicts(records)
    records.to_csv(folder / "runs.csv", index=False)
    summary.to_csv(folder / "summary.csv")
    write_json(folder / "metrics.json", found)
    plot_comparison(summary, title, folder)

    scenario, first = next(iter(found.items()))
    ahead = sum(verdict["lead"] > 0 for verdict in found.values())
    scenarios = counted(len(found), "scenario")
    finding = (
        f"Fluid clustering is ahead of the best peer in {ahead} of {scenarios}. "
        f"In {scenario!r} its ARI is {first['ari']:.3f}, against {first['best_peer_ari']:.3f} "
        f"for {first['best_peer']}."
    )
    sections = [_scenarios(found), _methods(summary.loc[scenario], scenario), _input(records)]
    verdict = "ahead" if ahead == len(found) else "mixed" if ahead else "not ahead"
    write_page(
        folder, Page(f"Comparison: {title}", finding, sections, _CAPTIONS, {"verdict": verdict})
    )


def _scenarios(found: dict[str, Any]) -> Section:
    header = ["Scenario", "robust", "Automatic k", "Best peer", "Its ARI", "Lead"]
    rows = [
        [
            scenario,
            f"{100 * x['ari']:.1f}",
            f"{100 * x['ari_automatic_k']:.1f}",
            x["best_peer"],
            f"{100 * x['best_peer_ari']:.1f}",
            f"{100 * x['lead']:+.1f}"
            + ("" if x["lead_interval"] is None else f" ± {100 * x['lead_interval']:.1f}"),
        ]
        for scenario, x in found.items()
    ]
    collapses = [
        f"{scenario}: {100 * COLLAPSE:.0f} points or more below k-means on {some(x['collapses'])}"
        for scenario, x in found.items()
        if x["collapses"]
    ]
    return Section("Mean ARI x 100, by scenario", [Table(rows, "<>><>>", header), *collapses])


def _methods(summary: pd.DataFrame, scenario: str) -> Section:
    rows = [
        [str(name), f"{100 * x.ari:.1f}", f"{100 * x.nmi:.1f}", f"{x.seconds:.2f}"]
        for name, x in summary.sort_values("ari", ascending=False).iterrows()
    ]
    header = ["Method", "ARI x 100", "NMI x 100", "CPU seconds"]
    return Section(f"Every method in {scenario!r}", [Table(rows, "<>>>", header)])


def _input(records: pd.DataFrame) -> Section:
    repeats = counted(records["repeat"].nunique(), "repeat")
    lines = [
        f"{repeats} on {', '.join(records['table'].unique())}",
        "Methods that take a number of clusters get the true one. Peers get standardised, imputed "
        "input, and their times leave out importing and compiling.",
        "Peers from the `peers` and `umap` extras run only where those are installed.",
    ]
    return Section("Input", lines)
