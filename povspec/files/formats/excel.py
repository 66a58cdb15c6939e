"""Excel and OpenDocument workbooks."""

import datetime as dt
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from povspec import limits
from povspec.errors import PovspecError, some, unknown
from povspec.files.formats import grid
from povspec.files.formats.packed import allowed_bytes, too_large
from povspec.files.frame import Frame, FrameLoader, Request, Source, frame_of
from povspec.files.names import Names
from povspec.files.numerals import Marks, likeliest_mark
from povspec.files.stored_dates import iso_text
from povspec.language.words import fold
from povspec.messages import message

Grid = list[list[Any]]


def open_workbook(request: Request) -> Source:
    """Excel and OpenDocument workbooks."""
    from python_calamine import CalamineWorkbook

    file = request.path.name
    if zipfile.is_zipfile(request.path):
        with zipfile.ZipFile(request.path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        allowed = allowed_bytes(request.path, limits.WORKBOOK_BYTES)
        if size > allowed:
            raise too_large(file, allowed)
    with CalamineWorkbook.from_path(request.path) as book:
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in _candidates(book.sheet_names, request)
        }
    sheet = _choose({name: rows for name, rows in sheets.items() if rows}, request)
    rows = sheets[sheet]
    header = _header(rows, request)
    names = [_text(cell).strip() for cell in rows[header]]
    frame = partial(_frame, file, names, rows[header + 1 :], header + 2, request.options.decimal)

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        yield partial(frame, wanted)

    template = '{file}: sheet "{sheet}", with the header on row {row}'
    note = message("file.sheet", template, file=file, sheet=sheet, row=header + 1)
    return Source(file, Names(names, file), parts, notes=(note,))


def _candidates(sheets: list[str], request: Request) -> list[str]:
    wanted = request.options.sheet
    if wanted is None:
        return sheets
    matches = [name for name in sheets if fold(name) == fold(wanted)]
    if matches:
        return matches
    raise PovspecError(f"{request.path.name}: {unknown('sheet', wanted, sheets)}")


def _choose(sheets: dict[str, Grid], request: Request) -> str:
    """The one sheet whose header holds clearly the most of the spec's names."""
    if not sheets:
        raise PovspecError(f"{request.path.name}: the workbook is empty")
    known = {}
    for name, rows in sheets.items():
        header = rows[_header(rows, request)]
        known[name] = len(request.words & {fold(_text(cell)) for cell in header})
    best = [name for name in sheets if 3 * known[name] >= 2 * max(known.values())]
    if len(best) > 1:
        raise PovspecError(
            f"{request.path.name}: any of the sheets {some(best, 8)} could be meant. "
            f"Name one under data, as sheet: {best[0]}"
        )
    return best[0]


def _header(rows: Grid, request: Request) -> int:
    head = [[_text(cell) for cell in row] for row in rows[: grid.HEAD]]
    return grid.find_header(head, request.words, request.path.name)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return iso_text(cell) if isinstance(cell, dt.date) else str(cell)


def _frame(
    file: str,
    names: list[str],
    body: Grid,
    first_row: int,
    decimal: str | None,
    wanted: Sequence[str],
) -> Frame:
    texts = [pa.array([_text(row[i]) for row in body], pa.string()) for i in range(len(names))]
    table = pa.table(texts, names=[str(i) for i in range(len(names))])
    rows, ledger = grid.household_rows(table, file, last=True)
    typed = [cell for row in body[: grid.HEAD] for cell in row if isinstance(cell, str)]
    marks = Marks(decimal or likeliest_mark(pa.array(typed, pa.string())), bool(decimal))
    cells, exact_below = {}, {}
    for name in wanted:
        position = names.index(name)
        column = [body[row][position] for row in rows]
        cells[name] = _cells(column, marks)
        if any(isinstance(cell, float | int) for cell in column):
            exact_below[name] = 1e15
    numbers = first_row + np.asarray(rows)
    frame = frame_of(
        file, numbers, cells, marks=dict.fromkeys(wanted, marks), exact_below=exact_below
    )
    return replace(frame, ledger=ledger)


def _cells(column: list[Any], marks: Marks) -> pa.Array:
    """Numbers where all are numbers. Among text, they are spelled with the text's own mark."""
    numeric = [isinstance(cell, float | int) and not isinstance(cell, bool) for cell in column]
    pairs = list(zip(column, numeric, strict=True))
    if all(number or cell == "" for cell, number in pairs):
        numbers = [cell if number else None for cell, number in pairs]
        whole = all(cell % 1 == 0 and abs(cell) < 2**63 for cell in numbers if cell is not None)
        doubles = pa.array(numbers, pa.float64())
        return doubles.cast(pa.int64()) if whole else doubles
    mark = marks.decimal or "."
    spelled = [_text(cell).replace(".", mark) if number else _text(cell) for cell, number in pairs]
    return pa.array(spelled, pa.string())
