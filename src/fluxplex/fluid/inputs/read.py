"""Read users' tables, logs and scenes into features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.arrays import Array, as_table, open_array
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.files import Files, class_file, is_array, is_raster, listed
from fluxplex.fluid.inputs.from_tables import recipe_features, table_features
from fluxplex.fluid.inputs.matlab import variables_of
from fluxplex.fluid.inputs.options import DEFAULTS, Options
from fluxplex.fluid.inputs.recipe import Recipe
from fluxplex.fluid.inputs.scenes import read_scene, scene_blocks
from fluxplex.tables.table import Table, read_table


def read_features(files: Files, options: Options = DEFAULTS) -> Features:
    """Read tables or the rasters of one scene, and decide what to cluster on.

    Raises:
        InputError: With the file, the place and the cause.
    """
    sources, is_scene = _sources(files)
    if is_scene:
        features = read_scene(sources, options)
    else:
        features = table_features(_tables(sources, options), options)
    if options.window and len(features.cells) < 2:
        rows = len(features.per_input(features.cells))
        raise InputError(
            f"{features.source}: {rows:,} rows fill no two windows of {options.window:,}"
        )
    is_sample = features.scene and features.scene.is_sample  # which may miss a few labels
    for column in filter(None, (None if is_sample else features.label, features.known)):
        if (features.input_classes(column) >= 0).sum() < 2:
            raise InputError(
                f"{features.source}: {column!r} gives the class of fewer than two rows"
            )
    return features


def read_blocks(
    files: Files, recipe: Mapping[str, Any], options: Options = DEFAULTS
) -> Iterator[Features]:
    """The features of an earlier `Features.recipe`, from new files.

    Tables give one block, and a scene gives strips of lines, so that it is never held whole.
    Of `options`, only `label`, `known`, `missing`, `encoding` and `bands` count.
    """
    sources, is_scene = _sources(files)
    if is_scene:
        yield from scene_blocks(sources, Recipe.of(recipe), options)
    else:
        yield recipe_features(_tables(sources, options), Recipe.of(recipe), options)


def _sources(files: Files) -> tuple[list[Path | Array], bool]:
    """The files, with arrays opened, and whether they make a scene."""
    paths = listed(files)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: cannot be read: No such file or directory")
    sources = [open_array(path) if is_array(path) else path for path in paths]
    tables = [x for x in sources if isinstance(x, Path) and not is_raster(x)]
    scenes = [
        path
        for path, x in zip(paths, sources, strict=True)
        if (x.values.ndim > 2 if isinstance(x, Array) else x not in tables)
    ]
    if scenes and tables:
        raise InputError(f"{tables[0]}: is no raster, and cannot be stacked with {scenes[0]}")
    return sources, bool(scenes)


def _tables(sources: Sequence[Path | Array], options: Options) -> list[Table]:
    tables = [
        as_table(x) if isinstance(x, Array) else read_table(x, encoding=options.encoding)
        for x in sources
    ]
    for name in options.class_sources:
        if not any(table.lookup(name) for table in tables):
            tables[0] = _with_classes(tables[0], name)
    return tables


def _with_classes(table: Table, name: str) -> Table:
    """A vector of classes from an array file of its own, or from the table's ``.mat``."""
    if name in variables_of(table.path):
        path, values, _ = open_array(table.path, name)
    elif (path := class_file(name) or table.path) != table.path and is_array(path):
        values = open_array(path).values
    elif path != table.path:
        raise InputError(
            f"{path}: is a raster, but {table.path} is a table; name one of its columns"
        )
    else:
        return table
    if values.size != len(table) or max(values.shape, default=1) != len(table):
        raise InputError(f"{path}: has shape {values.shape}, but there are {len(table):,} rows")
    classes = pa.chunked_array([np.ravel(values).astype(float)])
    return replace(table, columns=table.columns | {name: classes}, index=(*table.index, name))
