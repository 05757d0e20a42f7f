"""Sum up the comparison of one table, or of a set of tables."""

from fluxplex.comparison.records import read_records
from fluxplex.comparison.report import write_comparison
from fluxplex.workflow.job import result

with result(snakemake, "comparison", snakemake.params.settings) as folder:
    write_comparison(folder, read_records(snakemake.input), snakemake.wildcards.name)
