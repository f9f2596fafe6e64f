"""Put numbers into a topic's results. Each kind is a file in `templates/problems`.

The file is read and judged as a topic is. Its statement ends in a table of what is known, with a
range to draw from under each symbol. Each lower heading asks a question. A displayed line under it
is a number to find, and a numbered list has the options, of which the first is right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from random import Random

from derive.formula.tree import Node
from derive.handout.worked.arithmetic import fixed, value
from derive.handout.worked.problems.setting import LOOSE, Setting, numeric, shown, worked
from derive.render.document import Block, Display, Heading, Steps, Table, Text
from derive.render.quiz.problem import Choice, Numeric, Problem, Question

MARKS = 2


def applied(setting: Setting) -> list[Problem]:
    from derive.handout.topics.writing import shipped

    (section,) = shipped(f"problems/{setting.kind}", setting.draft, None).sections
    parts: list[tuple[Text, list[Block]]] = [((), [])]
    for block in section.blocks:
        if isinstance(block, Heading):
            parts.append((block.title, []))
        else:
            parts[-1][1].append(block)
    (_, (*lead, ranges)), *asked = parts
    assert isinstance(ranges, Table)
    problems = []
    for _ in range(setting.count):
        cells = [_drawn(str(words), setting.random) for (words,) in ranges.rows[0]]
        known = {
            name: value(cell, {})
            for (name,), cell in zip(ranges.header, cells, strict=True)
            if isinstance(name, Node)
        }
        table = replace(ranges, rows=(tuple((cell,) for cell in cells),))
        questions = tuple(_questions(setting, known, asked))
        problems.append(Problem(section.title, (*lead, table), questions))
    setting.prove_arithmetic(problems)
    return problems


def _drawn(between: str, random: Random) -> Node:
    """From "1.20 to 3.80", a number with as many decimals."""
    low, high = map(Decimal, between.split(" to "))
    places = -int(low.as_tuple().exponent)
    whole = random.randint(int(low.scaleb(places)), int(high.scaleb(places)))
    return fixed(Fraction(whole, 10**places), places)


def _questions(
    setting: Setting, known: dict[Node, Fraction], asked: Sequence[tuple[Text, list[Block]]]
) -> Iterator[Question]:
    displays = (block for _, blocks in asked for block in blocks if isinstance(block, Display))
    sides = [line.formula.members for display in displays for line in display.lines]
    calculation, _ = worked(known, {members[0]: members[-1] for members in sides})
    for prompt, blocks in asked:
        answers: list[Numeric | Choice] = []
        working: list[Block] = []
        for block in blocks:
            match block:
                case Display(lines):
                    found = {line.formula.members[0]: line.formula.members[-1] for line in lines}
                    answers += (numeric(n, calculation.values[n], LOOSE, MARKS) for n in found)
                    working.append(shown(*(calculation.worked(*pair) for pair in found.items())))
                case Steps((right, *wrong)):
                    answers.append(setting.choice(right, wrong, MARKS))
                case _:
                    working.append(block)
        yield Question(prompt, tuple(answers), tuple(working))
