"""Every command and Python entry point, at the usual size and at ten times it.

    python tests/benchmarks/interfaces.py [--release CHECKOUT] [--rounds N] [WORD...]

Times are processor seconds, with those of any child processes, from cached bytecode. `command` is
a whole process. `first` is the Python call with its imports, and `again` the same call on another
input, so that nothing is merely remembered. Words choose the rows whose names have them.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
import server

ROOT = Path(__file__).parents[2]
SECTION = Template(r"""
## Regression on $x

The model is \( y_i = \beta_0 + \beta_1 ${x}_i + u_i \). The regressor is fixed, and the errors are
uncorrelated, with mean zero and variance \( \sigma^2 \).

\[ \sum (${x}_i - \bar $x)(y_i - \bar y) = \sum ${x}_i y_i - n \bar $x \bar y \]
\[ \hat\beta_1 = \frac{\sum (${x}_i - \bar $x) y_i}{\sum (${x}_i - \bar $x)^2} \]
\[ \hat\beta_0 = \bar y - \hat\beta_1 \bar $x \]
\[ \sum \hat u_i = 0, \quad \sum ${x}_i \hat u_i = 0, \quad \sum \hat y_i \hat u_i = 0 \]
\[ \sum (y_i - \bar y)^2 = \sum (\hat y_i - \bar y)^2 + \sum \hat u_i^2 \]
\[ E(\hat\beta_1) = \beta_1, \quad E(\hat\beta_0) = \beta_0 \]
\[ Var(\hat\beta_1) = \frac{\sigma^2}{\sum (${x}_i - \bar $x)^2} \]
\[ Cov(\hat\beta_0, \hat\beta_1) = -\frac{\bar $x \sigma^2}{\sum (${x}_i - \bar $x)^2} \]
\[ E(\sum \hat u_i^2) = (n - 2) \sigma^2 \]
\[ \bar $x = \frac{1}{2} \sum ${x}_i \]
""")
MATRICES = Template(r"""
## The design $x

