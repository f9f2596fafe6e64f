"""Small sheets, each about one rule of reading. The verdict is that on the last formula."""

import pytest

import derive
from derive.formula.tree import Number
from derive.sheet.search import Searcher

SIMPLE = r"$$y_i = \beta_0 + \beta_1 x_i + u_i$$" + "\n"
TWO = r"$$y_i = \beta_0 + \beta_1 x_{1i} + \beta_2 x_{2i} + u_i$$" + "\n"
MANY = r"$$y_i = \beta_0 + \beta_1 x_{i1} + \dots + \beta_k x_{ik} + u_i$$" + "\n"
CAPITALS = r"$$Y_i = \beta_1 + \beta_2 X_i + u_i$$" + "\n"
ORIGIN = r"$$y_i = \beta x_i + u_i$$" + "\n"
SQUARES = r"$$Q = \sum (y_i - \hat\beta_0 - \hat\beta_1 x_i)^2$$" + "\n"
WEIGHTS = SIMPLE + r"Minimise $$\sum g_i (y_i - b_0 - b_1 x_i)^2$$" + "\n"
RIDGE = SIMPLE + r"Minimise $$\sum (y_i - b_0 - b_1 x_i)^2 + \kappa b_1^2$$" + "\n"
INSTRUMENT = SIMPLE + r"$$\sum \hat u_i = 0, \quad \sum z_i \hat u_i = 0$$" + "\n"
RESTRICTED = (
    TWO
    + r"$$Q = \sum (y_i - \hat\beta_0 - \hat\beta_1 x_{1i} - \hat\beta_2 x_{2i})^2$$ subject to "
    r"$$\hat\beta_1 + \hat\beta_2 = 1$$ $$L = Q + 2\mu(\hat\beta_1 + \hat\beta_2 - 1)$$" + "\n"
)
DUMMY = r"$$y_i = \alpha + \beta D_i + u_i, \quad D_i \in \{0, 1\}$$" + "\n"
THREE_FITS = (
    r"$$y_i = \beta_0 + \beta_1 s_i + \beta_2 a_i + u_i$$ $$y_i = \gamma_0 + \gamma_1 s_i + v_i$$"
    r"$$a_i = \pi_0 + \pi_1 s_i + w_i$$" + "\n"
)


def last(above, formula, **options):
    return derive.verify(f"{above}\n$${formula}$$", **options).claims[-1]


