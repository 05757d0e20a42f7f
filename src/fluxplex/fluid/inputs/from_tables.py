"""Features from one or more tables, as the options ask, or as a recipe says."""

from collections.abc import Sequence
from dataclasses import replace

from fluxplex.errors import InputError
from fluxplex.fluid.inputs import tabular
from fluxplex.fluid.inputs.choice import choose
from fluxplex.fluid.inputs.classes import blanked
from fluxplex.fluid.inputs.codes import Gaps
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.joins import matched_rows, side_by_side
from fluxplex.fluid.inputs.matching import as_one, shared_out
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.recipe import Recipe
from fluxplex.fluid.inputs.roles import positions
from fluxplex.fluid.inputs.windows import windowed
from fluxplex.report.wording import some
from fluxplex.tables.appended import Appended, appended
from fluxplex.tables.table import Table


def table_features(
    tables: Sequence[Table], options: Options, forced: Sequence[str] = ()
) -> Features:
    """Choose the features. With no numeric one, the categories are taken unasked."""
    key = options.join_on if len(tables) > 1 else None
    source = some([str(table.path) for table in tables], 3)
    if len(tables) > 1 and not key:
        tables = [_same_columns(tables)]
    reasons: list[dict[str, str]] = [{} for _ in tables]
    used: list[list[str]] = [list(forced) for _ in tables]
    for name in options.use:
        for place, own in _columns_called(tables, name):
            used[place].append(own)
    asked = dict.fromkeys(options.ignore, "ignored")
    asked |= {options.join_on: "it is the key"} if options.join_on else {}
    asked |= dict.fromkeys(options.class_sources, "the known classes")
    for name, reason in asked.items():
        for place, own in _columns_called(tables, name):
            reasons[place][own] = reason

    for attempt in (options, replace(options, categories=True)):
        chosen = [choose(x, attempt, reasons[i], used[i]) for i, x in enumerate(tables)]
        if any(columns for _, columns in chosen):
            break
    else:
        why = [note for part, _ in chosen for note in part.notes if "is not a feature" in note]
        raise InputError(f"{source}: no column is a feature; {'; '.join(why[:5])}")
    features = _finished(tables, [part for part, _ in chosen], key, options.window, options, source)
    features.recipe = Recipe(
        [columns for _, columns in chosen if columns],
        features.names,
        features.modalities,
        all(table.has_header for table in tables),
        [name for name in tables[0].columns if name not in tables[0].index],
        list(map(str, options.missing)),
        key,
        options.window and int(options.window),
    ).as_json()
    return features


def recipe_features(tables: Sequence[Table], recipe: Recipe, options: Options) -> Features:
    """The recipe's features. Its tables may come in any order, or joined already."""
    source = some([str(table.path) for table in tables], 3)
    gaps = Gaps.of([*recipe.missing, *options.missing])
    key = recipe.join_on if len(tables) > 1 else None
    tables = tables if key else [as_one(tables, recipe)]
    columns, order = shared_out(tables, recipe)
    parts = [tabular.make(table, own, gaps) for table, own in zip(tables, columns, strict=True)]
    found = _finished(tables, parts, key, recipe.window, options, source, order)
    return recipe.stamped(found)


def _finished(
    tables: Sequence[Table],
    parts: Sequence[Features],
    key: str | None,
    window: int | None,
    options: Options,
    source: str,
    order: Sequence[int] | None = None,
) -> Features:
    """Join the parts, put the features into `order`, name the classes, and cut the windows."""
    classes = {}
    for name in options.class_sources:
        place, own = _columns_called(tables, name)[0]
        classes[name] = own
        parts[place].carried.setdefault(own, tables[place].text(own))
    features = parts[0]
    if key:
        rows, notes = matched_rows(tables, key)
        features = side_by_side(parts, rows, [tables[0].find(key), *classes.values()])
        features.notes = [*notes, *features.notes]
    if order is not None and list(order) != list(range(len(order))):
        features.cells, features.category = features.cells[:, order], features.category[order]
    features.source = source
    features.label, features.known = (classes.get(str(x)) for x in (options.label, options.known))
    for own in dict.fromkeys(classes.values()):
        gaps, is_known = Gaps.of(options.missing), own == features.known
        features.carried[own], notes = blanked(own, features.carried[own], gaps, is_known)
        features.notes += notes
    if not window:
        return features
    breaks = tables[0].starts[1:] if isinstance(tables[0], Appended) else ()
    return windowed(features, int(window), breaks)


def _same_columns(tables: Sequence[Table]) -> Table:
    first = tables[0]
    for table in tables[1:]:
        odd = [x for x in first.columns if not table.lookup(x)]
        if odd := odd + [x for x in table.columns if not first.lookup(x)]:
            shared = [repr(name) for name in first.columns if table.lookup(name)]
            raise InputError(
                f"{table.path}: its columns differ from those of {first.path}, as in {odd[0]!r}; "
                "to set tables side by side, name their key with `join_on` (--join-on)"
                + f", such as {some(shared, 3)}"
                * bool(shared)
            )
    return appended(tables, list(first.columns))


def _columns_called(tables: Sequence[Table], name: str) -> list[tuple[int, str]]:
    """Each table's column of that name, or else those at the positions that it lists."""
    if found := [(i, own) for i, table in enumerate(tables) if (own := table.lookup(name))]:
        return found
    every = [(place, own) for place, table in enumerate(tables) for own in table.columns]
    source = ", ".join(str(table.path) for table in tables)
    is_range = not name.strip().isdecimal() or not tables[0].has_header
    if is_range and (places := positions(name, len(every), source)):
        return [every[place] for place in places]
    known = some(list(dict.fromkeys(own for _, own in every)), 20)
    raise InputError(f"{source}: no column is called {name!r}; there are: {known}")
