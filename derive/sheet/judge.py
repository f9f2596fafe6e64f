"""From a sheet's statements to a verdict on each of its links."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive.calculus.work import own_account
from derive.formula import tree as t
from derive.formula.latex import to_latex
from derive.formula.plain import to_plain
from derive.formula.reader import ReadError, read
from derive.model.notation import Notation
from derive.sheet.claim import Claim, Findings
from derive.sheet.deciding import OUT_OF_BUDGET, Decider
from derive.sheet.declarations import Declaration, Trait
from derive.sheet.declare.comments import models_given
from derive.sheet.declare.outline import outline_of
from derive.sheet.ruling import Edit, Ruling, edited
from derive.sheet.statement import Statement
from derive.sheet.writing import tidied

RESERVE = 2_500_000


def judge(
    statements: Sequence[Statement],
    *,
    model: str | None = None,
    notation: Notation | None = None,
    data: Path | None = None,
    effort: int = 1,
) -> Findings:
    """`effort` multiplies the prover's budget of work, which is set for sheets from anybody."""
    given = [*(models_given(model) if model else ()), *(_declared_by(notation) if notation else ())]
    statements = [replace(statement, chain=tidied(statement.chain)) for statement in statements]
    outline = outline_of(statements, given)
    settled = {notation.count.name: int(not notation.count_includes_intercept)} if notation else {}
    decider = Decider(outline, settled, effort)
    with own_account(RESERVE * effort):
        rulings = decider.rulings()
    values: dict[tuple[int, int], tuple[float, float]] = {}
    notes = decider.notes()
    if data is not None:
        from derive.sheet.on_data import on_data

        values, data_notes = on_data(decider.meanings, data, bool(model))
        notes += data_notes
    claims = [
        replace(_claim(statements[index], place, ruling), on_data=values.get((index, place)))
        for (index, place), ruling in sorted(rulings.items())
    ]
    file = statements[0].place(0).file if statements else ""
    late = sum(claim.reason == OUT_OF_BUDGET for claim in claims)
    unchecked = (*outline.faults, *[f"{file}: {late} of its claims: {OUT_OF_BUDGET}"] * bool(late))
    declarations = (
        f"{declared.place.file}:{declared.place.line}: derive: {declared.what}"
        for declared in sorted((*outline.declared, *decider.memory.admitted), key=lambda d: d.start)
        if declared.place and declared.end > declared.start
    )
    return Findings(file, notes, tuple(claims), unchecked, tuple(dict.fromkeys(declarations)))


def _declared_by(notation: Notation) -> Iterator[Declaration]:
    yield Trait("residual_squares", (notation.residual_sum,))
    if notation.explained_sum:
        yield Trait("explained_squares", (notation.explained_sum,))
    yield Trait("deviations" if notation.deviations else "raw", (t.Symbol("x"), t.Symbol("y")))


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
        ruling.premises,
        sole_repair=ruling.sole_repair,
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
