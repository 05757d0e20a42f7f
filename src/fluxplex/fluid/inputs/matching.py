"""Find a recipe's columns in new tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.recipe import Column, Recipe
from fluxplex.report.wording import counted, some
from fluxplex.tables.appended import appended
from fluxplex.tables.table import Table


def as_one(tables: Sequence[Table], recipe: Recipe) -> Table:
    """Tables that each have all the recipe's columns, one below the other."""
    tables = [_by_position(table, recipe) for table in tables]
    if len(tables) == 1:
        return tables[0]
    for table in tables:
        _found(table, recipe.columns, recipe)
    return appended(tables, [x for x in tables[0].columns if all(t.lookup(x) for t in tables)])


def shared_out(tables: Sequence[Table], recipe: Recipe) -> tuple[list[list[Column]], list[int]]:
    """Each table's columns, measurements first, and where each of the recipe's features then is."""
    own: list[list[Column]] = [[] for _ in tables]
    wanted = []
    for number, part in enumerate(recipe.parts, 1):
        place = _holder(tables, part, own)
        columns = _found(tables[place], part, recipe, number, own[place])
        own[place] += columns
        wanted += [(place, column) for column in columns]
    first, count = {}, 0
    for place, columns in enumerate(own):
        columns.sort(key=lambda column: column.levels is not None)
        for column in columns:
            first[place, column.name], count = count, count + column.width
    return own, [first[place, x.name] + level for place, x in wanted for level in range(x.width)]


def _by_position(table: Table, recipe: Recipe) -> Table:
    """Where either side has no names, the table's columns take those of the model's input."""
    is_matched = all(table.lookup(column.name) for column in recipe.columns)
    if table.has_header and (recipe.is_named or is_matched):
        return table
    names = [name for name in table.columns if name not in table.index]
    fits = [recipe.inputs, [column.name for column in recipe.columns]]
    if not (wanted := next((x for x in fits if len(x) == len(names)), None)):
        raise InputError(
            f"{table.path}: has {counted(len(names), 'column')} and the model's input had "
            f"{len(recipe.inputs):,}; without names on both sides they cannot be matched"
        )
    columns = {new: table.columns[old] for new, old in zip(wanted, names, strict=True)}
    columns |= {name: table.columns[name] for name in table.index}
    return replace(table, columns=columns, notes=[*table.notes, "matched the columns by position"])


def _holder(tables: Sequence[Table], part: Sequence[Column], taken: Sequence[list[Column]]) -> int:
    """The table with the most of these columns; among equals, the first that is still free."""
    scores = [sum(bool(table.lookup(column.name)) for column in part) for table in tables]
    return int(np.argmax(np.multiply(scores, 2) + [not columns for columns in taken]))


def _found(
    table: Table,
    columns: Sequence[Column],
    recipe: Recipe,
    number: int = 1,
    taken: Sequence[Column] = (),
) -> list[Column]:
    """The columns under the table's own spelling of their names."""
    used = {column.name for column in taken}
    found, absent = [], []
    for column in columns:
        name = column.name
        if table.lookup(name) in used:  # two joined tables had it, and this one has only one
            name = f"{name} ({number})"
        if own := table.lookup(name):
            found.append(replace(column, name=own))
        else:
            absent.append(repr(name))
    if absent:
        joined = f"; its tables were joined on {recipe.join_on!r}" * bool(recipe.join_on)
        raise InputError(
            f"{table.path}: lacks {counted(len(absent), 'column')} that the model needs: "
            f"{some(absent, 10)}{joined}"
        )
    return found
