"""Values that are dear to work out and too many for memory, kept in a temporary file."""

import io
import pickle
import tempfile
from collections.abc import Hashable
from contextlib import ExitStack, suppress
from typing import Any

from povspec.tables.room import needing_room


class Shelf:
    """Values by key. Its file is private, and goes when the stack closes or the process ends."""

    def __init__(self, stack: ExitStack) -> None:
        with needing_room():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (the stack closes it)
        stack.callback(self._close)
        self._starts: dict[Hashable, int] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._starts

    def __setitem__(self, key: Hashable, value: Any) -> None:
        with needing_room():
            start = self._file.seek(0, io.SEEK_END)
            pickle.dump(value, self._file, protocol=5)
            self._file.flush()
        self._starts[key] = start

    def _close(self) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._file.close()

    def __getitem__(self, key: Hashable) -> Any:
        self._file.seek(self._starts[key])
        return pickle.load(self._file)
