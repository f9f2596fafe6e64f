"""Variances and their kin, as expectations."""

from derive.calculus.term import HALF, Expectation, Term

Given = tuple[Term, ...]


def covariance(first: Term, second: Term, given: Given = (), event: Term | None = None) -> Term:
    """Of two columns, the matrix of their entries' covariances."""

    def mean(body: Term) -> Term:
        return Expectation(body, given, event)

    return mean(first * second.T) - mean(first) * mean(second).T


def variance(body: Term, given: Given = (), event: Term | None = None) -> Term:
    return covariance(body, body, given, event)


def correlation(first: Term, second: Term, given: Given = (), event: Term | None = None) -> Term:
    spread = variance(first, given, event) * variance(second, given, event)
    return covariance(first, second, given, event) / spread**HALF
