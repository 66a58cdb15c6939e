"""Each cluster's totals of some scores, in a census whose clusters may lie in several parts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.survey.census import Hashes
from povspec.survey.survey import Survey
from povspec.tables.database import Database

COLUMNS_A_TABLE = 32  # summing about 100 at once takes DuckDB past its memory limit


class ClusterTotals(NamedTuple):
    """A row for each cluster, which its stratum and its draw identify."""

    stratum: Ints
    draws: Hashes
    totals: Floats


def totals_in_part(part: Survey, scores: Floats) -> ClusterTotals:
    """The totals over just those households of each cluster that are in this part."""
    assert part.draws is not None
    draws, first, cluster = np.unique(part.draws, return_index=True, return_inverse=True)
    columns = scores.reshape(len(scores), -1).T
    totals = np.column_stack([np.bincount(cluster, column) for column in columns])
    stratum = part.design.stratum[part.design.cluster[first]]
    return ClusterTotals(stratum, draws, np.asarray(totals, float))


def whole_clusters(
    database: Database, parts: Iterable[ClusterTotals], batch_rows: int
) -> Iterator[tuple[Ints, Floats]]:
    """Batches of clusters' strata and totals, each added up over the parts that it lies in."""
    tables: dict[int, str] = defaultdict(database.new_name)  # by their first column
    for stratum, draws, totals in parts:
        for first in range(0, totals.shape[1], COLUMNS_A_TABLE):
            columns = np.ascontiguousarray(totals[:, first : first + COLUMNS_A_TABLE].T)
            fields = {f"z{number}": column for number, column in enumerate(columns)}
            database.append(tables[first], {"stratum": stratum, "draw": draws, **fields})
    # Every table is sorted alike, so that their batches hold the same clusters.
    queries = [
        f"SELECT stratum, sum(COLUMNS('^z')) FROM {table} "
        "GROUP BY stratum, draw ORDER BY stratum, draw"
        for table in tables.values()
    ]
    for batches in zip(*(database.batches(query, batch_rows) for query in queries), strict=True):
        sums = [column.to_numpy() for batch in batches for column in batch.columns[1:]]
        yield batches[0]["stratum"].to_numpy(), np.column_stack(sums)
    database.drop(*tables.values())
