"""From the text of a lone formula to its one term."""

from derive.calculus.claims import Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import prove, simplified
from derive.calculus.term import Index, Misfit, Power, Term, Times, Total, Transposed
from derive.calculus.walking import descend
from derive.compiler.columns import ROWS, FormulaError
from derive.compiler.regression import OwnRegression
from derive.sheet.lone.ambiguity import doubts_in
from derive.sheet.lone.clauses import Clause, Clauses, clauses_of
from derive.sheet.lone.reading import LoneReading
from derive.sheet.meaning.attempts import settled
from derive.sheet.meaning.reading import Frame, Learned, Typical, Unknown
from derive.sheet.writing import names


def meaning_of(formula: str, own: OwnRegression) -> tuple[str | None, Term]:
    """The name in `name = formula`, if there is one, and the formula's value."""
    columns = frozenset(own.model.variables)
    clauses = clauses_of(formula, columns)
    for clause in (clauses.whole, *clauses.given.values()):
        for cause, offset in doubts_in(clause.text, clause.body, columns, clauses.matrices):
            raise _refusal(clause, cause, offset)
    reading, value = _oriented(clauses, own, 0)
    for head in clauses.given.keys() - reading.used:
        unused, text = clauses.given[head].name, clauses.whole.text
        raise FormulaError(f"{unused} is given a value, but {text} has no use for it")
    for index in value.indices:
        if index.name not in ("i", "t"):
            raise FormulaError(
                f"no sum runs over {index.name}; add \\sum_{index.name}, or call each row i"
            )
    # Where books differ, the choice may cancel, as the divisor does in cov(x, y) / var(x).
    if reading.doubts and not _are_equal(value, _oriented(clauses, own, 1)[1]):
        doubt = min(reading.doubts).removesuffix(" is")
        raise FormulaError(f"books differ on {doubt}; write it out")
    return clauses.whole.name, _without_parameters(value, own)


def _oriented(clauses: Clauses, own: OwnRegression, pick: int) -> tuple[LoneReading, Term]:
    """Most books make x_i a column. Those that leave it a row write Σx_i′x_i for X′X."""
    try:
        reading, value = _read(clauses, own, pick, across=False)
    except FormulaError as refusal:
        try:
            return _read(clauses, own, pick, across=True)
        except FormulaError:
            raise refusal from None
    if not (reading.vectors and any(_is_inner_product(part) for part in descend(value))):
        return reading, value
    if not any(map(_is_inverse, descend(turned := _read(clauses, own, pick, across=True)[1]))):
        raise FormulaError("books differ on whether x_i'x_i is a number or a matrix; write X'X")
    return reading, turned


def _is_inner_product(term: Term) -> bool:
    """Of rows of the data, with no matrix and no coefficients between them."""
    if not isinstance(term, Times) or not term.scalar or term.left.scalar:
        return False
    sides = [_vectors_in(term.left), _vectors_in(term.right)]
    return all(len(side) == 1 and side[0].indices for side in sides)


def _vectors_in(term: Term) -> list[Term]:
    """The factors and the summed terms that are no numbers."""
    if isinstance(term, Times | Total | Transposed):
        return [vector for part in term.parts for vector in _vectors_in(part)]
    return [] if term.scalar else [term]


def _is_inverse(term: Term) -> bool:
    return isinstance(term, Power) and not term.scalar


def _read(
    clauses: Clauses, own: OwnRegression, pick: int, across: bool
) -> tuple[LoneReading, Term]:
    tags = (tag[0] for name in names(clauses.whole.body) for tag in name.tags)
    row = Index(next((tag for tag in tags if tag in "it" and tag not in clauses.groups), "i"), ROWS)

    def attempt(learned: Learned) -> tuple[LoneReading, Term]:
        reading = LoneReading(clauses, own, pick, learned)
        reading.across = across
        try:
            return reading, reading.term(clauses.whole.body, Frame(reading.matrices, row))
        except Unknown as unknown:
            offset = unknown.node.span[0] if unknown.node else 0
            raise _refusal(reading.clause, str(unknown), offset) from None

    try:
        return settled(attempt)
    except (Misfit, Unknown) as fault:
        raise FormulaError(f"{clauses.whole.text}: {fault}") from None
    except Typical as typical:
        raise FormulaError(f"{typical.letter} must be one of {', '.join(typical.labels)}") from None


def _refusal(clause: Clause, cause: str, offset: int) -> FormulaError:
    return FormulaError(f"{cause}\n    {clause.text}\n    {' ' * offset}^")


def _are_equal(one: Term, other: Term) -> bool:
    return one is other or (
        one.shape == other.shape and prove(Relation(one, "=", other)) is not None
    )


def _without_parameters(value: Term, own: OwnRegression) -> Term:
    """They may cancel, as in Var(β̂)/σ². Any that are left are refused when it is compiled."""
    if all(each.axes or each in own.estimates.variables for each in value.variables):
        return value
    try:
        return simplified(value)
    except OutOfReach:
        return value
