"""From a formula as written to a typed matrix expression, under one reading."""

from collections.abc import Sequence
from functools import reduce

from derive.calculus.decision import OutOfReach
from derive.formula import tree as t
from derive.formula.series import labelled
from derive.formula.tree import Node, Symbol
from derive.model.linear import opened
from derive.proof.matrix import expression as m
from derive.proof.matrix import glossary
from derive.proof.matrix.expression import ONE, Expression, Matrix, Misfit, Tier
from derive.sheet.matrix import criteria, entries, operators, wording
from derive.sheet.matrix.design import design, height, parameter, response
from derive.sheet.matrix.reading import Reading, Unsuited
from derive.sheet.matrix.signs import INDICES, RANKS, UNITY, as_cost, is_matrix
from derive.sheet.matrix.symbols import Name, letters, lone, name_of, names, substituted
from derive.sheet.matrix.topics import COVARIANCES
from derive.sheet.matrix.vocabulary import meaning, root

_HIGHEST_POWER = 8
_MOST_RAISED = 100


def translate(reading: Reading, node: Node) -> Expression:
    """Raises Restart when it has settled a size, Misfit when it cannot, and OutOfReach."""
    try:
        return _translate(reading, node)
    except (Misfit, OutOfReach) as failure:
        if isinstance(failure, Misfit):
            reading.settle(failure)
        if reading.place is None and not reading.expanding and node.span != (0, 0):
            reading.place = node
        raise


def _translate(reading: Reading, node: Node) -> Expression:
    read = reading.translate
    match node:
        case _ if _is_zero(node):
            return m.Zero((reading.size_at(node, "rows"), reading.size_at(node, "columns")))
        case t.Call() | t.Accent() if cost := as_cost(node):
            return read(cost)
        case t.Call("E", (body,), None) if _is_factor(reading, node, body):
            return read(t.Product((Symbol("E"), body)))
        case t.Number():
            return m.lift(node.value)
        case Symbol("I"):
            return _identity(reading, node)
        case Symbol(wording.PLACE, (str(index),)):
            return entries.pick(reading, index, height(reading))
        case t.Power(Symbol("S", ()) as base, exponent) if Name("S") in reading.setting.definitions:
            return _power(reading, base, opened(exponent))
        case Symbol() | t.Power() | t.Accent() if name := lone(node):
            return meaning(reading, name)
        case t.Minus(body):
            return -read(body)
        case t.Add(terms):
            return _sum(reading, terms)
        case t.Product(factors, sign):
            return _product(reading, factors, dotted=sign == "·")
        case t.Transpose(t.Product((*others, last))) if not reading.perhaps("a prime's reach"):
            return read(t.Product((*others, t.Transpose(last))))  # \mathbf{ee}' is printed as ee'
        case t.Root(Symbol() as count):
            return _root_of_count(reading, count)
        case t.Ratio(above, t.Root(Symbol() as count)):
            return read(above) * _root_of_count(reading, count) / read(count)
        case t.Ratio(above, below):
            if not (divisor := read(below)).scalar:
                reading.settle(Misfit("", divisor.rows, ONE))
                raise OutOfReach("it divides by a matrix")
            return read(above) * entries.reciprocal(divisor)
        case t.Power(base, exponent):
            return _power(reading, base, opened(exponent))
        case t.Bracket(t.Items((left, right)), "⟨"):
            return read(left).T * read(right)
        case t.Bracket(t.Items(items), "(" | "["):
            return _grid(reading, (items,))
        case t.Bracket(body, "(" | "[" | "{"):
            return read(body)
        case t.Bracket(body, "|"):
            return operators.determinant(read(body))
        case t.Transpose(body):
            return _transposed(reading, body)
        case t.Grid(rows, kind):
            grid = _grid(reading, rows)
            return operators.determinant(grid) if kind == "|" else grid
        case t.Entry(body, subscript):
            return entries.entry(reading, read(body), name_of(Symbol("", subscript)).label)
        case t.Sum():
            return entries.total(reading, node)
        case t.Call("diag", (first, *_)) if {x.label for x in names(first)} in ({"1"}, {"i"}):
            row = entries.pick(reading, "i", height(reading))
            if not (entry := read(labelled(first, "i", "1"))).scalar:
                raise OutOfReach("the entries of this diagonal are not understood")
            return m.Total(entry * row * row.T, row)
        case t.Call("tr", (Symbol("I", ()),)):
            sizes = height(reading), design(reading).columns
            return m.Count(reading.choose(("the size of I", node.span), sizes))
        case t.Call("Var" | "Cov") if operators.may_lack_hat(reading):
            return operators.estimated(reading, node)
        case t.Call():
            return operators.apply(reading, node)
        case t.Accent(t.Call("Var" | "Cov") as moment, "hat"):
            return operators.estimated(reading, moment)
        case t.Derivative(body, variables):
            return operators.derivative(reading, body, variables)
        case t.Minimum(body, _, argument, False):
            best = criteria.minimiser(reading, body)
            with reading.freed():
                return best if argument else m.At(read(body), parameter(reading), best)
    raise OutOfReach("this is beyond the algebra of matrices")


