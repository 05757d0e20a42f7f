"""Where each architecture's source is. The Snakefile imports this, so it needs no torch."""

from collections.abc import Collection
from pathlib import Path

from fluxplex.ensembles.own_code import defined_in, is_own, parameters_of
from fluxplex.errors import InputError


def architecture_file(name: str) -> Path:
    """The source of an architecture: a public module of `learn.models`, or the user's FILE.py."""
    if is_own(name):
        return Path(name)
    files = {file.stem: file for file in sorted(Path(__file__).parent.glob("models/[!_]*.py"))}
    if name not in files:
        listed = ", ".join(files)
        raise InputError(f"there is no architecture {name!r}; there are {listed}, or your FILE.py")
    return files[name]


def own_code(name: str) -> Path | None:
    """The file to run for an architecture that the caller chose, unless it is built in."""
    return Path(name) if is_own(name) else None


def check_options(architecture: str, options: Collection[str], place: str = "options") -> None:
    """Refuse options that the constructor lacks, or miss one that it needs."""
    members = defined_in(architecture_file(architecture), "Model").body
    for member in (x for x in members if getattr(x, "name", "") == "__init__"):
        allowed = parameters_of(member, skip=3)
        if (unknown := set(options) - set(allowed)) and not member.args.kwarg:
            raise InputError(
                f"{place}: unknown key {', '.join(map(repr, sorted(unknown)))}; "
                f"the keys allowed are {', '.join(allowed) or 'none'}"
            )
        if missing := [name for name, needed in allowed.items() if needed and name not in options]:
            raise InputError(f"{place}: {architecture} needs {', '.join(missing)}")
