"""Opens a plain, gzipped or zipped file as one stream of bytes, within the size limits."""

import gzip
import io
import zipfile
from pathlib import Path
from typing import IO, Any

from povspec import limits
from povspec.errors import PovspecError, some


def unpacked(path: Path) -> IO[bytes]:
    allowed = max(limits.UNPACKED_FREELY, limits.UNPACKED_RATIO * path.stat().st_size)
    allowed = min(allowed, limits.UNPACKED_BYTES)
    if path.suffix.lower() == ".gz":
        return io.BufferedReader(_Limited(gzip.open(path), allowed, path.name))
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            member = table_in(archive, path.name)
            if member.file_size > allowed:
                raise too_large(path.name, allowed)
            return archive.open(member)
    return path.open("rb")


def table_in(archive: zipfile.ZipFile, file: str) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir()
        and not member.filename.startswith("__MACOSX/")
        and not Path(member.filename).name.startswith(".")
    ]
    tables = [m for m in members if Path(m.filename).suffix.lower() in (".csv", ".tsv", ".tab")]
    tables = tables or [m for m in members if Path(m.filename).suffix.lower() == ".txt"]
    if len(tables) != 1:
        held = some([member.filename for member in members], 6) or "nothing"
        raise PovspecError(f"{file}: a zip must hold one CSV or TSV table, not {held}. Unpack it")
    if tables[0].flag_bits & 1:
        raise PovspecError(f"{file}: the zip is locked with a password. Unpack it")
    return tables[0]


def too_large(file: str, allowed: int) -> PovspecError:
    return PovspecError(f"{file}: unpacks past the limit of {allowed:,} bytes for its size")


class _Limited(io.RawIOBase):
    """A gzip file does not state its true size, so the bytes are counted as they come."""

    def __init__(self, stream: gzip.GzipFile, allowed: int, file: str) -> None:
        self.stream, self.allowed, self.file = stream, allowed, file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.stream.readinto(buffer)
        if self.stream.tell() > self.allowed:
            raise too_large(self.file, self.allowed)
        return size

    def close(self) -> None:
        self.stream.close()
        super().close()
