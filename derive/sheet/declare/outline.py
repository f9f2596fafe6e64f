"""Go down a sheet, and note each declaration with the statements that it reaches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise, takewhile

from derive.formula import tree as t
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
    Outline,
    Trait,
    Unread,
    letters_of,
)
from derive.sheet.declare.comments import declared_by
from derive.sheet.declare.criteria import criterion_of, is_instrumented, objective_in
from derive.sheet.declare.cues import cues_of
from derive.sheet.declare.descriptions import DEPARTURES, ROLES, Describer
from derive.sheet.declare.lexicon import UNKNOWN, language_of
from derive.sheet.declare.models import (
    NOISE,
    is_recurrence,
    model_in,
    model_of_law,
    models_within,
    partition,
    usual_models,
)
from derive.sheet.declare.regressions import regressions_in
from derive.sheet.declare.sentences import Sentence, sentences_of, words_of
from derive.sheet.statement import Statement
from derive.sheet.writing import ERRORS, ZERO, has_moments, head_of, is_numeric, names, symbols
from numeric.errors import Error

EQUALS = ("=", "≡", ":=")
NEGATED = {"=": "≠", "≠": "="}
BROAD = 30
"""A chapter of more statements is not all about what its title names."""
SQUARED = ("least_squares", "residual_squares", "ordinary", "loss")
VAGUE = 2
"""So many unknown words about a thing may have said something that matters."""


def outline_of(statements: Sequence[Statement], given: Sequence[Declaration] = ()) -> Outline:
    """What is `given` comes from options. A model among it replaces the sheet's own."""
    return _Outliner(statements, given).outline()