def _is_factor(reading: Reading, call: Node, body: Node) -> bool:
    """Whether the E of b'Eb, with no bracket after it, is a matrix that the sheet defines."""
    name, opening = Name("E"), reading.context.statement.text[call.span[0] : body.span[0]]
    if reading.expanding or {*opening} & {*"(["}:
        return False
    defined = name in reading.setting.definitions
    return reading.perhaps("whether E is a matrix", defined, name in reading.context.used)


def _transposed(reading: Reading, body: Node) -> Expression:
    """A prime on a number such as ȳ or RSS makes another number of it."""
    value, name = reading.translate(body), lone(body)
    fixed = name and name.label not in INDICES and name not in reading.arbitrary
    if value.scalar and name and fixed and name.letter not in "xXβb":
        raise Unsuited(f"the prime on {name} is not a transpose")
    return value.T


def _identity(reading: Reading, node: Symbol) -> Expression:
    """Whether its subscript should be k or k + 1 is taken on trust."""
    size, usage = reading.size_at(node), reading.usage
    label = name_of(node).label.split("×")[0].strip("()")
    if label in usage.row_counts[:1]:
        return m.Identity(height(reading))
    if label[:1] in ("k", "K", "p") and label[1:] in ("", "+1") and size[0].tier is Tier.OPEN:
        columns, extra = design(reading).columns, len(label[1:2])
        if meaning(reading, Name(label[0])) == m.Count(columns) - extra:
            return m.Identity(columns)
    if label and size[0].tier is Tier.OPEN:
        reading.doubt = f"the size of I_{label} is not understood"
    return m.Identity(size)


def _root_of_count(reading: Reading, count: Symbol) -> Expression:
    """√n is left as any scalar at all, which serves to prove a link that is linear in it."""
    if reading.translate(count) != m.Count(height(reading)):
        raise OutOfReach("this root is beyond the algebra of matrices")
    reading.doubt = f"√{count.name} was not worked out"
    return Matrix(f"√{count.name}")


def _is_zero(node: Node) -> bool:
    match node:
        case t.Number():
            return not node.value
        case t.Transpose(body) | t.Entry(body):
            return _is_zero(body)
    return isinstance(node, Symbol) and node.name in ("0", "O")


def _sum(reading: Reading, terms: Sequence[Node]) -> Expression:
    """Authors write y − ȳ for y − ȳι, and 1 − H for I − H."""
    values = list(map(reading.translate, terms))
    if wide := next((value for value in values if not value.scalar), None):
        for place, (term, value) in enumerate(zip(terms, values, strict=True)):
            if value.scalar and Tier.OPEN not in (wide.rows[0].tier, wide.columns[0].tier):
                if wide.columns == ONE and any(x.accent == "bar" for x in names(term)):
                    values[place] = value * m.ones(wide.rows)
                elif wide.rows == wide.columns and term == UNITY:
                    values[place] = m.Identity(wide.rows)
                elif not t.holds(t.Transpose, term):
                    raise OutOfReach("it adds a number to a matrix")
    return reduce(m.Plus, values)


def _product(reading: Reading, factors: Sequence[Node], dotted: bool) -> Expression:
    values: list[Expression] = []
    rest = list(factors)
    while rest:
        factor = rest.pop(0)
        if isinstance(factor, Symbol) and rest and (called := _call(reading, factor, rest[0])):
            values.append(called)
            rest.pop(0)
        else:
            values.append(reading.translate(factor))
    product = values[0]
    for place, value in enumerate(values[1:], 1):
        inner = dotted and product.columns == ONE != value.rows and not product.scalar
        try:
            product = (product.T if inner else product) * value
        except Misfit as misfit:
            reading.settle(misfit)
            # In X x'b the last two factors make a scalar, though X x' does not fit.
            if value.rows == ONE and (scalar := reduce(m.Times, values[place:])).scalar:
                return product * scalar
            raise
    return product


