"""Tables to a file whose suffix picks the format. Users' text is never a live formula."""

import errno
import io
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

from povspec.errors import PovspecError, one_line
from povspec.language.words import NUMERAL
from povspec.report.writers.spreadsheet import workbook

_FORMULA = r"^[=+\-@\t\r]"
_SHEET_ROWS = 1_048_575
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


@contextmanager
def _unnamed_until_whole(path: Path) -> Iterator[pa.NativeFile]:
    """A stream that is copied to `path` at the end.

    Until then its file has no name, so a run that is killed while it scores leaves no scores.
    """
    with tempfile.TemporaryFile(dir=path.parent) as file:
        # Arrow closes the stream that it is given, so it gets a second one on the same file.
        with open(file.fileno(), "wb", closefd=False) as stream:
            yield pa.PythonFile(stream, "w")
        file.seek(0)
        with path.open("wb") as named:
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
    quoted = [
        name if re.fullmatch(r"\w+", name) else '"' + name.replace('"', '""') + '"'
        for name in names
    ]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    with _unnamed_until_whole(path) as file, pa.output_stream(file, compression) as stream:
        stream.write((separator.join(quoted) + "\n").encode())
        for table in tables:
            pyarrow.csv.write_csv(
                pa.table([*map(_escape_formulas, table.columns)], names), stream, options
            )


def _write_parquet(schema: pa.Schema, tables: Iterator[pa.Table], path: Path) -> None:
    import pyarrow.parquet

    repeating = [
        field.name for field in schema if field.name == "reason" or field.type == pa.int8()
    ]
    options = {"use_dictionary": repeating, "store_schema": False, "write_statistics": False}
    with (
        _unnamed_until_whole(path) as file,
        pyarrow.parquet.ParquetWriter(file, schema, **options) as writer,
    ):
        for table in tables:
            writer.write_table(table)


def _write_workbook(schema: pa.Schema, tables: Iterator[pa.Table], path: Path) -> None:
    packed = io.BytesIO()
    with workbook(packed, scratch=path.parent) as book:
        sheet = book.add_worksheet("Scores")
        row = 0
        for index, name in enumerate(schema.names):
            sheet.write_string(0, index, name)
        for table in tables:
            if row + table.num_rows > _SHEET_ROWS:
                raise PovspecError(f"a sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet")
            for cells in zip(*(column.to_pylist() for column in table.columns), strict=True):
                row += 1
                for index, cell in enumerate(cells):
                    if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
                        sheet.write_string(row, index, str(cell))
                    elif cell is not None:
                        sheet.write_number(row, index, cell)
    path.write_bytes(packed.getvalue())


def _write_stata_or_spss(
    suffix: str, schema: pa.Schema, tables: Iterator[pa.Table], path: Path
) -> None:
    import pyreadstat

    table = pa.concat_tables(tables)
    for index, field in enumerate(schema):
        too_big_for_double = (
            field.type in (pa.int64(), pa.uint64()) and (pc.max(table[index]).as_py() or 0) > 2**53
        )
        if too_big_for_double or pa.types.is_dictionary(field.type):
            table = table.set_column(
                index, field.name, table[index].cast(pa.string()).fill_null("")
            )
    write = pyreadstat.write_dta if suffix == ".dta" else pyreadstat.write_sav
    names = [re.sub(r"\W", "_", name) for name in schema.names]
    try:
        write(table.rename_columns(names).to_pandas(), str(path))
    except (pyreadstat.PyreadstatError, pyreadstat.ReadstatError) as error:
        if "Unable to write data" in str(error):  # all that ReadStat says of a full disk
            raise OSError(errno.ENOSPC, str(error)) from None
        raise PovspecError(
            f"cannot write a {suffix} file ({one_line(error)}). Write .csv"
        ) from None
    if not _is_complete(suffix, path, names[0], table.num_rows):
        raise OSError(errno.ENOSPC, "the file was cut short")


def _is_complete(suffix: str, path: Path, column: str, rows: int) -> bool:
    """ReadStat reports a write that is cut short, but not one that fails outright. So read back."""
    import pyreadstat

    read = pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav
    try:
        cells, _ = read(str(path), usecols=[column], output_format="dict")
    except pyreadstat.ReadstatError:
        return False
    ending = b"</stata_dta>" if suffix == ".dta" else b""  # Stata needs it, and ReadStat does not
    with path.open("rb") as file:
        file.seek(-len(ending), io.SEEK_END)
        return len(cells[column]) == rows and file.read() == ending


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_write_delimited, ",", None),
    ".tsv": partial(_write_delimited, "\t", None),
    ".csv.gz": partial(_write_delimited, ",", "gzip"),
    ".tsv.gz": partial(_write_delimited, "\t", "gzip"),
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
    ".dta": partial(_write_stata_or_spss, ".dta"),
    ".sav": partial(_write_stata_or_spss, ".sav"),
}
