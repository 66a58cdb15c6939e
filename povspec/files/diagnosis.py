"""Why a file could not be read: locked, protected, misnamed, damaged, or a fault of the reader."""

import lzma
import mmap
import re
import traceback
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from povspec.errors import PovspecError, one_line

_EXCEL = (".xlsx", ".xlsm", ".xlsb")
# How each format starts, what it is called, and the suffixes under which it is read.
_SIGNATURES = (
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "a Stata file", (".dta",)),
    (rb"\$FL[23]", "an SPSS file", (".sav", ".zsav")),
    (rb"\x00{12}\xc2\xea\x81\x60", "a SAS file", (".sas7bdat",)),
    (rb"HEADER RECORD\*{7}LIB", "a SAS transport file", (".xpt",)),
    (rb"PAR1", "a Parquet file", (".parquet", ".pq")),
    (rb"RD[ABX][23]\n|[ABX]\n\x00", "an R file", (".rds", ".rda", ".rdata")),
    (rb"\xd0\xcf\x11\xe0", "an old Excel workbook", (".xls",)),
    (rb"PK\x03\x04.{26}mimetype", "an OpenDocument workbook", (".ods",)),
    (rb"PK\x03\x04.{26}(\[Content_|_rels|xl/|docProps)", "an Excel workbook", _EXCEL),
    (rb"PK\x03\x04", "a zip", (".zip", *_EXCEL, ".ods")),
    (rb"\x1f\x8b", "packed with gzip", (".gz", ".rds", ".rda", ".rdata")),
    (rb"BZh[1-9]1AY", "packed with bzip2", (".bz2", ".rds", ".rda", ".rdata")),
    (rb"\xfd7zXZ", "packed with xz", (".xz", ".rds", ".rda", ".rdata")),
)
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
PASSWORD = "the file is protected by a password. Save a copy without one"
_UNREADABLE_KINDS = (
    (rb".{36}ENCRYPTED|PARE", PASSWORD),
    (
        rb"\*\*COMPRESSED\*\*",
        "it was made by SAS's PROC CPORT, which only SAS reads. Save it as .sas7bdat",
    ),
    (
        rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml))",
        "it is a web page or XML, whatever its name says. If it shows the table when opened "
        "in Excel, save it from there as .xlsx; if not, download it again",
    ),
)
_BROKEN_PACKING = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class Malformed(Exception):
    """A format's library refused the file's bytes. `reading` says what that means for the user."""


@contextmanager
def parsing(*complaints: type[BaseException]) -> Iterator[None]:
    """Around a call to a format's library, these exceptions are about the file's bytes."""
    try:
        yield
    except complaints as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise Malformed(one_line(error)) from error


@contextmanager
def reading(path: Path, file: str) -> Iterator[None]:
    """Turn any failure to read `path` into a fault that gives its cause, and calls it `file`."""
    try:
        yield
    except MemoryError:
        raise
    except PovspecError as error:  # a reader knows its file only by its last name
        faults = (
            file + fault.removeprefix(path.name) if fault.startswith(path.name) else fault
            for fault in error.faults
        )
        raise type(error)(*faults).with_tracebacks(error.tracebacks) from None
    except Exception as error:
        fault = PovspecError(f"{file}: {_cause(path, error)}")
        raise fault.with_tracebacks(["".join(traceback.format_exception(error))]) from error


def cannot_open(error: OSError) -> str:
    """The system's refusal to open a file or folder, with its cure."""
    if isinstance(error, PermissionError):
        return (
            "it is locked, or you have no permission to read it. "
            "Close it in any other program, or ask its owner for access"
        )
    return f"the system cannot read it ({error.strerror}). Check that its drive or link works"


def _cause(path: Path, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return cannot_open(error)
    if not isinstance(error, (Malformed, OSError, *_BROKEN_PACKING)):
        return (
            f"its reader failed ({type(error).__name__}: {one_line(error)}). The file may well "
            "be sound: save it in another format, and report this with the output of --debug"
        )
    return _other_kind(path) or (
        f"the file is damaged or cut short ({one_line(error)}). Copy or export it again"
    )


def _other_kind(path: Path) -> str | None:
    """What is the matter, if the file is sound but is not what its suffix says."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data[:1000]
        is_office = start.startswith(b"\xd0\xcf\x11\xe0")
        if is_office and data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
            return PASSWORD
    for signature, cause in _UNREADABLE_KINDS:
        if re.match(signature, start, re.DOTALL):
            return cause
    suffix = path.suffix.lower()
    for signature, kind, suffixes in _SIGNATURES:
        if re.match(signature, start, re.DOTALL):
            if suffix in suffixes:
                return None
            packed = suffixes[0] in (".gz", ".bz2", ".xz")
            cure = "Unpack it" if packed else f"Rename it to end in {suffixes[0]}"
            return f"it is {kind}, though its name ends in {suffix}. {cure}"
    is_table = re.match(rb"[^\x00-\x08]*[,;\t|][^\x00-\x08]*\n[^\x00-\x08]*\Z", start)
    if is_table and suffix not in (*_TEXT_SUFFIXES, ".por"):
        return f"it is a text table, though its name ends in {suffix}. Rename it to end in .csv"
    return None
