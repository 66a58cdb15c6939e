"""A column's profile: its distinct cells and their counts, from which its type is inferred."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from povspec import limits
from povspec.arrays import Ints
from povspec.files.column import Column
from povspec.files.origin import Origin
from povspec.language.words import is_numeral


def profile_of(parts: Iterable[Column]) -> Column:
    """One column with a row for each distinct cell of these parts, placed at its first row.

    Of a number with very many values, it keeps enough to show their kind and their range.
    """
    distinct = [_distinct_cells(part) for part in parts]
    kind = pa.string() if any(part.is_text for part in distinct) else distinct[0].cells.type
    first_rows = np.concatenate([part.origin.rows for part in distinct])
    stacked = replace(
        distinct[0],
        cells=pa.concat_arrays([part.cells.cast(kind) for part in distinct]),
        origin=Origin(distinct[0].origin.files, first_rows),
        frequencies=np.concatenate([part.frequencies for part in distinct]),
    )
    return _distinct_cells(stacked)


def _distinct_cells(column: Column) -> Column:
    entries = column.entries
    times = _thinned(column, entries.counts)
    first_row = np.zeros(len(times), np.intp)
    first_row[entries.index[::-1]] = np.arange(len(column))[::-1]
    kept = np.flatnonzero(times)
    kept = kept[np.argsort(first_row[kept])]
    return replace(
        column,
        cells=entries.cells.take(kept),
        origin=column.origin.take(first_row[kept]),
        frequencies=times[kept],
        profile=None,
    )


def _thinned(column: Column, times: Ints) -> Ints:
    """The counts, with those of most distinct cells moved to one of their kind."""
    most = 10 * limits.ANSWERS
    if np.count_nonzero(times) <= most:
        return times
    values = column.entries.values
    times = times.copy()
    labelled = np.isin(values, [float(code) for code in column.labels if is_numeral(code)])
    is_plain = (times > 0) & ~column.declared_blank & ~labelled
    numbers = np.flatnonzero(is_plain & np.isfinite(values))
    texts = np.flatnonzero(is_plain & np.isnan(values))
    for cells in (numbers[np.argsort(values[numbers])], texts):
        if len(cells) > most:
            evenly_spaced = cells[np.linspace(0, len(cells) - 1, most).astype(int)]
            commonest = cells[np.argsort(times[cells])[-100:]]
            least_whole = cells[np.argmax(np.nan_to_num(values[cells] % 1))]
            dropped = np.setdiff1d(cells, [*evenly_spaced, *commonest, least_whole])
            times[cells[0]] += times[dropped].sum()
            times[dropped] = 0
    return times
