import numpy as np
import pytest

from numeric.kernel import products


@pytest.mark.parametrize("tuning", [products.SMALL_KERNELS, products.PLAIN_KERNELS])
@pytest.mark.parametrize("width", [2, 3, 7, 8, 20, 30])
@pytest.mark.parametrize("shape", [(5, 10), (5, 30), (3, 200), (2, 2500), (13_000,)])
def test_every_processor_takes_the_same_sums(monkeypatch, tuning, width, shape):
    monkeypatch.setattr(products, "TUNING", tuning)
    block = np.random.default_rng(1).integers(-9, 10, (width, *shape))
    block[0] = 1
    expected = np.einsum("p...r,q...r->...pq", block, block)
    for rows in (None, shape[-1]):
        assert np.array_equal(products.gram(block.astype(float), rows), expected)
