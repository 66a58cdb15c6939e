"""Bytes on disk. All tapes share one file without a name, which no crash can leave behind."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedRandom

import numpy as np
from numpy.typing import NDArray

from povspec.errors import PovspecError

_PAGE = 2**20


@contextmanager
def _needing_room() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        folder = tempfile.tempdir or "a temporary folder"  # unset if none had any room
        raise PovspecError(
            f"data this large needs room in {folder} ({error.strerror}). "
            "Free some, or set TMPDIR to a folder on a larger disk"
        ) from None


class _File:
    def __init__(self, handle: BufferedRandom) -> None:
        self.handle = handle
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
        with _needing_room():
            self._file = next(iter(_open), None) or _File(tempfile.TemporaryFile())  # noqa: SIM115
        _open.add(self._file)
        self._pages: list[int] = []
        self.size = 0
        weakref.finalize(self, self._file.free.extend, self._pages)

    def append(self, data: NDArray[np.uint8]) -> None:
        file = self._file
        with file.lock, _needing_room():
            while len(self._pages) * file.width < self.size + len(data):
                self._pages.append(file.page())
            for piece in self._seeking(self.size, data):
                file.handle.write(piece)
            file.handle.flush()
        self.size += len(data)

    def read(self, start: int, stop: int) -> NDArray[np.uint8]:
        data = np.empty(stop - start, np.uint8)
        with self._file.lock, _needing_room():  # a seek retries any write that failed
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
