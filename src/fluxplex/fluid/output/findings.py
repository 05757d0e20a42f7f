"""What any assignment of rows found, fitted or new, in numbers and in words."""

from typing import Any

import numpy as np

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.output.answers import Tally
from fluxplex.fluid.profiles import Distinction
from fluxplex.fluid.scores import WEIGHTINGS, agreement
from fluxplex.report.page import Section, Table, as_text
from fluxplex.report.wording import counted, some
from fluxplex.tables.text import natural_order

LISTED = 30  # communities or classes in a report; the files hold all


def measure(tally: Tally) -> dict[str, Any]:
    """For metrics.json."""
    metrics = {
        "n_rows": tally.rows,
        "n_features": len(tally.missing),
        "missing_share": int(tally.missing.sum()) / tally.cells,
        "distrusted_share": int(tally.distrusted.sum()) / tally.cells,
        "n_changed_cells": tally.changed,
        "n_communities": len(tally.names),
        "community_sizes": tally.sizes.tolist(),
        "n_unassigned": tally.rows - int(tally.sizes.sum()),
        "mean_confidence": float(tally.confidence.sum() / tally.sizes.sum()),
        "n_novel": tally.novel,
    }
    if tally.classes:
        metrics |= {"classes": tally.classes, "n_known": tally.given}
    if not tally.crossed:
        return metrics
    counts = np.array(list(tally.crossed.values()))
    metrics |= {"n_scored": int(counts.sum())} | agreement(counts)
    shared = [x for x in enumerate(tally.names) if tally.classes and x[1] in tally.crossed]
    if shared:
        metrics["accuracy"] = float(sum(tally.crossed[x][own] for own, x in shared) / counts.sum())
    return metrics


def crossed_classes(tally: Tally) -> tuple[list[str], list[str], np.ndarray]:
    """The names of the classes and of the communities, and the (classes, communities) counts."""
    classes = sorted(tally.crossed, key=natural_order)
    counts = np.array([tally.crossed[name] for name in classes])
    width = len(tally.names) + bool(counts[:, -1].any())
    return classes, [*tally.names, "-1"][:width], counts[:, :width]


def noun_of(features: Features) -> str:
    return "pixel" if features.scene else "row"


def groups_of(tally: Tally) -> str:
    """``3 communities``, or ``3 classes`` if some were known."""
    k = len(tally.names)
    return f"{k} {'classes' if tally.classes else 'community' if k == 1 else 'communities'}"


def score_sentence(metrics: dict[str, Any], noun: str) -> str:
    if "ari" not in metrics:
        return ""
    accuracy = f"accuracy {metrics['accuracy']:.1%}, " if "accuracy" in metrics else ""
    return (
        f"Against the known classes: {accuracy}ARI {metrics['ari']:.3f}, NMI {metrics['nmi']:.3f}, "
        f"on {counted(metrics['n_scored'], noun)}"
        + " whose class was not given"
        * bool(metrics.get("n_known"))
    )


def describe_input(features: Features, rows: int | None = None) -> str:
    """For the terminal. `rows` is by default all that the features stand for."""
    rows = rows or len(features.cells if features.window_of is None else features.window_of)
    return as_text([Section("", input_section(features, rows).parts)])


def input_section(features: Features, rows: int) -> Section:
    size = f"{counted(rows, noun_of(features))} and {counted(len(features.names), 'feature')}"
    notes = (f"  {note}" for note in features.notes)
    return Section("Input", [f"Read {size} from {features.source}", *notes])


def community_section(
    features: Features, tally: Tally, before: np.ndarray | None = None
) -> Section:
    """`before` holds the communities' sizes in the fit, if these rows are new."""
    rows = []
    for own, distinctions in enumerate(tally.profiles.distinctions()[:LISTED]):
        size = tally.sizes[own]
        shares = [sizes[own] / sizes.sum() for sizes in (tally.sizes, before) if sizes is not None]
        confidence = f"{tally.confidence[own] / size:.2f}" if size else ""
        apart = "; ".join(_distinction(features, x) for x in distinctions)
        apart = apart or "no single feature" * bool(0 < size < tally.sizes.sum())
        rows.append(
            [tally.names[own], f"{size:,}", *(f"{x:.1%}" for x in shares), confidence, apart]
        )
    header = ["", f"{noun_of(features)}s", "share", *["when fitted"] * (before is not None)]
    header += ["confidence", "set apart by (its mean, against that of the rest)"]
    table = Table(rows, "<" + ">" * (len(header) - 2) + "<", header)
    more = [f"and {len(tally.names) - LISTED:,} more, in profiles.csv"] * (
        len(tally.names) > LISTED
    )
    return Section("Classes" if tally.classes else "Communities", [table, *more])


def score_section(features: Features, tally: Tally, metrics: dict[str, Any]) -> Section:
    if not features.label:
        return Section("", [])
    title = f"Against {features.label}"
    if not tally.crossed:
        why = "that was not given" if features.known else "at all"
        return Section(title, [f"Nothing was scored: no {noun_of(features)} has a class {why}"])
    classes, communities, counts = crossed_classes(tally)
    rows = [
        [x, *(f"{n:,}" for n in own[:LISTED])]
        for x, own in zip(classes[:LISTED], counts, strict=False)
    ]
    header = ["class \\ community", *communities[:LISTED]]
    parts: list[str | Table] = [Table(rows, "<" + ">" * (len(header) - 1), header)]
    for kind in WEIGHTINGS if "mP_degree" in metrics else ():
        scores = (f"{name} {metrics[f'{name}_{kind}']:.3f}" for name in ("mP", "mARI", "mNMI"))
        parts.append(f"By {kind.replace('_', ' ') + ':':23}{', '.join(scores)}")
    return Section(
        title, parts + ["classes.csv has the whole table"] * (max(counts.shape) > LISTED)
    )


def cell_lines(features: Features, tally: Tally, metrics: dict[str, Any]) -> list[str]:
    noun = noun_of(features)
    doubted = "distrusted" if tally.assigner.model.checks else "not selected"
    lines = [
        f"Cells: {metrics['missing_share']:.1%} missing, {metrics['distrusted_share']:.1%} "
        f"{doubted}; {tally.changed:,} refilled"
    ]
    if tally.novel:
        which = some([place for _, place in tally.most_novel])
        lines.append(f"Novel: {counted(tally.novel, noun)}, most of all {which} (counted from 0)")
    if empty := metrics["n_unassigned"]:
        community = "empty" if tally.classes else -1
        lines.append(f"{empty:,} {noun}(s) have no usable cell: their community is {community}")
    return lines


def _distinction(features: Features, found: Distinction) -> str:
    name, is_higher = features.names[found.feature], found.mean > found.elsewhere
    if features.category[found.feature] >= 0:
        return f"{name} in {found.mean:.0%} ({found.elsewhere:.0%})"
    # Enough digits to show the difference, and none that is noise.
    digits = max(0, 2 - int(np.floor(np.log10(abs(found.mean - found.elsewhere)))))
    form = f",.{digits}f" if digits < 6 and abs(found.mean) < 1e12 else ".3g"
    return (
        f"{'high' if is_higher else 'low'} {name}, {found.mean:{form}} ({found.elsewhere:{form}})"
    )