@pytest.mark.parametrize(
    ("above", "formula"),
    [
        ("", r"\sum (x_i - \bar x) = 0"),
        ("", r"S_{12} = S_{21}"),
        ("", r"\sum_{k=1}^n (2k - 1) = n^2"),
        ("", r"\overline{x^2} - \bar x^2 = \frac1n \sum (x_i - \bar x)^2"),
        ("", r"\sum_i \sum_j (x_i - x_j)^2 = 2n \sum (x_i - \bar x)^2"),
        ("", r"\sum_{i<j} (x_i - x_j)^2 = n S_{xx}"),
        ("", r"\sum_{i=2}^n x_i = n \bar x - x_1"),
        ("", r"x_1 + x_2 + \dots + x_n = n \bar x"),
        ("", r"\sum (a x_i + c) = a \sum x_i + nc"),
        ("", r"b = r \frac{s_y}{s_x}"),
        ("", r"\hat\beta_1 = \frac{Cov(x, y)}{Var(x)}"),
        ("", r"2/3 = 0.67"),
        ("", r"Var(X) = E(X^2) - E(X)^2"),
        (SIMPLE + SQUARES, r"\beta_1 = \frac{Cov(x, y)}{Var(x)}"),
        (SIMPLE, r"Var(RSS) = 2 (n - 2) \sigma^4"),
        ("", r"\sqrt{2.0 \times 10^{60}} = 1.41 \times 10^{30}"),
        (SIMPLE, r"\sum x_i - \bar x = 0"),
        (SIMPLE, r"\hat y_i = \sum_j h_{ij} y_j"),
        (SIMPLE, r"h_{ii} \le 1"),
        (SIMPLE, r"t^2 = F"),
        (SIMPLE, r"SS_T / df_T = s_y^2"),
        (SIMPLE, r"se(\hat\beta_1) = s / \sqrt{S_{xx}}"),
        (SIMPLE + r"For $i \ne j$,", r"Cov(\hat u_i, \hat u_j) = -\sigma^2 h_{ij}"),
        (SIMPLE, r"Var(\hat y_0 - y_0) = \sigma^2 (1 + 1/n + (x_0 - \bar x)^2 / S_{xx})"),
        (SIMPLE + r"$$k_i = (x_i - \bar x) / S_{xx}$$", r"\sum k_j x_j = 1"),
        (SIMPLE + r"Let $\sum c_i = 0$ and $\sum c_i x_i = 1$.", r"E(\sum c_i y_i) = \beta_1"),
        (SIMPLE + r"If $\bar x = 0$, then", r"\hat\beta_0 = \bar y"),
        (SIMPLE + r"Under $H_0: \beta_1 = 0$,", r"E(S_{yy}) = (n - 1) \sigma^2"),
        (SIMPLE + r"$$Var(u_i) = \sigma_i^2$$", r"Var(\bar y) = \sum \sigma_i^2 / n^2"),
        (SIMPLE + r"$$SSE = \sum (\hat y_i - \bar y)^2$$", r"R^2 = 1 - SSR / SST"),
        (SIMPLE + r"$$SSE = \sum (y_i - \hat y_i)^2$$", r"R^2 = SSR / SST"),
        (SIMPLE + r"$$y_i^* = 3 y_i$$", r"\hat\beta_1^* = 3 \hat\beta_1"),
        (SIMPLE + SQUARES, r"\frac{\partial Q}{\partial \hat\beta_0} = -2 \sum \hat u_i"),
        (SIMPLE + SQUARES, r"\frac{\partial Q}{\partial \hat\beta_1} = 0"),
        (SIMPLE + "<!-- derive: assume \\bar x = 0 -->\n\nLater.\n\n", r"\hat\beta_0 = \bar y"),
        ("<!-- derive: model y ~ 0 + x -->", r"\hat\beta_1 = \sum x_i y_i / \sum x_i^2"),
        (CAPITALS, r"\hat\beta_2 = \sum x_i y_i / \sum x_i^2"),
        (TWO, r"\sum x_{ji} \hat u_i = 0"),
        (TWO, r"Var(\hat\beta_1) = \frac{\sigma^2}{S_{11} (1 - R_1^2)}"),
        (TWO, r"1 - R^2 = (1 - r_{y1}^2)(1 - r_{y2.1}^2)"),
        (MANY, r"S_{jy} = \hat\beta_1 S_{1j} + \dots + \hat\beta_k S_{jk}"),
        (MANY, r"E(s^2) = \sigma^2"),
        (MANY, r"\bar R^2 \le R^2"),
        (ORIGIN, r"\sum x_i \hat u_i = 0"),
        (WEIGHTS, r"\sum g_i \hat u_i = 0"),
        (RIDGE, r"E(\hat\beta_1) = \beta_1 S_{xx} / (S_{xx} + \kappa)"),
        (INSTRUMENT, r"\hat\beta_1 = S_{zy} / S_{zx}"),
        (RESTRICTED, r"\frac{\partial L}{\partial \hat\beta_1} = -2 \sum x_{1i} \hat u_i + 2 \mu"),
        (RESTRICTED, r"\sum x_{2i} \hat u_i = \mu"),
        (DUMMY, r"\hat\beta = \bar y_1 - \bar y_0"),
        (THREE_FITS, r"\hat v_i = \hat u_i + \hat\beta_2 \hat w_i"),
        (r"$$Q_t = a + b P_t + u_t$$", r"\hat a = \bar Q - \hat b \bar P"),
        (r"$$\log y_i = a + b \log x_i + u_i$$", r"\sum \hat u_i \log x_i = 0"),
    ],
)
def test_true_line_is_proved(above, formula):
    assert last(above, formula).verdict == "proved"


