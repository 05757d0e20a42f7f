"""A result's report: one record, shown as text and as a web page that needs no network."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from fluxplex.report.wording import shown

PAGE_FILE = "report.html"

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; margin: 0 auto;
  padding: 1rem 2rem 3rem; max-width: 80rem; overflow-wrap: anywhere }
h1 { font-size: 1.1rem; color: #555; margin-bottom: 0 }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
.finding { font-size: 1.4rem; margin: .3rem 0 1.5rem }
figure { margin: 1.5rem 0; text-align: center }
img { max-width: 100% }
figcaption { color: #444; text-align: left; margin-top: .4rem }
section { overflow-x: auto }
section p { margin: .25rem 0; white-space: pre-wrap }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .5rem 0 }
th, td { padding: .2rem .8rem; border-bottom: 1px solid #ddd; text-align: left;
  overflow-wrap: break-word }
.right { text-align: right }
"""


@dataclass(frozen=True)
class Table:
    """Cells as they are to be shown. `alignment` has a ``<`` or a ``>`` for each column."""

    rows: Sequence[Sequence[str]]
    alignment: str
    header: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    """Lines of text and tables, under a title that may be empty."""

    title: str
    parts: Sequence[str | Table]


@dataclass(frozen=True)
class Page:
    """What a result found.

    Attributes:
        title: What was studied, such as a file's name.
        finding: The answer, in a sentence or two.
        sections: The main tables, and last how the input was read.
        figures: For each PNG file in the result's folder, a caption that says how to read it.
        tags: Words by which to filter runs, such as ``{"verdict": "faster"}``.
    """

    title: str
    finding: str
    sections: Sequence[Section] = ()
    figures: Mapping[str, str] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)


def as_text(sections: Sequence[Section]) -> str:
    """The sections for a terminal. Tables are indented, and so are lines under a title."""
    return "\n\n".join("\n".join(_lines(section)) for section in sections if section.parts)


def as_html(page: Page, folder: Path) -> str:
    """The page, with the figures in `folder` embedded. It may run no script and fetch nothing."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    figures = (_figure(folder / name, caption) for name, caption in page.figures.items())
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"{_tag('title', page.title)}<style>{_STYLE}</style>",
            _tag("h1", page.title),
            _tag("p", page.finding, "finding"),
            *figures,
            *(_section(section) for section in page.sections if section.parts),
            "</html>\n",
        ]
    )


def _lines(section: Section) -> Iterator[str]:
    if section.title:
        yield shown(section.title)
    for part in section.parts:
        if isinstance(part, str):
            yield ("  " * bool(section.title) + shown(part)).rstrip()
            continue
        rows = [[shown(cell) for cell in row] for row in (part.header, *part.rows) if row]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = zip(row, part.alignment, widths, strict=True)
            yield "".join(f"  {cell:{side}{width}}" for cell, side, width in cells).rstrip()


def _tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(shown(text))}</{name}>"


def _figure(path: Path, caption: str) -> str:
    source = f"data:image/png;base64,{b64encode(path.read_bytes()).decode()}"
    image = f'<img alt="{escape(path.stem)}" src="{source}">'
    return f"<figure>{image}{_tag('figcaption', caption)}</figure>"


def _section(section: Section) -> str:
    parts = (_tag("p", x) if isinstance(x, str) else _table(x) for x in section.parts)
    return f"<section>{_tag('h2', section.title) * bool(section.title)}{''.join(parts)}</section>"


def _table(table: Table) -> str:
    def row(name: str, cells: Sequence[str]) -> str:
        pairs = zip(cells, table.alignment, strict=True)
        tags = (_tag(name, cell, "right" * (side == ">")) for cell, side in pairs)
        return f"<tr>{''.join(tags)}</tr>"

    head = row("th", table.header) if table.header else ""
    return f"<table>{head}{''.join(row('td', cells) for cells in table.rows)}</table>"
