"""Whatever is done to a column on disk gives what NumPy gives in memory."""

import gc

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from povspec import PovspecError
from povspec.disk import scratch
from povspec.disk.array import DiskArray, arange, collected, each, full, lookup, total
from povspec.disk.sorting import Order, tallied

RNG = np.random.default_rng(1)
X, W = RNG.normal(size=1000).round(1), RNG.random(1000)
CODES = RNG.integers(7, size=1000).astype(np.int8)
GAPS = np.where((CODES == 0) | (np.arange(1000) < 90), np.nan, X)
INDEX = RNG.integers(-1000, 1000, size=(9, 8))


def stored(values):
    column = collected(np.array_split(values, 7))
    assert isinstance(column, DiskArray)
    return column


def changed(x, w):
    own = x * 1
    own[x > 0] = w[x > 0]
    own[w > 0.9] = -1
    own += w
    return own


CHUNKED = [
    "1 - x * w / 2", "x @ w", "~np.isnan(gaps) & (codes > 2)", "np.where(x > 0, w, 3)",
    "np.nan_to_num(gaps, nan=-1).clip(min=-2).round(1)", "codes.astype(float)", "changed(x, w)",
    "x[3], x[-1]", "x[5:]", "x[:-1][400:410]", "x[7::3]", "x[::300]", "x[20:10]", "x[w > 0.5]",
    "x[w > 0.99]", "x[w > 2]", "x[INDEX]", "x[codes]", "lookup(W[:7], codes)", "lookup(x, INDEX)",
    "x.sum(), x.min(), x.max(), x.max(initial=9), w.mean(), np.ptp(x), np.average(x, weights=w)",
    "codes.sum(), (x > 3).any(), (x > -2).all(), np.count_nonzero(codes)",
    "np.nansum(gaps), np.nanmin(gaps), np.nanmax(gaps)", "np.argmax(codes), np.argmin(codes)",
    "np.bincount(codes)", "np.bincount(codes, w, 12)", "np.cumsum(w)", "np.cumsum(codes > 3)",
    "np.diff(x)", "np.concatenate([[0], codes, x])", "np.append(x, 4)", "np.flatnonzero(codes)",
    "np.unique(codes)", "np.searchsorted([-1, 0, 1], x)", "np.searchsorted(np.cumsum(w), 77.7)",
    "np.searchsorted(np.cumsum(codes // 6), codes * 20)",
    "np.searchsorted(np.cumsum(codes // 6), INDEX // 5, 'right')",
    "np.interp(np.arange(-2, 170, 0.5), np.cumsum(codes // 6), w)",
    "np.interp(31.4, np.cumsum(w), x)", "each(lambda a, b: {'d': a - b['w']}, x, {'w': w})['d']",
    "total(lambda a: np.array([a.sum(), len(a)]), x)", "list(codes)",
    "np.average(x > 0, weights=codes)",
]  # fmt: skip
WHOLE = ["np.median(x)", "x[:, None] * [1, 2]", "x[::-1]", "x.std()", "np.sum(x, axis=0)", "x[[3]]"]


@pytest.mark.parametrize("expression", CHUNKED + WHOLE)
def test_numpy_gives_the_same_on_disk(expression, small_memory):
    columns = {"x": X, "w": W, "codes": CODES, "gaps": GAPS}
    names = globals() | {own.__name__: own for own in (each, lookup, total)}
    expected = eval(expression, names | columns)
    with small_memory(whole=expression in WHOLE):
        found = eval(expression, names | {n: stored(own) for n, own in columns.items()})
    assert np.asarray(found).dtype == np.asarray(expected).dtype
    np.testing.assert_allclose(np.asarray(found), expected, rtol=1e-12)


def test_what_numpy_refuses_is_refused(small_memory):
    with small_memory(whole=True):
        x = stored(X)
        for key in (1000, np.array([1000]), np.array([-1001]), x[1:] > 0):
            with pytest.raises(IndexError):
                x[key]
        for slip in (lambda: x + x[1:], lambda: np.bincount(stored(CODES), x[1:]), lambda: bool(x)):
            with pytest.raises(ValueError, match=r"broadcast|length|ambiguous"):
                slip()
        with pytest.raises(ValueError, match="differ in number"):
            x[x > 0] = x


@pytest.mark.parametrize(
    "change",
    [
        "x.sort()", "np.nan_to_num(x, copy=False)", "np.putmask(x, x > 0, 0)", "x[:5].fill(0)",
        "np.clip(x, 0, 1, out=x)", "np.clip(x, 0, 1, x)", "x[:, None].fill(0)",
    ],
)  # fmt: skip
def test_a_change_that_would_be_lost_is_refused(change, small_memory):
    with small_memory(whole=True), pytest.raises(ValueError, match="read-only"):
        eval(change, {"np": np, "x": stored(X)})


def test_constant_columns(small_memory):
    with small_memory():
        assert (full(1000, 2) @ arange(1000), full(3, 2).tolist()) == (999_000, [2, 2, 2])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 2000), st.sampled_from([1, 2, 30, 10**6]), st.booleans())
def test_sorts_are_exact_however_many_tie(small_memory, rows, kinds, ascending):
    rng = np.random.default_rng(rows)
    table = pd.DataFrame({"a": rng.integers(kinds, size=rows), "b": rng.integers(3, size=rows) / 2})
    table = table.sort_values("a", ignore_index=True) if ascending else table
    with small_memory():
        a, b = (collected([table[name].to_numpy()]) for name in "ab")
        at, tally = Order(a, b).of(arange(rows)), tallied(a, b)
    assert sorted(at) == list(range(rows))
    assert np.array_equal(table.iloc[list(at)], table.sort_values(["a", "b"]))
    expected = table.groupby("a")["b"].agg(["size", "sum"]).reset_index()
    assert np.array_equal(np.column_stack(tally), expected)


def test_hashes_that_differ_only_in_their_last_bits_are_still_sorted():
    hashes = (RNG.integers(3, size=500) << 40 | RNG.integers(9, size=500)).astype(np.uint64)
    assert np.array_equal(Order(hashes).of(hashes), np.sort(hashes))


def test_pages_are_used_again_and_the_file_goes_with_its_last_column(small_memory):
    gc.collect()
    with small_memory():
        x = stored(X)
        (file,) = scratch._open
        before, handle = file.pages, file.handle
        for _ in range(20):
            x = x + 1
        assert file.pages <= 2 * before
        np.testing.assert_allclose(x[:50], X[:50] + 20)
        del x, file
        assert handle.closed


def test_a_full_disk_is_named(small_memory, monkeypatch):
    def no_room(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(scratch.Tape, "_seeking", no_room)
    with small_memory(), pytest.raises(PovspecError, match=r"No space left.*set TMPDIR"):
        stored(X)
