"""Keeps a census's columns on disk, where the operating system pages them in as they are used."""

import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROWS = 4_000_000  # a table with more is spilled


def spilled(array: NDArray[Any]) -> NDArray[Any]:
    return on_disk([array])[0] if len(array) > ROWS else array


def on_disk(arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """Read-only copies in one file that has no name, and goes when they do."""
    with tempfile.TemporaryFile() as file:
        starts = []
        for array in arrays:
            starts.append(file.tell())
            file.write(np.ascontiguousarray(array).data)
            file.write(bytes(64 - file.tell() % 64))
        file.flush()
        mapped = np.asarray(np.memmap(file, mode="r"))
    return [
        mapped[at : at + own.nbytes].view(own.dtype) for at, own in zip(starts, arrays, strict=True)
    ]
