r"""`E(RSS) = \result{\sigma}`: the engine works the left side out, in terms of the listed symbols.

The calculus gives the normal form of the left side and of each symbol, in raw sums and moments.
Each symbol then takes the place of one of those, as S_xx does of Σx². The line that comes out is
judged like any other.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import sympy
from sympy import Expr

from derive.calculus import term as t
from derive.calculus.claims import Relation
from derive.calculus.decision import OutOfReach
from derive.calculus.prover import simplified
from derive.calculus.walking import placed
from derive.formula.latex import to_latex
from derive.formula.tree import Add, Chain, Node, Symbol
from derive.handout.topics.judging import is_marked_given, topic_settings
from derive.handout.topics.markup import LessonError
from derive.sheet.declarations import Assumption, Declared, Definition
from derive.sheet.declare.outline import outline_of
from derive.sheet.meaning.claims import meaning_of
from derive.sheet.meaning.reading import Frame, Layer, Link
from derive.sheet.meaning.scope import Scope
from derive.sheet.statement import Statement
from derive.sheet.writing import head_of, listed, tidied

Settings = Callable[[str, str], Iterator[list[Statement]]]

_ASKED = re.compile(r"\\result\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_STAND_IN = Symbol("result")


def with_results(source: str, file: str, settings: Settings = topic_settings) -> str:
    if not (asked := _ASKED.findall(source)):
        return source
    marked = _ASKED.sub(lambda found: rf"(\mathrm{{result}}, {found[1] or 'n'})", source)
    answers = [
        _answer(statement, terms, scope)
        for statements in settings(marked, file)
        for statement, scope in _in_scope(statements)
        for first, *terms in map(listed, statement.chain.members[1:])
        if first == _STAND_IN
    ]
    if len(answers) != len(asked):
        raise LessonError(f"{file}: a \\result must stand alone on the right of an equation")
    return _ASKED.sub(lambda _: answers.pop(0), source)


def _in_scope(statements: list[Statement]) -> Iterator[tuple[Statement, Scope]]:
    statements = [replace(each, chain=tidied(each.chain)) for each in statements]
    outline, scope, end = outline_of(statements), Scope(), len(statements)
    for at, (statement, line) in enumerate(zip(statements, outline.lines, strict=True)):
        scope = scope.reaching(at, line, [each for each in outline.declared if each.start == at])
        if is_marked_given(statement) and not line.roles.get(0):
            left, right = sides = line.chain.members[:2]
            stated = Assumption(Chain(sides, line.chain.relations[:1]))
            what = Definition(left, right) if head_of(left) else stated
            scope = scope.admitting(Declared(what, line.place, at, end, end))
        yield statement, scope


def _answer(statement: Statement, symbols: Sequence[Node], scope: Scope) -> str:
    left, place = statement.chain.members[0], statement.place(0)
    refusal = f"{place.file}:{place.line}: {to_latex(left)} could not be worked out"
    meaning = meaning_of(Link(left, "=", Add(tuple(symbols))), scope, {}, Layer.USUAL)
    if not isinstance(meaning.claim, Relation) or not meaning.claim.left.scalar:
        raise LessonError(f"{refusal}: {meaning.fault or 'it is a matrix'}")
    terms = [meaning.claim.left, *(meaning.reading.term(symbol, Frame()) for symbol in symbols)]
    premises = tuple(meaning.premises)
    atoms: dict[object, Expr] = {}
    try:
        result, *values = (_in_sympy(simplified(each, premises), atoms) for each in terms)
    except OutOfReach as limit:
        raise LessonError(f"{refusal}: {limit}") from None

    # SymPy prints in the order of the names, and so in the order of the list.
    names = {sympy.Symbol(f"v{at:02}"): to_latex(symbol) for at, symbol in enumerate(symbols)}
    counts = {atom: term.axis.name for term, atom in atoms.items() if isinstance(term, t.Count)}
    raw = set(atoms.values()) - set(counts)
    result = _eliminated(result, [v - name for v, name in zip(values, names, strict=True)], raw)
    if result.free_symbols & raw:
        raise LessonError(f"{refusal} in terms of {', '.join(names.values())} alone")
    return str(sympy.latex(min(_forms(result), key=sympy.count_ops), symbol_names=names | counts))


def _in_sympy(term: t.Term, atoms: dict[object, Expr]) -> Expr:
    key: object = term
    match term:
        case t.Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case t.Plus(parts):
            return sum(_in_sympy(part, atoms) for part in parts)
        case t.Times(left, right):
            return math.prod(_in_sympy(part, atoms) for part in (left, right))
        case t.Power(base, t.Number(power)) if power.denominator == 1:
            return _in_sympy(base, atoms) ** int(power)
        case t.Total(_, body, None, None) | t.Expectation(body, (), None) if len(body.indices) < 2:
            # One sum or moment, whatever its index is called and however its factors are ordered.
            renamed = placed(body, {index: t.Index("·", index.axis) for index in body.indices})
            key = type(term), _in_sympy(renamed, atoms)
    return atoms.setdefault(key, sympy.Symbol(f"a{len(atoms):02}"))


def _eliminated(result: Expr, zeros: list[Expr], raw: set[Expr]) -> Expr:
    """Each zero is solved for the raw quantity that has the simplest multiplier in it."""
    while zeros:
        zero = sympy.numer(sympy.cancel(zeros.pop(0)))
        linear = [atom for atom in sympy.ordered(raw) if sympy.degree(zero, atom) == 1]
        if linear:
            atom = min(linear, key=lambda atom: sympy.count_ops(zero.diff(atom)))
            value = {atom: -zero.subs(atom, 0) / zero.diff(atom)}
            result, *zeros = (each.xreplace(value) for each in (result, *zeros))
    return sympy.cancel(result)


def _forms(result: Expr) -> Iterator[Expr]:
    above, below = sympy.fraction(result)
    yield from (sympy.factor(result), sympy.expand(result))
    yield sympy.factor(-above) / sympy.expand(-below)
