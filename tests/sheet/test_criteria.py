"""A sheet is judged under the objective that it states. The verdict is that on the last formula."""

import pytest

import derive

GIVEN = r"The intercept is 2, so we choose $b$ to minimise $Q = \sum (y_i - 2 - b x_i)^2$. Then"
HATTED = r"$$S(\hat\beta) = \sum (y_i - 2 - \hat\beta x_i)^2$$"
ORTHOGONAL = (
    r"Orthogonal regression minimises $$Q(a,b) = \frac{\sum (y_i - a - b x_i)^2}{1 + b^2}$$ so"
)
LOGIT = r"The logit maximises $$\ell(a,b) = \sum [y_i (a + b x_i) - \log(1 + e^{a + b x_i})]$$ so"
VECTOR = r"$$\max_\beta \sum [y_i x_i'\beta - \exp(x_i'\beta)]$$"
GROWTH = r"$$\min_{a,b} \sum (y_i - a e^{b x_i})^2$$"
APART = "We maximise\n\n" + r"$$\sum (2 b x_i y_i - b^2 x_i^2)$$" + "\n\n# The solution\n"
CENTRE = r"Let $c^*$ minimise $\sum (z_j - c)^2$."
SHRUNK = r"$$Q(m) = \sum (x_i - 1 - m)^2 + \lambda m^2$$ Minimising $Q$ gives"
DEFINED = (
    r"$$p_i = 1 / (1 + e^{-b x_i})$$ $$\max_b \sum [y_i \log p_i + (1 - y_i) \log(1 - p_i) - b^2]$$"
)
COMMENT = r"<!-- derive: maximise \sum (y_i \log m - m) over m^* -->"
ROOT = r"\hat b = \frac{S_{yy} - S_{xx} %s \sqrt{(S_{yy} - S_{xx})^2 + 4 S_{xy}^2}}{2 S_{xy}}"
MATRIX = (
    r"$$y = X\beta + u$$ Minimise the sum of squares subject to $R\beta = r$."
    r"$$L(\beta, \lambda) = (y - X\beta)'(y - X\beta) + 2\lambda'(R\beta - r)$$"
)
TWICE = (
    r"Minimise $$Q = \sum (y_i - β_0 - β_1 x_{1i} - β_2 x_{2i})^2$$"
    r"$$L = Q + 2λ(β_1 - β_2) + 2μ β_2$$"
)
LATER = (
    r"Minimise $$\sum (y_i - \hat a - \hat b x_i)^2 + \lambda \hat b^2$$" + "\n\n# The solution\n"
)
MULTIPLIER = r"\hat\lambda = [R(X'X)^{-1}R']^{-1}(R\hat\beta %s r)"


def verdict(above, formula):
    return derive.verify(f"{above}\n$${formula}$$").claims[-1].verdict


@pytest.mark.parametrize(
    ("above", "true", "false"),
    [
        (GIVEN, r"\hat b = \sum x_i (y_i - 2) / \sum x_i^2", r"\hat b = \sum x_i y_i / \sum x_i^2"),
        (GIVEN, r"b = \sum x_i (y_i - 2) / \sum x_i^2", r"b = \sum x_i (y_i + 2) / \sum x_i^2"),
        (GIVEN, r"dQ/db = -2 \sum x_i (y_i - 2 - b x_i)", r"dQ/db = 2 \sum x_i (y_i - 2 - b x_i)"),
        (GIVEN, r"\frac{dQ}{db} = 0", r"\sum (y_i - 2 - \hat b x_i) = 0"),
        (
            HATTED,
            r"\sum x_i (y_i - 2) = \hat\beta \sum x_i^2",
            r"\sum x_i y_i = \hat\beta \sum x_i^2",
        ),
        (ORTHOGONAL, r"\hat a = \bar y - \hat b \bar x", r"\hat b = S_{xy} / S_{xx}"),
        (ORTHOGONAL, r"(\hat b^2 - 1) S_{xy} = \hat b (S_{yy} - S_{xx})", ROOT % "-"),
        (
            LOGIT,
            r"\sum y_i = \sum 1 / (1 + e^{-\hat a - \hat b x_i})",
            r"\sum y_i = \sum 1 / (1 + e^{\hat a + \hat b x_i})",
        ),
        (
            LOGIT,
            r"\frac{\partial \ell}{\partial a} = \sum (y_i - 1 / (1 + e^{-a - b x_i}))",
            r"\frac{\partial \ell}{\partial a} = \sum (y_i - 1 / (1 + e^{a + b x_i}))",
        ),
        (
            VECTOR,
            r"\sum x_i (y_i - \exp(x_i'\hat\beta)) = 0",
            r"\sum x_i (y_i + \exp(x_i'\hat\beta)) = 0",
        ),
        (
            GROWTH,
            r"\hat a = \sum y_i e^{\hat b x_i} / \sum e^{2 \hat b x_i}",
            r"\hat a = \sum y_i e^{\hat b x_i} / \sum e^{\hat b x_i}",
        ),
        (APART, r"\hat b = \sum x_i y_i / \sum x_i^2", r"\hat b = \sum y_i / \sum x_i^2"),
        (r"Let $c^*$ minimise $E[(Y - c)^2]$.", r"c^* = E(Y)", r"c^* = E(Y^2)"),
        (CENTRE, r"c^* = \bar z", r"c^* = \sum z_j"),
        (
            SHRUNK,
            r"\hat m = n (\bar x - 1) / (n + \lambda)",
            r"\hat m = n (\bar x - 1) / (n - \lambda)",
        ),
        (
            DEFINED,
            r"\sum x_i (y_i - 1 / (1 + e^{-\hat b x_i})) = 2 n \hat b",
            r"\sum x_i (y_i - 1 / (1 + e^{-\hat b x_i})) = n \hat b",
        ),
        (COMMENT, r"m^* = \bar y", r"m^* = \sum y_i"),
        (MATRIX, MULTIPLIER % "-", MULTIPLIER % "+"),
        (
            MATRIX,
            r"\frac{\partial L}{\partial \lambda} = 2(R\beta - r)",
            r"\frac{\partial L}{\partial \lambda} = 2(R\beta + r)",
        ),
        (
            TWICE,
            r"μ = \sum x_{1i} \hat u_i + \sum x_{2i} \hat u_i",
            r"μ = \sum x_{1i} \hat u_i - \sum x_{2i} \hat u_i",
        ),
        (LATER, r"\hat b = S_{xy} / (S_{xx} + \lambda)", r"\hat b = S_{xy} / (S_{xx} - \lambda)"),
    ],
)
def test_what_follows_from_the_objective_is_proved_and_a_slip_refuted(above, true, false):
    assert (verdict(above, true), verdict(above, false)) == ("proved", "refuted")


