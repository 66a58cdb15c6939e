"""Names for the array types in use, and blocks of their rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]
Rows = Ints | Flags | slice


def row_blocks(rows: int, columns: int = 3) -> Iterator[slice]:
    """Consecutive rows, few enough that a matrix of them stays in the processor's cache.

    No rows at all make one empty block.
    """
    step = max(200_000 // columns, 2000)
    return (slice(start, min(start + step, rows)) for start in range(0, max(rows, 1), step))
