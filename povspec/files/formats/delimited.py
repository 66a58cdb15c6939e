"""CSV and TSV. Every cell is read as text, so ids keep their zeros and ragged rows are caught."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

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
    return _Layout(file, encoding, separator, header + 1, tuple(names), spare, marks)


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
    held: tuple[pa.Table, Ints] | None = None
    ledger: Ledger = Counter()
    for block in _blocks(request, layout, ledger):
        if held and block[0].num_rows < grid.HEAD:
            block = pa.concat_tables([held[0], block[0]]), np.concatenate([held[1], block[1]])
        elif held:
            yield partial(_frame, layout, wanted, *held, None)
        held = block
    if held:
        yield partial(_frame, layout, wanted, *held, ledger)


def _blocks(request: Request, layout: _Layout, ledger: Ledger) -> Iterator[tuple[pa.Table, Ints]]:
    """Blocks of cells with their row numbers."""
    places = [str(i) for i in range(len(layout.names) + layout.spare)]
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def misfit(row: pyarrow.csv.InvalidRow) -> str:
        cells = row.text.split(layout.separator)
        if (
            row.actual_columns > max(2, len(places) / 2) and "".join(cells).strip()
        ) or not grid.is_note(cells):
            ragged.append(row)
        skipped.append(row.number)
        kind = "note_rows" if "".join(cells).strip() else "blank_rows"
        ledger[entry(kind, file=layout.file)] += 1
        return "error" if ragged else "skip"

    utf8 = codecs.lookup(layout.encoding).name in ("ascii", "utf-8", "utf-8-sig")
    encoding = "utf8" if utf8 else layout.encoding
    done = layout.skip
    with unpacked(request.path) as stream:
        try:
            for batch in pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False,  # keeps row numbers
                    block_size=_BLOCK,
                    column_names=places,
                    skip_rows=layout.skip,
                    encoding=encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=layout.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=misfit,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
            ):
                numbers = np.arange(done + 1, done + 1 + batch.num_rows + len(skipped))
                numbers = numbers[~np.isin(numbers, skipped)][: batch.num_rows]
                done = int(numbers[-1]) if len(numbers) else done
                yield pa.Table.from_batches([batch]), numbers
        except (pa.ArrowInvalid, UnicodeError) as error:
            if ragged:
                row = ragged[0]
                raise _ragged(layout, row.number, row.actual_columns, len(places)) from None
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise _undecodable(layout.file, layout.encoding) from None
            if "straddl" in str(error):
                raise PovspecError(
                    f"{layout.file}: a quote after row {done} never closes"
                ) from None
            if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
                raise


def _ragged(layout: _Layout, row: int, cells: int, expected: int) -> PovspecError:
    return PovspecError(
        f"{layout.file}, row {row}: {cells} cells where the header has {expected}. Mend the row "
        f"(text holding {layout.separator!r} needs quotes), or name the separator under data"
    )


def _refuse_swallowed_rows(layout: _Layout, table: pa.Table, numbers: Ints) -> None:
    """A stray quote in the last column makes one cell of all the rows down to the next quote."""
    cells, separator = table.columns[-1], re.escape(layout.separator).replace("\\\t", "\t")
    if not any(
        np.isin(np.frombuffer(own.buffers()[2] or b"", np.uint8), (10, 13)).any()
        for own in cells.chunks
    ):
        return
    row = rf"[\r\n]([^\r\n{separator}]*{separator}){{{min(len(layout.names) - 1, 50)}}}"
    if (swallowed := matching(cells.combine_chunks(), row)).any():
        raise PovspecError(
            f"{layout.file}, row {numbers[swallowed][0]}: a quote opens and does not close, so it "
            "swallows the rows below. Remove or close it"
        )


def _frame(
    layout: _Layout, wanted: Sequence[str], table: pa.Table, numbers: Ints, end: Ledger | None
) -> Frame:
    _refuse_swallowed_rows(layout, table, numbers)
    rows, ledger = grid.household_rows(table, layout.file, last=end is not None)
    for spare in table.columns[len(layout.names) :]:
        if len(filled := np.flatnonzero([bool(cell.strip()) for cell in spare.to_pylist()])):
            raise _ragged(layout, numbers[filled[0]], table.num_columns, len(layout.names))
    table = table.select([layout.names.index(name) for name in wanted])
    table = table.take(rows) if wanted and len(rows) < len(numbers) else table
    cells = dict(zip(wanted, table.columns, strict=True))
    frame = frame_of(layout.file, numbers[rows], cells, marks=dict.fromkeys(wanted, layout.marks))
    return replace(frame, ledger=ledger + (end or Counter()))
