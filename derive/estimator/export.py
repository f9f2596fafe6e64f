"""A model's estimator as one module: the generated formulas, above a copy of the kernel."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from derive.estimator.algebra import formulas_source
from derive.estimator.equations import equations_source
from derive.estimator.source import design_source
from derive.model.model import Model, ModelError
from derive.model.stated import Stated

_IMPORT = re.compile(r"^(?:from (\S+) import (?:\([^)]*\)|.*)|import .*)\n", re.MULTILINE)
_RULE = "# " + "=" * 98

_HEAD = '''"""A least-squares estimator, written by derive. It needs only numpy.

fit(data) takes a mapping of columns, and returns a dict of the estimates.
estimator()(data) and estimator()(X, y) return the whole result, which prints as a table.

The derived formulas and the model come first. Below the first rule is the kernel, which reads
the data, takes its sums, and decides how many digits they need.
"""
'''

_FIT = '''def fit(data, se=None, cluster=None, hac=None, panel=None):
    return estimator()(data, se=se, cluster=cluster, hac=hac, panel=panel).as_dict(tests=False)


@cache
def estimator():
    return Estimator(design(formulas))


def formulas(k, instruments):
    """Categories may make more regressors than the model has terms."""
    if FAMILIES == ("zx",) and k != instruments:
        raise DataError("write C(...) around the model's categories, and compile it again")
    return Formulas(FAMILIES, equations, intercept_from, written_out if k == {k} else None)
'''

_CRITERION_HEAD = '''"""The estimator of a criterion, written by derive. It needs only numpy.

fit(data) takes a mapping of columns, and returns a dict of the estimates.
estimator()(data) returns the whole result, which prints as a table.

The criterion and its derivatives come first: c are its columns, b its unknowns, and e what is
linear in them. Below the first rule is what reads the data and runs Newton's method.
"""
'''

_CRITERION_FIT = """from numeric.newton.estimator import CriterionEstimator

def fit(data, se=None, cluster=None, hac=None, panel=None):
    return estimator()(data, se=se, cluster=cluster, hac=hac, panel=panel).as_dict(tests=False)


def estimator():
    return CriterionEstimator(criterion())
"""


def module_source(model: Model, functions: Iterable[str] = ()) -> str:
    """`functions` are further sources to include. What they import from `numeric` is copied too."""
    design, k = design_source(model), len(model.regressors)
    # The over-identified equations serve for however many instruments the categories make.
    uncounted = any(term.factors for term in model.terms())
    instruments = k + 1 if uncounted else len(model.instruments or ())
    own = [
        "from functools import cache\nfrom numeric.kernel.estimator import Estimator\n",
        formulas_source(model, k, instruments),
        design,
        _FIT.format(k=k),
        *functions,
    ]
    return _standalone(_HEAD, own)


def criterion_module_source(stated: Stated) -> str:
    return _standalone(_CRITERION_HEAD, [equations_source(stated), _CRITERION_FIT])


def _standalone(head: str, own: Iterable[str]) -> str:
    imports: set[str] = set()
    kernel: dict[str, str] = {}

    def without_imports(source: str) -> str:
        for statement in _IMPORT.finditer(source):
            module = statement[1] or ""
            if not module.startswith("numeric."):
                imports.add(statement[0])
            elif module not in kernel:
                kernel[module] = without_imports(_source_of(module))
        return _IMPORT.sub("", source).strip()

    parts = [part for source in own if (part := without_imports(source))]
    parts += (f"{_RULE}\n# {module}\n{_RULE}\n\n{source}" for module, source in kernel.items())
    module = "\n".join([head, _gathered(imports), "", "\n\n\n".join(parts), ""])
    _refuse_clashes(module)
    return module


def _refuse_clashes(module: str) -> None:
    """A user's function must not take a name that the kernel needs."""
    names: Counter[str] = Counter(dir(builtins))
    for statement in ast.parse(module).body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names[name] += 1
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                names.update(part.id for part in ast.walk(target) if isinstance(part, ast.Name))
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                names.update(alias.asname or alias.name for alias in aliases)
    for name in (name for name, count in names.items() if count > 1):
        raise ModelError(
            f"the module already uses the name {name}; call the formula something else"
        )


def _source_of(module: str) -> str:
    spec = find_spec(module)
    assert spec and spec.origin
    return Path(spec.origin).read_text(encoding="utf-8")


def _gathered(imports: set[str]) -> str:
    """One statement for each module."""
    names: dict[str, set[str]] = {}
    for statement in imports:
        start, _, listed = statement.strip().partition(" import ")
        names.setdefault(start, set()).update(re.findall(r"\w+", listed))
    return "".join(
        f"{start} import {', '.join(sorted(listed))}\n" if listed else f"{start}\n"
        for start, listed in sorted(names.items(), key=lambda item: (bool(item[1]), item[0]))
    )
