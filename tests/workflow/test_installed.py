"""The package as a user installs it: from a wheel or git, with no extras and no checkout."""

import json
import re
import shlex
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


@pytest.fixture(scope="module", autouse=True)
def no_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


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


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"), "wheel")


def examples(page):
    """A page's Python blocks and `fluxplex` commands, in order, as one program."""
    for kind, block in re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.S | re.M):
        if kind == "python":
            yield block
            continue
        for line in re.findall(r"^fluxplex .*", block.replace("\\\n", ""), re.M):
            yield f"command({shlex.split(line, comments=True)[1:]})"


PREAMBLE = """
def command(words):
    import glob, os, fluxplex.cli, sklearn.datasets
    if words[0] == "cluster" and words[1].endswith(".csv") and not os.path.exists(words[1]):
        sklearn.datasets.load_iris(as_frame=True).frame.to_csv(words[1])
    words = [found for word in words for found in sorted(glob.glob(word)) or [word]]
    assert fluxplex.cli.main(words) == 0, words
"""
PAGES = [x for x in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if any(examples(x))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_run(programs, page, tmp_path):
    shutil.copytree(ROOT / "resources", tmp_path / "resources")
    call(programs / "python", "-c", "\n".join([PREAMBLE, *examples(page)]), cwd=tmp_path)


def test_the_workflow_runs_in_a_folder_with_an_awkward_name(programs, tmp_path, study):
    folder = tmp_path / "mon étude"
    call(programs / "fluxplex", "init", folder)
    (folder / "tiny.json").write_text(json.dumps(study.config))
    snakemake = [programs / "python", "-m", "snakemake", "--cores", "2"]
    call(*snakemake, "--configfile", "tiny.json", cwd=folder)
    for result in ("fcnn_l2_n20", "network_example", "fluid_digits"):
        assert (folder / "results" / result / "metrics.json").exists()
    assert len(study.runs(f"sqlite:///{folder}/mlflow.db")) == 3
    call(*snakemake, "--configfile", "tiny.json", "--report", "report.html", cwd=folder)
    assert subprocess.run([programs / "python", "-c", "import pytest"]).returncode


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_an_install_from_git_finds_its_workflow_and_init_never_overwrites(tmp_path):
    programs, folder = install(tmp_path, "git"), tmp_path / "study"
    call(programs / "fluxplex", "init", folder)
    assert "train" in call(programs / "python", "-m", "snakemake", "--dry-run", cwd=folder)
    (folder / "config.yaml").write_text("seed: 7")
    again = subprocess.run([programs / "fluxplex", "init", folder], capture_output=True, text=True)
    assert again.returncode == 2 and "already there" in again.stderr
    assert (folder / "config.yaml").read_text() == "seed: 7"
