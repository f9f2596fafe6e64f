"""All that a derivation needs to know of a model. Its terms are y, x_1 to x_k, z_1 to z_L and w."""

from dataclasses import dataclass

from derive.model.model import Constraint, Model


@dataclass(frozen=True)
class Regression:
    """If it is `symbolic`, its one regressor stands for k. No count includes the constant."""

    regressors: int
    intercept: bool = True
    symbolic: bool = False
    weights: bool = False
    penalty: bool = False
    instruments: int = 0
    restrictions: tuple[Constraint, ...] = ()

    @property
    def projection(self) -> bool:
        """Whether it is least squares, ordinary or weighted."""
        return not (self.penalty or self.instruments or self.restrictions)

    @property
    def positions(self) -> range:
        """Of the coefficients, for a listed number of regressors. The intercept's is 0."""
        return range(0 if self.intercept else 1, self.regressors + 1)


def regression_of(model: Model) -> Regression:
    return Regression(
        len(model.regressors),
        model.intercept,
        model.symbolic,
        model.weights is not None,
        model.ridge is not None,
        len(model.instruments or ()),
        model.constraints,
    )
