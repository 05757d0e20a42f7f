"""Headers of several lines, remarks, units beside numbers, and cells of any length."""

import json

import numpy as np
import pytest

from fluxplex.errors import InputError
from fluxplex.tables import delimited
from fluxplex.tables.table import read_table

ROWS = "".join(f"2024-05-0{day} 10:00,{day}.5,{7 * day}\n" for day in range(1, 8))
NAMES = "when,air,wind\n"
HEADERS = {
    "Campbell, as wide as its table": '"TOA5","Roof","CR1000X"\n'
    + NAMES
    + "TS,Deg C,m/s\n,Avg,Max\n",
    "few units": NAMES + "TS,RN,\n,,Smp\n",
    "column formats": NAMES + "20d,14n,14n\n",
    "a table of settings above": "Site,Lat,Lon\nRoof,N47,8.5\nMast,up,8\n" + NAMES,
    "units and heights": NAMES + "UTC,degC,m/s\n,2 m,10 m\n",
    "a ratio's unit": NAMES + "UTC,1,m/s\n",
    "marked names": "# " + NAMES,
    "marked names and units": "#when,air,wind\n#utc,degC,m/s\n",
    "remarks of the same width": "# made,by,hand\n" + NAMES + "# checked,in,May\n",
    "300 remarks": "# a line of the licence, which is long\n" * 300 + NAMES,
    "a long preamble": "".join(f"Setting {n}: on\n" for n in range(120)) + NAMES,
    "a name of two lines": 'when,air,"wind\n"\n',
}


def read(tmp_path, text, is_header=None):
    (path := tmp_path / "t.txt").write_text(text)
    return read_table(path, is_header)


def rows_of(table):
    return list(zip(*(table.text(name).to_pylist() for name in table.columns), strict=True))


@pytest.mark.parametrize("form", HEADERS)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_headers_of_several_lines(tmp_path, form, delimiter):
    table = read(tmp_path, (HEADERS[form] + ROWS * 9).replace(",", delimiter))
    assert list(table.columns) == ["when", "air", "wind"]
    assert table.numbers("wind").values.tolist() == list(range(7, 50, 7)) * 9


def test_a_header_of_two_levels(tmp_path):
    table = read(tmp_path, "air,air,wind,wind\nlow,high,low,high\n1,2,3,4\n4,3,2,1\n")
    assert list(table.columns) == ["air low", "air high", "wind low", "wind high"]


def test_the_header_that_numpy_writes(tmp_path):
    np.savetxt(path := tmp_path / "t.txt", np.eye(3), header="from the roof, in May\nx y z")
    table = read_table(path)
    assert (list(table.columns), len(table)) == (["x", "y", "z"], 3)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a,b,c\nMM,MM,MM\n" + "1,2,3\n" * 4 + "MM,MM,MM\n", 6),
        ("t,a,b,c,d\n2024-01-01,ERR,ERR,ERR,ERR\n" + "2024-01-02,1,2,3,4\n" * 2, 3),
        ("red,big\nblue,big\nred,small\nblue,small\n", 4),
        ("1,MM,3\n4,5,6\n7,MM,9\n", 3),
        ("12kg,3cm\n7.5kg,4cm\n9kg,5cm\n", 3),
        ("a,b\n1,2\nlost,broken\n3,4\n5,6\n", 4),
        ("#,name\n1,x\n2,y\n", 2),
        ("a,b\n#N/A,1\n2,3\n4,5\n", 3),
    ],
)
def test_rows_that_are_no_header_and_no_remark(tmp_path, text, count):
    assert len(read(tmp_path, text)) == count


@pytest.mark.parametrize("remark", ["# p,s", "#p,s", "% p,s", "#7,8", "# p", "# p,q,r", '# 5,"in'])
@pytest.mark.parametrize("delimiter", ", ")
@pytest.mark.parametrize("line", [0, 1, 3, 4])
def test_a_row_that_was_commented_out(tmp_path, remark, delimiter, line):
    lines = ["from,to", "p,q", "q,r", "r,s"]
    lines.insert(line, remark)
    text = "\n".join(lines).replace(",", delimiter)
    table = read(tmp_path, text, lambda row: "from" in row)
    assert rows_of(table) == [("p", "q"), ("q", "r"), ("r", "s")]


