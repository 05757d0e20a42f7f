"""Find the links to add to one of the config's networks, or to take from it."""

from fluxplex.multiplex.advice.improvement import improve
from fluxplex.multiplex.advice.options import CHANGING
from fluxplex.multiplex.options import QUESTION, recorded
from fluxplex.multiplex.output.advice_report import advice_finding
from fluxplex.multiplex.output.advice_results import write_advice
from fluxplex.multiplex.readers.options import READING
from fluxplex.multiplex.readers.read import read_multiplex
from fluxplex.workflow.job import result

settings = recorded(snakemake.params.settings)
reading = {key: settings[key] for key in READING if key in settings}
asked = {key: settings[key] for key in (*CHANGING, *QUESTION, "encoding") if key in settings}

with result(snakemake, "improvement", settings) as folder:
    advice = improve(read_multiplex(snakemake.params.files, **reading), **asked)
    write_advice(folder, snakemake.wildcards.name, advice, settings)
print(f"{snakemake.output[0]}: {advice_finding(advice)}")
