"""Tell what a file is from its first bytes, so that one which is not read can be named."""

import codecs
import re
from pathlib import Path

from fluxplex.tables.text import open_file, reading

PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (*PARQUET_SUFFIXES, *SPREADSHEET_SUFFIXES, ".csv", ".tsv")
PARQUET = "a Parquet file"
_SIGNATURES = {
    rb"PAR1\x15": PARQUET,
    rb"PK\x03\x04": "a zip archive or a workbook",
    rb"\xd0\xcf\x11\xe0": "an old Office document",
    rb"\x1f\x8b": "compressed with gzip",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a": "a compressed archive",
    rb"%PDF-": "a PDF document",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02\x05]": "a NetCDF file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"\x93NUMPY": "a NumPy array",
    rb"ARROW1\0|FEA1": "an Arrow or Feather file",
    rb"SQLite format 3": "an SQLite database",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]": "an image",
    rb"(?i)\s*<(!doctype html|html|table)[\s>]": "a web page",
    rb"\s*<\?xml": "an XML document",
    rb'\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{]|\[\s*("[^"]*"|[-\d.]+)\s*,)': "a JSON document",
    rb"version https://git-lfs": "a Git LFS pointer, and not the data that it points to",
}
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def head_of(path: Path) -> bytes:
    with reading(path), open_file(path) as file:
        return bytes(file.read(2048)).removeprefix(codecs.BOM_UTF8)


def kind_of(head: bytes) -> str | None:
    """What a file that starts with `head` is, in words, if that is known and no delimited text."""
    return next((kind for mark, kind in _SIGNATURES.items() if re.match(mark, head)), None)


def is_binary(head: bytes) -> bool:
    """Whether there are control bytes, other than the NUL in each character of UTF-16."""
    if head.startswith(_MARKS):
        return False
    return bool(re.search(rb"\0\0|[\x01-\x08\x0e-\x19]", head))
