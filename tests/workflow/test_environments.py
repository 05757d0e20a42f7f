"""Each conda environment holds what its rules import, no more, within pyproject's ranges."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from source import imports

from fluxplex.fluid.examples import example_table

ROOT = Path(__file__).parents[2]
ENVS = sorted(ROOT.glob("envs/*.yaml"))
RULES = [rule for p in ROOT.glob("rules/*.smk") for rule in p.read_text().split("\nrule ")[1:]]
PYPI_NAMES = {
    "matplotlib-base": "matplotlib",
    "python-igraph": "igraph",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
}
DISTRIBUTIONS = packages_distributions() | {"mlflow": ["mlflow"]}


def requirements(lines):
    pairs = (re.fullmatch(r"([\w-]+)(.*)", line).groups() for line in lines)
    return {PYPI_NAMES.get(name, name): wanted.replace("==", "=") for name, wanted in pairs}


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    return requirements(project["dependencies"] + extras["umap"] + extras["peers"])


def scripts(env):
    marker = "TORCH_ENV" if env.stem.startswith("learning") else f"envs/{env.name}"
    found = (re.search(r"workflow_scripts/\w+\.py", rule)[0] for rule in RULES if marker in rule)
    return [ROOT / script for script in found]


def modules(files):
    """The modules that these files import, directly or through fluxplex."""
    pending, found = [*files, ROOT / "src/fluxplex/__init__.py"], set()
    while pending:
        file = pending.pop()
        names = set(imports(file))
        if file.match("learn/models/__init__.py"):  # which imports an architecture by its name
            pending += file.parent.glob("[!_]*.py")
        tracker = "fluxplex.workflow.tracking.tracker.Tracker"
        if file.name == "job.py":  # only `result` and `live` need MLflow
            names -= {tracker}
        if names & {"fluxplex.workflow.job.result", "fluxplex.workflow.job.live"}:
            names |= {tracker}
        for name in names:
            if not name.startswith("fluxplex."):
                found.add(name.split(".")[0])
                continue
            for module in {name, name.rpartition(".")[0]} - found:
                path = ROOT / "src" / module.replace(".", "/")
                for source in filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py")):
                    found.add(module)
                    pending.append(source)
    return found - set(sys.stdlib_module_names)


def libraries(files):
    third_party = (name for name in modules(files) if not name.startswith("fluxplex"))
    return {DISTRIBUTIONS[name][0].lower().replace("_", "-") for name in third_party}


def test_every_rule_has_an_environment_a_log_and_resources():
    assert len(RULES) > 10
    for rule in RULES:
        for needed in ("conda:", "log:", "threads:", "mem_mb=", "runtime=", "code="):
            assert needed in rule, rule


def test_pyproject_declares_all_that_the_source_imports():
    assert libraries([*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow_scripts/*.py")]) <= set(
        declared()
    )


@pytest.mark.parametrize("env", ENVS, ids=lambda path: path.stem)
def test_an_environment_lists_its_rules_imports_in_pyprojects_ranges(env):
    content = yaml.safe_load(env.read_text())
    entries = [entry for entry in content["dependencies"] if entry != "pip"]
    listed = requirements(x for e in entries for x in (e["pip"] if isinstance(e, dict) else [e]))
    assert content["channels"] == ["conda-forge"] and listed.pop("python") == "=3.11"
    assert ("rasterio" in listed) == bool(listed.pop("sqlite", None))
    assert listed == {name: declared()[name] for name in libraries(scripts(env))}


@pytest.mark.conda
def test_both_branches_run_in_conda_environments_that_need_nothing_from_the_host(study):
    results = ["summary_n12", "phase_n12_ws", "gnn_n12_cv", "network_example", "fluid_digits"]
    results += ["comparison_digits", "networks", "improve_one", "assigned_new"]
    example_table("digits").to_csv(study.folder / "new.csv", index=False)
    study.config["assignments"] = {"new": {"table": "digits", "file": "new.csv"}}
    study.config["improvements"] = {"one": {"network": "example", "add": 1}}
    study.config["comparison"] = {"repeats": 1, "max_rows": 200, "scenarios": ["clean"]}
    study.config["shard_mb"] = 1
    prefix = ROOT / ".snakemake/conda"
    study.run(*(f"results/{name}" for name in results), "--sdm", "conda", "--conda-prefix", prefix)
    assert {run.info.status for run in study.runs()} == {"FINISHED"}
    built = {copy.read_text(): copy.with_suffix("") for copy in prefix.glob("*.yaml")}
    for env in (env for env in ENVS if env.stem != "learning-gpu"):
        # Jobs can see the host's packages, which would hide a gap. In isolated mode they cannot.
        code = f"import sys; sys.path.append({str(ROOT / 'src')!r})\n"
        code += "".join(f"import {name}\n" for name in sorted(modules(scripts(env))))
        subprocess.run([built[env.read_text()] / "bin/python", "-I", "-c", code], check=True)