@pytest.mark.parametrize(
    ("above", "formula", "repair"),
    [
        ("", r"\bar X = \frac{1}{2} \sum X_i", r"\bar X = \frac{1}{n} \sum X_i"),
        (
            "",
            r"\sum (X_i-\bar X)^2 = \sum X_i^2 + n\bar X^2",
            r"\sum (X_i-\bar X)^2 = \sum X_i^2 - n \bar{X}^2",
        ),
        ("", r"\sum x_i y_i = \sum x_i \sum y_i / n", None),
        ("", r"2/3 = 0.76", r"2/3 = 0.67"),
        (SIMPLE, r"S_{yy} = \sum y_i^2 - \bar y^2", r"S_{yy} = \sum y_i^2 - n \bar{y}^2"),
        (SIMPLE, r"\sum_{i=2}^n \hat u_i = 0", r"\sum_{i=1}^n \hat{u}_i = 0"),
        (SIMPLE, r"\hat u_1 - \hat u_n = 0", None),
        (SIMPLE, r"E(RSS) = (n-1) \sigma^2", r"E(RSS) = (n-2) \sigma^2"),
        (SIMPLE + r"$$\hat u_i = y_i - \hat y_i$$", r"\sum u_i = 0", r"\sum \hat{u}_i = 0"),
        (
            SIMPLE + r"$$RSS = \sum \hat u_i^2$$ $$ESS = \sum (\hat y_i - \bar y)^2$$",
            r"R^2 = \frac{RSS}{S_{yy}}",
            r"R^2 = \frac{\mathrm{ESS}}{S_{yy}}",
        ),
        (SIMPLE, r"\sum h_{ii} = 1", r"\sum h_{ii} = 2"),
        (SIMPLE, r"\bar R^2 \ge R^2", r"\bar R^2 \le R^2"),
        (SIMPLE + r"$$r = S_{xy} / \sqrt{S_{xx} S_{yy}}$$", r"r = \sqrt{R^2}", None),
        (SIMPLE + SQUARES, r"\frac{\partial Q}{\partial \hat\beta_0} = 2 \sum \hat u_i", ...),
        (MANY, r"\hat\beta_j = S_{jy} / S_{jj}", None),
        (SIMPLE, r"\hat\beta_1 = S_{xy} / \sum (x_i - \bar x)", ...),
        (TWO, r"VIF_1 = 1 / (1 + R_1^2)", r"VIF_1 = 1 / (1 - R_1^2)"),
        (ORIGIN, r"\sum \hat u_i = 0", ...),
        (r"$$y_i = a + b \log x_i + u_i$$", r"\sum \hat u_i x_i = 0", ...),
        (WEIGHTS + "\n# Residuals\n$$\\sum g_i \\hat u_i = 0$$", r"\sum x_i \hat u_i = 0", ...),
        (RIDGE, r"\hat\beta_1 = S_{xy} / S_{xx}", ...),
        (INSTRUMENT, r"\sum x_i \hat u_i = 0", r"\sum z_i \hat u_i = 0"),
        (THREE_FITS, r"\sum a_i \hat v_i = 0", ...),
    ],
)
def test_slip_is_refuted_with_a_repair_that_is_true(above, formula, repair):
    claim = last(above, formula)
    assert claim.verdict == "refuted"
    assert repair is ... or claim.suggestion == repair
    assert claim.suggestion is None or last(above, claim.suggestion).verdict == "proved"


