"""Totals for each distinct value of a column that is too long to sort in memory."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.tables.database import Database

STEPS = 50_000


def merged_totals(
    database: Database, parts: Iterable[tuple[NDArray[Any], ...]], thinned: bool = True
) -> tuple[NDArray[Any], ...]:
    """As `totals_by_value` on all the rows, from its result for each part.

    The first amount must be the weight. `thinned`, values are lumped with the next one that is
    kept. Those kept lie on either side of each 50,000th of the weight, so a quintile, a percentile
    or a quota's cut is still exact.
    """
    name, fields = database.new_name(), list[str]()
    for values, *totals in parts:
        fields = [f"t{number}" for number in range(len(totals))]
        database.append(name, {"value": values, **dict(zip(fields, totals, strict=True))})
    (weight,) = database.row(f"SELECT sum(t1) FROM {name}")
    sums = ", ".join(f"CAST(sum({field}) AS DOUBLE) AS {field}" for field in fields)
    kept, reached = [], np.zeros((len(fields), 1))
    for batch in database.batches(
        f"SELECT value, {sums} FROM {name} GROUP BY value ORDER BY value"
    ):
        cumulative = reached + np.cumsum([batch[field].to_numpy() for field in fields], axis=1)
        step = np.floor(np.append(reached[1], cumulative[1]) / weight * STEPS)
        crosses = (np.diff(step) > 0) | (not thinned)
        is_kept = crosses | np.roll(crosses, 1) | np.roll(crosses, -1)
        is_kept[[0, -1]] = True
        kept.append(np.vstack([batch["value"].to_numpy(), cumulative])[:, is_kept])
        reached = cumulative[:, -1:]
    database.drop(name)
    values, *running = np.hstack(kept)
    rows, *amounts = np.diff(running, prepend=0)
    return values, rows.round().astype(np.intp), *amounts
