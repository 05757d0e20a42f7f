"""What a fit found besides its rows' answers: the features' fates, the graph and the levels."""

from typing import Any

import numpy as np

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.output.answers import Tally
from fluxplex.fluid.output.findings import LISTED
from fluxplex.fluid.scores import MODIFIED, Scorer
from fluxplex.fluid.selection import Selection
from fluxplex.report.page import Section, Table
from fluxplex.report.wording import some


def feature_table(features: Features, clustering: Clustering, tally: Tally) -> dict[str, Any]:
    """The columns of features.csv."""
    weights, dropped = clustering.feature_weights, [""] * len(features.names)
    for place in np.flatnonzero(weights == 0):
        seen = (column := features.cells[:, place])[np.isfinite(column)]
        why = "empty" if not len(seen) else "constant" if not np.ptp(seen) else "uninformative"
        dropped[place] = why
    return {
        "feature": features.names,
        "weight": weights.astype(float),
        "missing_cells": tally.missing,
        "distrusted_cells": tally.distrusted,
        "dropped": dropped,
    }


def level_table(clustering: Clustering) -> dict[str, list[Any]]:
    """The columns of levels.csv."""
    counts, rivals = list(clustering.stability), clustering.rivals
    return {
        "k": counts,
        "stability": [round(x, 3) for x in clustering.stability.values()],
        "support": [round(x, 3) for x in clustering.cut.support.tolist()],
        "verdict": [
            "chosen" if k == clustering.n_communities else "nearly as good" * (k in rivals)
            for k in counts
        ],
    }


def measure_fit(features: Features, clustering: Clustering, labels: np.ndarray) -> dict[str, Any]:
    """For metrics.json. `labels` are those of the features' rows."""
    k, gaps = clustering.n_communities, np.diff(clustering.cut.eigenvalues)
    metrics = {
        "n_features_used": int(np.count_nonzero(clustering.feature_weights)),
        "n_landmarks": len(clustering.flow.rows),
        "stability": clustering.stability[k],
        "levels_nearly_as_good": clustering.rivals,
        "normalised_cut": _normalised_cut(clustering),
        "eigengap": float(gaps[k - 1]) if k <= len(gaps) else None,
        "eigenvalues": clustering.cut.eigenvalues.tolist(),
    }
    if not features.label:
        return metrics
    classes = features.classes()
    if features.known:
        classes[features.classes(features.known) >= 0] = -1
    scores = Scorer(features.cells, classes)(labels) if (classes >= 0).sum() > 1 else {}
    return metrics | {name: scores[name] for name in MODIFIED if scores}


def feature_lines(table: dict[str, Any], clustering: Clustering) -> list[str]:
    lines = []
    for why in ("empty", "constant", "uninformative"):
        pairs = zip(table["feature"], table["dropped"], strict=True)
        if names := [name for name, reason in pairs if reason == why]:
            lines.append(f"Dropped as {why}: {some(names, 8)}")
    if isinstance(selection := clustering.model.selection, Selection) and not selection.structured:
        lines.append("The features pass for noise: none has two modes, and no relation is telling")
    return lines


def rival_sentence(clustering: Clustering, was_asked: bool) -> str:
    """`was_asked` says whether the user gave the number of communities."""
    if not (rivals := clustering.rivals):
        return ""
    counts = " or ".join(map(str, sorted(rivals[:3])))
    if was_asked:
        return f"The data support {counts} communities well"
    return f"A level of {counts} communities is nearly as well supported"


def level_section(table: dict[str, list[Any]], file: str) -> Section:
    """The chosen level and the best supported others. `file` has each row's label on each."""
    ranked = sorted(zip(*table.values(), strict=True), key=lambda x: (x[3] != "chosen", -x[2]))
    rows = [[str(k), f"{a:.2f}", f"{b:.2f}", x] for k, a, b, x in sorted(ranked[: LISTED // 4])]
    lookup = f"levels.csv lists all {len(ranked)} nested levels, and {file} has their labels"
    parts: list[str | Table] = [Table(rows, ">>><", ["k", "stability", "support", ""]), lookup]
    return Section("Levels", parts if len(ranked) > 1 else [])


def _normalised_cut(clustering: Clustering) -> float:
    """The sum over communities of the share of their flow that leaves them."""
    members = np.eye(clustering.n_communities, dtype="f4")[clustering.cut.labels]
    flows = members.T @ (clustering.flow.affinity @ members)
    return max(0.0, float((1 - flows.diagonal() / flows.sum(axis=1)).sum()))
