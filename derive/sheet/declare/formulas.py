"""What a formula declares: a model, a criterion, an assumption, a condition or a definition."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derive.formula import tree as t
from derive.formula.series import labelled
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.declarations import (
    Assumption,
    Criterion,
    Cue,
    Definition,
    Model,
    Trait,
    Unread,
)
from derive.sheet.declare.criteria import (
    criterion_of,
    is_instrumented,
    is_second_condition,
    objective_in,
)
from derive.sheet.declare.ledger import Ledger
from derive.sheet.declare.lexicon import PLAIN
from derive.sheet.declare.models import (
    MATRIX_MODEL,
    NOISE,
    U,
    Y,
    is_recurrence,
    model_in,
    model_of_law,
    models_within,
    partition,
    solved_for_latest,
)
from derive.sheet.declare.panels import is_panel, within_estimates
from derive.sheet.declare.sentences import Sentence
from derive.sheet.writing import (
    EQUALS,
    MOMENTS,
    ONE,
    ZERO,
    dated,
    has_moments,
    head_of,
    is_counter,
    is_numeric,
    name_of,
    names,
    related,
    shows_matrices,
    signed_terms,
    symbols,
    with_sums,
)

ON_ERRORS = (Unread("mean"), Unread("variance"), Unread("covariance"))

SETTING = ("where", "let", "suppose")


@dataclass
class Formula:
    """One statement in its sentence. What the sentence declares holds from `start`.

    `roles` say what each link that declares states. A recurrence has `innovations`.
    """

    ledger: Ledger
    index: int
    sentence: Sentence
    start: int
    cue: Cue
    roles: dict[int, str] = field(default_factory=dict)
    innovations: tuple[Symbol, ...] = ()

    def __post_init__(self) -> None:
        self.statement = self.ledger.statements[self.index]
        self.chain = self.statement.chain
        self.paragraph = self.ledger.paragraphs[self.index]
        self.section = self.ledger.sections[self.index]
        words = self.sentence.words
        self.before = words[: [word.index for word in words].index(self.index)]

    def read(self) -> None:
        chain = self.chain
        if self.statement.ignored:
            self.roles = dict.fromkeys(range(len(chain.relations)), "marked derive: ignore")
            return
        objective = objective_in(chain, self.sentence.has("minimise"))
        if objective:
            self._criterion(objective)
        elif self._estimating():
            return
        for link, relation in enumerate(chain.relations):
            stated = Chain(chain.members[link : link + 2], (relation,))
            if role := self._link(stated, link == 0 and not objective):
                self.roles[link] = role

    def _link(self, stated: Chain, first: bool) -> str:
        ledger, cue, start = self.ledger, self.cue, self.start
        (left, right), sign = stated.members, stated.relations[0].sign
        if t.holds(t.Unreadable, stated) and not head_of(left):
            if cue & Cue.SUPPOSED:
                ledger.declare(Unread("data"), start, start, self.section.stop)
            return ""
        if part := _part_of_rows(stated):
            ledger.declare(Trait("part", (part,)), start, self.section.stop)
        if sign == "∈" and isinstance(left, Symbol) and (trait := _member(left, right)):
            ledger.declare(trait, start, ledger.last if trait.sides else self.section.stop)
            return ""
        if self.sentence.has("only") and sign in "<>≤≥" and getattr(left, "name", "") in ("y", "Y"):
            ledger.declare(Unread("truth"), start, self.paragraph.stop)  # the sample is selected
        if _has_more_columns(stated):
            end = ledger.last if any(ledger.since(start, Model)) else self.section.stop
            ledger.declare(
                Unread("rank"), start, self.paragraph.stop if self.sentence.has("if") else end
            )
        if sign in EQUALS and (role := self._generating(stated, first)) is not None:
            return role
        if first and sign == "∼" and (model := model_of_law(left, right)):
            ledger.declare(Assumption(stated), self.index, ledger.last)
            return self._model(model, stated)
        if cue & Cue.DENIED:
            return self._denied(stated)
        if self._is_about_errors(stated):
            passing = self.sentence.has("if") and Cue.SUPPOSED in cue
            end = self.paragraph.stop if passing else ledger.last
            ledger.declare(Assumption(stated), start, end, ledger.last)
            return "an assumption"
        if first and sign in EQUALS and self._names_a_moment(left, right):
            ledger.declare(Definition(left, right), self.index, self.section.stop)
            return "a definition"
        if sign == "=" and self.sentence.has("minimise") and _names_an_optimum(left, right):
            return "the point at which it is least"
        if self._sets_the_scene(stated):
            ledger.declare(Assumption(stated), start, self.section.stop)
            return "an assumption"
        counted = left == Symbol("n") and sign == "=" and isinstance(right, t.Number)
        if sign == "∼" and (model := ledger.model):
            if (
                isinstance(left, Symbol)
                and not model.fitted
                and model.error
                and left in (e.coefficient for e in model.effects)
            ):
                ledger.declare(Assumption(stated), start, self.section.stop)
                return "an assumption"
            if any(name.accents or name.letter == "b" for name in names(left)):
                return ""  # the model determines it
        if cue & Cue.SUPPOSED or sign == "⊥" or counted:
            return self._condition(stated)
        defining = first and cue & Cue.DEFINING and head_of(left) and sign in EQUALS
        if defining and self.sentence.has("where") and not names(left)[0].accents:
            ledger.declare(Definition(left, right), start, self.index)
        return ""

    def _names_a_moment(self, left: Node, right: Node) -> bool:
        """In running text, Q = E(xx′) or p(X) = P(D = 1 | X)."""
        if self.statement.display or self.cue & Cue.INFERRED or not (head := head_of(left)):
            return False
        plain = len(head[0].name) == 1 and head[0].name not in "αβbσρyY" and not head[0].accents
        fresh = head[0].name not in (symbol.name for symbol in symbols(right))
        return plain and fresh and isinstance(right, t.Call) and right.name in ("E", "P")

    def _sets_the_scene(self, stated: Chain) -> bool:
        """In running text, a law or a moment of variables that nothing above determines."""
        (left, right), sign = stated.members, stated.relations[0].sign
        if self.statement.display or self.cue & (Cue.INFERRED | Cue.SUPPOSED):
            return False
        if sign == "∼":
            about = [left.body if isinstance(left, t.Given) else left]
            if not isinstance(about[0], Symbol) or about[0].name in "tFχ" or about[0].accents:
                return False
        elif isinstance(left, t.Call) and left.name in MOMENTS - {"AVar", "Bias"} and sign == "=":
            about = list(left.arguments)
            led = any(w.kind in SETTING or w.text in ("with", "has", "had") for w in self.before)
            if has_moments(right) or not (
                is_numeric(right) or (led and not self.chain.relations[1:])
            ):
                return False
        else:
            return False
        model = next((model for model, _ in self.ledger.since(self.section.start, Model)), None)
        determined = self._generated() | {"b", "s", "S"} | set("yY" if model else "")
        determined |= (
            {"e"}
            if model and (model.in_matrices or any(s.subscript for s in symbols(left)))
            else set()
        )
        return not any(
            name.letter in determined
            or len(name.letter) > 1
            or (name.accents and name.letter != "θ")
            for name in names(*about)
        )

    def _condition(self, stated: Chain) -> str:
        chain, (left, _), (relation,) = self.chain, stated.members, stated.relations
        if all(each.sign == "=" for each in chain.relations) and is_numeric(chain.members[-1]):
            stated = Chain((left, chain.members[-1]), (relation,))
        scene = self.sentence.has("suppose") or relation.sign == "⊥"
        lasting = scene and (has_moments(left) or relation.sign in "∼⊥→")
        alone = self.sentence.has("suppose") and self.sentence.statements[-1:] == [
            self.paragraph[-1]
        ]
        end = self.section.stop if lasting or alone else self.paragraph.stop
        self.ledger.declare(Assumption(stated), self.start, end, self.section.stop)
        return "a condition"

    def _denied(self, stated: Chain) -> str:
        """A question supposes nothing, and "if a = b fails" the opposite."""
        if not self.cue & Cue.SUPPOSED:
            return ""
        if not self.sentence.question and stated.relations[0].sign == "=":
            opposite = Assumption(related(stated.members[0], "≠", stated.members[1]))
            self.ledger.declare(opposite, self.start, self.paragraph.stop)
        return "a condition"

    # How the data arise

    def _generating(self, stated: Chain, first: bool) -> str | None:
        """A recurrence, a model, or an equation for a random variable."""
        ledger, (left, right) = self.ledger, stated.members
        if recurrence := solved_for_latest(left, right):
            return self._recurrence(recurrence)
        if not first:
            return None
        model = ledger.model
        written = ledger.written(self.section) if is_panel(left) else []
        for estimate in within_estimates(left, right, written, self.sentence.has("within")):
            ledger.declare(estimate, self.index, self.section.stop)
        if error := _error_of_mean(left, right):
            if not any(ledger.since(self.section.start, Model)):
                ledger.declare(error, self.start, self.section.stop)
            return "a definition"
        if is_panel(left) and _are_components(left, right):
            ledger.declare(Definition(left, right), self.index, ledger.last)
            return "a definition"
        if isinstance(left, Symbol) and (outcome := _observed_outcome(left, right)):
            ledger.declare(Definition(left, outcome), self.start, self.section.stop)
            return "a definition"
        if isinstance(left, Symbol) and model and self._generates_part_of(model, left, right):
            error = bool(model.error and left.name == model.error.name)
            self.innovations = _innovations(right) if error else ()
            for lapse in ON_ERRORS if error else (Unread("mean"), Unread("regressors")):
                ledger.declare(lapse, self.index, self.section.stop, ledger.last)
            ledger.declare(Definition(left, right), self.index, ledger.last)
            return "a definition"
        if self._is_own_estimate(left) or self._is_own_statistic(left, right):
            ledger.declare(Definition(left, right), self.index, self.section.stop)
            return "a definition"
        found = model_in(left, right)
        if isinstance(left, Symbol) and self._is_of_random_variable(left, right, found):
            ledger.declare(Definition(left, right), self.index, self.section.stop)
            self.innovations = _innovations(right)
            return "a definition"
        if not found and self.sentence.has("least_squares", "ordinary") and left == Y:
            line = model_in(left, t.Add((right, U)))
            found = line and replace(line, formula=stated, error=None)
        if not found and isinstance(left, Symbol):
            found = partition(left, right, model if model and model.in_matrices else MATRIX_MODEL)
        if not found or _in_deviations(found, model):
            return None
        if has_moments(left) and self.statement.display and self._has_law(found.response):
            return None
        return self._model(found, stated)

    def _recurrence(self, recurrence: Chain) -> str:
        """One that follows from the equations above it is a claim."""
        letter = names(recurrence)[0].letter
        above = (self.ledger.statements[at] for at in range(self.paragraph.start, self.index))
        own = (s.chain for s in above if s.chain.relations and s.chain.relations[0].sign == "=")
        if self.statement.display and any(
            isinstance(left := chain.members[0], Symbol) and left.name == letter for chain in own
        ):
            return ""
        error = self.ledger.model and self.ledger.model.error
        end = self.ledger.last if error and error.name == letter else self.section.stop
        walk = _random_walk(recurrence, (self.ledger.statements[at].chain for at in self.paragraph))
        self.ledger.declare(walk or Assumption(recurrence), self.index, end)
        self.innovations = tuple(s for s in _innovations(recurrence.members[1]) if s.name != letter)
        for shock in self.innovations:
            self.ledger.declare(Trait("random", (shock,)), self.index, end)
        return "a recurrence"

    def _generates_part_of(self, model: Model, left: Symbol, right: Node) -> bool:
        """u = c + v, or x = γu + v. Neither is u = y − α − βx."""
        own, response = names(right), names(model.response)[0].letter
        if not model.error or model.fitted or left.accents or self.cue & Cue.DENIED:
            return False
        if any(n.accents or n.letter in (response, left.name, "M", "I") for n in own):
            return False
        if left.name == model.error.name:
            noisy = any(n.letter in NOISE for n in own)
            return noisy and not t.holds((t.Dots, t.Grid, t.Unreadable), right)
        regressor = name_of(left).family in model.data and left.name != response
        return regressor and any(n.letter == model.error.name for n in own)

    def _is_own_estimate(self, left: Node) -> bool:
        """ "… but we compute b₁ = …", in the paragraph of a model with several slopes."""
        lead = self.before[-1].kind if self.before else ""
        if self.statement.display or self.cue & Cue.INFERRED or lead not in ("let", "slope", PLAIN):
            return False
        several = any(
            sum(bool(e.regressor) for e in m.effects) > 1 for m in self._true_models(self.paragraph)
        )
        if not several or not isinstance(left, Symbol):
            return False
        return left.name == "b" or (left.name in "αβ" and bool(left.accents))

    def _is_own_statistic(self, left: Node, right: Node) -> bool:
        """Of one sample, in running text, where the paragraph goes on to its moments."""
        head, data = head_of(left), {s.name for s in symbols(right)} - {"n", "N"}
        if self.statement.display or not head or head[1] or "bar" in head[0].accents:
            return False
        sampled = len(data) == 1 and data <= set("xyXY") and t.holds(t.Sum, right)
        return sampled and not self.ledger.model and head[0].name in self._averaged_later()

    def _averaged_later(self) -> set[str]:
        calls = (c for chain in self._later() for c in t.walk(chain) if isinstance(c, t.Call))
        return {s.name for c in calls if c.name in MOMENTS for s in symbols(*c.arguments)}

    def _later(self) -> list[Chain]:
        return [self.ledger.statements[at].chain for at in self.paragraph if at > self.index][:12]

    def _is_of_random_variable(self, left: Symbol, right: Node, model: Model | None) -> bool:
        """Y = aX + b or Y = m(X) + s(X)e, where the paragraph goes on to the moments of Y."""
        own = names(right)
        if left.name in NOISE - {"v"}:  # a miss, and no residual
            usual = not self.statement.display and not any(name.letter in "bHMPI" for name in own)
        else:
            shocked = any(map(is_counter, name_of(left).tags[-1:])) and bool(_innovations(right))
            spoken = left.name in "ACDLMSTUVWcmpq" and not (
                self.statement.display or shows_matrices(right)
            )
            usual = left.name in "yYxXzZv" or shocked or spoken
        above = self.ledger.written(range(self.paragraph.start, self.index))
        follows = Cue.INFERRED in self.cue and (
            self.statement.display or left.name in "yY" or left in above
        )
        if left.accents or not usual or follows or Cue.DENIED in self.cue:
            return False
        if model and model.error and not self._has_random_slope(model):
            return False
        if any(
            n.accents or (n.letter, n.mark) == (left.name, left.mark) for n in own
        ) or is_numeric(right):
            return False
        if t.holds((t.Dots, t.Grid, t.Unreadable), with_sums(right)) or self._true_models(
            self.section
        ):
            return False
        if (
            not model
            and left.subscript == ("t",)
            and dated(next(iter(_innovations(right)), left), 1) in symbols(right)
        ):
            return True  # a moving average
        if model and any(name.accents == ("hat",) for name in names(*self._later())):
            return False
        return bool({left.name, *"βb" * bool(_innovations(right))} & self._averaged_later())

    def _has_random_slope(self, model: Model) -> bool:
        chains = (self.ledger.statements[at].chain for at in self.paragraph[:12])
        spreads = (c for chain in chains for c in t.walk(chain) if isinstance(c, t.Call))
        varied = {c.arguments[0] for c in spreads if c.name == "Var"}
        return any(e.coefficient in varied for e in model.effects if not e.coefficient.accents)

    def _has_law(self, response: Node) -> bool:
        """Whether this paragraph has already said how it arises."""
        stated = (each.relation for each, _ in self.ledger.since(self.paragraph.start, Assumption))
        means = (chain.members[0] for chain in stated if t.calls("E", chain.members[0]))
        return bool(self._true_models(self.paragraph)) or names(response)[0] in names(*means)

    def _true_models(self, within: range) -> list[Model]:
        models = (model for model, _ in self.ledger.since(within.start, Model))
        return [model for model in models if model.error and not model.fitted]

    def _model(self, model: Model, stated: Chain) -> str:
        ledger, (left, right) = self.ledger, stated.members
        self.innovations = ()
        if model.error and self._is_only_estimated(model):
            misses = (t.Minus(term) for _, term in signed_terms(right) if term != model.error)
            error = Definition(model.error, t.Add((left, *misses)))
            if all(true.error != model.error for true in self._true_models(self.section)):
                ledger.declare(error, self.index, self.section.stop)
            model = replace(model, error=None)
        ledger.declare(model, self.index, ledger.last)
        if isinstance(right, t.Grid | t.Bracket) and ledger.model is model:
            stop = self.section.stop
            ledger.declared[-1] = replace(ledger.declared[-1], end=stop, fades=stop)
        if (head := head_of(left)) and head[1]:
            ledger.declare(Definition(left, right), self.index, ledger.last)
        observed = isinstance(left, Symbol) and left.subscript and not left.accents
        if model.fitted and observed and not model.error:
            return ""
        return "a fitted model" if model.fitted else "a model"

    def _is_only_estimated(self, model: Model) -> bool:
        """ "… but we estimate y = α + βx + v", after a model with more regressors in it."""
        kinds = {word.kind for word in self.before}
        if not kinds & {"instead", "omitted", "fitting"}:
            return False
        true = self._true_models(self.paragraph if "fitting" in kinds else self.section)[:1]
        return any(each.response == model.response and model.data < each.data for each in true)

    def _is_about_errors(self, stated: Chain) -> bool:
        """A moment or the law of the errors, or of the errors with the regressors."""
        model, (left, right) = self.ledger.model, stated.members
        errors = {model.error.name} if model and model.error and not model.fitted else {"ε", "u"}
        errors -= self._generated()
        if stated.relations[0].sign == "∼":
            about: tuple[Node, ...] = (left.body if isinstance(left, t.Given) else left,)
            if not isinstance(about[0], Symbol):
                return False
        elif isinstance(left, t.Call) and left.name in ("E", "Var", "Cov", "Corr"):
            about = () if has_moments(right) or self._is_drawn_from_words(left) else left.arguments
        else:
            return False
        plain = (Symbol, t.Product, t.Power, t.Transpose, t.Number)
        if not all(isinstance(part, plain) for node in about for part in t.walk(node)):
            return False
        own = names(*about)
        data = {name.letter for name in model.data} if model else set()
        others = (errors | data | set("xXzZ") | (NOISE - {"e"})) - set("yY")
        return any(name.letter in errors for name in own) and all(
            name.letter in others and not (name.accents or name.mark) for name in own
        )

    def _generated(self) -> set[str]:
        """The letters that have an equation of their own, from which their moments follow."""
        start = self.section.start
        stated = (each.relation.members for each, _ in self.ledger.since(start, Assumption))
        lefts = [members[0] for members in stated if is_recurrence(*members[:2])]
        lefts += (each.left for each, _ in self.ledger.since(start, Definition))
        return {name.letter for name in names(*lefts) if not name.accents}

    def _is_drawn_from_words(self, moment: t.Call) -> bool:
        """A lone display, after prose that has given the variance, is drawn from that prose."""
        lone = self.statement.display and not self.statement.joint
        if (
            not lone
            or self.cue & (Cue.SUPPOSED | Cue.DEFINING)
            or self.index + 1 < self.paragraph.stop
        ):
            return False
        own = {"errors", *(name.letter for name in names(*moment.arguments))}
        stated = (each.relation for each, _ in self.ledger.since(self.paragraph.start, Assumption))
        spreads = (r.members[0] for r in stated if r.relations[0].sign == "∼" or t.calls("Var", r))
        given = any(name.letter in own for name in names(*spreads))
        linear = moment.name == "E" and isinstance(moment.arguments[0], Symbol)
        return given and not (moment.given or linear) and len(names(*moment.arguments)) == 1

    # Criteria

    def _criterion(self, objective: Node) -> None:
        ledger, stop = self.ledger, self.section.stop
        for what in criterion_of(objective, ledger.model):
            if isinstance(what, Criterion):
                what = replace(what, estimates=_estimates(self.sentence, self.chain))
                if renamed := _renamed(what.model, what.estimates):
                    ledger.declare(renamed, self.start, stop)
            ledger.declare(what, self.start, stop)

    def _estimating(self) -> bool:
        """Constraints on the criterion, or the moment conditions of an instrument."""
        ledger, chain, sentence = self.ledger, self.chain, self.sentence
        model = next(models_within(chain), None) or ledger.model
        if not model or not chain.relations or t.holds(t.Derivative, chain):
            return False
        letters = {effect.coefficient.name for effect in model.effects} | {"b"}
        bound = any(word.kind == "subject_to" for word in self.before)
        if bound and letters & {symbol.name for symbol in symbols(chain)}:
            criterion = Criterion(model, ZERO)
        elif is_instrumented(chain, model) and (
            sentence.has("solve", "let", "instruments")
            or self.cue & Cue.GIVEN
            or is_second_condition(ledger.statements[max(self.index - 1, 0)].chain, chain)
        ):
            criterion = Criterion(model, None)
            if not any(ledger.since(self.section.start, Assumption)):
                ledger.declare(Unread("mean"), self.index, self.section.stop)
        elif sentence.has("solve") and _is_sole_condition(chain):
            criterion = Criterion(model, None)
        else:
            return False
        criterion = next(
            (each for each, _ in ledger.since(sentence.start - 1, Criterion)), criterion
        )
        ledger.declare(model, sentence.start, ledger.last)
        conditioned = replace(criterion, conditions=(*criterion.conditions, chain))
        ledger.declare(conditioned, sentence.start, self.section.stop)
        self.roles[0] = "a condition on the estimates"
        return True


def _innovations(right: Node) -> tuple[Symbol, ...]:
    noise: Iterable[Symbol] = (s for _, s in signed_terms(right) if isinstance(s, Symbol))
    return tuple(s for s in noise if s.name in NOISE or s.subscript[-1:] == ("t",))[-1:]


def _error_of_mean(left: Node, right: Node) -> Definition | None:
    """Y = E(Y | X) + ε says what ε is."""
    match right:
        case t.Add((t.Call("E", (inner,)) as mean, Symbol(name, accents=()) as error)):
            if inner == left and name in NOISE:
                return Definition(error, t.Add((left, t.Minus(mean))))
    return None


def _are_components(left: Node, right: Node) -> bool:
    """v_it = a_i + u_it."""
    parts = [term for sign, term in signed_terms(right) if sign > 0 and isinstance(term, Symbol)]
    whole = isinstance(right, t.Add) and len(parts) == len(right.terms) and is_panel(parts[-1])
    return whole and names(left)[0].letter in NOISE - {part.name for part in parts}


def _observed_outcome(left: Symbol, right: Node) -> Node | None:
    """Y = Y(D) is D Y(1) + (1 − D) Y(0)."""
    match right:
        case t.Product((outcome, t.Bracket(Symbol("D" | "T" | "W") as treated))) if outcome == left:
            one, zero = (t.Product((left, t.Bracket(state))) for state in (ONE, ZERO))
            untreated = t.Bracket(t.Add((ONE, t.Minus(treated))))
            return t.Add((t.Product((treated, one)), t.Product((untreated, zero))))
    return None


def _random_walk(recurrence: Chain, written: Iterable[Chain]) -> Definition | None:
    """y_t = y_{t−1} + e_t has no stationary solution. From a start that is stated, it is a sum."""
    latest, right = recurrence.members
    assert isinstance(latest, Symbol)
    first = replace(latest, subscript=("0",))
    starts = [
        chain.members[-1] for chain in written if chain.relations and chain.members[0] == first
    ]
    steps = (term if sign > 0 else t.Minus(term) for sign, term in signed_terms(right))
    step = t.Add(tuple(term for term in steps if term != dated(latest, 1)))
    if latest.subscript != ("t",) or not starts or latest.name in (s.name for s in symbols(step)):
        return None
    total = t.Sum(labelled(step, "j", "t"), "j", ONE, Symbol("t"))
    return Definition(latest, t.Add((starts[0], total)))


def _is_sole_condition(chain: Chain) -> bool:
    """Σ x(y − βx) = 0."""
    model = next(models_within(chain), None)
    summed = isinstance(chain.members[0], t.Sum) and chain.members[1:] == (ZERO,)
    return summed and model is not None and len(model.effects) == 1 and not model.in_matrices


def _names_an_optimum(left: Node, right: Node) -> bool:
    """b = β̃."""
    return isinstance(left, Symbol) and isinstance(right, Symbol) and right.accents > left.accents


def _has_more_columns(stated: Chain) -> bool:
    """p > n, or rank(X) < k."""
    sign = stated.relations[0].sign
    match stated.members[:: 1 if sign == "<" else -1]:
        case Symbol("n" | "N", ()), Symbol("k" | "K" | "p" | "d" | "m", ()):
            return sign in "<>"
        case t.Call("rank", (Symbol("X"),)) | Symbol("r", ()), Symbol("k" | "K" | "p", ()):
            return sign in "<>"
    return False


def _estimates(sentence: Sentence, chain: Chain) -> tuple[Symbol, ...]:
    """The marked symbols that are said to minimise, or are set to an argmin."""
    if isinstance(chain.members[-1], t.Minimum) and chain.relations:
        return tuple(symbols(chain.members[0]))
    points = (w.node.members[-1] for w in sentence.words if isinstance(w.node, Chain))
    lone = [word.symbol for word in sentence.words if word.symbol]
    lone += (point for point in points if isinstance(point, Symbol))
    return tuple(dict.fromkeys(s for s in lone if s.mark or s.accents not in ((), ("bar",))))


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
    capitals = {name._replace(letter=name.letter.upper()) for name in model.data}
    return capitals == earlier.data != model.data


def _member(symbol: Symbol, among: Node) -> Trait | None:
    """D ∈ {0, 1}, p ∈ (0, 1) or X ∈ R^{n×k}."""
    match among:
        case t.Bracket(t.Items((t.Number("0"), t.Number("1"))), "{" | "(" as kind):
            return Trait("binary" if kind == "{" else "fraction", (symbol,))
        case t.Power(Symbol("R"), t.Product((rows, columns), "×")):
            return Trait("shape", (symbol,), (rows, columns))
    return None


def _part_of_rows(stated: Chain) -> Symbol | None:
    """The m of m < n."""
    sign = stated.relations[0].sign
    match stated.members[:: 1 if sign in "<≤" else -1]:
        case Symbol(name, (), ()) as part, Symbol("n" | "N" | "T", ()) if sign in "<≤>≥":
            return part if name not in "ijtnkKp" else None
    return None
