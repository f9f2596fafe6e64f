"""What a symbol means: the sheet's own definition, a standard meaning, or any matrix at all."""

from dataclasses import replace

from derive.calculus.decision import OutOfReach
from derive.proof.matrix import glossary
from derive.proof.matrix.expression import ONE, SCALAR, Expression, Inverse, Kind, Matrix, Shape
from derive.sheet.cues import says
from derive.sheet.matrix.coefficients import is_rival
from derive.sheet.matrix.entries import subscripted
from derive.sheet.matrix.fits import STATISTICS, spelling
from derive.sheet.matrix.reading import Reading, Restart
from derive.sheet.matrix.setting import Condition, Stated
from derive.sheet.matrix.signs import ERRORS, INDICES
from derive.sheet.matrix.standard import standard
from derive.sheet.matrix.symbols import Name, letters, lone, names
from derive.sheet.matrix.topics import CRITERION_LETTERS, criteria_marked, mentions

# What holds for any A holds for the sheet's own, and these letters are often taken up again.
_REUSED = frozenset("ABCDacvΩΣW")


def meaning(reading: Reading, name: Name) -> Expression:
    key = name, reading.free
    if key not in reading.known:
        found = _lookup(reading, name) or subscripted(reading, name, _whole)
        found = found or _arbitrary(reading, name)
        if name in reading.rooted:
            if not isinstance(found, Matrix) or found.kind not in (Kind.POSITIVE, Kind.DIAGONAL):
                raise OutOfReach(f"{name} may have no square root")
            half = replace(found, name=f"{name}^(1/2)")
            found = half * half
        reading.known[key] = found
    return reading.known[key]


def root(reading: Reading, name: Name) -> Expression:
    """The root is taken as given, and the matrix as its square."""
    if name not in reading.rooted:
        reading.rooted.add(name)
        raise Restart
    return meaning(reading, name).children[0]


def _lookup(reading: Reading, name: Name) -> Expression | None:
    setting = reading.setting
    stated = reading.context.upcoming.get(name) or setting.definitions.get(name)
    # Whether a plain estimate is still the sheet's own is for `criteria` to say.
    varied = setting.is_plain_estimate(name) or name == setting.coefficient
    varied |= reading.free and setting.is_estimate(name)
    if stated and not varied and name not in reading.expanding and _is_meant(reading, name, stated):
        try:
            return reading.recall(name, stated.formula)
        except OutOfReach:
            # What holds for any matrix holds for one whose definition is beyond us.
            if name != setting.design and (not name.letter.isupper() or standard(reading, name)):
                raise
            reading.doubt = f"the sheet's own {name} is not understood"
    # P is not a projection once the sheet has made it the weights, or a factor of Ω.
    taken = setting.kinds.get(name) is Kind.ANY or (name in setting.kinds and name.letter == "P")
    return None if taken else standard(reading, name)


def _whole(reading: Reading, name: Name) -> Expression | None:
    """What aᵢ is an entry of."""
    written = name in reading.written and name.letter.islower()
    return _lookup(reading, name) or (_arbitrary(reading, name) if written else None)


