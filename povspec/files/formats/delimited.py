"""CSV and TSV. Every cell is read as text, so ids keep their zeros and ragged rows are caught."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.formats import grid
from povspec.files.formats.packed import unpacked
from povspec.files.frame import Frame, FrameLoader, Request, Source, frame_of
from povspec.files.ledger import Ledger, entry
from povspec.files.names import Names
from povspec.files.numerals import Marks, likeliest_mark, matching
from povspec.language.encoding import encoding_of
from povspec.messages import message

_SAMPLE = 4_000_000
_BLOCK = 2_000_000


@dataclass(frozen=True)
class _Layout:
    file: str
    encoding: str
    separator: str
    skip: int  # rows down to and including the header
    names: tuple[str, ...]
    spare: int  # unnamed columns after the last name, left by trailing separators
    marks: Marks


def open_delimited(request: Request) -> Source:
    """CSV and TSV, plain, gzipped or zipped."""
    layout = _layout(request)
    values = {"file": layout.file, "encoding": layout.encoding, "separator": repr(layout.separator)}
    template = "{file}: read as {encoding}, separated by {separator}"
    note = message("file.text", template, **values)
    if layout.skip > 1:
        template += ", with the header on row {row}"
        note = message("file.text_under_title", template, **values, row=layout.skip)
    names = Names(layout.names, layout.file)
    return Source(layout.file, names, partial(_parts, request, layout), notes=(note,))


def _layout(request: Request) -> _Layout:
    """Detect the encoding, separator, header and decimal mark from the start of the file."""
    file, options = request.path.name, request.options
    with unpacked(request.path) as stream:
        sample = stream.read(_SAMPLE)
    encoding = options.encoding or encoding_of(sample)
    try:
        sample[:4].decode(encoding, "ignore")
        text = codecs.getincrementaldecoder(encoding)().decode(sample).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise _undecodable(file, encoding) from None
    if "\0" in text[:2000] or sample.startswith((b"PK\x03\x04", b"<stata_dta>", b"PAR1", b"$FL2")):
        raise PovspecError(f"{file}: not a text table. Give it the suffix of its real format")
    separator = _separator(options.separator, text, file)
    lines = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a quote that never closes is named once the rows are read
        rows.extend(islice(csv.reader(lines, delimiter=separator), grid.HEAD))
    header = grid.find_header(rows, request.words, file)
    names = [name.strip().strip('"') for name in rows[header]]
    while not names[-1]:
        names.pop()
    body = [row for row in rows[header + 1 :] if len(row) >= len(names)]
    width = Counter(len(row) for row in body if not "".join(row[len(names) :]).strip())
    usual = width.most_common(1)[0][0] if width else len(rows[header])
    mark = likeliest_mark(pa.array([cell.strip() for row in body for cell in row], pa.string()))
    marks = Marks(None if mark == separator else mark, doubt_points=separator == ";")
    spare = usual - len(names) if usual != len(rows[header]) else 0
    names += [""] * (usual - len(names) - spare)
    return _Layout(
        file, encoding, separator, skip=header + 1, names=tuple(names), spare=spare, marks=marks
    )


def _separator(given: str | None, text: str, file: str) -> str:
    if given is None:
        sample = "\n".join(text[:30_000].splitlines()[:25])
        candidates = [separator for separator in ",;\t|" if separator in sample]
        if candidates in ([], [","]):
            return ","

        import clevercsv

        dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
        return str(dialect.delimiter) if dialect and dialect.delimiter else ","
    separator = "\t" if given.lower() in ("tab", "\\t") else given
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise PovspecError(f'{file}: separator is one character, or tab; not "{given}"')
    return separator


def _undecodable(file: str, encoding: str) -> PovspecError:
    return PovspecError(
        f"{file}: cannot be read as {encoding} text. "
        "Name its encoding under data, as encoding: cp1252 or encoding: utf-8"
    )


def _parts(request: Request, layout: _Layout, wanted: Sequence[str]) -> Iterator[FrameLoader]:
    """Each block waits for the next, because only the last may end in notes."""
    previous: tuple[pa.Table, Ints] | None = None
    ledger: Ledger = Counter()
    for block in _blocks(request, layout, ledger):
        if previous and block[0].num_rows < grid.HEAD:
            block = (
                pa.concat_tables([previous[0], block[0]]),
                np.concatenate([previous[1], block[1]]),
            )
        elif previous:
            yield partial(_frame, layout, wanted, *previous, None)
        previous = block
    if previous:
        yield partial(_frame, layout, wanted, *previous, ledger)


def _blocks(request: Request, layout: _Layout, ledger: Ledger) -> Iterator[tuple[pa.Table, Ints]]:
    """Blocks of cells with their row numbers."""
    positions = [str(i) for i in range(len(layout.names) + layout.spare)]
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_invalid_row(row: pyarrow.csv.InvalidRow) -> str:
        cells = row.text.split(layout.separator)
        has_text = bool("".join(cells).strip())
        is_wide = row.actual_columns > max(2, len(positions) / 2)
        if (has_text and is_wide) or not grid.is_note(cells):
            ragged.append(row)
        skipped.append(row.number)
        kind = "note_rows" if has_text else "blank_rows"
        ledger[entry(kind, file=layout.file)] += 1
        return "error" if ragged else "skip"

    last_row = layout.skip
    with unpacked(request.path) as stream:
        try:
            for batch in _batches(stream, layout, positions, on_invalid_row):
                numbers = np.arange(last_row + 1, last_row + 1 + batch.num_rows + len(skipped))
                numbers = numbers[~np.isin(numbers, skipped)][: batch.num_rows]
                last_row = int(numbers[-1]) if len(numbers) else last_row
                yield pa.Table.from_batches([batch]), numbers
        except (pa.ArrowInvalid, UnicodeError) as error:
            if ragged:
                row = ragged[0]
                raise _ragged(layout, row.number, row.actual_columns, len(positions)) from None
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise _undecodable(layout.file, layout.encoding) from None
            if "straddl" in str(error):
                raise PovspecError(
                    f"{layout.file}: a quote after row {last_row} never closes"
                ) from None
            if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
                raise


def _batches(
    stream: IO[bytes],
    layout: _Layout,
    names: list[str],
    on_invalid_row: Callable[[pyarrow.csv.InvalidRow], str],
) -> pyarrow.csv.CSVStreamingReader:
    is_utf8 = codecs.lookup(layout.encoding).name in ("ascii", "utf-8", "utf-8-sig")
    return pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(
            use_threads=False,  # keeps row numbers
            block_size=_BLOCK,
            column_names=names,
            skip_rows=layout.skip,
            encoding="utf8" if is_utf8 else layout.encoding,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_invalid_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )


def _ragged(layout: _Layout, row: int, cells: int, expected: int) -> PovspecError:
    return PovspecError(
        f"{layout.file}, row {row}: {cells} cells where the header has {expected}. Mend the row "
        f"(text holding {layout.separator!r} needs quotes), or name the separator under data"
    )


def _refuse_swallowed_rows(layout: _Layout, table: pa.Table, numbers: Ints) -> None:
    """A stray quote in the last column makes one cell of all the rows down to the next quote."""
    cells = table.columns[-1]
    texts = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in cells.chunks)
    if not any(np.isin(text, (ord("\n"), ord("\r"))).any() for text in texts):
        return
    separator = re.escape(layout.separator).replace("\\\t", "\t")
    row = rf"[\r\n]([^\r\n{separator}]*{separator}){{{min(len(layout.names) - 1, 50)}}}"
    swallowed = matching(cells.combine_chunks(), row)
    if swallowed.any():
        raise PovspecError(
            f"{layout.file}, row {numbers[swallowed][0]}: a quote opens and does not close, so it "
            "swallows the rows below. Remove or close it"
        )


def _frame(
    layout: _Layout, wanted: Sequence[str], table: pa.Table, numbers: Ints, end: Ledger | None
) -> Frame:
    """One block as a Frame. `end` is the ledger of skipped rows, given with the last block only."""
    _refuse_swallowed_rows(layout, table, numbers)
    rows, ledger = grid.household_rows(table, layout.file, last=end is not None)
    for spare in table.columns[len(layout.names) :]:
        filled = np.flatnonzero([bool(cell.strip()) for cell in spare.to_pylist()])
        if len(filled):
            raise _ragged(layout, numbers[filled[0]], table.num_columns, len(layout.names))
    table = table.select([layout.names.index(name) for name in wanted])
    table = table.take(rows) if wanted and len(rows) < len(numbers) else table
    cells = dict(zip(wanted, table.columns, strict=True))
    frame = frame_of(layout.file, numbers[rows], cells, marks=dict.fromkeys(wanted, layout.marks))
    return replace(frame, ledger=ledger + (end or Counter()))
