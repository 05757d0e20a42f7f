"""What a real MLflow store shows, after the things that happen to studies and servers."""

import base64
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fluxplex
from fluxplex.report.page import Page
from fluxplex.store.folder import result_folder
from fluxplex.store.formats import read_json, write_json
from fluxplex.store.report import write_page
from fluxplex.workflow.fingerprint import digest
from fluxplex.workflow.tracking.address import ENVIRONMENT
from fluxplex.workflow.tracking.entry import DESCRIPTION
from fluxplex.workflow.tracking.tracker import Tracker

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).parents[1] / "fixtures/superdiffusion_1"
SECRET = "s3cret/w@rd"


def enter(folder, monkeypatch):
    """MLflow keeps one connection for each address, so a relative one cannot follow `chdir`."""
    folder.mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")


def build(name, n_nodes=20, **settings):
    folder = Path("results", name)
    with result_folder(folder, "classifier", {"data": {"n_nodes": n_nodes}, **settings}) as draft:
        write_json(draft / "metrics.json", {"accuracy": 0.9, "accuracy_interval": [0.8, 0.95]})
        write_page(draft, Page(name, "![x](y) is <b>right", tags={"model": name}))
    (tracker := Tracker()).record(folder)
    assert not tracker.failed
    return tracker


def shown(condition=""):
    store = Tracker().store
    return store.client.search_runs([store.experiment_id], condition)


def files_under(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_runs_can_be_filtered_told_apart_and_replaced_for_good(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch)
    build("small", 20, rate=1)
    build("large", 100, rate=1)
    (large,) = shown("metrics.n_nodes > 50 and tags.kind = 'classifier'")
    assert large.data.tags[DESCRIPTION] == r"\!\[x\](y) is &lt;b>right"
    assert (large.data.metrics["accuracy_low"], large.data.metrics["accuracy_high"]) == (0.8, 0.95)

    store = Tracker().store
    store.client.set_tag(large.info.run_id, "for", "the talk")
    store.client.set_tag(large.info.run_id, DESCRIPTION, large.data.tags[DESCRIPTION] + " Nice.")
    for rate in (1, 2):
        build("large", 100, rate=rate)
    store.client.delete_experiment(store.experiment_id)
    tags = {run.data.tags["differs"]: run.data.tags for run in shown("tags.model = 'large'")}
    assert {x: tags[x]["current"] for x in tags} == {"rate=1": "false", "rate=2": "true"}
    assert tags["rate=1"]["for"] == "the talk" and tags["rate=1"][DESCRIPTION].endswith("Nice.")
    assert len(shown()) == len(list(tmp_path.glob("mlruns/*/*/artifacts/metrics.json"))) == 3


def test_a_copied_study_shows_each_run_once_and_writes_only_inside_itself(tmp_path, monkeypatch):
    enter(first := tmp_path / "first", monkeypatch)
    build("a")
    build("b")
    shutil.copytree(first, copy := tmp_path / "the copy", copy_function=shutil.copy)
    before = files_under(first)
    enter(copy, monkeypatch)
    assert Tracker().catch_up(Path("results")) == []
    build("b")
    assert sorted(run.info.run_name for run in shown()) == ["a", "b"]
    for run in shown():
        assert Path(run.info.artifact_uri).is_relative_to(copy)
        assert Path(run.info.artifact_uri, "report.html").exists()
    assert files_under(first) == before


def test_a_store_of_the_first_release_that_a_move_had_doubled(tmp_path, monkeypatch):
    enter(study := tmp_path / "moved", monkeypatch)
    shutil.copytree(FIXTURES / "gnn", "results/gnn_n4")
    os.environ.update(ENVIRONMENT)
    from mlflow import MlflowClient, pyfunc

    client, old = MlflowClient(os.environ["MLFLOW_TRACKING_URI"]), tmp_path / "old"
    experiment = client.create_experiment("fluxplex", str(old / "mlruns/1"))
    settings = read_json(Path("results/gnn_n4/settings.json"))["settings"]
    for place, made_with in [(old, settings), (study, settings), (study, {"seed": 5})]:
        tags = {"target": digest(str(place), "gnn_n4"), "settings": digest(made_with)}
        tags["result"] = digest(str(place), made_with)
        run = client.create_run(experiment, tags=tags, run_name="gnn_n4").info.run_id
        client.log_artifact(run, "results/gnn_n4/history.csv")
        client.set_terminated(run)
    Tracker().catch_up(Path("results"))
    shutil.rmtree(old)
    runs = {run.data.tags["current"]: run for run in shown()}
    assert len(shown()) == len(runs) == 2
    assert all(Path(run.info.artifact_uri, "history.csv").exists() for run in runs.values())

    adjacency = fluxplex.sample_multiplexes(4, np.full((9, 2), 0.7), 0)
    logged = pyfunc.load_model(f"runs:/{runs['true'].info.run_id}/model")
    expected = fluxplex.load_model(FIXTURES / "gnn").probability(adjacency)
    np.testing.assert_array_equal(logged.predict(adjacency), expected)
    assert not list(study.rglob("*.pkl"))


def test_jobs_wait_for_a_silent_server_side_by_side(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        uri = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = os.environ | {"MLFLOW_TRACKING_URI": uri, "MLFLOW_HTTP_REQUEST_TIMEOUT": "600"}
        command = [Path(sys.executable).with_name("fluxplex"), "track"]
        jobs = [subprocess.Popen(command, cwd=tmp_path, env=env) for _ in range(2)]
        try:
            callers = [silent.accept()[0] for _ in jobs]  # the second would wait for a lock
        finally:
            for job in jobs:
                job.kill()
    assert len(callers) == 2


@pytest.fixture
def server(tmp_path_factory):
    """A real tracking server on loopback, behind a relay that keeps what clients send."""
    relay = socket.create_server(("127.0.0.1", 0))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}", "-w1"],
        cwd=tmp_path_factory.mktemp("server"),
        env=os.environ | ENVIRONMENT | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        start_new_session=True,
    )
    sent = bytearray()

    def copy(source, sink, kept):
        try:
            while data := source.recv(2**16):
                kept += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
        except OSError:
            return

    def serve():
        while True:
            client, behind = relay.accept()[0], socket.create_connection(("127.0.0.1", port))
            for ends in ((client, behind, sent), (behind, client, bytearray())):
                threading.Thread(target=copy, args=ends, daemon=True).start()

    while True:
        assert process.poll() is None
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                break
        time.sleep(0.2)
    threading.Thread(target=serve, daemon=True).start()
    yield f"127.0.0.1:{relay.getsockname()[1]}", sent
    os.killpg(process.pid, 9)


