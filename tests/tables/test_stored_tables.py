"""Workbooks and Parquet."""

import datetime
import os
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fluxplex.errors import InputError
from fluxplex.tables.sheets import sheet_names
from fluxplex.tables.table import read_table
from fluxplex.tables.text import parts_of

FRAME = pd.DataFrame({"site": list("nnssw"), "x": [1.5, 2, 3, 4, 5], "n": [1, 2, 3, 4, 5]})


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def ods(path, rows):
    spaces = {
        x: f"urn:oasis:names:tc:opendocument:xmlns:{x}:1.0" for x in ("office", "table", "text")
    }
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            "<office:document-content "
            + " ".join(f'xmlns:{key}="{value}"' for key, value in spaces.items())
            + "><office:body><office:spreadsheet>"
            f'<table:table table:name="one">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_never_beats_a_visible_one(tmp_path, state):
    book = workbook(codes=[["from", "to"], *[[1, 2]] * 50], shown=[["x"], [1], [2]], b=[["y"], [3]])
    book["codes"].sheet_state = state
    book.save(path := tmp_path / "t.xlsx")
    assert sheet_names(path) == ["shown", "b"]
    assert len(read_table(path, lambda row: "from" in row)) == 3
    assert read_table(path).notes == ["read the sheet 'shown', and not 'b', the hidden 'codes'"]
    assert list(read_table(path, sheet="b").columns) == ["y"]


def test_a_sheet_keeps_long_ids_dates_gaps_and_its_row_numbers(tmp_path):
    rows = [
        [],
        [None, "id", "x", "day", "ok"],
        [None, 4006381333931, 1.5, datetime.date(2024, 5, 1), True],
        [None, "# 17", 9, None, False],
        [],
        [None, 4006381333932, None, datetime.date(2024, 5, 2), False],
    ]
    workbook(one=rows).save(path := tmp_path / "t.xlsx")
    table = read_table(path)
    assert table.text("id").to_pylist() == ["4006381333931", "4006381333932"]
    assert table.text("day").to_pylist() == ["2024-05-01", "2024-05-02"]
    np.testing.assert_array_equal(table.numbers("x").values, [1.5, np.nan])
    assert table.lines.tolist() == [3, 6]


@pytest.mark.parametrize("cell", ["XFD1048576", "AN1048576"])
def test_a_stray_cell_far_from_the_table_is_named(tmp_path, cell):
    book = workbook(one=[["x", "y"], [1, 2], [3, 4]])
    book["one"][cell].number_format = "0.0"
    book.save(path := tmp_path / "t.xlsx")
    assert len(read_table(path)) == 2  # a format alone is no cell
    book["one"][cell] = "oops"
    book.save(path)
    with pytest.raises(InputError, match=f"such as cell {cell}"):
        read_table(path)


def test_a_stray_cell_in_an_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(n)}{cell(n + 0.5)}</table:table-row>" for n in (4, 3))
    gap = '<table:table-cell table:number-columns-repeated="99"/>'
    rows += f'<table:table-row table:number-rows-repeated="900000">{gap}</table:table-row>'
    assert len(read_table(ods(tmp_path / "t.ods", rows))) == 2
    with pytest.raises(InputError, match="such as cell CV900003"):
        read_table(
            ods(tmp_path / "t.ods", f"{rows}<table:table-row>{gap}{cell(1)}</table:table-row>")
        )


def test_partitioned_parquet_and_the_index_of_pandas(tmp_path):
    FRAME.set_index("n").to_parquet(path := tmp_path / "logs", partition_cols=["site"])
    (path / "_SUCCESS").touch()
    table = read_table(path)
    assert len(parts_of(path)) == 3
    assert table.index == ("n",)
    assert table.text("site").to_pylist() == FRAME.site.tolist()
    assert table.numbers("x").values.tolist() == FRAME.x.tolist()
    with pytest.raises(InputError, match="a folder without Parquet"):
        (tmp_path / "empty").mkdir() or read_table(tmp_path / "empty")


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "xlsx"])
def test_a_name_in_latin_1(tmp_path, suffix):
    write = {"parquet": FRAME.to_parquet, "xlsx": FRAME.to_excel}.get(suffix, FRAME.to_csv)
    write(tmp_path / f"t.{suffix}", index=False)
    path = (tmp_path / f"t.{suffix}").rename(tmp_path / os.fsdecode(b"caf\xe9." + suffix.encode()))
    assert read_table(path).numbers("x").values.tolist() == FRAME.x.tolist()
