"""From the comparison's records, one a table, scenario, repeat and method, to its verdicts."""

from typing import Any

import pandas as pd
from scipy import stats

COLLAPSE = 0.15  # ARI below k-means


def is_peer(methods: pd.Index) -> Any:
    return ~methods.str.match("robust|paper")


def summarise(records: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean by scenario and method, and the 95% half-widths of ARI and NMI.

    An interval is over repeats, each averaged over the tables: it shows luck, not how tables vary.
    """
    by_repeat = records.drop(columns="table").groupby(["scenario", "method", "repeat"], sort=False)
    repeats = by_repeat.mean().groupby(["scenario", "method"], sort=False)
    summary = repeats.mean()
    for score in ("ari", "nmi"):
        summary[f"{score}_interval"] = repeats[score].agg(_half_width)
    return summary.assign(runs=records.groupby(["scenario", "method"]).size())


def verdicts(records: pd.DataFrame) -> dict[str, Any]:
    """For each scenario: `robust` beside the peer with the best mean ARI, and its collapses."""
    found = {}
    for scenario, own in records.groupby("scenario", sort=False):
        ari = own.pivot_table("ari", ["table", "repeat"], "method")
        means = ari.mean()
        best = means[is_peer(means.index)].idxmax()
        lead = (ari["robust"] - ari[best]).groupby("repeat").mean()
        behind = (ari["k-means"] - ari["robust"]).groupby("table").mean()
        found[str(scenario)] = {
            "ari": means["robust"],
            "ari_automatic_k": means["robust, automatic k"],
            "best_peer": best,
            "best_peer_ari": means[best],
            "lead": lead.mean(),
            "lead_interval": _half_width(lead) if len(lead) > 1 else None,
            "collapses": behind.index[behind >= COLLAPSE].tolist(),
        }
    return found


def _half_width(values: pd.Series) -> float:
    return stats.t.ppf(0.975, len(values) - 1) * values.sem()
