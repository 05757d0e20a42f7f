"""The package as a user installs it: from a wheel or git, with no extras and no checkout."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import distribution, distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
IGNORED = (".*", "__pycache__", "results", "checkpoints", "logs", "mlruns", "mlflow.db*")

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def dependencies(project):
    """The installed packages that `project` needs, directly or not, without any of its extras."""
    pending, seen = [(project, "")], set()
    while pending:
        package, extra = pending.pop()
        for wanted in map(Requirement, package.requires or ()):
            if not wanted.marker or wanted.marker.evaluate({"extra": extra}):
                new = {(wanted.name, x) for x in ("", *wanted.extras)} - seen
                seen |= new
                pending += [(distribution(name), x) for name, x in new]
    return [distribution(name) for name, _ in seen]


def install(folder, source):
    """An environment with fluxplex alone, and links to the packages that a plain install brings."""
    checkout, venv = folder / "checkout", folder / "venv"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(*IGNORED))
    call(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    if source == "wheel":
        call(*pip, "wheel", "--no-deps", "--wheel-dir", folder, checkout)
        (requirement,) = folder.glob("*.whl")
    else:
        for git in (["init"], ["add", "."], ["commit", "-m", "Release"]):
            call(
                "git", "-c", "user.name=test", "-c", "user.email=t@example.org", *git, cwd=checkout
            )
        requirement = f"git+{checkout.as_uri()}"
    call(*pip, "install", "--no-deps", requirement)
    shutil.rmtree(checkout)
    (packages,) = venv.glob("lib/*/site-packages")
    for found in dependencies(next(distributions(path=[str(packages)]))):
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(found.locate_file(top))
    return venv / "bin"


def test_an_installed_wheel_runs_everything_in_a_folder_with_an_awkward_name(tmp_path, study):
    programs, folder = install(tmp_path, "wheel"), tmp_path / "mon étude"
    call(programs / "fluxplex", "init", folder)
    (folder / "tiny.json").write_text(json.dumps(study.config))
    snakemake = [programs / "python", "-m", "snakemake", "--cores", "2"]
    call(*snakemake, "--configfile", "tiny.json", cwd=folder)
    for result in ("fcnn_l2_n20", "network_example", "fluid_digits"):
        assert (folder / "results" / result / "metrics.json").exists()
    assert len(study.runs(f"sqlite:///{folder}/mlflow.db")) == 3
    call(*snakemake, "--configfile", "tiny.json", "--report", "report.html", cwd=folder)
    assert subprocess.run([programs / "python", "-c", "import pytest"]).returncode

    network = folder / "resources/example_network.csv"
    assert "verdict" in json.loads(call(programs / "fluxplex", "analyze", network, "--json"))
    rows = (f"{i % 2 * 9 + i * 7 % 5 / 5},{i % 2 * 9 + i * 3 % 7 / 7}\n" for i in range(70))
    (folder / "table.csv").write_text("a,b\n" + "".join(rows))
    call(programs / "fluxplex", "cluster", "table.csv", "--out", "out", cwd=folder)
    assert (folder / "out/communities.csv").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_an_install_from_git_finds_its_workflow_and_init_never_overwrites(tmp_path):
    programs, folder = install(tmp_path, "git"), tmp_path / "study"
    call(programs / "fluxplex", "init", folder)
    assert "train" in call(programs / "python", "-m", "snakemake", "--dry-run", cwd=folder)
    (folder / "config.yaml").write_text("seed: 7")
    again = subprocess.run([programs / "fluxplex", "init", folder], capture_output=True, text=True)
    assert again.returncode == 2 and "already there" in again.stderr
    assert (folder / "config.yaml").read_text() == "seed: 7"
