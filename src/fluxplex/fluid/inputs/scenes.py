"""A scene's pixels as rows: all of them or a sample to learn from, and later strip by strip."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.arrays import Array, open_array
from fluxplex.fluid.inputs.classes import ClassBand, class_band
from fluxplex.fluid.inputs.codes import Gaps, blank_codes, learn_codes
from fluxplex.fluid.inputs.features import Features, Scene
from fluxplex.fluid.inputs.files import class_file, is_array
from fluxplex.fluid.inputs.matlab import variables_of
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.recipe import Column, Recipe
from fluxplex.fluid.inputs.roles import positions
from fluxplex.fluid.inputs.stack import Stack, grid_notes, open_bands, stacked
from fluxplex.report.wording import counted, shown, some

MAX_ROWS = 1_000_000  # beyond either limit, a sample of the pixels stands for the scene
MAX_CELLS = 130_000_000


def read_scene(sources: Sequence[Path | Array], options: Options) -> Features:
    for name in ("window", "join_on"):
        if getattr(options, name):
            option = f"`{name}` (--{name.replace('_', '-')})"
            raise InputError(f"{_path(sources[0])}: is a scene, and {option} is for tables")
    gaps = Gaps.of(options.missing)
    with ExitStack() as exits:
        stack, classes, spent = _open(sources, options, gaps, exits)
        ignored = {band for name in options.ignore for band in _bands_called(stack, name)}
        for name in options.use:
            _bands_called(stack, name)
        bands = [band for band in range(len(stack.names)) if band not in ignored | spent]
        if not bands:
            raise InputError(f"{stack.grid.path}: no band is left to cluster on")
        known = classes.get(str(options.known))
        cells, pixels, numbers, total = _gathered(stack, bands, list(classes.values()), known)
    columns = [Column(stack.names[band]) for band in bands]
    learn_codes(cells, columns, gaps)
    cells, notes = blank_codes(cells, columns, gaps, copy=False, is_new=False)
    is_sample = len(pixels) < total
    lines = (0, stack.grid.shape[0])
    features = _features(stack, bands, cells, pixels, classes, numbers, options, lines)
    if not features.scene or not len(features.cells):
        raise InputError(f"{features.source}: no pixel has data")
    features.scene.is_sample = is_sample
    features.notes += notes
    if ignored:
        features.notes.append(f"ignored {some([stack.names[band] for band in sorted(ignored)])}")
    if empty := np.prod(stack.grid.shape) - (total if is_sample else len(features.cells)):
        features.notes.append(f"left out {counted(int(empty), 'pixel')} without data")
    if is_sample:
        features.notes.append(f"learnt from {len(features.cells):,} of {total:,} pixels, at random")
    parts = [
        [column for column, own in zip(columns, features.modality, strict=True) if own == number]
        for number in range(len(features.modalities))
    ]
    names = [name for band, name in enumerate(stack.names) if band not in spent]
    features.recipe = Recipe(
        parts, features.names, features.modalities, True, names, list(map(str, options.missing))
    ).as_json()
    return features


def scene_blocks(
    sources: Sequence[Path | Array], recipe: Recipe, options: Options
) -> Iterator[Features]:
    """Strips of lines, from the top. One without any data has no rows."""
    columns, gaps = recipe.columns, Gaps.of([*recipe.missing, *options.missing])
    if recipe.window or any(column.levels for column in columns):
        what = "windows of a log" if recipe.window else "categories"
        raise InputError(f"{_path(sources[0])}: is a scene, but the model is one of {what}")
    with ExitStack() as exits:
        stack, classes, spent = _open(sources, options, gaps, exits, len(recipe.inputs))
        bands, matched = _matched(stack, recipe, spent)
        for start, stop in stack.strips():
            cells, _ = blank_codes(stack.read(bands, start, stop), columns, gaps, False, True)
            pixels = np.arange(len(cells)) + start * stack.grid.shape[1]
            numbers = [band.numbers(start, stop) for band in classes.values()]
            block = _features(stack, bands, cells, pixels, classes, numbers, options, (start, stop))
            block.notes += matched
            yield recipe.stamped(block)


def _path(source: Path | Array) -> Path:
    return source.path if isinstance(source, Array) else source


def _open(
    sources: Sequence[Path | Array],
    options: Options,
    gaps: Gaps,
    exits: ExitStack,
    count: int | None = None,
) -> tuple[Stack, dict[str, ClassBand], set[int]]:
    """The stack, the classes by their option's value, and the stack's bands that are classes."""
    files = {name: class_file(name) for name in options.class_sources}
    labels = {path.resolve() for path in files.values() if path}  # a glob may have caught them
    sources = [x for x in sources if _path(x).resolve() not in labels] or sources
    stack = stacked(
        [x for source in sources for x in open_bands(source, exits, options.bands, count)]
    )
    classes, spent = {}, set()
    for name, path in files.items():
        holder = next((_path(x) for x in sources if name in variables_of(_path(x))), None)
        if path or holder:
            source = open_array(holder, name) if holder else path or Path()
            source = open_array(source) if isinstance(source, Path) and is_array(source) else source
            file, band = open_bands(source, exits, None, 1)[0], 0
            if file.count > 1:
                raise InputError(f"{file.path}: has {file.count} bands, but classes have one")
            stack.notes += grid_notes(stack.grid, file)
        else:
            place = _bands_called(stack, name, "file, and no ")[0]
            file = stack.files[stack.file_of[place]]
            band = place - int(np.searchsorted(stack.file_of, stack.file_of[place]))
            spent.add(place)
        classes[name] = class_band(file, band, stack.strips(), gaps)
        stack.notes += classes[name].notes
    return stack, classes, spent


def _bands_called(stack: Stack, name: str, other: str = "") -> list[int]:
    folded, source = [own.casefold() for own in stack.names], str(stack.grid.path)
    if name.strip().casefold() in folded:
        return [folded.index(name.strip().casefold())]
    if places := positions(name, len(folded), source):
        return places
    raise InputError(f"{source}: no {other}band is called {name!r}; there are: {some(stack.names)}")


def _matched(stack: Stack, recipe: Recipe, spent: set[int]) -> tuple[list[int], list[str]]:
    """Bands by their names, or by position where the names are only numbers or files' names."""
    place = {name: band for band, name in enumerate(stack.names) if band not in spent}
    wanted = [column.name for column in recipe.columns]
    is_numbered = all(name.startswith("band ") for name in wanted)
    absent = [name for name in wanted if name not in place]
    if not absent and (not is_numbered or len(place) == len(recipe.inputs)):
        return [place[name] for name in wanted], []
    is_renamed = len(absent) == len(wanted) or all(
        place.get(name, band) == band for band, name in enumerate(recipe.inputs)
    )
    if len(place) != len(recipe.inputs) or not is_renamed:
        lacks = f"; it lacks {some(list(map(repr, absent)))}" * bool(absent)
        raise InputError(
            f"{stack.grid.path}: the scene has {counted(len(place), 'band')}, and the model's "
            f"had {len(recipe.inputs):,}{lacks}"
        )
    same = dict(zip(recipe.inputs, place, strict=True))
    pairs = some([f"{same[name]!r} for {name!r}" for name in wanted], 12)
    return [place[same[name]] for name in wanted], [f"matched the bands by their order: {pairs}"]


