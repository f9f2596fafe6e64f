"""The joint law of the random variables, and expectations under it.

A variable that is conditioned on, or that enters an expectation other than polynomially, is
discrete: it has a few states, whose probabilities depend on the states of its parents. Any other is
its mean plus noise, with means and covariances that depend on those states. The noise is L times
independent sources, where LDL' is the covariance matrix. A source is normal, or has two values.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, groupby, product
from math import prod

from flint import arb, fmpq

from derive.calculus.decision import OutOfReach
from derive.calculus.evaluator import arithmetic as a
from derive.calculus.evaluator.arithmetic import NIL, UNITY, Amount, Monomial, Undefined
from derive.calculus.evaluator.draws import Cell
from derive.calculus.evaluator.equations import FIRST, Freedom
from derive.calculus.evaluator.network import Node
from derive.calculus.evaluator.numbers import Numbers, OffAxis
from derive.calculus.evaluator.outline import is_plain
from derive.calculus.evaluator.values import Positions, Scene
from derive.calculus.term import Domain, Expectation, Term
from derive.calculus.work import spend

MOST_OUTCOMES = 800
FEWEST_POINTS = 6
"""On which a function must be constant to be taken as so where it is undefined too."""


class TooManyPoints(OutOfReach):
    def __init__(self, reason: str = "its joint distribution has too many points") -> None:
        super().__init__(reason)


class _Unset(Exception):
    def __init__(self, outcome: Outcome, node: Node) -> None:
        self.outcome, self.node = outcome, node


class Outcome:
    """The states of the nodes that have been asked about. `known` ones are as in `outer`.

    With `draw`, it is a whole outcome: states are drawn as they are needed, and noise is a number.
    """

    def __init__(
        self,
        world: Numbers,
        states: dict[Node, int],
        known: frozenset[Node] = frozenset(),
        outer: Outcome | None = None,
        draw: int | None = None,
    ) -> None:
        self.world, self.states, self.known = world, states, known
        self.outer, self.draw = outer, draw
        self._moments: dict[Monomial, Amount] = {}

    def state(self, node: Node) -> int:
        if self.outer and node in self.known:
            return self.outer.state(node)
        if node not in self.states:
            if self.draw is None:
                raise _Unset(self, node)
            choices = node.states or len(self.source(node))
            self.states[node] = self.world.draws.pick(choices, node.number, self.draw)
        return self.states[node]

    def _key(self, node: Node, *more: object) -> tuple[object, ...]:
        return node.label(node), *more, *map(self.state, node.parents)

    def probability(self, node: Node) -> Amount:
        state, key = self.state(node), self._key(node)
        return self.chances(node, key)[state]

    def chances(self, node: Node, key: tuple[object, ...]) -> list[Amount]:
        world = self.world
        if ("P", key) not in world.derived:
            odds = [
                1 + world.draws.pick(4, key[: 1 if world.bland else None], s)
                for s in range(node.states)
            ]
            drawn = [fmpq(share, sum(odds)) for share in odds[1:]]
            unknown = (
                world.number(("P", key, s), p, Freedom.PROBABILITY) for s, p in enumerate(drawn)
            )
            rest = list(unknown) if node.cells else drawn
            world.derived["P", key] = [a.minus(UNITY, a.total(rest)), *rest]
        return list(world.derived["P", key])

    def support(self, node: Node, cell: Cell, state: int, scene: Scene) -> Amount:
        variable, world = cell[0], self.world
        if len(node.cells) == 1 and variable.domain in (Domain.BINARY, Domain.COUNT):
            return fmpq(state + (variable.domain is Domain.COUNT))
        if state < len(node.events):
            return scene.value(node.events[state], {})
        copy = variable._replace(name=f"{variable.name} in state {state}", random=False)
        # Points on a grid give sums that coincide, so that X + Z does not reveal X.
        grid = len(node.cells) == 1 and variable.domain is Domain.REAL and world.on_grid
        drawn = (1, 2, -1, 3)[state % 4] * world.draws.scale if grid and not node.events else None
        return world.constant((copy, node.label(node, cell)[1]), drawn, Freedom.SUPPORT)

    def mean(self, node: Node) -> Amount:
        spend(4)
        key, world = self._key(node, "E"), self.world
        if key not in world.derived:
            drawn = world.draws.signed(min(world.draws.reach, 9), key) * world.draws.scale
            world.derived[key] = world.number(key, NIL if world.bland else drawn, Freedom.MEAN)
        return world.derived[key]

    def covariance(self, node: Node, earlier: Node) -> Amount:
        if earlier is not node and earlier not in node.siblings:
            return NIL
        spend(4)
        key, world = self._key(node, node.label(earlier)), self.world
        if key in world.derived:
            return world.derived[key]
        seed = key[: 2 if world.bland else None]
        draws, others = world.draws, len(world.network.noisy) - 1
        if earlier is node:
            drawn = fmpq(3 + (0 if draws.varied else draws.pick(2 * min(draws.reach, 9), seed)))
        elif draws.varied:  # as strong as is sure to be definite
            drawn = fmpq(14 * draws.signed(2, seed), 10 * others)
        else:
            drawn = fmpq(draws.signed(2, seed), others // 2 + 1 if node.siblings[1:] else 1)
        drawn = NIL if world.bland and earlier is not node else drawn
        world.derived[key] = world.number(key, drawn * world.draws.scale, Freedom.COVARIANCE)
        return world.derived[key]

    def factor(self, node: Node) -> tuple[dict[Node, Amount], Amount]:
        """Its row of L, and its entry of D."""
        key = "LD", node, *map(self.state, node.parents)
        if key not in self.world.derived:
            row, left = dict[Node, Amount](), a.plain(self.covariance(node, node))
            for other in self.world.network.noisy[: node.number] if node.siblings else ():
                if other in node.siblings or not row.keys().isdisjoint(other.siblings):
                    if not {*other.parents} <= {*node.parents}:
                        raise Undefined
                    above, spread = self.factor(other)
                    shared = (row[k] * above[k] * self.factor(k)[1] for k in row if k in above)
                    if a.nonzero(rest := a.plain(self.covariance(node, other)) - sum(shared, NIL)):
                        if spread == 0 or other not in node.siblings:
                            raise Undefined
                        row[other], left = rest / spread, left - rest * rest / spread
            if not left >= 0:
                raise Undefined
            self.world.derived[key] = row | {node: UNITY}, left
        found: tuple[dict[Node, Amount], Amount] = self.world.derived[key]
        return found

    def source(self, node: Node) -> list[tuple[Amount, Amount]]:
        """Values and their probabilities. For a normal, five that match five of its moments."""
        spread, low = (
            UNITY if node.law else self.factor(node)[1],
            fmpq(1 + self.world.draws.seed % 2),
        )
        if spread == 0:
            return [(NIL, UNITY)]
        if node.law:
            return [(fmpq(value), fmpq(1, 3)) for value in (1, 2, 5)]
        if node.normal:
            unit = a.power(spread, fmpq(1, 2))
            return [(unit * (j - 2), fmpq(share, 12)) for j, share in enumerate((1, 2, 6, 2, 1))]
        return [
            (-low, spread / (spread + low * low)),
            (spread / low, low * low / (spread + low * low)),
        ]

    def read(self, cell: Cell, scene: Scene) -> Amount:
        if (node := self.world.network.nodes.get(cell)) is None:
            raise OffAxis
        if node.states:
            return self.support(node, cell, self.state(node), scene)
        if self.draw is None:
            noise = a.symbol(node.number)
        else:
            row = {node: UNITY} if node.law else self.factor(node)[0]
            noise = a.total([c * self.source(k)[self.state(k)][0] for k, c in row.items()])
        return noise if node.law else a.total([self.mean(node), noise])

    def _moment(self, noise: Monomial, scene: Scene) -> Amount:
        if noise not in self._moments:
            self._moments[noise] = self._new_moment(noise, scene)
        return self._moments[noise]

    def _new_moment(self, noise: Monomial, scene: Scene) -> Amount:
        nodes = [self.world.network.noisy[number] for number in noise]
        if len(nodes) < 3 and not any(node.law for node in nodes):
            return self.covariance(*nodes[::-1]) if nodes[1:] else NIL if nodes else UNITY
        if any(node.cells[0][0] in self.world.setting.series for node in nodes):
            raise OutOfReach("only the first two moments of a stationary series are known")
        rows = ({node: UNITY} if node.law else self.factor(node)[0] for node in nodes)
        sources = (
            a.collected([((), NIL), *(((k.number,), c) for k, c in row.items())]) for row in rows
        )
        return a.total(
            [
                a.product(
                    [c, *(self._power(s, len(list(run)), scene) for s, run in groupby(monomial))]
                )
                for monomial, c in a.terms(a.product(sources)).items()
            ]
        )

    def _power(self, number: int, order: int, scene: Scene) -> Amount:
        """The mean of a power of one source."""
        node = self.world.network.noisy[number]
        if node.law:
            freedom = [a.plain(scene.value(d, {})) for d in node.law.parameters]
            return _named_moment(node.law.name, order, freedom)
        if node.normal:
            return _normal_moment(order) * a.power(self.factor(node)[1], fmpq(order // 2))
        return a.total([a.power(value, fmpq(order)) * p for value, p in self.source(node)])

    def _averaged(self, amount: Amount, scene: Scene) -> Amount:
        """Over the noise."""
        pairs = []
        spend(len(a.terms(amount)))
        for monomial, coefficient in a.terms(amount).items():
            start, end = bisect_left(monomial, 0), bisect_left(monomial, FIRST)
            if start == end:
                pairs.append((monomial, coefficient))
            elif (moment := self._moment(monomial[start:end], scene)) != 0 or type(moment) is arb:
                rest, found = monomial[:start] + monomial[end:], a.times(moment, coefficient)
                pairs += [(tuple(sorted(rest + m)), c) for m, c in a.terms(found).items()]
        return a.collected(pairs)

    def expectation(self, term: Expectation, at: Positions, scene: Scene) -> Amount:
        network = self.world.network
        given = [(part, list(chain(*scene.cells(part, at)))) for part in term.given if part.random]
        plain = {cell for _, cells in given for cell in cells if cell}
        nodes = (network.nodes[cell] for cell in plain if cell in network.nodes)
        known = frozenset(node for node in nodes if plain.issuperset(node.cells))
        covered = {cell for node in known for cell in node.cells}
        if any(
            cell[0].random and cell not in covered
            for cell in scene.changed
            if cell[0] in term.variables
        ):
            raise OutOfReach("it moves a variable that it averages over")
        compared = [part for part, cells in given if not _shown(part, cells, covered)]
        evidence = [
            node
            for node in network.discrete
            if node in known and not known.issuperset(node.parents)
        ]

        def weighted(inner: Scene) -> tuple[Amount, Amount]:
            outcome = inner.outcome
            assert isinstance(outcome, Outcome)
            for part in compared:
                gaps = a.flat(a.minus(inner.value(part, at), scene.value(part, at)))
                if any(a.sign(gap) for gap in gaps):
                    return NIL, None
            if term.event and a.sign(inner.value(term.event, at)) == 0:
                return NIL, None
            try:
                body = inner.value(term.body, at)
            except Undefined as error:
                if isinstance(error, OffAxis) or not outcome.states:
                    raise
                return None, None
            found = outcome._averaged(body, inner)
            return a.product(map(outcome.probability, [*outcome.states, *evidence])), found

        every = list(outcomes(scene, weighted, known))
        parts = [(p, found) for p, found in every if found is not None]
        if not parts:
            raise Undefined
        if any(p is None for p, _ in every):
            # All x_i are equal on some points of a finite law, though on none of a continuous one.
            gaps = (a.minus(found, parts[0][1]) for _, found in parts)
            if len(parts) < FEWEST_POINTS or any(a.symbols(gap) or a.nonzero(gap) for gap in gaps):
                raise OutOfReach("it is undefined at some points of a finite law")
        if len(parts) == 1 and type(parts[0][0]) is fmpq and parts[0][0]:
            return parts[0][1]
        share = a.inverse(a.total([p for p, _ in parts]))
        return a.times(share, a.total([a.times(p, found) for p, found in parts]))


def _shown(part: Term, cells: list[Cell | None], covered: set[Cell]) -> bool:
    """Whether knowing these cells is knowing all that is random in a term."""
    read = all(cell in covered for cell in cells if cell and cell[0].random)
    return read and (None not in cells or is_plain(part))


def outcomes(
    scene: Scene, work: Callable[[Scene], Amount], known: frozenset[Node] = frozenset()
) -> Iterator[Amount]:
    """The result of some work, for each combination of the states that it turns out to need."""
    pending: list[tuple[dict[Node, int], dict[object, Amount]]] = [({}, {})]
    while pending:
        states, worked = pending.pop()
        spend(10)
        # Expectations that need the same states share what has been worked out in them.
        if (inner := scene.branches.get(key := (known, *states.items()))) is None:
            if prod(node.states for node in states) > MOST_OUTCOMES:
                raise TooManyPoints
            spend(10 + len(worked) // 16)
            assert isinstance(scene.outcome, Outcome)
            inner = scene.on(Outcome(scene.world, states, known, scene.outcome))
            scene.branches[key], inner.known = inner, dict(worked)
        try:
            found = work(inner)
        except _Unset as unset:
            if unset.outcome is not inner.outcome:
                raise
            every = reversed(range(unset.node.states))
            pending += [(states | {unset.node: state}, inner.known) for state in every]
        else:
            yield found


def points(
    world: Numbers, discrete: list[Node], noisy: list[Node]
) -> Iterator[tuple[Amount, Outcome]]:
    """Every outcome of these nodes, with its probability."""
    for states in product(*(range(node.states) for node in discrete)):
        fixed = dict(zip(discrete, states, strict=True))
        outcome = Outcome(world, dict(fixed), draw=0)
        chance = a.product(map(outcome.probability, discrete))
        for chosen in product(*(enumerate(outcome.source(node)) for node in noisy)):
            sources = {node: state for node, (state, _) in zip(noisy, chosen, strict=True)}
            yield (
                a.product([chance, *(p for _, (_, p) in chosen)]),
                Outcome(world, fixed | sources, draw=0),
            )


def is_law(scene: Scene) -> bool:
    """Whether probabilities are positive, states differ, and covariances are semidefinite."""
    world = scene.world
    for node in (*world.network.discrete, *world.network.noisy):
        for states in product(*(range(parent.states) for parent in node.parents)):
            outcome = Outcome(world, dict(zip(node.parents, states, strict=True)))
            if node.law:
                if not all(scene.value(freedom, {}) > 0 for freedom in node.law.parameters):
                    return False
            elif not node.states:
                outcome.factor(node)
            elif not all(p > 0 for p in outcome.chances(node, outcome._key(node))):
                return False
        points = [
            [outcome.support(node, c, s, scene) for c in node.cells] for s in range(node.states)
        ]
        for place, point in enumerate(points if node.cells else []):
            if not all(any(map(a.nonzero, map(a.minus, point, other))) for other in points[:place]):
                return False
    return True


def _normal_moment(order: int) -> Amount:
    return NIL if order % 2 else fmpq(prod(range(1, order, 2)))


def _named_moment(name: str, order: int, freedom: list[Amount]) -> Amount:
    def rising(d: Amount, power: int) -> Amount:  # E (χ²/d)^power
        return a.product((d + 2 * j) / d for j in range(power))

    def falling(d: Amount, power: int) -> Amount:  # E (d/χ²)^power
        if not d > 2 * power:
            raise Undefined
        return a.product(d / (d - 2 * j - 2) for j in range(power))

    if name == "t":
        if not freedom[0] > order:
            raise Undefined
        return _normal_moment(order) * falling(freedom[0], order // 2)
    below = falling(freedom[1], order) if name == "F" else freedom[0] ** order
    return rising(freedom[0], order) * below
