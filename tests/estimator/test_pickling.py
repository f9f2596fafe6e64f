import pickle

import numpy as np
import pandas as pd
import pytest

import derive


def restored(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("model", ["y ~ x1 + x2", "y ~ g*x1 + log(w) + x2^2"])
@pytest.mark.parametrize("se", ["classical", "hc1"])
def test_an_estimator_and_its_fit_survive_pickling(survey, tmp_path, model, se):
    pd.DataFrame(survey).to_csv(path := tmp_path / "survey.csv", index=False)
    estimator = derive.least_squares(model).compile()
    fit = estimator(path, se=se)
    copy = restored(restored(estimator)(path, se=se))
    assert str(copy) == str(fit)
    assert np.array_equal(copy.covariance, fit.covariance)
    assert np.array_equal(copy.residuals, fit.residuals)
    assert np.array_equal(copy.predict(survey), fit.predict(survey))


def test_stacks_and_groups_survive_pickling(survey, rng):
    groups = derive.fit("y ~ x1", survey, by="g")
    assert np.array_equal(restored(groups)["b"].residuals, groups["b"].residuals)
    stack = derive.fit("y ~ x", {"x": range(5), "y": rng.normal(size=(2, 3, 5))})
    assert np.array_equal(restored(stack).residuals, stack.residuals)


def test_a_compiled_formula_keeps_its_criterion():
    formula = pickle.loads(pickle.dumps(derive.compile_formula("(Z'X)^{-1}Z'y", instruments="z")))
    data = {"x": [1, 2, 3, 4], "y": [2, 4, 3, 6], "z": [0, 0, 1, 1]}
    assert formula(data) == pytest.approx([1.875, 0.75])  # Wald: (4.5 − 3) / (3.5 − 1.5)
