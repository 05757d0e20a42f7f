"""Where each architecture's source is. The Snakefile imports this, so it needs no torch."""

from pathlib import Path

from fluxplex.errors import InputError


def architecture_file(name: str) -> Path:
    """The source of an architecture: any public module of `fluxplex.learn.models`."""
    files = {file.stem: file for file in sorted(Path(__file__).parent.glob("models/[!_]*.py"))}
    if name not in files:
        raise InputError(f"there is no architecture {name!r}; there are {', '.join(files)}")
    return files[name]
