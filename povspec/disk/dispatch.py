"""What NumPy's functions do with a column on disk (NEP 13 and NEP 18)."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from povspec.disk import sizes
from povspec.disk.array import Array, DiskArray, chunks_of, collected, each, total
from povspec.disk.sizes import spans


def apply_ufunc(ufunc: Any, method: str, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    if isinstance(target := options.get("out", [None])[0], DiskArray):  # as in `a += b`
        if method != "__call__" or len(options) > 1 or not _aligned([target, *inputs]):
            return NotImplemented
        target.read = each(lambda own, *rest: ufunc(*rest, out=own), target, *inputs).read
        return target
    if method == "__call__" and not options and _aligned(inputs):
        if ufunc is np.matmul:
            return total(np.matmul, *inputs)
        if ufunc.signature is None:
            return each(ufunc, *inputs)
    return _on_the_whole(getattr(ufunc, method), inputs, options)


def apply_function(function: Any, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    if chunked := _CHUNKED.get(function):
        try:
            _signature(chunked).bind(*inputs, **options)
        except TypeError:
            pass  # it has an option that ours lacks
        else:
            if (result := chunked(*inputs, **options)) is not NotImplemented:
                return result
    return _on_the_whole(function, inputs, options)


_signature = cache(inspect.signature)


def _on_the_whole(function: Any, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    def loaded(given: Any) -> Any:
        if isinstance(given, list | tuple):
            return type(given)(map(loaded, given))
        return given.loaded() if isinstance(given, DiskArray) else given

    return function(*map(loaded, inputs), **{name: loaded(own) for name, own in options.items()})


def _aligned(inputs: Sequence[Any]) -> bool:
    """Whether all are single values, or columns of one length."""
    if any(isinstance(own, list | tuple) for own in inputs):
        return False
    return len({getattr(own, "shape", ()) for own in inputs} - {()}) == 1


def _rowwise(function: Any, *inputs: Any) -> Any:
    return each(function, *inputs) if _aligned(inputs) else NotImplemented


def _reduced(function: Any, merge: Any, a: DiskArray) -> Any:
    return merge([function(chunk) for (chunk,) in chunks_of(a)])


def _max(a: DiskArray, *, initial: float | None = None) -> Any:
    largest = _reduced(np.max, np.max, a)
    return largest if initial is None else np.maximum(largest, initial)


def _position(function: Any, a: DiskArray) -> Any:
    best = [(rows.start + (at := function(c := a[rows])), c[at]) for rows in spans(len(a))]
    return best[function([value for _, value in best])][0]


def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    counts = np.zeros(minlength, np.intp if weights is None else float)
    for codes, amounts in chunks_of(x, weights, step=min(max(minlength, sizes.CHUNK), sizes.RUN)):
        own = np.bincount(codes, amounts, len(counts))
        own[: len(counts)] += counts
        counts = own
    return counts


def _cumsum(a: DiskArray, *, dtype: Any = None) -> Array:
    def running() -> Iterator[Array]:
        reached = 0
        for (chunk,) in chunks_of(a):
            yield (sums := np.cumsum(chunk, dtype=dtype) + reached)
            reached = sums[-1]

    return collected(running())


def _concatenate(arrays: Sequence[Any]) -> Array:
    arrays = [own if isinstance(own, DiskArray) else np.ravel(own) for own in arrays]
    dtype = np.result_type(*(own.dtype for own in arrays))
    return collected(chunk.astype(dtype) for own in arrays for (chunk,) in chunks_of(own))


def _searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    if not isinstance(a, DiskArray):
        return each(partial(np.searchsorted, a, side=side), v)
    heads = np.array([a[rows.start] for rows in spans(len(a))])

    def places(sought: Array) -> Array:
        flat, found = np.ravel(sought), np.empty(np.size(sought), np.intp)
        for rows, own in a.chunks_holding(np.searchsorted(heads[1:], flat, side)):
            found[own] = rows.start + np.searchsorted(a[rows], flat[own], side)
        return found.reshape(np.shape(sought))[()]

    return each(places, v, step=sizes.HELD)


def _interp(x: Any, xp: Any, fp: Any) -> Any:
    if isinstance(x, DiskArray):
        return NotImplemented
    above = np.ravel(np.searchsorted(xp, x, "right"))
    around = np.union1d(above - 1, above).clip(0, len(xp) - 1)
    return np.interp(x, xp[around], fp[around])


def _average(a: Any, *, weights: Any) -> Any:
    return (a @ weights.astype(float)) / weights.sum() if _aligned([a, weights]) else NotImplemented


_CHUNKED: dict[Any, Callable[..., Any]] = {
    np.clip: lambda a, min=None, max=None: _rowwise(np.clip, a, min, max),
    np.round: lambda a, decimals=0: _rowwise(np.round, a, decimals),
    np.nan_to_num: lambda x, *, nan=0.0: _rowwise(lambda a, b: np.nan_to_num(a, nan=b), x, nan),
    **{f: partial(_reduced, f, np.sum) for f in (np.sum, np.nansum, np.count_nonzero)},
    **{f: partial(_reduced, f, f) for f in (np.min, np.any, np.all)},
    **{f: partial(_position, f) for f in (np.argmin, np.argmax)},
    np.where: lambda test, yes, no: _rowwise(np.where, test, yes, no),
    np.max: _max,
    np.nanmin: partial(_reduced, np.fmin.reduce, np.fmin.reduce),
    np.nanmax: partial(_reduced, np.fmax.reduce, np.fmax.reduce),
    np.ptp: lambda a: np.ptp(_reduced(lambda chunk: (chunk.min(), chunk.max()), np.array, a)),
    np.mean: lambda a: a.sum() / len(a),
    np.average: _average,
    np.ndim: lambda a: 1,
    np.bincount: _bincount,
    np.cumsum: _cumsum,
    np.diff: lambda a: a[1:] - a[:-1],
    np.concatenate: _concatenate,
    np.append: lambda a, b: _concatenate([a, b]),
    np.flatnonzero: lambda a: collected(np.flatnonzero(a[r]) + r.start for r in spans(len(a))),
    np.unique: lambda a: np.unique(_reduced(np.unique, np.concatenate, a)),
    np.searchsorted: _searchsorted,
    np.interp: _interp,
}
