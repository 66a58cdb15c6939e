"""Counts a column's small whole numbers as it is stored, which spares a census a pass for each."""

from collections import Counter

import numpy as np
import pyarrow as pa

from povspec.arrays import Ints
from povspec.files.entries import encode


class SmallCells:
    """How many rows hold each cell of a one-byte column, and the place of the first."""

    def __init__(self) -> None:
        self._rows: Counter[int | None] = Counter()
        self._places: dict[int | None, int] = {}

    def add(self, cells: pa.Array, places: Ints) -> None:
        """Count the next rows."""
        index, different = encode(cells)
        for position, cell in enumerate([None, *different.to_pylist()], -1):
            holds_it = index == position
            if holds_it.any():
                self._rows[cell] += int(np.count_nonzero(holds_it))
                self._places.setdefault(cell, int(places[holds_it.argmax()]))

    def table(self) -> pa.Table:
        """A row for each `cell`, with its `rows` and `place`, in order of place."""
        cells = sorted(self._places, key=self._places.__getitem__)
        return pa.table(
            {
                "cell": pa.array(cells, pa.int8()),
                "rows": [self._rows[cell] for cell in cells],
                "place": [self._places[cell] for cell in cells],
            }
        )
