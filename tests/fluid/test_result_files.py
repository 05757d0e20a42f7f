"""The files of `cluster` and `assign`, for tables, logs and scenes."""

import json
import os

import numpy as np
import pandas as pd
import pytest
import rasterio
from sklearn.metrics import adjusted_rand_score

from fluxplex import load_clustering
from fluxplex.cli import main
from fluxplex.fluid.inputs import scenes, stack
from fluxplex.fluid.output import row_files

pytestmark = pytest.mark.slow
GRID = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_100_000)}


def run(*arguments):
    return main(list(map(str, arguments)))


def write_raster(path, bands, nodata):
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, **GRID, dtype=bands.dtype, nodata=nodata
    ) as raster:
        raster.write(bands)


def read_raster(path):
    with rasterio.open(path) as raster:
        assert (raster.crs, raster.transform) == (GRID["crs"], GRID["transform"])
        return raster.read(masked=True)


@pytest.fixture
def scene(tmp_path):
    """(24, 30) classes 10, 20 and 30, and 0 where there is no data: a corner and the top lines."""
    rng = np.random.default_rng(0)
    classes = np.tile(np.repeat([1, 2, 3], [14, 10, 6]), (24, 1))
    classes[:4], classes[20:, :5] = 0, 0
    bands = rng.normal(rng.uniform(50, 200, (5, 4))[:, classes], 3).astype("f4")
    bands[:, classes == 0] = bands[2, 10, 3] = -9999
    write_raster(tmp_path / "scene.tif", bands, -9999)
    write_raster(tmp_path / "truth.tif", 10 * classes[None].astype("u1"), 0)
    return 10 * classes


