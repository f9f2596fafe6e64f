"""Findings as text for the terminal, as annotations for GitHub, and as JSON for programs."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derive.calculus.decision import Counterexample, Verdict
from derive.sheet.claim import Claim, Findings, Ground

WIDEST = 160
MOST_QUOTED = 12
MOST_ADVICE = 5
MOST_NOTED = 3
UNSETTLED = (Verdict.TESTED, Verdict.SKIPPED)
INDENT = "    "
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SETTLED_BY = re.compile(r"(?:it fails as it was read, but )?(.*) \(derive: (.*)\)")


@dataclass(frozen=True)
class Advice:
    """A comment, to go above the `first` of the `count` claims that were skipped for want of it."""

    comment: str
    why: str
    first: Claim
    count: int


def printable(text: str) -> str:
    """A sheet's control characters must not reach the terminal."""
    return _CONTROL.sub("?", text)


def gaps(sheets: Sequence[Findings], failures: Sequence[str] = ()) -> list[str]:
    return [*failures, *(gap for sheet in sheets for gap in sheet.unchecked)]


def place_of_gap(gap: str) -> tuple[str | None, int | None]:
    """The file and line that it opens with, if it does. A line within a cell is not the file's."""
    found = re.match(r"(.+?):(cell \d+:)?(\d+): ", gap)
    return (found[1], None if found[2] else int(found[3])) if found else (None, None)


def share(claims: Sequence[Claim]) -> str:
    """Of those that claim something. A lone claim has no share."""
    stated = sum(claim.verdict != Verdict.GIVEN for claim in claims)
    decided = stated - sum(claim.verdict in UNSETTLED for claim in claims)
    if stated < 2:
        return ""
    percent = 100 * decided // stated
    return f"decided {decided} of the {stated} claims that are not given ({percent}%)"


def advice(claims: Sequence[Claim]) -> list[Advice]:
    """The few comments that the most skips name."""
    groups = defaultdict(list)
    for claim in claims:
        if claim.verdict == Verdict.SKIPPED and (named := _SETTLED_BY.fullmatch(claim.reason)):
            why, comment = named.groups()
            blank = re.fullmatch(
                r"\w+ \.\.\.", comment
            )  # two of these may be filled in differently
            groups[claim.file, comment, blank and why].append(Advice(comment, why, claim, 1))
    ranked = sorted(groups.values(), key=len, reverse=True)[:MOST_ADVICE]
    return [replace(group[0], count=len(group)) for group in ranked]


def claims_in_words(count: int) -> str:
    return f"{count} claim{'s' * (count != 1)}"


def tally(sheets: Sequence[Findings], failures: Sequence[str] = ()) -> str:
    counted = _counted([claim for sheet in sheets for claim in sheet.claims])
    parts = len(gaps(sheets, failures))
    return f"{counted}; {parts} part{'s' * (parts > 1)} not checked" if parts else counted


def _counted(claims: Sequence[Claim]) -> str:
    if not claims:
        return "no formula with a relation sign was found"
    counts = Counter(claim.verdict for claim in claims)
    shown = (verdict for verdict in Verdict if counts[verdict] or verdict == Verdict.REFUTED)
    by_verdict = ", ".join(f"{counts[verdict]} {verdict}" for verdict in shown)
    return f"{claims_in_words(len(claims))}: {by_verdict}"


def place(claim: Claim) -> str:
    return f"{claim.file}:{f'cell {claim.cell}:' if claim.cell else ''}{claim.line}"


def line_of(claim: Claim) -> str:
    return f"{f'cell {claim.cell}, ' if claim.cell else ''}line {claim.line}"


def remarks(claim: Claim) -> list[str]:
    """The evidence for a verdict, in the order that a reader wants it."""
    lines = [claim.reason] if claim.reason else []
    if claim.counterexample and "left side is" not in claim.reason:
        lines.append(_witness(claim.counterexample))
    lines.append(on_data(claim))
    if claim.suggestion:
        lines.append(f"this is true: {' '.join(claim.suggestion.split())}")
    return [line for line in (*lines, rests_on(claim)) if line]


def on_data(claim: Claim) -> str:
    sides = "on your data the left side is {:.10g} and the right side is {:.10g}"
    return sides.format(*claim.on_data) if claim.on_data else ""


def rests_on(claim: Claim) -> str:
    return f"it rests on: {'; '.join(map(_premise, claim.premises))}" if claim.premises else ""


def _premise(ground: Ground) -> str:
    return f"{ground.text} ({f'line {ground.line}' if ground.line else 'by default'})"


def listed(column: Sequence[str]) -> str:
    return column[0] if len(column) == 1 else f"({', '.join(column)})"


def _witness(example: Counterexample) -> str:
    values = ", ".join(f"{name} = {listed(column)}" for name, column in example.data.items())
    sides = f"the left side is {example.left} and the right side is {example.right}"
    return f"with {values} {sides}" if values else sides


