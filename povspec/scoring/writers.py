"""Tables to a file whose suffix picks the format. Users' text is never a live formula."""

import codecs
import io
import math
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from povspec.errors import PovspecError
from povspec.language.words import NUMERAL
from povspec.report.writers.spreadsheet import workbook
from povspec.scoring.id_types import has_ids, with_ids_as_imported, with_ids_as_stored
from povspec.scoring.keeping import is_kept, with_kept_as_imported
from povspec.scoring.stata_spss import SPSS, STATA, write_dataset
from povspec.tables.identifiers import spelled

_FORMULA = r"^[=+\-@\t\r]"
_SHEET_ROWS = 1_048_575
_EXACT_IN_EXCEL = 10**15
Writer = Callable[[pa.Schema, Iterator[pa.Table], Path], None]


def writer_for(path: Path) -> Callable[[Iterator[pa.Table], Path], None]:
    """A function that writes tables to a file, in the format that this path's suffix names."""
    suffixes = [suffix for suffix in _WRITERS if path.name.lower().endswith(suffix)]
    if not suffixes:
        raise PovspecError(f"{path}: the output's name must end in {', '.join(_WRITERS)}")
    writer = _WRITERS[suffixes[0]]

    def write(tables: Iterator[pa.Table], draft: Path) -> None:
        first = next(tables)
        writer(first.schema, chain([first], tables), draft)

    return write


def holds_value_labels(path: Path) -> bool:
    """Whether this path's format stores codes with their labels beside them."""
    return path.suffix.lower() in (STATA.suffix, SPSS.suffix)


def beside(path: Path, ending: str) -> Path:
    """The path with this ending in place of its format's suffix."""
    suffix = next(suffix for suffix in _WRITERS if path.name.lower().endswith(suffix))
    return path.with_name(path.name[: -len(suffix)] + ending)


@contextmanager
def _unnamed_until_whole(
    path: Path, prefix: Callable[[], bytes] = bytes
) -> Iterator[pa.NativeFile]:
    """A stream that is copied to `path` at the end, after what `prefix` then gives.

    Until then its file has no name, so a run that is killed while it scores leaves no scores.
    """
    with tempfile.TemporaryFile(dir=path.parent) as file:
        # Arrow closes the stream that it is given, so it gets a second one on the same file.
        with open(file.fileno(), "wb", closefd=False) as stream:
            yield pa.PythonFile(stream, "w")
        file.seek(0)
        with path.open("wb") as named:
            named.write(prefix())
            shutil.copyfileobj(file, named)


def _escape_formulas(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A leading apostrophe keeps a spreadsheet from running text. A negative number needs none."""
    if not (pa.types.is_string(cells.type) or pa.types.is_dictionary(cells.type)):
        return cells
    cells = cells.cast(pa.string())
    risky = pc.match_substring_regex(cells, _FORMULA)
    if not pc.any(risky).as_py():
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, f"^{NUMERAL}$"))
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def _write_delimited(
    separator: str,
    compression: str | None,
    schema: pa.Schema,
    tables: Iterator[pa.Table],
    path: Path,
) -> None:
    import pyarrow.csv

    names = ["'" + name if re.match(_FORMULA, name) else name for name in schema.names]
    # Excel takes a file that starts with ID for another format.
    quoted = [
        name if re.fullmatch(r"(?!ID)\w+", name) else '"' + name.replace('"', '""') + '"'
        for name in names
    ]
    is_ascii = "".join(names).isascii()

    def byte_order_mark() -> bytes:
        """Without one Excel garbles accents. Other programs may trip on it, so ASCII has none."""
        return b"" if is_ascii or compression else codecs.BOM_UTF8

    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    with (
        _unnamed_until_whole(path, byte_order_mark) as file,
        pa.output_stream(file, compression) as stream,
    ):
        stream.write((separator.join(quoted) + "\n").encode())
        for table in tables:
            columns = list(map(_escape_formulas, table.columns))
            for position in _copied_columns(table):
                if pa.types.is_floating(table[position].type):
                    columns[position] = _without_exponents(table[position].combine_chunks())
            is_ascii = is_ascii and all(map(_is_ascii, columns))
            pyarrow.csv.write_csv(pa.table(columns, names), stream, options)


def _copied_columns(table: pa.Table) -> list[int]:
    """The positions of the ids and the kept columns, whose every digit may matter."""
    kept = [position for position, field in enumerate(table.schema) if is_kept(field)]
    return [0, *kept] if has_ids(table) else kept


def _without_exponents(numbers: pa.Array) -> pa.Array:
    """Arrow would write a double of eleven digits as 1.2345678901e+10."""
    try:
        return numbers.cast(pa.int64())
    except pa.ArrowInvalid:  # some have a fraction
        return spelled(numbers)


def _is_ascii(cells: pa.ChunkedArray) -> bool:
    return cells.type != pa.string() or pc.all(pc.string_is_ascii(cells), min_count=0).as_py()


def _write_parquet(schema: pa.Schema, tables: Iterator[pa.Table], path: Path) -> None:
    import pyarrow.parquet

    repeating = [
        field.name
        for field in schema
        if field.name in ("reason", "change") or field.type == pa.int8() or is_kept(field)
    ]
    options = {"use_dictionary": repeating, "store_schema": False, "write_statistics": False}
    with (
        _unnamed_until_whole(path) as file,
        pyarrow.parquet.ParquetWriter(file, schema, **options) as writer,
    ):
        for table in tables:
            writer.write_table(with_ids_as_stored(table))


def _write_workbook(schema: pa.Schema, tables: Iterator[pa.Table], path: Path) -> None:
    packed = io.BytesIO()
    with workbook(packed, scratch=path.parent) as book:
        sheet = book.add_worksheet("Scores")
        all_digits = book.add_format({"num_format": "0"})  # or Excel shows, and saves, 1.23E+11
        sheet.set_column(0, 0, 18)
        row = 0
        for index, name in enumerate(schema.names):
            sheet.write_string(0, index, name)
        for table in with_kept_as_imported(with_ids_as_imported(_within_a_sheet(tables))):
            copied = _copied_columns(table)
            for cells in zip(*(column.to_pylist() for column in table.columns), strict=True):
                row += 1
                for index, cell in enumerate(cells):
                    if isinstance(cell, str):
                        sheet.write_string(row, index, cell)
                    elif cell is None or math.isnan(cell):
                        continue
                    elif math.isinf(cell):
                        sheet.write_string(row, index, str(cell))
                    elif index not in copied or cell % 1:
                        sheet.write_number(row, index, cell)
                    elif abs(cell) < _EXACT_IN_EXCEL:
                        sheet.write_number(row, index, cell, all_digits)
                    else:
                        sheet.write_string(row, index, str(int(cell)))
    path.write_bytes(packed.getvalue())


def _within_a_sheet(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    rows = 0
    for table in tables:
        rows += table.num_rows
        if rows > _SHEET_ROWS:
            raise PovspecError(f"a sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet")
        yield table


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_write_delimited, ",", None),
    ".tsv": partial(_write_delimited, "\t", None),
    ".csv.gz": partial(_write_delimited, ",", "gzip"),
    ".tsv.gz": partial(_write_delimited, "\t", "gzip"),
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
    ".dta": partial(write_dataset, STATA),
    ".sav": partial(write_dataset, SPSS),
}
