"""Each kind of slip is refuted, and mended by the edit that undoes it."""

import pytest

import derive

MODEL = r"$$y_i = \alpha + \beta x_i + u_i$$"
MATRICES = r"$$y = X\beta + u$$"
RANDOM = r"<!-- derive: let X, Y be random -->"
SLIPS = {
    "twice the number": (MODEL, r"\sum (x_i + x_i)^2 = 8 \sum x_i^2", "= 4"),
    "a square inside a bracket": (RANDOM, r"Var((1 - a) X) = (1 - a^2) Var(X)", "(1 - a)^2"),
    "a variance for a second moment": (RANDOM, r"E(X (X - 1)) + E(X) = Var(X)", "E(X^2)"),
    "a variance for a covariance": (RANDOM, r"E(XY) - E(X) E(Y) = Var(X)", "Cov"),
    "a variable for its mean": (RANDOM, r"E(a + bX) = a + bX", "E(X)"),
    "a product for a quotient": (MODEL, r"\hat\beta = S_{xy} S_{xx}", r"\frac{S_{xy}}{S_{xx}}"),
    "a lost root": (MODEL, r"r = \frac{\hat\beta \sqrt{S_{xx}}}{ESS + RSS}", r"\sqrt{"),
    "a lost inverse inside a product": (MATRICES, r"\hat y = X X' X X' y", "^{-1}"),
    "two constants exchanged": (RANDOM, r"E(aX + bY) = b E(X) + a E(Y)", r"a \, E(X) + b \, E(Y)"),
}


def last_claim(setting, line):
    return derive.verify(f"{setting}\n\n$${line}$$").claims[-1]


@pytest.mark.parametrize("name", SLIPS)
def test_slip_is_mended(name):
    setting, line, mended = SLIPS[name]
    claim = last_claim(setting, line)
    assert claim.verdict == "refuted"
    assert mended in claim.suggestion
    assert last_claim(setting, claim.suggestion).verdict == "proved"


def test_no_repair_leaves_a_line_with_nothing_to_say():
    claim = last_claim(MODEL, r"\frac{1}{n} \sum \hat u_i = \bar y")
    assert claim.verdict == "refuted"
    assert r"\sum \bar y" not in (claim.suggestion or "")
