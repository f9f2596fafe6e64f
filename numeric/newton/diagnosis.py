"""Why a sample has no optimum, in the user's terms."""

from collections.abc import Iterator

import numpy as np

from numeric.kernel.double import Array
from numeric.newton.basis import Basis, Point, equilibrated
from numeric.newton.inspection import Inspection
from numeric.newton.starts import known_start

_STARTS = "try starting values of your own, as in --for {}"


def failure(basis: Basis, point: Point, found: Inspection) -> str:
    equations, names = basis.equations, basis.equations.free_names
    advice, goal = _STARTS.format(",".join(f"{name}=1" for name in names)), equations.goal
    if not point.finite[0] and (solved := _closed_form(basis)):
        return (
            f"there is no {goal}: its formula gives {solved}, where the criterion has no derivative"
        )
    if not point.finite[0]:
        return (
            "the criterion or its derivatives have no value wherever they were tried: it divides "
            f"by zero, or takes a root or a logarithm of a negative; check the data, or {advice}"
        )
    plain = Basis.of(equations, basis.columns)
    end, axes, _ = basis.centred_on(point)
    hint = {
        "minimum": "; to maximise it, put max before it",
        "maximum": "; to minimise it, leave out max",
    }
    if not equations.linear and (runaway := _runaway(plain, end, axes[0])):
        moving, bounded = runaway
        if not bounded:
            return (
                f"the objective has no {goal}: it improves without limit along {moving}"
                + (hint[goal])
            )
        return (
            f"there is no finite {goal}: the fit keeps improving as it goes to infinity in "
            f"{moving}. That is separation, as when regressors predict an outcome perfectly"
        )
    curvatures = np.linalg.eigvalsh(equilibrated(point.hessian, equations.paired)[1][0])
    if not (found.loss[0] < 1e9 and found.doubt[0] < 1e-8) and _is_level(plain, end):
        scales = equilibrated(plain.at(end).hessian, equations.paired)[0][0]
        return (
            f"the criterion has a flat direction, in {_named(names, axes[0, :, 0] * scales)}: the "
            "data do not identify it, as when columns are collinear or an unknown is redundant"
        )
    if not equations.paired and curvatures[0] < 0 and (equations.linear or found.remaining < 1e-8):
        return f"the objective has no {goal} where its derivatives are zero{hint[goal]}"
    reached = _values(names, end[0])
    return f"no convergence: Newton's method stopped at {reached}, which is no {goal}; {advice}"


def _values(names: list[str], values: Array) -> str:
    return ", ".join(map("{} = {:.6g}".format, names, values))


def _closed_form(basis: Basis) -> str:
    """As p = 1, or σ = 0, on the edge of what a likelihood allows."""
    start = known_start(basis) if basis.equations.closed_form else None
    if start is None or not np.isfinite(start).all():
        return ""
    return _values(basis.equations.free_names, start[0])


def _is_level(plain: Basis, end: Array) -> bool:
    """Whether the score is zero there, beside what it is a little way off."""
    if plain.equations.linear:
        return True
    count = len(plain.equations.free)
    moves = 1e-3 * (np.abs(end) + 1e-9) * np.eye(count, end.shape[1])
    scores = np.abs(plain.at(np.vstack([end, end + moves])).score)
    return bool((scores[0] <= 1e-3 * np.fmax.reduce(scores[1:])).all())


def _runaway(plain: Basis, end: Array, axes: Array) -> tuple[str, bool] | None:
    """The unknowns along which it is worse behind and never worse ahead, and if that levels off."""
    equations, lengths = plain.equations, _reach(plain)
    for direction in _directions(end[0], axes, lengths, len(equations.free)):
        along = plain.at(end + np.outer([-0.99, 0, 1, 3, 9], direction))
        misses = np.abs(along.score / lengths).sum(1)
        behind, here, *ahead = misses if equations.paired else along.value
        slack = 1e-9 * (abs(behind - here) + abs(here))
        if behind > here + slack and all(np.array(ahead) <= here + slack):
            bounded = equations.paired or ahead[1] - ahead[2] <= (here - ahead[1]) / 4 + slack
            return _named(equations.free_names, direction * lengths), bool(bounded)
    return None


def _reach(plain: Basis) -> Array:
    """The length of what each unknown multiplies."""
    rates = (line[0, 1:] for span in plain.spans for line in span.lines)
    lengths = np.sqrt(sum((np.vecdot(rate, rate) for rate in rates), 0 * plain.origin[0]))
    return np.where(lengths > 0, lengths, 1)


def _directions(end: Array, axes: Array, lengths: Array, count: int) -> Iterator[Array]:
    """The way that it has come: in each unknown, along the flattest axes, and in all."""
    yield from np.diag(end)[:count]
    flat = axes[:, :count] * lengths[:, None]
    flat = flat[:, np.argsort(-np.abs(flat).max(0))]
    span = np.linalg.qr(flat).Q
    for size in range(1, count):
        yield span[:, :size] @ (span[:, :size].T @ (end * lengths)) / lengths
    yield end


def _named(names: list[str], direction: Array) -> str:
    shares = np.abs(direction[: len(names)])
    *others, last = (n for n, s in zip(names, shares, strict=True) if not s < 1e-4 * shares.max())
    return " and ".join(filter(None, [", ".join(others), last]))
