"""What is derived from the user's criterion, as plain SymPy."""

from sympy import Eq, Expr

from derive.derivation.closed_form import ClosedForm, NoClosedFormError
from derive.derivation.meaning import CriterionMeaning
from derive.derivation.structure import Structure, unconstrained
from derive.model.model import ModelError
from derive.model.stated import Stated


class CriterionResults:
    def __init__(self, stated: Stated) -> None:
        self._meaning = meaning = CriterionMeaning(stated, symbolic=True)
        free, self._tied = unconstrained(meaning.criterion)
        self._form = ClosedForm(free, Structure(free.unknowns, sum(stated.margins)))

    @property
    def objective(self) -> Expr:
        """What is minimised. For moment conditions, it is the sum of their squares."""
        criterion = self._meaning.criterion
        return sum((moment**2 for moment in criterion.moments), criterion.objective)

    @property
    def normal_equations(self) -> list[Eq]:
        return [Eq(self._in_sums(zero), 0, evaluate=False) for zero in self._form.conditions]

    @property
    def solution(self) -> dict[Expr, Expr]:
        """Each unknown in terms of the data and of those before it."""
        try:
            return {u: self._in_sums(v) for u, v in self._form.solution.items()} | self._tied
        except NoClosedFormError:
            raise ModelError("the estimates have no short formula; compile() finds them") from None

    def _in_sums(self, expression: Expr) -> Expr:
        meaning = self._meaning
        return self._form.in_sums(
            expression, lambda u: meaning.count if u == 1 else meaning.total(u)
        )
