"""A page's lines as claims. It has no prose, and declares what it means, so nothing is guessed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial

from derive.calculus import matrices as m
from derive.calculus.claims import Premise, Relation
from derive.calculus.term import Term
from derive.formula import tree as t
from derive.formula.series import INDEX, labelled
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Criterion,
    Cue,
    Declaration,
    Declared,
    Definition,
    Line,
    Method,
    Model,
    Trait,
)
from derive.sheet.declare.models import partition
from derive.sheet.meaning import modelled, names, strangers
from derive.sheet.meaning.assumptions import premises_of
from derive.sheet.meaning.attempts import settled
from derive.sheet.meaning.criteria import Rule
from derive.sheet.meaning.fits import Fit
from derive.sheet.meaning.indices import resolved
from derive.sheet.meaning.reading import ROW, Frame, Layer, Learned, Link, Typical, Variant
from derive.sheet.meaning.scope import Scope
from derive.sheet.meaning.stated import relation
from derive.sheet.meaning.translation import Translation
from derive.sheet.statement import Place
from derive.sheet.writing import ZERO, Name, has_moments, name_of, symbols

Premised = tuple[Relation, tuple[Premise, ...]]

TYPICAL = {"j": "91", "m": "92"}
"""Each letter stands for any regressor. No model on a page has one with the number beside it."""
ORDINARY = "OLS"
WHOLE = range(10**9)


class Page:
    """What has been declared and stated so far, and the symbols that have been read under that."""

    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self.scope = Scope()
        self.definitions: dict[Node, Node] = {}
        self.terms: dict[tuple[Node, object], Term] = {}
        for declaration in declarations:
            self._declare(declaration)
        self.declared = set(self.definitions)

    def reach(self, chain: Chain) -> None:
        line = Line(chain, Cue.NONE, {}, True, False, WHOLE, WHOLE, Place("", None, 0))
        self.scope = self.scope.reaching(0, line, [])

    def accepts(self, link: Chain) -> bool:
        """Take a line that is stated. One that the declarations settle must still be proved."""
        (left, right), models = link.members, [model for model, _ in self.scope.each(Model)]
        conditions = (c for rule, _ in self.scope.each(Criterion) for c in rule.conditions)
        if link in conditions or link.relations[0].sign == "∈":
            return True
        if _head(left) in self.declared:
            return t.calls("diag", right)  # the lines are proved for any symmetric matrix
        if model := next((model for model in models if model.formula == link), None):
            self._declare(model)
            return True
        if isinstance(left, Symbol) and (split := partition(left, right, models[0])):
            self._declare(split)
            return True
        fit = PageReading(self, Link(left, "=", right), Learned()).fit
        hatted = (s for s in symbols(link) if "tilde" not in s.accents)
        estimates = [s for s in hatted if fit.coefficient(name_of(s), Frame(True))]
        if isinstance(_head(left), Symbol) and left not in estimates:
            self._declare(Definition(left, right))
        elif has_moments(left) or not (estimates or any(map(self.definition, symbols(link)))):
            self._declare(Assumption(link))
        else:
            return False
        return True

    def claim(self, link: Link) -> Premised:
        try:
            return settled(partial(self._read, link))
        except Typical as typical:
            # What holds for a variable that is in no model holds for each regressor.
            label = TYPICAL[typical.letter]
            left, right = (labelled(side, label, typical.letter) for side in link.sides)
            return self.claim(replace(link, left=left, right=right))

    def fitted_line(self) -> Relation:
        """The response in a typical row, beside its fitted value."""
        fit = PageReading(self, Link(ZERO, "=", ZERO), Learned()).fit
        sides = fit.response, fit.design * fit.estimate(Frame())
        left, right = (m.entry(side, (0, ROW)) for side in sides)
        return Relation(left, "=", right)

    def definition(self, node: Node) -> Node | None:
        if found := self.definitions.get(head := _head(node)):
            return found
        for typical, body in self.definitions.items():
            if (labels := _labels(typical, head)) is not None:
                for letter in labels:
                    body = labelled(body, f"?{letter}", letter)
                for letter, label in labels.items():
                    body = labelled(body, label, f"?{letter}")
                return body
        return None

    def _declare(self, what: Declaration) -> None:
        if not isinstance(what, Definition):
            self.scope = self.scope.admitting(Declared(what, None, 0, WHOLE.stop))
        elif (head := _head(what.left)) not in map(_head, symbols(what.body)):
            body = t.Root(what.body) if isinstance(what.left, t.Power) else what.body
            read = (_head(node) for node, _ in self.terms)
            if self.definitions.get(head) != body and any(
                node == head or _labels(head, node) for node in read
            ):
                self.terms.clear()
            self.definitions[head] = body

    def _read(self, link: Link, learned: Learned) -> Premised:
        reading = PageReading(self, link, learned)
        frame = Frame(reading.matrices, averaged=True)
        for part in t.walk(t.Items((*link.above, *link.sides))):
            if isinstance(part, t.Derivative):
                varied = reading.fit.coefficient(name_of(next(symbols(*part.variables))), frame)
                frame = replace(frame, free=varied[0] if varied else None)
        claim = relation(reading, link.left, link.sign, link.right, frame)
        return claim, tuple(premises_of(reading, claim.left, claim.right))


class PageFit(Fit):
    def rule(self, variant: Variant) -> Rule:
        """Only the mark OLS sets the declared criterion aside."""
        stated = (rule for rule, _ in self.reading.scope.each(Criterion))
        own = (rule for rule in stated if rule.model.regression == self.model.regression)
        return Method.ORDINARY if variant.word == ORDINARY else next(own, Method.ORDINARY)

    def knows(self, variant: Variant, frame: Frame) -> bool:
        return True

    @cached_property
    def first(self) -> int:
        """The slopes keep their numbers, whatever the intercept is called."""
        slope = next((effect for effect in self.effects if effect.regressor), self.effects[0])
        label = str(slope.run[0]) if slope.run else name_of(slope.coefficient).label
        return (int(label) if label.isdecimal() else 1) - self.model.intercept


class PageReading(Translation):
    """A symbol that is neither defined nor in a model may be anything. Only errors are random."""

    def __init__(self, page: Page, link: Link, learned: Learned) -> None:
        matrices = any(symbol.bold for symbol in symbols(*link.above, *link.sides))
        own = tuple(d for d in page.scope.declared if _in_matrices(d.what) in (matrices, None))
        super().__init__(link, replace(page.scope, declared=own), {}, Layer.STATED, learned)
        self.page, self.matrices, self.stacked = page, matrices, matrices
        self.letters |= {name.letter for name in page.scope.written}
        models = sorted(self.scope.each(Model), key=lambda each: each[0].fitted)
        self.fit, *others = (PageFit(self, *each) for each in models)
        self.side_fits = [fit for fit in others if fit.model.fitted]

    def varies(self, name: Name, frame: Frame) -> bool:
        return False

    def term(self, node: Node, frame: Frame) -> Term:
        """A letter means one thing on a page, so a scalar is read only once in each frame."""
        if not isinstance(node, Symbol | t.Call):
            return super().term(node, frame)
        if self.matrices:
            return self._named(node, frame)
        within = (*frame.letters.items(), *frame.values.items(), frame.row, frame.free)
        key = node, (self.learned.random, frame.stacked, within)
        if key not in self.page.terms:
            self.page.terms[key] = self._named(node, frame)
        return self.page.terms[key]

    def _named(self, node: Symbol | t.Call, frame: Frame) -> Term:
        if body := self.page.definition(node):
            with self.unfolds(node):
                return self.term(body, frame)
        return super().term(node, frame)

    def _symbol(self, symbol: Symbol, frame: Frame) -> Term:
        if (name := resolved(symbol, frame)) in frame.values:
            return frame.values[name]
        if name == Name(name.letter) and (fewer := self.fit.counted(name.letter)) is not None:
            return m.length(self.fit.design.columns) - fewer
        fits = (self.fit, *self.side_fits)
        in_models = (modelled.in_model(fit, symbol, name, frame, fit is self.fit) for fit in fits)
        return (
            next(filter(None, in_models), None)
            or names.structural(self, symbol, name, frame)
            or strangers.stranger(self, symbol, name, frame)
        )

    def _function(self, head: Symbol, inside: Node, frame: Frame) -> None:
        """A letter before a bracket multiplies it."""


def _in_matrices(what: Declaration) -> bool | None:
    """A page may state one regression in both forms. None for what belongs to neither."""
    match what:
        case Criterion(model) | (Model() as model):
            return model.in_matrices
        case Trait("slopes" | "coefficients"):
            return True
    return None


def _head(left: Node) -> Node:
    """What a definition is kept under: R for R², and S_jk whether or not it has a comma."""
    match left:
        case t.Power(Symbol() as base, t.Number("2")):
            return _head(base)
        case Symbol():
            return replace(left, subscript=name_of(left).tags)
    return left


def _labels(typical: Node, used: Node) -> dict[str, str] | None:
    """What j and m stand for, if one symbol is an instance of the other."""
    if not (isinstance(typical, Symbol) and isinstance(used, Symbol) and typical.name == used.name):
        return None
    tags = [str(tag) for tag in used.subscript]
    if len(tags) < len(typical.subscript):
        tags = [part for tag in tags for part in (tag if tag.isdecimal() else [tag])]
    if len(tags) != len(typical.subscript) or replace(typical, subscript=used.subscript) != used:
        return None
    labels = {str(own): tag for own, tag in zip(typical.subscript, tags, strict=True) if own != tag}
    numbers = all(tag.isdecimal() or tag[0] in f"jmkKp{INDEX}" for tag in labels.values())
    return labels if numbers and labels.keys() <= TYPICAL.keys() else None
