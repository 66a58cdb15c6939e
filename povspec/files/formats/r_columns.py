"""One column of an R data frame as cells, value labels and a variable label."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from povspec import limits
from povspec.errors import PovspecError
from povspec.files import stored_dates
from povspec.files.diagnosis import Malformed
from povspec.files.entries import as_floats
from povspec.files.formats.r_objects import attributes_of, classes_of, expanded
from povspec.files.formats.stored_text import Decoder
from povspec.language.words import code, is_numeral

if TYPE_CHECKING:
    from rdata.parser import RObject

_LATIN1, _UTF8 = 1 << 2, 1 << 3  # R's marks on a string whose encoding it knows
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_LIKE_AN_ID = re.compile(r"\S*[0-9]{3}\S*")


def is_unmarked(string: "RObject") -> bool:
    """Whether a string is in the encoding of the computer that saved it, whichever that was."""
    return string.value is not None and not string.info.gp & (_LATIN1 | _UTF8)


@dataclass(frozen=True)
class Vector:
    """An R vector, with what is needed to read its text.

    Attributes:
        column: The name of the column that it is, or is an attribute of.
        most: The number of elements that a compact vector may expand to.
    """

    item: "RObject"
    column: str
    decoder: Decoder
    most: int

    def attribute(self, name: str) -> "Vector | None":
        """One of its attributes, if it has it."""
        item = attributes_of(self.item).get(name.encode())
        return None if item is None else Vector(item, self.column, self.decoder, self.most)

    def listed(self, name: str) -> list[Any]:
        """The elements of an attribute; none if it is absent or is no plain vector."""
        attribute = self.attribute(name)
        return [] if not attribute or attribute.plain is None else attribute.plain.to_pylist()

    def names(self) -> list[str]:
        """The names of its elements. One that cannot be decoded is no fault."""
        names = attributes_of(self.item).get(b"names")
        kind, strings = expanded(names, self.most) if names else ("", [])
        if kind != "STR":
            return [text or "" for text in strings]
        return [
            self.decoder.name(string.value) if is_unmarked(string) else self._text(string) or ""
            for string in strings
        ]

    @cached_property
    def plain(self) -> pa.Array | None:
        """Its elements, with null for NA; None for a list or anything else that is not answers."""
        kind, values = expanded(self.item, self.most)
        if kind == "STR":
            return pa.array([self._text(string) for string in values], pa.string())
        if kind == "SPELLED":
            return pa.array(values, pa.string())
        if kind == "REAL" and b"integer64" in classes_of(self.item):  # integers in a double's bits
            integers = values.view(np.int64)
            return pa.array(integers, mask=integers == np.iinfo(np.int64).min)
        if kind == "REAL":
            return pa.array(values, from_pandas=True)
        if kind in ("INT", "LGL"):
            return pa.array(np.ma.getdata(values), mask=np.ma.getmaskarray(values))
        return None

    def _text(self, string: "RObject") -> str | None:
        if is_unmarked(string):
            return self.decoder.text(string.value, self.column)
        encoding = "cp1252" if string.info.gp & _LATIN1 else "utf-8"  # R's latin1 is Windows's
        return None if string.value is None else string.value.decode(encoding, "replace")


def read_column(
    vector: Vector, rows: int, missing: Collection[str]
) -> tuple[pa.Array, dict[str, str]]:
    """The cells and value labels of a column. `missing` holds codes that must not become dates."""
    cells = vector.plain
    classes = classes_of(vector.item)
    if cells is None or len(cells) != rows:
        raise PovspecError(
            f"{vector.decoder.file}: column {vector.column} holds lists or a matrix, not answers. "
            "In R, make it a plain column"
        )
    if b"factor" in classes:
        return _factor(cells, vector.listed("levels"))
    labels = _value_labels(vector)
    cells = _without_declared_missing(cells, vector)
    codes = {*labels, *missing}
    if b"Date" in classes:
        cells = stored_dates.from_counts(cells, np.floor(as_floats(cells)) * 86_400, codes)
    elif b"POSIXct" in classes:
        cells = stored_dates.from_counts(cells, as_floats(cells), codes, _zone(vector))
    elif b"difftime" in classes:
        cells = pa.array(as_floats(cells) * _SECONDS[vector.listed("units")[0]], from_pandas=True)
    return cells, labels


def _factor(codes: pa.Array, levels: list[str | None]) -> tuple[pa.Array, dict[str, str]]:
    """Codes from 1 in the order of the levels, which label them.

    Levels that are ids, or that have a number among them, are given as themselves. The codes of
    factor(c(2, 5, "don't know")) are 1, 2 and 3, which would pass for the numbers.
    """
    positions = codes.fill_null(0).to_numpy() - 1
    if ((positions < -1) | (positions >= len(levels))).any():
        raise Malformed("a factor has a code with no level")
    texts = pa.array(levels, pa.string()).take(pa.array(positions, mask=positions < 0))
    given = [level for level in levels if level]
    has_numbers = any(is_numeral(level.strip()) for level in given)
    are_ids = all(map(_LIKE_AN_ID.fullmatch, given)) and given == sorted(given)
    if has_numbers or are_ids or len(given) > limits.ANSWERS:
        return texts, {}
    is_blank = np.array([not level for level in levels] + [True])[positions]
    labels = {str(position): level for position, level in enumerate(levels, 1) if level}
    return pa.array(positions + 1, mask=is_blank), labels


def _value_labels(vector: Vector) -> dict[str, str]:
    """From the named vector that haven, or the older foreign, keeps as an attribute."""
    for name in ("labels", "value.labels"):
        attribute = vector.attribute(name)
        if attribute:
            pairs = zip(vector.listed(name), attribute.listed("names"), strict=False)
            return {
                code(str(value)): label for value, label in pairs if value is not None and label
            }
    return {}


def _without_declared_missing(cells: pa.Array, vector: Vector) -> pa.Array:
    """Blank the values that SPSS calls user-missing, which haven can keep."""
    values, span = vector.listed("na_values"), vector.listed("na_range")
    if not values and not span:
        return cells
    stored = cells.to_numpy(zero_copy_only=False)
    is_missing = np.isin(stored, values)
    if span:
        is_missing |= (stored >= span[0]) & (stored <= span[1])
    return cells.take(pa.array(np.arange(len(cells)), mask=is_missing))


def _zone(vector: Vector) -> str | None:
    """Its time zone. Without one R uses the computer's own, which the file does not name."""
    zones = vector.listed("tzone")
    return zones[0] if zones and zones[0] else None
