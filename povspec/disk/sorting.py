"""Exact sorts in bounded memory: runs are sorted apart, then merged a range of values at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from povspec.disk import sizes
from povspec.disk.array import Array, chunks_of, collected
from povspec.disk.sizes import spans

_SAMPLES = 64  # for each range, from each run
_SIDES: tuple[Any, Any] = ("left", "right")


def changes(ordered: Array) -> Array:
    """Whether each value is the first of its kind."""
    return np.append(np.ones(min(len(ordered), 1), bool), ordered[1:] != ordered[:-1])


def tallied(values: Array, *amounts: Array) -> tuple[Array, ...]:
    """The different values in order, how many rows hold each, and each amount's total on them."""
    step, edges = sizes.RUN // max(len(amounts), 1), [0]

    def runs() -> Iterator[tuple[Array, ...]]:
        for run in chunks_of(values, *amounts, step=step):
            yield (found := _tallied(*run))
            edges.append(edges[-1] + len(found[0]))

    columns = collected(runs())
    if len(edges) == 2:
        return columns
    ranges = _Ranges(columns[:1], edges, step, part_ties=False)
    merged = (_tallied(*own) for own in zip(*map(ranges.of, columns), strict=True))
    return collected((distinct, *totals) for distinct, _, *totals in merged)


def _tallied(values: Array, *amounts: Array) -> tuple[Array, ...]:
    if len(values) and not any(map(np.ptp, amounts)):  # as in a census, and far quicker
        values = np.sort(values)
    else:
        order = np.argsort(values)
        values, amounts = values[order], tuple(own[order] for own in amounts)
    starts = np.flatnonzero(changes(values))
    totals = (np.add.reduceat(own, starts) for own in amounts)
    return values[starts], np.diff(starts, append=len(values)), *totals


class Order:
    """Rows by the first key, then the next. Those that tie on all keys are in no fixed order."""

    def __init__(self, *keys: Array) -> None:
        step = sizes.RUN // len(keys)
        self._runs = list(spans(len(keys[0]), step if len(keys[0]) > sizes.HELD else sizes.HELD))
        self._in_runs = collected(_argsort([key[rows] for key in keys]) for rows in self._runs)
        if len(self._runs) == 1:
            self._in_runs = np.asarray(self._in_runs, np.intp)  # as `take` wants it
        else:
            ordered = [self._by_run(key) for key in keys]
            edges = [0, *(rows.stop for rows in self._runs)]
            self._ranges = _Ranges(ordered, edges, step, part_ties=True)
            self._in_ranges = collected(
                map(_argsort, zip(*map(self._ranges.of, ordered), strict=True))
            )

    def of(self, column: Array) -> Array:
        """The column in this order."""
        if all((chunk == column[0]).all() for (chunk,) in chunks_of(column)):
            return column
        if len(self._runs) == 1:
            return self._by_run(column)
        pairs = zip(self._ranges.of(self._by_run(column)), self._ranges.spans, strict=True)
        return collected(values.take(self._in_ranges[rows]) for values, rows in pairs)

    def _by_run(self, column: Array) -> Array:
        return collected(np.asarray(column[rows]).take(self._in_runs[rows]) for rows in self._runs)


def _argsort(keys: Sequence[Array]) -> Array:
    first = np.asarray(keys[0])
    if len(keys) > 1 or first.dtype != np.uint64:
        return (np.lexsort(keys[::-1]) if len(keys) > 1 else np.argsort(first)).astype(np.int32)
    # Hashes with their places in the last bits sort far quicker, and then need hardly any mending.
    last = np.uint64(2 ** len(first).bit_length() - 1)
    order = (np.sort(first & ~last | np.arange(len(first), dtype=np.uint64)) & last).astype(
        np.int32
    )
    return order.take(np.argsort(first.take(order), kind="stable"))


class _Ranges:
    """Ranges of keys with about `size` rows each, and the rows that each has in each sorted run."""

    def __init__(self, keys: Sequence[Array], edges: list[int], size: int, part_ties: bool) -> None:
        rows = edges[-1]
        count = -(-rows // size)
        sample = np.unique(np.linspace(0, rows - 1, _SAMPLES * count * len(edges)).astype(int))
        sample = sample[np.lexsort([key[sample] for key in reversed(keys)])]
        marks = sample[np.arange(1, count) * len(sample) // count]
        bounds = [key[marks] for key in keys]
        self._cuts = []
        for start, stop in pairwise(edges):
            low, high = np.full(len(marks), start), np.full(len(marks), stop)
            for key, bound in zip(keys, bounds, strict=True):
                run = np.asarray(key[start:stop])
                for at, value in enumerate(bound):
                    tied, first = run[low[at] - start : high[at] - start], low[at]
                    low[at], high[at] = (first + tied.searchsorted(value, s) for s in _SIDES)
            # Parted by their place, a heap of ties is spread over the ranges.
            self._cuts.append([start, *(marks.clip(low, high) if part_ties else low), stop])
        ends = np.sum(self._cuts, axis=0) - sum(edges[:-1])
        self.spans = [slice(*pair) for pair in pairwise(ends.tolist())]

    def of(self, column: Array) -> Iterator[Array]:
        for at in range(len(self.spans)):
            yield np.concatenate([np.asarray(column[own[at] : own[at + 1]]) for own in self._cuts])
