"""Keeping local jobs within the machine, and a cluster's jobs free of the login node's limits."""

import os
import sys
from typing import Any

import psutil


def fit_to_machine(workflow: Any) -> None:
    """Set the limits once the executor is known, which is after the Snakefile has been read."""
    execute = workflow.execute

    def within_limits(executor_plugin: Any, *arguments: Any, **options: Any) -> Any:
        if workflow.is_main_process:
            _set_limits(workflow, executor_plugin.common_settings.local_exec)
        return execute(executor_plugin, *arguments, **options)

    workflow.execute = within_limits


def _set_limits(workflow: Any, is_local: bool) -> None:
    asked = workflow.resource_settings
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if is_local:
        # More threads than cores make every job many times slower, and with `nodes`, which is
        # what -j means beside the default profile's `cores`, Snakemake would count none.
        workflow.register_resource("_cores", min(filter(None, (asked.cores, asked.nodes, cpus))))
        workflow.register_resource("_nodes", None)
        if "mem_mb" not in workflow.global_resources:
            workflow.register_resource("mem_mb", psutil.virtual_memory().total // 10**6)
    elif asked.cores in (None, cpus):  # `all` stood for the login node's
        asked.cores = sys.maxsize
        workflow.register_resource("_cores", sys.maxsize)


def uses_gpu(workflow: Any, accelerator: str, rule: str) -> bool:
    """Whether the config insists on a GPU, or leaves it open while a profile reserves one."""
    reserved = dict(workflow.resource_settings.overwrite_resources.get(rule, {}).items())
    is_reserved = any(name in reserved and reserved[name].value for name in ("gpu", "gres"))
    return accelerator == "gpu" or (accelerator == "auto" and is_reserved)
