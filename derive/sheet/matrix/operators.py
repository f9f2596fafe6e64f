"""Expectations, variances, derivatives and the other operators, as matrix expressions."""

from collections.abc import Callable, Sequence

from derive.calculus.decision import OutOfReach
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.model.linear import opened
from derive.proof.matrix import expression as m
from derive.proof.matrix.expression import ONE, UNIT, Expression, Kind, Matrix, Misfit
from derive.sheet.matrix.criteria import SIGMA, covariance, fit
from derive.sheet.matrix.design import argument, design, parameter, part_of, response
from derive.sheet.matrix.reading import Reading, Unsuited
from derive.sheet.matrix.signs import INDICES
from derive.sheet.matrix.standard import NEW_ERROR
from derive.sheet.matrix.symbols import Name, letters, lone, names
from derive.sheet.matrix.vocabulary import meaning


def apply(reading: Reading, call: t.Call) -> Expression:
    if call.name not in _OPERATORS or len(call.arguments) > 1 + (call.name == "Cov"):
        raise OutOfReach(f"{call.name} is beyond the algebra of matrices")
    return _OPERATORS[call.name](reading, call, *map(reading.translate, call.arguments))


def _expectation(reading: Reading, call: t.Call, body: Expression) -> Expression:
    """Over the errors with the regressors held fixed, or over a random vector in a general rule."""
    y, given = response(reading), [call.given] if call.given else []
    if t.holds(t.Chain, *given) or letters(*given) & {*"yYε"}:
        raise OutOfReach("it is conditional on more than the regressors")
    if y.columns != ONE:
        raise OutOfReach("the moments of several responses are not worked out")
    rows = any(x.letter in "xXzZ" and x.label in INDICES for x in names(*call.arguments))
    if rows and not given and not t.holds(t.Sum, call):
        raise OutOfReach("it is a population moment of the regressors")
    if not {y, NEW_ERROR} & body.free:
        random = {x.letter for x in reading.arbitrary if x.plain} & {*"xyzvXYZ"}
        vectors = [x for x in body.free if x.name in random]
        if len(vectors) == 1 and not given:
            z = vectors[0]
            m.require_alike(z.shape, (z.rows, ONE), "a {} matrix is not a {} vector")
            spread = Matrix(f"Var({z.name})", (z.rows, z.rows), Kind.POSITIVE)
            reading.doubt = f"the sheet may assume something of {z.name}"
            return m.Expectation(body, z, Matrix(f"E({z.name})", z.shape), spread)
        if reading.arbitrary or not (given or parameter(reading) in body.free):
            raise OutOfReach("it does not say what is random")
    instruments = "instruments" in reading.topics and any(x.name in "ZW" for x in body.free)
    if instruments or reading.nearby & {"instruments", "endogenous"} or reading.setting.endogenous:
        raise OutOfReach("the regressors cannot be held fixed here")
    if reading.setting.unread:
        reading.excused = "a model that is not understood"
    if any(name.accent == "hat" for name in reading.arbitrary):
        raise OutOfReach("it holds an estimate that the sheet does not define")
    if NEW_ERROR in body.free:
        body = m.Expectation(body, NEW_ERROR, m.lift(0), SIGMA * SIGMA)
    return m.Expectation(body, y, design(reading) * parameter(reading), covariance(reading))


def _covariance(reading: Reading, call: t.Call, *sides: Expression) -> Expression:
    for side in sides:
        if side.columns != ONE:
            reading.settle(Misfit("", side.columns, ONE))
            raise OutOfReach("it takes the variance of a matrix")
    centred = [side - _expectation(reading, call, side) for side in sides]
    return _expectation(reading, call, centred[0] * centred[-1].T)


def estimated(reading: Reading, moment: t.Call) -> Expression:
    """A variance with an estimate in the place of σ². Robust estimates wear the same hat."""
    reading.guessed = True
    scale = (_estimates_written(reading) or [Name("s²")])[0]
    return m.At(apply(reading, moment), SIGMA, m.lift(1)) * meaning(reading, scale)


def may_lack_hat(reading: Reading) -> bool:
    """Var(b) = s²(X'X)⁻¹ is often written for the estimated variance."""
    return reading.perhaps("whether Var is estimated", False, _estimates_written(reading))


def _estimates_written(reading: Reading) -> list[Name]:
    written = {name.letter + name.accent for name in reading.written}
    estimates = Name("s²"), Name("σ²", accent="hat"), Name("MSE")
    return [x for x in estimates if x.letter.rstrip("²") + x.accent in written]


def _bias(reading: Reading, call: t.Call, body: Expression) -> Expression:
    if body.shape != parameter(reading).shape:
        raise OutOfReach("it does not say what is estimated")
    return _expectation(reading, call, body) - parameter(reading)


def _rank(reading: Reading, _: t.Call, body: Expression) -> Expression:
    """The design has full column rank, and so X', X'X and XX' have that rank too."""
    x = design(reading)
    return m.Count(x.columns) if body in (x, x.T, x.T * x, x * x.T) else m.Rank(body)


def determinant(body: Expression) -> Expression:
    if body.shape != ((UNIT, UNIT), (UNIT, UNIT)):
        raise Unsuited("only a 2×2 determinant is worked out")
    (a, b), (c, d) = ([part_of(part_of(body, i).T, j) for j in (0, 1)] for i in (0, 1))
    return a * d - b * c


_OPERATORS: dict[str, Callable[..., Expression]] = {
    "E": _expectation,
    "Var": _covariance,
    "Cov": _covariance,
    "Bias": _bias,
    "tr": lambda reading, call, body: m.Trace(body),
    "det": lambda reading, call, body: determinant(body),
    "rank": _rank,
}


def derivative(reading: Reading, body: Node, variables: Sequence[Node]) -> Expression:
    """In free coefficients; and then at the solution, unless the link is an identity in them."""
    coefficients = parameter(reading)
    with reading.freed():
        value = reading.translate(body)
        for node in map(opened, variables or [Symbol(reading.setting.coefficient.letter)]):
            node = node.body if isinstance(node, t.Transpose) else node
            value = _differentiated(reading, value, reading.translate(node))
            reading.arbitrary -= {lone(node)}
    if reading.free or coefficients not in value.free:
        return value
    variable = reading.context.variable
    point = argument(reading, variable) if variable else fit(reading).estimate
    return m.At(value, coefficients, point)


def _differentiated(reading: Reading, value: Expression, variable: Expression) -> Expression:
    match variable:
        case m.Times(picked, Matrix() as whole) if whole in value.free and not picked.scalar:
            direction = picked.T * m.Identity(picked.rows)
            if variable.scalar:
                return m.Slope(value, whole, whole, direction)
        case Matrix() if variable in value.free or not reading.arbitrary:
            value = value.T if value.rows == ONE else value
            if value.columns == ONE and (variable.columns == ONE or value.scalar):
                layout = "a gradient's layout" if value.scalar else "a Jacobian's layout"
                slope = m.gradient(value, variable)
                return slope.T if reading.perhaps(layout, variable.columns == ONE, True) else slope
    raise OutOfReach("this derivative is beyond the algebra of matrices")
