"""A formula where it stands: in its sentence, its paragraph and its section."""

from dataclasses import dataclass, field

from derive.formula import tree as t
from derive.formula.tree import Chain, Symbol
from derive.sheet.declarations import (
    Assumption,
    Cue,
    Definition,
    Model,
)
from derive.sheet.declare.ledger import Ledger
from derive.sheet.declare.models import (
    is_recurrence,
)
from derive.sheet.declare.sentences import Sentence
from derive.sheet.writing import (
    MOMENTS,
    names,
    symbols,
)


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

    def true_models(self, within: range) -> list[Model]:
        models = (model for model, _ in self.ledger.since(within.start, Model))
        return [model for model in models if model.error and not model.fitted]

    def later(self) -> list[Chain]:
        return [self.ledger.statements[at].chain for at in self.paragraph if at > self.index][:12]

    def averaged_later(self) -> set[str]:
        calls = (c for chain in self.later() for c in t.walk(chain) if isinstance(c, t.Call))
        return {s.name for c in calls if c.name in MOMENTS for s in symbols(*c.arguments)}

    def generated(self) -> set[str]:
        """The letters that have an equation of their own, from which their moments follow."""
        start = self.section.start
        stated = (each.relation.members for each, _ in self.ledger.since(start, Assumption))
        lefts = [members[0] for members in stated if is_recurrence(*members[:2])]
        lefts += (each.left for each, _ in self.ledger.since(start, Definition))
        return {name.letter for name in names(*lefts) if not name.accents}
