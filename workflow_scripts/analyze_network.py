"""Analyse one of the networks listed in the config."""

from fluxplex.multiplex.analysis import analyze
from fluxplex.multiplex.output.figure import plot_analysis
from fluxplex.multiplex.output.results import write_analysis
from fluxplex.multiplex.readers.read import read_multiplex
from fluxplex.workflow.job import result

settings = snakemake.params.settings
options = {key: value for key, value in settings.items() if key not in ("files", "coupling")}

with result(snakemake, "network", settings) as folder:
    multiplex = read_multiplex(snakemake.params.files, **options)
    analysis = analyze(multiplex, settings.get("coupling"))
    write_analysis(folder, analysis, settings)
    plot_analysis(analysis, folder / "network.png")
print(f"{snakemake.output[0]}: the verdict is {analysis.verdict}; report.txt explains it")
