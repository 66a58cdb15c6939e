"""Reads the rows under a header, a block at a time. Each is kept, counted as skipped or refused."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.formats import grid
from povspec.files.formats.layout import Layout, bad_bytes, undecodable
from povspec.files.formats.packed import unpacked
from povspec.files.formats.short_rows import Alignment
from povspec.files.formats.splitting import Row
from povspec.files.ledger import Ledger, entry

_BLOCK = 2_000_000  # characters
_LONGEST_LINE = 10_000_000
_HABIT = 3  # short rows, to show that a file leaves out empty last cells
_EVIDENCE = 500  # rows of full width, with which short ones are compared


@dataclass(frozen=True)
class Block:
    """Some rows as text, with their numbers in the file and a count of the rows left out."""

    cells: pa.Table
    numbers: Ints
    ledger: Ledger

    def __add__(self, below: "Block") -> "Block":
        return Block(
            pa.concat_tables([self.cells, below.cells]),
            np.concatenate([self.numbers, below.numbers]),
            self.ledger + below.ledger,
        )


def read_blocks(path: Path, layout: Layout) -> Iterator[Block]:
    """The file's rows, each with as many cells as the layout has columns."""
    with io.TextIOWrapper(
        unpacked(path), layout.encoding, bad_bytes(layout.encoding), newline=""
    ) as stream:
        try:
            stream.read(layout.start)
            yield from _Reader(stream, layout).blocks()
        except UnicodeError:
            raise undecodable(layout.file, layout.encoding) from None


def ragged(layout: Layout, row: int, cells: int, expected: int) -> PovspecError:
    """The fault for a row with too many or too few cells."""
    if cells < expected:
        cure = "It may have lost one. Mend the row, with a separator for each empty cell"
    else:
        cure = f"Mend the row (text holding {layout.dialect.separator!r} needs quotes)"
    return PovspecError(
        f"{layout.file}, row {row}: {cells} cells where the header has {expected}. "
        f"{cure}, or name the separator under data"
    )


class _Reader:
    def __init__(self, stream: io.TextIOWrapper, layout: Layout) -> None:
        self.stream = stream
        self.layout = layout
        self.row = layout.header_row  # the number of the last row read
        self.short_rows = 0
        self.full_rows: list[list[str]] = []

    def blocks(self) -> Iterator[Block]:
        text = self._lines()
        while text:
            table = self.layout.dialect.table(text, self.layout.width)
            if table is not None:
                yield Block(table, self.row + 1 + np.arange(table.num_rows), Counter())
                self.row += table.num_rows
                text = self._lines()
                continue
            end = len(text)
            text += self._lines()  # a quoted cell may run on into these
            rows = {}
            for row in self.layout.dialect.rows(text, self.layout.width):
                self.row += 1
                rows[self.row] = row
                if row.end >= end:
                    break
            yield self._block_of(rows)
            text = text[rows[self.row].end :] or self._lines()

    def _lines(self) -> str:
        """The next block of whole lines."""
        text = self.stream.read(_BLOCK)
        rest = self.stream.readline(_LONGEST_LINE)
        if len(rest) == _LONGEST_LINE:
            raise PovspecError(
                f"{self.layout.file}: a line below row {self.row} has over "
                f"{_LONGEST_LINE:,} characters, so this is not a table"
            )
        text += rest
        return text if rest.endswith(("\r", "\n")) else text.removesuffix("\x1a")  # DOS's last byte

    def _block_of(self, rows: dict[int, Row]) -> Block:
        """Rows that are not all regular, by their numbers."""
        file, width = self.layout.file, self.layout.width
        ledger: Ledger = Counter()
        kept = {}
        for number, row in rows.items():
            if len(row.cells) != width and grid.is_blank(row.cells):
                ledger[entry("blank_rows", file=file)] += 1
            elif len(row.cells) != width and not row.swallows_rows and _is_remark(row.cells, width):
                ledger[entry("note_rows", file=file)] += 1
            else:
                self._check(row, number)
                kept[number] = row.cells
        short = {number: cells for number, cells in kept.items() if len(cells) < width}
        full = [cells for cells in kept.values() if len(cells) == width]
        self.full_rows = (full[:: len(full) // _EVIDENCE + 1] + self.full_rows)[:_EVIDENCE]
        if short:
            self._check_alignment(short)
            households = [cells for cells in short.values() if not grid.are_tags(cells)]
            ledger[entry("short_rows", file=file)] = len(households)
        for cells in short.values():
            cells += [""] * (width - len(cells))
        flat = pa.array([cell for cells in kept.values() for cell in cells], pa.string())
        columns = {str(i): flat.take(np.arange(i, len(flat), width)) for i in range(width)}
        return Block(pa.table(columns), np.array(list(kept), np.int64), ledger)

    def _check(self, row: Row, number: int) -> None:
        layout, cells = self.layout, row.cells
        place = f"{layout.file}, row {number}"
        may_be_cut = not row.is_ended and not layout.dialect.may_be_unquoted
        if row.swallows_rows or (
            row.has_stray_quote and (len(cells) != layout.width or may_be_cut)
        ):
            raise PovspecError(
                f"{place}: a quote opens and does not close in its cell, so it may swallow the "
                "cells or rows after it. Remove or close it"
            )
        if len(cells) > layout.width:
            raise ragged(layout, number, len(cells), layout.width)
        if len(cells) < len(layout.names) and not row.is_ended:
            raise PovspecError(
                f"{place}: {len(cells)} cells where the header has {len(layout.names)}, and there "
                "the file stops, as if cut short. If it is whole, add a separator for each "
                "empty cell of this row"
            )

    def _check_alignment(self, short: dict[int, list[str]]) -> None:
        """Refuse a short row unless it is its last cells that are missing."""
        self.short_rows += len(short)
        least = 0 if self.short_rows >= _HABIT else 1
        alignment = Alignment(self.full_rows, self.layout.width)
        for number, cells in short.items():
            if not grid.are_tags(cells) and alignment.margin(cells) < least:
                raise ragged(self.layout, number, len(cells), self.layout.width)


def _is_remark(cells: list[str], width: int) -> bool:
    """Whether a row of the wrong width is a sentence, whose commas were taken for separators."""
    rest = [cell for cell in cells[1:] if cell.strip()]
    if len(cells) == 1 and re.fullmatch(r"\W{3,}", cells[0]):  # a rule, such as =====
        return True
    if grid.are_tags(cells) or not grid.is_note(cells):
        return False
    if all(cell.startswith(" ") for cell in rest):
        return grid.is_marked(cells[0]) or len(cells) <= max(2, width / 2)
    return " " in cells[0].strip() and grid.is_marked(cells[0]) and len(cells) <= max(2, width / 2)
