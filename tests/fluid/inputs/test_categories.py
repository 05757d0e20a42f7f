"""Text, true/false columns and data frames' categories as features."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.memory import features_of
from fluxplex.fluid.inputs.options import Options

TABLE = pd.DataFrame(
    {
        "soil": ["clay", "Sand", "none", "sand", "", "clay"] * 40,
        "wet": [True, False] * 120,
        "x": np.sin(np.arange(240)),
        "name": [f"plot {n}" for n in range(240)],
        "class": ["a", "b"] * 120,
    }
)
SOIL = [[1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 1], [np.nan] * 3, [1, 0, 0]]


def test_categories_are_taken_when_asked_for(desk):
    assert desk.read(TABLE).names == ["x"]
    assert desk.read(TABLE, use="WET").names == ["x", "wet=True"]
    features = desk.read(TABLE, categories=True)
    assert features.names == ["x", "soil=clay", "soil=none", "soil=Sand", "wet=True"]
    assert features.category.tolist() == [-1, 0, 0, 0, 1]
    np.testing.assert_array_equal(features.cells[:6, 1:4], SOIL)
    assert list(features.carried) == ["name", "class"]
    with pytest.raises(InputError, match="'name' cannot be used"):
        desk.read(TABLE, use="name")


def test_a_table_of_nothing_else(desk):
    features = desk.read({"doors": ["2", "4", "more"] * 9, "genotype": ["AA", "Aa", "aa"] * 9})
    assert features.category.tolist() == [0, 0, 0, 1, 1, 1]


def test_a_code_and_its_name_count_once(desk, rng):
    table = pd.DataFrame(rng.choice(list("uvw"), (60, 8))).add_prefix("q")
    table["spelled"] = table.q2.map({"u": "up", "v": "level", "w": "down"})
    features = desk.read(table)
    assert list(features.carried) == ["spelled"] and "restates 'q2'" in features.notes[0]
    assert not desk.read(table, use="spelled", categories=True).carried


def test_new_rows_keep_the_levels(desk):
    features = desk.read(TABLE, categories=True)
    (new,) = desk.again({"wet": "TRUE", "x": 0, "soil": ["SAND", "peat"]}, features)
    np.testing.assert_array_equal(new.cells, [[0, 0, 0, 1, 1], [0, *[np.nan] * 3, 1]])
    assert "new levels count as missing in 1 cell: 'peat'" in new.notes[-1]


@pytest.mark.parametrize("convert", [lambda x: x, pd.DataFrame.convert_dtypes, pa.table])
def test_frames_bring_their_categories(convert):
    frame = TABLE.drop(columns="class").assign(id=range(240), zone=pd.Categorical(["7", "9"] * 120))
    assert features_of(convert(frame)).names == ["x", "id"]
    features = features_of(convert(frame), Options(categories=True))
    assert features.names[:2] == ["x", "id"]
    assert features.category.tolist() == [-1, -1, 0, 0, 0, 1, 2]
    again = features_of(convert(frame.iloc[:6, ::-1]), recipe=features.recipe)
    np.testing.assert_array_equal(again.cells, features.cells[:6])
    with pytest.raises(InputError, match="lacks 1 column that the model needs: 'soil'"):
        features_of(convert(frame.drop(columns="soil")), recipe=features.recipe)


def test_pandas_na_masks_and_none_are_gaps():
    frame = pd.DataFrame({"a": [1, None, 3], "b": [0.5, 2, None]}).convert_dtypes()
    cells = np.array([[1, 0.5], [np.nan, 2], [3, np.nan]])
    masked = np.ma.array(np.nan_to_num(cells), mask=np.isnan(cells))
    objects = frame.astype(object)
    for X in (frame, objects, frame.to_numpy(), frame.to_numpy().tolist(), masked):
        np.testing.assert_array_equal(features_of(X).cells, cells)


def test_numbers_are_not_copied_and_keep_to_their_columns(rng):
    frame = pd.DataFrame(cells := rng.random((30, 3), "f4"), columns=list("abc"))
    features = features_of(frame)
    assert np.shares_memory(features.cells, cells)
    for X in (frame[["c", "a", "b"]], cells, frame.assign(d=1)):
        np.testing.assert_array_equal(features_of(X, recipe=features.recipe).cells, cells)
    with pytest.raises(InputError, match="has 2 columns and the model's input had 3"):
        features_of(cells[:, :2], recipe=features.recipe)


def test_a_frame_of_a_log(rng):
    frame = pd.DataFrame({"x": rng.random(40)}, pd.date_range("2024", periods=40, freq="h"))
    for X in (frame, frame.reset_index()):
        features = features_of(X, Options(window=10))
        assert (features.names, features.has_clock) == (["x mean", "x sd"], True)
        assert len(features_of(X[:20], recipe=features.recipe).cells) == 2
