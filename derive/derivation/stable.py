"""The same expression, in a form in which nothing overflows and no probability rounds to 1."""

from sympy import Add, Expr, Mul, Pow, S, cosh, exp, gamma, log, loggamma, together

from derive.derivation.functions import Logistic, LogPhi, Phi, Softplus


def stable(expression: Expr) -> Expr:
    if not expression.args:
        return expression
    if isinstance(expression, log):
        return _logarithm(_complemented(expression.args[0]))
    base, exponent = expression.as_base_exp()
    if exponent.is_negative and _of_exponentials(base):
        first, rest = _parted(base)
        return (Logistic(_logarithm(first) - _logarithm(rest)) / first) ** -exponent
    rebuilt = expression.func(*map(stable, expression.args))
    for share in rebuilt.args if rebuilt.is_Mul else ():
        if isinstance(share, Logistic) and (odds := exp(-share.args[0])) in rebuilt.args:
            return rebuilt / odds / share * Logistic(-share.args[0])
    return _complemented(rebuilt)


def _complemented(expression: Expr) -> Expr:
    """1 − Φ(u) is Φ(−u)."""
    rest = 1 - expression
    return Phi(-rest.args[0]) if isinstance(rest, Phi) else expression


def _of_exponentials(total: Expr) -> bool:
    return bool(total.is_Add and total.has(exp) and all(t.is_positive for t in total.args))


def _parted(total: Expr) -> tuple[Expr, Expr]:
    """Its constant, if it has one, and the rest."""
    first, *rest = sorted(total.args, key=lambda term: term.has(exp))
    return first, Add(*rest)


def _logarithm(argument: Expr) -> Expr:
    """Of a product, the sum of its factors' logarithms, as far as they are known to be positive."""
    if argument.is_Add and any(p.exp.is_negative and p.base.is_Add for p in argument.atoms(Pow)):
        argument = together(argument) if argument.has(exp) else argument
    terms, rest = [], S.One
    for part in Mul.make_args(argument):
        base, exponent = part.as_base_exp()
        if isinstance(part, exp):
            terms.append(stable(exponent))
        elif isinstance(base, Phi | gamma):
            own = LogPhi if isinstance(base, Phi) else loggamma
            terms.append(stable(exponent) * own(stable(base.args[0]), evaluate=False))
        elif isinstance(base, cosh):
            terms.append(exponent * _logarithm(base.rewrite(exp)))
        elif _of_exponentials(base):
            first, others = map(_logarithm, _parted(base))
            terms.append(exponent * (first + Softplus(others - first)))
        elif not exponent.is_Integer:
            terms.append(stable(exponent) * _logarithm(_complemented(base)))
        elif base.is_positive:
            terms.append(exponent * log(stable(base)))
        else:
            rest *= stable(part)
    return Add(*terms, log(rest))
