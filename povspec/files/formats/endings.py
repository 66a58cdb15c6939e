"""Finds the cuts that ReadStat passes over: in a SAS transport file, and in Stata's labels."""

import io
import mmap
import re
from pathlib import Path

from povspec.errors import PovspecError

_RECORD = 80  # bytes
_OBSERVATIONS = re.compile(rb"HEADER RECORD\*{7}OBS(?:V8| {2}) {3}HEADER RECORD!{7}( *\d*)")
_NEXT_MEMBER = b"HEADER RECORD*******MEMB"


def cut_short(path: Path) -> PovspecError:
    """The fault for a file that has lost its end."""
    return PovspecError(f"{path.name}: the file is cut short. Copy or export it again")


def check_transport(path: Path, row_bytes: int) -> None:
    """A whole .xpt has one table, whose last row is followed by spaces up to a full record.

    Version 8 also states its rows. In version 5, a cut where both a row and a record end is unseen.
    """
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.find(b"HEADER RECORD*******OBS")
        header = _OBSERVATIONS.match(data[start : start + _RECORD])
        if not header:
            raise cut_short(path)
        if data.find(_NEXT_MEMBER, start) >= 0:
            raise PovspecError(f"{path.name}: holds several tables. Export each to its own file")
        rows, spare = divmod(len(data) - start - _RECORD, row_bytes)
        padding = data[len(data) - spare :]
        stated = int(header[1][:15].strip() or 0)
        if len(data) % _RECORD or padding.strip(b" \0") or rows < stated:
            raise cut_short(path)


class WatchedFile(io.BufferedReader):
    """A Stata file that notices a request for bytes past its end.

    Value labels come last, and ReadStat takes a broken table of them for the end of the file.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self.size = path.stat().st_size
        self.is_cut = False
        if self.read(11) == b"<stata_dta>":
            self.seek(max(self.size - 1000, 0))
            self.is_cut = b"</stata_dta>" not in self.read()
        self.seek(0)

    def read(self, size: int | None = -1, /) -> bytes:
        start = self.tell()
        data = super().read(size)
        # Before format 117, the end is found by asking for the 4-byte length of one more table.
        is_proper_end = start == self.size and size is not None and size <= 4
        if size is not None and len(data) < size and not is_proper_end and start > 0:
            self.is_cut = True
        return data
