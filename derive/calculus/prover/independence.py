"""What is known under a condition, and what the premises make independent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from derive.calculus.claims import Independent, Premise, Sampled
from derive.calculus.prover.algebra import Algebra
from derive.calculus.prover.networks import Factor, Position, plain
from derive.calculus.prover.ring import Rational
from derive.calculus.prover.symbols import Atom, Kind, Leaf
from derive.calculus.term import Axis, Variable

Leaves = frozenset[Leaf]
Apart = frozenset[frozenset[Position]]
"""Pairs of positions that are taken to differ."""


def every(a: Algebra, axis: Axis, which: int = 0) -> int:
    """In what is given, this index stands for all positions on its axis."""
    return a.index(("every", which), axis)


def running(a: Algebra, values: Iterable[Rational]) -> list[int]:
    names = a.indices(*values)
    axes = sorted({a.axes[name] for name in names})
    return [name for axis in axes for which in (0, 1) if (name := every(a, axis, which)) in names]


def covered(leaf: Leaf, known: Leaves) -> bool:
    return any(
        variable == leaf[0] and all(p in (None, q) for p, q in zip(positions, leaf[1], strict=True))
        for variable, positions in known
    )


@dataclass(frozen=True)
class Given:
    """`known` are the values that are plain variables. Of the `opaque` ones, less can be said."""

    values: tuple[Rational, ...]
    known: Leaves
    opaque: tuple[Rational, ...]

    @staticmethod
    def of(a: Algebra, values: Iterable[Rational]) -> "Given":
        leaves: dict[Rational, Leaf] = {}
        others = []
        for value in (_bare(a, value) for value in values if a.leaves_in([value])):
            atom, own = a.sole(value), running(a, [value])
            if atom and atom.symbol and atom.symbol.kind is Kind.VARIABLE:
                sides = zip(atom.factor.positions, atom.symbol.label.axes, strict=True)
                whole = [plain(p) for p, axis in sides if a.axes.get(plain(p)) == axis]
                (leaf,) = a.leaves_in([value], own)
                if leaf[1].count(None) == len(own) and set(own) <= set(whole):
                    leaves[value] = leaf
                    continue
            others.append(value)
        known = frozenset(leaves.values())
        kept = [value for value, leaf in leaves.items() if not covered(leaf, known - {leaf})]
        opaque = [v for v in dict.fromkeys(others) if not Given((), known, ()).covers(a, v)]

        def order(value: Rational) -> tuple[object, str]:
            return sorted(atom.rank for atom in a.within(value)), value.key

        return Given(tuple(sorted(kept + opaque, key=order)), known, tuple(opaque))

    def leaves(self, a: Algebra) -> Leaves:
        return a.leaves_in(self.values, running(a, self.values))

    def covers(self, a: Algebra, value: Rational) -> bool:
        leaves = a.leaves_in([value], running(a, [value]))
        return value in self.opaque or all(covered(leaf, self.known) for leaf in leaves)

    def knows(self, a: Algebra, factor: Factor) -> bool:
        if all(covered(leaf, self.known) for leaf in a.leaves(factor)):
            return True
        symbol = a.symbols[factor.symbol]
        if not self.opaque or not symbol.build or any(name < 0 for name in factor.names):
            return False
        with a.operands(factor) as (operands, own):
            if own or a.bare(factor) in self.opaque:
                return not own
            return all(self.covers(a, part) for part in operands[symbol.kind is Kind.MOMENT :])

    def fixes(self, a: Algebra, atom: Atom) -> bool:
        return atom.value in self.opaque or all(self.knows(a, f) for f in atom.network.factors)


def _bare(a: Algebra, value: Rational) -> Rational:
    """To know 2x³ + 1 or exp(x) is to know x."""
    atoms = [atom for atom in a.within(value) if atom.random]
    if len(atoms) == 1 and atoms[0].number not in value.below:
        _, *between, last = value.by_power(atoms[0].number)
        if last.constant and len(between) % 2 == 0 and not any(between):
            symbol = atoms[0].symbol
            if symbol and (symbol.label == "exp" or symbol.kind is Kind.ROOT):
                with a.operands(atoms[0].factor) as ((operand,), _):
                    return _bare(a, operand)
            return atoms[0].value
    return value


def place(leaf: Leaf, axis: Axis) -> Position | None:
    return leaf[1][leaf[0].axes.index(axis)]


def moved_to(leaf: Leaf, axis: Axis, position: Position) -> Leaf:
    sides = zip(leaf[0].axes, leaf[1], strict=True)
    return leaf[0], tuple(position if side == axis else old for side, old in sides)


def samples(premises: Sequence[Premise], variables: Iterable[Variable]) -> Iterator[Sampled]:
    """The samples that hold all these variables."""
    wanted = set(variables)
    for premise in premises:
        if isinstance(premise, Sampled) and all(
            v in premise.variables and v.axes.count(premise.axis) == 1 for v in wanted
        ):
            yield premise


def wholly_known(a: Algebra, variables: frozenset[Variable], known: Leaves, about: Leaves) -> bool:
    """Whether the variables are known, at every position that bears on some leaves."""
    whole = [(variable, (None,) * len(variable.axes)) for variable in variables if variable.random]
    if all(covered(leaf, known) for leaf in whole):
        return True
    for sample in samples(a.premises, (leaf[0] for leaf in (*whole, *about, *known))):
        places = {place(leaf, sample.axis) for leaf in about | known}
        if None not in places and all(
            covered(moved_to(leaf, sample.axis, p or ()), known) for leaf in whole for p in places
        ):
            a.frame.used.add(sample)
            return True
    return False


def independent(
    a: Algebra,
    first: Leaves,
    second: Leaves,
    known: Leaves = frozenset(),
    apart: Apart = frozenset(),
    premises: Sequence[Premise] | None = None,
) -> bool:
    """Each premise cuts the leaves into independent classes. The rest must settle each class."""
    first, second = (
        frozenset(x for x in side if not covered(x, known)) for side in (first, second)
    )
    if not first or not second:
        return True
    premises = a.premises if premises is None else premises
    for premise in premises:
        if isinstance(premise, Independent):
            classes = _by_group(a, premise, first, second, known)
        elif isinstance(premise, Sampled):
            classes = _by_position(a, premise, first, second, known, apart)
            classes = classes or _by_position(a, premise, second, first, known, apart)
        else:
            continue
        a.spend(100)
        others = [other for other in premises if other is not premise]
        if classes and all(independent(a, *sides, apart, others) for sides in classes):
            a.frame.used.add(premise)
            return True
    return False


Classes = list[tuple[Leaves, Leaves, Leaves]]


def _by_group(a: Algebra, premise: Independent, *sides: Leaves) -> Classes:
    first, second, known = sides
    everything = premise.given.union(*premise.groups)
    if any(leaf[0] not in everything for side in sides for leaf in side):
        return []
    if not wholly_known(a, premise.given, known, first | second):
        return []

    def within(side: Leaves, group: frozenset[Variable]) -> Leaves:
        return frozenset(leaf for leaf in side if leaf[0] in group)

    return [
        (within(first, group), within(second, group), within(known, group | premise.given))
        for group in premise.groups
    ]


def _by_position(
    a: Algebra, sample: Sampled, first: Leaves, second: Leaves, known: Leaves, apart: Apart
) -> Classes:
    if not any(samples([sample], (leaf[0] for leaf in first | second | known))):
        return []
    axis, classes = sample.axis, []
    places = {place(leaf, axis) for leaf in first}
    if None in places:
        return []

    def there(side: Leaves, position: Position, surely: bool = False) -> Leaves:
        def may_be(other: Position | None) -> bool:
            if other is None or other == position or surely:
                return other in (None, position)
            return frozenset([other, position]) not in apart and bool(a.delta(other, position))

        return frozenset(moved_to(x, axis, position) for x in side if may_be(place(x, axis)))

    for position in sorted(p or () for p in places):
        sure = there(known, position, surely=True)
        classes.append((there(first, position), there(second | known, position), sure))
    return classes
