"""The order of a survey's rows, on which folds, replicates and samples are drawn.

It must not follow the order of the file's rows, nor the columns that a spec happens to use. So
rows go by cluster, and then by id. Without an id, they go as a dictionary would put them: by the
file's first column, then its second, until every row is told apart. Later columns cannot change
that order, and are not read.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from povspec.arrays import Floats, Ints
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.files.frame import Source
from povspec.sorting import dense_ranks
from povspec.survey.design import Design
from povspec.survey.sampling import Sampling
from povspec.tables.identifiers import folded_entries
from povspec.tables.table import Table

_CELLS_A_READ, _FEWEST_COLUMNS_A_READ = 2_000_000, 8


def order_and_design(sampling: Sampling, source: Source, table: Table) -> tuple[Ints, Design]:
    """The table's row numbers in the survey's order, and the design of the rows in that order."""
    stratum = sampling.strata.ranks() if sampling.strata else np.zeros(table.rows, np.intp)
    cluster: Ints = np.zeros(table.rows, np.intp)
    if sampling.cluster:
        cluster = _refined(stratum, sampling.cluster.ranks())
    if sampling.id:
        key = _refined(cluster, sampling.id.ranks())
    else:
        key = cluster
        for column in _readable_columns(source, table):
            key = _refined(key, dense_ranks(_sort_values(column))[column.entries.index])
            if key.max() + 1 == table.rows:
                break
    order = np.argsort(key, kind="stable")  # rows that still tie are alike in every column
    cluster = cluster[order] if sampling.cluster else np.arange(table.rows)
    return order, Design.of(stratum[order], cluster)


def _refined(key: Ints, rank: Ints) -> Ints:
    """Ranks that sort by `key`, then by `rank`."""
    return dense_ranks(key * (rank.max() + 1) + rank)


def _readable_columns(source: Source, table: Table) -> Iterator[Column]:
    """The file's columns from left to right. One that cannot be read is passed over."""
    names = list(dict.fromkeys(source.names.all))
    width = max(_CELLS_A_READ // table.rows, _FEWEST_COLUMNS_A_READ)
    tables: dict[str, Table | None] = dict.fromkeys(table.columns, table)
    for position, name in enumerate(names):
        if name not in tables:
            unread = [later for later in names[position:] if later not in tables]
            tables |= _read(source, unread[:width], table)
        holder = tables[name]
        if holder is not None:
            yield holder.frame([name]).columns[name]


def _read(source: Source, names: Sequence[str], beside: Table) -> dict[str, Table | None]:
    """The table that holds each column, or None if it cannot be read."""
    try:
        return dict.fromkeys(names, Table.read(beside.database, source, names))
    except (PovspecError, pa.ArrowException):
        if len(names) == 1:
            return {names[0]: None}
        half = len(names) // 2
        return _read(source, names[:half], beside) | _read(source, names[half:], beside)


def _sort_values(column: Column) -> Floats:
    """A number for each entry, the same in any file format: blanks, then numbers, then text."""
    values = (column.entry_numbers() if column.yes_or_no else column.entries.values).copy()
    is_text = ~(np.abs(values) < 2**53) & ~column.blank  # or more digits than a double holds
    if is_text.any():
        from pandas.util import hash_array

        texts = folded_entries(column).filter(is_text).to_numpy(zero_copy_only=False)
        values[is_text] = 2.0**53 + hash_array(texts, categorize=False)
    return np.where(column.blank, -np.inf, values)
