"""Draw the exact phase diagram, with λ2(w) for a sample on each side of the boundary."""

from fluxplex.ensembles.dataset import DIAGRAM, open_samples, read_labels, write_columns
from fluxplex.ensembles.grid import grids_of
from fluxplex.ensembles.phase import bin_table, typical_samples
from fluxplex.ensembles.phase_report import phase_metrics, phase_page
from fluxplex.store.formats import write_json
from fluxplex.store.report import write_page
from fluxplex.workflow.job import result

with result(snakemake, "phase diagram", snakemake.params.settings) as folder:
    labels, settings = read_labels(snakemake.input.labels)
    samples, bins = open_samples(snakemake.input.shards, labels), bin_table(labels, settings)
    examples = {
        member: typical_samples(samples, labels, grid, settings)
        for member, grid in grids_of(settings).items()
    }

    write_json(folder / "metrics.json", phase_metrics(bins))
    write_columns(folder / "diagram.parquet", DIAGRAM, bins, settings)
    page = phase_page(folder, snakemake.wildcards.data, labels, bins, examples, settings)
    write_page(folder, page)
print(f"{snakemake.output[0]}: {page.finding}")