def test_a_map_lies_on_its_scene_and_strips_give_the_same(scene, tmp_path, monkeypatch):
    file, truth = tmp_path / "scene.tif", tmp_path / "truth.tif"
    out = tmp_path / "out"
    assert run("cluster", file, "--label", truth, "--out", out) == 0
    (found,) = read_raster(out / "map.tif")
    assert found.filled(3).tolist() == ((scene // 10 - 1) % 4).tolist()
    assert np.load(out / "map.npy").tolist() == (scene // 10 - 1).tolist()
    assert (read_raster(out / "confidence.tif").mask == (scene == 0)).all()
    with rasterio.open(out / "map.tif") as raster:
        assert len({raster.colormap(1)[label] for label in range(3)}) == 3
    band = read_raster(out / "repaired.tif")[2]
    assert band[10, 3] == pytest.approx(band[scene == 10].mean(), abs=6)
    assert (10, 3, "missing") in pd.read_csv(out / "changes.csv").set_index(
        ["pixel_row", "pixel_column", "reason"]
    ).index
    listed = pd.read_csv(out / "communities.csv")
    assert listed.community.tolist() == (scene // 10 - 1).ravel().tolist()

    monkeypatch.setattr(stack, "_BLOCK_PIXELS", 90)  # the first strip has no data
    again = tmp_path / os.fsdecode(b"caf\xe9")
    assert run("assign", out, file, "--label", truth, "--out", again) == 0
    for name in ("map.npy", "classes.csv", "communities.csv"):
        assert (again / name).read_bytes() == (out / name).read_bytes()
    again = again.rename(tmp_path / "again")
    for name in ("map.tif", "levels.tif", "repaired.tif"):
        assert np.ma.allclose(read_raster(again / name), read_raster(out / name))
    assert json.loads((again / "metrics.json").read_text())["n_scored"] == (scene > 0).sum()


def test_a_sampled_scene_is_mapped_whole_in_the_known_classes_own_codes(
    scene, tmp_path, monkeypatch
):
    known = np.zeros_like(scene, "u1")
    known[8:11, [2, 18, 27]] = scene[8:11, [2, 18, 27]]
    write_raster(tmp_path / "known.tif", known[None], 0)
    monkeypatch.setattr(scenes, "MAX_ROWS", 200)
    out = tmp_path / "out"
    assert (
        run("cluster", tmp_path / "scene.tif", "--known", tmp_path / "known.tif", "--out", out) == 0
    )
    assert read_raster(out / "map.tif")[0].filled(0).tolist() == scene.tolist()
    first = pd.read_csv(out / "label_next.csv").iloc[0]
    assert (first.x, first.y) == GRID["transform"] @ (
        first.pixel_column + 0.5,
        first.pixel_row + 0.5,
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_repaired_table_differs_by_the_listed_changes(
    sensor_table, tmp_path, monkeypatch, suffix
):
    if suffix == "parquet":
        monkeypatch.setattr(row_files, "CSV_CELLS", 100)
        monkeypatch.setattr(row_files, "_CHUNK_CELLS", 600)
    table = sensor_table.assign(kind=sensor_table.kind.mask(sensor_table.index == 5))
    table.insert(3, "confidence", [f"tree {place}" for place in range(240)])
    table.loc[30, "s4"] = 5e4
    table.to_csv(tmp_path / "t.csv", index=False)
    assert run("cluster", tmp_path / "t.csv", "--use", "kind", "--out", tmp_path) == 0
    read = getattr(pd, f"read_{suffix}")
    repaired, changes = (read(tmp_path / f"{name}.{suffix}") for name in ("repaired", "changes"))
    assert changes.query("was == 5e4")[["row", "feature", "reason"]].values.tolist() == [
        [30, "s4", "distrusted"]
    ]
    for row, feature, now in changes[["row", "feature", "now"]].values:
        name, _, level = feature.partition("=")
        table.loc[row, name] = level or now
    pd.testing.assert_frame_equal(repaired, table)
    assert repaired.kind[5] == "oak"
    found = pd.read_csv(tmp_path / "communities.csv")
    assert found.novelty.idxmax() == 30 and "confidence (input)" in found
    assert "row 30" in (tmp_path / "report.html").read_text()


def test_a_log_in_windows_is_answered_row_by_row(tmp_path):
    rng = np.random.default_rng(0)
    states = np.repeat(rng.integers(2, size=50), 30)
    log = pd.DataFrame(rng.normal(0, 1 + 5 * states[:, None], (1500, 3))).add_prefix("a")
    log.assign(state=states).to_csv(file := tmp_path / "log.csv", index=False)
    assert (
        run(
            "cluster",
            file,
            "--window",
            30,
            "--clusters",
            2,
            "--label",
            "state",
            "--out",
            out := tmp_path / "out",
        )
        == 0
    )
    assert adjusted_rand_score(states, pd.read_csv(out / "communities.csv").community) == 1
    assert (
        pd.read_csv(out / "classes.csv", index_col=0).sum(axis=1).tolist()
        == np.bincount(states).tolist()
    )
    assert pd.read_csv(out / "repaired.csv").last_row.tolist() == list(range(29, 1500, 30))
    assert (
        pd.read_csv(out / "level_labels.csv").k2.tolist()
        == load_clustering(out).predict(log).tolist()
    )


def test_assign_names_what_it_lacks_and_loses_nothing(sensor_table, tmp_path, capsys):
    sensor_table.to_csv(table := tmp_path / "t.csv", index=False)
    sensor_table.drop(columns=["s2", "s9"]).to_csv(short := tmp_path / "short.csv", index=False)
    sensor_table.head(1).to_csv(one := tmp_path / "one.csv", index=False)
    out = tmp_path / "out"
    assert run("cluster", table, "--out", out) == 0
    before = {path: path.read_bytes() for path in out.iterdir()}
    for arguments, message in [
        ((out, short, "--out", tmp_path / "new"), "'s2', 's9'"),
        ((tmp_path, table, "--out", tmp_path / "new"), "holds no model.npz"),
        ((table, out, "--out", tmp_path / "new"), "not a fluxplex clustering model"),
        ((out, table, "--out", out), "another kind of result"),
    ]:
        assert run("assign", *arguments) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
    assert before == {path: path.read_bytes() for path in out.iterdir()}
    assert run("assign", out / "model.npz", one, "--label", "kind", "--out", tmp_path / "new") == 0
    assert pd.read_csv(tmp_path / "new/communities.csv").community.tolist() == [0]
