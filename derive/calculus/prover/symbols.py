"""What the indeterminates stand for.

Each is a network of symbols. A symbol is a variable, or something done to other normal forms, such
as log(1 + x_i), which is then a symbol with one index.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import permutations
from typing import Any

from derive.calculus.prover.networks import (
    Factor,
    Network,
    Placing,
    Position,
    at,
    canonical,
    moved,
    plain,
)
from derive.calculus.prover.ring import Rational, Ring
from derive.calculus.term import Axis, Domain, Variable
from derive.calculus.work import TooMuch

INTEGERS = Axis("ℤ")
"""The axis of an index about which nothing is known."""

DEEPEST = 40
MOST_PERMUTED = 4

Leaf = tuple[Variable, tuple[Position | None, ...]]
"""A random variable at some positions. None stands for all on its axis."""


class NoRoom(Exception):
    """Every indeterminate is in use: start again with a larger ring."""


class Kind(Enum):
    VARIABLE = auto()
    LENGTH = auto()
    INDEX = auto()  # an index as a number
    DELTA = auto()  # Kronecker's
    UP_TO = auto()  # 1 where 1 ≤ j ≤ m
    INDICATOR = auto()
    RECIPROCAL = auto()  # only inside a network or a moment
    ROOT = auto()
    POWER = auto()
    FUNCTION = auto()
    INVERSE = auto()
    MATRIX_ROOT = auto()
    DETERMINANT = auto()
    SOLVED = auto()
    MOMENT = auto()
    LIMIT = auto()

    __hash__ = object.__hash__


Build = Callable[[list[Rational], list[int], tuple[Position, ...]], Rational]
"""Makes a symbol anew from its operands, its own indices, and its entry's positions."""


@dataclass(eq=False)
class Symbol:
    """A factor gives it the positions of an entry, if it is a matrix, and then those of `slots`.

    The operands are written in the slots, and in `own` indices that it binds itself.
    """

    number: int
    kind: Kind
    label: Any = None
    operands: tuple[Rational, ...] = ()
    slots: tuple[int, ...] = ()
    own: tuple[int, ...] = ()
    build: Build | None = None
    symmetries: list[tuple[int, ...]] = field(default_factory=list)
    variables: frozenset[Variable] = frozenset()
    leaves: frozenset[Leaf] = frozenset()
    binary: bool = False


@dataclass(eq=False)
class Atom:
    number: int
    value: Rational
    network: Network
    indices: frozenset[int]
    variables: frozenset[Variable]
    random: bool
    symbol: Symbol | None
    """If it is one factor, and no sum."""

    @property
    def factor(self) -> Factor:
        return self.network.factors[0]

    @property
    def rank(self) -> tuple[int, list[int]]:
        """An order that does not depend on what the indices are called."""
        return len(self.network.factors), [f.symbol for f in reversed(self.network.factors)]


