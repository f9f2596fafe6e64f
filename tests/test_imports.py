"""Imports go one way, as the table in docs/architecture.md has them."""

import ast
import subprocess
import sys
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
    "derive.proof": {"derive.calculus"},
    "derive.calculus": {"derive.model", "numeric"},
    "derive.derivation": {"derive.proof"},
    "derive.compiler": {"derive.calculus"},
    "derive.sheet": {"derive.compiler"},
    "derive.estimator": {"derive.derivation"},
    "derive.render": {"derive.formula", "derive.files"},
    "derive.simulation": {"derive.estimator", "derive.compiler", "derive.render"},
    "derive.handout": {"derive.estimator", "derive.sheet", "derive.render"},
    "derive.api": {"derive.handout", "derive.simulation"},
    "derive.cli": {"derive.api"},
}


def part_of(module):
    return next((part for part in MAY_IMPORT if f"{module}.".startswith(f"{part}.")), None)


def reach(part):
    return {part}.union(*map(reach, MAY_IMPORT[part]))


def imports(part):
    base = ROOT / part.replace(".", "/")
    for path in base.rglob("*.py") if base.is_dir() else [base.with_suffix(".py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_part_imports_only_what_lies_below_it(part):
    allowed = {None, *reach(part)}
    assert [(path.name, name) for path, name in imports(part) if part_of(name) not in allowed] == []


@pytest.mark.parametrize("part", ["derive.handout"])
def test_modules_import_each_other_in_no_circle(part):
    """Not even within a function, or for the sake of a type."""
    needs = {}
    for path, name in imports(part):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        needs.setdefault(module, set()).update([name, name.rpartition(".")[0]])
    assert len([*TopologicalSorter(needs).static_order()]) >= len(needs) > 0


@pytest.mark.parametrize("part", ["numeric", "derive.proof", "derive.calculus", "derive.sheet"])
def test_what_checks_the_derivation_does_not_use_sympy(part):
    assert [name for _, name in imports(part) if name.startswith("sympy")] == []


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
