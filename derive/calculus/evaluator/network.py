"""Which random variable may depend on which: on all that the premises allow, so that a claim which
needs an independence that was not assumed fails. Independence holds by construction."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from math import prod

from derive.calculus.claims import Distributed, Independent, Law, Normal, Sampled
from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator.draws import SYMMETRIC, Cell
from derive.calculus.evaluator.outline import in_order
from derive.calculus.evaluator.setting import Setting
from derive.calculus.term import Axis, Domain, Term, Variable
from derive.calculus.work import spend

MOST_CELLS = 300
MOST_WITH_REGIMES = 150
MOST_STATES = 40
"""Of the parents of one node, taken together."""

Label = tuple[str, tuple[int, ...]]
Group = tuple[Variable, ...]
Unit = frozenset[tuple[str, int]]
"""A position on each axis that is sampled."""


@dataclass(eq=False)
class Node:
    """With `states`, the cells of some discrete variables in one unit, or with no cells a hidden
    regime. Without, one cell that is a mean plus noise."""

    group: Group
    unit: Unit
    alike: frozenset[str]  # the axes along which its law is the same
    cells: list[Cell]
    states: int = 0
    events: list[Term] = field(default_factory=list)  # values that it must be able to take
    normal: bool = False
    law: Law | None = None
    parents: list[Node] = field(default_factory=list)
    siblings: list[Node] = field(default_factory=list)
    number: int = 0
    _labels: dict[Node | Cell, Label] = field(default_factory=dict)

    def label(self, node: Node, cell: Cell | None = None) -> Label:
        """A name for a node or a cell that is the same in each unit where this law repeats."""
        if (key := cell or node) not in self._labels:
            self._labels[key] = self._label(node, cell)
        return self._labels[key]

    def _label(self, node: Node, cell: Cell | None) -> Label:
        if not (cell or node.cells):
            return f"regime of {node.group[0].name}", ()
        variable, positions = cell or node.cells[0]
        pairs = zip(variable.axes, positions, strict=True)
        return variable.name, tuple(1 if axis.name in self.alike else at for axis, at in pairs)


class Network:
    def __init__(
        self, setting: Setting, span: Callable[[Axis], range], hidden: bool, normal: bool
    ) -> None:
        premises = setting.premises
        self._span, self._setting = span, setting
        self._sampled = [p for p in premises if isinstance(p, Sampled)]
        self._splits = [p for p in premises if isinstance(p, Independent)]
        self._normals = [p for p in premises if isinstance(p, Normal)]
        self._laws = {
            v: p.law
            for p in premises
            if isinstance(p, Distributed)
            for v in p.term.variables
            if v.random
        }
        self._normal = {v for premise in self._normals for v in premise.variables}
        laws = [
            v for p in premises if isinstance(p, Distributed) for v in p.term.variables if v.random
        ]
        if len({*laws} - self._normal) < len(laws):
            raise OutOfReach("one variable is assumed to have two laws")
        if named := in_order(
            setting.discrete & (self._normal | self._laws.keys() | setting.series)
        ):
            raise OutOfReach(f"no law on a few points can stand for that of {named[0].name}")

        def priority(group: Group) -> tuple[object, ...]:
            given = sum(not p.given.isdisjoint(group) for p in self._splits)
            bound = sum(not g.isdisjoint(group) for p in self._splits for g in p.groups)
            conditioned = not setting.outline.given.isdisjoint(group)
            return (
                group[0] not in self._normal,
                -given,
                not conditioned,
                -bound,
                -len(self._axes(group)),
            )

        noisy = sorted(((v,) for v in in_order(setting.random - setting.discrete)), key=priority)
        free = [g for g in noisy if g[0] not in {*self._normal, *self._laws, *setting.series}]
        regimes = {
            (self._sides(g), tuple(self._axes(g))): g
            for g in free
            if hidden and not self._axes(g)[1:]
        }
        self.discrete = [
            n for g in sorted(setting.groups, key=priority) for n in self._nodes(g, "discrete")
        ]
        switches = [n for g in regimes.values() for n in self._nodes(g, "regime")]
        if prod(node.states for node in self.discrete + switches) <= MOST_WITH_REGIMES:
            self.discrete += switches
        self.noisy = [n for g in noisy for n in self._nodes(g, "normal" if normal else "noisy")]
        if len(self.noisy) > MOST_CELLS or sum(not n.unit for n in self.noisy) > MOST_CELLS // 5:
            raise OutOfReach("it has too many random variables for a trial")
        self.nodes = {cell: node for node in self.discrete + self.noisy for cell in node.cells}
        for number, node in enumerate(self.noisy + self.discrete):
            node.number = number
        self._link()

    def _axes(self, group: Group) -> list[str]:
        """Those along which it is sampled."""
        found = {
            p.axis.name
            for p in self._sampled
            for v in group
            if v in p.variables and p.axis.name in (x.name for x in v.axes)
        }
        if any([axis.name for axis in v.axes].count(name) != 1 for v in group for name in found):
            raise OutOfReach(f"{group[0].name} does not have one value for each draw")
        return sorted(found)

    def _sides(self, group: Group) -> frozenset[tuple[int, int]]:
        """Its side of each premise of independence."""
        found = frozenset(
            (number, side)
            for number, premise in enumerate(self._splits)
            for side, members in enumerate(premise.groups)
            if not members.isdisjoint(group)
        )
        if len(dict(found)) < len(found):
            raise OutOfReach(f"{group[0].name} is tied to a variable that it is independent of")
        return found

    def _nodes(self, group: Group, kind: str) -> list[Node]:
        axes, units = self._axes(group), dict[Unit, list[Cell]]()
        alike = frozenset(p.axis.name for p in self._sampled if p.identical) & set(axes)
        for variable in group:
            for positions in product(*map(self._span, variable.axes)):
                if variable.domain not in SYMMETRIC or positions[0] <= positions[1]:
                    pairs = zip((axis.name for axis in variable.axes), positions, strict=True)
                    unit = frozenset(pair for pair in pairs if pair[0] in axes)
                    units.setdefault(unit, []).append((variable, positions))
        if kind == "regime":
            return [Node(group, unit, alike, [], 2) for unit in units]
        if kind == "discrete":
            return [
                self._discrete(Node(group, unit, alike, cells)) for unit, cells in units.items()
            ]
        normal, law = kind == "normal" or group[0] in self._normal, self._laws.get(group[0])
        return [Node(group, u, alike, [c], normal=normal, law=law) for u in units for c in units[u]]

    def _discrete(self, node: Node) -> Node:
        first, size = node.group[0], len(node.cells)
        if size == 1 and first.domain is Domain.REAL:
            node.events = sorted(
                (x for v, x in self._setting.outline.events if v == first), key=repr
            )
        # Enough for the entries of a vector to have a covariance matrix of full rank.
        rows = (
            any(axis.tier.name == "ROWS" for v in node.group for axis in v.axes) and not node.unit
        )
        node.states = max(3, len(node.events) + 1, 0 if rows else min(size + 2, 7))
        node.states = 2 if size == 1 and first.domain is Domain.BINARY else node.states
        return node

    def _link(self) -> None:
        """What one side of an independence draws on is closed to the other sides."""
        earlier: list[Node] = []
        owners: dict[tuple[int, Group, bool], int] = {}
        for node in self.discrete + self.noisy:
            for number, side in self._sides(node.group):
                owners[number, node.group, bool(node.cells)] = side
        for node in self.discrete + self.noisy:
            sides = self._sides(node.group)
            for other in earlier:
                if not self._may_use(node, other):
                    continue
                spend(len(other.siblings) * (1 + len(sides)) // 8)
                claims = {
                    (number, used.group, bool(used.cells)): side
                    for number, side in sides
                    for used in (other, *other.parents, *other.siblings)
                    if not (used.cells and self._splits[number].given.issuperset(used.group))
                }
                if all(owners.get(key, side) == side for key, side in claims.items()):
                    owners |= claims
                    (node.parents if other.states else node.siblings).append(other)
            earlier.append(node)

    def _may_use(self, node: Node, other: Node) -> bool:
        if node.law or other.law or not node.unit <= other.unit:
            return False
        if not {*other.parents, *other.siblings} <= {*node.parents, *node.siblings}:
            return False
        variable, positions = node.cells[0] if node.cells else (node.group[0], ())
        if not other.states:
            return variable not in self._normal or other.group[0] in self._normal
        place = {(axis.name, at) for axis, at in zip(variable.axes, positions, strict=False)}
        limits = [p.given for p in self._normals if variable in self._normal]
        limits += [
            p.given for p in self._splits if node.cells and not p.given.isdisjoint(node.group)
        ]
        return (
            other.unit <= (node.unit if node.states else place)
            and variable not in self._setting.series
            and all(other.cells and given.issuperset(other.group) for given in limits)
            and prod(parent.states for parent in node.parents) * other.states <= MOST_STATES
        )
