"""All that the first pass hands to the second. Each declaration can be written as a comment."""

from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from functools import cached_property

from derive.formula import tree as t
from derive.formula.latex import to_latex
from derive.formula.plain import to_plain
from derive.formula.tree import Chain, Node, Symbol
from derive.sheet.statement import Place
from derive.sheet.writing import Name, name_of, names, symbols


@dataclass(frozen=True)
class Effect:
    """One term of a model. The intercept has no regressor.

    With `vector` the coefficient is one. With `run` the term stands for all those from one label
    to another, such as 1 and "k", and holds `series.INDEX` in their place.
    """

    coefficient: Symbol
    regressor: Node | None = None
    vector: bool = False
    run: tuple[int, str] | None = None


@dataclass(frozen=True)
class Model:
    """A response that is linear in its coefficients. A `fitted` one is written in estimates."""

    formula: Chain = field(compare=False)
    response: Node
    effects: tuple[Effect, ...]
    error: Symbol | None = None
    fitted: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.response, self.effects, self.error))

    @cached_property
    def text(self) -> str:
        return to_plain(self.formula)

    @cached_property
    def letters(self) -> frozenset[Name]:
        return frozenset(name.family for name in names(self.formula))

    @cached_property
    def regression(self) -> tuple[object, ...]:
        """What is regressed on what, in whatever letters the coefficients are."""

        def plain(node: Node | None) -> object:
            if node is None or not isinstance(node, Symbol):
                return node and (type(node), *map(plain, t.children(node)))
            family = name_of(node).family
            return family._replace(letter=family.letter.lower())

        return plain(self.response), *(plain(effect.regressor) for effect in self.effects)

    @cached_property
    def data(self) -> frozenset[Name]:
        regressors = (effect.regressor for effect in self.effects if effect.regressor)
        return frozenset(name.family for name in names(self.response, *regressors))

    @cached_property
    def in_matrices(self) -> bool:
        return any(effect.vector for effect in self.effects)

    @property
    def intercept(self) -> bool:
        return any(effect.regressor is None for effect in self.effects)

    def __str__(self) -> str:
        return f"model {to_latex(self.formula)}"


@dataclass(frozen=True)
class Criterion:
    """The estimates of `model` minimise `objective` or else solve `conditions`.

    Beside an objective the conditions are constraints; a Lagrangian has `multipliers` instead.
    `estimates` are names for the solution, where they are not the coefficients under hats.
    """

    model: Model
    objective: Node | None
    conditions: tuple[Chain, ...] = ()
    multipliers: tuple[Symbol, ...] = ()
    estimates: tuple[Symbol, ...] = ()

    def __str__(self) -> str:
        conditions = ", ".join(map(to_latex, self.conditions))
        if not self.objective:
            return f"solve {conditions}"
        return f"minimise {to_latex(self.objective)}" + f" subject to {conditions}" * bool(
            conditions
        )


@dataclass(frozen=True)
class Objective:
    """`estimates` are the values of the `unknowns` that make least what is no linear model's."""

    formula: Node
    unknowns: tuple[Symbol, ...]
    estimates: tuple[Symbol, ...]
    maximum: bool = False

    @cached_property
    def text(self) -> str:
        return f"the estimates {self._verb} {to_plain(self.formula)}"

    @property
    def _verb(self) -> str:
        return "maximise" if self.maximum else "minimise"

    def __str__(self) -> str:
        estimates = ", ".join(map(to_latex, self.estimates))
        return f"{self._verb} {to_latex(self.formula)} over {estimates}"


class Method(StrEnum):
    """A criterion that only words name."""

    ORDINARY = auto()
    ORIGIN = auto()
    WEIGHTS = auto()
    GENERALISED = auto()
    RIDGE = auto()
    INSTRUMENTS = auto()
    RESTRICTED = auto()

    def __str__(self) -> str:
        return f"method {self.value}"


@dataclass(frozen=True)
class Definition:
    """`left` is a symbol, its square, or a function of some symbols."""

    left: Node
    body: Node

    def __hash__(self) -> int:
        return hash(self.text)

    @cached_property
    def text(self) -> str:
        return to_plain(t.equation(self.left, self.body))

    def __str__(self) -> str:
        return f"define {to_latex(t.equation(self.left, self.body))}"


@dataclass(frozen=True)
class Assumption:
    """A condition on the data, a moment, a law (∼), independence (⊥) or a recurrence."""

    relation: Chain

    @cached_property
    def text(self) -> str:
        return to_plain(self.relation)

    def __str__(self) -> str:
        return f"assume {to_latex(self.relation)}"