@pytest.mark.parametrize(
    ("above", "formula"),
    [
        ("", r"a = b"),
        ("", r"A = AA"),
        ("", r"49 \frac{1}{3} / 50 = 148/150"),
        ("", r"2/3 = 0.66"),
        ("", r"(a + b + c)^{9999} = 1"),
        (SIMPLE, r"\hat\beta_1 = 0.51"),
        (SIMPLE, r"\hat y_i = 2 + 3 x_i"),
        (SIMPLE, r"\hat\beta_1 \ne \beta_1"),
        (SIMPLE, r"\sum u_i = 0"),
        (SIMPLE, r"Var(x) = Var(y)"),
        (SIMPLE, r"n > k"),
        (ORIGIN, r"E(y_i | x_i) - 1 = -1 + E(y_i | x_i) = -1 + G(\beta x_i)"),
        (r"Let $A$ and $B$ be independent and Poisson with mean $m$.", r"A + B \sim Poisson(2m)"),
        (r"$W = cQ + F$, with $E(Q) = 3$. Take $c$ to be two and $F$ one.", r"E(W) = 7"),
        (r"$$y = X\beta + u$$ With many rows nothing solves", r"X\beta = y"),
        (
            r"$$y = X\beta + u$$",
            r"\frac{\partial^2 RSS(\hat\beta)}{\partial\beta \partial\beta'} = 2X'X",
        ),
        (TWO + r"$$H_0 = \beta_1 + \beta_2$$", r"H_0 = \beta_1 + \beta_2 - 1"),
        (r"$$z_1 = m x_1 = m \cdot 3$$ $$z_2 = m x_2 = m \cdot 4$$", r"z_1^2 + z_2^2 = 25 m^2"),
        (r"$$z_1 = m x_1 = m \cdot -1$$", r"(1 - z_1)^2 = 1 - 2 z_1 + z_1^2 = (1 + m)^2"),
        (SIMPLE, r"Cov(\hat u_i, \hat u_j) = -\sigma^2 h_{ij}"),
        (r"$$y = X\beta + u$$ Split $x = p + q$, with $p \perp q$. So", r"p'x = p'p"),
        (
            r"$$y = X\beta + u$$ $$\hat u = y - X\hat\beta$$ The second stage uses",
            r"\hat u = y - \hat X \hat\beta_{2sls}",
        ),
        (SIMPLE + "\n# Through the origin\n", r"\sum \hat u_i = 0"),
        (SIMPLE + "One solution comes from putting", r"x_4 = x_3"),
        (SIMPLE + "По условию", r"\sum y_i^2 = \sum \hat y_i^2"),
        (TWO + r"$$H_0: \beta_2 = 0$$ Here", r"RSS_r = RSS \text{ of the shorter model}"),
        (SIMPLE, r"e := \sum (y_i - \hat y_i)^2"),
        (SIMPLE, r"\beta_1 := \beta_1 - \alpha \sum x_i u_i"),
        (SIMPLE + r"$$n = 6$$", r"s^2 = RSS / 4"),
        (SIMPLE + r"$$d_i = x_i - \bar x$$ Now let", r"d_i = y_i - \bar y"),
        (SIMPLE + "A common mistake is to write", r"\sum x_i y_i = \sum x_i \sum y_i"),
        (SIMPLE + "<!-- derive: ignore -->", r"\bar x = \sum x_i"),
        (SIMPLE + r"$$Cov(x_i, u_i) \ne 0$$", r"E(\hat\beta_1) = \beta_1"),
        (SIMPLE + "\n# The lasso\n", r"\hat\beta_1 = (S_{xy} - \lambda) / S_{xx}"),
        (SIMPLE + "For contrast, a curve:", r"E(y_i | x_i) = \beta_0 + \sqrt{\beta_1} x_i"),
        (INSTRUMENT, r"E(\hat\beta_1) = \beta_1"),
        (r"$$y_t = \alpha + \phi y_{t-1} + u_t$$", r"E(\hat\phi) = \phi"),
    ],
)
def test_what_is_no_claim_or_is_in_doubt_is_neither_proved_nor_refuted(above, formula):
    assert last(above, formula).verdict in ("given", "skipped")


@pytest.mark.parametrize(
    ("above", "formula"),
    [
        ("Let $X$ be a random variable.", r"E(X^2) = E(X)^2"),
        ("", r"Var(X) = E(X)^2 - E(X)^2"),
        ("", r"sum(x)^2 = sum(x^2)"),
        (
            "Let $$\\sigma^2 = (x - E(x))^2$$\n\n# Regression\n"
            + SIMPLE
            + r"Assume $Var(u_i) = \sigma^2$.",
            r"E(y_i^2) = E(y_i)^2",
        ),
        (r"$$y_t = \beta z_t + u_t$$ Here $z_t = y_{t-1}$.", r"E(\hat\beta) = \beta"),
        (
            r"Let $y_t = \alpha + \beta x_t + \delta t + u_t$. We regress $y_t$ on $x_t$ alone.",
            r"E(\hat\beta) = \beta",
        ),
        (SIMPLE + r"With the response negated the ratio is $t^\circ$.", r"t^\circ = t"),
        (
            r"Soient les vecteurs aléatoires $U$ et $V$, et $C = Cov(U, V)$.",
            r"Var(U + V) = Var(U) + Var(V) + 2C",
        ),
        (r"$\bar y$ is what makes this centered sum work.", r"\sum (y_i + \bar y)^2 = S_{yy}"),
        (SIMPLE, r"\sum_{i \ne j} \hat u_i = 0"),
        (
            r"$$y = X\beta + e$$ $$\beta = I\beta$$ $$b = (X'X)^{-1}X'y$$",
            r"S(\beta) = (y - X\beta)'(y + X\beta) = \|y - X\beta\|^2",
        ),
    ],
)
def test_no_other_reading_proves_a_slip(above, formula):
    assert last(above, formula).verdict != "proved"


