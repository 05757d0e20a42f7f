"""Choose a table's features, the first time that it is read."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.inputs import categories, clocks, roles, tabular
from fluxplex.fluid.inputs.codes import Gaps, learn_codes
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.logs import is_log
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.recipe import Column
from fluxplex.report.wording import some
from fluxplex.tables.table import Table

MAX_COLUMNS = 10_000  # well past the features that a fit takes, so not worth parsing
_ENOUGH_COLUMNS = 8  # among fewer, two categories that agree may be all the structure there is
_USE = "list it under `use` (--use) to cluster on it"


def choose(
    table: Table, options: Options, left_out: Mapping[str, str], forced: Collection[str]
) -> tuple[Features, list[Column]]:
    """The features, measurements first and then categories, and the columns that they come from.

    Args:
        left_out: Why certain columns are not features, as the user asked.
        forced: Columns that are, whatever they look like.
    """
    gaps, forced = Gaps.of(options.missing), set(forced)
    reasons = {name: "it names the rows" for name in table.index if name not in forced}
    reasons |= left_out
    names = [name for name in table.columns if name not in reasons]
    if len(names) > MAX_COLUMNS:
        raise InputError(
            f"{table.path}: {len(names):,} columns are too many to cluster on; are its rows the "
            f"features? Otherwise leave some out, as with --ignore 5001-{len(table.columns)}"
        )
    block, numbers = tabular.parsed(table, names)
    measured = {
        name: own.values
        for name, own in numbers.items()
        if name not in table.categorical and roles.is_measurement(table, name, own, gaps.words)
    }
    has_clock = is_log(table, measured)
    reasons |= {x: why for x, why in _suspects(measured).items() if x not in forced}
    levelled = []
    for column in _with_levels(table, [name for name in names if name not in measured], gaps):
        if reason := _against_category(table, column, column.name in forced, options.categories):
            reasons[column.name] = reason
        else:
            levelled.append(column)

    columns = [Column(x, unit=numbers[x].unit) for x in measured if x not in reasons]
    copies = categories.restated({x.name: table.text(x.name) for x in levelled})
    if len(columns) + len(levelled) - len(copies) >= _ENOUGH_COLUMNS:
        for name in copies.keys() - {table.lookup(name) for name in options.use}:
            reasons[name] = f"it only restates {copies[name]!r}; {_USE}"
        levelled = [column for column in levelled if column.name not in reasons]
    notes = [f"{x!r} is not a feature: {reasons[x]}" for x in table.columns if x in reasons]
    notes += tabular.number_notes(table, columns, numbers)
    if levelled:
        listed = some([f"{x.name!r} ({len(x.levels or ())} levels)" for x in levelled], 10)
        notes.append(f"took for categories: {listed}")
    place_of = {name: place for place, name in enumerate(names)}
    for place, column in enumerate(columns):  # close the ranks, without a second copy
        if place_of[column.name] != place:
            block[place] = block[place_of[column.name]]
    ends = np.reshape([numbers[column.name].ends for column in columns], (-1, 2)).T
    learn_codes(block[: len(columns)].T, columns, gaps, ends)
    columns += levelled
    features = tabular.assembled(table, block, columns, gaps, notes, is_new=False)
    features.has_clock = has_clock
    return features, columns


def _suspects(measured: Mapping[str, np.ndarray]) -> dict[str, str]:
    """The numeric columns that should not steer the communities, and why."""
    reasons = {name: roles.suspicion(name, values) for name, values in measured.items()}
    reasons |= dict.fromkeys(clocks.date_parts(measured), "it is part of a date")
    return {name: f"{reason}; {_USE}" for name, reason in reasons.items() if reason}


def _with_levels(table: Table, names: Sequence[str], gaps: Gaps) -> list[Column]:
    def column(place: int) -> Column:
        levels = categories.levels_of(table.text(names[place]), gaps.words)
        return Column(names[place], levels=levels)

    return tabular.for_each_column(column, len(names), len(names) * len(table))


def _against_category(table: Table, column: Column, is_forced: bool, takes_all: bool) -> str:
    """Why a column that is no measurement is no category either, or nothing."""
    name, levels = column.name, column.levels
    if not levels:
        return "it is empty"
    if is_forced and len(levels) > categories.MAX_LEVELS:
        raise InputError(
            f"{table.path}: {name!r} cannot be used: it holds neither numbers nor at most "
            f"{categories.MAX_LEVELS} levels, but text such as {levels[0][:30]!r}"
        )
    if is_forced:
        return ""
    if clocks.is_date(levels[0]):
        return f"it holds dates or times, such as {levels[0][:30]!r}"
    holds = f"it holds text, such as {levels[0][:30]!r}"
    if not categories.has_few(levels, len(table)):
        return holds
    if reason := roles.suspicion_of_name(name):
        return f"{reason}; {_USE}"
    return "" if takes_all else f"{holds}; `use` (--use) or `categories` (--categories) takes it"