@pytest.mark.parametrize(
    "rows",
    [
        [("#12", "b"), ("a", "#7"), ("b", "c"), ("c", "d"), ("d", "e")],
        [("a", "b"), ("b", "#rust"), ("#python", "c"), ("c", "d"), ("d", "e")],
        [("#1", "a"), ("#2", "b"), ("#3", "c"), ("x", "d")],
        [("#1", "#2"), ("#2", "#3"), ("#3", "#1")],
        [("#12", "a"), *[("a", "b")] * 300, ("b", "#12")],
    ],
)
@pytest.mark.parametrize("header", ["from,to\n", "# from,to\n", ""])
def test_ids_that_start_with_a_hash(tmp_path, rows, header):
    lines = [",".join(row) for row in rows]
    lines.insert(2, "# p,q")
    assert rows_of(read(tmp_path, header + "\n".join(lines), lambda row: "from" in row)) == rows


def test_a_column_of_colours_makes_no_id_of_a_remark(tmp_path):
    table = read(tmp_path, "name,colour\na,#ff0000\n#b,#00ff00\nc,#0000ff\nd,#abcdef\n")
    assert table.text("name").to_pylist() == ["a", "c", "d"]
    assert table.notes == ["skipped 1 row commented out, from line 3 on"]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["12 kg", "7.5 kg", "0", "n/a"], [12, 7.5, 0, np.nan], "kg"),
        (["45%", "4,5%", "100 %"], [45, 4.5, 100], "%"),
        (["$1,200.50", "-$3.25", "$7"], [1200.5, -3.25, 7], "$"),
        (["−3°C", "21.5°C", "1e2°C"], [-3, 21.5, 100], "°C"),
        (["3 µg/m³", "14 µg/m³", "15 µg/m³"], [3, 14, 15], "μg/m3"),
        (["12 kg", "900 g", "3 kg"], [np.nan] * 3, ""),
        (["45%", "0.5", "30%"], [np.nan, 0.5, np.nan], ""),
        (["1 May", "2 May", "9 May"], [np.nan] * 3, ""),
    ],
)
def test_numbers_with_one_unit_throughout(tmp_path, cells, values, unit):
    numbers = read(tmp_path, "x;y\n" + "".join(f"{cell};a\n" for cell in cells)).numbers("x")
    np.testing.assert_array_equal(numbers.values, values)
    assert numbers.unit == unit


@pytest.mark.parametrize(
    "cell", ["w" * 300_000, '"' + "a, b; c\n" * 40_000 + 'z"'], ids=["", "lines"]
)
@pytest.mark.parametrize("row", [0, 2, 299])
def test_a_long_cell_is_read_wherever_it_stands(tmp_path, monkeypatch, cell, row):
    monkeypatch.setattr(delimited, "_BLOCK", 1000)
    lines = [f"{n},{cell if n == row else 'short'}\n" for n in range(300)]
    table = read(tmp_path, "n,note\n" + "".join(lines) + "# the end\n")
    assert table.numbers("n").values.tolist() == list(range(300))
    assert table.text("note")[row].as_py() == cell.strip('"')


@pytest.mark.parametrize(("delimiter", "mark"), [",.", ";,", "\t,", " ,", " .", "|.", (", ", ".")])
def test_wide_rows(tmp_path, delimiter, mark):
    values = np.random.default_rng(0).integers(1, 999, (4, 400)) / 4
    lines = [
        [f"x{n}" for n in range(400)],
        *([str(x).replace(".", mark) for x in r] for r in values),
    ]
    table = read(tmp_path, "\n".join(map(delimiter.join, lines)))
    assert table.numbers("x399").values.tolist() == values[:, -1].tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([{"x": n} for n in range(99)]), "is a JSON document"),
        ("<!DOCTYPE html>\n<p>Not found, sorry\n", "is a web page"),
        ("%PDF-1.7\n", "is a PDF document"),
        ("version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
        ("1," * 60_000, "60,001 cells; the limit is 50,000"),
        ("a,b\n" + "x" * (delimited.MAX_LINE + 1), "a line is longer than the limit"),
    ],
    ids=range(6),
)
def test_what_is_no_table_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
