"""Imports run one way."""

import doctest
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest
from source import imports

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/fluxplex"
MODULES = {".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}

# What each package may import from fluxplex, beside itself, `errors` and `progress`.
LAYERS = {
    "spectral": set(),
    "multiplex": {"spectral"},
    "fluid": {"spectral"},
    "learn": {"multiplex", "io", "workflow"},
    "plots": {"spectral", "multiplex", "fluid", "learn"},
    "io": {"multiplex", "fluid", "plots"},
    "workflow": {"io", "tracking", "garbage"},
}


def importers(library):
    return {
        name for name, p in MODULES.items() if any(i.split(".")[0] == library for i in imports(p))
    }


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_one_way(package):
    files = (PACKAGE / package).rglob("*.py")
    used = {i.split(".")[1] for file in files for i in imports(file) if i.startswith("fluxplex.")}
    assert used <= LAYERS[package] | {package, "errors", "progress"}


def test_no_module_imports_itself_through_others():
    def own(path):
        names = (name.removeprefix("fluxplex.") for name in imports(path))
        return {name if name in MODULES else name.rpartition(".")[0] for name in names}

    TopologicalSorter({name: own(path) for name, path in MODULES.items()}).prepare()


def test_heavy_libraries_have_one_home():
    assert importers("mlflow") == {"tracking"}
    assert {name.split(".")[0] for name in importers("torch")} == {"learn"}
    assert {name.split(".")[0] for name in importers("matplotlib")} == {"plots"}
    assert not importers("snakemake")


def test_the_package_the_help_and_the_snakefile_load_nothing_numerical():
    rules = "".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    code = [
        *re.findall(r"^from fluxplex.* import [^(\n]*$", rules, re.MULTILINE),
        "import contextlib, sys, fluxplex.cli",
        "with contextlib.suppress(SystemExit): fluxplex.cli.main(['--help'])",
        "assert not {'numpy', 'torch', 'mlflow', 'matplotlib', 'pyarrow'} & set(sys.modules)",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(code)], check=True)


@pytest.mark.parametrize("name", [n for n, path in MODULES.items() if ">>>" in path.read_text()])
def test_docstring_examples(name):
    assert doctest.testmod(import_module(f"fluxplex.{name}")).failed == 0
