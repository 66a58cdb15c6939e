"""Dictionary encoding: a column as its distinct cells, and an index into them for each row."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Floats, Ints
from povspec.language import words

_FEW = 12  # entries that are quicker counted one by one


@dataclass(frozen=True, eq=False)
class Entries:
    """A column's distinct cells. The last is the blank, which `index` points to as -1."""

    index: Ints
    cells: pa.Array
    values: Floats  # NaN where the cell is not a number
    frequencies: Ints | None

    @cached_property
    def spellings(self) -> list[str]:
        """Each entry as text, as the file has it."""
        cells = self.cells.to_pylist()
        return [cell if isinstance(cell, str) else _spelled(cell) for cell in cells]

    @cached_property
    def codes(self) -> list[str]:
        """Each entry in its standard spelling, in which 1, 1.0 and "01" are the same."""
        exact = (np.abs(self.values) < 2**53).tolist()
        triples = zip(self.spellings, self.values.tolist(), exact, strict=True)
        return [_code(text, value, is_exact) for text, value, is_exact in triples]

    @cached_property
    def counts(self) -> Ints:
        """The unweighted number of households that have each entry."""
        size = len(self.values)
        if self.frequencies is not None:
            counts = np.bincount(self.index + 1, self.frequencies, size).astype(int)
        elif size <= _FEW:
            counts = np.array([np.count_nonzero(self.index == i) for i in range(-1, size - 1)])
        else:
            counts = np.zeros(size, int)
            for block in np.array_split(self.index, len(self.index) // max(100_000, size) + 1):
                counts += np.bincount(block + 1, minlength=size)
        return np.roll(counts, -1)  # the blank was counted first, and belongs last

    @cached_property
    def words(self) -> dict[int, str]:
        """The folded text of each entry that is not a number."""
        positions = np.flatnonzero(np.isnan(self.values))
        texts = [str(cell or "") for cell in self.cells.take(positions).to_pylist()]
        return {int(i): words.fold(text) for i, text in zip(positions, texts, strict=True)}


def _code(text: str, value: float, is_exact: bool) -> str:
    """As codes, 1.1 and 1.10 differ, so a fraction that ends in 0 keeps its spelling."""
    if is_exact and value % 1 and re.fullmatch(r"[0-9]+[.,][0-9]+0", text):
        return words.code(text.replace(",", "."))
    return words.code(value if is_exact else text)


def _spelled(number: float | None) -> str:
    return "" if number is None or math.isnan(number) else repr(number).removesuffix(".0")


def encode(cells: pa.Array) -> tuple[Ints, pa.Array]:
    """Each row's position among the distinct cells, or -1 for a null; and those cells."""
    characters = _single_characters(cells)
    if characters is not None:  # as in a census; spares the hashing
        index, distinct = encode(characters)
        return index, distinct.view(pa.binary(1)).cast(pa.string())
    if pa.types.is_integer(cells.type) and not cells.null_count and len(cells):
        numbers = cells.to_numpy()
        least, greatest = int(numbers.min()), int(numbers.max())
        if greatest - least <= 1:  # as in a census's yes/no items; spares the hashing
            index = (numbers - numbers.dtype.type(least)).astype(np.int8, copy=False)
            return index, pa.array(range(least, greatest + 1), cells.type)
    coded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
    indices = coded.indices
    dtype = index_type(len(coded.dictionary))
    if indices.null_count:
        indices = indices.cast(pa.from_numpy_dtype(dtype)).fill_null(-1)
    return indices.to_numpy().astype(dtype, copy=False), coded.dictionary


def _single_characters(cells: pa.Array) -> pa.Array | None:
    """The bytes of a text column that has exactly one in each cell."""
    if not pa.types.is_string(cells.type) or cells.null_count or not len(cells):
        return None
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    if starts[-1] - starts[0] != len(cells) or (np.diff(starts) != 1).any():
        return None
    return pa.Array.from_buffers(pa.uint8(), len(cells), [None, text], offset=starts[0])


def decode(index: Ints, cells: pa.Array) -> pa.Array:
    """The inverse of `encode`, as an Arrow dictionary array."""
    blanks = index < 0 if index.min(initial=0) < 0 else None
    return pa.DictionaryArray.from_arrays(pa.array(index, mask=blanks), cells, safe=False)


def index_type(size: int) -> np.dtype[Any]:
    """The smallest signed integer type that can index this many entries."""
    return np.min_scalar_type(-size - 1)


def as_floats(cells: pa.Array) -> Floats:
    """Numeric cells in double precision, with NaN for a null."""
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
