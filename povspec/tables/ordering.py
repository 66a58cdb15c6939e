"""Totals for each distinct value of a column that is too long to sort in memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec import limits
from povspec.arrays import Flags, Floats
from povspec.sorting import totals_by_value
from povspec.tables.database import Database

STEPS = 50_000
Totals = tuple[NDArray[Any], ...]  # distinct values, their counts, their weight, and other amounts


def merged_totals(database: Database, parts: Iterable[Totals], thinned: bool = True) -> Totals:
    """As `totals_by_value` on all the rows, from its result for each part.

    The first amount must be the weight. If `thinned`, only the values on either side of each
    50,000th of the weight are kept, and the others are added to the next kept value. A quintile,
    a percentile or a quota's cut is then still exact.
    """
    weight, batches = _in_order(database, iter(parts))
    weight = weight or 1.0  # there may be no rows, or none with weight
    kept: list[Floats] = []
    reached = np.zeros((1, 1))  # the running totals before this batch
    for values, *totals in batches:
        cumulative = reached + np.cumsum(totals, axis=1)
        weight_before = reached[1] if kept else 0
        step = np.floor(np.append(weight_before, cumulative[1]) / weight * STEPS)
        crosses = np.diff(step) > 0
        has_weight = totals[1] > 0  # a quantile passes over the others
        is_kept = np.full(len(values), not thinned)
        is_kept[has_weight] |= _with_neighbours(crosses[has_weight])
        is_kept[-1:] = True  # so that no row is left out of the totals
        kept.append(np.vstack([values, cumulative])[:, is_kept])
        reached = cumulative[:, -1:]
    values, *running = np.hstack(kept)
    rows, *amounts = np.diff(running, prepend=0)
    return values, rows.round().astype(np.intp), *amounts


def _in_order(database: Database, parts: Iterator[Totals]) -> tuple[float, Iterable[Totals]]:
    """The total weight, and the parts' totals merged by value, in ascending batches."""
    held = []
    for part in parts:
        held.append(part)
        if sum(len(values) for values, *_ in held) > 2 * limits.SURVEY_ROWS:
            held = [_merged(held)]  # scores from a few listed answers mostly repeat
            distinct_values, *_ = held[0]
            if len(distinct_values) > 1.5 * limits.SURVEY_ROWS:
                return _sorted_by_duckdb(database, chain(held, parts))
    merged = _merged(held)
    return merged[2].sum(), [merged]


def _merged(parts: list[Totals]) -> Totals:
    values, _, *totals = totals_by_value(*map(np.concatenate, zip(*parts, strict=True)))
    return values, *totals


def _sorted_by_duckdb(
    database: Database, parts: Iterable[Totals]
) -> tuple[float, Iterable[Totals]]:
    name = database.new_name()
    fields: list[str] = []
    for values, *totals in parts:
        fields = [f"t{number}" for number in range(len(totals))]
        database.append(name, {"value": values, **dict(zip(fields, totals, strict=True))})
    (weight,) = database.row(f"SELECT sum(t1) FROM {name}")
    sums = ", ".join(f"CAST(sum({field}) AS DOUBLE)" for field in fields)

    def batches() -> Iterator[Totals]:
        query = f"SELECT value, {sums} FROM {name} GROUP BY value ORDER BY value"
        for batch in database.batches(query):
            yield tuple(column.to_numpy() for column in batch.columns)
        database.drop(name)

    return weight, batches()


def _with_neighbours(flags: Flags) -> Flags:
    """These flags, and the one on either side of each. The ends adjoin other batches, so count."""
    widened = flags | np.roll(flags, 1) | np.roll(flags, -1)
    widened[:1] = widened[-1:] = True
    return widened
