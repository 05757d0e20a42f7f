"""Keeping the tracking address's credentials out of what Snakemake passes on and reports."""

from pathlib import Path
from typing import Any

from fluxplex.store.atomic import staged
from fluxplex.workflow.fingerprint import digest
from fluxplex.workflow.tracking.address import without_credentials


def hide_credentials(workflow: Any) -> None:
    """Its report quotes the config files, and each job's command line repeats `--config`."""
    workflow.configfiles = [_public(Path(file)) for file in workflow.configfiles]
    if given := workflow.config_settings.config_args:
        workflow.config_settings.config_args = [without_credentials(item) for item in given]


def _public(file: Path) -> Path:
    text = file.read_text(encoding="utf-8")
    if without_credentials(text) == text:
        return file
    copy = Path(".snakemake/fluxplex.configs", digest(str(file)), file.name)
    with staged(copy) as draft:
        draft.write_text(without_credentials(text), encoding="utf-8")
    return copy
