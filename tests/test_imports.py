"""Imports go one way, as the table in docs/architecture.md has them."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "numeric.errors": set(),
    "numeric": {"numeric.errors"},
    "derive.files": {"numeric.errors"},
    "derive.formula": {"numeric.errors"},
    "derive.model": {"derive.formula"},
    "derive.calculus": set(),
    "derive.derivation": {"derive.calculus", "derive.model"},
    "derive.compiler": {"derive.calculus", "derive.model", "numeric"},
    "derive.sheet": {"derive.compiler"},
    "derive.estimator": {"derive.derivation", "numeric"},
    "derive.render": {"derive.formula", "derive.files"},
    "derive.simulation": {"derive.estimator", "derive.compiler", "derive.render"},
    "derive.handout": {"derive.estimator", "derive.sheet", "derive.render"},
    "derive.api": {"derive.handout", "derive.simulation"},
    "derive.cli": {"derive.api"},
}


@cache
def imports():
    """What each module imports, even within a function or for the sake of a type."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for package in ("derive", "numeric")
        for path in (ROOT / package).rglob("*.py")
    }

    def named(node):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in paths else node.module for name in inner)
        elif not isinstance(node, ast.expr):
            yield from (name for child in ast.iter_child_nodes(node) for name in named(child))

    return {module: set(named(ast.parse(path.read_bytes()))) for module, path in paths.items()}


def part_of(module):
    return next((part for part in MAY_IMPORT if f"{module}.".startswith(f"{part}.")), None)


def reach(part):
    return {part}.union(*map(reach, MAY_IMPORT[part]))


def imported_by(part):
    return [(m, name) for m, names in imports().items() if part_of(m) == part for name in names]


def test_the_table_has_every_part_and_no_other():
    assert set(map(part_of, imports().keys() - {"derive", "derive.__main__"})) == set(MAY_IMPORT)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_part_imports_only_what_lies_below_it(part):
    allowed = {None, *reach(part)}
    assert [pair for pair in imported_by(part) if part_of(pair[1]) not in allowed] == []


def test_modules_import_each_other_in_no_circle():
    assert set(TopologicalSorter(imports()).static_order()) >= imports().keys()


@pytest.mark.parametrize("part", ["numeric", "derive.calculus", "derive.compiler", "derive.sheet"])
def test_what_checks_the_derivation_does_not_use_sympy(part):
    assert [pair for pair in imported_by(part) if pair[1].startswith("sympy")] == []


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["handout", "--help"], {"sympy", "numpy", "flint"}),
        (["verify", "-e", r"\sum \hat u_i = 0"], {"sympy", "numpy", "pandas"}),
        (["handout", "y ~ x"], {"numpy", "pandas"}),
    ],
)
def test_command_loads_only_what_it_needs(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "derive", *words]
    run = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    assert not unwanted & {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