The model is \( y = $x \beta + u \), where \( $x \) is \( n \times k \) and fixed,
\( E(u) = 0 \) and \( Var(u) = \sigma^2 I \). Let \( M = I - $x ($x' $x)^{-1} $x' \).

\[ \hat\beta = ($x' $x)^{-1} $x' y = \beta + ($x' $x)^{-1} $x' u \]
\[ M M = M, \quad M $x = 0, \quad tr(M) = n - k \]
\[ \hat u = M y = M u, \quad $x' \hat u = 0 \]
\[ E(\hat\beta) = \beta, \quad E(\hat u' \hat u) = (n - k) \sigma^2 \]
\[ Var(\hat\beta) = \sigma^2 $x' $x \]
""")
LOGIT = "max sum(d*(a + b*$x) - log(1 + exp(a + b*$x)))"
TRUTH = ["$x = 0.5*lag($x) + v", "y = 1 + 2*$x + $x*u"]

# Each has its usual size, its command, and its Python. `x` is another letter in each run.
CASES = {
    "verify a formula": (
        "1 line",
        "verify $formulas",
        r"derive.verify('\n'.join('$formulas'.split()[1::2]))",
    ),
    "verify a sheet": ("14 claims", "verify $x.md", "derive.verify(Path('$x.md'))"),
    "verify matrices": ("13 claims", "verify m$x.md", "derive.verify(Path('m$x.md'))"),
    "verify a folder": ("2 sheets", "verify $x", "derive.verify(Path('$x'))"),
    "verify --diff": (
        "14 claims",
        "verify $x.md --diff",
        "derive.verify(Path('$x.md'), diff=True)",
    ),
    "verify --report": (
        "14 claims",
        "verify $x.md --report r.html",
        "derive.verify(Path('$x.md')).save('r.html')",
    ),
    "handout": (
        "2 regressors",
        "handout '$model' -o h.tex",
        "derive.least_squares('$model').save('h.tex')",
    ),
    "handout, all, PDF": (
        "2 regressors",
        "handout '$model' --sections all -o h.pdf",
        "derive.least_squares('$model').save('h.pdf', sections='all')",
    ),
    "handout --data": (
        "1,000 rows",
        "handout 'y ~ $x' --data small.csv -o h.html",
        "derive.least_squares('y ~ $x').save('h.html', data='small.csv')",
    ),
    "exercise": (
        "5 problems",
        "exercise 'y ~ $x' --count $five -o e.tex",
        "derive.exercises('y ~ $x', count=$five).save('e.tex')",
    ),
    "fit a CSV file": (
        "50,000 rows",
        "fit 'y ~ $x + g' d.csv",
        "derive.fit('y ~ $x + g', 'd.csv')",
    ),
    "fit a workbook": ("1,000 rows", "fit 'y ~ $x' d.xlsx", "derive.fit('y ~ $x', 'd.xlsx')"),
    "fit --by": (
        "1,000 rows",
        "fit 'y ~ $x' small.csv --by firm",
        "str(derive.fit('y ~ $x', 'small.csv', by='firm'))",
    ),
    "fit --check": ("1,000 rows", "fit 'y ~ $x + g' small.csv --check", ""),
    "fit a panel": (
        "50,000 rows",
        "fit 'y ~ lag($x) | firm + year' d.csv --panel firm,year --cluster firm",
        "derive.fit('y ~ lag($x) | firm + year', 'd.csv', panel='firm,year', cluster='firm')",
    ),
    "fit a criterion": (
        "50,000 rows",
        f"fit '{LOGIT}' d.csv --for a,b",
        f"derive.fit('{LOGIT}', 'd.csv', unknowns='a,b')",
    ),
    "compile": (
        "2 regressors",
        "compile '$model' -o m.py",
        "derive.least_squares('$model').compile().source()",
    ),
    "compile_formula": (
        "50,000 rows",
        "",
        "derive.compile_formula('sum($x*y)/sum($x^2)', 'y ~ $x')('d.csv')",
    ),
    "simulate": (
        "10,000 samples",
        "simulate 'y ~ $x' --replications $samples",
        "derive.simulate('y ~ $x', replications=$samples)",
    ),
    "simulate --truth": (
        "10,000 samples",
        "simulate 'y ~ $x' --truth '{}' --truth '{}' --hac 2 --replications $samples".format(
            *TRUTH
        ),
        f"derive.simulate('y ~ $x', truth={TRUTH}, hac=2, replications=$samples)",
    ),
}
LETTERS = "xz"
TWICE = """
import sys, time
from pathlib import Path
for call in sys.argv[1:]:
    start = time.process_time()
    import derive
    eval(call)
    print(time.process_time() - start)
"""


def write_inputs(folder, scale):
    folder.mkdir()
    random, rows = np.random.default_rng(1), 50_000 * scale
    frame = pd.DataFrame(random.normal(10, 2, (rows, 3)).round(4), columns=["y", *LETTERS])
    frame["firm"], frame["year"] = divmod(np.arange(rows), 20)
    frame["g"], frame["d"] = random.choice(["north", "south", "west"], rows), (frame.y > 10) * 1
    frame.to_csv(folder / "d.csv", index=False)
    frame[: 1000 * scale].to_csv(folder / "small.csv", index=False)
    frame[: 1000 * scale].to_excel(folder / "d.xlsx", index=False)
    for x, scalars, matrices in zip(
        LETTERS, ("xacdghlmpq", "zwvstfrjko"), ("XZ", "WG"), strict=True
    ):
        sections = [SECTION.substitute(x=letter) for letter in scalars]
        (folder / f"{x}.md").write_text("".join(sections[:scale]))
        designs = (MATRICES.substitute(x=matrices[j % 2]) for j in range(scale))
        (folder / f"m{x}.md").write_text("".join(designs))
        (folder / x).mkdir()
        for j in range(2 * scale):
            (folder / x / f"{j}.md").write_text(sections[j % len(sections)])


def filled(text, x, scale):
    formulas = (f"-e sum({x}*(y+{c}))=sum({x}*y)+{c}*n*{x}bar" for c in range(2, 2 + scale))
    return Template(text).substitute(
        x=x,
        model="y ~ " + " + ".join(f"{x}{j + 1}" for j in range(2 * scale)),
        formulas=" ".join(formulas),
        five=5 * scale,
        samples=10_000 * scale,
    )


def run(checkout, folder, *words):
    """The output and the processor time, or None where that version refuses."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    settings = os.environ | {"PYTHONPATH": str(checkout)}
    done = subprocess.run([sys.executable, *words], cwd=folder, env=settings, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode == 0 or (done.returncode == 1 and b"refuted" in done.stdout + done.stderr):
        return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if checkout == ROOT:
        print(done.stderr.decode(), file=sys.stderr)
    return None


def times(checkout, folder, scale, command, call):
    """Of the command, the first call and the second."""
    words = shlex.split(filled(command, "x", scale))
    cold = command and run(checkout, folder, "-m", "derive", *words)
    warm = call and run(checkout, folder, "-c", TWICE, *(filled(call, x, scale) for x in LETTERS))
    return [cold[1] if cold else np.nan, *(map(float, warm[0].split()) if warm else [np.nan] * 2)]


def main(folder, chosen, checkouts, rounds):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))
    for scale in (1, 10):
        write_inputs(folder / str(scale), scale)
    titles = "".join(f"{title:>9}" for title in ("command", "first", "again"))
    print(f"{'':36}{titles}" + f"   release:{titles[2:]}" * len(checkouts[1:]))
    for name, (size, *ways) in CASES.items():
        for scale in (1, 10) if not chosen or any(word in name for word in chosen) else ():
            # The first round at the usual size writes the bytecode.
            each = range(rounds + (scale == 1))
            found = [[times(c, folder / str(scale), scale, *ways) for c in checkouts] for _ in each]
            cells = ("".join(f"{t:9.2f}" for t in row) for row in np.min(found, axis=0))
            title = f"{name:20}{size:16}" if scale == 1 else f"{'':20}{'ten times':16}"
            print(title + (" " * 9).join(cells).replace("nan", "  -"), flush=True)
    if not chosen or "server" in chosen:
        print("\nserver, on the clock, at the usual size and ten times it")
        server.main([folder / str(scale) / "x.md" for scale in (1, 10)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*")
    parser.add_argument("--release", type=Path, action="append", default=[])
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), given.words, [ROOT, *map(Path.resolve, given.release)], given.rounds)
