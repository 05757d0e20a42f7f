"""Imports run one way, and each conda environment holds what its rules import."""

import ast
import doctest
import re
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/fluxplex"
MODULES = {".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}
ENVS = sorted(ROOT.glob("envs/*.yaml"))

# What each package may import from fluxplex, beside itself, `errors` and `progress`.
LAYERS = {
    "spectral": set(),
    "multiplex": {"spectral"},
    "fluid": {"spectral"},
    "learn": {"multiplex", "io", "workflow"},
}
CONDA_NAMES = {
    "matplotlib-base": "matplotlib",
    "python-igraph": "igraph",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def importers(library):
    return {
        name for name, p in MODULES.items() if any(i.split(".")[0] == library for i in imports(p))
    }


def requirements(lines):
    pairs = (re.fullmatch(r"([\w-]+)(.*)", line).groups() for line in lines)
    return {
        CONDA_NAMES.get(name, name).lower(): wanted.replace("==", "=") for name, wanted in pairs
    }


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return requirements(project["dependencies"] + project["optional-dependencies"]["umap"])


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_one_way(package):
    files = (PACKAGE / package).rglob("*.py")
    used = {i.split(".")[1] for file in files for i in imports(file) if i.startswith("fluxplex.")}
    assert used <= LAYERS[package] | {package, "errors", "progress"}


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


def test_pyproject_declares_all_that_the_source_imports():
    files = [*MODULES.values(), *ROOT.glob("workflow_scripts/*.py")]
    used = {name.split(".")[0] for file in files for name in imports(file)}
    known = packages_distributions()
    for module in used - set(sys.stdlib_module_names) - {"fluxplex"}:
        assert {name.lower().replace("_", "-") for name in known[module]} & set(declared()), module


@pytest.mark.parametrize("env", ENVS, ids=lambda path: path.stem)
def test_environments_keep_to_pyprojects_ranges(env):
    content = yaml.safe_load(env.read_text())
    listed = requirements(content["dependencies"])
    assert content["channels"] == ["conda-forge"] and listed.pop("python") == "=3.11"
    assert listed == {name: declared().get(name) for name in listed}


def test_every_rule_has_an_environment_a_log_and_resources():
    rules = [r for p in ROOT.glob("rules/*.smk") for r in p.read_text().split("\nrule ")[1:]]
    assert len(rules) > 10
    for rule in rules:
        for needed in ("conda:", "log:", "threads:", "mem_mb=", "runtime=", "code="):
            assert needed in rule, rule


@pytest.mark.parametrize("name", [n for n, path in MODULES.items() if ">>>" in path.read_text()])
def test_docstring_examples(name):
    assert doctest.testmod(import_module(f"fluxplex.{name}")).failed == 0
