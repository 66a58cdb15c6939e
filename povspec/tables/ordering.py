"""Totals for each distinct value of a column that is too long to sort in memory."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Flags
from povspec.tables.database import Database

STEPS = 50_000


def merged_totals(
    database: Database, parts: Iterable[tuple[NDArray[Any], ...]], thinned: bool = True
) -> tuple[NDArray[Any], ...]:
    """As `totals_by_value` on all the rows, from its result for each part.

    The first amount must be the weight. If `thinned`, only the values on either side of each
    50,000th of the weight are kept, and the others are added to the next kept value. A quintile,
    a percentile or a quota's cut is then still exact.
    """
    name = database.new_name()
    fields: list[str] = []
    for values, *totals in parts:
        fields = [f"t{number}" for number in range(len(totals))]
        database.append(name, {"value": values, **dict(zip(fields, totals, strict=True))})
    (weight,) = database.row(f"SELECT sum(t1) FROM {name}")
    weight = weight or 1.0  # there may be no rows, or none with weight
    sums = ", ".join(f"CAST(sum({field}) AS DOUBLE) AS {field}" for field in fields)
    kept = []
    reached = np.zeros((len(fields), 1))  # the running totals before this batch
    for batch in database.batches(
        f"SELECT value, {sums} FROM {name} GROUP BY value ORDER BY value"
    ):
        cumulative = reached + np.cumsum([batch[field].to_numpy() for field in fields], axis=1)
        step = np.floor(np.append(reached[1], cumulative[1]) / weight * STEPS)
        crosses = np.diff(step) > 0
        has_weight = batch["t1"].to_numpy() > 0  # a quantile passes over the others
        is_kept = np.full(len(batch), not thinned)
        is_kept[has_weight] |= _with_neighbours(crosses[has_weight])
        is_kept[-1:] = True  # so that no row is left out of the totals
        kept.append(np.vstack([batch["value"].to_numpy(), cumulative])[:, is_kept])
        reached = cumulative[:, -1:]
    database.drop(name)
    values, *running = np.hstack(kept)
    rows, *amounts = np.diff(running, prepend=0)
    return values, rows.round().astype(np.intp), *amounts


def _with_neighbours(flags: Flags) -> Flags:
    """These flags, and the one on either side of each. The ends adjoin other batches, so count."""
    widened = flags | np.roll(flags, 1) | np.roll(flags, -1)
    widened[:1] = widened[-1:] = True
    return widened
