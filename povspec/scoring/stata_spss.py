"""Tables as Stata's and SPSS's files, with the names and types that those programs accept."""

import errno
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from povspec.errors import PovspecError, one_line
from povspec.language.words import is_numeral
from povspec.scoring.id_types import has_ids, with_ids_as_imported, with_ids_as_stored
from povspec.scoring.keeping import is_kept, value_labels, with_kept_as_imported

_LARGEST_LONG = 2_147_483_620  # Stata's; the larger 32-bit integers are its missing values
_LABEL_BYTES = 80


@dataclass(frozen=True)
class Program:
    """A statistical program's rules for the names of variables."""

    suffix: str
    symbols: str  # allowed in a name, beside letters and digits
    unusable: str  # a pattern for reserved words, and for what a name cannot start with
    characters: int
    bytes: int
    ignores_case: bool


STATA = Program(
    suffix=".dta",
    symbols="_",
    unusable=r"[^\w]|\d|str\d|(byte|double|float|if|in|int|long|strL|using|with"
    r"|_(all|b|coef|cons|n|N|pi|pred|rc|se|skip|r_(b|ci|cri|crlb|crub|df|lb|p|se|ub|z|z_abs)))$",
    characters=32,
    bytes=128,
    ignores_case=False,
)
SPSS = Program(
    suffix=".sav",
    symbols="_.$#@",
    unusable=r"(?i)[\W\d_]|(all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)$",
    characters=64,
    bytes=64,
    ignores_case=True,
)


def variable_names(names: Sequence[str], program: Program, has_id: bool) -> list[str]:
    """A valid and distinct name for each column. One that is valid already is kept.

    A character that is not allowed becomes an underscore. In the id's name it is left out, as it
    is when these programs import the households from CSV or Excel.
    """
    chosen: dict[str, str] = {}  # by what the program compares of a name
    for position, name in enumerate(names):
        stem = _allowed(name, program, filler="" if has_id and position == 0 else "_")
        if not stem or re.match(program.unusable, stem):
            stem = f"v_{stem}"
        for number in count(1):
            variable = _shortened(stem, f"_{number}" if number > 1 else "", program)
            compared = variable.casefold() if program.ignores_case else variable
            if compared not in chosen:
                chosen[compared] = variable
                break
    return list(chosen.values())


def _allowed(name: str, program: Program, filler: str) -> str:
    def is_allowed(character: str) -> bool:
        is_mark = unicodedata.category(character) in ("Mn", "Mc")  # a vowel in Hindi or Thai
        is_alphanumeric = character.isalpha() or character.isdecimal()
        return is_alphanumeric or is_mark or character in program.symbols

    letters = unicodedata.normalize("NFC", name)
    return "".join(letter if is_allowed(letter) else filler for letter in letters).rstrip(".")


def _shortened(stem: str, ending: str, program: Program) -> str:
    stem = _first_bytes(stem[: program.characters - len(ending)], program.bytes - len(ending))
    return stem.rstrip(".") + ending


def _first_bytes(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _labels_by_number(field: pa.Field, program: Program, is_integer: bool) -> dict[float, str]:
    """A kept column's value labels. In Stata or an integer column, only whole numbers have any."""
    labels = {float(code): text for code, text in value_labels(field).items() if is_numeral(code)}
    if program == STATA or is_integer:
        return {int(c): text for c, text in labels.items() if not c % 1 and abs(c) <= _LARGEST_LONG}
    return labels


def _storable(cells: pa.ChunkedArray, is_copied: bool) -> pa.ChunkedArray:
    """Cells as text, doubles or 32-bit integers. An id too long for a double becomes text."""
    if pa.types.is_integer(cells.type) or (is_copied and _are_whole(cells)):
        largest = max(abs(end.as_py() or 0) for end in pc.min_max(cells).values())
        if largest <= _LARGEST_LONG:
            return cells.cast(pa.int32()) if is_copied and not cells.null_count else cells
        cells = cells.cast(pa.float64() if largest < 2**53 else pa.string())
    if pa.types.is_dictionary(cells.type) or pa.types.is_string(cells.type):
        return cells.cast(pa.string()).fill_null("")
    return cells


def _are_whole(cells: pa.ChunkedArray) -> bool:
    if pa.types.is_floating(cells.type):
        return bool(pc.all(pc.equal(pc.subtract(cells, pc.floor(cells)), 0)).as_py())
    return bool(pa.types.is_integer(cells.type))


def write_dataset(
    program: Program, schema: pa.Schema, tables: Iterator[pa.Table], path: Path
) -> None:
    """Write the tables as one file. A column whose name had to change keeps it as its label."""
    import pyreadstat

    imported = with_kept_as_imported(with_ids_as_imported(tables))
    table = pa.concat_tables(map(with_ids_as_stored, imported))
    has_id = has_ids(table)
    names = variable_names(schema.names, program, has_id)
    is_copied = [is_kept(field) or (has_id and not i) for i, field in enumerate(schema)]
    columns = list(map(_storable, table.columns, is_copied))
    frame = pa.table(columns, names).to_pandas()
    labels = {
        name: _first_bytes(original, _LABEL_BYTES)
        for name, original in zip(names, schema.names, strict=True)
        if name != original
    }
    formats = {  # or a long id is shown, and exported, as 1.235e+11
        name: "%16.0f" if program == STATA else "F16.0"
        for name, cells, copied in zip(names, columns, is_copied, strict=True)
        if copied and _are_whole(cells)
    }
    by_code = {
        name: _labels_by_number(field, program, frame[name].dtype.kind in "iu")
        for name, field, cells in zip(names, schema, columns, strict=True)
        if cells.type != pa.string()
    }
    options = {
        "column_labels": labels,
        "variable_format": formats,
        "variable_value_labels": {name: texts for name, texts in by_code.items() if texts},
    }
    path.touch()  # or ReadStat makes it, and denies the folder's group the right to write
    try:
        if program == STATA:
            # Stata 14's format is 118. The default, 119, opens only in Stata/MP.
            pyreadstat.write_dta(frame, str(path), version=14, **options)
        else:
            pyreadstat.write_sav(frame, str(path), **options)
    except (pyreadstat.PyreadstatError, pyreadstat.ReadstatError) as error:
        if "Unable to write data" in str(error):  # all that ReadStat says of a full disk
            raise OSError(errno.ENOSPC, str(error)) from None
        raise PovspecError(
            f"cannot write a {program.suffix} file ({one_line(error)}). Write .csv"
        ) from None
    if not _is_complete(program, path, names[0], table.num_rows):
        raise OSError(errno.ENOSPC, "the file was cut short")


def _is_complete(program: Program, path: Path, column: str, rows: int) -> bool:
    """ReadStat reports a write that is cut short, but not one that fails outright. So read back."""
    import pyreadstat

    read = pyreadstat.read_dta if program == STATA else pyreadstat.read_sav
    try:
        cells, _ = read(str(path), usecols=[column], output_format="dict")
    except pyreadstat.ReadstatError:
        return False
    ending = b"</stata_dta>" if program == STATA else b""  # Stata needs it, and ReadStat does not
    with path.open("rb") as file:
        file.seek(-len(ending), io.SEEK_END)
        return len(cells[column]) == rows and file.read() == ending
