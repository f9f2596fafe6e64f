"""What a symbol stands for where the sheet has defined it."""

from collections.abc import Sequence
from dataclasses import replace

from derive.calculus import matrices as m
from derive.calculus.term import (
    HALF,
    SINGLE,
    Index,
    Misfit,
    Table,
    Term,
)
from derive.calculus.walking import placed
from derive.formula import tree as t
from derive.formula.tree import Node
from derive.sheet.declarations import Declared, Definition, Model
from derive.sheet.meaning import strangers
from derive.sheet.meaning.indices import (
    axis_of,
    is_position,
    position_of,
    subscripted,
)
from derive.sheet.meaning.reading import (
    FAIR,
    ROWS,
    SPARE,
    Frame,
    Option,
    Position,
    Reading,
    Sureness,
    Unknown,
)
from derive.sheet.meaning.scope import Standing
from derive.sheet.writing import (
    TWO,
    Name,
    head_of,
    is_counter,
    is_numeric,
    is_of_one_row,
    name_of,
    opened,
    shows_matrices,
)


def defined(
    reading: Reading, name: Name, frame: Frame, arguments: Sequence[Node] = ()
) -> Term | None:
    for definition, declared in reading.scope.definitions.get(name.letter, ()):
        head = head_of(definition.left)
        if not head or definition in reading.unfolding or (arguments and not head[1]):
            continue
        own = name_of(head[0])
        if (own.accents, own.mark) != (name.accents, name.mark) or (
            head[1] and is_numeric(definition.body)
        ):
            continue
        if (matched := _matched(reading, own.tags, name.tags, frame)) is None:
            continue
        if own.tags and not name.tags and name.letter in strangers.PARAMETERS:
            continue
        if matched[1] and (
            head[1] or (name.letter.isupper() and any(map(str.isdecimal, matched[1])))
        ):
            continue  # g_n is no entry of a function g, nor X₁ of X
        near = reading.scope.is_near(declared)
        if not _still_holds(reading, name, declared):
            return None
        try:
            with reading.unfolds(definition):
                value = _unfolded(reading, definition, declared, *matched, frame, arguments)
        except (Unknown, Misfit) as fault:
            reading.learned.retry_if_open(fault)
            reading.unused.append(declared)
            if reading.scope.standing.get(declared) in (Standing.OVERRIDING, Standing.DOUBTED):
                raise Unknown(f"the sheet's own {name} could not be used") from None
            return None
        if value:
            reading.mean_by(name, Sureness.FIRM if near else Sureness.USUAL)
            return value
    return None


def _still_holds(reading: Reading, name: Name, declared: Declared) -> bool:
    """A letter may be used afresh in a later section, or where its definition makes no sense."""
    scope, line = reading.scope, declared.place and declared.place.line
    standing, doubt = scope.standing.get(declared), f"{name.letter} as defined"
    usual = Option(f"it holds for the usual {name}, and not that of line {line}")
    old_spread = name == Name("σ") and reading.link.random and not scope.is_near(declared)
    if old_spread and any(
        each.error and at.start > declared.start for each, at in scope.each(Model)
    ):
        return False  # it is now the spread of that model's errors
    if standing is Standing.SUSPECT:
        reading.doubted.append(declared)
        rival = Option(f"it holds if line {line} defines {name} (derive: given)")
        return reading.choose(doubt, (False, FAIR), (True, rival))
    if standing is Standing.DOUBTED:
        reading.doubted.append(declared)
        return reading.choose(
            doubt, (True, FAIR), (False, usual if scope.is_near(declared) else FAIR)
        )
    if not scope.is_near(declared):
        return reading.either("earlier definitions", True, False)
    if standing is Standing.SPECIAL:
        reading.unused += [declared] * bool(reading.picks.get(doubt))
        return reading.either(doubt, True, False)
    older = declared.start < scope.paragraph.start and not reading.unfolding
    options = [(True, FAIR), *[(False, SPARE)] * older]
    if standing is Standing.OVERRIDING and declared.start < scope.paragraph.start:
        options.append((False, usual))
    return reading.choose(doubt, *options)


def _matched(
    reading: Reading, own: tuple[str, ...], used: tuple[str, ...], frame: Frame
) -> tuple[dict[str, Position | str], tuple[str, ...]] | None:
    """What the definition's indices stand for, and the subscripts that are left over."""
    labels = [tag for tag in own if not is_counter(tag)]
    letters, rest = [tag for tag in own if is_counter(tag)], list(used)
    for label in labels:
        if label not in rest:
            return None
        rest.remove(label)
    if not all(is_position(reading, tag, frame) for tag in rest) or any(
        len(c) > 1 for c in letters
    ):
        return None
    if rest and not letters and not any(map(is_counter, rest)) and not reading.scope.indexed:
        return None
    bound: dict[str, Position | str] = {}
    for letter, tag in zip(letters, rest, strict=False):
        bound[letter] = (
            tag
            if tag.isdecimal() and letter == "j"
            else position_of(reading, tag, frame, axis_of(reading, letter))
        )
    if letters[1:] and len(rest) < len(letters):
        return None
    row = Position((ROWS,), (0, Index("·own", ROWS)))
    return bound | dict.fromkeys(letters[len(rest) :], row), tuple(rest[len(letters) :])


def _unfolded(
    reading: Reading, definition: Definition, declared: Declared,
    letters: dict[str, Position | str], tags: tuple[str, ...], frame: Frame,
    arguments: Sequence[Node],
) -> Term | None:  # fmt: skip
    head, row = head_of(definition.left), Index("·own", ROWS)
    assert head
    stacked = shows_matrices(definition.left, definition.body) or (frame.stacked and not letters)
    stacked &= not is_of_one_row(definition.body)
    stacked &= not t.holds(t.Sum, definition.body) or shows_matrices(definition.body)
    values = {name: value for name, value in frame.values.items() if frame.free}
    inner = replace(frame, stacked=stacked, row=row, letters=letters)
    rows = [p.place[1] for p in letters.values() if isinstance(p, Position) and p.size == (ROWS,)]
    for parameter, argument in zip(head[1], arguments, strict=False):
        if opened(argument) != parameter:
            values[name_of(parameter)] = value = reading.term(argument, frame)
            rows += (index for index in value.indices if index.axis == ROWS)
    inner = replace(inner, values=values, row=rows[0] if rows and rows[0] else row)
    with reading.among_matrices(shows_matrices(definition.left, definition.body)):
        value = reading.term(definition.body, inner)
    match opened(definition.left):
        case t.Power(_, exponent):
            value **= HALF if exponent == TWO else -1
        case t.Transpose():
            value = value.T
    if row in value.indices:
        if value.scalar:
            value = Table(value, row)
        elif frame.stacked and value.columns == SINGLE:
            value = m.tabulated(
                ((ROWS,), value.rows),
                lambda at, j: m.entry(placed(value, {row: at[1] or row}), j),
                value,
            )
        else:
            value = placed(value, {row: frame.row})
    if tags and (value.scalar or not any(map(is_counter, tags))) and value.rows != (ROWS,):
        return None
    reading.rest(definition.text, declared)
    return value if letters and value.rows != (ROWS,) else subscripted(reading, value, tags, frame)
