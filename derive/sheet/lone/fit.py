"""The one regression that a lone formula is about, and what its coefficients are called."""

import re
from dataclasses import replace
from functools import cached_property

from derive.calculus import matrices as m
from derive.calculus.term import HALF, Term, Variable
from derive.compiler.columns import N, column
from derive.compiler.regression import ONES, OwnRegression
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Method
from derive.sheet.declare.models import regression
from derive.sheet.meaning import glossary
from derive.sheet.meaning.criteria import Rule
from derive.sheet.meaning.fits import LATIN, Fit
from derive.sheet.meaning.reading import HAT, Frame, Reading, Unknown, Variant
from derive.sheet.writing import Name, name_of


class LoneFit(Fit):
    """Whatever its criterion is, its estimates are those of the kernel's fit."""

    def __init__(self, reading: Reading, own: OwnRegression) -> None:
        stated, self.own = own.model, own
        spelled = [Symbol("β", (str(j + 1 - stated.intercept),)) for j in range(len(stated.names))]
        self.spelled = list(stated.letters.coefficients) if stated.letters else spelled
        regressors: list[Node] = [Symbol(term.name) for term in stated.regressors]
        slopes = list(zip(self.spelled[stated.intercept :], regressors, strict=True))
        constant = self.spelled[0] if stated.intercept else None
        super().__init__(reading, regression(Symbol(stated.response.name), constant, slopes), None)
        self.design, self.response, self.trial = own.design, own.response, own.estimates
        self.true_coefficients = [
            Variable(str(Name(s.name, name_of(s).tags)))() for s in self.spelled
        ]
        self.parameters = m.stacked(self.true_coefficients)

    @cached_property
    def first(self) -> int:
        numbered_from_one = name_of(self.spelled[0]).label == "1"
        return int(numbered_from_one or not self.own.model.intercept)

    def estimate(self, frame: Frame, variant: Variant = HAT) -> Term:
        return self.own.estimates

    def rule(self, variant: Variant) -> Rule:
        return Method.ORDINARY

    def coefficient_named(self, name: Name, matrices: bool) -> Term | None:
        """A hat or a Latin letter makes it the estimate."""
        if name.mark or name.accents not in ((), ("hat",)):
            return None
        whole = self.trial if name.accents or name.letter.isascii() else self.parameters
        if name.letter in ("β", "b") and not name.tags and matrices:
            return whole
        if (place := self._places.get((name.letter, name.label))) is None:
            return whole if name.letter in ("β", "b") and not name.tags else None
        if name.label.isdecimal() and not self.own.model.letters:
            self._refuse_two_numberings()
        return m.entry(whole, (place, None))

    @cached_property
    def _places(self) -> dict[tuple[str, str], int]:
        stated = self.own.model
        places = {(name.letter, name.label): j for j, name in enumerate(map(name_of, self.spelled))}
        if not stated.letters:
            places |= {("α", ""): 0} if stated.intercept else {}
            places |= {("β", ""): len(self.spelled) - 1} if len(stated.regressors) == 1 else {}
        latin = {(LATIN[own], label): j for (own, label), j in places.items() if own in LATIN}
        return latin | places

    def _refuse_two_numberings(self) -> None:
        for place, term in enumerate(self.own.model.regressors, 1):
            if re.fullmatch(r"[xX]\d+", term.name) and int(term.name[1:]) != place:
                raise Unknown(
                    f"{term.name} is term {place} of the model, so this number has two meanings"
                )


class LoneStatistics(glossary.Statistics):
    """With the model's weights. Without an intercept, variation is about zero."""

    fit: LoneFit

    def standard(self) -> Term | None:
        """The glossary's meaning, where it holds under this model. For h, the whole hat matrix."""
        own, name = self.fit.own, self.name
        stated, plain = own.model, not (name.accents or name.mark)
        auxiliary = name.letter == "VIF" or (name.letter in ("R", "r") and name.label.isdecimal())
        if (name.letter == "F" and not own.least_squares) or (
            name.letter in ("h", "H", "P", "M") and stated.weights
        ):
            raise Unknown("under this criterion it is not defined; write it out")
        if (auxiliary or name.letter == "b") and not stated.intercept:
            raise Unknown("without an intercept books differ on it; write it out")
        if name.letter in ("H", "P", "M") and name.label.isdecimal() and name.label != "0":
            raise Unknown("books differ on which columns this is of; define it in a clause")
        if name.letter == "VIF":
            self.columns(name.tags)
        match name.letter, name.tags:
            case "RSS", () if plain:
                return self.squares(glossary.RESIDUAL)
            case "h", (_,) | (_, _) if plain:
                return glossary.projection(own.design)
            case "r", () if plain and len(own.regressors) == 1:
                return glossary.correlation(own.regressors[0], own.response)
            case "r", () if plain:
                return (1 - self.squares(glossary.RESIDUAL) / self.squares(glossary.TOTAL)) ** HALF
            case "R", _ if not stated.intercept and (name.accents or name.label[:1] == "a"):
                return (1 - self.variance * N / self.squares(glossary.TOTAL)) ** HALF
            case "S", _ if plain and not stated.intercept:
                if len(pair := self.columns(self.symbol.subscript)) == 2:
                    return pair[0].T * pair[1]
            case "δ", _:
                return None
        return (meaning := glossary.standard(self)) and meaning[0]

    def columns(self, tags: tuple[str | Symbol, ...]) -> list[Term]:
        """A number is a regressor's, and never Yule's 1 for the response."""
        for tag in tags:
            labels = "" if isinstance(tag, Symbol) or not tag.isdecimal() else tag
            for label in set([labels] if labels and tags[1:] else labels) - set(self.fit.labels):
                raise Unknown(f"no regressor has the number {label}")
        rowed = (
            replace(tag, subscript=(*tag.subscript, "i")) if isinstance(tag, Symbol) else tag
            for tag in tags
        )
        return super().columns(tuple(rowed))

    @property
    def freedom(self) -> Term:
        stated = self.fit.own.model
        return N - (len(stated.names) - len(stated.constraints))

    @property
    def inverse(self) -> Term:
        own = self.fit.own
        if not (own.ordinary or (own.least_squares and self.name.letter in ("se", "t"))):
            raise Unknown("under this criterion it is not defined; write it out")
        return own.precision

    def squares(self, part: str) -> Term:
        own = self.fit.own
        stated = own.model
        weights = m.diagonal(column(stated.weights.name)) if stated.weights else None

        def product(first: Term, second: Term) -> Term:
            return first.T * weights * second if weights else first.T * second

        spread = own.response if part == glossary.TOTAL else own.fitted
        if part == glossary.RESIDUAL:
            spread = own.residual
        elif stated.intercept:
            spread -= ONES * (product(ONES, own.response) / product(ONES, ONES))
        return product(spread, spread)
