"""Open users' text files, whatever their encoding, line ends and compression."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from fluxplex.errors import InputError

_BLOCK = 1 << 18
# The likeliest first: in a table of numbers, one "ü" is too little to choose among them all.
_ENCODINGS = (["utf_8", "utf_16", "utf_32"], ["cp1252"], None)


def suffix_of(path: Path) -> str:
    """The extension that says what a file holds: ``.csv`` for ``Edges.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Turn a failure to read `path`, or one of a parser's `faults`, into an `InputError`."""
    failures: tuple[type[Exception], ...] = (OSError, EOFError, UnicodeError, zlib.error, *faults)
    try:
        yield
    except InputError:
        raise
    except failures as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {cause}") from error


def open_file(path: Path, mode: str = "rb", encoding: str | None = None) -> IO[Any]:
    """Like `open`, and sees through gzip."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding=encoding)


def encoding_of(path: Path) -> str:
    """The file's encoding, judged on the first stretch of it that is not plain ASCII."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a folder or a pipe, not a file")
    with reading(path), open_file(path) as file:
        while (block := file.read(_BLOCK)).isascii() and b"\0" not in block:
            if not block:
                return "utf_8"
        if b"\0" not in block:
            block += file.readline()  # do not stop inside a character
    for candidates in _ENCODINGS:
        if match := charset_normalizer.from_bytes(block, cp_isolation=candidates).best():
            return "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    raise InputError(f"{path}: is not text in a known encoding; save it as UTF-8")


def read_text(path: Path) -> str:
    """The whole file, with ``\\n`` for every line end."""
    with reading(path), open_file(path, "rt", encoding_of(path)) as file:
        return str(file.read())
