"""Nothing of the user's is lost, and nothing stale counts as current."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fluxplex import InputError
from fluxplex.store.folder import result_folder
from fluxplex.workflow import fingerprint

ROOT = Path(__file__).parents[2]
FASTER = "layer,source,target\na,1,2\na,1,3\nb,1,2\nb,2,3\n"
TIE = "layer,source,target\na,1,2\na,1,3\nb,1,2\nb,1,3\n"  # of the same size


def backdated(path, text):
    path.write_text(text)
    os.utime(path, (1e9, 1e9))


@pytest.mark.slow
def test_content_decides_and_a_rerun_or_a_failure_loses_nothing(study):
    target, file = "results/network_mine", study.folder / "mine.csv"
    study.config["networks"] = {"mine": {"files": [file.name]}}
    notes = study.folder / target / "mine/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("Ask about layer b")
    file.write_text(FASTER)
    study.run(target)
    file.touch()
    assert not study.stale(target)

    backdated(file, "layer,source,target,weight\na,1,2,one\nb,1,2,1\n")
    assert "'one'" in study.run(target, fails=True)
    assert study.json(f"{target}/metrics.json")["verdict"] == "faster"
    assert study.stale(target)

    backdated(file, TIE)
    study.run(target)
    assert study.json(f"{target}/metrics.json")["verdict"] == "tie"
    assert notes.read_text() == "Ask about layer b"

    shutil.rmtree(study.folder / ".snakemake")
    assert study.stale(target)


@pytest.mark.slow
def test_a_result_whose_earlier_stage_failed_is_kept_and_is_not_current(study, sensor_table):
    target, file = "results/fluid_mine", study.folder / "mine.csv"
    study.config["tables"] = {"mine": {"file": file.name}}
    sensor_table.to_csv(file, index=False)
    study.run(target)
    before = study.json(f"{target}/metrics.json")
    backdated(file, "a,b\n")
    study.run(target, fails=True)
    assert study.json(f"{target}/metrics.json") == before
    assert "read_table" in study.stale(target)


def test_an_unchanged_file_is_not_read_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fingerprint, "_CLOCK_TICK", -1)
    backdated(file := tmp_path / "a.csv", FASTER)
    first = fingerprint.content_digest([file])
    with monkeypatch.context() as patched:
        patched.setattr("hashlib.file_digest", None)
        assert fingerprint.content_digest([file]) == first
    backdated(other := tmp_path / "b.csv", TIE)
    other.replace(file)
    assert fingerprint.content_digest([file]) != first


def test_the_digest_of_code_is_the_same_in_every_python(tmp_path):
    """Python 3.11, 3.12 and 3.13 each gave this digest. They print and parse f-strings apart."""
    source = '''
class A:
    """Words."""
    async def f(self, a, /, b=None, *c, d: int = 1, **e):
        for i, (j, k) in enumerate([(1, "é")]):
            yield f"{a!r:>{b}} {c['x']} " f'"{d:,.{i}f}"' "{}", {**e, 1: lambda: ...}
'''
    (tmp_path / "a.py").write_text(source, encoding="utf-8")
    assert fingerprint.code_digest(tmp_path / "a.py") == "b5aefdd0ead271a9"


def publish(folder, *names, kind="map", inputs=()):
    with result_folder(folder, kind, {}, inputs) as draft:
        for name in names:
            (draft / name).write_text("ours")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".json"}


def test_only_files_that_a_run_recorded_are_replaced_or_removed(tmp_path):
    (tmp_path / "map.png").write_text("theirs")
    publish(tmp_path, "a.csv", "b.csv")
    publish(tmp_path, "a.csv")
    assert contents(tmp_path) == (kept := {"map.png": "theirs", "a.csv": "ours"})
    for message, names, options in [
        ("did not write this file", ["c.csv", "map.png"], {}),
        ("this is an input", ["a.csv"], {"inputs": [tmp_path / "a.csv"]}),
        ("another kind of result", ["c.csv"], {"kind": "network"}),
    ]:
        with pytest.raises(InputError, match=message):
            publish(tmp_path, *names, **options)
    publish(tmp_path, inputs=[tmp_path / "a.csv"])
    assert contents(tmp_path) == kept


def test_a_folder_of_the_first_release_lists_no_files_and_loses_none(tmp_path):
    shutil.copy(ROOT / "tests/fixtures/superdiffusion_1/gnn/settings.json", tmp_path)
    for name in ("communities.csv", "map.png", "report.html"):
        (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=r"report\.html"):
        publish(tmp_path, "report.html")
    publish(tmp_path, "communities.csv")
    assert contents(tmp_path) == {"communities.csv": "ours", "map.png": "old", "report.html": "old"}


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_accented_file_names_under_an_ascii_locale(tmp_path, sensor_table, encoding):
    name = os.fsdecode("données".encode(encoding))
    sensor_table.to_csv(tmp_path / f"{name}.csv", index=False)
    shutil.copy(ROOT / "resources/example_network.csv", tmp_path / f"{name}.edges.csv")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    program = Path(sys.executable).with_name("fluxplex")
    command = [program, "cluster", f"{name}.csv", "--out", name]
    subprocess.run(command, cwd=tmp_path, env=plain, check=True)
    assert json.loads((tmp_path / name / "metrics.json").read_text())["n_communities"] == 3
    report = (tmp_path / name / "report.txt").read_text(encoding="utf-8")
    assert {"utf-8": "données", "latin-1": r"donn\xe9es"}[encoding] in report


@pytest.mark.slow
def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    """A file stands where each cache folder would go, which stops root too."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src/fluxplex", tmp_path / "fluxplex", ignore=ignored)
    for folder in list(tmp_path.glob("**/")):
        (folder / "__pycache__").touch()
    nowhere = str(tmp_path / "__pycache__")
    env = os.environ | {"PYTHONPATH": str(tmp_path), "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    code = "import fluxplex; assert fluxplex.sample_multiplexes(4, [[1, 1]], 0).sum() == 24"
    subprocess.run([sys.executable, "-c", code], env=env, check=True)
    sources = (path.read_text() for path in tmp_path.rglob("*.py") if path.stem != "compiled")
    assert not any("cache=True" in source for source in sources)
