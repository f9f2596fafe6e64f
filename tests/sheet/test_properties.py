"""What must not change a verdict, and what must. Each case is drawn with a seed."""

import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

import derive

LINES = [
    r"",
    r"\sum (x_i - \bar x) y_i = \sum x_i y_i - n \bar x \bar y",
    r"\hat\beta_1 = \sum (x_i - \bar x) y_i / \sum (x_i - \bar x)^2",
    r"\hat\beta_0 = \bar y - \hat\beta_1 \bar x",
    r"\hat\beta_0 = \bar y + \hat\beta_1 \bar x",
    r"\sum x_i (y_i - \hat\beta_0 - \hat\beta_1 x_i) = 0",
    r"\sum (y_i - \bar y)^2 = \sum y_i^2 - \bar y^2",
    r"\sum (y_i - \bar y)^2 = \sum (\hat y_i - \bar y)^2 + \sum \hat u_i^2",
    r"\hat y_i - \bar y = \hat\beta_1 (x_i - \bar x)",
    r"E(\bar y) = \beta_0 + \beta_1 \bar x",
    r"Var(\hat\beta_1) = \sigma^2 / \sum (x_i - \bar x)^2",
    r"Var(\hat\beta_1) = \sigma / \sum (x_i - \bar x)^2",
    r"Cov(\hat\beta_0, \hat\beta_1) = -\bar x \sigma^2 / \sum (x_i - \bar x)^2",
    r"",
][1:-1]
MODEL = r"# The line" + "\n" + r"The model is $$y_i = \beta_0 + \beta_1 x_i + u_i$$"
SECTIONS = [
    r"# Limits" + "\n" + r"Let $W_n \xrightarrow{p} c$. Then $$plim(W_n^2) = c^2$$",
    r"# Geometry" + "\n" + r"A circle has $A = \pi r^2$, and so $$A/r = \pi r$$",
    r"# Chance" + "\n" + r"For any $V$ and $W$, $$Var(V + W) = Var(V) - Var(W)$$",
    r"# Sums" + "\n" + r"$$2 + 2 = 5$$ $$\int f = F$$ $$(p + q)^2 = p^2 + q^2$$",
]
SENTENCES = [
    "The exam is on Friday.",
    "Galton collected such tables in London.",
    "Bring a calculator to the tutorial.",
]
RENAMINGS = [
    {"x": "z", "y": "w"},
    {r"\beta": r"\gamma", "u": r"\varepsilon"},
    {"x": "X", "y": "Y"},
    {r"\beta": r"\theta", "i": "t"},
]
SEEDS = range(6)


def drawn(seed):
    return [MODEL, *(f"$${line}$$" for line in random.Random(seed).sample(LINES, 5))]


def verdicts(paragraphs):
    return [claim.verdict for claim in derive.verify("\n\n".join(paragraphs)).claims]


@pytest.mark.parametrize("seed", SEEDS)
def test_an_unrelated_section_changes_no_verdict(seed):
    sheet, (before, after) = drawn(seed), random.Random(seed).sample(SECTIONS, 2)
    own, skipped = verdicts(sheet), len(verdicts([before]))
    assert set(own[1:]) <= {"proved", "refuted"}
    assert verdicts([before, *sheet, after])[skipped : skipped + len(own)] == own


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sentence_about_nothing_in_the_line_changes_no_verdict(seed):
    sheet, choose = drawn(seed), random.Random(seed).choice
    chatty = [MODEL, *(f"{choose(SENTENCES)}\n{display}" for display in sheet[1:])]
    assert verdicts(chatty) == verdicts(sheet)


@pytest.mark.parametrize("seed", SEEDS)
def test_other_letters_change_no_verdict(seed):
    sheet, letters = drawn(seed), RENAMINGS[seed % len(RENAMINGS)]
    renamed = (
        re.sub(r"\\?[A-Za-z]+", lambda word: letters.get(word[0], word[0]), part) for part in sheet
    )
    assert verdicts(renamed) == verdicts(sheet)


def test_a_slow_clock_changes_no_verdict(monkeypatch):
    sheet, hours = drawn(0), iter(range(0, 10**12, 3600))
    own = verdicts(sheet)
    for clock in ("time", "monotonic", "perf_counter", "process_time"):
        monkeypatch.setattr(time, clock, lambda: next(hours))
    assert verdicts(sheet) == own


def test_the_order_of_hashes_changes_nothing_in_a_report():
    sheet = Path(__file__).parent / "sheets" / "cs229.tex"
    command = [sys.executable, "-m", "derive", "verify", sheet, "--json"]
    first, second = (
        subprocess.run(
            command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed}
        ).stdout
        for seed in "12"
    )
    assert json.loads(first)["claims"] and first == second


@pytest.mark.parametrize("line", LINES)
def test_a_planted_sign_or_a_lost_square_is_refuted(line):
    edits = ((" - ", " + "), (" + ", " - "), ("^2", ""), ("-\\", "\\"))
    places = [
        (at, *edit) for edit in edits for at in range(len(line)) if line.startswith(edit[0], at)
    ]
    planted = [line[:at] + new + line[at + len(old) :] for at, old, new in places]
    if verdicts([MODEL, f"$${line}$$"])[-1] == "proved":
        assert {verdicts([MODEL, f"$${slip}$$"])[-1] for slip in planted} == {"refuted"}
    else:
        assert derive.verify(f"{MODEL}\n$${line}$$").claims[-1].suggestion