def _gathered(
    stack: Stack, bands: list[int], classes: list[ClassBand], known: ClassBand | None
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray], int]:
    """The cells, places and classes of pixels with data, and how many such pixels there are.

    Each pixel draws a key, and the lowest keys are kept: a uniform sample in one pass, in bounded
    memory. Pixels of a known class draw far lower ones.
    """
    height, width = stack.grid.shape
    most = min(MAX_ROWS, MAX_CELLS // len(bands))
    room = min(height * width, most + most // 4 + next(stack.strips())[1] * width)
    cells, pixels, keys = (
        np.empty((room, len(bands)), stack.dtype),
        np.empty(room, int),
        np.empty(room),
    )
    numbers = [np.empty(room, np.int16) for _ in classes]
    rng, count, total, cut = np.random.default_rng(0), 0, 0, 1.0
    for start, stop in stack.strips():
        block, own = stack.read(bands, start, stop), [x.numbers(start, stop) for x in classes]
        drawn, has_data = rng.random(len(block)), _has_data(block)
        for band, values in zip(classes, own, strict=True):
            drawn[values < len(band.values)] *= 1e-4 if band is known else 1
        rows = np.flatnonzero(has_data & (drawn < cut))
        new = slice(count, count + len(rows))
        cells[new] = block if len(rows) == len(block) else block[rows]
        pixels[new], keys[new] = rows + start * width, drawn[rows]
        for kept, values in zip(numbers, own, strict=True):
            kept[new] = values[rows]
        count, total = new.stop, total + int(has_data.sum())
        if count > most + (most // 4 if stop < height else 0):
            cut = np.partition(keys[:count], most)[most]
            rows = np.flatnonzero(keys[:count] < cut)
            count = len(rows)
            for kept in (cells, pixels, keys, *numbers):
                for first in range(0, count, 1 << 14):  # in pieces, to need no second copy
                    piece = rows[first : first + (1 << 14)]
                    kept[first : first + len(piece)] = kept[piece]
    return cells[:count], pixels[:count], [kept[:count] for kept in numbers], total


def _has_data(cells: np.ndarray) -> np.ndarray:
    """(rows,) the first band settles most."""
    has_data = np.isfinite(cells[:, 0])
    if not has_data.all():
        has_data[~has_data] = np.isfinite(cells[~has_data]).any(axis=1)
    return has_data


def _features(
    stack: Stack,
    bands: list[int],
    cells: np.ndarray,
    pixels: np.ndarray,
    classes: dict[str, ClassBand],
    numbers: list[np.ndarray],
    options: Options,
    lines: tuple[int, int],
) -> Features:
    if not (rows := _has_data(cells)).all():
        cells, pixels, numbers = cells[rows], pixels[rows], [values[rows] for values in numbers]
    paths = [str(stack.files[file].path) for file in stack.file_of[bands]]
    modalities = list(dict.fromkeys(paths))
    carried = {shown(x): classes[x].text(own) for x, own in zip(classes, numbers, strict=True)}
    grid = stack.grid
    return Features(
        source=some(list(dict.fromkeys(str(file.path) for file in stack.files)), 3),
        cells=cells,
        names=[stack.names[band] for band in bands],
        carried=carried,
        label=shown(str(options.label)) if options.label else None,
        notes=list(stack.notes),
        known=shown(str(options.known)) if options.known else None,
        modality=np.array([modalities.index(path) for path in paths]),
        modalities=modalities,
        are_bands=True,
        scene=Scene(grid.shape, grid.transform, grid.crs, pixels, lines),
    )
