"""Expressions on a whole table, which may be too long for one Scope."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import pyarrow.compute as pc

from povspec import limits
from povspec.arrays import Flags, Floats
from povspec.disk.array import collected
from povspec.files.column import Column, Origin
from povspec.files.frame import Ledger
from povspec.files.stacking import concatenate, recast
from povspec.language.tree import Call, Tree
from povspec.language.words import is_numeral
from povspec.tables.evaluation import Scope
from povspec.tables.slabs import Slabs


@dataclass(frozen=True, eq=False)
class Digest:
    """A column that has every different cell, and knows how many households give each."""

    column: Column
    spread: Callable[[Any], Any]  # from a value for each of its rows to one for each household


class Whole:
    """`across` gives the value, or each household's, of a function that looks across rows."""

    def __init__(
        self,
        slabs: Slabs,
        derive: Mapping[str, Tree],
        dress: Callable[[Column], Column] = lambda column: column,
        across: Callable[[Call], Floats | None] = lambda _: None,
    ) -> None:
        self.slabs, self.origin, self.derive = slabs, slabs.origin, derive
        self.dress, self._across = dress, cache(across)
        self._ledgers = [Counter[str]() for _ in slabs.frames]
        self._digests = cache(self._digest)
        self._only: Scope | None = None

    def __len__(self) -> int:
        return len(self.origin.rows)

    @property
    def ledger(self) -> Ledger:
        return sum(self._ledgers, Counter())

    def scopes(self) -> Iterator[tuple[slice, Scope]]:
        """Each slab's rows and scope. Only a lone slab keeps the columns that it has worked out."""
        for (rows, frame), ledger in zip(self.slabs, self._ledgers, strict=True):
            scope = self._only or Scope(frame, self.derive, strict=True, dress=self.dress)
            scope.ledger, scope.special = ledger, self._special(rows, Scope(frame))
            if len(self._ledgers) == 1:
                self._only = scope
            else:
                scope.whole = lambda tree, thinned: self.digest(tree, thinned).column
            yield rows, scope

    def _special(self, rows: slice, blank: Scope) -> Callable[[Call], Column | None]:
        def special(call: Call) -> Column | None:
            values = self._across(call)
            if values is None:
                return None
            return blank.constant(values[rows] if values.ndim else values)

        return special

    def gather(self, work: Callable[[Scope], Any]) -> Any:
        return collected(work(scope) for _, scope in self.scopes())

    def numbers(self, tree: Tree) -> Floats:
        return self.gather(lambda scope: scope.numbers(tree))

    def digest(self, tree: Tree, thinned: bool = False) -> Digest:
        """`thinned`, it keeps only enough different numbers to tell what kind they are."""
        return self._digests(tree, thinned)

    def _digest(self, tree: Tree, thinned: bool) -> Digest:
        columns = (scope.evaluate(tree) for _, scope in self.scopes())
        if len(self._ledgers) == 1:
            return Digest(next(columns), lambda values: values)
        different = partial(_different_cells, thinned=thinned)
        merged = reduce(lambda *pair: different(_joined(*pair)), map(different, columns))

        def spread(values: Any) -> Any:
            def slab(scope: Scope) -> Any:
                entries = scope.evaluate(tree).entries
                cells = recast(entries.cells, merged.cells.type, merged.marks)
                at = pc.index_in(cells.fill_null("") if merged.is_text else cells, merged.cells)
                return np.append(values, values.dtype.type(0))[at.fill_null(-1)][entries.index]

            return self.gather(slab)

        origin = _Spread(self.origin.files, np.arange(len(merged)), self.origin, spread)
        return Digest(replace(merged, origin=origin), spread)


@dataclass(frozen=True, eq=False)
class _Spread(Origin):
    """Cites the households behind a digest's rows."""

    households: Origin
    spread: Callable[[Flags], Flags]

    def cite(self, flagged: Flags) -> str:
        return self.households.cite(self.spread(flagged))


def _joined(*parts: Column) -> Column:
    column = concatenate(parts, parts[0].origin)
    cells = column.cells.cast(getattr(column.cells.type, "value_type", column.cells.type))
    return replace(column, cells=cells, times=np.concatenate([own.times for own in parts]))


def _different_cells(column: Column, thinned: bool) -> Column:
    entries = column.entries
    times, enough = entries.counts.copy(), 10 * limits.ANSWERS
    if thinned and len(times) > enough:
        labelled = np.isin(entries.values, [float(c) for c in column.labels if is_numeral(c)])
        plain = np.flatnonzero(
            np.isfinite(entries.values) & ~column.declared_blank & ~labelled & (times > 0)
        )
        if len(rest := plain[enough:]):
            # The least and the least whole settle whether it is a count.
            values = entries.values[rest]
            least, broken = rest[np.argmin(values)], rest[np.argmax(values % 1)]
            stood_for, times[rest] = times[rest].sum(), 0
            times[least] += stood_for - 1
            times[broken] += 1
    kept = np.flatnonzero(times)
    return replace(column, cells=entries.cells.take(kept), times=times[kept], whole=None)
