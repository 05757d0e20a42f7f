"""Where the Snakefile, its rules and its default config are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def workflow_folder() -> Path:
    """The wheel's copy of the workflow, or the root of a checkout."""
    return PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