def _call(reading: Reading, function: Symbol, bracket: Node) -> Expression | None:
    """S(b) or h(x), for a function that the sheet has defined, and a few that need no defining."""
    if name_of(function) == Name("E") and isinstance(bracket, t.Power) and is_matrix(bracket.base):
        return reading.translate(t.Call("E", (bracket,)))  # E‖b − β‖²
    if not isinstance(bracket, t.Bracket) or bracket.kind not in "([":
        return None
    name, argument, setting = name_of(function), bracket.body, reading.setting
    stated = setting.definitions.get(name)
    if name.letter == "inv":
        return m.Inverse(reading.translate(argument))
    ranks = name.letter in RANKS and not (name.letter == "r" and Name("R") in reading.context.used)
    if ranks and not stated and any(map(str.isupper, letters(argument))):
        return reading.translate(t.Call("rank", (argument,)))
    if _is_data(reading, name, argument) and not (stated and stated.argument):
        return meaning(reading, name)
    if name.letter == "Est.Var":
        return operators.estimated(reading, t.Call("Var", (argument,)))
    if stated and stated.argument:
        if not setting.is_coefficient(stated.argument) and not setting.is_estimate(stated.argument):
            return reading.recall(name, substituted(stated.formula, stated.argument, argument))
        formula = substituted(stated.formula, stated.argument, Symbol(setting.coefficient.letter))
        with reading.freed():
            body = reading.recall(name, formula)
        return m.At(body, parameter(reading), reading.translate(argument))
    if setting.is_estimate(name) and isinstance(argument, t.Number):
        raise OutOfReach(f"{name} is taken at one value of its penalty")
    if not (inner := lone(argument)) or (stated and not stated.argument) or name.accent == "bar":
        return None
    if name.letter in ("RSS", "SSE", "SSR", "S", "Q") and inner.letter in "bβθw" and not stated:
        reading.guessed = True
        return glossary.squared(response(reading) - design(reading) * reading.translate(argument))
    if setting.is_estimate(name) and inner.letter in criteria.PENALTIES:
        return meaning(reading, name._replace(label=name.label or "λ"))
    raise OutOfReach(f"the function {name} is not defined")


def _is_data(reading: Reading, function: Name, argument: Node) -> bool:
    """The brackets in Ω(X) and β̂(X, y) only say that these depend on the data."""
    design, response = reading.setting.design, reading.setting.response
    if isinstance(argument, t.Items):
        given = {str(lone(item)).lower() for item in argument.items}
        return bool(function.accent) and given == {str(design).lower(), str(response).lower()}
    return function.letter in COVARIANCES and lone(argument) == design


def _power(reading: Reading, base: Node, exponent: Node) -> Expression:
    match opened(base), exponent:
        case t.Bracket(body, "‖" | "|"), t.Number("2"):
            if ONE not in (vector := reading.translate(body)).shape:
                raise OutOfReach("it takes the norm of a matrix")
            return glossary.squared(vector if vector.columns == ONE else vector.T)
        case t.Root(body), t.Number("2"):
            return reading.translate(body)
        case t.Call("se" | "sd" as spread, arguments, given), t.Number("2"):
            variance = t.Call("Var", arguments, given)
            return reading.translate(t.Accent(variance, "hat") if spread == "se" else variance)
        case t.Call("tr", (body,)), _ if reading.perhaps("a trace's reach"):  # tr (X'X)⁻¹
            return m.Trace(_power(reading, body, exponent))
        case _, t.Transpose(inner):  # x^{0\prime}
            return reading.translate(t.Power(base, inner)).T
        case _, t.Minus(t.Number("2") as twice):  # the algebra cannot factor what it inverts
            return _power(reading, t.Power(base, t.Minus(UNITY)), twice)
        case _, t.Minus(positive):
            if (value := _power(reading, base, opened(positive))).columns == ONE != value.rows:
                reading.settle(Misfit("", value.rows, ONE))
                raise OutOfReach("it takes a power of a vector")
            return m.Inverse(value)
        case _, t.Number(digits) if digits.isdigit() and 0 < int(digits) <= _HIGHEST_POWER:
            value = reading.translate(base)
            whole = value.shape == (height(reading), ONE) and not t.holds(t.Call, *reading.members)
            if digits == "2" and whole and is_matrix(base) and not t.holds(t.Sum, *reading.members):
                reading.doubt = "a vector may be squared entry by entry"
                return glossary.squared(value)
            if digits != "1" and ONE in value.shape and not value.scalar:
                raise OutOfReach("it takes a power of a vector")
            if int(digits) > 2 and value.bulk > _MOST_RAISED:
                raise OutOfReach("it is too large to work out")
            return reduce(m.Times, [value] * int(digits))
        case Symbol() as symbol, t.Ratio(t.Number("1"), t.Number("2")):
            return root(reading, name_of(symbol))
    raise OutOfReach("this power is beyond the algebra of matrices")


def _grid(reading: Reading, rows: Sequence[Sequence[Node]]) -> Expression:
    if len({len(row) for row in rows}) > 1:
        raise OutOfReach("its rows differ in length")
    if not names(*(cell for row in rows for cell in row)):
        reading.doubt = "it holds one data set's numbers"
    grid = tuple(tuple(map(reading.translate, row)) for row in rows)
    try:
        return m.Blocks(grid)
    except Misfit as misfit:
        reading.settle(misfit)
        raise Unsuited("its blocks do not line up") from None
