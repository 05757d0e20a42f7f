"""Stream the elements of an XML file."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast
from xml.etree import ElementTree

from fluxplex.multiplex.readers.companions import opening_of
from fluxplex.tables.text import encoding_of, open_file, reading, suffix_of

_INNER = frozenset({"data", "attvalue", "attvalues"})  # most elements; read with their node or edge


def declared_encoding(path: Path) -> str | None:
    """The encoding that the first line names. Unicode shows by itself, and is often misnamed."""
    found = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w.:-]+)""", opening_of(path))
    return found[1].decode() if found and not found[1].lower().startswith(b"utf") else None


def elements(path: Path, encoding: str | None) -> Iterator[tuple[str, ElementTree.Element]]:
    """Each outer element as it ends, and its tag without the namespace.

    It is decoded first, since the parser knows no encoding of several bytes but Unicode's.
    """
    tags: dict[str, str] = {}
    with reading(path, ElementTree.ParseError), _opened(path, encoding) as file:
        for _, element in ElementTree.iterparse(file):
            if (tag := tags.get(element.tag)) is None:
                tag = tags[element.tag] = element.tag.rpartition("}")[2]
            if tag not in _INNER:
                yield tag, element


def _opened(path: Path, encoding: str | None) -> IO[Any]:
    if suffix_of(path) == ".graphmlz":
        return cast(IO[bytes], gzip.open(path))
    return open_file(path, "rt", encoding_of(path, encoding))
