"""The manual's configs are valid, its targets make a DAG, and its links lead somewhere.

workflow/test_installed.py runs its examples.
"""

import re
from pathlib import Path

import pytest
import yaml

from fluxplex.workflow.settings import check_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_every_config_is_valid():
    for block in (block for page in PAGES for block in blocks(page, "yaml")):
        check_config(yaml.safe_load(block), ROOT.glob("rules/*.schema.yaml"))


def test_every_target_in_a_command_exists(study):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = " ".join(line for line in lines if line.startswith(("./run", "snakemake")))
    targets = set(re.findall(r"results/\w+(?=\s|$)", commands))
    assert len(targets) > 10
    for block in (block for page in PAGES for block in blocks(page, "yaml")):
        for key, entries in yaml.safe_load(block).items():
            study.config[key] = study.config.get(key, {}) | entries
    (study.folder / "degrees.py").write_text(blocks(ROOT / "docs/studies.md", "python")[1])
    assert "train" in study.stale(*targets, "results/phase_n50_mixed")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