@pytest.mark.xfail(strict=True, reason="a known gap: the line gets no verdict")
@pytest.mark.parametrize(
    ("above", "formula"),
    [
        (SIMPLE, r"Var\left(\frac{y_n - y_1}{x_n - x_1}\right) = \frac{2\sigma^2}{(x_n - x_1)^2}"),
        (r"$$y = \beta_1 x_1 + \dots + \beta_k x_k + u$$ with $x_{i1} = 1$", r"\sum \hat u_i = 0"),
        (SIMPLE + "If $\\bar x = 0$, it is easy.\n\nIn general", r"\hat\beta_0 = \bar y"),
        (SIMPLE + r"$$Var(x) = \frac1n \sum (x_i - \bar x)^2$$", r"(n-1) Var(y) = S_{yy}"),
    ],
)
def test_a_line_is_decided(above, formula):
    assert last(above, formula).verdict in ("proved", "refuted")


def test_moment_of_an_error_and_a_residual_is_a_claim_and_no_assumption():
    assert last(SIMPLE, r"E(u_i \hat u_i) = \sigma^2").verdict == "refuted"
    named = SIMPLE + r"$$e_i = y_i - \hat y_i$$"
    assert last(named, r"Cov(u_i, e_i) = \sigma^2 (1 - h_{ii})").verdict == "proved"


@pytest.mark.parametrize("stated", ["", r"Minimise $\sum w_i (y_i - a - b x_i)^2$."])
def test_weights_hold_for_a_shorter_model_under_their_heading(stated):
    above = TWO + "\n# Weighted least squares\n" + stated
    above += r"$$\bar x_w = \sum w_i x_i / \sum w_i$$"
    slope = r"b = \frac{\sum w_i (x_i - \bar x_w) y_i}{\sum w_i (x_i - \bar x_w)^2}"
    assert last(above, slope).verdict == "proved"
    assert last(above, r"a = \bar y - b \bar x").verdict != "proved"


def test_heading_that_names_a_criterion_ends_the_one_before():
    above = RIDGE + "\n# Instrumental variables\n"
    slope = r"\hat\beta_1 = \frac{\sum (z_i - \bar z) y_i}{\sum (z_i - \bar z) x_i}"
    assert last(above, slope).verdict == "proved"
    above = MANY + "\n# Instrumental variables\n$$" + slope.replace("_1", "") + "$$"
    assert last(above, r"\sum z_i (y_i - \hat\alpha - \hat\beta x_i) = 0").verdict == "proved"
    assert last(above, r"\sum x_i (y_i - \hat\alpha - \hat\beta x_i) = 0").verdict != "proved"
    above = MANY + "\n# Through the origin\n" + r"We minimise $\sum (y_i - b x_i)^2$."
    assert last(above, r"b = \sum x_i y_i / \sum x_i^2").verdict == "proved"


def test_condition_after_a_claim_serves_that_claim_alone():
    claims = derive.verify(SIMPLE + r"$\hat\beta_0 = \bar y$ if $\bar x = 0$.").claims
    assert [claim.verdict for claim in claims] == ["given", "proved", "given"]


def test_slip_that_is_carried_on_is_reported_once():
    sheet = r"$$S_{xx} = \sum x_i^2 - \bar x^2 = \sum x_i^2 - (\sum x_i)^2 / n^2$$"
    assert [claim.verdict for claim in derive.verify(sheet).claims] == ["refuted", "proved"]


def test_wrong_formula_does_not_redefine_the_mean():
    assert last(r"$$\bar x = \frac12 \sum x_i$$", r"\sum x_i = n \bar x").verdict == "proved"


