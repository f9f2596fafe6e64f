"""A model as terms: its design, its parameters, and the estimates that each criterion gives."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property
from typing import cast

from derive.calculus import matrices as m
from derive.calculus.term import (
    SINGLE,
    UNIT,
    Axis,
    Domain,
    Index,
    Indicator,
    Size,
    Solution,
    Table,
    Term,
    Tier,
)
from derive.formula import tree as t
from derive.formula.plain import to_plain
from derive.formula.series import INDEX
from derive.formula.tree import Node, Symbol
from derive.sheet.declarations import Criterion, Declared, Effect, Method, Model, Unread
from derive.sheet.meaning.criteria import Criteria, Rule
from derive.sheet.meaning.indices import place_in, position_of
from derive.sheet.meaning.optima import doubt_of_fit
from derive.sheet.meaning.reading import (
    FAIR,
    HAT,
    ROWS,
    Frame,
    Layer,
    Option,
    Reading,
    Sureness,
    Typical,
    Unknown,
    Variant,
    lapsed,
)
from derive.sheet.writing import ZERO, N, Name, is_counter, name_of, symbols

LATIN = {"α": "a", "β": "b", "γ": "g", "δ": "d", "B": "b", "A": "a"}
MARKS = {
    **dict.fromkeys(
        ("ols", "ls", "mco", "mqo", "kq", "ml", "mle", "n", "ur", "u"), Method.ORDINARY
    ),
    **dict.fromkeys(("gls", "mcg"), Method.GENERALISED),
    **dict.fromkeys(("w", "wls", "(w)"), Method.WEIGHTS),
    **dict.fromkeys(("ridge", "λ", "rr"), Method.RIDGE),
    **dict.fromkeys(("iv", "2sls", "tsls", "vi"), Method.INSTRUMENTS),
    **dict.fromkeys(("rls", "cls"), Method.RESTRICTED),
}
LEFT_OUT = ("(i)", "(-i)", "-i", "(j)", "(-j)")
SLOPES = Axis("k", Tier.REGRESSORS)


class Fit:
    def __init__(self, reading: Reading, model: Model, declared: Declared | None) -> None:
        self.reading, self.model, self.declared = reading, model, declared
        self.frame = Frame(stacked=True)
        self.criteria = Criteria(self)

    def beside(self, model: Model) -> Fit:
        return Fit(self.reading, model, None)

    def use(self) -> None:
        self.reading.models.add(self.model)
        self.reading.rest(f"the model is {self.model.text}", self.declared)
        if (
            not self.declared
            and self.model.intercept
            and (lapse := self.reading.scope.unread("constant"))
        ):
            self.reading.rivals.append(lapsed(lapse))
        self.reading.letters |= {name.letter for name in self.model.data} | {
            "regressors",
            "response",
        }

    # The data

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """Words may take the intercept away."""
        model, scope = self.model, self.reading.scope
        origin = next((d for method, d in scope.each(Method) if method is Method.ORIGIN), None)
        if not (origin and model.intercept and model.effects[1:]):
            return model.effects
        options = [(tuple(e for e in model.effects if e.regressor), FAIR), (model.effects, FAIR)]
        if self.declared and self.declared.start >= max(origin.start, scope.paragraph.start):
            return model.effects
        if self.declared:
            options[1] = (
                model.effects,
                Option("the model may keep its intercept (derive: model ...)"),
            )
        doubted = bool(self.declared) and scope.borne_out(origin) is None
        self.reading.criterion = "origin", origin, True
        kept = self.reading.choose("origin", *options[: 1 + doubted])
        self.reading.rest("there is no intercept", origin)
        return kept

    @cached_property
    def sizes(self) -> list[Size]:
        """Of each effect's coefficients."""
        blocks = [effect for effect in self.effects if effect.vector or effect.run]
        found: list[Size] = []
        for effect in self.effects:
            label = name_of(effect.coefficient).family.label if blocks[1:] else ""
            axis = SLOPES._replace(name=f"k{label}")
            if effect not in blocks:
                found.append(SINGLE)
            elif effect is not self.effects[0] or (
                effect.run and effect.run[0] and not self._counts_one()
            ):
                found.append((axis,))
            else:
                found.append((UNIT, axis) if self.has_ones(effect) else (axis._replace(extra=1),))
        return found

    def _counts_one(self) -> bool:
        """β₁x₁ + … + β_k x_k has a constant only if something says so."""
        return bool(self.reading.scope.trait(Name("regressors"), "intercept"))

    def has_ones(self, effect: Effect) -> bool:
        """Whether a design that is not written out starts with a column of ones."""
        reading = self.reading
        if self.model.intercept or any(m is Method.ORIGIN for m, _ in reading.scope.each(Method)):
            return False
        if said := reading.scope.trait(Name("regressors"), "intercept"):
            return reading.layer > Layer.FORMAL and self._needs_ones(said[1])
        written_out = any(
            s.name in reading.scope.definitions for s in symbols(effect.regressor or ZERO)
        )
        return not written_out and reading.default("constant") and self._needs_ones(None)

    def _needs_ones(self, declared: Declared | None) -> bool:
        if needed := self.reading.either("constant", False, True):
            self.reading.rest("the regressors include a constant", declared)
        return needed

    @cached_property
    def size(self) -> Size:
        return tuple(axis for size in self.sizes for axis in size)

    @cached_property
    def intercept(self) -> bool:
        first = self.effects[0]
        return any(e.regressor is None for e in self.effects) or self.sizes[0][:1] == SINGLE * bool(
            first.vector or first.run
        )

    @cached_property
    def first(self) -> int:
        """The number of the first coefficient."""
        effect = self.effects[0]
        label = name_of(effect.coefficient).family.label
        if effect.run:
            return effect.run[0]
        if effect.vector:
            written = self.reading.scope.written
            return int(
                not any(
                    n.letter in (effect.coefficient.name, "b") and n.tags == ("0",) for n in written
                )
            )
        return int(label) if label.isdecimal() else int(effect.regressor is not None)

    def regressors(self, effect: Effect) -> Term:
        """The plain matrix of a block or a run."""
        assert isinstance(effect.regressor, Symbol | Node)
        size = self.sizes[self.effects.index(effect)]
        name = next(name_of(s).family for s in symbols(effect.regressor))
        spelled = str(name._replace(letter=name.letter.upper()))
        free = m.matrix(
            spelled, ((ROWS,), size[-1:]), Domain.REAL, self.reading.varies(name, self.frame)
        )
        return m.joined([[m.ones((ROWS,)), free]]) if size[1:] else free

    def _block(self, effect: Effect) -> Term:
        if effect.regressor is None:
            return m.ones((ROWS,))
        if effect.vector:
            return self.reading.term(unindexed(effect.regressor), self.frame)
        if effect.run and not isinstance(effect.regressor, Symbol):
            raise Unknown("dots are read only between plain regressors", effect.regressor)
        if effect.run:
            return self.regressors(effect)
        return self.reading.column(unindexed(effect.regressor), self.frame)

    @cached_property
    def design(self) -> Term:
        self.use()
        with self.reading.unfolds(self):
            return m.joined([[self._block(effect) for effect in self.effects]])

    @cached_property
    def response(self) -> Term:
        with self.reading.unfolds(self.model):
            return self.reading.column(unindexed(self.model.response), self.frame)

    # The coefficients

    def _vector(self, accents: tuple[str, ...]) -> Term:
        def block(effect: Effect, size: Size) -> Term:
            name = name_of(effect.coefficient).family._replace(accents=accents, mark="")
            return m.matrix(str(name), (size, SINGLE))

        sizes = self.sizes
        if len(self.effects) == 1:
            sizes = [self.design.columns]
        elif self.model.in_matrices:
            sizes = [self._block(effect).columns for effect in self.effects]
        return m.stacked(map(block, self.effects, sizes))

    @cached_property
    def parameters(self) -> Term:
        return self._vector(())

    @cached_property
    def trial(self) -> Term:
        return self._vector(("hat",))

    @property
    def true_parameters(self) -> Term:
        """Those by which the response arises. A derivative leaves the response as it is."""
        if not t.holds(t.Derivative, *self.reading.link.sides):
            return self.parameters
        self.reading.points[held := self._vector(("dot",))] = self.parameters
        return held

    def counted(self, letter: str) -> int | None:
        """By how many a letter falls short of the number of columns, if the sheet has said."""
        if said := self.reading.scope.trait(Name(letter), "slopes", "coefficients"):
            self.reading.rest(f"{letter} counts the {said[0].quality}", said[1])
            return int(said[0].quality == "slopes")
        for effect in self.effects:
            if effect.run and (last := re.fullmatch(rf"{letter}([-+]\d)?", effect.run[1])):
                return 1 - self.first + int(last[1] or 0)
            if isinstance(effect.regressor, Symbol) and effect.vector and not self.effects[1:]:
                shape = self.reading.scope.trait(Name(effect.regressor.name.upper()), "shape")
                columns = shape and to_plain(shape[0].sides[1]).replace(" ", "").strip("()")
                if columns and (last := re.fullmatch(rf"{letter}(\+\d)?", columns)):
                    return int(last[1] or 0)
        return None

    def unknowns(self, variant: Variant) -> Term:
        return self.parameters if variant == Variant() else self.trial

    def coefficient(self, name: Name, frame: Frame) -> tuple[Variant, int | None, str] | None:
        """How it is written, which effect it belongs to (None for them all), and its own label."""
        if "bar" in name.accents:
            return None
        whole = None
        for number, effect in enumerate(self.effects):
            own = name_of(effect.coefficient).family
            mate = LATIN.get(own.letter) == name.letter or LATIN.get(name.letter) == own.letter
            if name.letter != own.letter and (not mate or self._is_taken(name.letter)):
                continue
            tags, label = name.tags, ""
            if tags[: len(own.tags)] == own.tags and (
                own.tags or not (effect.run or (effect.vector and self._shares(effect, tags)))
            ):
                tags, matched = tags[len(own.tags) :], True
                if (
                    not (own.tags or effect.vector)
                    and tags
                    and (tags[0].isdecimal() or is_counter(tags[0]))
                ):
                    matched = tags == ("1",) and len(self.effects) == 1
                    tags = tags[matched:]
            else:
                matched = False
            if tags[:1] == ("2",) and "".join(tags[1:]).lower() == "sls":
                tags = ("2sls",)
            if (
                not matched
                and tags
                and _is_label(tags[0], frame)
                and not (own.tags and effect.vector)
            ):
                label, tags = tags[0], tags[1:]
            word = name.mark + "".join(tags)
            if (name.accents, word) == (own.accents, own.mark) and self.model.fitted and not mate:
                variant = HAT
            elif own.mark and (name.accents, word) == ((), own.mark) and not mate:
                variant = Variant()  # the θ* of y = Xθ* + u
            else:
                variant = Variant(
                    name.letter.islower()
                    and name.letter.isascii()
                    and (mate or not self.model.error),
                    name.accents,
                    word,
                )
            if matched:
                return variant, number, ""
            if (
                effect.regressor is not None
                and not (label and self.model.in_matrices and self.effects[1:])
                and (not label.isdecimal() or effect.run or effect.vector)
            ):
                whole = whole or (variant, None, label)
        if whole and not whole[2] and not frame.stacked and not self.model.in_matrices:
            return whole if self.reading.link.matrices else None
        return whole

    def _shares(self, effect: Effect, tags: tuple[str, ...]) -> bool:
        """Whether a block's letter stands for all the coefficients, unlike the β of Xβ + Zγ."""
        return bool(tags) or all(
            e.coefficient.name == effect.coefficient.name for e in self.effects
        )

    def _is_taken(self, letter: str) -> bool:
        own = {effect.coefficient.name for effect in self.effects}
        return letter in own or any(name.letter == letter for name in self.model.data)

    def part(self, vector: Term, number: int | None, label: str, frame: Frame) -> Term:
        if label:
            return m.entry(vector, self.place(vector.rows, label, frame))
        if number is None:
            return vector
        widths = [
            len(self._block(e).columns) if e.vector else len(s)
            for e, s in zip(self.effects, self.sizes, strict=True)
        ]
        start = sum(widths[:number])
        return m.blocks_of(vector, range(start, start + widths[number]), range(1))

    def place(self, size: Size, label: str, frame: Frame) -> m.Place:
        if label.isalpha() and label not in frame.letters and set(size) == {UNIT}:
            raise Typical(label, self.labels)
        return place_in(self.reading, size, label, frame, self.first)

    @cached_property
    def labels(self) -> list[str]:
        """The numbers of the listed slopes."""
        return [str(self.first + n) for n, effect in enumerate(self.effects) if effect.regressor]

    def regressor(self, label: str, frame: Frame) -> Term:
        return m.row_of(self.design.T, self.place(self.design.columns, label, frame))

    # The estimates

    def estimate(self, frame: Frame, variant: Variant = HAT) -> Term:
        """What the fitted values and the residuals are made from."""
        if (
            frame.free is not None
            and variant.word == frame.free.word
            and (
                frame.free == variant
                or self.reading.either("residuals are", "free", "solved") == "free"
            )
        ):
            return self.unknowns(frame.free)
        return self.solved(variant, frame)

    def solved(self, variant: Variant, frame: Frame) -> Term:
        word = variant.word.strip("()")
        if variant.word in LEFT_OUT:
            row = Index("·row", ROWS)
            left_out = position_of(self.reading, word.lstrip("-"), frame).place[1]
            assert left_out
            kept = m.diagonal(Table(1 - Indicator(row, "=", left_out), row))
            return Solution(self.trial, self.design.T * kept * self.misses)
        if self._is_short(variant):
            first = range(len(self.trial.rows) - len(self.sizes[-1]))
            unknowns, columns = (
                m.blocks_of(self.trial, first, range(1)),
                m.blocks_of(self.design, range(1), first),
            )
            self.reading.rest("the tilde marks the regression without the last regressor")
            short = Solution(unknowns, columns.T * (self.response - columns * unknowns))
            return m.stacked([short, m.filled((self.sizes[-1], SINGLE), 0)])
        return m.blocks_of(
            self.criteria.solution(self.rule(variant)), range(len(self.trial.rows)), range(1)
        )

    def _is_short(self, variant: Variant) -> bool:
        """β̃₁ beside β₂, in a model of two regressors or blocks."""
        if (
            variant.accents != ("tilde",)
            or variant.word
            or len(self.labels) != 2
            or isinstance(self._in_force()[0], Criterion)
        ):
            return False
        found = (self.coefficient(name, self.frame) for name in self.reading.link.names)
        return any(
            each and each[1] == len(self.effects) - 1 and each[0] != variant for each in found
        )

    def knows(self, variant: Variant, frame: Frame) -> bool:
        """Whether it is clear which estimator is written so."""
        if (
            variant in (frame.free, Variant())
            or variant.word in LEFT_OUT
            or variant.word.lower() in MARKS
        ):
            return True
        plain = (not variant.word and variant.accents != ("tilde",)) or self._is_short(variant)
        if (
            plain
            or isinstance(self._in_force()[0], Criterion)
            or (not variant.word[1:] and self.has_own_criterion)
        ):
            return True
        return variant.word in ("", "*") and not self._is_compared()

    def sureness(self, variant: Variant) -> Sureness:
        marked = variant.accents == ("tilde",) or variant.word
        if marked and not any(self._governs(at) for _, at in self.reading.scope.each(Criterion)):
            return Sureness.USUAL if variant.word.lower() in MARKS else Sureness.GUESSED
        stated = self.declared or isinstance(self._in_force()[0], Criterion)
        return Sureness.FIRM if stated else Sureness.USUAL

    def _in_force(self) -> tuple[Rule | None, Declared | None]:
        """The latest word on the criterion, which may be one that was not understood."""
        scope = self.reading.scope
        governing = [d for d in scope.criteria if d.end > scope.at and self._governs(d)]
        for stated in governing:  # a method named in the same breath is what was not understood
            together = stated.start >= governing[0].start - 1 and stated.what is not Method.ORDINARY
            if isinstance(stated.what, Criterion | Method) and (stated is governing[0] or together):
                return stated.what, stated
        return None, next(iter(governing), None)

    @property
    def has_own_criterion(self) -> bool:
        return self._in_force()[0] not in (None, Method.ORDINARY)

    def rule(self, variant: Variant) -> Rule:
        """The criterion that a way of writing the estimates belongs to."""
        reading, scope = self.reading, self.reading.scope
        named, (own, stated) = MARKS.get(variant.word.lower()), self._in_force()
        if named is Method.ORDINARY:
            return named
        reading.rivals += doubt_of_fit(scope, variant)
        if named:
            near = (d for d in scope.criteria if d.end > scope.at and self._governs(d))
            stated = next((d for d in near if d.what is not Method.ORDINARY), stated)
            if not (stated and isinstance(stated.what, Criterion)):
                return named
            own = stated.what
        plain = not variant.word and variant.accents != ("tilde",)
        if isinstance(own, Criterion) and plain and (own.estimates or self._is_compared()):
            spelled = [name_of(symbol) for symbol in own.estimates]
            if all(
                name.accents != ("hat",) or name.mark or (not name.label.isdecimal() and name.tags)
                for name in spelled
            ):
                return (
                    reading.either("criterion", *list[Rule]((own, Method.ORDINARY)))
                    if not self._is_compared()
                    else Method.ORDINARY
                )
        topic = scope.unread("topic")
        if topic and all(not each or each.start < topic.start for each in (stated, self.declared)):
            reading.rivals.append(lapsed(topic))
        if stated is None or own is Method.ORDINARY:
            earlier = [d.what for d in scope.criteria if d.end <= scope.at and self._governs(d)]
            rival = Option("it may be about an estimator from further up (derive: method ...)")
            others = [
                (rule, rival)
                for rule in dict.fromkeys(earlier)
                if isinstance(rule, Criterion | Method)
            ]
            reading.rest("the estimates are those of least squares", stated)
            if not self.declared and (other := next(scope.each(Criterion), None)):
                line = other[1].place and other[1].place.line
                if not stated or stated.start < other[1].start:
                    reading.rivals.append(
                        f"line {line} has another criterion (derive: method ordinary)"
                    )
            return reading.choose("criterion", (Method.ORDINARY, FAIR), *others[:2])
        if own is None:
            return reading.choose("criterion", (Method.ORDINARY, Option(lapsed(stated))))
        if plain and (self._is_compared() or scope.borne_out(stated) is False):
            return Method.ORDINARY
        options: list[tuple[Rule, Option]] = [(own, FAIR)]
        reading.criterion = "criterion", stated, plain
        doubted = (
            isinstance(own, Method)
            or stated.carried
            or bool(own.objective and (own.conditions or own.multipliers))
            or not scope.is_near(stated)
        )
        if plain and self.criteria.has_multiplier():  # λ is written in either estimate
            options.append((Method.ORDINARY, FAIR))
        elif plain and doubted and scope.borne_out(stated) is None:
            naming = f"line {stated.place and stated.place.line} names another criterion"
            rival = Option(f"it holds for least squares, but {naming} (derive: method ordinary)")
            options.append((Method.ORDINARY, rival))
        reading.rest(str(own) if isinstance(own, Method) else _described(own), stated)
        return reading.choose("criterion", *options)

    def _governs(self, declared: Declared) -> bool:
        match declared.what:
            case Criterion(model):
                return model.regression == self.model.regression
            case Method() as method:
                return method is not Method.ORIGIN
        return declared.what == Unread("objective")

    def _is_compared(self) -> bool:
        """Whether the link has two estimates of one coefficient."""
        found = (self.coefficient(name, self.frame) for name in self.reading.link.names)
        variants = {each[0] for each in found if each} - {Variant()}
        above = (self.coefficient(name, self.frame) for name in self.reading.scope.written)
        named = (each[0] for each in above if each and each[0].word)
        variants |= {v for v in named if MARKS.get(v.word.lower()) is self._in_force()[0]}
        accents = {name.accents for name in self.reading.link.names if name.letter not in "σR"}
        return len(variants) > 1 or {("hat",), ("tilde",)} <= accents

    @cached_property
    def misses(self) -> Term:
        return self.response - self.design * self.trial


def unindexed(node: N) -> N:
    """x_{1i} as x_1."""
    if isinstance(node, Symbol):
        family = name_of(node).family
        return cast(N, replace(node, subscript=family.tags, mark=family.mark))
    return cast(N, t.map_children(node, unindexed))


def _is_label(tag: str, frame: Frame) -> bool:
    return (
        tag.isdecimal()
        or tag in frame.letters
        or (tag[0] in "ijlkKpm" + INDEX and not tag[1:2].isalpha())
    )


def _described(criterion: Criterion) -> str:
    if criterion.objective in (None, ZERO):
        return f"the estimates satisfy {', '.join(map(to_plain, criterion.conditions))}"
    return f"the estimates minimise {to_plain(criterion.objective or ZERO)}"
