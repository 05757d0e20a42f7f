"""Open users' text files, whatever their encoding, line ends and compression."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from fluxplex.errors import InputError
from fluxplex.tables.names import natural_order

_BLOCK = 1 << 18
_NARROW = ["utf_8", "cp1252"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]  # only these put NUL bytes into text
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_OVERRULE = "name its encoding with `encoding` (--encoding), such as cp1250, cp1251 or shift_jis"


def suffix_of(path: Path) -> str:
    """The extension that says what a file holds: ``.csv`` for ``Edges.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def parts_of(path: Path) -> list[Path]:
    """The files that hold a table: itself, or the parts in a folder of partitioned Parquet."""
    if not path.is_dir():
        return [path]
    files = (
        file for file in path.rglob("*") if file.suffix.lower() in (".parquet", ".pq", ".parq")
    )
    parts = [x for x in files if not any(p[0] in "._" for p in x.relative_to(path).parts)]
    return sorted((part for part in parts if part.is_file()), key=natural_order)


@contextmanager
def reading(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Turn a failure to read `path`, or one of a parser's `faults`, into an `InputError`."""
    failures: tuple[type[Exception], ...] = (OSError, EOFError, UnicodeError, zlib.error, *faults)
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20].strip()
        raise InputError(
            f"{path}: is not {error.encoding.replace('charmap', 'in the expected encoding')} "
            f"near {str(near)[1:]}; {_OVERRULE}"
        ) from error
    except failures as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {cause}") from error


def open_file(path: Path, mode: str = "rb", encoding: str | None = None) -> IO[Any]:
    """Like `open`, and sees through gzip."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding=encoding)


def encoding_of(path: Path, encoding: str | None = None) -> str:
    """The codec to read a file with: the user's `encoding`, or else Unicode or Windows-1252."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a folder or a pipe, not a file")
    codec = _known(encoding) if encoding else _guess(path, _telling_bytes(path))
    return "utf_8_sig" if codec in ("utf_8", "utf-8") else codec


def encoding_notes(path: Path, encoding: str | None = None) -> list[str]:
    """A line for the report, if the encoding was a guess. UTF-8 and a BOM prove themselves."""
    return [] if encoding else guess_notes(path, encoding_of(path))


def guess_notes(path: Path, codec: str) -> list[str]:
    """`encoding_notes`, for a caller that has `encoding_of`'s answer already."""
    names = {"cp1252": "Windows-1252", "utf_16_le": "UTF-16", "utf_16_be": "UTF-16"}
    if codec not in names:
        return []
    text = _telling_bytes(path).decode(codec, "replace")
    odd = re.search(r"[^\x00-\x7f][^\s,;|\"<>]{0,20}", text)
    before = re.split(r"[\s,;|\"<>]", text[max(0, odd.start() - 20) : odd.start()]) if odd else []
    example = f", which gives {before[-1] + odd[0]!r}" if odd else ""
    return [
        f"guessed that {path.name} is in {names[codec]}{example}; if that is wrong, {_OVERRULE}"
    ]


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole file, with ``\\n`` for every line end."""
    with reading(path), open_file(path, "rt", encoding_of(path, encoding)) as file:
        return str(file.read())


def _known(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # refuses codecs that are not for text
    except (LookupError, ValueError):
        raise InputError(
            f"{encoding!r} is no known encoding; try one such as utf-8, cp1250 or shift_jis"
        ) from None
    return codecs.lookup(encoding).name


def _telling_bytes(path: Path) -> bytes:
    """The first stretch of the file that is not plain ASCII, or nothing."""
    with reading(path), open_file(path) as file:
        while (block := file.read(_BLOCK)).isascii() and b"\0" not in block:
            if not block:
                return block
        if b"\0" not in block:  # do not stop inside a character of UTF-8
            block += re.split(rb"[^\x80-\xbf]", file.read(3))[0]
    return block


def _guess(path: Path, block: bytes) -> str:
    """Bytes that are valid UTF-8 are never meant as Windows-1252, however odd they look."""
    if not block:
        return "utf_8"
    matches = charset_normalizer.from_bytes(
        block,
        cp_isolation=_WIDE if b"\0" in block else _NARROW,
        threshold=0.2 if b"\0" in block and not block.startswith(_MARKS) else math.inf,
        preemptive_behaviour=False,
    )
    if not matches and b"\0" in block:
        raise InputError(f"{path}: holds NUL bytes, so it is damaged or is not text")
    if not matches:
        raise InputError(f"{path}: is neither Unicode nor Windows-1252; {_OVERRULE}")
    return min(matches, key=lambda match: match.encoding == "cp1252").encoding
