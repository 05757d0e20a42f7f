"""The files that a clustering and an assignment of new rows both leave."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.assignment import Block
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.output.answers import Tally, community_column
from fluxplex.fluid.output.choices import profiles_picture, rows_picture
from fluxplex.fluid.output.drawing import Drawings
from fluxplex.fluid.output.findings import crossed_classes
from fluxplex.fluid.output.pictures import View
from fluxplex.fluid.output.row_files import RowFiles, beside
from fluxplex.report.csv_file import write_csv
from fluxplex.report.page import Page, Section, as_text
from fluxplex.store.formats import write_json, write_text
from fluxplex.store.report import write_page


def write_rows(
    folder: Path,
    parts: Iterable[tuple[Features, Iterable[Block]]],
    tally: Tally,
    drawings: Drawings,
) -> Features:
    """Answer for each table or strip of a scene, given with its rows' blocks. Returns the first."""
    parts = iter(parts)
    first, blocks = next(parts)
    with ExitStack() as exits:
        writers: list[Any] = [RowFiles(folder, first, tally, exits)]
        if first.scene:
            from fluxplex.fluid.output.maps import MapFiles  # GDAL takes long to load

            writers.append(maps := MapFiles(folder, first, tally, exits))
        for features, own in chain([(first, blocks)], parts):
            answers = tally.answer(features, own)
            for writer in writers:
                writer.add(features, answers)
    if not tally.sizes.any():
        raise InputError(f"{first.source}: no row has a usable cell")

    means = zip(first.names, tally.profiles.means.T, strict=True)
    names = {"community": community_column(np.arange(len(tally.names)), tally)}
    profiles = {name: pa.array(values, from_pandas=True) for name, values in means}
    write_csv(folder / "profiles.csv", beside(names, profiles))
    if tally.crossed:
        classes, communities, counts = crossed_classes(tally)
        crossed = dict(zip(communities, counts.T, strict=True))
        write_csv(folder / "classes.csv", beside({"class": classes}, crossed))
    if first.scene:
        drawings.add(folder / "map.png", maps.picture)
    return first


def draw_data(folder: Path, first: Features, tally: Tally, view: View, drawings: Drawings) -> None:
    drawings.add(folder / "communities.png", rows_picture(first, tally, view))
    drawings.add(folder / "profiles.png", profiles_picture(first, tally))


def write_report(folder: Path, page: Page, metrics: Mapping[str, Any]) -> str:
    """The page's last section says how the input was read. Returns the text without it."""
    *found, read = page.sections
    sections: Sequence[Section] = [Section("", [page.finding]), *found]
    write_json(folder / "metrics.json", metrics)
    write_text(folder / "report.txt", as_text([Section("", read.parts), *sections]) + "\n")
    write_page(folder, page)
    return as_text(sections)
