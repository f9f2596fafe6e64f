from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.formula.plain import to_plain
from derive.formula.reader import read
from derive.formula.tree import Symbol
from derive.handout.worked.arithmetic import Calculation, aligned, numeral, value

A, B, C = map(Symbol, "abc")


def formula(text):
    return read(text).members[0]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Fraction(2, 3), "0.66667"),
        (Fraction(-5, 2), "−2.5"),
        (Fraction(2, 3) / 10**12, "6.6667e-13"),
        (Fraction(2, 3) * 10**20, "6.6667e19"),
        (Fraction(10**7, 3), "3333333.3"),
        (Fraction(10**9, 3), "3.3333e8"),
        (Fraction(68312976600), "68312976600"),
        (1 - Fraction(1, 3 * 10**20), "1.0000"),
        (Fraction(0), "0"),
    ],
)
def test_a_number_keeps_its_digits_at_any_scale(number, text):
    assert to_plain(numeral(number, 5)) == text


@given(st.fractions(), st.integers(-40, 40))
def test_only_an_exact_number_is_printed_as_a_whole_one(fraction, power):
    number = fraction * Fraction(10) ** power
    shown = numeral(number, 5)
    assert abs(value(shown, {}) - number) <= abs(number) / 20000
    assert value(shown, {}) == number or "." in to_plain(shown)


def test_digits_are_added_where_terms_cancel():
    calculation = Calculation(4, {A: 1000 + Fraction(2, 3), B: 1000 + Fraction(1, 7)})
    calculation.compute(C, formula("a - b"))
    calculation.settle()
    line = calculation.worked(C, formula("a - b"))
    assert to_plain(line) == "c = a − b = 1000.6667 − 1000.1429 = 0.5238"


def test_only_the_operands_that_matter_get_more_digits():
    calculation = Calculation(4, {A: 1000 + Fraction(2, 3), B: Fraction(1, 7)})
    calculation.compute(C, formula("a - b - 1000"))
    calculation.settle()
    assert to_plain(calculation.substituted(formula("a - b"))) == "1000.6667 − 0.1429"


def test_negative_numbers_stand_in_brackets():
    calculation = Calculation(4, {A: Fraction(-2), B: Fraction(-3)})
    numbers = calculation.substituted(formula("a + b - a b - b^2"))
    assert to_plain(numbers) == "−2 + (−3) − (−2) × (−3) − (−3)²"


def test_a_nearly_singular_system_gets_the_digits_to_solve_it():
    x, y = Symbol("x"), Symbol("y")
    calculation = Calculation(4, {A: 1 + Fraction(1, 3 * 10**6)})
    calculation.solve([read("x + y = 1"), read("x + a y = 2")], [x, y])
    calculation.settle()
    assert calculation.values[y] == 3 * 10**6
    assert 1 / (value(calculation.number(A), {}) - 1) == pytest.approx(3e6, rel=1e-3)


def test_a_column_of_exact_decimals_lines_up():
    column = aligned([Fraction(5, 2), Fraction(3), Fraction(-1, 4)], 5)
    assert list(map(to_plain, column)) == ["2.50", "3.00", "−0.25"]


def test_a_result_half_way_between_two_roundings_gets_another_digit():
    calculation = Calculation(4, {A: Fraction(12345, 30000), B: Fraction(1, 3)})
    calculation.compute(C, formula("a / b"))
    calculation.settle()
    assert to_plain(calculation.number(C)) == "1.2345"
    worked = value(calculation.substituted(formula("a / b")), {})
    assert abs(worked - Fraction("1.2345")) <= Fraction("0.00005")
