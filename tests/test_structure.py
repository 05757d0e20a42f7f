"""What import-linter cannot see: start-up stays light, and docstrings' examples hold."""

import doctest
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/fluxplex"
MODULES = {".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}


def test_the_package_the_help_and_the_snakefile_load_nothing_numerical():
    rules = "".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    code = [
        *re.findall(r"^from fluxplex.* import [^(\n]*$", rules, re.MULTILINE),
        "import contextlib, sys, fluxplex.cli",
        "with contextlib.suppress(SystemExit): fluxplex.cli.main(['--help'])",
        "assert not {'numpy', 'torch', 'mlflow', 'matplotlib', 'pyarrow'} & set(sys.modules)",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(code)], check=True)


@pytest.mark.parametrize("name", [n for n, path in MODULES.items() if ">>>" in path.read_text()])
def test_docstring_examples(name):
    assert doctest.testmod(import_module(f"fluxplex.{name}")).failed == 0
