"""A problem as data: what the paper, its solutions and each platform's file are made from."""

from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from string import ascii_lowercase, ascii_uppercase

from derive.render.document import Block, Paragraph, Text


@dataclass(frozen=True)
class Numeric:
    """An answer is right within `tolerance` of the value."""

    name: Text
    value: Fraction
    tolerance: Fraction
    marks: int = 1

    @property
    def decimals(self) -> tuple[Decimal, Decimal]:
        """The value to eight digits, and the tolerance to two."""
        return _decimal(self.value, 8), _decimal(self.tolerance, 2)


@dataclass(frozen=True)
class Choice:
    """One option is right. On paper an `open` question shows none, and the student writes."""

    options: tuple[Text, ...]
    right: int
    marks: int
    open: bool = False

    def listed(self) -> list[Paragraph]:
        lettered = zip(ascii_uppercase, self.options, strict=False)
        return [Paragraph((f"{letter}. ", *option)) for letter, option in lettered]


@dataclass(frozen=True)
class Question:
    """`on_paper` is more of the prompt, which a platform could not mark."""

    prompt: Text
    answers: tuple[Numeric | Choice, ...]
    working: tuple[Block, ...]
    on_paper: Text = ()

    @property
    def printed_choices(self) -> list[Choice]:
        return [each for each in self.answers if isinstance(each, Choice) and not each.open]

    @property
    def solution(self) -> tuple[Block, ...]:
        return (*(choice.listed()[choice.right] for choice in self.printed_choices), *self.working)

    @property
    def marks(self) -> int:
        return sum(answer.marks for answer in self.answers)


@dataclass(frozen=True)
class Problem:
    """`title` is that of its kind."""

    title: str
    statement: tuple[Block, ...]
    questions: tuple[Question, ...]

    @property
    def marks(self) -> int:
        return sum(question.marks for question in self.questions)

    def asked(self) -> list[tuple[Text, Question]]:
        """Each question after its prompt, which has a letter unless it is the only one."""
        letters = [f"({letter}) " * bool(self.questions[1:]) for letter in ascii_lowercase]
        return [((a, *q.prompt), q) for a, q in zip(letters, self.questions, strict=False)]


@dataclass(frozen=True)
class Quiz:
    """Each variant has a name, and one problem of each kind. `precision` says how to round."""

    title: str
    variants: dict[str, tuple[Problem, ...]]
    precision: Text


def _decimal(number: Fraction, digits: int) -> Decimal:
    return Context(prec=digits).divide(number.numerator, number.denominator)
