"""What a course assumes where the sheet says nothing: classical errors, and a random sample."""

from derive.calculus import moments
from derive.calculus.claims import Independent, Normal, Premise, Relation, Sampled
from derive.calculus.term import ZERO, Expectation, Index, Table, Term, Value, Variable
from derive.calculus.walking import descend
from derive.formula import tree as t
from derive.formula.tree import Node, Symbol
from derive.sheet.claim import Ground
from derive.sheet.declarations import Assumption, Definition, Trait, letters_of
from derive.sheet.meaning.reading import FAIR, ROW, ROWS, Frame, Layer, Option, Reading
from derive.sheet.meaning.stated import Group, Stated, random_in, uncorrelated, unrelated
from derive.sheet.writing import name_of, names, signed_terms

SHOCKS = ("ε", "u", "e")


def add_defaults(stated: Stated, terms: tuple[Term, ...]) -> None:
    reading = stated.reading
    parts = descend(*terms, *reading.series.values())
    present = sorted({p.variable for p in parts if isinstance(p, Value) and p.random}, key=str)
    for value, law in reading.drawn.items():
        for premise in stated.of_law(value, law, random_in(value)) if value.random else ():
            stated.found.setdefault(premise, Ground(f"the data are {law.name}"))
    errors = _errors(reading, present)
    others = [v for v in present if v not in errors and v not in reading.series]
    for variable in sorted(errors, key=str):
        _of_errors(stated, variable, others, errors)
    _named_moments(stated, present)
    if not reading.series:
        _of_sample(stated, [v for v in present if v.axes[:1] == (ROWS,)], errors)
    loose = [frozenset([v]) for v in present if v not in stated.related]
    if not errors and loose[1:] and not _shows_dependence(stated, present):
        rival = Option(
            "it holds if the variables are independent (derive: let X, Y be independent)"
        )
        if reading.choose("independent", (False, FAIR), (True, rival)):
            stated.found[Independent(tuple(loose))] = Ground("the variables are independent")


def _shows_dependence(stated: Stated, present: list[Variable]) -> bool:
    """Whether the sheet has spoken of how they are related, or the link's own terms do."""
    reading = stated.reading
    own = (
        each
        for name in reading.link.names
        for each in reading.scope.definitions.get(name.letter, ())
    )
    bodies = [definition.body for definition, _ in own]
    calls = (
        c for node in (reading.link.right, *bodies) for c in t.walk(node) if isinstance(c, t.Call)
    )
    return len(stated.related & {*present}) > 1 or any(c.given or c.name == "Cov" for c in calls)


def _errors(reading: Reading, present: list[Variable]) -> Group:
    """Those of a model, a series' innovations, and the shocks of a moving average or a panel."""
    found = set(random_in(*reading.errors.values(), *reading.series.values()))
    bodies = [each.body for each, at in reading.scope.each(Definition) if reading.scope.is_near(at)]
    added = {
        term.name for body in bodies for _, term in signed_terms(body) if isinstance(term, Symbol)
    }
    found |= {v for v in present if v.name in SHOCKS and v.axes and (v.name in added or v.axes[1:])}
    lagged = {name.letter for name in names(*bodies) if name.label.startswith("t-")}
    found |= {v for v in present if v.name in added & lagged}
    return frozenset(found - reading.series.keys())


def _of_errors(stated: Stated, variable: Variable, others: list[Variable], errors: Group) -> None:
    reading, own = stated.reading, frozenset([variable])
    error = variable(*(Index("it"[at], axis) for at, axis in enumerate(variable.axes)))
    effects = [v for v in others if variable.axes[1:] and v.axes == (ROWS,)]
    regressors = [v for v in others if v.axes[:1] == (ROWS,) and not variable.axes[1:]]
    given = () if reading.series else tuple(map(_in_row, regressors))
    unused = [
        d for d in reading.unused
        if isinstance(d.what, Assumption) and letters_of(d.what) & {variable.name, "errors"}
    ]  # fmt: skip

    def default(topic: str, text: str, premise: Premise) -> None:
        if (topic, own) in stated.said or not reading.default(topic):
            return
        if unused:
            line = unused[0].place and unused[0].place.line
            rival = Option(f"the assumption of line {line} could not be used (derive: assume ...)")
            if not reading.choose("usual errors", (False, FAIR), (True, rival)):
                return
        stated.found.setdefault(premise, Ground(text))

    estimated = {str(name) for name in reading.strangers if name.accents == ("hat",)}
    others = [v for v in others if v.name not in estimated]
    exogenous = variable not in stated.related and not _is_left_open(reading, variable)
    if exogenous and others and ("mean", own) in stated.said and _are_said_random(reading, others):
        rival = Option(
            "it holds if the errors are independent of the regressors (derive: assume ...)"
        )
        exogenous = reading.choose("exogenous", (False, FAIR), (True, rival))
    mean = Expectation(error, given if exogenous else ())
    default("mean", "the errors have mean zero", Relation(mean, "=", ZERO))
    spread = moments.variance(error, given if exogenous or ("given", own) in stated.said else ())
    if (sigma := _sigma(reading, variable, errors)).indices:
        if ("variance", own) not in stated.said or ("identical", own) in stated.said:
            stated.found[Relation(spread, "=", sigma**2)] = Ground("σᵢ² is the error's variance")
    else:
        default("variance", "the errors have one variance", Relation(spread, "=", sigma**2))
    if not given and error.indices:
        default("covariance", "the errors are uncorrelated", uncorrelated(error))
    if effects and variable not in stated.related and reading.default("covariance"):
        for effect in effects:
            stated.found[unrelated(_typical(effect), error)] = Ground(
                "the effects are unrelated to the errors"
            )
    elif others and exogenous and reading.default("mean") and reading.default("regressors"):
        independent = Independent((own, frozenset(others)))
        stated.found[independent] = Ground("the errors are independent of the regressors")
    if reading.link.sign == "∼" or _is_of_squares(reading):
        default("law", "the errors are normal", Normal(own, frozenset(others)))


