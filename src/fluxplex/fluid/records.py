"""Named tuples of arrays as plain data, so that they can be stored without pickle."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_type_hints

import numpy as np
from scipy import sparse


def flatten(record: tuple) -> tuple[Any, dict[str, np.ndarray]]:
    """A JSON-ready tree of the record, and the arrays that the tree refers to by name."""
    arrays: dict[str, np.ndarray] = {}

    def entry(value: Any, name: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name] = value
            return {"array": name}
        if isinstance(value, sparse.csr_array):
            parts = entry([value.data, value.indices, value.indptr], name)
            return {"sparse": parts, "shape": list(map(int, value.shape))}
        if isinstance(value, list):
            return [entry(item, f"{name}{place}") for place, item in enumerate(value)]
        if isinstance(value, tuple):
            fields = {key: entry(x, f"{name}.{key}") for key, x in value._asdict().items()}  # type: ignore[attr-defined]
            return {"record": type(value).__name__, "fields": fields}
        return value.item() if isinstance(value, np.generic) else value

    return entry(record, type(record).__name__.lower()), arrays


def rebuild(kind: Any, tree: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The record that `flatten` took apart.

    Args:
        kind: Its class, or a union of classes. Only these, and those that their annotations name,
            are ever built; any other raises KeyError.
    """
    match tree:
        case {"array": name}:
            return arrays[name]
        case {"sparse": parts, "shape": shape}:
            return sparse.csr_array(tuple(rebuild(None, parts, arrays)), tuple(shape))
        case {"record": name, "fields": fields}:
            record = {found.__name__: found for found in _records_in(kind)}[name]
            hints = get_type_hints(record)
            return record(**{key: rebuild(hints[key], fields[key], arrays) for key in hints})
        case list():
            return [rebuild(kind, item, arrays) for item in tree]
    return tree


def _records_in(annotation: Any) -> Iterator[type]:
    if hasattr(annotation, "_fields"):
        yield annotation
    for argument in get_args(annotation):
        yield from _records_in(argument)
