"""A column on disk that NumPy takes for an array, so that each statistic is written only once.

Operators, indexing and the functions in `dispatch.py` go through it a chunk at a time, and give
a plain array wherever the result is short. Anything else loads it whole: right, but not frugal.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from povspec.disk import sizes
from povspec.disk.scratch import Tape
from povspec.disk.sizes import spans

Array = NDArray[Any]  # how callers see a column, wherever it lives
_METHODS = ("all", "any", "clip", "cumsum", "max", "mean", "min", "round", "sum")


class DiskArray(NDArrayOperatorsMixin):
    """One-dimensional. It changes only through a mask or an operator such as `+=`."""

    ndim = 1

    def __init__(self, size: int, dtype: DTypeLike, read: Callable[[int, int], Array]) -> None:
        self.size, self.shape, self.dtype, self.read = size, (size,), np.dtype(dtype), read

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        raise ValueError("the truth of a column is ambiguous: use any() or all()")

    def __repr__(self) -> str:
        return f"<{self.size:,} values of {self.dtype}, on disk>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.read(0, self.size), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        from povspec.disk.dispatch import apply_ufunc

        return apply_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        from povspec.disk.dispatch import apply_function

        return apply_function(function, inputs, options)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return lambda *inputs, **options: getattr(np, name)(self, *inputs, **options)
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.loaded(), name)

    def loaded(self) -> Array:
        """Read-only, since a change to this copy would be lost."""
        copy = np.asarray(self)
        copy.flags.writeable = False
        return copy

    def astype(self, dtype: DTypeLike) -> Array:
        return each(lambda chunk: chunk.astype(dtype), self)

    def __iter__(self) -> Iterator[Any]:
        return (value for rows in spans(self.size) for value in self[rows])

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) and (key.step or 1) > 0:
            return self._range(range(self.size)[key])
        if isinstance(key, int | np.integer):
            at = range(self.size)[key]
            return self.read(at, at + 1)[0]
        if is_mask(key, self.size):
            return collected(self[rows].compress(key[rows]) for rows in spans(self.size))
        if isinstance(key, np.ndarray | DiskArray) and key.dtype.kind == "i":
            return each(self._gather, key, step=sizes.HELD)
        return self.loaded()[key]

    def __setitem__(self, mask: Any, values: Any) -> None:
        if not is_mask(mask, self.size):
            raise IndexError("a column on disk is changed only through a mask")
        if np.ndim(values) and len(values) != mask.sum():
            raise ValueError("the mask and the values differ in number")
        changed, done = Collector(), 0
        for rows in spans(self.size):
            chunk, own = self[rows].copy(), mask[rows]
            start, done = done, done + int(own.sum())
            chunk[own] = values[start:done] if np.ndim(values) else values
            changed.add(chunk)
        self.read = changed.on_disk().read

    def _range(self, rows: range) -> Any:
        if rows.step > 1 and rows:
            parts = (rows[own] for own in spans(len(rows), max(sizes.CHUNK // rows.step, 1)))
            return collected(self.read(r[0], r[-1] + 1)[:: r.step].copy() for r in parts)
        part = self.part(slice(rows.start, rows.start + len(rows)))
        return part if len(part) > sizes.HELD else part.loaded()

    def part(self, rows: slice) -> Any:
        """These rows, left on disk however few they are."""
        start, read = rows.start, self.read
        return DiskArray(rows.stop - start, self.dtype, lambda a, b: read(start + a, start + b))

    def _gather(self, index: Array) -> Array:
        at = np.where(index < 0, index + np.intp(self.size), index).ravel()
        first, last = (at.min(), at.max()) if at.size else (0, 0)
        if first < 0 or last >= self.size:
            raise IndexError(f"an index is out of bounds for {self.size} rows")
        if last - first < sizes.HELD:
            return self.read(first, last + 1).take(at - first).reshape(index.shape)
        found = np.empty(at.size, self.dtype)
        for rows, own in self.chunks_holding(at // sizes.CHUNK):
            found[own] = self[rows][at[own] - rows.start]
        return found.reshape(index.shape)

    def chunks_holding(self, chunk: Array) -> Iterator[tuple[slice, Array]]:
        """Given a chunk's number for each request: each such chunk's rows, and its requests."""
        order = np.argsort(chunk.astype(np.min_scalar_type(chunk.max(initial=0))), kind="stable")
        requests = np.split(order, np.cumsum(np.bincount(chunk))[:-1])
        return (pair for pair in zip(spans(self.size), requests, strict=False) if len(pair[1]))


class Collector:
    """Chunks in, one column out: in memory unless it grows too long."""

    def __init__(self) -> None:
        self._held: list[Array] = []
        self._tape: Tape | None = None
        self.size = 0

    def add(self, chunk: Array) -> None:
        self._held.append(np.asarray(chunk))
        self.size += len(chunk)
        if self.size > sizes.HELD:
            self._flush()

    def _flush(self) -> Tape:
        if self._tape is None:
            self._tape, self._dtype = Tape(), np.result_type(*self._held)
        for chunk in self._held:
            plain = chunk.astype(self._dtype, order="C", casting="safe", copy=False)
            self._tape.append(plain.view(np.uint8))
        self._held.clear()
        return self._tape

    def on_disk(self) -> DiskArray:
        tape, dtype = self._flush(), self._dtype
        width = dtype.itemsize
        return DiskArray(self.size, dtype, lambda a, b: tape.read(a * width, b * width).view(dtype))

    def column(self) -> Any:
        if self._tape:
            return self.on_disk()
        return self._held[0] if len(self._held) == 1 else np.concatenate(self._held)


def collected(chunks: Iterable[Any]) -> Any:
    """Arrays joined end to end. Tuples or dictionaries of arrays are joined item by item."""
    collectors: dict[Any, Collector] = {}
    for chunk in chunks:
        kind = type(chunk) if isinstance(chunk, tuple | dict) else None
        named = chunk if kind is dict else dict(enumerate(chunk if kind else [chunk]))
        for name, values in named.items():
            collectors.setdefault(name, Collector()).add(values)
    columns = {name: collector.column() for name, collector in collectors.items()}
    return columns if kind is dict else tuple(columns.values()) if kind else columns[0]


def chunks_of(*columns: Any, step: int = 0) -> Iterator[tuple[Any, ...]]:
    """The same rows of each column, or of each in a mapping. Whatever is not one passes as it is.

    With nothing on disk, the only chunk is the whole.
    """
    if not (size := _rows_on_disk(columns)):
        yield columns
        return

    def part(own: Any, rows: slice) -> Any:
        if isinstance(own, DiskArray):
            return own.read(rows.start, rows.stop)
        if isinstance(own, Mapping):
            return {name: part(column, rows) for name, column in own.items()}
        return own[rows] if _is_column(own) else own

    for rows in spans(size, step):
        yield tuple(part(own, rows) for own in columns)


def _is_column(value: Any) -> bool:
    return isinstance(value, range) or bool(getattr(value, "ndim", False))


def _rows_on_disk(columns: Iterable[Any]) -> int:
    inside = [c for own in columns for c in (own.values() if isinstance(own, Mapping) else [own])]
    inside = [own for own in inside if _is_column(own)]
    if not any(isinstance(column, DiskArray) for column in inside):
        return 0
    if len({*map(len, inside)}) > 1:
        raise ValueError("the columns differ in length")
    return len(inside[0])


def each(work: Callable[..., Any], *columns: Any, step: int = 0) -> Any:
    """`work(*columns)`, for work that treats every row apart."""
    if not _rows_on_disk(columns):
        return work(*columns)
    return collected(work(*chunk) for chunk in chunks_of(*columns, step=step))


def total(work: Callable[..., Any], *columns: Any, step: int = 0) -> Any:
    """`work(*columns)`, for work that adds up over rows."""
    return reduce(operator.add, (work(*chunk) for chunk in chunks_of(*columns, step=step)))


def full(size: int, value: float, dtype: DTypeLike = float) -> Any:
    """As `np.full`. A long one takes no room at all."""
    column = DiskArray(size, dtype, lambda start, stop: np.full(stop - start, value, dtype))
    return column if size > sizes.HELD else np.asarray(column)


def arange(size: int) -> Any:
    return DiskArray(size, np.int32, lambda start, stop: np.arange(start, stop, dtype=np.int32))[:]


def lookup(table: Array, index: Array) -> Array:
    """`table[index]`, which a plain table would answer by loading a long index."""
    return table[index] if isinstance(table, DiskArray) else each(table.take, index)


def is_mask(key: Any, size: int) -> bool:
    return isinstance(key, np.ndarray | DiskArray) and key.dtype == bool and key.shape == (size,)