class _Outliner:
    def __init__(self, statements: Sequence[Statement], given: Sequence[Declaration]) -> None:
        self.statements, self.last = statements, len(statements)
        self.language = language_of(" ".join(f"{s.preface} {s.before}" for s in statements[:200]))
        self.paragraphs = _paragraphs(statements)
        self.sections = _sections(statements)
        self.displayed = [statement.display for statement in statements]
        self.declared = [Declared(what, None, 0, self.last) for what in given]
        self.forced = next((what for what in given if isinstance(what, Model)), None)
        self.model = self.forced
        self.cues: dict[int, Cue] = {}
        self.roles: list[dict[int, str]] = [{} for _ in statements]
        self.faults: list[str] = []
        self.wordy: set[int] = set()
        self.series = "", 0
        self.subject: tuple[Symbol, ...] = ()

    def outline(self) -> Outline:
        opened = -1
        for sentence in sentences_of(self.statements, self.language):
            if sentence.trailing and sentence.start not in self.sections[sentence.start - 1]:
                continue
            for index in range(opened + 1, max([sentence.start, *sentence.statements]) + 1):
                self._open(opened := index)
            self._read(sentence)
        lines = map(self._line, range(self.last))
        return Outline(tuple(lines), tuple(self.declared), tuple(self.faults))

    def _line(self, index: int) -> Line:
        statement, cues = self.statements[index], self.cues[index]
        if any(start in self.wordy for start in range(self.sections[index].start, index + 1)):
            cues |= Cue.WORDY
        return Line(
            statement.chain, cues, self.roles[index], statement.display,
            statement.joint == "⇒", self.paragraphs[index], self.sections[index], statement.place(0),
        )  # fmt: skip

    def _declare(self, what: Declaration, start: int, end: int, fades: int = 0) -> None:
        if isinstance(what, Model):
            if self.forced and (what.in_matrices or _outline(what) != _outline(self.forced)):
                return
            self.model, end = what, self.last
        place = self.statements[min(start, self.last - 1)].place(0)
        self.declared.append(Declared(what, place, start, end, max(end, fades)))

    def _open(self, index: int) -> None:
        """The heading and the comments above a statement."""
        statement, section = self.statements[index], self.sections[index]
        if section.start == index:
            before = self.statements[index - 1].heading.split("\n") if index else []
            titles = statement.heading.split("\n")
            for depth, title in enumerate(titles, 1):
                if titles[:depth] != before[:depth] or depth == len(titles):
                    within = (
                        s.heading.split("\n")[:depth] == titles[:depth]
                        for s in self.statements[index:]
                    )
                    length = next(
                        (n for n, inside in enumerate(within) if not inside), self.last - index
                    )
                    for what in _named(
                        Sentence(tuple(words_of(title, self.language)), index), True
                    ):
                        broad = isinstance(what, Unread) and depth < len(titles) and length > BROAD
                        self._declare(what, index, index + length * (not broad), index + length)
        for comment in (each for each in statement.directives if each.kind != "given"):
            try:
                for what in declared_by(comment.kind, comment.text, self.model):
                    self.declared.append(Declared(what, comment.place, index, self.last, self.last))
                    self.model = what if isinstance(what, Model) else self.model
            except Error as refusal:
                where = f"{comment.place.file}:{comment.place.line}"
                self.faults.append(
                    f"{where}: the comment derive: {comment.kind} was not read: {refusal}"
                )

    def _read(self, sentence: Sentence) -> None:
        start = sentence.start
        paragraph, section = self.paragraphs[start].stop, self.sections[start].stop
        if sentence.words[0].kind == "where" and (
            sentence.trailing or start > self.paragraphs[start].start
        ):
            start -= 1
        near = start + (start < sentence.start) if sentence.trailing else paragraph
        if sentence.has(UNKNOWN):
            self.wordy.add(self.paragraphs[start].start)
        if sentence.words[0].kind == "otherwise":
            self._turn(start)
        self.cues |= cues_of(sentence, self.displayed)
        count = len(self.declared)
        for index in sentence.statements:
            self._statement(index, sentence, start)
        found = [declared.what for declared in self.declared[count:]]
        for what in _named(sentence, False):
            if not any(isinstance(other, Criterion | Method) for other in found) or what != Unread(
                "objective"
            ):
                self._declare(what, start, near, section)
        understood = any(isinstance(what, Criterion | Method) for what in found)
        if not understood and _minimises_something_else(sentence):
            self._declare(
                Unread("objective"), start, start if self._has_criterion(start) else near, near
            )
        constrained = any(isinstance(what, Criterion) and what.conditions for what in found)
        if sentence.has("minimise") and sentence.has("subject_to") and not constrained:
            self._declare(Unread("objective"), start, near)
        if not any(isinstance(what, Model) for what in found) or sentence.has("slope", "residual"):
            for what in regressions_in(sentence):
                self._declare(what, start, section)
        self._describe(sentence, start, near)

    def _has_criterion(self, start: int) -> bool:
        within = (d.what for d in self.declared[-60:] if d.start >= self.sections[start].start)
        return any(isinstance(what, Criterion | Method) for what in within)

    def _describe(self, sentence: Sentence, start: int, near: int) -> None:
        section = self.sections[sentence.start].stop
        error = self.model.error.name if self.model and self.model.error else ""
        describer = Describer(sentence.words, self.subject, error)
        said = list(describer.declarations())
        self.subject = describer.subject or self.subject
        for what in said:
            if isinstance(what, Unread):
                self._declare(what, start, near, section)
            elif sentence.has("deny", "example"):
                if not isinstance(what, Definition):
                    for letter in sorted(letters_of(what)):
                        self._declare(Unread(letter), start, start, section)
            elif sentence.has("if") and not sentence.has("suppose"):
                self._declare(what, start, near, section)
            elif isinstance(what, Definition):
                self._declare(what, start, section)
            else:
                lasting = isinstance(what, Trait) and what.quality in ROLES | {"shape"}
                lasting |= bool(letters_of(what) & {ERRORS.name, error})
                self._declare(what, start, self.last if lasting else section, self.last)
        described = {
            thing.name for what in said if isinstance(what, Trait) for thing in what.things
        }
        for at, word in enumerate(sentence.words):
            clause = takewhile(
                lambda word: word.kind not in ("comma", "formula"), sentence.words[at + 1 : at + 8]
            )
            unknown = sum(word.kind == UNKNOWN for word in clause)
            things = [*symbols(word.node)] if word.kind == "math" and word.node else []
            things = list(self.subject) if word.kind == "they" else things
            if word.kind == "errors" or any(thing.name == error for thing in things):
                for subject in ("mean", "variance", "covariance") * (
                    unknown > 0 and not sentence.has("classical")
                ):
                    self._declare(Unread(subject), start, near)
            elif word.kind == "regressors" and unknown >= VAGUE:
                self._declare(Unread("regressors"), start, start, near)
            for thing in things:
                named = (
                    sentence.has("name") and thing.name not in described and sentence.has(UNKNOWN)
                )
                if named or (word.kind == "they" and unknown):
                    self._declare(Unread(thing.name), start, near)
                elif unknown >= VAGUE:
                    self._declare(Unread(thing.name), start, start, near)

    def _turn(self, start: int) -> None:
        """ "Otherwise" ends the last condition, and supposes its opposite."""
        last = next((d for d in reversed(self.declared) if isinstance(d.what, Assumption)), None)
        if last and isinstance(last.what, Assumption) and last.end > start:
            self.declared[self.declared.index(last)] = replace(last, end=start, fades=start)
            if sign := NEGATED.get(last.what.relation.relations[0].sign):
                opposite = replace(last.what.relation, relations=(t.Relation(sign),))
                self._declare(Assumption(opposite), start, self.paragraphs[start].stop)

    def _statement(self, index: int, sentence: Sentence, start: int) -> None:
        if any(comment.kind == "given" for comment in self.statements[index].directives):
            self.cues[index] |= Cue.GIVEN
        chain, cue, roles = self.statements[index].chain, self.cues[index], self.roles[index]
        if self.statements[index].ignored:
            roles.update(dict.fromkeys(range(len(chain.relations)), "marked derive: ignore"))
            return
        paragraph, section = self.paragraphs[index].stop, self.sections[index].stop
        if objective := objective_in(chain, sentence.has("minimise")):
            for what in criterion_of(objective, self.model):
                if isinstance(what, Criterion):
                    what = replace(what, estimates=_estimates(sentence, chain))
                    if renamed := _renamed(what.model, what.estimates):
                        self._declare(renamed, start, section)
                self._declare(what, start, section)
        elif self._estimating(index, sentence):
            return
        for link, relation in enumerate(chain.relations):
            left, right = chain.members[link : link + 2]
            stated = Chain((left, right), (relation,))
            if t.holds(t.Unreadable, stated) and not head_of(left):
                if cue & Cue.SUPPOSED:
                    self._declare(Unread("data"), start, start, section)
                continue
            if link == 0 and not objective and (model := self._model_in(stated)):
                self._declare(model, index, self.last)
                if isinstance(right, t.Grid | t.Bracket):
                    self.declared[-1] = replace(self.declared[-1], end=section, fades=section)
                if (head := head_of(left)) and head[1]:
                    self._declare(Definition(left, right), index, self.last)
                observed = isinstance(left, Symbol) and left.subscript and not left.accents
                if not (model.fitted and observed and not model.error):
                    roles[0] = "a model" if not model.fitted else "a fitted model"
            elif (
                relation.sign == "∈"
                and isinstance(left, Symbol)
                and (trait := _member(left, right))
            ):
                self._declare(trait, start, self.last if trait.sides else section)
            elif relation.sign in EQUALS and is_recurrence(left, right):
                self._declare(Assumption(stated), index, section)
                self.series = names(left)[0].letter, section
                roles[link] = "a recurrence"
            elif self._is_about_errors(left, relation, right) and not cue & Cue.DENIED:
                passing = sentence.has("if") and cue & Cue.SUPPOSED
                self._declare(
                    Assumption(stated), start, paragraph if passing else self.last, self.last
                )
                roles[link] = "an assumption"
            elif cue & Cue.SUPPOSED or relation.sign == "⊥":
                if all(r.sign == "=" for r in chain.relations) and is_numeric(chain.members[-1]):
                    stated = Chain((left, chain.members[-1]), (relation,))
                scene = sentence.has("suppose") or relation.sign == "⊥"
                lasting = scene and (has_moments(left) or relation.sign in "∼⊥→")
                self._declare(Assumption(stated), start, section if lasting else paragraph, section)
                roles[link] = "a condition"
            elif link == 0 and cue & Cue.DEFINING and head_of(left) and relation.sign in EQUALS:
                if sentence.has("where") and start < index and not names(left)[0].accents:
                    self._declare(Definition(left, right), start, index)

    def _model_in(self, link: Chain) -> Model | None:
        (left, right), sign = link.members, link.relations[0].sign
        if sign == "∼":
            if model := model_of_law(left, right):
                self._declare(Assumption(link), len(self.cues) - 1, self.last)
            return model
        if sign not in EQUALS or is_recurrence(left, right):
            return None
        matrix = self.model if self.model and self.model.in_matrices else usual_models()[3]
        model = model_in(left, right) or (
            isinstance(left, Symbol) and partition(left, right, matrix)
        )
        return model if model and not _in_deviations(model, self.model) else None

    def _estimating(self, index: int, sentence: Sentence) -> bool:
        """Constraints on the criterion, or the moment conditions of an instrument."""
        chain, section = self.statements[index].chain, self.sections[index].stop
        model = next(models_within(chain), None) or self.model
        if not model or not chain.relations:
            return False
        earlier = next((d for d in reversed(self.declared) if isinstance(d.what, Criterion)), None)
        before = sentence.words[: [word.index for word in sentence.words].index(index)]
        letters = {effect.coefficient.name for effect in model.effects} | {"b"}
        if any(word.kind == "subject_to" for word in before) and letters & {
            s.name for s in symbols(chain)
        }:
            criterion = Criterion(model, ZERO)
        elif is_instrumented(chain, model) and (
            sentence.has("solve", "let", "instruments") or self.cues[index] & Cue.GIVEN
        ):
            criterion = Criterion(model, None)
        else:
            return False
        if earlier and isinstance(earlier.what, Criterion) and earlier.start >= sentence.start - 1:
            criterion = earlier.what
        self._declare(model, sentence.start, self.last)
        self._declare(
            replace(criterion, conditions=(*criterion.conditions, chain)), sentence.start, section
        )
        self.roles[index][0] = "a condition on the estimates"
        return True

    def _is_about_errors(self, left: Node, relation: t.Relation, right: Node) -> bool:
        """A moment or the law of the errors, or of the errors with the regressors."""
        model = self.model
        errors = {model.error.name} if model and model.error and not model.fitted else {"ε", "u"}
        errors -= {self.series[0]} if len(self.cues) <= self.series[1] else set()
        if relation.sign == "∼":
            about: tuple[Node, ...] = (left.body if isinstance(left, t.Given) else left,)
            if not isinstance(about[0], Symbol):
                return False
        elif (
            isinstance(left, t.Call)
            and left.name in ("E", "Var", "Cov", "Corr")
            and not has_moments(right)
        ):
            about = left.arguments
        else:
            return False
        plain = (Symbol, t.Product, t.Power, t.Transpose, t.Number)
        if not all(isinstance(part, plain) for node in about for part in t.walk(node)):
            return False
        own = names(*about)
        data = {name.letter for name in model.data} if model else set()
        others = (errors | data | set("xXzZ") | (NOISE - {"e"})) - set("yY")
        return any(name.letter in errors for name in own) and all(
            name.letter in others and not name.accents for name in own
        )