def _are_said_random(reading: Reading, variables: list[Variable]) -> bool:
    """In this paragraph, which then says all that is assumed of them."""
    letters = {"regressors", *(variable.name[0] for variable in variables)}
    return any(
        trait.quality == "random"
        and at.start >= reading.scope.paragraph.start
        and letters & letters_of(trait)
        for trait, at in reading.scope.each(Trait)
    )


def _of_sample(stated: Stated, rows: list[Variable], errors: Group) -> None:
    """A moment that changes from row to row leaves the rows independent, and no more."""
    reading = stated.reading
    silent = [
        v for v in rows if v not in errors and ("covariance", frozenset([v])) not in stated.said
    ]
    for variable in rows:
        if ("alike", frozenset([variable])) in stated.said and not variable.axes[1:]:
            _alike(stated, variable)
        own = frozenset([variable])
        if ("one law", own) in stated.said and (
            ground := stated.found.get(Sampled(ROWS, own, False))
        ):
            stated.found[Sampled(ROWS, own)] = ground
    if not (silent or (rows and reading.sampled)):
        return
    vague = not errors and reading.scope.unread("observations", *(v.name[0] for v in silent))
    if not reading.sampled and (vague or not reading.default("covariance")):
        return
    relations = (premise for premise in stated.found if isinstance(premise, Relation))
    varying = any(each.right.indices and not each.right.random for each in relations)
    if not varying and not any(("identical", frozenset([v])) in stated.said for v in rows):
        stated.found[Sampled(ROWS, frozenset(rows))] = Ground("the rows are a random sample")


def _alike(stated: Stated, variable: Variable) -> None:
    """Rows that are only said to be unrelated have one mean and one variance, as the first has."""
    own, value, first = frozenset([variable]), variable(ROW), variable(1)
    for topic, moment in (("mean", Expectation), ("variance", moments.variance)):
        if (topic, own) not in stated.said and stated.reading.default(topic):
            stated.found[Relation(moment(value), "=", moment(first))] = Ground(
                f"the rows have one {topic}"
            )


def _is_left_open(reading: Reading, variable: Variable) -> bool:
    """Whether the right side keeps a moment of the errors with the regressors, as Cov(x, u)."""

    def mixed(side: Node) -> bool:
        calls = (
            c for c in t.walk(side) if isinstance(c, t.Call) and c.name in ("Cov", "Corr", "E")
        )
        spoken = ([str(name.family) for name in names(*call.arguments)] for call in calls)
        return any(own.count(variable.name) == 1 and len(set(own)) == 2 for own in spoken)

    return mixed(reading.link.right) and not mixed(reading.link.left)


def _sigma(reading: Reading, variable: Variable, errors: Group) -> Term:
    """σ, or the σ_u or σ_i of the link. Several kinds of error do not share one."""
    written = [name for name in reading.link.names if name.letter == "σ" and not name.accents]
    labels = (variable.name, *("e", "ε", "i") * (len(errors) == 1))
    own = next((name.tags for name in written if name.label in labels), None)
    return reading.term(Symbol("σ", own or (variable.name,) * (len(errors) > 1)), Frame())


def _named_moments(stated: Stated, present: list[Variable]) -> None:
    """μ_X, σ_X and σ_XY; and μ and σ where only one variable has been spoken of."""
    reading = stated.reading
    by_name = {v.name.lower(): v for v in present if len(v.axes) < 2}
    traits = (trait for trait, at in reading.scope.each(Trait) if reading.scope.is_near(at))
    spoken = {
        name_of(s).letter.lower()
        for each in traits
        if each.quality == "random"
        for s in each.things
    }
    sole = [*by_name] if len({*by_name, *spoken}) == 1 and not reading.errors else []
    for name in reading.link.names if reading.layer is Layer.USUAL else ():
        tags = [tag.lower() for tag in name.tags] or sole
        if name.letter not in "μσρ" or name.accents or not 0 < len(tags) < 3:
            continue
        if not set(tags) <= by_name.keys() or (name.letter == "ρ" and tags[0] == tags[-1]):
            continue
        first, last = (_typical(by_name[tag]) for tag in (tags[0], tags[-1]))
        if ("mean" if name.letter == "μ" else "variance", random_in(first, last)) in stated.said:
            continue
        symbol = reading.term(Symbol(name.letter, name.tags), Frame())
        moment = Expectation(first) if name.letter == "μ" else moments.covariance(first, last)
        moment = moments.correlation(first, last) if name.letter == "ρ" else moment
        value = symbol**2 if name.letter == "σ" and len(tags) == 1 else symbol
        if moment.shape == value.shape:
            text = f"{name} is that moment of {' and '.join(tags)}"
            stated.found[Relation(moment, "=", value)] = Ground(text)
            reading.explained.add(name.family)


def _typical(variable: Variable) -> Value:
    return variable(*(Index("i", axis) for axis in variable.axes))


def _in_row(variable: Variable) -> Term:
    if not variable.axes[1:]:
        return variable(ROW)
    across = Index("·j", variable.axes[1])
    return Table(variable(ROW, across), across)


def _is_of_squares(reading: Reading) -> bool:
    """The variance of s² or of RSS, which needs fourth moments."""
    calls = (
        part for side in reading.link.sides for part in t.walk(side) if isinstance(part, t.Call)
    )
    return any(
        call.name == "Var" and (t.holds(t.Power, call) or len(own[0].letter) > 2)
        for call in calls
        if (own := names(call))
    )