def as_text(
    sheets: Sequence[Findings],
    every_claim: bool = False,
    failures: Sequence[str] = (),
    explain: bool = False,
) -> str:
    """The slips, then how much was decided and how to decide more, then the rest."""
    claims = [claim for sheet in sheets for claim in sheet.claims]
    slips = [claim for claim in claims if claim.verdict == Verdict.REFUTED]
    blocks: list[Iterable[str]] = [*map(_finding, slips), _summary(claims)]
    unsettled = [claim for claim in claims if claim.verdict in UNSETTLED]
    if every_claim or len(unsettled) <= MOST_QUOTED:
        others = [c for c in claims if c.verdict != Verdict.REFUTED] if every_claim else unsettled
        blocks.append(line for claim in others for line in _finding(claim))
    else:
        blocks.append([*_by_reason(unsettled), "(--all shows every one, with a caret)"])
    noted = [sheet for sheet in sheets if sheet.notes and sheet.claims]
    brief = len(noted) > MOST_NOTED and not (every_claim or explain)
    for sheet in sheets:
        if sheet.notes and not (brief and sheet.claims):
            blocks.append([sheet.file, *(INDENT + note for note in sheet.notes)])
        blocks.append(sheet.declarations if explain else ())
    blocks.append([f"(--explain shows how each of {len(noted)} sheets was read)"] * brief)
    missed = (f"not checked: {gap}" for gap in gaps(sheets, failures))
    blocks.append([*missed, tally(sheets, failures)])
    return printable("\n\n".join(filter(None, map("\n".join, blocks))))


def _summary(claims: Sequence[Claim]) -> Iterator[str]:
    if decided := share(claims):
        yield decided
    if comments := advice(claims):
        yield "these comments could decide the most:"
    for each in comments:
        yield f"{INDENT}{place(each.first)}: derive: {each.comment}"
        yield f"{INDENT * 2}for {claims_in_words(each.count)}: {each.why}"


def on_fixes(made: Sequence[Claim], left: Sequence[tuple[Claim, str]], written: bool) -> str:
    done = "fixed" if written else "would be fixed"
    lines = [f"{place(claim)}: {done}: {claim.suggestion}" for claim in made]
    lines += (f"{place(claim)}: not fixed: {why}" for claim, why in left)
    return printable("".join(line + "\n" for line in lines) + "\n" * bool(lines))


def as_annotations(sheets: Sequence[Findings], failures: Sequence[str], strict: bool) -> str:
    """GitHub's workflow commands. It has no line for a notebook's cell, so the title names that."""
    lines = []
    for claim in (claim for sheet in sheets for claim in sheet.claims):
        if claim.verdict == Verdict.REFUTED or (strict and claim.verdict in UNSETTLED):
            title = f"derive: {claim.verdict}" + f" in {line_of(claim)}" * bool(claim.cell)
            line = None if claim.cell else claim.line
            message = "\n".join([*_quoted(claim.source, claim.caret), *remarks(claim)])
            lines.append(_annotation(message, file=claim.file, line=line, title=title))
    for gap in gaps(sheets, failures):
        file, line = place_of_gap(gap)
        lines.append(_annotation(gap, file=file, line=line, title="derive: not checked"))
    return printable("\n".join([*lines, tally(sheets, failures)]))


def _annotation(message: str, **properties: object) -> str:
    def escaped(text: object, marks: str) -> str:
        return re.sub(f"[%\r\n{marks}]", lambda mark: f"%{ord(mark[0]):02X}", str(text))

    named = (f"{name}={escaped(value, ':,')}" for name, value in properties.items() if value)
    return f"::error {','.join(named)}::{escaped(message, '')}"


def _by_reason(claims: list[Claim]) -> Iterator[str]:
    """A line for each of the commonest things said of the claims of a file or cell."""
    groups = defaultdict(list)
    for claim in claims:
        groups[claim.file, claim.cell, claim.verdict, claim.reason].append(claim)
    for first, *others in sorted(groups.values(), key=len, reverse=True)[:MOST_QUOTED]:
        lines = dict.fromkeys(str(claim.line) for claim in others if claim.line != first.line)
        also = f" (also at {', '.join(lines)})" if lines else ""
        yield f"{place(first)}: {first.verdict}: {first.reason}{also}"


def _finding(claim: Claim) -> Iterator[str]:
    said = remarks(claim)
    if claim.verdict == Verdict.REFUTED:
        yield f"{place(claim)}: {claim.verdict}"
    else:
        yield ": ".join([place(claim), claim.verdict, *said[:1]])
        said = said[1:]
    yield from (INDENT + line for line in (*_quoted(claim.source, claim.caret), *said))


def _quoted(source: str, caret: int | None) -> list[str]:
    """The source on one line, cut down around its caret if it is long."""
    before = re.sub(r"\s+", " ", source[: caret or 0]).lstrip()
    after = " ".join(source[caret or 0 :].split())
    if len(before) + len(after) > WIDEST:
        before = before if len(before) < WIDEST // 2 else "…" + before[-WIDEST // 2 :]
        room = WIDEST - len(before)
        after = after if len(after) <= room else after[:room] + "…"
    if caret is None:
        return [before + after]
    return [before + after, " " * sum(map(_width, before)) + "^"]


def _width(character: str) -> int:
    wide = unicodedata.east_asian_width(character) in "WF"
    return 0 if unicodedata.combining(character) else 1 + wide


def as_json(sheets: Sequence[Findings]) -> dict[str, Any]:
    claims = [claim for sheet in sheets for claim in sheet.claims]
    counts = Counter(claim.verdict for claim in claims)
    return {
        "claims": [claim_as_json(claim) for claim in claims],
        "notes": {sheet.file: list(sheet.notes) for sheet in sheets},
        "unchecked": gaps(sheets),
        "counts": {verdict.value: counts[verdict] for verdict in Verdict},
    }


def claim_as_json(claim: Claim) -> dict[str, Any]:
    names = ("file", "cell", "line", "source", "verdict", "reason", "caret", "suggestion")
    example = claim.counterexample
    return {name: getattr(claim, name) for name in names} | {
        "counterexample": example and {**vars(example), "data": dict(example.data)},
        "premises": [vars(ground) for ground in claim.premises],
        "on_data": claim.on_data and dict(zip(("left", "right"), claim.on_data, strict=True)),
    }
