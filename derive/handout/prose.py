"""The wording of a handout, kept in one file so that it can be reworded or translated."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from derive.formula.tree import Node
from derive.model.settings import TEMPLATES, SettingsError, read_settings, unknown
from derive.render.document import Emphasis, Heading, Paragraph, Text, on_slides

PIECE = re.compile(r"\{(\w+)\}|\*([^*{}]+)\*")
"""A {placeholder}, or *emphasis*."""

Filling = str | int | Node | Text


@dataclass(frozen=True)
class Prose:
    """Passages by their dotted key: "model.title" is `title` in the table `[model]`.

    `own` are the keys that the user has reworded. The others are put in a textbook's `terms`.
    """

    passages: Mapping[str, str]
    own: frozenset[str] = frozenset()
    terms: Mapping[str, str] = field(default_factory=dict)

    def text(self, key: str, /, **fillings: Filling) -> Text:
        """A filling is never read for markup, so that a variable's name stays as it is."""
        return self._filled(key, self.passages[key], fillings)

    def first(self, keys: Sequence[str]) -> str:
        return next((key for key in keys if key in self.passages), keys[-1])

    def paragraph(self, keys: Sequence[str], /, **fillings: Filling) -> Paragraph:
        """The first of a passage's variants that there is, with what a slide has in its place.

        A slide's few words never stand for a more particular passage, nor for the user's own.
        """
        key = self.first(keys)
        whole = Paragraph(self.text(key, **fillings))
        slide_keys = [f"slides.{variant}" for variant in keys]
        if (slide := self.first(slide_keys)) not in self.passages:
            return whole
        if self.translated and key in self.own and slide not in self.own:
            return whole
        heading, *words = self.parts(slide, **fillings)
        stale = slide_keys.index(slide) > keys.index(key) or (key in self.own) > (slide in self.own)
        body = [whole] if stale or not words else [Paragraph(text) for text in words if text]
        return Paragraph(whole.text, (*[Heading(heading)] * bool(heading), *body))

    def parts(self, key: str, /, **fillings: Filling) -> list[Text]:
        """Of a passage that has bars in it."""
        return [self._filled(key, part, fillings) for part in self.passages[key].split("|")]

    @property
    def translated(self) -> bool:
        """Taken to be so where the user has retitled a section."""
        return any(key.endswith(".title") and key != "handout.title" for key in self.own)

    def _filled(self, key: str, passage: str, fillings: Mapping[str, Filling]) -> Text:
        passage = " ".join(passage.split())
        passage = passage if key in self.own else self.in_terms(passage)
        return tuple(piece for piece in _pieces(passage, fillings) if piece != "")

    def in_terms(self, passage: str) -> str:
        """With the textbook's words for the standard ones, and articles and capitals to suit."""
        if not (terms := {usual: own for usual, own in self.terms.items() if own}):
            return passage

        def reworded(found: re.Match[str]) -> str:
            article, star, usual = found.groups("")
            own = terms[usual.lower()]
            own = own[0].upper() + own[1:] if usual[0].isupper() else own
            return (article and article[0] + "n" * (own[0] in "aeiou") + " ") + star + own

        pattern = rf"(\ban? )?(\*?)(?<!\{{)\b({'|'.join(terms)})(?=(?:s|ity)?\b)"
        return re.sub(pattern, reworded, passage, flags=re.IGNORECASE)

    def plain(self, key: str, /, **fillings: str | int) -> str:
        """For a title or a label, which holds no mathematics."""
        pieces = self.text(key, **fillings)
        return "".join(p.text if isinstance(p, Emphasis) else str(p) for p in pieces)


def joined(sentences: Iterable[Paragraph]) -> Paragraph:
    """One paragraph on a page. On a slide each stays apart."""
    parts = list(sentences)
    text = tuple(piece for part in parts for piece in (" ", *part.text))[1:]
    return Paragraph(text, tuple(on_slides(parts)))


def load_prose(path: str | Path | None = None) -> Prose:
    """The standard wording, with any passages that a user's file replaces."""
    passages = dict(_flattened(read_settings(TEMPLATES / "prose.toml")))
    own = dict(_flattened(read_settings(Path(path)))) if path else {}
    for key, passage in own.items():
        if key not in passages and not key.startswith("units."):
            raise SettingsError(f"{path}: {unknown('passage', key, passages)}")
        if not isinstance(passage, str):
            raise SettingsError(f"{path}: {key} must be text in quotes")
        allowed = _placeholders(passages.get(key, ""))
        for name in _placeholders(passage):
            if name not in allowed:
                raise SettingsError(f"{path}: {key} has an {unknown('placeholder', name, allowed)}")
    return Prose(passages | own, frozenset(own))


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _placeholders(passage: str) -> list[str]:
    return [name for name, _ in PIECE.findall(passage) if name]


def _pieces(passage: str, fillings: Mapping[str, Filling]) -> Iterator[str | Emphasis | Node]:
    end = 0
    for found in PIECE.finditer(passage):
        yield passage[end : found.start()]
        end = found.end()
        filling = fillings[found[1]] if found[1] else (Emphasis(found[2]),)
        if isinstance(filling, tuple):
            yield from filling
        else:
            yield str(filling) if isinstance(filling, int) else filling
    yield passage[end:]
