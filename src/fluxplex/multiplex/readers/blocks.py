"""The ``*Heading`` blocks in which Pajek and Infomap write their files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from fluxplex.multiplex.readers.listing import tidy
from fluxplex.tables.text import read_text

_HEADING = re.compile(r"\*\s*(\w+)\s*(?::\s*(\d+))?\s*(.*)")
_TOKEN = re.compile(r'"([^"]*)"(?!\S)|"(.*)"(?!\S)|(\S+)')


@dataclass
class Block:
    """A ``*Kind :relation title`` and the rows below it, each with its line."""

    line: int
    kind: str
    relation: str
    title: str
    rows: list[tuple[int, list[str]]] = field(default_factory=list)

    def labels(self) -> dict[str, str]:
        """Id -> label, from a block of vertices."""
        return {row[0]: tidy(row[1]) for _, row in self.rows if len(row) > 1 and row[1].strip()}


def read_blocks(path: Path, encoding: str | None) -> list[Block]:
    blocks: list[Block] = []
    for number, line in enumerate(map(str.strip, read_text(path, encoding).split("\n")), 1):
        if not line or line[0] in "%#":
            continue
        if line[0] == "*" and (heading := _HEADING.match(line)):
            blocks.append(
                Block(number, heading[1].lower(), heading[2] or "", heading[3].strip('" '))
            )
        elif blocks:
            row = list(map("".join, _TOKEN.findall(line))) if '"' in line else line.split()
            blocks[-1].rows.append((number, row))
    return blocks
