"""Several tables: side by side on a key, or one below the other. And windows of a log."""

import numpy as np
import pandas as pd
import pytest

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.stored import open_features, write_features


@pytest.fixture
def plots(rng):
    left = pd.DataFrame({"plot": ["007", "8", "9", "8"], "kind": list("abab"), "x": rng.random(4)})
    right = pd.DataFrame({"Plot": [11, 8, 7], "kind": list("cba"), "x": [1.5, 2.5, 3.5]})
    return left.assign(soil=["sand", "clay"] * 2), right.assign(h=rng.random(3))


def test_an_outer_join_with_a_modality_a_file(desk, plots):
    left, right = plots
    files = [desk.save(left), desk.save(right, "r.parquet")]
    features = desk.read(files, join_on="plot", label="kind", use="soil")
    assert features.names == ["x", "soil=sand", "x (2)", "h"]
    assert features.modality.tolist() == [0, 0, 1, 1]
    np.testing.assert_array_equal(features.cells[:, 0], [*left.x, np.nan])
    np.testing.assert_array_equal(features.cells[:, 2], [3.5, 2.5, np.nan, 2.5, 1.5])
    assert features.carried["plot"].to_pylist() == ["007", "8", "9", "8", "11"]
    assert features.classes().tolist() == [0, 1, 0, 1, 2]
    assert "r.parquet lacks 1 row, such as '9'" in features.notes[2]

    whole = pd.DataFrame(features.cells, columns=features.names).assign(soil=[*left.soil, ""])
    np.testing.assert_allclose(desk.again(whole, features)[0].cells, features.cells)
    files = [desk.save(left[:3]), files[1]]
    (swapped,) = desk.again(files[::-1], features)
    np.testing.assert_array_equal(swapped.cells, features.cells[[4, 1, 0, 2]])


def test_moments_match_across_formats(desk, rng):
    times = pd.date_range("2024-01-01", periods=30, freq="12h")
    first = desk.save({"at": times.strftime("%Y-%m-%dT%H:%M"), "a": rng.random(30)})
    second = desk.save({"at": times, "b": rng.random(30)}, "b.parquet")
    features = desk.read([first, second], join_on="at")
    assert features.cells.shape == (30, 2) and features.has_clock


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ([7, 8, 8], "plot", "r.csv, line 4: the key '8' repeats"),
        ([1, 2, 3], "plot", "none of its keys, such as '1'"),
        (["7", "", "9"], "plot", "r.csv, line 3: the key 'plot' is empty"),
        ([7, 8, 9], "soil", "r.csv: no column is called 'soil'"),
        ([7, 8, 9], None, r"--join-on\), such as 'plot'"),
    ],
)
def test_refusals(desk, plots, keys, key, message):
    with pytest.raises(InputError, match=message):
        desk.read(
            [desk.save(plots[0]), desk.save(plots[1].assign(Plot=keys), "r.csv")], join_on=key
        )


def test_tables_with_the_same_columns_are_appended(desk):
    (first := desk.folder / "may.csv").write_text("a,b\n1.5,2\n3.5,4\n0.5,1\n")
    (second := desk.folder / "june.csv").write_text("B;A\n6;5,5\n8;oops\n")
    features = desk.read([first, second])
    np.testing.assert_array_equal(features.cells[2:], [[0.5, 1], [5.5, 6], [np.nan, 8]])
    assert f"{second}, line 3" in features.notes[-1]
    assert features.carried["file"].to_pylist() == [str(first)] * 3 + [str(second)] * 2
    assert desk.read([first, second], window=2).window_of.tolist() == [0, 0, 1, 2, 2]


@pytest.mark.parametrize(("rows", "last"), [(40, 10), (44, 14), (45, 5)])
def test_windows_against_pandas(desk, rng, rows, last):
    log = pd.DataFrame({"x": rng.normal(1e6, 1, rows), "fan": rng.choice(["off", "on"], rows)})
    log.loc[3, "x"], log.loc[10:19, "x"] = np.nan, np.nan
    log["state"] = ["idle"] * 14 + ["busy"] * (rows - 14)
    features = desk.read(log, window=10, use="fan", label="state")
    assert np.bincount(features.window_of).tolist() == [*[10] * (len(features.cells) - 1), last]
    groups = log.assign(fan=log.fan == "on").groupby(features.window_of)
    expected = np.column_stack([groups.x.mean(), groups.x.std(), groups.fan.mean()])
    np.testing.assert_allclose(features.cells, expected, rtol=1e-8)
    assert features.names == ["x mean", "x sd", "fan=on share"]
    assert features.classes()[:3].tolist() == [1, 0, 0]
    assert features.per_input(features.classes())[9:11].tolist() == [1, 0]

    write_features(desk.folder / "stored", features, {})
    stored = open_features(desk.folder / "stored")
    assert (stored.recipe, stored.carried) == (features.recipe, features.carried)
    np.testing.assert_array_equal(stored.classes(), features.classes())
    with pytest.raises(InputError, match="fill no two windows of 50"):
        desk.read(log, window=50)
