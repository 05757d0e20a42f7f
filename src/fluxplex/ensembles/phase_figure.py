"""The paper's figure 1: the exact phase diagram, and λ2(w) for a sample on each side of it."""

from collections.abc import Mapping
from pathlib import Path

from numpy.typing import NDArray

from fluxplex.ensembles.diagram_figures import draw_diagram, plot_volumes, project, share_label
from fluxplex.ensembles.grid import Grid
from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.output.figure import draw_gap_curve
from fluxplex.report.style import figure


def plot_exact_phase(
    folder: Path, labels: Mapping[str, NDArray], examples: Mapping[int, Analysis], grid: Grid
) -> None:
    """`examples` are analyses of the samples at those rows of `labels`."""
    diagram = grid.diagram(labels["bin"], labels["label"])
    with figure(folder / "phase_diagram.png", 5 + 4.4 * len(examples), 4.9) as canvas:
        main, *sides = canvas.subplots(1, 1 + len(examples), squeeze=False)[0]
        shares = project(diagram, (0, 1))
        top = 1 if grid.n_layers == 2 else max(shares.max(), 0.01)
        image = draw_diagram(main, shares, grid, (0, 1), f"Exact, N = {grid.n_nodes}", vmax=top)
        main.set_box_aspect(None)
        canvas.colorbar(image, ax=main, label=share_label(grid))
        for axes, letter, (row, analysis) in zip(sides, "AB", examples.items(), strict=False):
            badge = {"boxstyle": "circle,pad=0.15", "facecolor": "white"}
            main.text(*labels["p"][row, :2], letter, ha="center", va="center", bbox=badge)
            draw_gap_curve(axes, analysis)
            place = ", ".join(f"{value:.3g}" for value in labels["p"][row])
            answer = "super-diffusive" if labels["label"][row] else "not super-diffusive"
            axes.set_title(f"{letter} at ({place}): {answer}")
    if grid.n_layers == 3:
        plot_volumes(folder / "phase_diagram_3d.png", {"Exact": diagram}, grid)
