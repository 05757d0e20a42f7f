"""Which columns of a table are features."""

import numpy as np
import pandas as pd
import pytest

from fluxplex.errors import InputError

SAVED = {
    "t.tsv": lambda t, p: t.to_csv(p, sep="\t", index=False, na_rep="NA"),
    "t.csv": lambda t, p: t.to_csv(p, sep=";", decimal=",", encoding="utf-8-sig"),
    "title.csv": lambda t, p: p.write_text("Trees, May\n\n" + t.to_csv(index=False)),
    "t.parquet": lambda t, p: t.rename_axis("tree").to_parquet(p),
    "t.xlsx": lambda t, p: t.to_excel(p, startrow=2, startcol=1),
}
HOURS = pd.date_range("2023-12-29", periods=120, freq="95min")


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(desk, sensor_table, name):
    table = sensor_table.sample(100, random_state=0)  # so that the index looks like a reading
    SAVED[name](table, desk.folder / name)
    features = desk.read(desk.folder / name, label="Kind")
    np.testing.assert_array_equal(features.cells, table.drop(columns="kind"))
    assert np.take(features.class_names(), features.classes()).tolist() == table.kind.tolist()
    assert not features.has_clock


def test_ids_clocks_and_classes_do_not_steer_and_a_stray_word_drops_nothing(desk, rng):
    suspects = {
        "n": rng.permutation(60) + 1,
        "serial": np.cumsum(rng.integers(1, 9, 60)),
        "t": np.arange(60) * 0.25,
        "Depth (m)": np.tile(np.arange(20) * 0.5, 3),
        "PatientID": rng.integers(5, size=60),
        "unix time": np.sort(rng.integers(20, size=60)),
        "visit_date": rng.integers(45_000, 45_030, 60),
        "Class": rng.integers(3, size=60),
    }
    genuine = {
        "acid": rng.integers(9, size=60),
        "T": np.sort(rng.random(60)),
        "reaction time": rng.random(60),
        "hr": rng.integers(50, 120, 60),
        "min": rng.integers(9, size=60),
    }
    table = suspects | genuine | {"level": ["broken", "inf", *rng.random(58)]}
    features = desk.read(table)
    assert features.names == [*genuine, "level"]
    assert list(features.carried) == list(suspects)
    assert f"'broken' ({desk.folder}/t.csv, line 2)" in features.notes[-2]
    assert "an infinity" in features.notes[-1]
    assert desk.read(table, ignore=["10-13", "acid"], use="t").names == ["t", "level"]


@pytest.mark.parametrize("word", ["M", "MM", "no echo", "-.-"])
def test_one_word_for_gaps_costs_no_column(desk, rng, word):
    table = {"x": rng.random(100), "wave": [*rng.random(10), *[word] * 90], "none": [word] * 100}
    features = desk.read(table)
    assert features.names == ["x", "wave"]
    assert np.isnan(features.cells).sum(axis=0).tolist() == [0, 90]


@pytest.mark.parametrize(
    "parts",
    [
        {"YYYY": "year", "MM": "month", "DD": "day", "hh": "hour", "mm": "minute"},
        {"Day": "day", "Month": "month", "Year": "year", "Hour (UTC)": "hour"},
        {"yr": "year", "DOY": "dayofyear", "hr": "hour"},
        {"année": "year", "mois": "month", "jour": "day", "heure": "hour"},
    ],
)
def test_a_date_over_several_columns_is_a_clock(desk, rng, parts):
    days = pd.date_range("2023-12-20", periods=120, freq="290min")
    table = {name: getattr(days, part) for name, part in parts.items()}
    features = desk.read(table | {"wind": rng.integers(20, size=120)})
    assert (features.names, features.has_clock) == (["wind"], True)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M", "%d.%m.%Y %H:%M", "%m/%d/%y %H:%M", "%d-%b-%Y %H:%M"]
)
def test_only_dates_in_order_are_a_clock(desk, rng, form):
    table = pd.DataFrame({"at": HOURS.strftime(form), "x": rng.random(120)})
    assert desk.read(table).has_clock
    assert not desk.read(table.sample(frac=1, random_state=0)).has_clock


def test_a_column_that_is_only_carried_may_be_the_clock_or_be_ambiguous(desk, rng):
    table = {"time": np.arange(30) * 60, "price": "1,250", "x": rng.random(30).round(1) * 10}
    assert desk.read(pd.DataFrame(table).astype({"x": int}), ignore=["time", "price"]).has_clock


def test_classes_and_what_stands_for_none(desk, rng):
    table = {"x": rng.random(12), "kind": [10, 2, -999] * 4, "few": [-1] * 10 + [0, 1]}
    features = desk.read(table, label="kind", known="few")
    assert features.names == ["x"]
    assert (features.class_names(), features.classes()[:3].tolist()) == (["2", "10"], [1, 0, -1])
    assert features.classes("few").tolist() == table["few"]
    table |= {"kind": ["none", "Leak", "leak", "n/a"] * 3, "few": ["None"] * 10 + ["a", "b"]}
    features = desk.read(table, label="kind", known="few")
    assert features.class_names() == ["Leak", "none"]
    assert features.classes()[:4].tolist() == [1, 0, 0, -1]
    assert features.class_names("few") == ["a", "b"]


def test_new_files_are_matched_by_name(desk, rng):
    table = pd.DataFrame({"a": rng.random(9), "b": [f"{n * n % 7} kg" for n in range(9)], "c": 1.5})
    features = desk.read(table)
    (new,) = desk.again(
        table[::-1].assign(note="x").iloc[:, ::-1].rename(columns=str.upper), features
    )
    np.testing.assert_array_equal(new.cells, features.cells[::-1])
    assert (new.names, list(new.carried)) == (["a", "b", "c"], ["NOTE"])
    for other, message in [
        (table[["b"]].assign(d=1), "lacks 2 columns that the model needs: 'a', 'c'"),
        (table.assign(b="5 g"), "'b' is in g, but was in kg"),
        (table.assign(a=list("abcdefghi")), "line 2: 'a' held numbers"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.again(other, features)


def test_files_without_a_header_are_matched_by_position(desk, rng):
    np.save(first := desk.folder / "a.npy", cells := rng.random((9, 3)))
    features = desk.read(first, ignore="2")
    (new,) = desk.again(pd.DataFrame(cells, columns=list("xyz")), features)
    np.testing.assert_allclose(new.cells, cells[:, ::2])
    np.save(first, rng.random((9, 4)))
    with pytest.raises(InputError, match="has 4 columns and the model's input had 3"):
        desk.again(first, features)
