"""`se`, `cluster` and `hac` in a handout, against statsmodels."""

from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf

import derive

FIRMS = Path(__file__).parents[2] / "docs" / "examples" / "firms.csv"
DATA = pd.read_csv(FIRMS)
FIRM = DATA.firm.factorize()[0]
MODEL = "output ~ training"


def words(**options):
    return " ".join(str(derive.least_squares(MODEL).handout(data=FIRMS, **options)).split())


def shows_error(text, cov_type, **keywords):
    """The number after the slope, in the row of its table."""
    fit = smf.ols(MODEL, DATA).fit(cov_type=cov_type, cov_kwds=keywords)
    cells = text.split()
    at = max(
        at
        for at, cell in enumerate(cells)
        if cell.startswith(f"{fit.params.training:.4f}"[:4]) and cells[at + 1][0].isdigit()
    )
    return float(cells[at + 1]) == pytest.approx(fit.bse.training, rel=3e-3)


@pytest.mark.parametrize(
    ("option", "said", "cov_type", "keywords"),
    [
        ({"se": "hc3"}, "HC3", "HC3", {}),
        ({"cluster": "firm"}, "the 12 clusters by firm", "cluster", {"groups": FIRM}),
        ({"hac": 2}, "up to 2 rows", "HAC", {"maxlags": 2, "use_correction": True}),
    ],
)
def test_the_worked_example_has_the_chosen_standard_errors(option, said, cov_type, keywords):
    text = words(sections="example", **option)
    assert said in text and shows_error(text, cov_type, **keywords)
    assert "se(" not in text and "analysis of variance" not in text


def test_inference_takes_its_degrees_of_freedom_from_the_clusters():
    text = words(sections="inference", cluster="firm")
    assert "On 11 degrees of freedom" in text and "(clustered by firm)" in text
    assert shows_error(text, "cluster", groups=FIRM)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([MODEL, "--se", "hc1"], "se needs data"),
        ([MODEL, "--hac", 2, "--data", FIRMS, "--sections", "omitted"], "one of example"),
        ([MODEL, "--cluster", "frim", "--data", FIRMS], "frim"),
    ],
)
def test_a_choice_that_would_change_nothing_is_refused(arguments, message, command):
    status, _, error = command("handout", *arguments)
    assert status == 2 and message in error
