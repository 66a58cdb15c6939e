"""Ids, strata, clusters and join keys as whole numbers that do not depend on row order."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.disk import sizes
from povspec.disk.array import lookup
from povspec.disk.sorting import tallied
from povspec.files.column import Column


def ranks(columns: Sequence[Column], exact: bool = False) -> Ints:
    """One rank for each different key over the rows of these columns in turn; -1 for a blank.

    "007" and 7 are one key unless `exact`. Digits past a double's precision always count.
    """
    if not exact and all(_short_numbers(column) for column in columns):
        values = np.concatenate([column.entries.values for column in columns])
        order = np.unique(values, return_inverse=True)[1]
    else:
        keys = pa.concat_arrays([spelled(column, exact) for column in columns])
        order = pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int64) - 1
    starts = np.cumsum([0, *(len(column.blank) for column in columns)])
    rows = [
        np.where(column.blank, -1, order[start : start + len(column.blank)])[column.entries.index]
        for column, start in zip(columns, starts, strict=False)
    ]
    return np.concatenate(rows)


def combined(parts: Sequence[Ints]) -> Ints:
    """Ranks from 0 for the combinations of several ranks; -1 where any is."""
    key, blank = dense(np.maximum(parts[0], 0)), parts[0] < 0
    for part in parts[1:]:
        key = dense(key * (int(part.max(initial=0)) + 1) + np.maximum(part, 0))
        blank = blank | (part < 0)
    return np.where(blank, -1, key)


def dense(keys: Ints) -> Ints:
    """Non-negative keys renumbered from 0 without gaps, in the same order."""
    if keys.max(initial=0) > min(8 * len(keys) + 1000, sizes.RUN):
        return np.searchsorted(tallied(keys)[0], keys)
    return lookup(np.cumsum(np.bincount(keys) > 0) - 1, keys)


def identities(columns: Sequence[Column]) -> Ints:
    """Ranks that ignore leading zeros, unless some column tells "01" from "1"."""
    for column in columns:
        if column.is_text and _zeros_matter(column):
            return ranks(columns, exact=True)
    return ranks(columns)


def _zeros_matter(column: Column) -> bool:
    cells = column.entries.cells
    if not pc.any(pc.starts_with(cells, "0")).as_py() or _one_length(cells):
        return False
    loose, exact = (len(pc.unique(spelled(column, exact))) for exact in (False, True))
    return loose < exact


def _one_length(cells: pa.Array) -> bool:
    lengths = pc.binary_length(cells).to_numpy()
    return bool(np.isin(lengths, (0, lengths.max())).all())


def _short_numbers(column: Column) -> bool:
    return bool((column.blank | (np.abs(column.entries.values) < 2**53)).all())


def spelled(column: Column, exact: bool) -> pa.Array:
    """Each entry as the text that is compared."""
    cells = column.entries.cells if column.is_text else pa.array(column.entries.spellings)
    keys = pc.utf8_lower(pc.utf8_normalize(cells, "NFC"))
    return keys if exact else pc.replace_substring_regex(keys, r"^0*(\d+)(\.0*)?$", r"\1")
