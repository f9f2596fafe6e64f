"""From a sheet's statements to a verdict on each of its links."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive.calculus.decision import Decision, Verdict
from derive.formula import tree as t
from derive.formula.latex import to_latex
from derive.formula.plain import to_plain
from derive.formula.reader import ReadError, read
from derive.model.notation import Notation
from derive.model.specification import read_model
from derive.sheet.claim import Claim, Findings
from derive.sheet.matrix.signs import has_matrices
from derive.sheet.ruling import Edit, Key, Ruling, edited
from derive.sheet.scalar.judge import rule_on_scalars
from derive.sheet.scalar.premises.opening import opening
from derive.sheet.scalar.trials import OUT_OF_TIME
from derive.sheet.scalar.usage import Usage, tidied
from derive.sheet.statement import Statement

IGNORED = Ruling(Decision(Verdict.GIVEN, "marked derive: ignore"))


def judge(
    statements: Sequence[Statement],
    *,
    model: str | None = None,
    notation: Notation | None = None,
    data: Path | None = None,
    effort: int = 1,
) -> Findings:
    """`effort` multiplies the prover's budget of work, which is set for sheets from anybody."""
    stated = None if model is None else read_model(model)
    rulings: dict[Key, Ruling] = {}
    matrix_notes: tuple[str, ...] = ()
    statements = [
        replace(
            s,
            chain=tidied(s.chain),
            before=_bare(s.before),
            after=_bare(s.after),
            preface=_bare(s.preface),
        )
        for s in statements
    ]
    if has_matrices(statements):
        from derive.sheet.matrix.judge import rule_on_matrices

        rulings, matrix_notes = rule_on_matrices(statements, stated, notation)
    # What could not be read as matrices, and shows no sign of them, may yet be proved as scalars.
    unsure = {
        (index, place)
        for (index, place), ruling in rulings.items()
        if ruling.decision.verdict is Verdict.SKIPPED and ruling.caret is not None
        if not _shows_matrices(statements[index])
    }
    start = opening(Usage(statements), stated, notation)
    scalars = rule_on_scalars(start, rulings.keys() - unsure, effort)
    for key in unsure:
        if key in scalars.links and scalars.links[key].decision.verdict is Verdict.PROVED:
            del rulings[key]
    values: dict[Key, tuple[float, float]] = {}
    data_notes: tuple[str, ...] = ()
    if data is not None:
        from derive.sheet.on_data import on_data

        values, data_notes = on_data(scalars.decided, data, stated)
    claims = []
    for index, statement in enumerate(statements):
        for place in range(len(statement.chain.relations)):
            key = index, place
            ruling = IGNORED if statement.ignored else rulings.get(key) or scalars.links[key]
            claims.append(replace(_claim(statement, place, ruling), on_data=values.get(key)))
    file = statements[0].place(0).file if statements else ""
    late = [claim for claim in claims if claim.reason == OUT_OF_TIME]
    unchecked = tuple(f"{c.file}: {len(late)} of its claims: {OUT_OF_TIME}" for c in late[:1])
    return Findings(file, (*scalars.notes, *matrix_notes, *data_notes), tuple(claims), unchecked)


def _bare(prose: str) -> str:
    return re.sub("⟦(.*?)⟧", lambda found: "\u2060".join(found[1].split()), prose)


def _shows_matrices(statement: Statement) -> bool:
    for part in t.walk(statement.chain):
        match part:
            case (
                t.Transpose() | t.Grid() | t.Symbol(bold=True) | t.Call("tr") | t.Bracket(kind="‖")
            ):
                return True
    return False


def _claim(statement: Statement, place: int, ruling: Ruling) -> Claim:
    chain, decision = statement.chain, ruling.decision
    link = t.Chain(chain.members[place : place + 2], chain.relations[place : place + 1])
    start, end = statement.extent(place)
    source, where = statement.text[start:end], statement.place(link.relations[0].span[0])
    caret = (
        ruling.caret - start if ruling.caret is not None and start <= ruling.caret <= end else None
    )
    edit = ruling.repair
    suggestion = _suggestion(link, source, start, edit, statement.latex) if edit else None
    return Claim(
        where.file,
        where.cell,
        where.line,
        source,
        decision.verdict,
        decision.reason,
        link,
        caret,
        suggestion,
        decision.counterexample,
    )


def _suggestion(link: t.Chain, source: str, start: int, edit: Edit, latex: bool) -> str:
    """The author's own text with the edit made in it, if that reads back as what was proved."""
    printed = to_latex if latex else to_plain
    mended = edited(link, edit)
    before, after = source[: edit.old.span[0] - start], source[edit.old.span[1] - start :]
    new = printed(edit.new)
    if isinstance(edit.new, t.Minus) and before.rstrip().endswith("+"):
        before, new = before.rstrip()[:-1], "- " + printed(edit.new.body)
    elif isinstance(edit.old, t.Minus) and not before.rstrip().endswith(("=", "{", "(")) and before:
        new = "+ " + new
    elif latex and source.startswith("{", len(before)) and source.removesuffix(after).endswith("}"):
        new = f"{{{new}}}"  # the braces may hold a command's argument
    words = frozenset(part.name for part in t.walk(link) if isinstance(part, t.Symbol))
    for text in (before + new + after, f"{before}{{{new}}}{after}"):
        with suppress(ReadError):
            if tidied(read(text, words)) == mended:
                return " ".join(text.split())
    return printed(mended)
