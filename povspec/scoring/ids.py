"""The ids of the households that are scored, and whether any of them repeats."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.errors import some
from povspec.files.column import Column
from povspec.tables.database import Database
from povspec.tables.identifiers import composed, refuse_rounded, spelled

_EXAMPLES = 3
_DIGITS_IN_AN_INTEGER = 18


def ids_of(column: Column, as_text: bool) -> pa.Array:
    """A column as ids, with the type, the digits and the padding that its file gives them."""
    refuse_rounded(column)
    cells = column.cells
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if as_text or column.is_text:
        return spelled(cells)
    if pa.types.is_floating(cells.type):
        return pc.if_else(pc.is_nan(cells), None, cells)
    return cells if cells.type == pa.uint64() else cells.cast(pa.int64())


def as_compared(ids: pa.Array) -> pa.Array:
    """Ids as whole numbers or unpadded text, so that they read the same from any format."""
    if pa.types.is_integer(ids.type):
        return ids
    return composed(pc.utf8_trim_whitespace(spelled(ids)))


def ends_if_ascending(ids: pa.Array) -> tuple[int, int] | None:
    """The first and last id, if they are whole numbers that rise, and so cannot repeat."""
    if ids.null_count:
        return None
    if not pa.types.is_integer(ids.type):
        ids = spelled(ids)
        is_digits = pc.all(pc.ascii_is_decimal(ids)).as_py()
        if not is_digits or pc.max(pc.binary_length(ids)).as_py() > _DIGITS_IN_AN_INTEGER:
            return None
        ids = ids.cast(pa.int64())
    numbers = ids.to_numpy()
    return (int(numbers[0]), int(numbers[-1])) if np.all(numbers[1:] > numbers[:-1]) else None


@dataclass(frozen=True)
class RepeatedIds:
    """The ids that are on more than one row of a file: how many, and the first few."""

    ids: int  # that are on more than one row
    rows: int  # that have such an id
    examples: tuple[str, ...]

    def __str__(self) -> str:
        shown = some([example or "(blank)" for example in self.examples])
        more = ", ..." if self.ids > len(self.examples) else ""
        subject = "1 id is" if self.ids == 1 else f"{self.ids:,} ids are"
        return f"{subject} repeated, on {self.rows:,} rows: {shown}{more}"


def find_repeats(database: Database, parts: Iterable[pa.Array]) -> RepeatedIds | None:
    """The repeated ids, or None. As in a survey, a1 is not A1, and 01 is not 1."""
    name = database.new_name()
    for ids in parts:
        database.append(name, {"id": as_compared(ids).cast(pa.string()).fill_null("")})
    repeats = database.create(
        f"SELECT count(*) AS rows, min(rowid) AS first FROM {name} GROUP BY id HAVING rows > 1"
    )
    ids, rows = database.row(f"SELECT count(*), sum(rows) FROM {repeats}")
    examples = database.fetch(
        f"SELECT id FROM {name} WHERE rowid IN "
        f"(SELECT first FROM {repeats} ORDER BY first LIMIT {_EXAMPLES}) ORDER BY rowid"
    )
    database.drop(name, repeats)
    return RepeatedIds(ids, int(rows), tuple(examples["id"].to_pylist())) if ids else None
