"""Small matrices of integers on which to try a claim, and the smallest on which it fails."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from random import Random

from flint import fmpq_mat

from derive.calculus.decision import Counterexample
from derive.proof.matrix import expression as m
from derive.proof.matrix.evaluate import Sample, evaluator, identity, unit
from derive.proof.matrix.expression import Expression, Kind, Matrix, Tier


def samples(claim: Expression, scales: tuple[int, ...], reach: int = 4) -> Iterator[Sample]:
    """One for each scale, which is about the number of regressors. X is never square."""
    parts = list(m.descend(claim))
    sizes = [size for part in parts for size in part.shape]
    sizes += [part.size for part in parts if isinstance(part, m.Count)]
    dimensions = sorted({part for size in sizes for part in size if part.name})
    regressors = [size for size in sizes if max(size).tier in (Tier.ONE, Tier.COEFFICIENTS)]
    matrices = sorted(claim.free, key=lambda matrix: (matrix.name, matrix.size))
    random = Random(reach)
    for scale in scales:
        sample = Sample(counts := dict[str, int](), drawn := dict[Matrix, fmpq_mat]())
        for place, (tier, name, extra) in enumerate(dimensions):
            if tier <= Tier.COEFFICIENTS:
                wanted = scale + (place % 2 if scale > 2 else 0) - (tier is Tier.OPEN and scale > 2)
                counts.setdefault(name, max(wanted - max(extra, 0), 1 - min(extra, 0)))
            else:
                widest = max([*map(sample.count, regressors), *counts.values(), 1])
                counts.setdefault(name, widest + (2 if tier is Tier.OBSERVATIONS else 1))
        start = random.randrange(60)
        for matrix in matrices:
            rows, columns = sample.count(matrix.rows), sample.count(matrix.columns)
            if matrix.kind is Kind.PICK:
                taken = sum(x.kind is Kind.PICK and x.size == matrix.size for x in drawn)
                drawn[matrix] = unit(rows, (start + taken) % rows)
            elif matrix.kind is not Kind.ONES:
                drawn[matrix] = _draw(matrix.kind, rows, columns, random, reach)
        yield sample


def _draw(kind: Kind, rows: int, columns: int, random: Random, reach: int) -> fmpq_mat:
    def filled(entry: Callable[[int, int], int], width: int = columns) -> fmpq_mat:
        return fmpq_mat([[entry(i, j) for j in range(width)] for i in range(rows)])

    def number(*_: int) -> int:
        return random.randint(1 - reach, reach)

    match kind:
        case Kind.DESIGN:
            return filled(lambda i, j: number() if j else 1)
        case Kind.DIAGONAL:
            return filled(lambda i, j: random.randint(1, reach + 1) if i == j else 0)
        case Kind.SYMMETRIC:
            return (half := filled(number)) + half.transpose()
        case Kind.POSITIVE if rows == 1:
            return fmpq_mat([[random.randint(2, reach + 1)]])
        case Kind.POSITIVE:
            half = filled(lambda i, j: random.randint(1, 2) if i == j else number() * (j == i - 1))
            return half * half.transpose()
        case Kind.ORTHONORMAL:
            # Cayley's transform of a skew matrix is orthogonal, and rational.
            skew = (half := filled(number, rows)) - half.transpose()
            turn = (identity(rows) - skew) * (identity(rows) + skew).inv()
            return turn * filled(lambda i, j: i == j)
    return filled(number)


def differs(sample: Sample, left: Expression, right: Expression) -> bool | None:
    """None where a side is undefined."""
    try:
        first, second = map(evaluator(sample), (left, right))
    except ZeroDivisionError:
        return None
    return bool(first != second)


def smallest(
    found: Sample, left: Expression, right: Expression, shown: Mapping[str, Expression]
) -> Counterexample:
    """Try fewer rows and smaller entries, and then clear the entries one at a time."""
    smaller = samples(left - right, (1, 1, 1, 2, 2, 2, 2, 2), reach=2)
    found = next((sample for sample in smaller if differs(sample, left, right)), found)
    for matrix in found.matrices:
        for i, j, simpler in _simplifications(matrix, found):
            entries = fmpq_mat(found.matrices[matrix])
            entries[i, j] = simpler
            trial = replace(found, matrices={**found.matrices, matrix: entries})
            if entries.rank() == found.matrices[matrix].rank() and differs(trial, left, right):
                found = trial
    seen = {part.name for matrix in found.matrices for size in matrix.shape for part in size}
    data = {x: [str(count)] for x, count in found.counts.items() if x.isalnum() and x not in seen}
    for matrix, entries in found.matrices.items():
        if matrix.kind is Kind.PICK:
            data[matrix.name] = [str(list(map(bool, entries.entries())).index(True) + 1)]
        else:
            data[matrix.name] = _rows(entries)
    for name, value in shown.items():
        if value.free <= (left - right).free:
            data[name] = _rows(evaluator(found)(value))
    return Counterexample(data, *(_text(evaluator(found)(side)) for side in (left, right)))


def _simplifications(matrix: Matrix, sample: Sample) -> Iterator[tuple[int, int, int]]:
    """Each entry that may be changed, with the 0 or 1 to try in it."""
    for i, j in product(*(range(sample.count(size)) for size in matrix.shape)):
        if matrix.kind is Kind.ANY or (matrix.kind is Kind.DESIGN and j):
            yield from ((i, j, simpler) for simpler in (1, 0))
        elif matrix.scalar or (matrix.kind is Kind.DIAGONAL and i == j):
            yield i, j, 1


def _rows(entries: fmpq_mat) -> list[str]:
    rows = [" ".join(map(str, row)) for row in entries.tolist()]
    return rows if entries.ncols() == 1 else [f"[{row}]" for row in rows]


def _text(entries: fmpq_mat) -> str:
    rows = _rows(entries)
    return rows[0] if len(rows) == 1 else f"({', '.join(rows)})"
