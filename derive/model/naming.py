"""Give a model its letters: an equation's own, its variables' real names, or the notation's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.formula.printer import is_letter
from derive.formula.spellings import GREEK, OPERATORS, WORDS
from derive.formula.tree import Symbol
from derive.model.lettering import Lettering, Run, first_free
from derive.model.model import Model, Term
from derive.model.notation import Notation, hatted
from derive.model.quantity import Observed

MOST_NAMED, MOST_CHARACTERS = 4, 32
"""More names than this, or longer ones, would bury the mathematics."""

SPOKEN_FOR = frozenset("nijEσΔabαβγδθ")
"""Letters that a reader would take for a count, an operator or a coefficient."""
RESERVED = frozenset({*SPOKEN_FOR, *GREEK, *OPERATORS, *WORDS, "intercept"})
# A sum of squares, an accented letter, a number that need not be the variable's position, or
# words that would read as a product.
MISREAD = re.compile(r"(?i:[rte]ss|ss[ert]|ms[er]|[xy](bar|hat))|[A-Za-z]_?\d+|.*[\s(\[].*")


def letter(model: Model, notation: Notation, real_names: bool = True) -> Lettering:
    """No letter gets two meanings: a variable whose name is taken gets another, and a legend."""
    parameters, estimates = _coefficients(model, notation)
    error, residual, row = notation.error, notation.residual, "i"
    if letters := model.letters:
        row = letters.row
        if model.symbolic:  # the last slope is β_k, whether the first is β_1 or β_2
            counted = parameters[1].subscript == ("2",)
            notation = replace(notation, count=Symbol("k"), count_includes_intercept=counted)
        if letters.error and letters.error != error:
            error, residual = letters.error, hatted(letters.error)

    taken = {symbol.name for symbol in (*parameters, *estimates, error, residual)} | {row}
    naming = _Naming(model, notation, taken, real_names)
    places = [slope.subscript for slope in parameters[1:]]
    named = naming.family([model.response], "y", notation.response)
    named |= naming.family(model.regressors, "x", notation.regressor, places)
    lettered = dict(naming.legend).keys() & {named[term] for term in model.regressors}
    if real_names and lettered and not is_letter(named[model.response].name):
        return letter(model, notation, real_names=False)  # one word among letters would look odd
    outside = [term for term in model.instruments or () if term not in named]
    named |= naming.family(outside, "z", Symbol("z"))
    if model.weights and model.weights not in named:
        named |= naming.family([model.weights], "w", Symbol("w"))
    return Lettering(
        notation,
        named[model.response],
        tuple(named[term] for term in model.regressors),
        parameters,
        estimates,
        error,
        residual,
        model.intercept,
        model.symbolic,
        tuple(named[term] for term in model.instruments or ()),
        named[model.weights] if model.weights else None,
        row,
        tuple(naming.legend),
    )


def _coefficients(model: Model, notation: Notation) -> tuple[tuple[Symbol, ...], ...]:
    """The parameters and their estimates."""
    count = len(model.regressors)
    lone = count == 1 and not (model.symbolic or notation.number_lone_slope)
    labels = [() if lone else (str(notation.first_slope + place),) for place in range(count)]
    parameters = (notation.intercept, *(replace(notation.slope, subscript=s) for s in labels))
    slopes = (replace(notation.slope_estimate, subscript=label) for label in labels)
    if model.letters:
        unused = () if model.intercept else (notation.intercept,)
        own = (*unused, *model.letters.coefficients)[: count + 1]
        if own != parameters:
            return own, tuple(map(hatted, own))
    return parameters, (notation.intercept_estimate, *slopes)


@dataclass
class _Naming:
    model: Model
    notation: Notation
    taken: set[str]
    real_names: bool
    legend: list[tuple[Symbol, str]] = field(default_factory=list)

    def family(
        self, terms: Sequence[Term], role: str, usual: Symbol, places: Sequence[Run] = ()
    ) -> dict[Term, Symbol]:
        """Every one of the terms keeps its own name, or else they share a numbered letter."""
        model, names = self.model, [term.name for term in terms]
        symbols = [symbol for term in terms if (symbol := self._own(term))]
        equation = model.letters and role in "xy"
        placeholder = not equation and names in ([role], [role.upper()])
        # A weight stands in every sum, so it has room for one letter only.
        room = 1 if role == "w" else MOST_CHARACTERS
        crowded = len(terms) > MOST_NAMED or sum(map(len, names)) > room
        if model.symbolic and role == "x":
            own = symbols and is_letter(symbols[0].name) and not placeholder
            symbols = [
                replace(symbols[0] if own else self._stem(usual, terms), subscript=places[0])
            ]
        elif placeholder or len(set(symbols)) < len(terms) or (crowded and not equation):
            stem = self._stem(usual, terms)
            if len(set(places) - {()}) < len(terms):
                places = [(str(place + 1),) for place in range(len(terms))]
            symbols = [replace(stem, subscript=place) if terms[1:] else stem for place in places]
            if not all(map(_evident, symbols, names)):
                self.legend += zip(symbols, names, strict=True)
        self.taken.update(symbol.name for symbol in symbols)
        return dict(zip(terms, symbols, strict=True))

    def _own(self, term: Term) -> Symbol | None:
        if not isinstance(term.column, Observed) or not self.real_names:
            return None
        name = term.column.name
        outside = term not in (self.model.response, *self.model.regressors)
        # They would read as a t statistic and as a leverage.
        if (name == "t" and term == self.model.response) or (name == "h" and outside):
            return None
        if letters := self.model.letters:
            symbols = (letters.response, *letters.variables)
            symbol = dict(zip(self.model.terms(), symbols, strict=False)).get(term)
            if symbol and not symbol.name.isalnum():  # a lag, or a marked variable
                return None
            if symbol and symbol.name not in self.taken | SPOKEN_FOR:
                return symbol
        if name in set("xyXY") and term == self.model.weights:
            return None
        if name in set("xyzXYZ"):
            name = self._cased(name) if self.model.response.name in ("y", "Y") else name
        elif (
            name in RESERVED
            or MISREAD.fullmatch(name)
            or Symbol(name) in vars(self.notation).values()
        ):
            return None
        settable = is_letter(name) or (len(name) > 1 and name[0].isalpha())
        return Symbol(name) if settable and name not in self.taken else None

    def _stem(self, usual: Symbol, terms: Sequence[Term]) -> Symbol:
        """The usual letter, unless the data has something else of that name."""
        own = {name for term in terms for name in (term.variables if terms[1:] else [term.name])}
        others = set(self.model.variables) - own
        taken = self.taken | others | {name.swapcase() for name in others}
        name = self._cased(usual.name) if usual.name in set("xyzXYZ") else usual.name
        return first_free(self._cased("zqg"), taken) if name in taken else replace(usual, name=name)

    def _cased(self, letters: str) -> str:
        example = self.model.letters.response if self.model.letters else self.notation.response
        return letters.upper() if example.name.isupper() else letters.lower()


def _evident(symbol: Symbol, name: str) -> bool:
    """Whether the symbol is the name, but for its case and the lowering of its number."""
    spelled = symbol.name + "".join(map(str, symbol.subscript))
    return spelled.lower() == name.replace("_", "").lower()
