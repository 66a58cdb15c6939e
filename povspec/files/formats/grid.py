"""Finds the table in a grid that people typed: under its title, above its notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.errors import PovspecError, some
from povspec.files.formats.totals import find_totals
from povspec.files.ledger import Ledger, entry
from povspec.language.words import BLANKS, fold, is_numeral, means_no_answer

HEAD = 200  # rows searched for the header, and for notes at the end
_MARKED = re.compile(r"^(#|\*|©|--|(sources?|notes?|fuente|notas?|fonte)\b)|^\D+:( |$)", re.I)
_TAG = re.compile(r"#[a-z]\w*( *\+\w+)*", re.I)  # of the Humanitarian Exchange Language
# Most totals are known by their sums. This is for those that do not add up, as when weighted.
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


def is_blank(cells: Sequence[str]) -> bool:
    """Whether a row holds nothing but spaces."""
    return not "".join(cells).strip()


def is_marked(cell: str) -> bool:
    """Whether a cell starts as remarks do, such as with "#" or "Source:"."""
    return bool(_MARKED.search(cell.strip()))


def are_tags(cells: Sequence[str]) -> bool:
    """Whether a row holds only hashtags, such as #adm1+name."""
    return not is_blank(cells) and all(_TAG.fullmatch(c.strip()) for c in cells if c.strip())


def is_note(cells: Sequence[str]) -> bool:
    """Whether a row that does not fit the table reads as a remark."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if not filled or _MARKED.search(filled[0]):
        return True
    return len(filled[0].split()) >= 3 and not _has_number(filled)


def _has_number(cells: Sequence[str]) -> bool:
    return any(is_numeral(cell.strip()) for cell in cells)


def household_rows(
    table: pa.Table,
    file: str,
    last: bool,
    *,
    first: bool = True,
    names: Sequence[str] = (),
    numbers: Ints | None = None,
) -> tuple[Ints, Ledger]:
    """The positions of the rows that are households, and a count of the others.

    Args:
        table: Rows below the header, as text.
        file: The file's name.
        last: Whether these rows end the table.
        first: Whether they start it.
        names: The header, which a file pasted together from several may repeat.
        numbers: Each row's number in the file, for a fault to cite.
    """
    has_header = any(names) and len(names) > 1
    blank, headers = _rows_of(table, [""] * table.num_columns, names if has_header else ())
    rows = np.delete(np.arange(table.num_rows), np.concatenate([blank, headers]))
    subheads = 0
    while first and subheads < 2 and _starts_with_subhead(table, rows):
        subheads += 1
        rows = rows[1:]
    notes = _notes_at_end(table, rows) if last else 0
    rows = rows[: len(rows) - notes]
    body = table if len(rows) == table.num_rows else table.take(rows)
    totals, doubted = find_totals(body, first, last)
    if len(doubted):
        row = int(rows[doubted[0]])
        place = file if numbers is None else f"{file}, row {numbers[row]}"
        raise PovspecError(
            f'{place}: the row "{some(_cells(table, row), 4)}" holds the sums or means of other '
            "rows. If it is a total, delete it. If it is a household, give the file a first "
            "column of ids such as H1, H2 and H3"
        )
    skipped = {
        "blank_rows": len(blank),
        "header_rows": len(headers) + subheads,
        "note_rows": notes + len(totals),
    }
    ledger = Counter({entry(kind, file=file): count for kind, count in skipped.items()})
    return np.delete(rows, totals), +ledger


def _cells(table: pa.Table, row: int) -> list[str]:
    return [column[row].as_py().strip() for column in table.columns]


def _rows_of(table: pa.Table, *wanted: Sequence[str]) -> Iterator[Ints]:
    """For each list of texts, the positions of the rows that hold just those."""
    first_cells = pc.utf8_trim_whitespace(table.columns[0])
    for texts in wanted:
        rows = np.flatnonzero(pc.equal(first_cells, texts[0])) if texts else np.arange(0)
        for cells, text in zip(table.columns[1:], texts[1:], strict=False):
            if len(rows):
                rows = rows[np.asarray(pc.equal(pc.utf8_trim_whitespace(cells.take(rows)), text))]
        yield rows


def _starts_with_subhead(table: pa.Table, rows: Ints) -> bool:
    """Whether the first row holds tags; or else units or labels, over every column of numbers."""
    if len(rows) < 2:
        return False
    cells = _cells(table, int(rows[0]))
    if are_tags(cells):
        pairs = zip(cells, _cells(table, int(rows[1])), strict=True)
        return any(tag and not below.startswith("#") for tag, below in pairs)
    if any(map(_is_figure, cells)):
        return False
    labels = set()
    for cell, column in zip(cells, table.take(rows[1:HEAD]).columns, strict=True):
        below = [text.strip() for text in column.to_pylist() if fold(text) not in BLANKS]
        if len(below) > 1 and all(map(_is_figure, below)) and fold(cell) not in BLANKS:
            labels.add(fold(cell))
    if labels and not re.search(r"\w", "".join(cells)):  # only dashes, say
        return True
    return len(labels) > 1 and not any(map(means_no_answer, labels))


def _is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d., ]*\d[\d., ]*", cell))


def _notes_at_end(table: pa.Table, rows: Ints) -> int:
    """The number of final rows that are totals or remarks."""
    notes = 0
    for depth, row in enumerate(rows[: -HEAD - 1 : -1].tolist(), 1):
        cells = [(column, column[row].as_py().strip()) for column in table.columns]
        filled = [(column, cell) for column, cell in cells if cell]
        if not filled:
            break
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
            notes = depth
        elif not sparse or any(re.search(r"\d", cell) for _, cell in filled):
            break
        elif notes and row - 1 not in rows:  # the heading of the notes, under a blank row
            notes = depth
        elif notes and notes == depth - 1 and not _cells(table, int(rows[-notes]))[0]:
            notes = depth  # the start of a note whose next line is indented
    return notes if notes < len(rows) else 0
