"""All models of one data set in one figure."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fluxplex.report.style import COLOURS, figure, plain_ticks

_PANELS = {
    "accuracy": "Errors, % (95% interval)",
    "auc": "AUC",
    "ssim": "SSIM of the diagram",
    "training_seconds": "Training, s",
    "microseconds_a_sample": "µs a sample, one core",
}


def plot_summary(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A row for each model, baseline and the exact solver; a panel for each measure."""
    with figure(path, 12, 1.3 + 0.33 * len(rows)) as canvas:
        panels = canvas.subplots(1, len(_PANELS), sharey=True, width_ratios=[2, 1, 1, 1, 1.2])
        legend = {}
        for axes, (key, label) in zip(panels, _PANELS.items(), strict=True):
            for y, row in enumerate(rows):
                ours = (
                    ("Baseline", "s", "grey")
                    if row["kind"] == "baseline"
                    else ("fluxplex", "o", COLOURS[0])
                )
                for name, marker, colour, value in (
                    (*ours, row.get(key)),
                    ("Paper", "x", COLOURS[1], row.get(f"paper_{key}")),
                ):
                    if value is not None:
                        x = 100 * (1 - value) if key == "accuracy" else value
                        (legend[name],) = axes.plot(x, y, marker, color=colour)
                if key == "accuracy" and key in row:
                    ends = [100 * (1 - row[f"accuracy_{end}"]) for end in ("low", "high")]
                    axes.plot(ends, [y, y], color=ours[2])
            if key not in ("auc", "ssim"):
                axes.set_xscale("log")
                plain_ticks(axes.xaxis)
            axes.set_xlabel(label)
            axes.margins(x=0.15)
            axes.grid(color="0.92")
        panels[0].set_yticks(range(len(rows)), [row["name"] for row in rows])
        panels[0].invert_yaxis()
        canvas.legend(legend.values(), legend, loc="outside upper center", ncols=3)