def test_a_server_gets_the_runs_and_the_password_and_nothing_else_does(study, server):
    address, sent = server
    target = "results/network_example"
    study.config["mlflow"] = {"tracking_uri": f"http://ann:{SECRET}@{address}"}
    said = study.run(target, "--verbose") + study.run(target, "--report", "report.zip")
    assert base64.b64encode(f"ann:{SECRET}".encode()) in sent

    with socket.socket() as refusing:  # bound but not listening
        refusing.bind(("127.0.0.1", 0))
        dead = f"http://ann:{SECRET}@127.0.0.1:{refusing.getsockname()[1]}"
        said += study.run(target, "--force", "--config", f"mlflow={{tracking_uri: '{dead}'}}")
    assert "MLflow was not updated" in said
    study.config["mlflow"]["tracking_uri"] = f"htp://ann:{SECRET}@{address}"
    said += study.run(target, fails=True)

    del study.config["mlflow"]
    study.env["MLFLOW_TRACKING_URI"] = f"http://{address}"
    said += study.run(target, "--force")
    (run,) = study.runs(f"http://{address}")
    assert run.data.tags["current"] == "true" and not (study.folder / "mlflow.db").exists()

    zipfile.ZipFile(study.folder / "report.zip").extractall(study.folder / "unzipped")
    written = [path.read_bytes() for path in files_under(study.folder)]
    encoded = (x for data in written for x in re.findall(rb"base64,([\w+/]+=*)", data))
    everything = [said.encode(), *written, *map(base64.b64decode, encoded)]
    assert not [data[:200] for data in everything if b"s3cret" in data]
