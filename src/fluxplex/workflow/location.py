"""Where the Snakefile, its rules and its default config are, and what marks a result as built."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
BUILT_MARKER = ".snakemake_timestamp"  # in a result's folder, for as long as it counts as built


def workflow_folder() -> Path:
    """The wheel's copy of the workflow, or the root of a checkout."""
    return PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
