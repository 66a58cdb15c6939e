"""Finds the table in a grid that people typed: under its title, above its notes."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Ints
from povspec.errors import PovspecError
from povspec.files.ledger import Ledger, entry
from povspec.language.words import fold, is_numeral

HEAD = 200  # rows searched for the header, and for evidence of the decimal mark
_MARKED = re.compile(r"^(#|\*|©|--|(sources?|notes?|fuente|notas?|fonte)\b)|^\D+:( |$)", re.I)
_TOTAL = re.compile(r"(grand |sub ?)?(totals?|totaux)( general)?:?")


def find_header(rows: Sequence[Sequence[str]], words: frozenset[str], file: str) -> int:
    """The first well-filled row, unless a later one holds more of the spec's names."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise PovspecError(f"{file}: the file is empty")
    usual_width = int(np.median([count for count in filled if count]))
    first = next(i for i, count in enumerate(filled) if 3 * count > 2 * usual_width)
    # Above the first row of numbers, the fullest row beats a wordy title.
    first_numeric = next((i for i, row in enumerate(rows) if _has_number(row)), 0)
    first = max(range(first, first_numeric), key=filled.__getitem__, default=first)
    known = [len(words & {fold(cell) for cell in row}) for row in rows]
    best = int(np.argmax(known))
    return best if known[best] > known[first] else first


def is_note(cells: Sequence[str]) -> bool:
    """Whether a row that does not fit the table reads as a remark."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if not filled or _MARKED.search(filled[0]):
        return True
    return len(filled[0].split()) >= 3 and not _has_number(filled)


def _has_number(cells: Sequence[str]) -> bool:
    return any(is_numeral(cell.strip()) for cell in cells)


def household_rows(table: pa.Table, file: str, last: bool) -> tuple[Ints, Ledger]:
    """The rows that are households, and a count of the others. `last` marks the table's end."""
    blank = np.arange(table.num_rows)
    for cells in table.columns:
        if len(blank):
            blank = blank[_is_empty(cells if len(blank) == table.num_rows else cells.take(blank))]
    rows = np.delete(np.arange(table.num_rows), blank)
    notes = _notes_at_end(table, rows) if last else 0
    ledger = Counter(
        {entry("blank_rows", file=file): len(blank), entry("note_rows", file=file): notes}
    )
    return rows[: len(rows) - notes], +ledger


def _is_empty(cells: pa.ChunkedArray) -> Flags:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""))


def _notes_at_end(table: pa.Table, rows: Ints) -> int:
    """The number of final rows that are totals or remarks."""
    notes = 0
    has_remark = False
    for row in rows[: -HEAD - 1 : -1].tolist():
        cells = [(column, column[row].as_py().strip()) for column in table.columns]
        filled = [(column, cell) for column, cell in cells if cell]
        column, first = filled[0]
        if np.count_nonzero(np.asarray(pc.equal(column, column[row]))) > 1:
            break  # other rows give this answer too
        sparse = len(filled) < len(cells) and len(filled) <= max(1, len(cells) / 3)
        # A lone name of several words, in a column of such names, is a household.
        apart = row - 1 not in rows or " " not in column[int(rows[0])].as_py().strip()
        if (
            _TOTAL.fullmatch(fold(first))
            or (len(filled) == 1 and _MARKED.search(first))
            or (sparse and apart and is_note([cell for _, cell in filled]))
        ):
            has_remark = True
        elif not sparse or any(re.search(r"\d", cell) for _, cell in filled):
            break
        notes += 1
    return notes if has_remark and notes < len(rows) else 0
