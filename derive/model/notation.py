"""A textbook's notation: a table of spellings, read from a TOML file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from derive.formula.reader import read
from derive.formula.tree import Node, Power, Symbol
from derive.model.settings import TEMPLATES, SettingsError, read_settings, unknown

PRESETS = TEMPLATES / "notations"
DEFAULT = "maddala"
ESTIMATES = {"intercept_estimate": "intercept", "slope_estimate": "slope", "residual": "error"}
"""Left empty, each of these is what it estimates, under a hat."""
OPTIONAL = {*ESTIMATES, "total_sum", "explained_sum"}


@dataclass(frozen=True)
class Notation:
    """The keys are explained in `templates/notations/maddala.toml`.

    Symbols have no row index, and `slope` and `slope_estimate` no position.
    """

    source: Path
    response: Symbol
    regressor: Symbol
    row_first: bool
    deviations: bool
    intercept: Symbol
    slope: Symbol
    first_slope: int
    number_lone_slope: bool
    error: Symbol
    intercept_estimate: Symbol
    slope_estimate: Symbol
    residual: Symbol
    total_sum: Symbol | None
    explained_sum: Symbol | None
    residual_sum: Symbol
    variance_estimate: Node
    label_r_squared: bool
    count: Symbol
    count_includes_intercept: bool
    random_sampling: bool
    terms: Mapping[str, str] = field(compare=False)
    assumptions: Mapping[str, str] = field(compare=False)
    simple_assumptions: Mapping[str, str] = field(compare=False)

    @property
    def name(self) -> str:
        return self.source.stem


def hatted(symbol: Symbol, accent: str = "hat") -> Symbol:
    return replace(symbol, accents=(*symbol.accents, accent))


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_notation(name_or_path: str | Path = DEFAULT) -> Notation:
    path = _locate(name_or_path, Path())
    values: dict[str, Any] = {
        key: _spelling(key, value, path) if isinstance(value, str) else value
        for key, value in _table(path, ()).items()
    }
    for estimate, parameter in ESTIMATES.items():
        values[estimate] = values[estimate] or hatted(values[parameter])
    _check_distinct(values, path)
    return Notation(path, **values)


def _locate(name: str | Path, folder: Path) -> Path:
    if isinstance(name, Path) or name.lower().endswith(".toml"):
        return folder / name
    if name.lower() not in preset_names():
        raise SettingsError(unknown("notation", name, preset_names()))
    return PRESETS / f"{name.lower()}.toml"


def _table(path: Path, extending: tuple[Path, ...]) -> dict[str, Any]:
    """A file's keys over those of the notation that it extends."""
    if path.resolve() in extending:
        raise SettingsError(f"{path} extends itself")
    own = read_settings(path)
    if path == PRESETS / f"{DEFAULT}.toml":
        return own
    parent = _locate(str(own.pop("extends", DEFAULT)), path.parent)
    inherited = _table(parent, (*extending, path.resolve()))
    return _merged(inherited, own, path, also=("extends",))


def _merged(
    inherited: dict[str, Any], own: dict[str, Any], path: Path, also: tuple[str, ...] = ()
) -> dict[str, Any]:
    merged = dict(inherited)
    for key, value in own.items():
        if key not in inherited:
            raise SettingsError(f"{path}: {unknown('key', key, [*also, *inherited])}")
        if type(value) is not type(inherited[key]) or (type(value) is int and value < 0):
            kinds = {str: "text in quotes", bool: "true or false", int: "a whole number"}
            raise SettingsError(
                f"{path}: {key} must be {kinds.get(type(inherited[key]), 'a table')}"
            )
        merged[key] = _merged(inherited[key], value, path) if isinstance(value, dict) else value
    return merged


def _spelling(key: str, text: str, path: Path) -> Node | None:
    if not text and key in OPTIONAL:
        return None
    if not text.isprintable():  # "\beta" in double quotes starts with a backspace
        raise SettingsError(f"{path}: put the LaTeX of {key} in single quotes, as in '\\beta'")
    words = frozenset(re.findall(r"(?<![\\A-Za-z])[A-Z][A-Za-z]+", text))
    try:
        members = read(text, words).members
    except ValueError:
        members = ()
    match members:
        case (Symbol() as symbol,):
            return symbol
        case (Power(Symbol()) as square,) if key == "variance_estimate":
            return square
    raise SettingsError(f"{path}: {key} must be one symbol, such as 'u' or '\\mu', not {text!r}")


def _check_distinct(values: dict[str, Any], path: Path) -> None:
    meanings: dict[Node, str] = {}
    for key, value in values.items():
        if isinstance(value, Node) and meanings.setdefault(value, key) != key:
            raise SettingsError(f"{path}: {meanings[value]} and {key} have the same spelling")
