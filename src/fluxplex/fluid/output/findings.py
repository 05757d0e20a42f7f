"""What a clustering found, in numbers and in words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.partition import normalised_cut
from fluxplex.fluid.scores import WEIGHTINGS, Scorer
from fluxplex.fluid.selection import Selection


class FeatureFinding(NamedTuple):
    feature: str
    weight: float
    missing_cells: int
    distrusted_cells: int
    dropped: str  # why, if it was


def feature_findings(
    clustering: Clustering, cells: np.ndarray, names: Sequence[str]
) -> list[FeatureFinding]:
    doubted = (clustering.permeability.trust <= 0.5).sum(axis=0)
    weights, findings = clustering.feature_weights, []
    for name, column, weight, unused in zip(names, cells.T, weights, doubted, strict=True):
        seen = column[np.isfinite(column)]
        missing = len(column) - len(seen)
        why = "empty" if not len(seen) else "constant" if not np.ptp(seen) else "uninformative"
        distrusted = int(unused - missing) if weight else 0
        findings.append(
            FeatureFinding(name, float(weight), missing, distrusted, why * (not weight))
        )
    return findings


def measure(
    clustering: Clustering,
    features: Sequence[FeatureFinding],
    cells: np.ndarray,
    classes: np.ndarray | None,
) -> dict[str, Any]:
    """The content of metrics.json. Rows whose class is -1 are not scored."""
    labels, k = clustering.labels, clustering.n_communities
    gaps = np.diff(clustering.cut.eigenvalues)
    metrics = {
        "n_rows": len(labels),
        "n_features": len(features),
        "n_features_used": sum(not feature.dropped for feature in features),
        "missing_share": sum(feature.missing_cells for feature in features) / cells.size,
        "distrusted_share": sum(feature.distrusted_cells for feature in features) / cells.size,
        "n_nodes": len(clustering.flow.rows),
        "n_communities": k,
        "community_sizes": np.bincount(labels[labels >= 0], minlength=k).tolist(),
        "n_unassigned": int((labels < 0).sum()),
        "normalised_cut": max(0.0, normalised_cut(clustering.flow.affinity, clustering.cut.labels)),
        "eigengap": float(gaps[k - 1]) if k <= len(gaps) else None,
        "eigenvalues": clustering.cut.eigenvalues.tolist(),
    }
    if classes is None:
        return metrics
    return metrics | Scorer(cells, classes)(labels)


def describe(
    clustering: Clustering, features: Sequence[FeatureFinding], metrics: dict[str, Any]
) -> list[str]:
    """The lines of the report."""
    lines = []
    for why in ("empty", "constant", "uninformative"):
        if names := [feature.feature for feature in features if feature.dropped == why]:
            more = f" and {len(names) - 8} more" * (len(names) > 8)
            lines.append(f"Dropped as {why}: {', '.join(names[:8])}{more}")
    robust = isinstance(clustering.model.selection, Selection)
    lines.append(
        f"Cells: {metrics['missing_share']:.1%} missing, {metrics['distrusted_share']:.1%} "
        + ("distrusted and refilled" if robust else "not selected")
    )
    *larger, smallest = (str(size) for size in metrics["community_sizes"])
    k, sizes = metrics["n_communities"], f"{', '.join(larger)} and " * bool(larger) + smallest
    lines.append(f"Found {k} {'community' if k == 1 else 'communities'}, of {sizes} rows")
    if (
        isinstance(clustering.model.selection, Selection)
        and not clustering.model.selection.structured
    ):
        lines.append("The features pass for noise: none has two modes, and no relation is telling")
    if metrics["n_unassigned"]:
        lines.append(
            f"{metrics['n_unassigned']:,} row(s) have no usable cell: their community is -1"
        )
    if "ari" in metrics:
        lines.append(
            f"Against the known classes: ARI {metrics['ari']:.3f}, NMI {metrics['nmi']:.3f}"
        )
        for kind in WEIGHTINGS:
            scores = (f"{name} {metrics[f'{name}_{kind}']:.3f}" for name in ("mP", "mARI", "mNMI"))
            lines.append(f"  by {kind.replace('_', ' ') + ':':23}{', '.join(scores)}")
    return lines
