"""`derive fit MODEL DATA`"""

import argparse
import json
import math
import sys
from typing import Any

from derive.cli import options
from derive.cli.progress import progress
from numeric.errors import Error

CHECK_FAILED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("data", metavar="DATA", help="CSV, TSV, xlsx, Stata or Parquet; - is stdin")
    parser.add_argument("--by", metavar="COLUMN", help="fit each group of rows separately")
    parser.add_argument("--panel", metavar="UNIT,TIME", help="take lags by time within each unit")
    parser.add_argument(
        "--test",
        metavar="HYPOTHESIS",
        action="append",
        default=[],
        help='such as "x1 = x2 = 0", or the name of a category; may be repeated',
    )
    parser.add_argument("--check", action="store_true", help="check the fit in exact arithmetic")
    parser.add_argument("--json", action="store_true", help="print the numbers as JSON")
    options.add_variance(parser)
    options.add_criterion(parser)


def run(arguments: argparse.Namespace) -> int:
    with progress("deriving the estimator") as doing:
        from derive.api.estimating import CompiledEstimator, compile_criterion
        from derive.model.specification import read_criterion

        estimator = compile_criterion(
            read_criterion(arguments.model, **options.criterion(arguments), absorbing=True)
        )
        regression = isinstance(estimator, CompiledEstimator)
        if arguments.check and not regression:
            raise Error("--check solves a regression exactly; an optimum is always checked")
        chosen = options.variance(arguments) | {"panel": arguments.panel}
        doing(f"reading {arguments.data}")
        table = estimator.load(arguments.data, arguments.by, **chosen)
        doing(f"fitting {len(table.rows):,} rows")
        result = estimator(table, by=arguments.by, **chosen)
        doing("checking the fit in exact arithmetic")
        checks = _checks(result, arguments.by) if arguments.check else {}

    notes = list(table.notes)
    if arguments.by is not None:
        if regression and result.stacked.failed.all() and not result.apart:
            raise Error(f"no group can be fitted; in the first, {result.stacked.failure[0]}")
        notes += [f"{result.unlabelled:,} rows are in no group"] * bool(result.unlabelled)
    for note in notes:
        print(f"derive: {note}", file=sys.stderr)
    print((_as_json if arguments.json else _as_text)(result, checks, arguments.test))
    return 0 if all(c.passed for found in checks.values() for c in found) else CHECK_FAILED


def _checks(result: Any, by: str | None) -> dict[Any, Any]:
    """By group, with None for a fit that has no groups."""
    from numeric.check import check

    fits = {None: result} if by is None else result
    return {label: check(fit) for label, fit in fits.items() if not fit.failed}


def _as_text(result: Any, checks: dict[Any, Any], hypotheses: list[str]) -> str:
    lines = [result.summary(hypotheses)]
    for label, found in checks.items():
        lines += ["", "Check against the data" + ("" if label is None else f", group {label}")]
        lines += (
            f"  {'passed' if c.passed else 'FAILED'}  {c.name} (relative error {c.error:.0e})"
            for c in found
        )
    return "\n".join(lines)


def _as_json(result: Any, checks: dict[Any, Any], hypotheses: list[str]) -> str:
    def valid(value: Any) -> Any:
        """JSON has no NaN and no infinity."""
        if isinstance(value, dict):
            return {str(key): valid(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(valid, value))
        return None if isinstance(value, float) and not math.isfinite(value) else value

    numbers = result.as_dict(hypotheses=hypotheses)
    for label, found in checks.items():
        own = numbers if label is None else numbers[label]
        own["check"] = {c.name: {"passed": c.passed, "error": c.error} for c in found}
    return json.dumps(valid(numbers), indent=2)
