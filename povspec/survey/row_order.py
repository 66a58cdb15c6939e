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
from povspec.disk.array import collected, each, full, lookup
from povspec.disk.sorting import Order, tallied
from povspec.errors import PovspecError
from povspec.files.column import Column, index_type
from povspec.files.frame import Source
from povspec.files.reading import read_parts
from povspec.survey.sampling import Sampling
from povspec.tables import keys
from povspec.tables.slabs import Slabs
from povspec.tables.whole import Whole

_CELLS_A_READ, _FEWEST_COLUMNS_A_READ = 2_000_000, 8


def row_order(sampling: Sampling, source: Source, slabs: Slabs) -> Order:
    """From the table's rows to the survey's. `slabs` has the columns that are already read."""
    if sampling.id is not None:
        return Order(*([] if sampling.cluster is None else [sampling.cluster]), sampling.id)
    rows = len(slabs.origin.rows)
    key = full(rows, 0, np.int64) if sampling.cluster is None else sampling.cluster
    possible_keys = int(key.max()) + 1
    for table, name in _readable_columns(source, slabs):
        rank, different_cells = _ranks(table, name)
        if possible_keys * different_cells >= 2**63:
            key, possible_keys = keys.dense(key), rows
        key = each(_refined, key, different_cells, rank)
        possible_keys *= different_cells
        if possible_keys >= rows and len(tallied(key)[0]) == rows:
            break
    # Rows that still tie are alike in every column. Keys sort quickest spread over all 64 bits.
    return Order(key.astype(np.uint64) * np.uint64((2**64 - 1) // possible_keys))


def _refined(key: Ints, different_cells: int, rank: Ints) -> Ints:
    """A key that sorts by `key`, then by `rank`."""
    return key * different_cells + rank


def _readable_columns(source: Source, slabs: Slabs) -> Iterator[tuple[Slabs, str]]:
    """Each column from left to right, with a table that holds it."""
    names, in_use = source.names.all, set(slabs.frames[0].columns)
    width = max(_CELLS_A_READ // len(slabs.origin.rows), _FEWEST_COLUMNS_A_READ)
    tables: dict[str, Slabs | None] = dict.fromkeys(in_use, slabs)
    for position, name in enumerate(names):
        if name not in tables:
            unread = [later for later in dict.fromkeys(names[position:]) if later not in in_use]
            tables = dict.fromkeys(in_use, slabs) | _read(source, unread[:width])
        table = tables[name]
        if table is not None:
            yield table, name


def _read(source: Source, names: Sequence[str]) -> dict[str, Slabs | None]:
    """The table that holds each column. One that cannot be read has none, and is no fault."""
    try:
        return dict.fromkeys(names, Slabs.of(read_parts(source, names)))
    except (PovspecError, pa.ArrowException):
        if len(names) == 1:
            return {names[0]: None}
        half = len(names) // 2
        return _read(source, names[:half]) | _read(source, names[half:])


def _ranks(table: Slabs, name: str) -> tuple[Ints, int]:
    """Each row's rank among the column's different cells, and how many of those there are."""

    def by_slab() -> Iterator[tuple[Floats, Ints]]:
        earlier = 0
        for _, scope in Whole(table, {}).scopes():
            column = scope.column(name)
            values = _sort_values(column)
            entries = np.arange(earlier, earlier + len(values), dtype=np.int32)
            yield values, entries.take(column.entries.index)
            earlier += len(values)

    values, entry_of_row = collected(by_slab())
    different = tallied(values)[0]
    rank_of_entry = np.searchsorted(different, values).astype(index_type(len(different)))
    return lookup(rank_of_entry, entry_of_row), len(different)


def _sort_values(column: Column) -> Floats:
    """A number for each entry, the same in any file format: blanks, then numbers, then text."""
    values = (column.entry_numbers() if column.yes_or_no else column.entries.values).copy()
    is_text = ~(np.abs(values) < 2**53) & ~column.blank  # or more digits than a double holds
    if is_text.any():
        from pandas.util import hash_array

        texts = keys.spelled(column, exact=False).filter(is_text).to_numpy(zero_copy_only=False)
        values[is_text] = 2.0**53 + hash_array(texts, categorize=False)
    return np.where(column.blank, -np.inf, values)
