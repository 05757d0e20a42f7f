"""Refuse a sheet whose few cells span a vast area, before the reader lays all of it out."""

import html
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree import ElementTree

from fluxplex.errors import InputError

MAX_EMPTY = 10_000_000  # cells between the filled ones, beyond 20 for each of those
MAX_BYTES = 2_000_000_000  # of a workbook, unpacked
_SMALL = 1 << 16  # bytes of a sheet that is searched whatever it says of its own size
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_XLSX_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>(?!\s*</)')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)((?:\s[^>]*)?)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,9})"')

Filled = tuple[int, int, int]  # row, column, and how many cells end there


def check_extent(path: Path, sheets: Collection[str]) -> None:
    """An old ``.xls`` is no zip archive, and its sheets are too small to matter."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book:
        if sum(member.file_size for member in book.infolist()) > MAX_BYTES:
            raise InputError(f"{path}: unpacks to over {MAX_BYTES / 1e9:g} GB; save it as CSV")
        is_ods = "content.xml" in book.namelist()
        for name, filled in _ods_sheets(book) if is_ods else _xlsx_sheets(book, sheets):
            if filled:
                _check(path, name, filled)


def _check(path: Path, sheet: str, filled: list[Filled]) -> None:
    rows, columns, counts = zip(*filled, strict=True)
    area, count = max(rows) * max(columns), sum(counts)
    if area > MAX_EMPTY + 20 * min(count, len(filled) * 100):
        row, column, _ = max(filled, key=lambda x: max(x[0] / 2**20, x[1] / 2**14))
        raise InputError(
            f"{path}: the sheet {sheet!r} spans {area:,} cells and fills {count:,}; "
            f"delete what lies far from the table, such as cell {_letters(column)}{row}"
        )


def _xlsx_sheets(
    book: zipfile.ZipFile, sheets: Collection[str]
) -> Iterator[tuple[str, list[Filled]]]:
    if "xl/workbook.xml" not in book.namelist():
        return
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if (name := sheet.get("name", "")) not in sheets:
            continue
        target = next((targets[x] for key, x in sheet.items() if key.endswith("}id")), "")
        member = book.getinfo("xl/" + target.lstrip("/").removeprefix("xl/"))
        with book.open(member) as file:
            size = _DIMENSION.search(head := file.read(4096))
            if size and _number(size[1]) * int(size[2]) < MAX_EMPTY and member.file_size > _SMALL:
                continue
            cells = _XLSX_CELL.findall(head + file.read())
        number = {letters: _number(letters) for letters in {cell[0] for cell in cells}}
        yield name, [(int(row), number[letters], 1) for letters, row in cells]


def _ods_sheets(book: zipfile.ZipFile) -> Iterator[tuple[str, list[Filled]]]:
    """All of them, hidden or not, since they are all read at once."""
    name, row, column, height = "", 0, 0, 1
    filled: list[Filled] = []
    for tag, attributes in _ODS_TAG.findall(book.read("content.xml")):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            yield name, filled
            title = re.search(r'name="([^"]*)"', attributes.decode(errors="replace"))
            name, row, filled = html.unescape(title[1]) if title else "", 0, []
        elif tag == b"table-row":
            row, column, height = row + repeats, 0, repeats
        else:
            column += repeats
            if b"value-type" in attributes:
                filled.append((row, column, repeats * height))
    yield name, filled


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
