"""Real processes are killed, starved of disk and handed damaged files."""

import os
import resource
import signal
import socket
import time

import psutil
import pyarrow.parquet as pq
import pytest

TARGET = "results/fcnn_dropout_n12"

# What exists while each stage is at work.
STAGES = [
    "results/data/n12/.partial-*.arrow-*",
    "results/data/n12/.partial-*.parquet-*",
    "checkpoints/*/resume.ckpt",
    "results/predictions/.partial-*",
    "results/.partial-*",
]


def configure(study):
    study.config["models"]["fcnn_dropout"] = {"epochs": 10, "batch_size": 8}
    study.config["shard_mb"] = 1
    return study


def start_until(study, pattern, target=TARGET):
    process = study.start(target, start_new_session=True)
    while not any(study.folder.glob(pattern)):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.002)
    return process


def predictions(study):
    return pq.read_table(study.folder / TARGET / "predictions.parquet")


class TestKills:
    @pytest.fixture(scope="class")
    @classmethod
    def uninterrupted(cls, tmp_path_factory, make_study):
        study = configure(make_study(tmp_path_factory.mktemp("calm")))
        study.run(TARGET)
        return predictions(study)

    @pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGTERM], ids=["KILL", "TERM"])
    def test_a_run_killed_at_every_stage_ends_as_if_never_killed(self, study, uninterrupted, kill):
        configure(study)
        # Only a training heeds SIGTERM in a way of its own; the last two stand for the others.
        for pattern in STAGES if kill == signal.SIGKILL else STAGES[2:]:
            process = start_until(study, pattern)
            os.killpg(process.pid, kill)
            process.communicate()
            assert not (study.folder / TARGET / "metrics.json").exists()
            if pattern.endswith(".ckpt"):
                (training,) = study.runs()
                assert training.info.status == ("RUNNING" if kill == signal.SIGKILL else "KILLED")
            elif "predictions" in pattern:  # the training has shown its curves, before any result
                (training,) = study.runs()
                assert training.info.status == "FINISHED" and training.data.metrics["epoch"] == 10
        study.run(TARGET)
        assert predictions(study).equals(uninterrupted)
        assert "resuming after" in (study.folder / "logs/train/fcnn_dropout_n12.log").read_text()
        assert [run.info.status for run in study.runs()] == ["FINISHED"]
        assert not list(study.folder.glob("results/**/.partial-*"))

    def test_a_damaged_checkpoint_and_a_dead_server_cost_no_result(self, study, uninterrupted):
        with socket.socket() as ours:  # bound but not listening: it refuses every connection
            ours.bind(("127.0.0.1", 0))
            study.config["mlflow"] = {"tracking_uri": f"http://127.0.0.1:{ours.getsockname()[1]}"}
            process = start_until(configure(study), "checkpoints/*/resume.ckpt")
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            (checkpoint,) = study.folder.glob("checkpoints/*/resume.ckpt")
            os.truncate(checkpoint, checkpoint.stat().st_size // 2)
            output = study.run(TARGET)
        assert "resume.ckpt is damaged" in output and "MLflow was not updated" in output
        assert predictions(study).equals(uninterrupted)


def test_a_second_run_is_refused_and_an_orphan_gives_way(study):
    shard = "results/data/n12/train_0.arrow"
    first = start_until(configure(study), STAGES[0], shard)
    orphans = psutil.Process(first.pid).children(recursive=True)
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "another run is working in" in study.run(shard, fails=True)
        first.kill()
        study.run(shard, "--config", "seed=1")
        newer = (study.folder / shard).read_bytes()
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    first.communicate()
    assert orphans and (study.folder / shard).read_bytes() == newer


def test_a_full_disk_and_a_truncated_shard_are_named(study):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 * 10**6, 3 * 10**6))

    output = study.run("results/training/cnn_n12", fails=True, preexec_fn=small_disk)
    assert "File too large" in output and "resume.ckpt'" in output
    assert not (study.folder / "results/training/cnn_n12").exists()

    shard = study.folder / "results/data/n12/train_1.arrow"
    before = shard.stat()
    os.truncate(shard, before.st_size // 2)
    os.utime(shard, ns=(before.st_atime_ns, before.st_mtime_ns))
    output = study.run("results/training/cnn_n12", fails=True)
    assert "results/data/n12/train_1.arrow: damaged" in output
    shard.unlink()
    study.run("results/training/cnn_n12")
