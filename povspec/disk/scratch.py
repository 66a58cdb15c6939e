"""Bytes on disk. All tapes share one file without a name, which no crash can leave behind."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from povspec.errors import PovspecError

_PAGE = 2**20


class _File:
    def __init__(self) -> None:
        self.handle = tempfile.TemporaryFile()  # noqa: SIM115
        self.lock, self.width = threading.Lock(), _PAGE
        self.pages, self.free = 0, list[int]()

    def __del__(self) -> None:
        with suppress(OSError):  # a full disk has been reported
            self.handle.close()

    def page(self) -> int:
        if self.free:
            return self.free.pop()
        self.pages += 1
        return self.pages - 1


_open: weakref.WeakSet[_File] = weakref.WeakSet()  # closed when its last tape goes


class Tape:
    """Written at its end, and read anywhere. Its pages are used again once it goes."""

    def __init__(self) -> None:
        self._file = next(iter(_open), None) or _File()
        _open.add(self._file)
        self._pages: list[int] = []
        self.size = 0
        weakref.finalize(self, self._file.free.extend, self._pages)

    def append(self, data: NDArray[np.uint8]) -> None:
        file = self._file
        with file.lock:
            while len(self._pages) * file.width < self.size + len(data):
                self._pages.append(file.page())
            try:
                for piece in self._seeking(self.size, data):
                    file.handle.write(piece)
                file.handle.flush()
            except OSError as error:
                raise PovspecError(
                    f"data this large needs room in {tempfile.gettempdir()} ({error.strerror}). "
                    "Free some, or set TMPDIR to a folder on a larger disk"
                ) from None
        self.size += len(data)

    def read(self, start: int, stop: int) -> NDArray[np.uint8]:
        data = np.empty(stop - start, np.uint8)
        with self._file.lock:
            for piece in self._seeking(start, data):
                self._file.handle.readinto(piece)
        return data

    def _seeking(self, start: int, data: NDArray[np.uint8]) -> Iterator[memoryview]:
        """The piece of `data` that each page holds, with the file at that place."""
        rest, width = data.data, self._file.width
        while len(rest):
            page, offset = divmod(start, width)
            self._file.handle.seek(self._pages[page] * width + offset)
            yield (piece := rest[: width - offset])
            start, rest = start + len(piece), rest[len(piece) :]
