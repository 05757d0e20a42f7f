"""A no-data code is a gap, and a reading that looks like one is not."""

import numpy as np
import pandas as pd
import pytest

from fluxplex.fluid.inputs.memory import features_of
from fluxplex.fluid.inputs.options import Options

CODES = [-200, -99, -999, -999.9, -999.25, -9999, -99999, -32768, 999, 9999.9, 65535, 9.96921e36]


@pytest.mark.parametrize("code", [*CODES, np.finfo("f4").min, np.finfo("f8").min])
@pytest.mark.parametrize("count", [2, 190])
def test_a_code_is_missing_however_much_it_fills(rng, code, count):
    cells = rng.normal(5, 6, (200, 3))
    blank = cells.copy()
    cells[:count, 1], blank[:count, 1] = code, np.nan
    for dtype in ["f8", "f4"][: 1 + (abs(float(code)) < 1e39)]:
        given = cells.astype(dtype)
        np.testing.assert_array_equal(features_of(given).cells, blank.astype(dtype))
        assert not np.isnan(given).any()


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: np.where(rng.random(300) < 0.5, 0, rng.normal(50, 1, 300)),
        lambda rng: rng.integers(2, size=300),
        lambda rng: rng.integers(2, size=300) * 65535,
        lambda rng: rng.choice([-1, 1], 300),
        lambda rng: rng.normal(50_000, 15_000, 300).round().clip(0, 65535),
        lambda rng: rng.lognormal(9, 1.5, 300).round().clip(0, 65535),
        lambda rng: rng.normal(0, 15_000, 300).round().clip(-32768, 32767),
        lambda rng: np.append(rng.integers(18, 80, 298), [99, 99]),
        lambda rng: np.append(rng.normal(0, 300, 298), [-200, -200]),
        lambda rng: np.append(rng.normal(980, 4, 298), [999.9, 999.9]),
        lambda rng: np.append(rng.normal(20, 4, 250), [255] * 50),
        lambda rng: np.append(rng.normal(20, 4, 299), -999),
    ],
)
def test_zeros_switches_and_saturated_readings_stay(rng, make):
    cells = np.column_stack([make(rng), rng.random(300)])
    assert features_of(cells).cells is cells


def test_two_codes_and_a_lone_one_that_other_columns_share(desk, rng):
    table = pd.DataFrame(rng.uniform(700, 2000, (50, 3)).round(), columns=list("abc"))
    table.loc[:3, "a"], table.loc[7, "b"] = [-200, -200, -9999, -9999], -200
    features = desk.read(table)
    assert np.isnan(features.cells).sum(axis=0).tolist() == [4, 1, 0]
    assert "took -200 for a no-data code in 3 cells: 'a' (2), 'b' (1)" in " ".join(features.notes)


def test_the_user_adds_and_disables_codes(desk, rng):
    table = {"a": [-999, -999, 0, -7.7, *rng.random(20)], "b": ["lost"] * 20 + [1, 2, 1, 2]}

    def gaps(*missing):
        return np.isnan(desk.read(table, missing=missing).cells).sum(axis=0).tolist()

    assert gaps() == [2]
    assert gaps("none") == [0]
    assert gaps(0, "-7,7", "Lost") == [4, 20]
    assert gaps("None", 0) == [1]
    single = np.array([table["a"]], "f4").T
    assert np.isnan(features_of(single, Options(missing=-7.7)).cells).sum() == 3


def test_new_rows_may_bring_a_code_that_the_first_did_not(desk, rng):
    features = desk.read({"a": rng.normal(20, 3, 40), "b": rng.normal(900, 50, 40)})
    (new,) = desk.again({"a": [999, 21], "b": [999, -9999]}, features)
    np.testing.assert_array_equal(new.cells, [[np.nan, 999], [21, np.nan]])


def test_air_quality_equals_a_copy_with_its_codes_blanked(desk, reference_data):
    path = reference_data / "field/AirQualityUCI.csv"
    rows = [line.split(";") for line in path.read_text().splitlines()]
    blanked = (";".join("" if x in ("-200", "-200,0") else x for x in row) for row in rows)
    (copy := desk.folder / "blank.csv").write_text("\n".join(blanked))
    features = desk.read(path)
    np.testing.assert_array_equal(features.cells, desk.read(copy, missing="none").cells)
    assert "16,701 cells" in features.notes[-1]
