"""Opens a plain, compressed or zipped file as one stream of bytes, within the size limits."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from povspec import limits
from povspec.errors import PovspecError, some

_COMPRESSED: dict[str, Callable[[Path], io.BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_CENTRAL_HEADER = b"SubmissionDate,"


def allowed_bytes(path: Path, ceiling: int) -> int:
    """The most that a packed file of this size may unpack to."""
    return min(max(limits.UNPACKED_FREELY, limits.UNPACKED_RATIO * path.stat().st_size), ceiling)


def unpacked(path: Path) -> IO[bytes]:
    """The bytes of a text table, unpacked if it is a .gz, .bz2, .xz or .zip."""
    allowed = allowed_bytes(path, limits.UNPACKED_BYTES)
    if path.suffix.lower() in _COMPRESSED:
        stream = _COMPRESSED[path.suffix.lower()](path)
        return io.BufferedReader(_Limited(stream, allowed, path.name))
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            member = _table_in(archive, path.name)
            if member.file_size > allowed:
                raise too_large(path.name, allowed)
            try:
                return archive.open(member)
            except NotImplementedError:  # as Windows packs a large file
                raise PovspecError(
                    f"{path.name}: the zip is packed by a method that povspec lacks. Unpack it"
                ) from None
    return path.open("rb")


def _table_in(archive: zipfile.ZipFile, file: str) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir()
        and not member.filename.startswith("__MACOSX/")
        and not Path(member.filename).name.startswith(".")
    ]
    tables = [
        member
        for member in members
        if Path(member.filename).suffix.lower() in (".csv", ".tsv", ".tab")
    ]
    tables = tables or [
        member for member in members if Path(member.filename).suffix.lower() == ".txt"
    ]
    if len(tables) > 1:
        tables = [member for member in tables if _holds_submissions(archive, member)]
    if len(tables) != 1:
        held = some([member.filename for member in members], 6) or "nothing"
        raise PovspecError(f"{file}: a zip must hold one CSV or TSV table, not {held}. Unpack it")
    if tables[0].flag_bits & 1:
        raise PovspecError(f"{file}: the zip is locked with a password. Unpack it")
    return tables[0]


def _holds_submissions(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Whether this is ODK Central's main table, which it packs beside repeats and audit logs."""
    with suppress(RuntimeError), archive.open(member) as stream:  # locked, or oddly packed
        return stream.read(len(_CENTRAL_HEADER)) == _CENTRAL_HEADER
    return False


def too_large(file: str, allowed: int) -> PovspecError:
    """The fault for a file that unpacks to more than `allowed` bytes."""
    return PovspecError(f"{file}: unpacks past the limit of {allowed:,} bytes for its size")


class _Limited(io.RawIOBase):
    """A compressed file does not state its true size, so the bytes are counted as they come."""

    def __init__(self, stream: io.BufferedIOBase, allowed: int, file: str) -> None:
        self.stream = stream
        self.allowed = allowed
        self.file = file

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
