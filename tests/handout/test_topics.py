import re
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

import derive
from derive.formula.plain import to_plain
from derive.formula.reader import read
from derive.handout.proving import UnprovedError
from derive.handout.topics import TOPICS, writing
from derive.handout.topics.letters import Letters
from derive.handout.topics.study import logit_steps
from derive.model.notation import load_notation, preset_names
from derive.render.document import Document, Figure, Heading, Table
from derive.render.formats import SLIDE, save
from derive.render.layout import Prose
from derive.render.slides import deck

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"
WORKERS, FIRMS, QUARTERS = (EXAMPLES / f"{name}.csv" for name in ("workers", "firms", "quarters"))
WAGE = "wage ~ educ + exper"
SETTINGS = {
    "groups": ("wage ~ union + city + educ", WORKERS, {}),
    "endogeneity": ("wage ~ educ", WORKERS, {"instruments": "distance"}),
    "panel": ("output ~ training | firm", FIRMS, {}),
    "autocorrelation": ("spending ~ income", QUARTERS, {}),
}


@cache
def worked(topic):
    model, data, criterion = SETTINGS.get(topic, (WAGE, WORKERS, {}))
    derivation = derive.least_squares(model, **criterion)
    return derivation.handout(sections=topic, data=data, steps="full")


def words(handout):
    return " ".join(str(handout).split())


def row(topic, label):
    """The numbers in the first table row that starts so, each with half of its last digit."""
    tables = (block for block in worked(topic).document.blocks() if isinstance(block, Table))
    spelled = ([
        "".join(p if isinstance(p, str) else to_plain(p) for p in cell) for cell in cells
    ] for table in tables for cells in table.rows)  # fmt: skip
    cells = next(cells for cells in spelled if cells[0] == label)[1:]
    return [
        pytest.approx(float(cell.replace("−", "-")), abs=0.51 * 0.1 ** len(cell.partition(".")[2]))
        for cell in cells
        if "<" not in cell
    ]


def ols(formula, data=WORKERS, **options):
    return smf.ols(formula, pd.read_csv(data)).fit(**options)


