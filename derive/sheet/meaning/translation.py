"""From a formula's tree to its term."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import takewhile

from derive.calculus import matrices as m
from derive.calculus.term import (
    HALF,
    SCALAR,
    SINGLE,
    ZERO,
    Determinant,
    Function,
    Misfit,
    Number,
    Power,
    Size,
    Term,
    lift,
    require_alike,
)
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.series import folded
from derive.formula.tree import Node, Symbol
from derive.sheet.declare.models import GREEK
from derive.sheet.meaning import (
    definitions,
    glossary,
    likelihoods,
    means,
    modelled,
    names,
    operators,
    optima,
    randomness,
    roles,
    strangers,
)
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.grids import grid
from derive.sheet.meaning.indices import resolved, subscripted
from derive.sheet.meaning.reading import Frame, Layer, Option, Reading, Sureness, Unknown, Variant
from derive.sheet.meaning.refits import refit
from derive.sheet.meaning.series import autocovariance
from derive.sheet.meaning.subjects import Candidate, spoken_of, stated_models, subjects_of
from derive.sheet.meaning.sums import total
from derive.sheet.writing import (
    TWO,
    Name,
    is_counter,
    is_marked_new,
    listed,
    name_of,
    opened,
    symbols,
)

LONGEST_NUMBER = 400
FUNCTIONS = frozenset("fgFGΦφΛψ")
"""Before a bracket these are functions. Other letters are only where the bracket has no sum."""
RISKS = ("MSE", "EQM", "ECM")
"""The mean squared error of an estimator."""
OBJECTIVES = ("Q", "S", "J", "L", "E")


class Translation(Reading):
    numbers: Mapping[int, Fraction] = {}
    """Other values for some of the numbers, by the identity of their nodes."""

    opaque = False
    """Whether it has met a function of vectors that nothing defines."""

    @cached_property
    def subjects(self) -> list[tuple[Candidate, Option]]:
        return self.scope.recalled(subjects_of, self.link)

    @cached_property
    def fit(self) -> Fit:
        return Fit(self, *self.choose("model", *self.subjects))

    @cached_property
    def likeliest(self) -> Fit:
        return Fit(self, *self.subjects[0][0]) if self.picks.get("model") else self.fit

    @cached_property
    def _is_general(self) -> bool:
        return self.choose("general", *randomness.generality(self, self.likeliest))

    @cached_property
    def side_fits(self) -> list[Fit]:
        stated = stated_models(self.scope)
        return [Fit(self, model, declared) for model, declared in stated if model != self.fit.model]

    def varies(self, name: Name, frame: Frame) -> bool:
        return randomness.varies(self, self.fit, name, frame)

    def truth(self, response: Name) -> Fit | None:
        return randomness.truth(self, [self.fit, *self.side_fits], response)

    def columns_counted(self, side: Node) -> Size | None:
        counts = any(symbol.name in "kKp" for symbol in symbols(side))
        counts |= isinstance(side, Symbol) and strangers.is_width(self, side)
        modelled = any(
            name.letter == "X" or name.accents for name in spoken_of(self.link, self.scope)
        )
        if (
            counts
            and not self.general
            and (self.fit.declared or modelled)
            and not self.fit.effects[1:]
        ):
            return self.fit.design.columns
        return (
            self.fit.design.columns
            if counts and self.fit.declared and not any(s.subscript for s in symbols(side))
            else None
        )

    def term(self, node: Node, frame: Frame) -> Term:
        match node:
            case t.Number(text):
                if len(text) > LONGEST_NUMBER or (
                    "e" in text.lower() and len(text.lower().partition("e")[2]) > 4
                ):
                    raise Unknown("this number is too long", node)
                return lift(self.numbers.get(id(node), node.value))
            case Symbol():
                return self._symbol(node, frame)
            case t.Add() if (
                t.holds(t.Dots, *(opened(n) for n in node.terms))
                and (short := folded(node)) != node
            ):
                return self.term(short, frame)
            case t.Add(terms):
                parts = [self.term(part, frame) for part in terms]
                return m.added(part for part in parts if not is_zero(part))
            case t.Minus(body):
                return -self.term(body, frame)
            case t.Product():
                return self._product(node, frame)
            case t.Ratio(above, below):
                divisor = self.term(below, frame)
                require_alike(divisor.shape, SCALAR, "nothing can be divided by a {} matrix")
                return self.term(above, frame) / divisor
            case t.Power(Symbol("e", (), (), "", False), exponent) if not isinstance(
                exponent, t.Number
            ):
                return Function("exp", (self.term(exponent, frame),))
            case t.Power(base, exponent):
                value = self.term(
                    base,
                    replace(frame, squared=base)
                    if exponent == TWO and isinstance(base, Symbol)
                    else frame,
                )
                return raised(value, self.term(exponent, frame))
            case t.Root(body):
                return self.term(body, frame) ** HALF
            case t.Bracket(body, "|" | "‖"):
                return _size_of(self.term(body, frame), node.kind)
            case t.Bracket(t.Items(items), "(" | "[") if self.matrices:
                row = grid(self, (items,), frame)
                return self.either("a list is", row, row.T)
            case t.Bracket(t.Items((first, second)), "⟨"):
                return self.term(first, frame).T * self.term(second, frame)
            case t.Minimum(argument=True):
                return operators.optimum(self, node, frame)
            case t.Bracket(t.Chain() as condition, "["):
                return operators.event(self, condition, frame)
            case t.Bracket(body, "(" | "[" | "{") | t.Minimum(body, _, False):
                return self.term(body, frame)
            case t.Transpose(body):
                value = self.term(body, frame)
                own = [*symbols(body)]
                if value.scalar and len(own) == 1 and not _is_one_outcome(own[0]):
                    raise Unknown(f"{name_of(own[0])} is transposed, and so no number", node)
                return value.T
            case t.Entry(body, subscript):
                whole = self.term(body, replace(frame, stacked=True))
                tags = resolved(Symbol("", subscript), frame).tags
                return subscripted(self, whole, tags, frame, self.fit.first)
            case t.Grid(rows, kind):
                value = grid(self, rows, frame)
                return Determinant(value) if kind == "|" else value
            case t.Sum() | t.Prod():
                return total(self, self.fit, node, frame)
            case t.Call() | t.Accent():
                return operators.applied(self, self.fit, node, frame)
            case t.Derivative():
                return self._derivative(node, frame)
            case t.Unreadable(reason):
                raise Unknown(reason, node)
        raise Unknown(
            "these dots follow no pattern" if node == t.Dots() else "this is not read", node
        )

    def _derivative(self, node: t.Derivative, frame: Frame) -> Term:
        """What nothing defines is no constant, if it is written as a function or a criterion."""
        try:
            value = operators.derivative(self, self.fit, node, frame)
        except Misfit as misfit:
            if misfit.sizes[0] == misfit.sizes[1]:
                raise Unknown(str(misfit), node) from None
            raise
        inside = {name_of(symbol).family for symbol in symbols(node.body)}
        if any(name.letter in OBJECTIVES for name in inside & self.strangers.keys()) or self.opaque:
            raise Unknown("it is not known how this depends on the variable", node.body)
        return value

    def _symbol(self, symbol: Symbol, frame: Frame) -> Term:
        name = resolved(symbol, frame)
        if name in frame.values:
            return frame.values[name]
        if symbol.name == "∞":
            raise Unknown("infinity is no number", symbol)
        try:
            plain = not self.scope.definitions.get(name.letter) or name.letter in frame.letters
            if plain and (value := names.structural(self, symbol, name, frame)):
                return value
            value = self._recalled(symbol, name, frame)
        except Unknown as unknown:
            unknown.node = symbol if not self.unfolding else unknown.node
            raise
        except Misfit as misfit:  # it is in the symbol's meaning, and not in what was written
            self.learned.retry_if_open(misfit)
            raise Unknown(f"it is not clear what {name} is", symbol) from None
        if value is None:
            self.strangers |= {name.family: symbol} if name.letter != "π" else {}
            self.explained |= {name.family} if self.unfolding else set()
            return strangers.stranger(self, symbol, name, frame)
        if self.layer is Layer.FORMAL and not self.unfolding and not _is_plain(value, name):
            return strangers.stranger(self, symbol, name, frame, like=value)
        return value

    @cached_property
    def _meanings(self) -> dict[object, Term | None]:
        return {}

    def _recalled(self, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
        """Half of all symbols are repeats. A mean must note its strangers; an s may be squared."""
        if "bar" in name.accents:
            return self._meaning(symbol, name, frame)
        place = symbol.span if name.letter in "sSσIJ" else None
        key = name, symbol.bold, place, frame.key, self.matrices, frozenset(self.unfolding)
        if key not in self._meanings:
            self._meanings[key] = self._meaning(symbol, name, frame)
        return self._meanings[key]

    def _meaning(self, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
        if not self.general:
            self.modelled = sorted(self.fit.model.data | self.fit.model.letters)
        if value := definitions.defined(self, name, frame) or names.structural(
            self, symbol, name, frame
        ):
            return value
        if value := optima.named(self, name, lambda: self.fit.parameters):
            return value
        if name.family in self.scope.opaque and name.letter not in "xyXY":
            return None
        if "bar" in name.accents and name.letter != "R":
            return means.averaged(self, self.fit, symbol, name, frame)
        if value := autocovariance(self, name, frame):
            return value
        if is_marked_new(name) and (found := refit(self.fit, symbol, name)):
            other, usual = found[0], resolved(found[1], frame)
            value = modelled.in_model(other, found[1], usual, frame, True)
            if value := value or names.by_name(other, found[1], usual, frame):
                self.mean_by(name, Sureness.FIRM)
                return value
        if value := roles.described(self.fit, symbol, name, frame):
            return value
        if self._is_general:
            self.general, self.modelled = True, []
            value = likelihoods.named(self, self.fit, name, frame)
            return value or roles.of_sample(self, name, frame)
        if value := self.fit.criteria.multiplier(symbol, frame):
            return value
        own = [
            fit for fit in self.side_fits if fit.model.fitted and name.family in fit.model.letters
        ]
        own *= name.accents != ("hat",) and name.letter in GREEK and frame.free is None
        for fit in (*own, self.fit, *self.side_fits):
            if value := modelled.in_model(fit, symbol, name, frame, fit is self.fit):
                return value
            alike = fit is self.fit and (self.matrices or name.letter.isupper())
            if alike and (value := modelled.in_other_case(fit, symbol, name, frame)):
                return value
        return (
            modelled.in_other_case(self.fit, symbol, name, frame)
            or likelihoods.named(self, self.fit, name, frame)
            or names.by_name(self.fit, symbol, name, frame)
            or self._objective(symbol, name, frame)
        )

    def _objective(self, symbol: Symbol, name: Name, frame: Frame) -> Term | None:
        """A Q that nothing defines, under a derivative."""
        if frame.free is None or name != Name(name.letter) or name.letter not in OBJECTIVES:
            return None
        if not t.holds(t.Derivative, *self.link.sides):
            return None
        self.mean_by(name, Sureness.GUESSED)
        return glossary.Statistics(self.fit, symbol, name, frame).squares(glossary.RESIDUAL)

    def _product(self, node: t.Product, frame: Frame) -> Term:
        parts, terms = list(node.factors), list[Term]()
        if (
            parts[0] == t.Number("0")
            and not node.sign
            and isinstance(parts[1], Symbol | t.Transpose)
        ):
            raise Unknown("two lines seem to have run together here", parts[0])
        while parts:
            head = parts.pop(0)
            applied = self._applied(head, parts[0], frame) if parts else None
            terms.append(applied or self.term(head, frame))
            del parts[: applied is not None]
        if any(map(is_zero, terms)) and not all(term.scalar for term in terms):
            return ZERO
        return reduce(lambda left, right: _times(left, right, node.sign), terms)

    def _applied(self, head: Node, operand: Node, frame: Frame) -> Term | None:
        """f(x), f′(x), f(x)² or Δy, if the two factors are one of those."""
        outer: Callable[[Term], Term] = lambda value: value  # noqa: E731
        if isinstance(operand, t.Power):
            exponent = operand.exponent
            operand, outer = operand.base, lambda value: raised(value, self.term(exponent, frame))
        elif isinstance(operand, t.Transpose):
            operand, outer = operand.body, lambda value: value.T
        match head, operand:
            case Symbol("Δ", ()), Symbol() if "".join(name_of(operand).tags[-1:])[:1] == "t":
                earlier = replace(operand, subscript=(*operand.subscript, "-", "1"))
                return outer(self.term(operand, frame) - self.term(earlier, frame))
            case t.Transpose(Symbol(letter) as function), t.Bracket(Symbol() as at, "(") if (
                letter in FUNCTIONS | {"l", "L"} and not at.bold
            ):
                slope = t.Derivative(t.Product((function, operand)), (at,))
                return outer(self.term(slope, frame))
            case Symbol(), t.Bracket(inside, "("):
                return (value := self._function(head, inside, frame)) and outer(value)
        return None

    def _at(self, arguments: Sequence[Node], frame: Frame) -> Frame:
        """SSR(b) is at the estimates, even beside an SSR(β̃) that is at any value."""
        found = (self.fit.coefficient(name_of(s), Frame(True)) for s in symbols(*arguments))
        variant = next((each[0] for each in found if each), frame.free)
        if frame.free is None or variant == frame.free:
            return frame
        return replace(frame, free=variant if variant == Variant() else None)

    def _function(self, head: Symbol, inside: Node, frame: Frame) -> Term | None:
        name = resolved(head, frame)
        arguments = (
            [*listed(inside.body), *listed(inside.given)]
            if isinstance(inside, t.Given)
            else listed(inside)
        )
        unfolded = self.layer > Layer.FORMAL or head.name not in FUNCTIONS
        if unfolded and (value := definitions.defined(self, name, frame, arguments)):
            return value
        for standard in (likelihoods.density, likelihoods.information) * (
            self.layer > Layer.FORMAL
        ):
            if value := standard(self, self.fit, name, arguments, frame):
                return value
        if (
            head.name in RISKS
            and self.link.random
            and any(s.accents for s in symbols(arguments[0]))
        ):
            miss = t.Add((arguments[0], t.Minus(operators.unhatted(arguments[0]))))
            self.mean_by(name, Sureness.USUAL)
            return self.term(t.Call("E", (t.Power(t.Bracket(miss), TWO),)), frame)
        own = listed(inside.body if isinstance(inside, t.Given) else inside)
        own = tuple(takewhile(lambda part: getattr(part, "name", "") not in set("xyzXYZ"), own))
        plain = all(isinstance(part, Symbol | t.Dots | t.Power) for part in own or arguments)
        unknowns = all(
            self.fit.coefficient(name_of(s), Frame(True)) or s.name in "σμλpθβ"
            for s in symbols(*own or arguments)
        )
        if plain and unknowns and (len(head.name) > 1 or head.name in (*OBJECTIVES, "l")):
            value = self.term(head, self._at(own or arguments, frame))
            if self.layer > Layer.FORMAL and name.family not in self.strangers:
                return value
            self.opaque = True
            return m.matrix(f"{name}({to_plain(inside)})", SCALAR, random=self.learned.random)
        lag = inside.text if isinstance(inside, t.Number) and head.name in ("γ", "ρ") else ""
        if lag and (value := autocovariance(self, Name(head.name, (lag,)), frame)):
            return value
        if isinstance(inside, t.Number) and head.name in "Yy" and inside.text in "01":
            return self.term(replace(head, mark=f"[{inside.text}]"), frame)
        if isinstance(inside, t.Number) and head.accents and not head.subscript:
            raise Unknown(f"it is not clear what {name}({inside.text}) is", head)
        named = head.name in FUNCTIONS or (
            len(head.name) > 1 and plain and name not in self.fit.model.data
        )
        if isinstance(inside, t.Add) and any(map(is_counter, name.tags)):
            return None  # g_i (y_i − b) is a product
        if not (named or arguments[1:] or (isinstance(inside, Symbol) and head.name in "hmpsrv")):
            return None
        if not arguments[1:] and (
            definitions.defined(self, name, frame) or name in self.fit.model.data
        ):
            return None
        self.functions += [name] * (
            not self.unfolding and name.letter not in self.scope.definitions
        )
        return Function(str(name), tuple(self.term(part, frame) for part in arguments))


def _is_one_outcome(symbol: Symbol) -> bool:
    """As the u_i of u_i′, which a formula for matrices may keep."""
    return symbol.name in "yYuεe" and any(map(is_counter, name_of(symbol).tags))


def is_zero(term: Term) -> bool:
    """A 0 stands for a zero of any shape."""
    return term is ZERO or term is -ZERO


def raised(base: Term, exponent: Term) -> Term:
    match base, exponent:
        case Power(square, root), Number(power) if root is HALF and power % 2 == 0:
            return square if power == 2 else square ** (power / 2)
        case _, Number(power) if power == 2 and base.columns == SINGLE and not base.scalar:
            return base.T * base
    return base ** _folded(exponent)


def _folded(exponent: Term) -> Term:
    """−1/2 as one number."""
    match exponent.arguments:
        case (Term() as left, Term() as right) if not exponent.variables and not exponent.indices:
            left, right = _folded(left), _folded(right)
            if isinstance(left, Number) and isinstance(right, Number) and left.value:
                if isinstance(exponent, Power):
                    return lift(1 / left.value) if right.value == -1 else exponent
                return lift(left.value * right.value)
    return exponent


def _times(left: Term, right: Term, sign: str) -> Term:
    dotted = sign == "·" and left.shape == right.shape and left.columns == SINGLE
    return left.T * right if dotted else left * right


def _size_of(body: Term, kind: str) -> Term:
    if body.scalar:
        return Function("abs", (body,))
    if SINGLE in body.shape:
        return (body.T * body if body.columns == SINGLE else body * body.T) ** HALF
    if kind == "‖":
        require_alike(body.shape, (body.rows, SINGLE), "the norm of a {} matrix is not read")
    return Determinant(body)


def _is_plain(value: Term, name: Name) -> bool:
    """A count, a mean, or a variable that is only itself."""
    if "bar" in name.accents or not value.variables:
        return True
    return (
        len(value.variables) == 1
        and next(iter(value.variables)).name.lower() == str(name.family).lower()
    )
