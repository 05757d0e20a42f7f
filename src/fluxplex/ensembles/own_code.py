"""A user's own Python file: looking into it without running it, and running it when asked to."""

import ast
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from fluxplex.errors import InputError


def is_own(name: str) -> bool:
    """Whether a generator or an architecture is named as `FILE.py` or `FILE.py:FUNCTION`."""
    return name.endswith(".py") or ".py:" in name


def defined_in(file: str | Path, name: str) -> Any:
    """The syntax tree of a function or class at the top level of `file`."""
    if not file:
        raise InputError(f"{name}: name the function too, as {name}:FUNCTION")
    for node in _tree(Path(file)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return node
    raise InputError(f"{file} defines no {name}")


def parameters_of(function: ast.FunctionDef, skip: int) -> dict[str, bool]:
    """Whether each parameter after the first `skip` must be given."""
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    pairs = zip(positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True)
    return {argument.arg: default is None for argument, default in list(pairs)[skip:]}


def run_file(file: str | Path) -> ModuleType:
    """The file as a module. It is run once for each content that it has."""
    name = f"fluxplex_own_{logic_of(file)}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        try:
            exec(compile(_tree(Path(file)), file, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def own_function(name: str) -> Callable[..., Any]:
    """The function `FILE.py:FUNCTION`, whose file is run."""
    file, _, function = name.rpartition(":")
    return getattr(run_file(file), function)


def logic_of(file: str | Path) -> str:
    """A hash of the file's code, without its comments and layout."""
    return sha256(ascii(ast.dump(_tree(Path(file)))).encode()).hexdigest()[:16]


def _tree(file: Path) -> ast.Module:
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None