ROLES = frozenset({
    "residual_squares", "explained_squares", "total_squares", "hat_matrix", "residual_maker",
    "ones", "all_ones", "identity", "residual", "fitted", "leverage", "residual_variance",
    "t_ratio", "sample_correlation", "robust_variance", "durbin_watson", "cooks_distance",
    "log_likelihood", "likelihood", "deviations", "raw", "new", "slopes", "coefficients", "part",
    "parametric", "groups", "group_size",
})  # fmt: skip
QUALITIES = frozenset({
    "iid", "white_noise", "pairwise", "independent", "identical", "uncorrelated", "correlated",
    "exogenous", "homoskedastic", "heteroskedastic", "standard_normal", "jointly_normal", "normal",
    "bernoulli", "poisson", "exponential", "logistic", "fixed", "held", "random", "arbitrary",
    "stationary", "vector", "matrix", "square", "symmetric", "idempotent", "diagonal",
    "orthonormal", "definite", "positive", "fraction", "binary", "centred",
})  # fmt: skip


@dataclass(frozen=True)
class Trait:
    """`quality` is one of the `QUALITIES` or `ROLES`, or "shape" with its `sides`."""

    quality: str
    things: tuple[Symbol, ...]
    sides: tuple[Node, ...] = ()

    def __str__(self) -> str:
        quality = " by ".join(map(to_latex, self.sides)) or self.quality.replace("_", " ")
        return f"let {', '.join(map(_spelled, self.things))} be {quality}"


@dataclass(frozen=True)
class Unread:
    """Something was said on a subject, and not understood. Its defaults lapse.

    `subject` is one of `SUBJECTS`, or else the letter of a symbol.
    """

    subject: str

    def __str__(self) -> str:
        return f"unknown {self.subject}"


SUBJECTS = {
    "mean": ("the errors' mean", r"assume E(errors) = 0"),
    "variance": ("the errors' variance", r"assume Var(errors) = \sigma^2"),
    "covariance": ("how the errors are related", "let errors be uncorrelated"),
    "law": ("the errors' law", "let errors be normal"),
    "regressors": ("the regressors", "let regressors be fixed"),
    "constant": ("the constant", "model y ~ x"),
    "objective": ("what is minimised", "method ordinary"),
    "truth": ("how the data arise", "model y = ..."),
    "bar": ("a bar", r"define \bar y = ..."),
    "rank": ("the rank of the design", "model y ~ x"),
    "data": ("a special case", "assume ..."),
    "topic": ("another subject", "model y ~ x"),
}
"""Each with its description, and a comment that would settle it."""

Declaration = Model | Criterion | Objective | Method | Definition | Assumption | Trait | Unread


@dataclass(frozen=True, eq=False)
class Declared:
    """It holds for the statements from `start` up to `end`, and may still be meant up to `fades`.

    With no place, it comes from an option. One that is `carried` was stated in an earlier section.
    """

    what: Declaration
    place: Place | None
    start: int
    end: int
    fades: int = 0
    carried: bool = False


class Cue(Flag):
    """What the words around a statement hint at."""

    NONE = 0
    SUPPOSED = auto()  # "if", "suppose": it is a condition
    HEDGED = auto()  # its sentence speaks of a condition
    DEFINING = auto()  # "let", "where"
    DENIED = auto()  # it is shown as what is not so, or asked about
    GIVEN = auto()  # a comment says that its first link is stated, and not claimed
    SOLVING = auto()
    INFERRED = auto()  # "hence", "we get"
    WORDY = auto()  # its paragraph has words that were not understood
    CONCLUDING = auto()  # it is displayed alone at the end of a paragraph that was all understood


@dataclass(frozen=True)
class Line:
    """A statement as the second pass sees it. `roles` say what each link that declares states."""

    chain: Chain
    cues: Cue
    roles: dict[int, str]
    display: bool
    follows: bool
    paragraph: range
    section: range
    place: Place


@dataclass(frozen=True)
class Outline:
    """`faults` name the comments that could not be read."""

    lines: tuple[Line, ...]
    declared: tuple[Declared, ...]
    faults: tuple[str, ...] = ()


def letters_of(declaration: Declaration) -> frozenset[str]:
    """Of the symbols that it says something of."""
    match declaration:
        case Assumption(part) | Definition(part):
            return frozenset(symbol.name for symbol in symbols(part))
        case Trait(_, things):
            return frozenset(thing.name for thing in things)
    return frozenset()


def _spelled(symbol: Symbol) -> str:
    return symbol.name if symbol.name.islower() and len(symbol.name) > 5 else to_latex(symbol)
