"""Own criteria and formulas, beside their peers: python tests/benchmarks/criteria.py"""

import time

import numpy as np
import statsmodels.api as sm

import derive

ROWS, REGRESSORS, RUNS = 10**6, 5, 3


def compare(title, **rivals):
    """The least time of each, taken in turns."""
    times = {name: [] for name in rivals}
    for _ in range(RUNS + 1):
        for name, run in rivals.items():
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    print(title, *(f"{name} {1000 * min(taken):.0f} ms" for name, taken in times.items()), sep="; ")


def main():
    random = np.random.default_rng(1)
    X = random.normal(size=(REGRESSORS, ROWS))
    index = 0.3 + np.linspace(-1, 1, REGRESSORS) @ X
    data = {f"x{j}": column for j, column in enumerate(X, 1)}
    line = " + ".join(["b0", *(f"b{name[1:]}*{name}" for name in data)])
    unknowns, design = [f"b{j}" for j in range(REGRESSORS + 1)], sm.add_constant(X.T)
    model = "y ~ " + " + ".join(data)
    data["d"] = (index + random.logistic(size=ROWS) > 0) * 1.0
    data["c"] = random.poisson(np.exp(index / 2)) * 1.0
    data["y"], data["w"] = index + random.normal(size=ROWS), random.uniform(1, 2, ROWS)

    def own(text):
        return lambda: derive.fit(text, data, unknowns=unknowns).standard_errors

    compare(
        "logit",
        derive=own(f"max sum(d*({line}) - log(1 + exp({line})))"),
        statsmodels=lambda: sm.Logit(data["d"], design).fit(disp=0).bse,
    )
    compare(
        "probit",
        derive=own(f"max sum(d*log(Phi({line})) + (1 - d)*log(1 - Phi({line})))"),
        statsmodels=lambda: sm.Probit(data["d"], design).fit(disp=0).bse,
    )
    compare(
        "Poisson",
        derive=own(f"max sum(c*({line}) - exp({line}))"),
        statsmodels=lambda: sm.Poisson(data["c"], design).fit(disp=0).bse,
    )
    compare(
        "weighted least squares, HC0",
        written_out=own(f"sum((y - ({line}))^2 / w^2)"),
        built_in=lambda: derive.fit(model, data, weights="1/w^2", se="hc0").standard_errors,
        statsmodels=lambda: sm.WLS(data["y"], design, data["w"] ** -2).fit(cov_type="HC0").bse,
    )
    compare(
        "a given intercept, HC0",
        written_out=lambda: derive.fit("sum((y - 2 - b*x1)^2)", data, unknowns="b").standard_errors,
        built_in=lambda: derive.fit("I(y - 2) ~ 0 + x1", data, se="hc0").standard_errors,
    )
    normal = derive.compile_formula("(X'X)^{-1}X'y", model)
    compare(
        "(X'X)^{-1}X'y",
        derive=lambda: normal(data),
        numpy=lambda: np.linalg.solve(design.T @ design, design.T @ data["y"]),
    )
    serial = derive.compile_formula(r"\sum (e_t - e_{t-1})^2 / \sum e_t^2", model)
    compare(
        "Durbin-Watson",
        derive=lambda: serial(data),
        statsmodels=lambda: sm.stats.durbin_watson(sm.OLS(data["y"], design).fit().resid),
    )


if __name__ == "__main__":
    main()
