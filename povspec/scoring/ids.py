"""The ids of the households that are scored, and whether any of them repeats."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.disk.sorting import tallied
from povspec.errors import some
from povspec.files.column import Column

_EXAMPLES = 3


def ids_of(column: Column, as_text: bool) -> pa.Array:
    """Whole numbers and text pass through, so that no digit or leading zero is lost."""
    if pa.types.is_integer(column.cells.type):
        return column.cells.cast(pa.string()) if as_text else column.cells
    if column.is_text:
        return pc.utf8_trim_whitespace(column.cells.cast(pa.string()))
    return column.texts()


def keys_of(ids: pa.Array) -> Ints:
    """A 64-bit number for each id, the same whether a part holds it as a number or as text."""
    if pa.types.is_integer(ids.type) and not ids.null_count:
        return np.asarray(ids.to_numpy()).astype(np.uint64)

    from pandas.util import hash_array

    texts = ids.cast(pa.string()).fill_null("")
    is_number = np.asarray(pc.match_substring_regex(texts, r"^(0|-?[1-9][0-9]{0,17})$"))
    keys = np.empty(len(ids), np.uint64)
    keys[is_number] = texts.filter(is_number).cast(pa.int64()).to_numpy().astype(np.uint64)
    others = texts.filter(~is_number).to_numpy(zero_copy_only=False)
    keys[~is_number] = hash_array(others, categorize=False)
    return keys


@dataclass(frozen=True)
class RepeatedIds:
    ids: int  # that are on more than one row
    rows: int  # that have such an id
    examples: tuple[str, ...]

    def __str__(self) -> str:
        shown = some([example or "(blank)" for example in self.examples])
        more = ", ..." if self.ids > len(self.examples) else ""
        subject = "1 id is" if self.ids == 1 else f"{self.ids:,} ids are"
        return f"{subject} repeated, on {self.rows:,} rows: {shown}{more}"


def find_repeats(keys: Any, parts: Iterable[pa.Array]) -> RepeatedIds | None:
    """From every row's key. The ids of the `parts` are read again only to name a few repeats."""
    if (keys[1:] > keys[:-1]).all():  # as in most registries, and it spares a sort
        return None
    different, times = tallied(keys)
    repeated = times > 1
    if not repeated.any():
        return None
    wanted = np.asarray(different[repeated][:_EXAMPLES])
    examples: dict[str, None] = {}
    for ids in parts:
        found = ids.filter(np.isin(keys_of(ids), wanted)).cast(pa.string()).fill_null("")
        examples |= dict.fromkeys(found.unique().to_pylist())
        if len(examples) >= len(wanted):
            break
    return RepeatedIds(int(repeated.sum()), int(times[repeated].sum()), tuple(examples))
