"""One way of reading one link: the choices that it made, and what it could not be sure of."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple, TypeVar

from derive.calculus.decision import OutOfReach
from derive.formula.tree import Node, Symbol
from derive.proof.matrix.expression import Dimension, Expression, Kind, Misfit, Size, Tier
from derive.sheet.matrix.setting import Context
from derive.sheet.matrix.symbols import Name
from derive.sheet.matrix.wording import Wording

Option = TypeVar("Option")
Script = Mapping[Hashable, int]
Translator = Callable[["Reading", Node], Expression]

_wording = lru_cache(Wording)


class Choice(NamedTuple):
    """Of the options `offered`, the first `fair` may prove a link and the rest only excuse it."""

    taken: int
    fair: int
    offered: int


class Restart(Exception):
    """The reading has learnt something about shapes, and must begin again."""


class Unsuited(OutOfReach):
    """This reading's choices leave a symbol without a meaning, though other choices may not."""


class Reading:
    """`script` fixes some choices. Any other takes its first option.

    made       for each choice, the option taken
    excused    the choice, if any, on which it took an option that can spare a link but not prove it
    doubt      why its failure would not show the link to be false
    guessed    whether it gave a letter a usual meaning that the sheet never states
    squared    whether the squares of the sides are compared, to be rid of a root
    arbitrary  the symbols that it found no meaning for
    shown      symbols whose values a counterexample should work out
    """

    def __init__(self, context: Context, wording: Wording, script: Script, translator: Translator):
        self.context, self.setting, self.usage = context, context.setting, context.usage
        self.nearby, self.topics = context.nearby, context.topics
        self.wording, self.members, self.written = wording, wording.members, wording.names
        self.script, self.translator = script, translator
        self.made: dict[Hashable, Choice] = {}
        self.sheetwide: dict[Hashable, int] = {}
        self.excused = self.doubt = ""
        self.guessed = self.partitioned = self.free = self.squared = False
        self.arbitrary: set[Name] = set()
        self.shown: dict[str, Expression] = {}
        self.place: Node | None = None
        # What has been learnt about shapes, which outlasts a restart.
        self.sizes: dict[Dimension, Size] = {}
        self.occurrences: dict[int, int] = {}
        self.rooted: set[Name] = set()
        # The state of the translation under way.
        self.known: dict[Hashable, Expression] = {}
        self.expanding: list[Hashable] = []

    def translate(self, node: Node) -> Expression:
        return self.translator(self, node)

    def one_of(self, candidates: Sequence[str]) -> Expression:
        """The sheet's symbol for something: the one on this line, or else any that it has."""
        pools = self.written, self.usage.names
        found = [letter for used in pools for letter in candidates if Name(letter) in used]
        found = [x for x in found if self.setting.kinds.get(Name(x)) is not Kind.ANY]  # no factor
        return self.translate(Symbol((found or candidates)[0]))

    def choose(
        self,
        what: Hashable,
        options: Sequence[Option],
        excuses: Sequence[Option] = (),
        sheetwide: bool = False,
    ) -> Option:
        """The same question gets the same answer throughout a link, or throughout the sheet."""
        offered = [*options, *excuses]
        taken = min(self.script.get(what, 0), len(offered) - 1)
        self.made.setdefault(what, Choice(taken, len(options), len(offered)))
        if sheetwide and len(offered) > 1:
            self.sheetwide[what] = taken
        if taken >= len(options):
            self.excused = str(what[0] if isinstance(what, tuple) else what)
        return offered[taken]

    def perhaps(self, what: Hashable, likely: object = True, possible: object = False) -> bool:
        """First no. Then yes, as an option if it is likely, or an excuse if it is only possible."""
        options = (False, True) if likely else (False,)
        return self.choose(what, options, (True,) if possible and not likely else ())

    def if_said(self, case: str) -> bool:
        """A special case that is named nearby may prove a link. One in its section excuses it."""
        others = self.context.used & {*map(Name, "QUV")} or "resid" in self.context.words.paragraph
        said = case in self.nearby and not others
        return self.perhaps(f"whether X is {case}", said, case in self.topics)

    def size(self, name: str, tier: Tier = Tier.OPEN) -> Size:
        return self._settled((Dimension(tier, name),))

    def _settled(self, size: Size) -> Size:
        blocks = (self._settled(self.sizes[x]) if x in self.sizes else (x,) for x in size)
        return sum(blocks, ())

    def size_at(self, node: Node, side: str = "") -> Size:
        """An open size for one occurrence of I or 0."""
        return self.size(f"#{self.occurrences.setdefault(id(node), len(self.occurrences))}{side}")

    def settle(self, misfit: Misfit) -> None:
        """Restart with an open size set so that the shapes fit, if there is one."""
        first, second = misfit.sizes
        if len(first) == len(second):  # block by block
            pairs = (((x,), (y,)) for x, y in zip(first, second, strict=True) if x != y)
            first, second = next(pairs, misfit.sizes)
        for one, other in ((first, second), (second, first)):
            unsettled = len(one) == 1 and one[0].tier is Tier.OPEN and one[0] not in self.sizes
            if unsettled and one[0] not in self._settled(other):
                self.sizes[one[0]] = other
                raise Restart

    def recall(self, name: object, formula: Node) -> Expression:
        """The value of something stated on another line."""
        with self.expansion(name):
            (trees,) = _wording((formula,), self.wording.n).scopings
            return self.translate(self.choose(("a scope", name), trees))

    @contextmanager
    def expansion(self, name: object) -> Iterator[None]:
        """Of something stated on another line, whose faults are not this line's."""
        if name in self.expanding:
            raise OutOfReach(f"{name} is defined in terms of itself")
        self.expanding.append(name)
        try:
            yield
        except Misfit as misfit:
            self.settle(misfit)
            raise Unsuited(f"the shapes in what the sheet says of {name} do not fit") from None
        finally:
            self.expanding.pop()

    @contextmanager
    def freed(self) -> Iterator[None]:
        """Inside a derivative or a minimum, the estimates are a variable."""
        before, self.free = self.free, True
        try:
            yield
        finally:
            self.free = before
