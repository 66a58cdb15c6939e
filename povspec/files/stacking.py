"""The parts of a column made one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.column import Column, Origin, as_floats, decode, encode, index_type
from povspec.files.numerals import Marks


def add_labels(labels: dict[str, str], part: Column) -> None:
    if any(labels.setdefault(code, label) != label for code, label in part.labels.items()):
        raise PovspecError(f"{part.origin.files[0]}: {part.name} is labelled unlike the rest")


def concatenate(parts: Sequence[Column], origin: Origin) -> Column:
    labels: dict[str, str] = {}
    for part in parts:
        add_labels(labels, part)
    cells: pa.Array
    if all(pa.types.is_floating(part.cells.type) for part in parts):
        cells = pa.array(np.concatenate([as_floats(part.cells) for part in parts]))
    else:
        cells = _merged([encode(part.cells) for part in parts], parts[0].marks)
    return replace(parts[0], cells=cells, origin=origin, labels=labels)


def recast(cells: pa.Array, kind: pa.DataType, marks: Marks) -> pa.Array:
    """Numbers that join text are written with its decimal mark, or 1.125 would be thousands."""
    if pa.types.is_floating(cells.type) and kind == pa.string():
        return pc.replace_substring(cells.cast(kind), ".", marks.decimal or ".")
    return cells.cast(kind)


def _merged(coded: list[tuple[Ints, pa.Array]], marks: Marks) -> pa.Array:
    kinds = {cells.type for _, cells in coded}
    kind = pa.string() if pa.string() in kinds else pa.float64() if len(kinds) > 1 else kinds.pop()
    cells = pa.concat_arrays([recast(cells, kind, marks) for _, cells in coded])
    # Entries need not be unique, so a column of ids is spared the hashing.
    place = np.arange(len(cells), dtype=index_type(len(cells)))
    if len(cells) < 200_000:
        place, cells = encode(cells)
    ends = np.cumsum([len(own) for _, own in coded])
    pieces = [
        np.append(place[end - len(own) : end], place.dtype.type(-1)).take(index)
        for (index, own), end in zip(coded, ends, strict=True)
    ]
    return decode(np.concatenate(pieces), cells)
