# What all rules share: the checked config, the machine's limits and the folder's lock.

import os
import re

import psutil

from fluxplex.errors import InputError
from fluxplex.garbage import collect_seldom, exit_quickly
from fluxplex.workflow.fingerprint import code_digest, content_digest
from fluxplex.workflow.ownership import claim_folder
from fluxplex.ensembles.plan import check_room
from fluxplex.workflow.settings import check_config
from fluxplex.workflow.targets import explain_targets, unclaimed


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
    """Whether a rule makes the file, so that Snakemake knows when it changes."""
    return any(rule.is_producer(str(file)) for rule in workflow.rules if rule.conda_env)


def one_of(names):
    """A wildcard constraint that allows exactly these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def figures(folder, category, subcategory):
    """A result folder as an output, with its pictures gathered by `snakemake --report`."""
    return report(
        directory(folder), patterns=["{figure}.png"], category=category, subcategory=subcategory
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

# Asking for more cores than there are would make every job many times slower.
if workflow.is_main_process and not workflow.resource_settings.nodes:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workflow.register_resource("_cores", min(workflow.resource_settings.cores or 1, cpus))
    if "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", psutil.virtual_memory().total // 10**6)


onstart:
    with refusing():
        sampling = [job for job in workflow.dag.needrun_jobs() if job.name == "sample"]
        check_room(map(shard_growth, sampling))
        claim_folder()
