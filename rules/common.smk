# What all rules share: the checked config, the machine's limits and the folder's lock.

import os
import re
import sqlite3
from contextlib import suppress

from fluxplex.errors import InputError
from fluxplex.garbage import collect_seldom, exit_quickly
from fluxplex.workflow.credentials import hide_credentials
from fluxplex.workflow.fingerprint import code_digest, content_digest
from fluxplex.workflow.machine import fit_to_machine, uses_gpu
from fluxplex.workflow.outputs import guard_outputs, mark_stale
from fluxplex.workflow.ownership import claim_folder
from fluxplex.ensembles.plan import check_room
from fluxplex.workflow.settings import check_config
from fluxplex.workflow.snakemake_report import caption, use_stylesheet
from fluxplex.workflow.targets import explain_targets, unclaimed
from fluxplex.workflow.tracking.address import (
    URI_VARIABLE,
    adopt_address,
    own_database,
    tracking_uri,
)
from fluxplex.workflow.tracking.relocation import relocate


def code(script, *more_files):
    """A rule's `code` param, which changes when its script or anything that it imports does."""
    return lambda wildcards: code_digest(ROOT / f"workflow_scripts/{script}.py", *more_files)


def listed_file(file, key):
    """A file or folder that the config names under `key`, if it can be a rule's input."""
    with refusing():
        if not Path(file).exists():
            raise InputError(f"config: {key}: no such file: {file}")
        if re.search(r"\{\s*\w+.*\}", file):
            raise InputError(f"config: {key}: Snakemake takes braces for wildcards; rename {file}")
    return file


def undated(files):
    """A rule's input, from a function that lists a user's files. `contents` must go with it."""
    return lambda wildcards: [f if made_here(f) else ancient(str(f)) for f in files(wildcards)]


def contents(files):
    """A rule's `contents` param, which changes when what those files hold does."""

    def digest(wildcards):
        with refusing():
            return content_digest(file for file in files(wildcards) if not made_here(file))

    return digest


def made_here(file):
    """Whether a rule of ours makes the file, so that Snakemake knows when it changes."""
    ours = (rule for rule in workflow.rules if rule.params.get("code"))
    return any(rule.is_producer(str(file)) for rule in ours)


def one_of(names):
    """A wildcard constraint that allows exactly these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def figures(folder, category, subcategory):
    """A result folder as an output, with its pictures gathered by `snakemake --report`."""
    return report(
        directory(folder),
        patterns=["{figure}.png"],
        caption="caption.rst",
        category=category,
        subcategory=subcategory,
    )


def per_attempt(amount):
    """A resource, as a number or a function of the wildcards, that grows with each retry."""
    return lambda wildcards, attempt: round(
        attempt * (amount(wildcards) if callable(amount) else amount)
    )


def refuse_target(wildcards):
    with refusing():
        raise InputError(explain_targets(wildcards.target, workflow.rules, config))


collect_seldom()
exit_quickly()

with refusing():
    check_config(config, sorted(ROOT.glob("rules/*.schema.yaml")))

if not workflow.is_main_process and URI_VARIABLE in os.environ:
    config["mlflow"].pop("tracking_uri", None)  # a job's copy may lack the credentials
adopt_address(config["mlflow"])
fit_to_machine(workflow)
guard_outputs(workflow, made_here)
use_stylesheet(workflow, ROOT / "rules/report.css")

if workflow.is_main_process:
    hide_credentials(workflow)
    with suppress(sqlite3.Error, OSError):  # a job that cannot use the store says so
        relocate(own_database(tracking_uri()))


report: "description.rst"


onstart:
    with refusing():
        sampling = [job for job in workflow.dag.needrun_jobs() if job.name == "sample"]
        check_room(map(shard_growth, sampling))
        claim_folder()
    mark_stale(file for job in workflow.dag.needrun_jobs() for file in job.output)
