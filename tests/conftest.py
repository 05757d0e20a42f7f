import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent

os.environ.pop("MLFLOW_TRACKING_URI", None)  # no test logs to a developer's own server
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of jobs compiles the library
# Tests run side by side, and idle threads that spin would take the others' cores.
os.environ |= {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Small enough for a whole DAG in seconds, with several shards and a model that learns.
TINY = {
    "grids": [{"train": {"step": 0.1, "per_bin": 10}, "test": {"step": 0.1, "per_bin": 4}}],
    "shard_mb": 0.012,
    "training": {"folds": 2},
    "models": {name: {"epochs": 2, "batch_size": 32} for name in ("cnn", "fcnn_l2", "gnn")},
}


class Study:
    """A folder in which the real workflow runs, on `config` laid over the defaults."""

    def __init__(self, folder, root=ROOT):
        self.folder, self.root = folder, root
        self.cores = ["--cores", "2"]
        self.config = json.loads(json.dumps(TINY))
        self.env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    def start(self, *arguments, **options):
        (self.folder / "config.yaml").write_text(json.dumps(self.config))
        command = [BIN / "snakemake", "-s", self.root / "Snakefile", *self.cores, *arguments]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )

    def run(self, *arguments, fails=False, **options):
        """Run snakemake and return what it printed."""
        process = self.start(*arguments, **options)
        output, _ = process.communicate(timeout=3000)
        assert (process.returncode != 0) == fails, output
        return output

    def stale(self, *targets):
        """The names of the rules that would run."""
        table = self.run("--dry-run", *targets).partition("Job stats:")[2].partition("\ntotal")[0]
        return {line.split()[0] for line in table.splitlines()[3:]}

    @contextmanager
    def edited(self, file, addition="EDIT = 1\n"):
        """For a study that runs on a copy of the code."""
        assert self.root != ROOT
        path = self.root / "src/fluxplex" / file
        original = path.read_text()
        path.write_text(original + addition)
        try:
            yield
        finally:
            path.write_text(original)

    def json(self, path):
        return json.loads((self.folder / path).read_text())

    def runs(self, uri=None):
        """The runs that the MLflow UI would show."""
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        from mlflow import MlflowClient

        client = MlflowClient(uri or f"sqlite:///{self.folder}/mlflow.db")
        return client.search_runs([client.get_experiment_by_name("fluxplex").experiment_id])


@pytest.fixture(autouse=True)
def own_environment():
    """The CLI, called in this process, hands MLflow its settings through the environment."""
    before = dict(os.environ)
    yield
    os.environ.clear()
    os.environ.update(before)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"study", "make_study"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


@pytest.fixture(scope="session")
def make_study():
    """The class itself, for fixtures of a wider scope."""
    return Study


@pytest.fixture(scope="module")
def editable_study(tmp_path_factory, make_study):
    """A study that runs on a copy of the code, which its tests can edit."""
    root = tmp_path_factory.mktemp("code")
    for name in ("src", "rules", "workflow_scripts", "envs", "profiles", "resources"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, root)
    study = make_study(tmp_path_factory.mktemp("study"), root)
    study.env["PYTHONPATH"] = str(root / "src")
    return study


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("FLUXPLEX_REFERENCE_DATA")
    if not folder:
        pytest.skip("FLUXPLEX_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def sensors():
    """Three clear classes in twelve redundant features of very different units."""
    rng = np.random.default_rng(1)
    classes = np.repeat([0, 1, 2], [110, 80, 50])
    state = 7 * np.eye(3)[classes] + rng.normal(size=(240, 3))
    cells = state @ rng.normal(size=(3, 12)) + rng.normal(0, 0.3, (240, 12))
    cells = (cells * np.geomspace(0.1, 500, 12)).round(4)
    cells.setflags(write=False)
    return cells, classes


@pytest.fixture(scope="session")
def sensor_table(sensors):
    cells, classes = sensors
    table = (
        pd.DataFrame(cells)
        .add_prefix("s")
        .mask(np.random.default_rng(2).random(cells.shape) < 0.05)
    )
    return table.assign(kind=np.array(["oak", "elm", "fir"])[classes])
