"""Requests that cannot work are refused before any job starts, saying what is allowed."""

import pytest

HUGE = {"step": 1e-6, "per_bin": 30}


@pytest.mark.parametrize(
    ("target", "config", "message"),
    [
        ("results/cnnn_n50", {}, "models: cnn, fcnn_l2"),
        ("results/cnn_n100000", {}, "GB. The limits are 5,000 nodes"),
        (
            "results/cnn_n50",
            {"grids": [{"train": HUGE, "test": HUGE}]},
            "30,000,000,000,000 samples",
        ),
        ("results/cnn_n50_l1", {}, "2 to 32 layers"),
        ("results/cnn_n50_on_n50_l3", {}, "cannot be tested on n50_l3"),
        ("results/cnn_n50", {"training": {"fold": 3}}, "unknown key 'fold'; the keys allowed are"),
        ("results/cnn_n50", {"training": {"accelerator": "tpu"}}, "['auto', 'cpu', 'gpu']"),
        ("results/cnn_n50", {"models": {"cnn": {"learning_rate": "0,1"}}}, "cnn.learning_rate"),
        ("results/cnn_n50", {"models": {"cnn": {"architecture": "x"}}}, "there are cnn, fcnn, gnn"),
        ("results/gnn_n50", {"models": {"gnn": {"options": {"wide": 1}}}}, "allowed are width"),
        (
            "results/phase_n50_mine",
            {"ensembles": {"mine": [{"generator": "watts_strogatz", "sweep": [0, 1]}]}},
            "takes exactly these keys: sweep, neighbours",
        ),
    ],
)
def test_refusal(study, target, config, message):
    study.config |= config
    output = study.run(target, fails=True)
    assert message in output and "Traceback" not in output
    assert not (study.folder / "results").exists()


def test_the_papers_sizes_and_the_default_target_make_a_dag(study):
    paper = ["--configfile", study.root / "resources/paper.yaml"]
    assert {"sample", "label", "train"} < study.stale("results/cnn_n500", *paper)
    assert "evaluate" in study.stale()
