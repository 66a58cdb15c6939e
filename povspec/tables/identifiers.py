"""Ids, keys, strata, clusters and groups as their file spells them. 1.1 and 1.10 are two."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.files.entries import as_floats

_EXACT_IN_A_DOUBLE = 2**53
_SCIENTIFIC = r"^\s*-?[0-9]([.,][0-9]+)?[eE]\+[0-9]{2}\s*$"


def spelled(cells: pa.Array) -> pa.Array:
    """Cells as text. A whole number has all its digits, with no exponent and no decimal point."""
    texts = cells.cast(pa.string())
    if not pa.types.is_floating(cells.type):
        return texts
    values = as_floats(cells)
    is_whole = (np.abs(values) < _EXACT_IN_A_DOUBLE) & (values == np.floor(values))
    digits = pa.array(np.where(is_whole, values, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(np.isnan(values), None, pc.if_else(is_whole, digits, texts))


def composed(texts: pa.Array) -> pa.Array:
    """Texts with each accented letter in one Unicode form, since the forms look the same."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    return pc.utf8_normalize(texts, "NFC")


def entry_identifiers(column: Column) -> pa.Array:
    """Each of a column's entries as the text that identifies it, without the padding around it."""
    refuse_rounded(column)
    return composed(spelled(column.entries.cells))


def blank_entries(column: Column) -> Flags:
    """Which entries identify nothing. A file's `missing: 99` does not unname household 99."""
    numerals = {text for text in column.missing if text.isdigit()}
    return replace(column, missing=column.missing - numerals).blank if numerals else column.blank


def folded_entries(column: Column) -> pa.Array:
    """Each entry as text in lower case, with a decimal point for a decimal comma."""
    texts = pc.utf8_lower(pc.utf8_normalize(column.entries.cells.cast(pa.string()), "NFC"))
    return pc.replace_substring_regex(texts, r"^(\d+),(\d+)$", r"\1.\2")


def refuse_rounded(column: Column) -> None:
    """Raise a fault if the file has lost the last digits of some identifiers."""
    cells = column.cells
    if pa.types.is_dictionary(cells.type):
        is_rounded = _are_rounded(cells.dictionary, column)
        if is_rounded.any():
            is_rounded = _are_rounded(cells.dictionary_decode(), column)
    else:
        is_rounded = _are_rounded(cells, column)
    if is_rounded.any():
        example = cells[int(is_rounded.argmax())].as_py()
        raise PovspecError(
            f"{column.origin.cite(is_rounded)}, column {column.name}: {example} may have lost its "
            "last digits, as a long number does in Excel and most other software, so it identifies "
            "nothing. Take this column again from its source, and keep it as text"
        )


def _are_rounded(cells: pa.Array, column: Column) -> Flags:
    is_rounded = np.zeros(len(cells), bool)
    if column.is_text:
        suspects = pc.indices_nonzero(pc.match_substring(cells, "+").fill_null(False))
        is_scientific = pc.match_substring_regex(cells.take(suspects), _SCIENTIFIC)
        suspects = suspects.filter(is_scientific).to_numpy()
        is_rounded[suspects] = [not _is_exact(text) for text in cells.take(suspects).to_pylist()]
        if column.exact_below < _EXACT_IN_A_DOUBLE:  # a workbook's numbers, among its texts
            too_long = rf"^-?\d{{{len(str(int(column.exact_below)))},}}$"
            is_rounded |= np.asarray(pc.match_substring_regex(cells, too_long).fill_null(False))
    elif pa.types.is_floating(cells.type) or column.exact_below < _EXACT_IN_A_DOUBLE:
        is_rounded = np.abs(as_floats(cells)) >= column.exact_below
    return is_rounded


def _is_exact(scientific: str) -> bool:
    """R writes 1e+05 where that is exact, and shorter than 100000. Excel's 1.23457E+11 is not."""
    text = scientific.strip().lstrip("-")
    digits = int(text[-2:]) + 1
    return "e" in text and len(text) < digits <= 15
