"""The table reader gives the clean file's result for files as people save them."""

import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fluxplex.errors import InputError
from fluxplex.tables import delimited
from fluxplex.tables.table import read_table

CLEAN = "site,temp,count\nZürich,12.5,1200\nNA,-3.25,15\n007,0.75,3\n"
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "# made by hand\n" + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "grouped": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "quoted groups": CLEAN.replace("1200", '"1,200"'),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",temp", ', "temp"').replace(",15", ', "15"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Readings of May\n\n" + CLEAN,
    "padded title": "Readings,,\nBy,me,\n,,\n" + CLEAN,
    "remark": "# by A, B, C\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": CLEAN.replace("count\n", "count\n,°C,pieces\n"),
    "total": CLEAN + "Total,10,1218\n",
    "empty rows": CLEAN.replace("\nNA", "\n\n,,\n  \nNA") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "typeset minus": CLEAN.replace("-3", "−3"),
    "brackets": CLEAN.replace("-3.25", "(3.25)"),
}


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(encoding))
    return read_table(path)


def assert_clean(table):
    assert list(table.columns) == ["site", "temp", "count"]
    assert table.text("site").to_pylist() == ["Zürich", "NA", "007"]
    assert table.numbers("temp").values.tolist() == [12.5, -3.25, 0.75]
    assert table.numbers("count").values.tolist() == [1200, 15, 3]


@pytest.mark.parametrize("form", SAVED)
def test_dialects(tmp_path, form):
    assert_clean(read(tmp_path, SAVED[form]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert_clean(read(tmp_path, CLEAN, encoding))


def test_an_accent_far_into_the_file(tmp_path):
    table = read(tmp_path, "site,x\n" + "Bern,1\n" * 100_000 + "Zürich,2\n", "cp1252")
    assert table.text("site")[-1].as_py() == "Zürich"


def test_gzip_parquet_and_xlsx(tmp_path):
    columns = {
        "site": [" Zürich", "NA", "007"],
        "temp": [12.5, -3.25, 0.75],
        "count": [1200, 15, 3],
    }
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    book = openpyxl.Workbook()
    for row in [["Readings"], [], list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "t.XLSX")
    for name in ("t.csv.gz", "t.parquet", "t.XLSX"):
        assert_clean(read_table(tmp_path / name))
    assert read_table(tmp_path / "t.XLSX").place(0).endswith("row 4")


def test_stray_words_are_found_by_line_and_missing_words_are_not_strays(tmp_path):
    table = read(tmp_path, "Title\n\nx,y\n1,a\n\n# remark\nn/a,b\nbroken,3\n4,d\n,e\n5,f\n")
    x = table.numbers("x")
    assert x.is_numeric and not table.numbers("y").is_numeric
    np.testing.assert_array_equal(x.values, [1, np.nan, np.nan, 4, np.nan, 5])
    assert table.lines[x.strays].tolist() == [8]
    assert table.notes == ["skipped line 1, above the table: 'Title'"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", ["column 1", "column 2", "column 3"]),
        ("1 2 0,5\n3 1 1,5\n", ["column 1", "column 2", "column 3"]),
        ("0,1,2\n4.9,3.0,7\n2,1,0\n", ["0", "1", "2"]),
        (",x,x\n0,1,2\n1,5,3\n", ["column 1", "x", "x (3)"]),
        ('"x" "y"\n"1" 0.5 2\n"2" 1.5 3\n', ["column 1", "x", "y"]),
    ],
)
def test_headers(tmp_path, text, names):
    table = read(tmp_path, text)
    assert list(table.columns) == names
    assert len(table) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4\n5\n6,7\n", "line 4: expected 2 cells, found 1"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3: a quote is opened"),
        ('a,b\nx,"1,234"\ny,"2,500"\n', "line 2: the comma in '1,234'"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text).numbers("b")


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "t.csv.gz"])
def test_damaged_and_absent_files(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False)] * 3), min_size=1, max_size=6),
    st.sampled_from([(",", "."), ("\t", "."), (" ", "."), (";", ","), (";", "."), ("\t", ",")]),
)
def test_numbers_survive_any_dialect(tmp_path_factory, rows, dialect):
    delimiter, mark = dialect
    lines = [["a", "b", "c"], *([f"{x:.17e}".replace(".", mark) for x in row] for row in rows)]
    table = read(tmp_path_factory.mktemp("t"), "\n".join(map(delimiter.join, lines)))
    np.testing.assert_array_equal(np.transpose([table.numbers(x).values for x in "abc"]), rows)


def test_lines_are_counted_across_blocks_and_cells_of_several_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 7)
    table = read(tmp_path, "x,note\n" + '1,"two\nlines"\n' * 3 + "2,plain")
    assert table.text("note").to_pylist() == ["two\nlines"] * 3 + ["plain"]
    assert table.lines.tolist() == [2, 4, 6, 8]


def test_a_tidy_file_does_not_import_pandas(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    code = (
        "import sys; from fluxplex.tables.table import read_table; "
        "read_table(sys.argv[1]).numbers('temp'); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "t.csv"], check=True)


@pytest.mark.parametrize("first", ["<5,", ",-", "A1,"])
def test_a_first_row_with_one_stray_word_is_no_row_of_units(tmp_path, first):
    assert len(read(tmp_path, f"x,y\n{first}\n1,2\n3,4\n")) == 3
