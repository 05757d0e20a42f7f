"""Write one of the bundled or generated example tables."""

from fluxplex.fluid.examples import example_table
from fluxplex.workflow.job import job

with job(snakemake) as path:
    example_table(snakemake.wildcards.example).to_parquet(path, index=False)
