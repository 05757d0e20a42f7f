"""Find what parts a text file's cells."""

import re
from collections import Counter

REMARK = re.compile(r"\s*([#%]|```|sep=.$)")
_DELIMITERS = ",;\t| "
_SAMPLE_LINES = 40
_LONG_LINE = 400  # characters; the detector's time grows faster than its sample
_COMMA_DECIMAL = re.compile(r"(?<![^\s;|])[+-]?\d+,\d+([eE][+-]?\d+)?(?![^\s;|%°])")
_QUOTED = re.compile(r'(?<![^,;\t| \n])"(?:[^"]++|"")*+"')


def find_delimiter(head: list[str]) -> str:
    """A comma, semicolon, tab or bar, or a space for any run of white space."""
    rows = [line for line in head if line.strip() and not REMARK.match(line)]
    rows = rows or [line for line in head if line.strip()][-_SAMPLE_LINES:]  # ids such as #12
    text = _QUOTED.sub(lambda cell: '"x"' if _is_long(cell[0]) else cell[0], "".join(rows))
    lines = [line for line in text.split("\n") if line]
    if not lines:
        return ","
    lines = lines[-_SAMPLE_LINES:]  # the first ones may be a logger's long preamble
    short = [line for line in lines if len(line) <= _LONG_LINE]
    if len(short) < max(2, len(lines) / 2) and len(short) < len(lines):
        return _steadiest(lines[-5:])
    sample = _bare(short)
    marks = [mark for mark in ",;\t|" if mark in sample]
    if len(marks) == 1 and len({line.count(marks[0]) for line in sample.splitlines()}) == 1:
        return marks[0]
    import clevercsv  # slow to import, and of no use for Parquet or for a job's stored tables

    dialect = clevercsv.Detector().detect(sample, delimiters=_DELIMITERS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _is_long(cell: str) -> bool:
    return len(cell) > 40 or "\n" in cell


def _bare(lines: list[str]) -> str:
    """Neither padding nor a decimal comma should pass for a delimiter."""
    sample = re.sub(r" ?([,;\t|\n]) ?", r"\1", re.sub(" +", " ", "\n".join(lines) + "\n"))
    bare = _COMMA_DECIMAL.sub("0", sample)
    if "," not in bare and all(re.search(r"[;\t| ]", line) for line in bare.splitlines()):
        sample = bare
    return sample.lstrip(" ")


def _steadiest(lines: list[str]) -> str:
    """Long rows tell by themselves: the delimiter stands equally often in each.

    Where several do, the comma may mark decimals and the space may pad, so they come last.
    """

    def agreeing(delimiter: str) -> int:
        counts = (len(x.split()) - 1 if delimiter == " " else x.count(delimiter) for x in lines)
        return max(Counter(filter(None, counts)).values(), default=0)

    best = max("\t;|, ", key=agreeing)
    is_decimal = best == "," and "," not in _COMMA_DECIMAL.sub(
        "", lines[-1][:2000].rsplit(" ", 1)[0]
    )
    return " " if is_decimal and agreeing(" ") == agreeing(",") else best