class Symbols(Ring):
    def __init__(self, room: int) -> None:
        super().__init__(room)
        self.symbols: list[Symbol] = []
        self.atoms: list[Atom] = []
        self.axes: dict[int, Axis] = {}
        self.labels: dict[int, Hashable] = {}
        self.quantities: dict[int, Rational] = {0: self.one}
        self._names: dict[Hashable, int] = {}
        self._symbols: dict[Hashable, Symbol] = {}
        self._atoms: dict[Network, Atom] = {}
        self._networks: dict[Hashable, Network] = {}
        self._calls: dict[Hashable, Factor] = {}
        self._in_use = self._depth = 0

    def index(self, label: Hashable, axis: Axis) -> int:
        name = self._names.setdefault((label, axis), len(self._names) + 1)
        self.axes[name], self.labels[name] = axis, label
        return name

    def quantity(self, atom: Atom) -> int:
        """The name of a length or of a constant, for use in a position."""
        name = self._names.setdefault(atom, len(self._names) + 1)
        self.quantities[name] = atom.value
        return name

    @contextmanager
    def fresh(self, axes: Iterable[Axis]) -> Iterator[list[int]]:
        """Indices that nothing outside the block holds."""
        names = [self.index(number, axis) for number, axis in enumerate(axes, self._in_use)]
        self._in_use, self._depth = self._in_use + len(names), self._depth + 1
        try:
            if self._depth > DEEPEST:
                # Rules that go round in a circle get few more tries.
                self.spend(self._budget.most // 3)
                raise TooMuch
            yield names
        finally:
            self._in_use, self._depth = self._in_use - len(names), self._depth - 1

    @contextmanager
    def opened(self, *networks: Network) -> Iterator[tuple[list[Factor], list[int]]]:
        """All their factors, and the indices that those are summed over."""
        with self.fresh(axis for network in networks for axis in network.axes) as names:
            factors, unused = [], iter(names)
            for network in networks:
                placing = {-1 - place: at(next(unused)) for place in range(len(network.axes))}
                factors += [factor.placed(placing) for factor in network.factors]
            yield factors, names

    def symbol(self, kind: Kind, label: Hashable = None, *key: Hashable) -> tuple[Symbol, bool]:
        """The one of this description, and whether it is new."""
        if new := (kind, label, key) not in self._symbols:
            self.symbols.append(Symbol(len(self.symbols), kind, label))
            self._symbols[kind, label, key] = self.symbols[-1]
        return self._symbols[kind, label, key], new

    def variable(self, variable: Variable) -> int:
        symbol, new = self.symbol(Kind.VARIABLE, variable)
        if new:
            symbol.variables = frozenset([variable])
            symbol.binary = variable.domain is Domain.BINARY
            if variable.domain in (Domain.SYMMETRIC, Domain.DEFINITE):
                symbol.symmetries = [(1, 0)]
        return symbol.number

    def opaque(self, label: Hashable, variables: frozenset[Variable]) -> int:
        """A symbol for some function of all the entries of these variables."""
        symbol, new = self.symbol(Kind.SOLVED, label)
        if new:
            symbol.variables = variables
            symbol.leaves = frozenset((v, (None,) * len(v.axes)) for v in variables if v.random)
        return symbol.number

    def variants(self, factor: Factor) -> list[Factor]:
        self.spend(0)
        found = [factor]
        for order in self.symbols[factor.symbol].symmetries:
            found.append(Factor(factor.symbol, tuple([factor.positions[p] for p in order])))
        return found

    def kind(self, factor: Factor) -> Kind:
        return self.symbols[factor.symbol].kind

    def network(self, factors: Sequence[Factor], bound: Iterable[int] = ()) -> Network:
        axes = {name: self.axes[name] for name in sorted(bound)}
        key = (*factors, *axes)
        if key not in self._networks:
            self.spend(30 * len(factors) * (1 + len(axes)))
            self._networks[key] = canonical(factors, axes, self.variants)
        return self._networks[key]

    def atom(self, network: Network) -> Atom:
        if network not in self._atoms:
            number, factors = len(self.atoms), network.factors
            if number == self.room:
                raise NoRoom
            symbols = [self.symbols[factor.symbol] for factor in factors]
            self._atoms[network] = atom = Atom(
                number,
                self.whole(self.generator(number)),
                network,
                frozenset(name for f in factors for name in f.names if name in self.axes),
                frozenset().union(*(symbol.variables for symbol in symbols)),
                any(map(self.leaves, factors)),
                None if network.axes or symbols[1:] else symbols[0],
            )
            self.atoms.append(atom)
        return self._atoms[network]

    def bare(self, factor: Factor) -> Rational:
        """As an indeterminate, whatever else may be known of it."""
        return self.atom(Network((min(self.variants(factor)),))).value

    def within(self, *values: Rational) -> list[Atom]:
        numbers = (
            values[0].present
            if len(values) == 1
            else sorted({n for v in values for n in v.present})
        )
        return [self.atoms[number] for number in numbers]

    def sole(self, value: Rational) -> Atom | None:
        """The indeterminate that the value is."""
        atoms = self.within(value) if len(value.top) == 1 else []
        return atoms[0] if atoms and atoms[0].value == value else None

    def indices(self, *values: Rational) -> set[int]:
        return {name for atom in self.within(*values) for name in atom.indices}

    def variables(self, *values: Rational) -> frozenset[Variable]:
        return frozenset().union(*(atom.variables for atom in self.within(*values)))

    def leaves(self, factor: Factor) -> frozenset[Leaf]:
        """The random values that it is a function of."""
        symbol = self.symbols[factor.symbol]
        if symbol.kind is Kind.VARIABLE and symbol.label.random:
            return frozenset([(symbol.label, factor.positions)])
        if not symbol.leaves:
            return symbol.leaves
        placing = self.slotted(factor)
        return frozenset(
            (variable, tuple(p and moved(p, placing) for p in positions))
            for variable, positions in symbol.leaves
        )

    def leaves_in(self, values: Iterable[Rational], own: Iterable[int] = ()) -> frozenset[Leaf]:
        bound = set(own)

        def seen(position: Position | None) -> Position | None:
            runs = any(name < 0 or name in bound for name, _ in position or ())
            return None if runs else position

        return frozenset(
            (variable, tuple(map(seen, positions)))
            for atom in self.within(*values)
            if atom.random
            for factor in atom.network.factors
            for variable, positions in self.leaves(factor)
        )

    def nested(self, factors: Iterable[Factor]) -> Iterator[Symbol]:
        """Their symbols, and those in their operands."""
        for factor in factors:
            yield (symbol := self.symbols[factor.symbol])
            for atom in self.within(*symbol.operands):
                yield from self.nested(atom.network.factors)

    def slotted(self, factor: Factor) -> dict[int, Position]:
        slots = self.symbols[factor.symbol].slots
        return dict(zip(reversed(slots), reversed(factor.positions), strict=False))

    def renames(self, placing: Placing, names: Iterable[int]) -> bool:
        """Whether it only gives these indices other names, distinct and on the same axes."""
        targets = [(name, plain(placing.get(name, at(name)))) for name in names]
        alike = all(self.axes.get(new) == self.axes[old] for old, new in targets)
        return alike and len({new for _, new in targets}) == len(targets)

    def renamed_atom(self, atom: Atom, placing: Placing) -> Rational:
        factors, axes = atom.network
        key = (atom, *(placing.get(name) for name in atom.indices))
        if key not in self._networks:
            self.spend(30 * len(factors) * (1 + len(axes)))
            bound = {-1 - place: axis for place, axis in enumerate(axes)}
            placed = [factor.placed(placing) for factor in factors]
            self._networks[key] = canonical(placed, bound, self.variants)
        return self.atom(self._networks[key]).value

    def renamed(self, value: Rational, names: Mapping[int, int]) -> Rational:
        """The new names are distinct, and no other index in the value has one of them."""
        placing = {old: at(new) for old, new in names.items() if old != new}
        atoms = [atom for atom in self.within(value) if not atom.indices.isdisjoint(placing)]
        return self.substituted(value, {a.number: self.renamed_atom(a, placing) for a in atoms})

    def call(
        self,
        kind: Kind,
        label: Hashable,
        operands: Sequence[Rational],
        build: Build,
        own: Sequence[int] = (),
    ) -> Factor:
        """The symbol for something done to the operands, at their free indices."""
        asked = (kind, label, *operands, *own)
        if asked in self._calls:
            return self._calls[asked]
        free = sorted(self.indices(*operands) - set(own), key=lambda name: (self.axes[name], name))
        axes = [self.axes[name] for name in (*own, *free)]
        slots = [self.index(("slot", place), axis) for place, axis in enumerate(axes)]
        forms = []
        for order in permutations(free) if len(free) <= MOST_PERMUTED else [tuple(free)]:
            if [self.axes[name] for name in order] == axes[len(own) :]:
                names = dict(zip((*own, *order), slots, strict=True))
                form = tuple(self.renamed(operand, names) for operand in operands)
                forms.append(([operand.key for operand in form], order, form))
        key, order, form = min(forms, key=lambda found: found[0])
        symbol, new = self.symbol(kind, label, len(own), *slots, *key)
        if new:
            symbol.operands, symbol.build = form, build
            symbol.own, symbol.slots = tuple(slots[: len(own)]), tuple(slots[len(own) :])
            symbol.variables = self.variables(*form)
            symbol.binary = kind in (Kind.INDICATOR, Kind.UP_TO)
            seen = {Kind.MOMENT: form[1:], Kind.LIMIT: ()}.get(kind, form)
            symbol.leaves = self.leaves_in(seen, symbol.own)
            if kind not in (Kind.INVERSE, Kind.MATRIX_ROOT):
                twins = [other for found, other, _ in forms if found == key and other != order]
                symbol.symmetries = [tuple(map(order.index, other)) for other in twins]
        self._calls[asked] = Factor(symbol.number, tuple(map(at, order)))
        return self._calls[asked]
