"""Stata, SPSS and SAS files: codes as stored, with the labels beside them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from povspec.files.formats import calendars, endings, readstat
from povspec.files.formats.readstat import Variable
from povspec.files.formats.stored_text import Decoder, decoder_for
from povspec.files.frame import Frame, FrameLoader, Request, Source, as_doubles, frame_of
from povspec.files.names import Names
from povspec.files.numerals import Marks
from povspec.language.words import code, fold

_DATES = {
    ".dta": calendars.stata_dates,
    **dict.fromkeys((".sav", ".zsav", ".por"), calendars.spss_dates),
    **dict.fromkeys((".sas7bdat", ".xpt"), calendars.sas_dates),
}
SUFFIXES = tuple(_DATES)
_TYPES = {"float": pa.float32(), "double": pa.float64()}  # the other numbers are integers
_STRINGS = ("string", "long string")
_CELLS_A_PART = 10_000_000
_CELLS_SAMPLED = 1_000_000  # for their encoding


def open_labelled(request: Request) -> Source:
    """Stata, SPSS and SAS, with their variable and value labels."""
    path = request.path
    variables, rows = readstat.dictionary(path)
    decoder = decoder_for(request, _texts(request, variables), readstat.declared_encoding(path))
    named = {decoder.name(variable.name): variable for variable in variables}

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        size = max(_CELLS_A_PART // max(len(wanted), 1), 1)
        # With no column wanted, one is still read, to count the rows.
        chosen = {name: named[name] for name in wanted} or {"": variables[0]}
        for start in range(0, rows or 1, size):
            count = min(size, rows - start) if rows else 0
            yield partial(_frame, request, decoder, chosen, start, count)

    return Source(path.name, Names(named, path.name), parts, notes=decoder.notes, rows=rows)


def _texts(request: Request, variables: Sequence[Variable]) -> list[bytes]:
    """What shows the file's encoding: its labels, or else the strings in use, or else any."""
    texts = [
        text
        for variable in variables
        for text in (variable.name, variable.question, *variable.labels.values())
    ]
    strings = [variable for variable in variables if variable.kind in _STRINGS]
    used = [string for string in strings if fold(string.name.decode("latin-1")) in request.words]
    others = [string for string in strings if string not in used and string.kind == "string"]
    for sampled in (used, others):
        if sampled and all(text.isascii() for text in texts):
            columns = readstat.cells(request.path, sampled, 0, _CELLS_SAMPLED // len(sampled))
            texts = [text for column in columns for text in dict.fromkeys(column) if text]
    return texts


def _frame(
    request: Request, decoder: Decoder, wanted: Mapping[str, Variable], start: int, size: int
) -> Frame:
    columns = readstat.cells(request.path, list(wanted.values()), start, size)
    if len(columns[0]) < size:
        raise endings.cut_short(request.path)
    cells, labels, questions = {}, {}, {}
    for (name, variable), values in zip(wanted.items(), columns, strict=True):
        if not name:
            continue
        questions[name] = decoder.text(variable.question, name)
        labels[name] = {
            _code(value, variable, decoder, name): decoder.text(label, name)
            for value, label in variable.labels.items()
        }
        if variable.kind in _STRINGS:
            cells[name] = _strings(values, decoder, name)
        else:
            numbers = pa.array(values, _TYPES.get(variable.kind, pa.int32()), from_pandas=True)
            with_dates = _DATES[request.path.suffix.lower()]
            codes = {*labels[name], *request.options.missing}
            cells[name] = with_dates(numbers, variable.display, codes)
    rows = np.arange(start + 1, start + 1 + len(columns[0]))
    marks = dict.fromkeys(cells, Marks(doubt_points=True))  # a string holds what someone typed
    return frame_of(request.path.name, rows, cells, labels=labels, question=questions, marks=marks)


def _strings(values: list[bytes], decoder: Decoder, name: str) -> pa.Array:
    texts = {value: decoder.text(value, name) for value in set(values)}
    return pa.array([texts[value] for value in values], pa.string())


def _code(value: Any, variable: Variable, decoder: Decoder, name: str) -> str:
    """A labelled value, spelt as the cells that hold it will be."""
    if isinstance(value, bytes):
        return code(decoder.text(value, name))
    if isinstance(value, float) and variable.kind == "float":
        value = as_doubles(pa.array([value], pa.float32()))[0].as_py()
    return code(str(value))
