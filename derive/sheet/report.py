"""Findings as text for the terminal, and as JSON for programs."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from derive.proof.decision import Counterexample, Verdict
from derive.sheet.claim import Claim, Findings, Ground

WIDEST = 160
MOST_QUOTED = 12
INDENT = "    "
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def tally(sheets: Sequence[Findings], failures: Sequence[str] = ()) -> str:
    counted = _counted([claim for sheet in sheets for claim in sheet.claims])
    gaps = len(failures) + sum(len(sheet.unchecked) for sheet in sheets)
    return f"{counted}; {gaps} part{'s' * (gaps > 1)} not checked" if gaps else counted


def _counted(claims: Sequence[Claim]) -> str:
    if not claims:
        return "no formula with a relation sign was found"
    counts = Counter(claim.verdict for claim in claims)
    shown = (verdict for verdict in Verdict if counts[verdict] or verdict == Verdict.REFUTED)
    by_verdict = ", ".join(f"{counts[verdict]} {verdict}" for verdict in shown)
    return f"{len(claims)} claim{'s' * (len(claims) > 1)}: {by_verdict}"


def place(claim: Claim) -> str:
    return f"{claim.file}:{f'cell {claim.cell}:' if claim.cell else ''}{claim.line}"


def remarks(claim: Claim) -> list[str]:
    """The evidence for a verdict, in the order that a reader wants it."""
    lines = [claim.reason] if claim.reason else []
    if claim.counterexample and "left side is" not in claim.reason:
        lines.append(_witness(claim.counterexample))
    if claim.on_data:
        left, right = claim.on_data
        lines.append(
            f"on your data the left side is {left:.10g} and the right side is {right:.10g}"
        )
    if claim.suggestion:
        lines.append(f"this is true: {' '.join(claim.suggestion.split())}")
    if claim.premises:
        lines.append(f"it rests on: {'; '.join(map(_premise, claim.premises))}")
    return lines


def _premise(ground: Ground) -> str:
    return f"{ground.text} ({f'line {ground.line}' if ground.line else 'by default'})"


def _witness(example: Counterexample) -> str:
    values = ", ".join(
        f"{name} = {column[0] if len(column) == 1 else '(' + ', '.join(column) + ')'}"
        for name, column in example.data.items()
    )
    sides = f"the left side is {example.left} and the right side is {example.right}"
    return f"with {values} {sides}" if values else sides


def as_text(
    sheets: Sequence[Findings],
    every_claim: bool = False,
    failures: Sequence[str] = (),
    explain: bool = False,
) -> str:
    """The refutations come last, where a terminal leaves them in view."""
    claims = [claim for sheet in sheets for claim in sheet.claims]
    lines = []
    for sheet in sheets:
        if sheet.notes:
            lines += [sheet.file, *(INDENT + note for note in sheet.notes), ""]
        if explain and sheet.declarations:
            lines += [*sheet.declarations, ""]
    unsettled = [c for c in claims if c.verdict in (Verdict.TESTED, Verdict.SKIPPED)]
    refuted = [claim for claim in claims if claim.verdict == Verdict.REFUTED]
    if not every_claim and len(unsettled) > MOST_QUOTED:
        lines += [*_by_reason(unsettled), "(--all shows each of these, with a caret)", ""]
        unsettled = []
    for claim in claims if every_claim else unsettled + refuted:
        lines += _finding(claim)
    if lines and lines[-1]:
        lines.append("")
    gaps = [*failures, *(gap for sheet in sheets for gap in sheet.unchecked)]
    lines += (f"not checked: {gap}" for gap in gaps)
    return _CONTROL.sub("?", "\n".join([*lines, tally(sheets, failures)]))


def _by_reason(claims: list[Claim]) -> Iterator[str]:
    """One line for all the claims of a file or cell that have the same thing said of them."""
    groups = defaultdict(list)
    for claim in claims:
        groups[claim.file, claim.cell, claim.verdict, claim.reason].append(claim)
    for first, *others in groups.values():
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
    if claim.verdict == Verdict.REFUTED:
        yield ""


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
        "claims": [_claim_as_json(claim) for claim in claims],
        "notes": {sheet.file: list(sheet.notes) for sheet in sheets},
        "unchecked": [gap for sheet in sheets for gap in sheet.unchecked],
        "counts": {verdict.value: counts[verdict] for verdict in Verdict},
    }


def _claim_as_json(claim: Claim) -> dict[str, Any]:
    names = ("file", "cell", "line", "source", "verdict", "reason", "caret", "suggestion")
    example = claim.counterexample
    return {name: getattr(claim, name) for name in names} | {
        "counterexample": example and {**vars(example), "data": dict(example.data)},
        "premises": [vars(ground) for ground in claim.premises],
        "on_data": claim.on_data and dict(zip(("left", "right"), claim.on_data, strict=True)),
    }
