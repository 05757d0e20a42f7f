"""Train one model, or one fold of it."""

import shutil
from contextlib import nullcontext
from pathlib import Path

from fluxplex.ensembles.dataset import open_samples, read_labels
from fluxplex.learn.training import train
from fluxplex.workflow.fingerprint import digest
from fluxplex.workflow.job import job, live

if __name__ == "__main__":  # DDP's processes import this file too
    with job(snakemake) as folder:
        settings, config = snakemake.params.settings, snakemake.config
        labels, _ = read_labels(snakemake.input.labels)
        samples = open_samples(snakemake.input.shards, labels)

        # Snakemake wipes an output before it reruns it. Work that is kept under a hash of all
        # that decides it survives both a kill and a config that changes and changes back.
        checksum = samples.checksum()
        key = digest(settings, snakemake.params.code, checksum)
        work = Path("checkpoints", f"{folder.name}-{key}")

        with nullcontext() if settings["fold"] else live(snakemake, settings) as report:
            hardware = config["training"]["accelerator"], config["training"]["devices"]
            train(samples, settings, work, *hardware, report=report, checksum=checksum)
        shutil.copytree(work, folder, ignore=shutil.ignore_patterns(".*"))
