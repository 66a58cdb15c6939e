"""Stata, SPSS and SAS files: codes as stored, with the labels beside them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from povspec.errors import PovspecError
from povspec.files.formats import calendars
from povspec.files.frame import Frame, FrameLoader, Request, Source, as_doubles, frame_of
from povspec.files.names import Names
from povspec.language.words import code

_READERS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_DATES = {
    ".dta": calendars.stata_dates,
    **dict.fromkeys((".sav", ".zsav", ".por"), calendars.spss_dates),
    **dict.fromkeys((".sas7bdat", ".xpt"), calendars.sas_dates),
}
_TYPES = {"string": pa.string(), "float": pa.float32(), "double": pa.float64()}
SUFFIXES = tuple(_READERS)
_CELLS_A_PART = 10_000_000


def open_labelled(request: Request) -> Source:
    """Stata, SPSS and SAS, with their variable and value labels."""
    _, meta = _read(request, metadataonly=True)
    rows: int | None = meta.number_rows or None

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        size = max(_CELLS_A_PART // max(len(wanted), 1), 1)
        columns = list(wanted) or meta.column_names[:1]
        for start in range(0, rows or 1, size):
            yield partial(_frame, request, columns, start, min(size, rows - start) if rows else 0)

    file = request.path.name
    return Source(file, Names(meta.column_names, file), parts, rows=rows)


def _read(request: Request, **options: Any) -> tuple[dict[str, Any], Any]:
    import pyreadstat

    path = request.path
    suffix = path.suffix.lower()
    if request.options.encoding and suffix != ".por":
        options["encoding"] = request.options.encoding
    read = getattr(pyreadstat, _READERS[suffix])
    cells, meta = read(str(path), disable_datetime_conversion=True, output_format="dict", **options)
    if suffix == ".sas7bdat":  # its value labels are in a catalogue beside it
        for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
            if catalogue.is_file():
                formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
                used = meta.variable_to_label.items()
                meta.variable_value_labels = {
                    name: formats[label_set] for name, label_set in used if label_set in formats
                }
                break
    return cells, meta


def _frame(request: Request, wanted: list[str], start: int, size: int) -> Frame:
    read, meta = _read(request, usecols=wanted, row_offset=start, row_limit=size)
    rows = len(read[wanted[0]])
    if rows < size:
        raise PovspecError(f"{request.path.name}: the file is cut short. Copy it again")
    labels = {
        name: {code(_as_stored(value, name, meta)): str(label) for value, label in pairs.items()}
        for name, pairs in meta.variable_value_labels.items()
    }
    cells = {}
    for name, values in read.items():
        stored = meta.readstat_variable_types[name]
        cells[name] = pa.array(values, _TYPES.get(stored, pa.int32()), from_pandas=True)
        if stored != "string":
            with_dates = _DATES[request.path.suffix.lower()]
            codes = {*labels.get(name, ()), *request.options.missing}
            cells[name] = with_dates(cells[name], meta.original_variable_types[name] or "", codes)
    numbers = np.arange(start + 1, start + 1 + rows)
    question = meta.column_names_to_labels
    return frame_of(request.path.name, numbers, cells, labels=labels, question=question)


def _as_stored(value: Any, name: str, meta: Any) -> str:
    single = isinstance(value, float) and meta.readstat_variable_types.get(name) == "float"
    return str(as_doubles(pa.array([value], pa.float32()))[0].as_py() if single else value)