def _is_meant(reading: Reading, name: Name, stated: Stated) -> bool:
    """A letter may be used afresh later on, or go back to its standard meaning."""
    context, question, used = reading.context, f"the sheet's own {name}", names(stated.formula)
    other_fit = any(criteria_marked(x) or x.letter in CRITERION_LETTERS - {"R"} for x in used)
    if name.plain and name.letter in "rqcd" and reading.setting.coefficient in used[1:2]:
        prose = f"{context.words.paragraph} {context.words.sentence}"
        holding = says("conditional", prose) and not mentions("doubted", prose)
        return reading.perhaps(question, holding, True)  # Rβ = r need not be true
    near = stated.place.paragraph == context.statement.paragraph
    over = stated.supposed and not near and any(map(reading.setting.is_estimate, used))
    if over and name.letter in "rqcd":  # "if Rβ̂ = r" was only one case
        return reading.perhaps(question, False, True)
    if name.plain and name.letter in ERRORS | {*"rqc"} and not other_fit:
        return reading.perhaps(question)  # e may be the usual residual again
    if stated.argument and spelling(name) in STATISTICS and not reading.free:
        return reading.perhaps(question)  # with no argument, RSS is usually the least RSS(β)
    if near:
        return True
    if name.accent == "tilde" and is_rival(reading) and not stated.place.covers(context.statement):
        return reading.perhaps(question, False, True)
    estimate = reading.setting.is_estimate(name) and name.accent != "tilde"
    fitted = other_fit and (name.letter in "HPM" or spelling(name) in STATISTICS)
    reverts = estimate or fitted or name.letter in {*ERRORS, *"yYzΩΣW"}
    if (reverts or name == lone(reading.members[0])) and not context.keeps(stated):
        lapsed = fitted and letters(stated.formula) & CRITERION_LETTERS
        return reading.perhaps(question, not lapsed, True)
    reused = name.letter in _REUSED and name in reading.written
    distant = name in reading.written and not stated.place.covers(context.statement)
    return not reading.perhaps(question, reused, reverts or distant)


def _arbitrary(reading: Reading, name: Name) -> Expression:
    setting = reading.setting
    if len(name.letter) > 1 or name.accent == "bar" or set(name.label) & INDICES:
        raise OutOfReach(f"the sheet gives {name} no meaning that is understood")
    solved = name in setting.conditions
    if solved and reading.perhaps(f"the meaning of {name}", name in reading.written):
        solved = False
    shaped = setting.kinds.get(name)
    if not solved and (not shaped or (name in reading.written and shaped is not Kind.POSITIVE)):
        reading.arbitrary.add(name)
    matrix = Matrix(str(name), *_form(reading, name))
    # Sizes that have had to become 1 make things commute, and so prove too much.
    thin = name.letter in "ABC" and ONE in matrix.shape and setting.design not in reading.written
    whole = name in reading.wording.vectors or (
        name.letter.isupper() and name in setting.definitions
    )
    if (matrix.scalar and whole) or (thin and not setting.current):
        reading.excused = f"the shape of {name}"
    if not solved or name in reading.expanding:
        return matrix
    with reading.expansion(name):
        reading.shown[str(name)] = _solved(reading, matrix, setting.conditions[name])
    return reading.shown[str(name)]


def _form(reading: Reading, name: Name) -> tuple[Shape, Kind]:
    """Capitals are matrices, and small letters vectors or scalars, of whatever size fits."""
    rows, columns = (reading.size(f"{name} {side}") for side in ("rows", "columns"))
    context = reading.context
    if not name.letter.isupper():
        vector = name.letter in "βθxyzuv" or name.accent or name in reading.wording.vectors
        vector = vector or (name.letter in "rq" and Name("R") in context.used)
        scalar = reading.perhaps(f"the shape of {name}", not vector)
        return SCALAR if scalar else (rows, ONE), Kind.ANY
    kind = reading.setting.kinds.get(name)
    if kind is None and name not in reading.setting.conditions:
        said = mentions("symmetric", context.words.scene + context.words.sentence)
        said |= "symmetric throughout" in context.topics or name.letter in "ΣΩVW"
        if reading.perhaps("symmetry", said, True):
            kind = Kind.SYMMETRIC
        elif reading.perhaps("invertibility", "invertible" in context.topics):
            return (rows, rows), Kind.ANY
    square = kind not in (None, Kind.ORTHONORMAL)
    return (rows, rows if square else columns), kind or Kind.ANY


def _solved(reading: Reading, matrix: Matrix, condition: Condition) -> Expression:
    """Every C with CX = V is V(X'X)⁻¹X' + FM, for some F."""

    def turned(expression: Expression) -> Expression:
        return expression if condition.leads else expression.T

    known = turned(reading.translate(condition.known))
    solved = turned(matrix) * glossary.annihilator(known)
    if names(condition.value):
        value = turned(reading.translate(condition.value))
        solved += value * Inverse(glossary.squared(known)) * known.T
    return turned(solved)
