"""Least squares, derived: proved handouts, verified formula sheets and accurate estimators."""

from importlib import import_module
from typing import TYPE_CHECKING

from numeric.errors import Error

if TYPE_CHECKING:
    from derive.api.deriving import least_squares
    from derive.api.estimating import fit
    from derive.api.exercising import exercises
    from derive.api.formulas import compile_formula
    from derive.api.simulating import simulate
    from derive.api.verifying import verify

__all__ = ["Error", "compile_formula", "exercises", "fit", "least_squares", "simulate", "verify"]

# Loaded on first use, so that verifying does not wait for SymPy, nor deriving for pandas.
_HOMES = {
    "compile_formula": "formulas",
    "exercises": "exercising",
    "fit": "estimating",
    "least_squares": "deriving",
    "simulate": "simulating",
    "verify": "verifying",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"derive.api.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
