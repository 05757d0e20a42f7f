"""The manual's examples run, its workflow commands make a DAG, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from sklearn.datasets import load_iris

from fluxplex.cli import main
from fluxplex.workflow.settings import check_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_the_api_page_runs_from_top_to_bottom(tmp_path):
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    code = "\n".join(blocks(ROOT / "docs/api.md", "python"))
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_every_fluxplex_command_runs_and_every_config_is_valid(tmp_path, monkeypatch):
    lines = {line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()}
    commands = {tuple(shlex.split(x, comments=True)) for x in lines if x.startswith("fluxplex ")}
    assert {command[1] for command in commands} >= {"analyze", "cluster", "init"}
    for place, (_, *arguments) in enumerate(sorted(commands)):
        (folder := tmp_path / str(place)).mkdir()
        monkeypatch.chdir(folder)
        Path("resources").symlink_to(ROOT / "resources")
        if arguments[0] == "cluster":
            load_iris(as_frame=True).frame.to_csv(arguments[1])
        assert main(arguments) == 0, arguments
    for block in (block for page in PAGES for block in blocks(page, "yaml")):
        check_config(yaml.safe_load(block), ROOT.glob("rules/*.schema.yaml"))


def test_every_target_in_a_command_exists(study):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = " ".join(line for line in lines if line.startswith(("./run", "snakemake")))
    targets = set(re.findall(r"results/\w+(?=\s|$)", commands))
    assert len(targets) > 10
    study.config = yaml.safe_load(blocks(ROOT / "docs/workflow.md", "yaml")[0])
    assert "train" in study.stale(*targets, "results/phase_n50_mixed")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
