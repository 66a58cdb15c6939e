"""Splits text into rows and cells, in such a way that a stray quote swallows no household.

A cell is quoted only if a quote opens it and the matching quote ends it. Any other quote is text,
as in `"Blue gate` or `12" pipe`. Arrow and Python's csv module would join all that lies between.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from povspec.files.numerals import matching

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_BREAK = re.compile(r"\r\n|\r|\n")


@dataclass(slots=True)
class Row:
    """One row's cells, which may come from several lines."""

    cells: list[str]
    end: int  # the position in the text at which the next row starts
    is_ended: bool  # whether a line break follows it
    has_stray_quote: bool = False  # at the start of a cell
    swallows_rows: bool = False  # whether its quotes join lines that look like rows of the table


@dataclass(frozen=True)
class Dialect:
    """How a file writes its cells."""

    separator: str
    may_be_unquoted: bool = False  # Survey Solutions writes any quote as it was typed

    def table(self, text: str, width: int) -> pa.Table | None:
        """The cells of regular text, read quickly. None if it must be split row by row."""
        data = text.encode()
        spans_lines = '"' in text and not self._has_tidy_quotes(data, never_quoted=r"\r\n")
        if spans_lines and not self._has_tidy_quotes(data):
            return None
        names = [str(i) for i in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    check_utf8=False,  # it was encoded just above
                ),
            )
        except pa.ArrowInvalid:  # some row has another width
            return None
        return None if spans_lines and self._may_hide_rows(table) else table

    def _may_hide_rows(self, table: pa.Table) -> bool:
        has_break = np.any([matching(cells, r"[\r\n]") for cells in table.columns], axis=0)
        columns = [cells.to_pylist() for cells in table.filter(has_break).columns]
        return any(self._swallows_rows(row, len(row)) for row in zip(*columns, strict=True))

    def _has_tidy_quotes(self, data: bytes, never_quoted: str = "") -> bool:
        """Whether every quote is in its place, and none encloses these characters."""
        separator = rf"\x{ord(self.separator):02x}"
        cell = rf'(?:"(?:[^"{never_quoted}]|"")*"|[^"\r\n{separator}]*)'
        whole = rf"\A{cell}(?:[\r\n{separator}]{cell})*\z"
        return bool(pc.match_substring_regex(pa.scalar(data), whole).as_py())

    def rows(self, text: str, width: int | None = None) -> Iterator[Row]:
        """Each row of the text. `width` is the number of columns, once that is known."""
        start = 0
        while start < len(text):
            line = _LINE.match(text, start)
            assert line
            row = Row(line[1].split(self.separator), line.end(), bool(line[2]))
            if '"' in line[1]:
                quoted = self._quoted_row(text, start)
                if width and quoted.end > row.end:
                    quoted.swallows_rows = self._swallows_rows(quoted.cells, width)
                elif width and len(quoted.cells) == 1 and len(row.cells) == width > 2:
                    quoted.swallows_rows = True  # a whole row within quotes
                is_misread = quoted.swallows_rows or len(quoted.cells) != width
                if not (self.may_be_unquoted and len(row.cells) == width and is_misread):
                    row = quoted
            yield row
            start = row.end

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        separator = re.escape(self.separator)
        padding = "" if self.separator == " " else " *+"
        quoted = rf'{padding}"(?P<quoted>(?:[^"]++|"")*+)"{padding}'
        bare = rf"(?P<bare>[^\r\n{separator}]*+)"
        return re.compile(rf"(?:{quoted}|{bare})(?P<end>{separator}|\r\n|\r|\n|\Z)")

    def _quoted_row(self, text: str, start: int) -> Row:
        row = Row([], start, is_ended=False)
        for cell in self._cell.finditer(text, start):
            quoted, bare, end = cell.groups()
            row.cells.append(quoted.replace('""', '"') if bare is None else bare)
            if bare and bare.startswith('"'):
                row.has_stray_quote = True
            if end != self.separator:
                row.end, row.is_ended = cell.end(), bool(end)
                break
        return row

    def _swallows_rows(self, cells: Sequence[str], width: int) -> bool:
        """Whether the lines that make up this row would mostly be rows by themselves."""
        lines = _BREAK.split(self.separator.join(cells))
        readings = [[line.count(self.separator) + 1 for line in lines if line.strip()]]
        for position, cell in enumerate(cells):  # and if only this cell's quotes are stray
            if _BREAK.search(cell):
                if len(cells) != width and self.separator in cell:
                    return True
                first, *middle, last = _BREAK.split(cell)
                widths = [line.count(self.separator) + 1 for line in middle if line.strip()]
                widths.append(position + first.count(self.separator) + 1)
                widths.append(last.count(self.separator) + len(cells) - position)
                readings.append(widths)
        return any(2 * widths.count(width) > max(len(widths), 2) for widths in readings)
