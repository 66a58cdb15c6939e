"""Calls to ReadStat, which reads Stata, SPSS and SAS. Every text comes back as its stored bytes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from povspec.errors import PovspecError
from povspec.files.diagnosis import Malformed, parsing
from povspec.files.formats import endings

_READERS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_BYTES = "ISO-8859-1"  # has a character for every byte, so a text read in it gives its bytes back
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")


@dataclass(frozen=True, eq=False)
class Variable:
    """A column as the file's dictionary describes it.

    Attributes:
        kind: "string", "long string" (Stata's strL), "float", "double" or a kind of integer.
        display: The display format, such as `%td`.
        labels: Value labels, by number or by string.
    """

    name: bytes
    kind: str
    display: str
    question: bytes
    labels: Mapping[float | bytes, bytes]


def dictionary(path: Path) -> tuple[list[Variable], int | None]:
    """The variables, and the number of rows if the file states it. A cut file is a fault."""
    suffix = path.suffix.lower()
    if suffix == ".dta":
        with endings.WatchedFile(path) as stream:
            _, meta = _read(path, stream, metadataonly=True)
        if stream.is_cut:
            raise endings.cut_short(path)
    else:
        _, meta = _read(path, metadataonly=True)
    if not meta.column_names:
        raise PovspecError(f"{path.name}: the file has no columns")
    if suffix == ".xpt":
        endings.check_transport(path, sum(meta.variable_storage_width.values()))
    label_sets = _catalogue(path) if suffix == ".sas7bdat" else meta.value_labels
    carrier = _carrier(path)
    variables = []
    for name in meta.column_names:
        is_long = suffix == ".dta" and not meta.variable_storage_width[name]
        labels = {
            value.encode(carrier) if isinstance(value, str) else value: label.encode(carrier)
            for value, label in label_sets.get(meta.variable_to_label.get(name), {}).items()
        }
        variable = Variable(
            name=name.encode(carrier),
            kind="long string" if is_long else meta.readstat_variable_types[name],
            display=meta.original_variable_types[name] or "",
            question=(meta.column_names_to_labels[name] or "").encode(carrier),
            labels=labels,
        )
        variables.append(variable)
    return variables, meta.number_rows or None


def declared_encoding(path: Path) -> str | None:
    """The encoding that the file names, or that its version implies."""
    if path.suffix.lower() == ".dta":
        with path.open("rb") as stream:
            return "utf-8" if _UNICODE_STATA.match(stream.read(40)) else "cp1252"
    try:
        return _read(path, metadataonly=True, encoding=None)[1].file_encoding
    except Malformed:  # its own labels are not in that encoding
        return None


def cells(path: Path, variables: Sequence[Variable], start: int, size: int) -> list[list[Any]]:
    """Each variable's cells in `size` rows from `start`, or in all if `size` is 0."""
    carrier = _carrier(path)
    names = {variable: variable.name.decode(carrier) for variable in variables}
    short = [name for variable, name in names.items() if variable.kind != "long string"]
    read = _read(path, usecols=short, row_offset=start, row_limit=size)[0] if short else {}
    columns = []
    for variable in variables:
        if variable.kind == "long string":
            columns.append(_long_strings(path, variable, start, size))
        elif variable.kind == "string":
            columns.append([(text or "").encode(carrier) for text in read[names[variable]]])
        else:
            columns.append(read[names[variable]])
    return columns


def _long_strings(path: Path, variable: Variable, start: int, size: int) -> list[bytes]:
    """ReadStat always takes a strL for UTF-8. In format 117, pandas keeps its bytes."""
    name = variable.name.decode(_BYTES)
    if declared_encoding(path) != "utf-8":
        import pandas as pd

        with parsing(ValueError):
            table = pd.read_stata(path, columns=[name], convert_categoricals=False)
        return [text.encode(_BYTES) for text in table[name].iloc[start:][: size or None]]
    try:
        read, _ = _read(path, usecols=[name], row_offset=start, row_limit=size)
    except Malformed as error:
        if not isinstance(error.__cause__, UnicodeError):
            raise
        raise PovspecError(
            f"{path.name}: column {name} holds a strL that is not in UTF-8. "
            f"In Stata, store it as a plain string: recast str2045 {name}, force"
        ) from None
    return [(text or "").encode() for text in read[name]]


def _carrier(path: Path) -> str:
    """A portable file has its own table of characters, which ReadStat always applies."""
    return "utf-8" if path.suffix.lower() == ".por" else _BYTES


def _catalogue(path: Path) -> dict[str, dict[Any, str]]:
    """The value labels of a SAS file, which are in a catalogue beside it."""
    import pyreadstat

    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.is_file():
            try:
                return pyreadstat.read_sas7bcat(str(catalogue), encoding=_BYTES)[1].value_labels
            except pyreadstat.ReadstatError as error:
                raise PovspecError(
                    f"{catalogue.name}: the labels of {path.name} cannot be read ({error}). "
                    "Copy the catalogue again, or move it away to read the codes alone"
                ) from error
    return {}


def _read(path: Path, stream: IO[bytes] | None = None, **options: Any) -> tuple[Any, Any]:
    import pyreadstat

    suffix = path.suffix.lower()
    options = {"encoding": _BYTES, **options}
    if suffix == ".por":
        del options["encoding"]
    read = getattr(pyreadstat, _READERS[suffix])
    with parsing(pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        return read(
            stream or str(path), disable_datetime_conversion=True, output_format="dict", **options
        )
