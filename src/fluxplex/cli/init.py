"""Make a folder in which plain `snakemake` runs the installed workflow."""

import argparse
import shutil
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.store.atomic import staged
from fluxplex.workflow.location import workflow_folder

SNAKEFILE = """\
# Runs the workflow of the installed fluxplex on this folder's config.yaml.
from fluxplex.workflow.location import workflow_folder


include: workflow_folder() / "Snakefile"


workflow.default_target = "all"
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="nothing in it is overwritten")


def run(args: argparse.Namespace) -> None:
    source, folder = workflow_folder(), args.folder
    copied = [source / "config.yaml", *source.glob("profiles/*/*"), *source.glob("resources/*")]
    names = [Path("Snakefile"), *(file.relative_to(source) for file in copied)]
    if taken := [str(folder / name) for name in names if (folder / name).exists()]:
        raise InputError(f"{', '.join(taken)}: already there, so nothing was written")
    for file in copied:
        with staged(folder / file.relative_to(source)) as draft:
            shutil.copyfile(file, draft)
    (folder / "Snakefile").write_text(SNAKEFILE)
    print(f"Made {folder}. Edit config.yaml there, then run: snakemake --cores 16 results/cnn_n100")
