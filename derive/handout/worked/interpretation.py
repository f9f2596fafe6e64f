"""What the estimates say, in words and in the data's units."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from derive.formula.tree import Node
from derive.handout.draft import Draft
from derive.handout.worked.arithmetic import rounded, written
from derive.render.document import Text
from numeric.kernel.design import Design, Dummy, Factor, Product, name_of, variables_of
from numeric.kernel.double import Array
from numeric.kernel.dummies import codes_key

DIGITS = 3
LARGEST_LOG = 5
"""A larger change in a logarithm is not put as a percentage."""


@dataclass(frozen=True)
class Change:
    """A step in one regressor: a "unit", a "percent", a "switch" from 0 to 1, or a "category"."""

    kind: str
    name: str
    base: str = ""


@dataclass(frozen=True)
class Interpretation:
    """`binary` are the regressors that are only ever 0 or 1. `letters` stand for some names."""

    draft: Draft
    design: Design
    binary: frozenset[str]
    letters: Mapping[str, Node] = field(default_factory=dict)

    @cached_property
    def bases(self) -> dict[str, str]:
        """What each category's dummy is measured from: nothing, where every category has one."""
        alone = [term[0] for term in self.design.regressors if not term[1:]]
        found: dict[str, str] = {}
        for name, levels in self.design.levels.items():
            dummies = [factor for factor in alone if codes_key(name) in factor.variables]
            full = any(factor.compute == Dummy(0) for factor in dummies)
            found |= {factor.name: "" if full else f"{name}[{levels[0]}]" for factor in dummies}
        return found

    def sentences(self, slopes: Sequence[Fraction], columns: Sequence[Array]) -> Iterator[Text]:
        terms = self.design.regressors
        slope_of = {name_of(term): slope for term, slope in zip(terms, slopes, strict=True)}
        for term, slope, column in zip(terms, slopes, columns, strict=True):
            name, partners = name_of(term), self.partners(term)
            names = [name_of(partner) for partner in partners]
            if not partners and not term[1:]:
                yield self.sentence(self.change(term[0]), slope)
            elif names == [f"{name}^2"] and slope_of[names[0]]:
                yield self._parabola(name, slope, slope_of[names[0]], column)
            elif slope and [f"{other}^2" for other in names] == [name]:
                continue  # the parabola has been described
            elif _only_interactions(term, partners) and all(f.name in slope_of for f in term):
                yield self._interacting(term, partners, slope)
            else:
                yield self.draft.text("reading.bound", name=name)

    def partners(self, term: Product) -> list[Product]:
        """The regressors that cannot be held fixed while it moves. A category's dummies can."""
        return [
            other
            for other in self.design.regressors
            if other != term
            and {*variables_of(term)} & {*variables_of(other)}
            and not (
                len(term) == len(other) == 1 and {term[0].name, other[0].name} <= {*self.bases}
            )
        ]

    def change(self, factor: Factor) -> Change:
        if self.bases.get(factor.name):
            return Change("category", factor.name, self.bases[factor.name])
        if factor.name in self.binary:
            return Change("switch", factor.name)
        return (
            Change("percent", name) if (name := logged((factor,))) else Change("unit", factor.name)
        )

    def effect(self, change: Change, slope: Fraction) -> tuple[Fraction, bool]:
        """On the response, and whether that is in per cent."""
        in_logs = bool(logged(self.design.response)) and abs(slope) <= LARGEST_LOG
        if change.kind == "percent":
            return slope if in_logs else slope / 100, in_logs
        return Fraction(100 * math.expm1(slope)) if in_logs else slope, in_logs

    def sentence(self, change: Change, slope: Fraction, where: Text = ()) -> Text:
        if self.bases.get(change.name) == "":  # a full set of dummies stands for the intercept
            response = name_of(self.design.response)
            return self.draft.text(
                "reading.level", name=change.name, of=response, value=short(slope)
            )
        return self.worded(change, *self.effect(change, slope), where)

    def worded(
        self, change: Change, amount: Fraction, percent: bool, where: Text = (), of: str = ""
    ) -> Text:
        text, response = self.draft.text, self.design.response
        of = of or (percent and logged(response)) or name_of(response)
        size = text(
            "reading.percent" if percent else "reading.units",
            amount=short(abs(amount)),
            units=self.unit(of, plural=abs(amount) != 1),
        )
        size = text("reading.about", size=size) if change.kind == "percent" else size
        step = text(
            f"reading.per_{change.kind}",
            name=self.letters.get(change.name, change.name),
            base=change.base,
            unit=self.unit(change.name),
        )
        key = "higher" if amount > 0 else "lower" if amount else "unchanged"
        return text(f"reading.{key}", step=(*step, *where), of=self.letters.get(of, of), size=size)

    def unit(self, name: str, plural: bool = False) -> str:
        prose = self.draft.prose
        forms = prose.passages.get(f"units.{name}", prose.passages["reading.unit"]).split("|")
        return forms[-plural].strip()

    def _parabola(self, name: str, linear: Fraction, square: Fraction, column: Array) -> Text:
        mean, turn = Fraction(column.mean()), -linear / (2 * square)
        beyond = () if column.min() <= turn <= column.max() else self.draft.text("reading.beyond")
        return self.draft.text(
            "reading.peak" if square < 0 else "reading.trough",
            name=name,
            of=name_of(self.design.response),
            mean=short(mean),
            slope=short(linear + 2 * square * mean),
            turn=(short(turn), *beyond),
        )

    def _interacting(self, term: Product, partners: Sequence[Product], slope: Fraction) -> Text:
        if term[1:]:
            first, second = sorted(term, key=lambda factor: factor.name in self.binary)
            key = "reading.interaction_" + ("in" if second.name in self.binary else "per")
            return self.draft.text(key, first=first.name, second=second.name, value=short(slope))
        others = (f.name for other in partners if term[0] in other for f in other if f != term[0])
        where = self.draft.text("reading.where", names=", ".join(dict.fromkeys(others)))
        return self.sentence(self.change(term[0]), slope, (", ", *where))


def _only_interactions(term: Product, partners: Sequence[Product]) -> bool:
    """Whether its variables enter in one form each, alone or times one other."""
    terms = (term, *partners)
    forms = {f for other in terms for f in other if not isinstance(f.compute, Dummy)}
    variables = [variable for form in forms for variable in form.variables]
    return all(len(other) <= 2 for other in terms) and len(variables) == len({*variables})


def logged(term: Product) -> str:
    """The variable that it is the natural logarithm of, if there is one."""
    found = re.fullmatch(r"(?:log|ln)\((.*)\)", name_of(term))
    return found[1] if found and (found[1],) == variables_of(term) else ""


def short(number: Fraction) -> Node:
    shown = rounded(number, DIGITS, in_full=DIGITS)
    return written(shown, exact=shown == number)
