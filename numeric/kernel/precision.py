"""The ladder of precisions: floats, sums in exact slices, and Decimals throughout."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Context, Decimal, localcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from numeric.kernel.double import Array
from numeric.kernel.moments import Moments, fast_moments, float_block
from numeric.kernel.products import gram
from numeric.kernel.slices import (
    FULL_DIGITS,
    decimal_block,
    decimal_gram,
    decimal_moments,
    double_block,
    sliced_gram,
    sliced_moments,
)


class Precision(NamedTuple):
    """moments   takes the sums, as floats or as Decimals
    block     gives some rows of the shifted columns, times √weight; zero in a row that is dropped
    products  of each pair of such a block's columns
    gain      the sums are at least so many times more accurate than in floats
    noise     the share of a sum that cannot be told from zero
    digits    of the Decimals
    """

    moments: Callable[..., Moments]
    block: Callable[..., Any]
    products: Callable[[Any], Array]
    gain: float
    slices: int = 0
    noise: Decimal = Decimal("1e-49")
    digits: int = 76


def _in_slices(count: int) -> Precision:
    moments, products = partial(sliced_moments, slices=count), partial(sliced_gram, slices=count)
    return Precision(moments, double_block, products, 2.0 ** (16 * count - 16), count)


FLOATS = Precision(fast_moments, float_block, gram, 1)
SHORT_STRIPS = FLOATS._replace(
    moments=partial(fast_moments, strip=32), products=partial(gram, strip=32)
)
"""Floats still, but with less room for the errors of repeated values to pile up."""
SLICED = [_in_slices(count) for count in (2, 3, 7)]
FULL = Precision(
    decimal_moments, decimal_block, decimal_gram, 1e150, 0, Decimal("1e-1400"), FULL_DIGITS
)


@contextmanager
def quietly(digits: int = FLOATS.digits) -> Iterator[None]:
    """Infinity and NaN are looked for in the results, so no operation need raise or warn."""
    with np.errstate(all="ignore"), localcontext(Context(prec=digits, traps=[])):
        yield
