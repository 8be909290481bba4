"""The engine's vector routines and kernel cache, against NumPy."""

import numba
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from alauc.learn.svm import jit, kernels, lanes, solver


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(20))
def test_combine_is_a_matrix_product_that_writes_only_its_own_columns(seed, dtype):
    rng = np.random.default_rng(seed)
    m, k, width, at = rng.integers(1, 11), rng.integers(0, 20), 32 * rng.integers(1, 4), 32 * rng.integers(2)
    weights = (rng.normal(size=(m, k)) * (rng.random((m, k)) < rng.random())).astype(dtype)
    rows, affine, base = (rng.normal(size=shape).astype(dtype) for shape in [(30, width), (m, 2), width])
    rows[:, -1], base[-1] = rows[:, 3], base[3]
    slots, out = rng.integers(30, size=k), np.full((m + 1, width + 64), 7, dtype)
    lanes.combine(weights, rows, slots, affine, base, out, at, rng.integers(k + 1))
    expected = np.full(out.shape, 7.0)
    expected[:m, at : at + width] = weights @ rows[slots] + affine[:, :1] * base + affine[:, 1:]
    np.testing.assert_allclose(out, expected, atol=100 * np.finfo(dtype).eps)
    np.testing.assert_array_equal(out[:, at + 3], out[:, at + width - 1])


def test_powers_of_two_have_full_precision():
    x = np.random.default_rng(0).uniform(-55, 1, 2000)
    np.testing.assert_allclose([lanes.power(v) for v in x], 2**x, rtol=1e-15)
    x = x.astype(np.float32)
    np.testing.assert_allclose([lanes.single_power(v) for v in x], 2 ** x.astype(float), rtol=4e-7)
    assert 0 < lanes.power(-1e9) < 1e-60 and 0 < lanes.single_power(np.float32(-1e9)) < 1e-16


@pytest.mark.parametrize("seed", range(20))
def test_the_ratio_test_finds_the_first_row_to_reach_a_bound(seed):
    rng = np.random.default_rng(seed)
    n = lanes.DOUBLES * rng.integers(1, 9)
    value, rate = rng.random(n), rng.normal(size=n) * (rng.random(n) < 0.7)
    low, high = np.where(rng.random(n) < 0.3, -np.inf, 0), np.where(rng.random(n) < 0.3, np.inf, 1)
    with np.errstate(divide="ignore"):
        steps = np.where(rate == 0, np.inf, (np.where(rate > 0, high, low) - value) / rate)
    assert solver._first_to_block(value, low, high, rate, 1.0, 1e-10, n) == steps.argmin()
    assert solver._first_to_block(value, low, high, 0 * rate, 1.0, 1e-10, n) == 0


def test_rows_start_on_a_cache_line():
    assert all(lanes.empty(h, 32, dtype).ctypes.data % 64 == 0 for h in range(1, 30) for dtype in "fd")


def test_compiled_code_goes_stale_with_the_vector_routines():
    if not isinstance(solver.add._cache, numba.core.caching.FunctionCache):
        pytest.skip("No folder is writable, so nothing is cached.")
    assert solver.add._cache._cache_file._source_stamp[1] == jit._lanes_checksum()


@pytest.mark.parametrize("kind", kernels.KERNELS)
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("capacity", [0, 12, 170])
def test_kernel_rows_are_right_whatever_the_cache_holds(kind, form, capacity, monkeypatch):
    rng = np.random.default_rng(capacity)
    X = rng.normal(size=(170, 5)) * (rng.random((170, 5)) < 0.6)
    monkeypatch.setattr(kernels, "CACHE_VALUES", capacity * len(X))
    table = kernels.KernelRows(kernels.Kernel(kind, 0.3, 2, 1.0), form(X))
    K = pairwise_kernels(X, metric=kind, filter_params=True, gamma=0.3, degree=2, coef0=1.0)
    for _ in range(30):
        rows, columns = rng.integers(170, size=rng.integers(1, 16)), kernels.pad(rng.integers(170, size=40))
        np.testing.assert_allclose(table(rows, columns), K[np.ix_(rows, columns)], atol=1e-12)
        for wanted in (columns, table.every) if capacity else (columns,):
            values, slots = table.singles(rows, wanted)
            np.testing.assert_allclose(values[slots], K[np.ix_(rows, wanted)], rtol=1e-6, atol=1e-7)


def test_a_row_outside_the_table_or_an_interruption_leaves_the_cache_sound():
    cache, rows = kernels.RowCache(40, 40, float), np.array([5, 9])

    def fill(new, out):
        out[:] = new[:, None]

    def interrupted(new, out):
        raise KeyboardInterrupt

    with pytest.raises(IndexError, match="outside the table"):
        cache.slots(np.array([5, 40]), fill)
    with pytest.raises(KeyboardInterrupt):
        cache.slots(np.array([9]), interrupted)
    cache.slots(np.array([1, 2]), fill)
    assert cache.values[cache.slots(rows, fill), 0].tolist() == [5, 9]
