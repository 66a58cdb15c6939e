"""The parts of a column made one, by way of the disk where they are large."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.survey.column import Column, Origin, as_floats, decode, encode, index_type
from povspec.survey.spilling import on_disk, spilled


def moved_to_disk(columns: Sequence[Column]) -> list[Column]:
    coded = [
        (as_floats(c.cells), None) if pa.types.is_floating(c.cells.type) else encode(c.cells)
        for c in columns
    ]
    arrays = on_disk([array for array, _ in coded]) if coded else []
    return [
        replace(column, cells=pa.array(array) if cells is None else decode(array, cells))
        for column, array, (_, cells) in zip(columns, arrays, coded, strict=True)
    ]


def concatenate(parts: Sequence[Column], origin: Origin) -> Column:
    labels: dict[str, str] = {}
    for part in parts:
        if any(labels.setdefault(code, label) != label for code, label in part.labels.items()):
            raise PovspecError(f"{part.origin.files[0]}: {part.name} is labelled unlike the rest")
    cells: pa.Array
    if all(pa.types.is_floating(part.cells.type) for part in parts):
        cells = pa.array(spilled(np.concatenate([as_floats(part.cells) for part in parts])))
    else:
        cells = _merged([encode(part.cells) for part in parts])
    return replace(parts[0], cells=cells, origin=origin, labels=labels)


def _merged(coded: list[tuple[Ints, pa.Array]]) -> pa.Array:
    kinds = {cells.type for _, cells in coded}
    kind = pa.string() if pa.string() in kinds else pa.float64() if len(kinds) > 1 else kinds.pop()
    cells = pa.concat_arrays([cells.cast(kind) for _, cells in coded])
    # Entries need not be unique, so a column of ids is spared the hashing.
    place = np.arange(len(cells), dtype=index_type(len(cells)))
    if len(cells) < 200_000:
        place, cells = encode(cells)
    ends = np.cumsum([len(own) for _, own in coded])
    pieces = [
        np.append(place[end - len(own) : end], place.dtype.type(-1)).take(index)
        for (index, own), end in zip(coded, ends, strict=True)
    ]
    return decode(spilled(np.concatenate(pieces)), cells)
