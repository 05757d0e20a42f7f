"""The stamp that every stored file carries: its kind, its format version and its settings."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fluxplex.errors import InputError


@dataclass(frozen=True)
class Format:
    """A kind of stored file, and the newest version of it that this release writes and reads."""

    kind: str
    version: int

    def stamp(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The JSON-ready record to store with the data."""
        return {"format": self.kind, "format_version": self.version, "settings": dict(settings)}

    def check(self, stamp: Mapping[str, Any], path: str | Path) -> dict[str, Any]:
        """The settings in `stamp`, which was read from `path`, if this release can read it."""
        if stamp.get("format") != self.kind:
            raise InputError(f"{path}: not a fluxplex {self.kind} file")
        if stamp["format_version"] > self.version:
            raise InputError(
                f"{path}: {self.kind} format {stamp['format_version']} is newer than this "
                f"release reads ({self.version}); upgrade fluxplex"
            )
        return stamp["settings"]


RESULT = Format("result", 1)  # a folder under results/, stamped in its settings.json


@contextmanager
def reading(path: str | Path, *errors: type[Exception]) -> Iterator[None]:
    """Report a library's failure to read a stored file, any of `errors` too, by the file's name."""
    if not Path(path).exists():
        raise InputError(f"{path}: no such file")
    failures: tuple[type[Exception], ...] = (OSError, ValueError, KeyError, EOFError, *errors)
    try:
        yield
    except InputError:
        raise
    except failures as error:
        raise InputError(f"{path}: damaged ({error}); delete it and run again") from error


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Write strict JSON: an undefined number must be None, never NaN."""
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    write_text(path, text + "\n")


def write_text(path: Path, text: str) -> None:
    """UTF-8. The undecodable bytes of a file's name become escapes, which JSON reads back."""
    path.write_text(text, encoding="utf-8", errors="backslashreplace")


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return json.loads(path.read_text(encoding="utf-8"))