def test_the_root_that_is_the_minimum_is_not_refuted_at_the_other():
    assert verdict(ORTHOGONAL, ROOT % "+") in ("proved", "tested")


@pytest.mark.parametrize(
    ("above", "formula"),
    [
        (GIVEN, r"\sum \hat u_i = 0"),
        (GIVEN, r"\sum x_i \hat y_i = \sum x_i y_i"),
        (GIVEN, r"E(\hat b) = b"),
        (GIVEN, r"\hat b = S_{xy} / S_{xx}"),
        (GIVEN, r"\hat b = \max(0, \sum x_i (y_i - 2) / \sum x_i^2)"),
        (GIVEN, r"b = b + \eta \sum x_i (y_i - 2 - b x_i)"),
        (GROWTH, r"\hat a = \sum y_i e^{b x_i} / \sum e^{2 b x_i}"),
        (LOGIT, r"\ell(a, b) = -\sum \log(1 + e^{-(2 y_i - 1)(a + b x_i)})"),
        (r"Minimise $$f(h) = a h + c / h$$", r"h^* = \sqrt{c / a}"),
        (LATER, r"\hat b = S_{xy} / S_{xx}"),
        (r"$$\min_c \; (c^2 - 1)^2 + c / 4$$", r"\hat c^3 \le \hat c^2 - 1"),
        (r"$$\min_{b \ge 0} \sum (y_i - 2 - b x_i)^2$$", r"\sum x_i (y_i - 2 - \hat b x_i) = 0"),
        (r"Minimise $\sum |y_i - 2 - b x_i|$.", r"\sum x_i (y_i - 2 - \hat b x_i) = 0"),
        (r"$$\min_b \sum r_i^2 + b^2$$", r"\hat b \sum x_i^2 = 0"),
        (r"Minimise $\sum (y_i - 2 - a - b x_i)^2$.", r"\hat b = \sum x_i y_i / \sum x_i^2"),
    ],
)
def test_what_the_objective_leaves_open_is_neither_proved_nor_refuted(above, formula):
    assert verdict(above, formula) in ("given", "skipped")


def test_an_objective_is_explained_in_a_comment_that_says_the_same():
    line = "\n" + r"$$\hat b = \sum x_i (y_i - 2) / \sum x_i^2$$"
    found = derive.verify(GIVEN + line).sheets[0].declarations
    (comment,) = (each.partition("derive:")[2] for each in found if "minimise" in each)
    assert derive.verify(f"<!-- derive:{comment} -->{line}").claims[-1].verdict == "proved"


@pytest.mark.parametrize(
    ("comment", "fault"),
    [("maximise -b^2", "name its unknowns"), ("minimise b^2 over c", "no smooth function of c")],
)
def test_a_comment_must_name_unknowns_of_its_objective(comment, fault):
    assert fault in str(derive.verify(f"<!-- derive: {comment} -->\n$$1 = 1$$"))
