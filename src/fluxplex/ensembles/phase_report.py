"""The figures, metrics and page of an exact phase diagram."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from fluxplex.ensembles.grid import Grid, grids_of
from fluxplex.ensembles.phase import Example
from fluxplex.ensembles.phase_figure import plot_margins, plot_phase
from fluxplex.ensembles.volume_figure import plot_volumes
from fluxplex.ensembles.wording import coupling_in_words, data_section, size_in_words
from fluxplex.report.page import Page, Section, Table

Columns = Mapping[str, NDArray]


def phase_metrics(bins: Columns) -> dict[str, Any]:
    """The totals of these rows of `bin_table`."""
    count, wins, ties = (int(bins[key].sum()) for key in ("count", "wins", "ties"))
    shares = {"positive_share": wins + ties, "win_share": wins, "tie_share": ties}
    return {"n_test": count} | {key: part / count for key, part in shares.items()}


def phase_page(
    folder: Path,
    name: str,
    labels: Columns,
    bins: Columns,
    examples: Mapping[str, Sequence[Example]],
    settings: Mapping[str, Any],
) -> Page:
    """Draws the figures into `folder`. Each member of a mix has its own, with its own examples."""
    captions, rows = {}, []
    for member, grid in grids_of(settings).items():
        diagrams, suffix = _diagrams(bins, grid), f"_{member}" if member else ""
        title = f"{member or 'Exact'}, N = {grid.n_nodes}, {coupling_in_words(settings)}"
        file = folder / f"phase_diagram{suffix}.png"
        captions[file.name] = plot_phase(file, diagrams, examples[member], grid, title)
        if len(grid.axes) == 3:
            file = folder / f"phase_diagram_3d{suffix}.png"
            captions[file.name] = plot_volumes(file, {"Exact": diagrams["share"]}, labels, grid)
        file = folder / f"margins{suffix}.png"
        captions[file.name] = plot_margins(file, diagrams, grid, title)
        count, *shares = phase_metrics(diagrams).values()
        rows.append([member or name, f"{count:,}", *(f"{share:.2%}" for share in shares)])
    total = phase_metrics(bins)
    finding = (
        f"{total['positive_share']:.1%} of {total['n_test']:,} multiplexes of "
        f"{size_in_words(settings)} are super-diffusive {coupling_in_words(settings)}: "
        f"{total['win_share']:.1%} are faster than their best layer, and "
        f"{total['tie_share']:.1%} tie."
    )
    table = Table(rows, "<>>>>", ["Data", "Samples", "Super-diffusive", "Faster", "Tied"])
    sections = [Section("Outcomes", [table]), data_section("The samples", settings)]
    return Page(f"Phase diagram of {name}", finding, sections, captions)


def _diagrams(bins: Columns, grid: Grid) -> dict[str, NDArray]:
    own = slice(grid.first_bin, grid.first_bin + grid.n_bins)
    return {key: bins[key][own].reshape(grid.shape) for key in bins.keys() - {"p", "ensemble"}}
