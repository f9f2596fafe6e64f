"""The TOML files that users edit: notations and wording."""

import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from numeric.errors import Error

TEMPLATES = Path(__file__).parents[1] / "templates"
FORMAT = 1


class SettingsError(Error):
    """A notation or a file of wording cannot be used."""


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        hint = "; put LaTeX in single quotes, as in '\\mu'" if "\\" in str(error) else ""
        raise SettingsError(f"{path} is not valid TOML: {error}{hint}") from None
    if (version := settings.pop("format", FORMAT)) != FORMAT:
        raise SettingsError(
            f"{path} has format {version!r}, and this version reads format {FORMAT}"
        )
    return settings


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A complaint that offers the nearest valid name, or all of them when none is near."""
    names = list(known)
    if nearest := get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}; choose from {', '.join(names) or 'none'}"