def test_each_file_is_a_topic():
    files = {path.stem for path in (ROOT / "templates" / "topics").glob("*.md")}
    assert files == {*TOPICS, "shared"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("topic", TOPICS)
def test_topic_is_proved_and_worked_on_data(topic):
    (section,) = worked(topic).document.sections
    assert isinstance(section.blocks[0], Heading)
    assert any(isinstance(block, Figure) for block in section.blocks)
    assert "In the data" in words(worked(topic))
    slides = deck(worked(topic).document, SLIDE)
    assert not [slide.title for slide in slides if "/2)" in str(slide.title)]
    for slide in slides:
        texts = (item for block in slide.blocks if isinstance(block, Prose) for item in block.items)
        assert sum(len(p.split()) for text in texts for p in text if isinstance(p, str)) <= 40
    assert not re.search(r"[\\$*\ue000]|\{[{%]|<!--", words(worked(topic)))


@pytest.mark.parametrize("layout", ["article", "slides"])
def test_all_topics_set_in_pdflatex(layout, tmp_path, pdflatex):
    sections = tuple(section for topic in TOPICS for section in worked(topic).document.sections)
    save(Document("Topics", sections), tmp_path / "topics.tex", layout=layout)
    assert pdflatex(tmp_path / "topics.tex", "-draftmode") == []


@pytest.mark.filterwarnings("error")
def test_without_data_a_sketch_takes_the_place_of_the_numbers():
    handout = derive.least_squares("y ~ x", "kutner").handout(sections="panel,influence")
    assert "In the data" not in words(handout)
    assert sum(isinstance(block, Figure) for block in handout.document.blocks()) == 2


def test_brief_steps_keep_a_lines_definition_and_its_result():
    brief = words(derive.least_squares("y ~ x").handout(sections="omitted", steps="brief"))
    assert "E(β̃₁) = β₁ + β₂ δ" in brief and "E(β̂₂) δ" not in brief
    assert "(1 − R₁²)) ≥ Var(β̃₁)" in brief


@pytest.mark.parametrize(
    ("topic", "right", "wrong"),
    [
        ("omitted", r"\hat\beta_1 + \hat\beta_2 \delta $$", r"\hat\beta_1 - \hat\beta_2 \delta $$"),
        ("influence", r"\sigma^2 (1 - h_i)", r"\sigma^2 (1 + h_i)"),
        ("influence", "<!-- derive: given -->\n$$ D_i", "$$ D_i"),
        ("influence", "<!-- derive: let u be uncorrelated -->", ""),
    ],
    ids=["a sign", "a variance", "an unmarked definition", "an undeclared assumption"],
)
def test_a_flaw_in_a_topic_stops_the_handout(topic, right, wrong, tmp_path, monkeypatch):
    source = (ROOT / "templates" / "topics" / f"{topic}.md").read_text(encoding="utf-8")
    assert right in source
    (tmp_path / "topics").mkdir()
    (tmp_path / "topics" / f"{topic}.md").write_text(source.replace(right, wrong), encoding="utf-8")
    monkeypatch.setattr(writing, "TEMPLATES", tmp_path)
    with pytest.raises(UnprovedError):
        derive.least_squares("y ~ x").handout(sections=topic)


# Letters and words


@pytest.mark.parametrize(
    ("notation", "printed"),
    [
        ("wooldridge", "yᵢ − β̂₀ − β̂ₖ xᵢₖ + β₂ x̄₁ + ûᵢ = SSR / (n − k − 1) + k σ̂² + S₁₁ S_xx"),
        ("maddala", "yᵢ − α̂ − β̂ₖ xₖᵢ + β₂ x̄₁ + ûᵢ = RSS / (n − k − 1) + k σ̂² + S₁₁ S_xx"),
        ("gujarati", "Yᵢ − β̂₁ − β̂ₖ Xₖᵢ + β₃ X̄₂ + ûᵢ = RSS / (n − k) + (k − 1) σ̂² + S₂₂ S_{XX}"),
        (
            "kutner",
            "Yᵢ − b₀ − bₚ₋₁ X_{i,p-1} + β₂ X̄₁ + eᵢ = SSE / (n − p) + (p − 1) MSE + S₁₁ S_{XX}",
        ),
    ],
)
def test_a_line_takes_the_books_letters(notation, printed):
    line = (
        r"y_i - \hat\beta_0 - \hat\beta_k x_{ik} + \beta_2 \bar x_1 + \hat u_i"
        r" = RSS / (n - k - 1) + k \hat\sigma^2 + S_{11} S_{xx}"
    )
    assert to_plain(Letters(load_notation(notation), line)(read(line))) == printed


@pytest.mark.parametrize("notation", preset_names())
def test_every_notation_has_the_topics(notation):
    text = words(derive.least_squares("y ~ x", notation).handout(sections="likelihood"))
    assert to_plain(load_notation(notation).residual_sum) + " / n" in text
    assert ("explanatory variable" in text) == (notation in ("wooldridge", "gujarati"))


def test_a_topics_own_letter_gives_way_to_the_models():
    text = words(derive.least_squares("Y = a + d*X + v").handout(sections="measurement-error"))
    assert "Yᵢ = a + d wᵢ + vᵢ" in text
    assert "Xᵢ = wᵢ + ζᵢ" in text
    assert "σ_w² + σ_ζ²" in text.replace("{", "").replace("}", "")


def test_blanks_leave_results_out_and_keep_definitions():
    text = words(derive.least_squares("y ~ x").handout(sections="omitted", blanks=True))
    assert "S₁₁ = ∑ (x₁ᵢ − x̄₁)²" in text
    assert "β₁ + β₂ δ" not in text


def test_names_in_the_data_stay_text():
    data = pd.read_csv(WORKERS).rename(columns={"educ": "*a* | $b$ regressor"})
    model = derive.least_squares("wage ~ `*a* | $b$ regressor` + exper", "wooldridge")
    assert "slope of *a* | $b$ regressor" in words(model.handout(sections="omitted", data=data))


# Worked numbers, against statsmodels


def test_tests_and_intervals():
    fit = ols(WAGE)
    expected = [fit.params.educ, fit.bse.educ, fit.tvalues.educ, *fit.conf_int().loc["educ"]]
    assert expected == row("inference", "educ")
    assert [fit.ess, 2, fit.mse_model] == row("inference", "regression")
    assert f"= {fit.fvalue:.2f}" in words(worked("inference"))
    assert f"to {fit.rsquared_adj:.3f}" in words(worked("inference"))


def test_prediction_intervals():
    point = pd.DataFrame({"educ": [9], "exper": pd.read_csv(WORKERS).exper.mean()})
    expected = ols(WAGE).get_prediction(point).summary_frame().drop(columns="mean_se")
    assert list(expected.iloc[0]) == row("prediction", "9.00")


def test_standardised_slope_and_percentage():
    fit = ols("standardize(wage) ~ standardize(educ) + exper")
    assert fit.params.iloc[1] == row("units", "both standardised")[0]
    slope = ols("np.log(wage) ~ educ + exper").params.educ
    assert f"gives {100 * np.expm1(slope):.1f} per cent" in words(worked("units"))


def test_variance_inflation_and_the_short_regression():
    assert variance_inflation_factor(ols(WAGE).model.exog, 1) == row("partialling", "educ")[-1]
    assert ols("wage ~ educ").params.educ == row("omitted", "short: without it")[0]
    assert f"= {ols('wage ~ educ').params.educ:.3f}" in words(worked("omitted"))


def test_difference_in_differences_and_chow():
    text = words(worked("groups"))
    assert f"= {ols('wage ~ union * city').params['union:city']:.3f}" in text
    f, p, _ = ols("wage ~ union * educ").compare_f_test(ols("wage ~ educ"))
    assert f"= {f:.3f}, with a p-value of {p:.3f}" in text


def test_robust_errors_and_breusch_pagan():
    fit = ols(WAGE)
    assert ols(WAGE, cov_type="HC1").bse.educ == row("heteroskedasticity", "educ")[-1]
    statistic, p, *_ = het_breuschpagan(fit.resid, fit.model.exog)
    assert f"= {statistic:.3f}, with a p-value of {p:.3f}" in words(worked("heteroskedasticity"))


def test_estimated_weights():
    data = pd.read_csv(WORKERS).assign(squares=np.log(ols(WAGE).resid ** 2))
    weights = np.exp(-smf.ols("squares ~ educ + exper", data).fit().fittedvalues)
    fit = smf.wls(WAGE, data, weights=weights).fit(cov_type="HC1")
    shown = row("heteroskedasticity", "feasible weighted least squares")
    assert [fit.params.educ, fit.bse.educ] == shown


def test_newtons_method_reaches_the_logit():
    data = pd.read_csv(WORKERS).assign(high=lambda d: 1 * (d.wage > d.wage.median()))
    fit = smf.logit("high ~ educ + exper", data).fit(disp=False)
    assert [fit.params.Intercept, fit.params.educ, fit.llf] == row("likelihood", "5")
    text = words(worked("likelihood"))
    assert f"standard error of {fit.bse.educ:.3f}" in text
    assert f"rate of {100 * fit.get_margeff().margeff[0]:.1f} percentage" in text


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_separated_data_have_no_logit():
    assert logit_steps(np.array([0.0, 0, 1, 1]), [np.array([1.0, 2, 3, 4])]) == []


def test_correction_for_noise_solves_the_corrected_normal_equations():
    moments = pd.read_csv(WORKERS)[["educ", "exper", "wage"]].cov().to_numpy()
    true = moments[:2, :2] * [[0.8, 1], [1, 1]]
    assert [np.linalg.solve(true, moments[:2, 2])[0]] == row("measurement-error", "80%")


def test_instrumental_variables():
    moments = pd.read_csv(WORKERS).cov().distance
    assert moments.wage / moments.educ == row("endogeneity", "IV")[0]
    assert f"F of {ols('educ ~ distance').fvalue:.1f}" in words(worked("endogeneity"))


def test_panel_estimators():
    within, firms = ols("output ~ training + firm", FIRMS), pd.read_csv(FIRMS)
    assert [within.params.training, within.bse.training] == row("panel", "within")[:2]
    changes = firms.groupby("firm")[["output", "training"]].diff().assign(firm=firms.firm).dropna()
    first = smf.ols("output ~ 0 + training", changes)
    clustered = first.fit(cov_type="cluster", cov_kwds={"groups": changes.firm.factorize()[0]})
    expected = [first.fit().params.training, first.fit().bse.training, clustered.bse.training]
    assert expected == row("panel", "first differences")


def test_a_row_without_a_unit_is_left_out():
    firms = pd.read_csv(FIRMS)
    firms.loc[7, "firm"] = None
    handout = derive.least_squares("output ~ training | firm").handout(sections="panel", data=firms)
    assert "with 59 observations" in words(handout) and "to 12 units" in words(handout)


def test_durbin_watson_and_newey_west():
    options = {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}}
    fit = ols("spending ~ income", QUARTERS, **options)
    assert f"= {durbin_watson(fit.resid):.4f}" in words(worked("autocorrelation"))
    assert fit.bse.income == row("autocorrelation", "least squares, Newey–West with 3 lags")[1]


