"""Run the generated source: the same text that an exported module holds."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from derive.estimator.source import COMPUTE, design_source
from derive.model.hypotheses import read_hypotheses
from derive.model.model import Model
from numeric.kernel.design import Design, Factor, Formulas
from numeric.kernel.double import Double


@lru_cache(maxsize=256)
def design_of(model: Model) -> Design:
    source = design_source(model)
    made = _run(source)
    made |= {name: _Generated(source, name) for name in made if name.startswith(COMPUTE)}
    design: Design = made["design"](partial(formulas_for, model))
    return replace(design, hypotheses=partial(read_hypotheses, model))


@dataclass(frozen=True)
class _Generated:
    """A generated function, in a form that can be pickled."""

    source: str
    name: str

    def __call__(self, *columns: Any) -> Any:
        return _run_once(self.source)[self.name](*columns)


@lru_cache(maxsize=256)
def formulas_for(model: Model, k: int, instruments: int) -> Formulas:
    from derive.estimator.algebra import formulas_source

    made = _run(formulas_source(model, k, instruments))
    return Formulas(
        made["FAMILIES"], made["equations"], made["intercept_from"], made["written_out"]
    )


def _run(source: str) -> dict[str, Any]:
    names = {"np": np, "Design": Design, "Double": Double, "Factor": Factor, "Fraction": Fraction}
    # Whatever the user wrote is in this source only as string literals and numbers.
    exec(compile(source, "<derived formulas>", "exec"), names)
    return names


_run_once = lru_cache(maxsize=256)(_run)
