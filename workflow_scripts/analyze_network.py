"""Analyse one of the networks listed in the config."""

from fluxplex.multiplex.analysis import analyze
from fluxplex.multiplex.options import ASKING, QUESTION, recorded
from fluxplex.multiplex.output.results import write_analysis
from fluxplex.multiplex.readers.read import read_multiplex
from fluxplex.multiplex.traces import trace
from fluxplex.workflow.job import result

settings = recorded(snakemake.params.settings)
asked = {key: settings[key] for key in (*QUESTION, *ASKING) if key in settings}
reading = {key: value for key, value in settings.items() if key not in ("files", *asked)}

with result(snakemake, "network", settings) as folder:
    multiplex = read_multiplex(snakemake.params.files, **reading)
    analysis = analyze(multiplex, **asked, threads=snakemake.threads)
    write_analysis(folder, snakemake.wildcards.name, analysis, trace(analysis), settings)
print(f"{snakemake.output[0]}: the verdict is {analysis.verdict}; report.html explains it")
