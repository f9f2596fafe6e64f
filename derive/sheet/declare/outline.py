"""Go down a sheet, and note each declaration with the statements that it reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, pairwise

from derive.formula import tree as t
from derive.formula.tree import Symbol
from derive.sheet.declarations import (
    ROLES,
    Assumption,
    Criterion,
    Cue,
    Declaration,
    Declared,
    Definition,
    Line,
    Method,
    Model,
    Objective,
    Outline,
    Trait,
    Unread,
    letters_of,
)
from derive.sheet.declare.changes import changes_in
from derive.sheet.declare.comments import declared_by
from derive.sheet.declare.counts import counts_in
from derive.sheet.declare.criteria import carried_into
from derive.sheet.declare.cues import cues_of
from derive.sheet.declare.descriptions import DEPARTURES, Describer
from derive.sheet.declare.formulas import read_formula
from derive.sheet.declare.ledger import RECENT, Ledger
from derive.sheet.declare.lexicon import UNKNOWN
from derive.sheet.declare.models import model_of_law
from derive.sheet.declare.namings import namings_in, optima_in
from derive.sheet.declare.objectives import objective_of
from derive.sheet.declare.phrases import NOUNS, Things, symbols_in
from derive.sheet.declare.placing import Formula
from derive.sheet.declare.regressions import regressions_in
from derive.sheet.declare.sentences import IDLE, Sentence, Word, sentences_of, words_of
from derive.sheet.declare.vagueness import minimises_something_else, unread_in
from derive.sheet.statement import Statement
from derive.sheet.writing import ERRORS, OBSERVATIONS, name_of, names, symbols
from numeric.errors import Error

NEGATED = {"=": "≠", "≠": "="}
BROAD = 30
"""A chapter of more statements is not all about what its title names."""
OBJECTIVE = Unread("objective")


def outline_of(statements: Sequence[Statement], given: Sequence[Declaration] = ()) -> Outline:
    """What is `given` comes from options. A model among it replaces the sheet's own."""
    return _Outliner(statements, given).outline()


