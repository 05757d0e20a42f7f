"""Jobs stay within the machine, however the cores are asked for."""

import os

import psutil
import pytest

pytestmark = pytest.mark.slow

RULE = """
include: "{root}/Snakefile"

rule busy:
    output: "busy/{{i}}.txt"
    threads: {threads}
    resources: mem_mb={memory}
    shell: "date +%s.%N > {{output}}; sleep 0.5; date +%s.%N >> {{output}}"
"""


@pytest.mark.parametrize("scarce", ["cores", "memory"])
def test_dash_j_keeps_the_caps(study, scarce):
    threads, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().total * 0.6 // 10**6
    needs = (
        {"threads": threads, "memory": 1}
        if scarce == "cores"
        else {"threads": 1, "memory": int(memory)}
    )
    (study.folder / "busy.smk").write_text(RULE.format(root=study.root, **needs))
    profile = ["--workflow-profile", study.root / "profiles/default"]
    study.cores = ["-j", "64"]
    study.run("busy/1.txt", "busy/2.txt", "--snakefile", "busy.smk", *profile)
    first, second = sorted(
        [*map(float, path.read_text().split())] for path in study.folder.glob("busy/*")
    )
    assert first[1] <= second[0]


def test_a_profile_that_reserves_a_gpu_gets_the_gpu_environment(study):
    (study.folder / "ask.smk").write_text(
        f'include: "{study.root}/Snakefile"\nprint("ENV", rules.train.rule.conda_env)'
    )
    ask = ["--snakefile", "ask.smk", "--list-rules"]
    slurm = ["--profile", study.root / "profiles/slurm"]
    assert "learning.yaml" in study.run(*ask)
    assert "learning-gpu.yaml" in study.run(*ask, *slurm)
    study.config["training"]["accelerator"] = "cpu"
    assert "learning.yaml" in study.run(*ask, *slurm)
