"""Tabulate the analyses of all the networks listed in the config."""

from pathlib import Path

from fluxplex.multiplex.output.overview import write_overview
from fluxplex.store.formats import read_json
from fluxplex.workflow.job import result

folders = snakemake.params.folders
with result(snakemake, "networks", {"networks": list(folders)}) as folder:
    records = {name: read_json(Path(path, "metrics.json")) for name, path in folders.items()}
    table = write_overview(folder, records)
print(table)