def _named(sentence: Sentence, heading: bool) -> Iterator[Declaration]:
    """The methods that words name, and in a heading the departures too."""
    kinds = dict.fromkeys(word.kind for word in sentence.words)
    methods = [Method(kind) for kind in kinds if kind in set(Method)]
    if "intercept" in kinds and Method.ORIGIN in methods:
        methods.remove(Method.ORIGIN)
    yield from sorted(methods, key=lambda method: method is not Method.ORDINARY)
    if "only" in kinds and "regressors" in kinds and "intercept" not in kinds:
        yield Unread("constant")
    if "normal_model" in kinds:
        yield Trait("normal", (ERRORS,))
    if heading:
        yield from (Unread(subject) for kind in kinds for subject in DEPARTURES.get(kind, ()))


def _estimates(sentence: Sentence, chain: Chain) -> tuple[Symbol, ...]:
    """The marked symbols that are said to minimise, or are set to an argmin."""
    if isinstance(chain.members[-1], t.Minimum) and chain.relations:
        return tuple(symbols(chain.members[0]))
    lone = (word.node for word in sentence.words if isinstance(word.node, Symbol))
    return tuple(dict.fromkeys(s for s in lone if s.accents and s.accents != ("bar",) or s.mark))


def _renamed(model: Model, estimates: tuple[Symbol, ...]) -> Model | None:
    """In the letters of its estimates, where those are not its own under hats."""
    own = {effect.coefficient.name for effect in model.effects} | set("αβ")
    if len(estimates) != len(model.effects) or own & {symbol.name for symbol in estimates}:
        return None
    pairs = zip(model.effects, estimates, strict=True)
    return replace(model, effects=tuple(replace(e, coefficient=s) for e, s in pairs), fitted=True)


