"""Requests that cannot work are refused before any job starts, saying what is allowed."""

import socket

import pytest

from fluxplex import InputError
from fluxplex.cli import main
from fluxplex.workflow.location import workflow_folder
from fluxplex.workflow.settings import check_config, read_config

HUGE = {"step": 1e-6, "per_bin": 30}


@pytest.mark.parametrize(
    ("target", "config", "message"),
    [
        ("results/cnnn_n50", {}, "models: cnn, fcnn_l2"),
        ("cnn_n50", {}, "there is no target cnn_n50. The targets are:\n  results/"),
        ("results/cnn_n100000", {}, "GB. The limits are 5,000 nodes"),
        (
            "results/cnn_n50",
            {"grids": [{"train": HUGE, "test": HUGE}]},
            "30,000,000,000,000 samples",
        ),
        ("results/gnn_n50_coupled", {}, "sweeps the coupling, which no model sees"),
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
            "takes exactly these keys, each once: rewiring or sweep, neighbours",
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


def test_a_file_whose_name_snakemake_would_take_for_a_pattern(study):
    (study.folder / "run {a}.csv").touch()
    study.config["tables"] = {"mine": {"file": "run {a}.csv"}}
    assert "rename run {a}.csv" in study.run("results/fluid_mine", fails=True)


def test_samples_that_the_disk_cannot_hold(study):
    (study.folder / "small_disk.smk").write_text(
        "import shutil, types\n"
        "shutil.disk_usage = lambda _: types.SimpleNamespace(free=100_000)\n"
        f"include: '{study.root}/Snakefile'\n"
    )
    output = study.run("results/phase_n50", "--snakefile", "small_disk.smk", fails=True)
    assert "the samples need 0.000123 GB" in output  # 400 samples of 2 x 154 bytes
    assert not (study.folder / "results").exists()


def checked(folder, saved):
    (folder / "config.yaml").write_bytes(saved)
    config = read_config(folder / "config.yaml")
    check_config(config, workflow_folder().glob("rules/*.schema.yaml"))
    return config


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbfseed: 3\r\n", b"# mine\rseed: '3'", b"---\nseed: 3.0  \n\n", b"seed: 3e0"],
)
def test_a_config_as_people_save_it(tmp_path, saved):
    assert repr(checked(tmp_path, saved)) == "{'seed': 3}"


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("seed: 3".encode("utf-16"), "save it as UTF-8"),
        ("seed: 3 # für mich".encode("cp1252"), "save it as UTF-8"),
        (b"training:\n\tfolds: 3", "line 2: YAML takes spaces, not tabs"),
        (b"tables: {}\nseed: 1\ntables: {}", "line 3: 'tables' is given twice"),
        (b"seed:3", "a space after the colon"),
        (b"Seed: 3", "unknown key 'Seed'"),
        (b"seed: 3.5", "seed: 3.5 is not of type 'integer'"),
        (b"tables: {2024: {file: a.csv}}", "tables: 2024 is not of type 'string'"),
        (b"coupling: 0,5", "coupling: write numbers with a decimal point"),
        (b"training: {validation_share: 0,05}", "training: write numbers with a decimal point"),
    ],
)
def test_a_faulty_config_names_its_cause(tmp_path, saved, message):
    with pytest.raises(InputError, match=message):
        checked(tmp_path, saved)


def test_a_key_given_twice_in_an_added_config(study):
    (study.folder / "more.yaml").write_text("seed: 1\nseed: 2\n")
    assert "given twice" in study.run("results/phase_n50", "--configfile", "more.yaml", fails=True)


def test_a_study_whose_config_changes_nothing(study):
    study.config = None
    assert "cut" in study.stale("results/fluid_digits")


def test_the_ui_refuses_a_port_that_is_taken(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.execve", None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["ui", "--port", str(taken.getsockname()[1])]) == 2
    assert "is not free" in capsys.readouterr().err and not any(tmp_path.iterdir())