def test_undefined_name_takes_the_reading_with_the_fewest_failures():
    above = SIMPLE + r"$$R^2 = SSR / SST$$ $$SSR = \hat\beta_1^2 S_{xx}$$"
    report = derive.verify(above + r"$$R^2 = SSE / SST$$")
    assert report.claims[-1].verdict == "refuted"
    assert "SSE is the residual sum of squares" in str(report)


def test_line_on_which_the_best_readings_disagree_is_skipped():
    claims = derive.verify(SIMPLE + r"$$R^2 = SSR / SST$$ $$R^2 = SSE / SST$$").claims
    assert [claim.verdict for claim in claims[1:]] == ["skipped", "skipped"]


def test_model_and_notation_override_the_sheet():
    assert last("", r"\sum \hat u_i = 0", model="y ~ 0 + x").verdict == "refuted"
    assert last("", r"R^2 = SSR / SST", notation="kutner").verdict == "proved"
    assert last("", r"R^2 = SSR / SST", notation="wooldridge").verdict == "refuted"
    slope = r"\hat\beta_2 S_{22} = S_{2y} - \hat\beta_1 S_{12}"
    assert last("", slope, model="y ~ x1 + x2").verdict == "proved"


def test_unclosed_bracket_is_skipped_with_a_caret():
    claim = last("", r"\sum 1 = n(n-1")
    assert (claim.verdict, claim.source[claim.caret]) == ("skipped", "(")


@pytest.mark.parametrize(
    ("formula", "sides"),
    [
        (r"\sum x_i y_i = \sum x_i \sum y_i / n", (43, 37.5)),
        (r"\sum (X_i-\bar X)^2 = \sum X_i^2 + n\bar X^2", (5, 55)),
    ],
)
def test_both_sides_on_the_users_data(tmp_path, formula, sides):
    (data := tmp_path / "d.csv").write_text("x,y\n1,2\n2,4\n3,3\n4,6\n")
    assert last("", formula, data=data).on_data == sides


def test_data_without_the_sheets_columns_is_refused(tmp_path):
    (data := tmp_path / "d.csv").write_text("wage,educ\n1,2\n2,4\n3,3\n")
    with pytest.raises(ValueError, match="--model"):
        last("", r"\sum \hat u_i = 0", data=data)


def test_an_internal_error_skips_one_claim_and_says_so(monkeypatch):
    sound = Searcher.search

    def faulty(searcher, link, *others, **options):
        if link.right == Number("5"):
            raise KeyError("unforeseen")
        return sound(searcher, link, *others, **options)

    monkeypatch.setattr(Searcher, "search", faulty)
    first, second, third = derive.verify("$$1 + 1 = 2$$ $$\\bar x + 2 = 5$$ $$1 + 1 = 3$$").claims
    assert [first.verdict, second.verdict, third.verdict] == ["proved", "skipped", "refuted"]
    assert "internal error" in second.reason


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"3\gamma = \mu_2 \mu_1 - \delta", "skipped"),
        (r"2\delta + \mu_2 = \mu_1 + \mu_2 - \gamma - \delta", "refuted"),
    ],
)
def test_a_formula_among_unknown_words_is_refuted_only_if_an_edit_mends_it(formula, verdict):
    lead = r"""Let $\mu_1 = \gamma + \delta$ and $\mu_2 = \gamma - \delta$.
$$\mu_1 + \mu_2 = 2\gamma$$ $$\mu_1 - \mu_2 = 2\delta$$ The tableau recodes them. We have """
    assert derive.verify(f"{lead}${formula}$.").claims[-1].verdict == verdict


def test_a_link_that_undoes_a_slip_is_false_too_and_gets_no_repair():
    slip, undoing = derive.verify(
        r"$$S_{xx} = \sum x_i^2 + n \bar x^2 = \sum (x_i - \bar x)^2$$"
    ).claims
    assert slip.verdict == undoing.verdict == "refuted"
    assert slip.suggestion and not undoing.suggestion
    assert undoing.reason == "it undoes the slip in the link before it"


def test_a_model_with_no_slope_has_no_t_ratio():
    assert last(r"$$y_t = \mu + u_t$$ Then", r"t \ge 2").verdict == "given"