def _in_deviations(model: Model, earlier: Model | None) -> bool:
    """The same line again, in small letters and so with no intercept."""
    if not earlier or not earlier.intercept or model.intercept:
        return False
    return (
        {name._replace(letter=name.letter.upper()) for name in model.data}
        == earlier.data
        != model.data
    )


def _member(symbol: Symbol, among: Node) -> Trait | None:
    """D ∈ {0, 1}, p ∈ (0, 1) or X ∈ R^{n×k}."""
    match among:
        case t.Bracket(t.Items((t.Number("0"), t.Number("1"))), "{" | "(" as kind):
            return Trait("binary" if kind == "{" else "fraction", (symbol,))
        case t.Power(Symbol("R"), t.Product((rows, columns), "×")):
            return Trait("shape", (symbol,), (rows, columns))
    return None


def _outline(model: Model) -> tuple[int, bool]:
    return len(model.effects), model.intercept


def _runs(keys: Iterable[int]) -> list[range]:
    """For each item, the run of equal ones that it is in."""
    found: list[range] = []
    for _, group in groupby(keys):
        length = len(list(group))
        found += [range(len(found), len(found) + length)] * length
    return found


def _paragraphs(statements: Sequence[Statement]) -> list[range]:
    """A display that stands alone belongs to the words above it."""
    fresh = (
        this.paragraph != last.paragraph
        and (this.section != last.section or last.display or not this.display or bool(this.before))
        for last, this in pairwise((*statements[:1], *statements))
    )
    return _runs(accumulate(map(int, fresh)))


def _minimises_something_else(sentence: Sentence) -> bool:
    """Whether what follows "minimise" is a formula or has an unknown word."""
    kinds = [word.kind for word in sentence.words]
    if "minimise" not in kinds or sentence.has(*SQUARED):
        return False
    at = kinds.index("minimise") + 1
    aim = [*takewhile(lambda word: word.kind not in ("comma", "then"), sentence.words[at : at + 4])]
    written = [word.node for word in aim[:2] if word.kind == "math" and word.node]
    if written:
        return not head_of(written[0])
    return any(word.kind == UNKNOWN for word in aim[:2]) or "of" in kinds[at : at + 1]


def _sections(statements: Sequence[Statement]) -> list[range]:
    """Each statement's section, with the sections within it."""
    runs = _runs(statement.section for statement in statements)
    found: dict[range, range] = {}
    for run in dict.fromkeys(runs):
        stop = run.stop
        while stop < len(statements) and statements[run.start].covers(statements[stop]):
            stop = runs[stop].stop
        found[run] = range(run.start, stop)
    return [found[run] for run in runs]