class _Outliner(Ledger):
    """`subject` is what the last sentence spoke of, and `innovations` drive the latest series."""

    def __init__(self, statements: Sequence[Statement], given: Sequence[Declaration]) -> None:
        super().__init__(statements, given)
        self.displayed = [statement.display for statement in statements]
        self.cues: dict[int, Cue] = {}
        self.roles: dict[int, dict[int, str]] = {}
        self.faults: list[str] = []
        self.wordy: set[int] = set()
        self.subject: Things = ()
        self.verb: tuple[Word, ...] = ()  # it ends a paragraph, and its object is displayed below
        self.innovations: Things = ()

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
        paragraph = self.paragraphs[index]
        alone = statement.display and not statement.joint and index == paragraph[-1]
        if (
            alone
            and cues in (Cue.NONE, Cue.INFERRED)
            and (statement.before or statement.preface or paragraph[1:])
        ):
            cues |= Cue.CONCLUDING
        follows, section = statement.joint == "⇒", self.sections[index]
        return Line(
            statement.chain, cues, self.roles[index], statement.display, follows, paragraph,
            section, statement.place(0),
        )  # fmt: skip

    def _open(self, index: int) -> None:
        """The heading and the comments above a statement."""
        if self.sections[index].start == index:
            self.innovations = ()
            self.declared += carried_into(self, index)
            self._heading(index)
        for comment in (each for each in self.statements[index].directives if each.kind != "given"):
            try:
                for what in declared_by(comment.kind, comment.text, self.model):
                    self.declared.append(Declared(what, comment.place, index, self.last, self.last))
                    self.model = what if isinstance(what, Model) else self.model
            except Error as refusal:
                where = f"{comment.place.file}:{comment.place.line}"
                self.faults.append(
                    f"{where}: the comment derive: {comment.kind} was not read: {refusal}"
                )

    def _heading(self, index: int) -> None:
        before = self.statements[index - 1].heading.split("\n") if index else []
        titles = self.statements[index].heading.split("\n")
        for depth, title in enumerate(titles, 1):
            if titles[:depth] == before[:depth] and depth < len(titles):
                continue
            later = (each.heading.split("\n")[:depth] for each in self.statements[index:])
            ended = (n for n, heading in enumerate(later) if heading != titles[:depth])
            length = next(ended, self.last - index)
            words = tuple(words_of(title, self.language))
            lapses = [Unread(topic) for word in words for topic in DEPARTURES.get(word.kind, ())]
            for what in (*_named(Sentence(words, index)), *lapses):
                broad = isinstance(what, Unread) and depth < len(titles) and length > BROAD
                self.declare(what, index, index + length * (not broad), index + length)

    def _read(self, sentence: Sentence) -> None:
        start = sentence.start
        paragraph = self.paragraphs[start]
        if sentence.words[0].kind == "where" and (sentence.trailing or start > paragraph.start):
            start -= 1
        near = start + (start < sentence.start) if sentence.trailing else paragraph.stop
        if sentence.has(UNKNOWN, "varying", "multiplied", "divided", "raised", "lowered"):
            self.wordy.add(self.paragraphs[start].start)
        if sentence.words[0].kind == "otherwise":
            self._turn(start)
        self.cues |= cues_of(sentence, self.displayed)
        count = len(self.declared)
        for index in sentence.statements:
            self._formula(index, sentence, start)
        found = [declared.what for declared in self.declared[count:]]
        self._criteria(sentence, found, start, near)
        aimed = any(isinstance(d.what, Criterion | Objective) for d in self.declared[count:])
        explained = self._regressions(sentence, found, start) | ({OBJECTIVE} if aimed else set())
        self._describe(sentence, start, near, explained)

    def _formula(self, index: int, sentence: Sentence, start: int) -> None:
        if any(comment.kind == "given" for comment in self.statements[index].directives):
            self.cues[index] |= Cue.GIVEN
        model = self.model
        formula = Formula(self, index, sentence, start, self.cues[index])
        read_formula(formula)
        self.roles[index] = formula.roles
        if formula.innovations or self.model is not model:
            self.innovations = formula.innovations

    def _criteria(
        self, sentence: Sentence, found: list[Declaration], start: int, near: int
    ) -> None:
        """What the words say is minimised, beside what the sentence's formulas have `found`."""
        section = self.sections[sentence.start]
        understood = any(isinstance(what, Criterion | Method) for what in found)
        models = [model for model, _ in self.since(self.paragraphs[start].start, Model)]
        for what in _named(sentence):
            lasting = isinstance(what, Trait) and what.things == (OBSERVATIONS,)
            self.declare(what, start, section.stop if lasting else near, section.stop)
            if what is Method.ORIGIN and any(m.error and m.intercept for m in models):
                self.declare(Unread("truth"), start, near)  # it may keep its intercept
            if what is Method.ORIGIN and models and near < section.stop:
                self.declare(Unread("constant"), near, section.stop)
        chains = [self.statements[at].chain for at in section]
        above, below = chains[: sentence.start - section.start], chains[start - section.start :]
        led = replace(sentence, words=(*self.verb, *sentence.words))
        self.verb = tuple(w for w in sentence.words[-1:] if w.kind in ("minimise", "maximise"))
        if objective := objective_of(led, above[-RECENT:], below[:RECENT], understood):
            self.declare(objective, start, section.stop)
            understood = True
        for optimum in optima_in(sentence) if not understood else ():
            self.declare(optimum, start, section.stop)
            understood = True
        if not understood and minimises_something_else(sentence):
            settled = any(
                any(self.since(section.start, kind)) for kind in (Criterion, Objective, Method)
            )
            self.declare(OBJECTIVE, start, start if settled else near, near)
        constrained = any(isinstance(what, Criterion) and what.conditions for what in found)
        derivative = any(t.holds(t.Derivative, word.node) for word in sentence.words if word.node)
        if sentence.has("minimise") and sentence.has("subject_to"):
            for lapse in [OBJECTIVE] * (not constrained and not derivative):
                self.declare(lapse, start, near)

    def _regressions(self, sentence: Sentence, found: list[Declaration], start: int) -> set[Unread]:
        """Those in words, and their counts and changes. It returns the lapses that they explain."""
        paragraph, section = self.paragraphs[sentence.start], self.sections[sentence.start]
        models = [model for model, _ in self.since(paragraph.start, Model)]
        truth = next((model for model in models if model.error and not model.fitted), None)
        spoken = [symbol for word in sentence.words for symbol in symbols_in(word)]
        written, explained = [*spoken, *self.written(paragraph)], set[Unread]()
        stated = any(isinstance(what, Model) for what in found)
        if not stated or truth or sentence.has("slope", "residual"):
            for what in filterfalse(self._takes_letters, regressions_in(sentence, truth, written)):
                self.declare(what, start, section.stop)
                if truth and isinstance(what, Model) and not sentence.has("mismeasured"):
                    explained |= {Unread("mean"), Unread("regressors")}
        for what in counts_in(sentence, any(self.since(section.start, Model))):
            lasting = isinstance(what, Trait) and what.quality != "part"
            self.declare(what, start, self.last if lasting else paragraph.stop, section.stop)
        for what in (changes := changes_in(sentence, self.model, written)):
            self.declare(what, start, paragraph.stop, section.stop)
        return explained | ({Unread("data")} if changes else set())

    def _takes_letters(self, what: Declaration) -> bool:
        """Whether its guessed letters are those of a stated model of something else."""
        if not isinstance(what, Model) or what.fitted:
            return False
        letter, response = what.effects[-1].coefficient.name, names(what.response)[0].letter.lower()
        return any(
            model.error
            and names(model.response)[0].letter.lower() != response
            and any(effect.coefficient.name == letter for effect in model.effects)
            for model, _ in self.since(0, Model)
        )

    def _describe(self, sentence: Sentence, start: int, near: int, explained: set[Unread]) -> None:
        section = self.sections[sentence.start].stop
        error = self.model.error.name if self.model and self.model.error else ""
        nouns = self._nouns(sentence)
        describer = Describer(sentence.words, nouns, self.subject, error)
        said = [*describer.declarations(), *(named := list(namings_in(sentence, nouns)))]
        self.subject = describer.subject or self.subject
        self.innovations = describer.nouns["innovations"]
        if not describer.understood:
            self.wordy.add(self.paragraphs[start].start)
        if named and sentence.has("divisor"):
            explained = explained | {Unread("data")}
        own = [m.error for m, _ in self.since(sentence.start, Model) if m.fitted and m.error]
        for what in dict.fromkeys(said):
            if any(what == Trait("residual", (residual,)) for residual in own):
                continue  # it is that regression's, and not any fit's
            if not _is_superseded(what, sentence, explained):
                self._declare_said(what, sentence, start, near)
            law = isinstance(what, Assumption) and what.relation
            if law and law.relations[0].sign == "∼" and (model := model_of_law(*law.members)):
                self.declare(model, start, section)
        described = {letter for what in said for letter in letters_of(what)}
        for lapse, sure in unread_in(sentence, self.subject, self.model, described):
            self.declare(lapse, start, near if sure else start, near)

    def _declare_said(self, what: Declaration, sentence: Sentence, start: int, near: int) -> None:
        section = self.sections[sentence.start].stop
        errors = {ERRORS.name, ((self.model and self.model.error) or ERRORS).name}
        if isinstance(what, Unread):
            roles = (role for index in sentence.statements for role in self.roles[index].values())
            stays = "a model" in roles and what.subject in ("mean", "rank")
            doubted = what.subject == "rank" and sentence.has("if")
            self.declare(what, start, start if doubted else section if stays else near, section)
        elif sentence.has("deny", "example"):
            for letter in sorted(letters_of(what)):
                self.declare(Unread(letter), start, start, section)
        elif isinstance(what, Definition):
            self.declare(what, start, section)
        elif _is_passing(what, sentence):
            self.declare(what, start, near, section)
        else:
            lasting = isinstance(what, Trait) and what.quality in ROLES | {"shape"}
            lasting |= bool(letters_of(what) & errors)
            self.declare(what, start, self.last if lasting else section, self.last)

    def _nouns(self, sentence: Sentence) -> dict[str, Things]:
        """With no model, the errors are a series' innovations, and the data its one variable."""
        nouns: dict[str, Things] = {name: (noun,) for name, noun in NOUNS.items()}
        nouns |= {"innovations": self.innovations, "components": self.subject}
        spoken = [symbol for word in sentence.words for symbol in symbols_in(word)]
        written = [*spoken, *self.written(self.paragraphs[sentence.start])]
        for model, _ in self.since(self.sections[sentence.start].start, Model):
            listed = not any(effect.vector or effect.run for effect in model.effects)
            own = (effect.regressor for effect in model.effects if listed and effect.regressor)
            each = tuple(dict.fromkeys(symbols(*own)))
            return nouns | {"each regressor": each, "stated regressors": each}
        simple = not any(
            (s.name == "X" and not s.subscript) or s.subscript == ("2",) for s in written
        )
        nouns |= {"each regressor": (Symbol("x", ("i",)),) * simple, "stated regressors": ()}
        nouns[OBSERVATIONS.name] = (_sample(written),)
        noise = {s for s in written if s.name in "εu" and not s.accents}
        alone = (
            len(noise) == 1
            and not self.model
            and not any(s.name in "βbXyY" or s.accents for s in written)
        )
        errors = self.innovations or tuple(noise) * alone
        return nouns | ({ERRORS.name: errors} if errors else {})

    def _turn(self, start: int) -> None:
        """ "Otherwise" ends the last condition, and supposes its opposite."""
        for condition, declared in list(self.since(0, Assumption))[:1]:
            if declared.end > start:
                ended = replace(declared, end=start, fades=start)
                self.declared[self.declared.index(declared)] = ended
                if sign := NEGATED.get(condition.relation.relations[0].sign):
                    opposite = replace(condition.relation, relations=(t.Relation(sign),))
                    self.declare(Assumption(opposite), start, self.paragraphs[start].stop)