def test_likelihood_and_cooks_distance():
    fit = ols(WAGE)
    assert f"peak of −{-fit.llf:.1f}" in words(worked("likelihood"))
    influence = fit.get_influence()
    at = influence.cooks_distance[0].argmax()
    expected = [fit.resid[at], influence.hat_matrix_diag[at], influence.cooks_distance[0][at]]
    assert [*expected, influence.params_not_obsi[at, 1]] == row("influence", str(at + 1))


@pytest.mark.parametrize(
    ("model", "topic", "rows", "cause"),
    [
        ("wage ~ educ", "omitted", 150, "two regressors"),
        ("wage ~ educ", "endogeneity", 150, "--instruments"),
        ("wage ~ 0 + educ", "units", 150, "an intercept"),
        ("wage ~ exper", "influence", 2, "not defined|rows"),
    ],
)
def test_numbers_that_the_data_cannot_give_are_left_out_aloud(model, topic, rows, cause):
    with pytest.warns(UserWarning, match=f"{topic} has no worked numbers.*({cause})"):
        handout = derive.least_squares(model).handout(
            sections=topic, data=pd.read_csv(WORKERS)[:rows]
        )
    assert "In the data" not in words(handout)


def test_only_topics_take_absorbed_effects():
    with pytest.raises(derive.Error, match="absorb"):
        derive.least_squares("y ~ x | firm").handout(sections="solution,panel")


def test_the_course_has_every_topic_and_builds_a_week(tmp_path):
    course = runpy.run_path(ROOT / "output" / "course.py")
    assert {name for week in course["WEEKS"] for name in re.split("[ ,]", week.lecture)} >= {
        *TOPICS
    }
    course["build"](tmp_path, [12], ".tex")
    assert {path.name for path in tmp_path.iterdir()} >= {
        f"week12-{name}" for name in ("handout.tex", "slides.tex", "problems.tex", "quiz.zip")
    }