def _sample(written: Sequence[Symbol]) -> Symbol:
    """The one variable that has rows or a mean, where nothing is fitted."""
    rows = [s for s in written if "bar" in s.accents or name_of(s).tags[-1:] in (("i",), ("n",))]
    data = {s.name for s in written if s.name in "xyzXYZ"} or {
        s.name for s in rows if s.name in "vwVW"
    }
    data = data & {s.name for s in written if "bar" in s.accents} if data >= {"z", "x"} else data
    fitted = any(s.name in "βb" or (s.accents == ("hat",) and s.name in "yYuε") for s in written)
    if len(data) == 1 and not fitted and any(s.name in data for s in rows):
        return Symbol(data.pop(), ("i",))
    return replace(OBSERVATIONS, subscript=("i",))


def _is_superseded(what: Declaration, sentence: Sentence, explained: set[Unread]) -> bool:
    """By what the same sentence says more exactly."""
    match what:
        case Trait("centred"):
            return Unread("data") in explained
        case Assumption(t.Chain((t.Call(moment), _), (t.Relation("≠"),))):
            return any(t.calls(moment, word.node) for word in sentence.words if word.node)
    return what in explained


def _is_passing(what: Declaration, sentence: Sentence) -> bool:
    """What an "if" supposes, or a departure from the usual errors, holds for its paragraph."""
    departs = isinstance(what, Trait) and what.quality in ("heteroskedastic", "correlated")
    return departs or (sentence.has("if") and not sentence.has("suppose"))


def _named(sentence: Sentence) -> Iterator[Declaration]:
    """The methods that words name."""
    kinds = dict.fromkeys(word.kind for word in sentence.words)
    methods = [Method(kind) for kind in kinds if kind in set(Method)]
    order = [word.kind for word in sentence.words if word.kind not in IDLE]
    if ("not", "intercept") in pairwise(order):
        methods.append(Method.ORIGIN)
    elif "intercept" in kinds and Method.ORIGIN in methods:
        methods.remove(Method.ORIGIN)
    yield from sorted(methods, key=lambda method: method is not Method.ORDINARY)
    only = "only" in kinds and "regressors" in kinds and "intercept" not in kinds
    if only or (Method.ORIGIN in methods and "binary" in kinds):  # dummies may add up to one
        yield Unread("constant")
    if kinds.keys() & {"maximum_likelihood", "likelihood", "log_likelihood"}:
        yield Trait("parametric", (OBSERVATIONS,))
    if "logistic" in kinds:
        yield Trait("logistic", (OBSERVATIONS,))
    if "several_responses" in kinds:
        yield Trait("shape", (Symbol("Y"),), (Symbol("n"), Symbol("m")))
    if "normal_model" in kinds:
        yield Trait("normal", (ERRORS,))
