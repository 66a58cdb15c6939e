"""Loads the sheets of a workbook: their cells, and which of them are merged."""

import io
import shutil
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from povspec import limits
from povspec.errors import PovspecError
from povspec.files.diagnosis import PASSWORD, parsing
from povspec.files.formats import choosing
from povspec.files.formats.packed import allowed_bytes, too_large
from povspec.files.frame import Request

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Merge = tuple[tuple[int, int], tuple[int, int]]  # row and column, of the first and the last cell
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass(frozen=True)
class Sheet:
    """A sheet from its cell A1. An empty cell is "", and a merge has its value in its first."""

    rows: list[list[Any]]
    merges: list[Merge]


def load_sheets(request: Request) -> dict[str, Sheet]:
    """The sheets that the spec allows, and that are not empty."""
    from python_calamine import CalamineError, PasswordError

    path = request.path
    members = _members(path)
    is_ods = "content.xml" in members
    sheets = {}
    with parsing(CalamineError, ElementTree.ParseError):
        try:
            book = _workbook(path, is_zip=bool(members))
        except PasswordError:
            raise PovspecError(f"{path.name}: {PASSWORD}") from None
        with book:
            ods_merges = _ods_merges(path) if is_ods else {}
            for name in choosing.candidates(book.sheet_names, request, "sheet"):
                sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                merges = ods_merges.get(name, []) if is_ods else sheet.merged_cell_ranges
                sheets[name] = Sheet(rows, merges)
    return {name: sheet for name, sheet in sheets.items() if sheet.rows}


def _members(path: Path) -> list[str]:
    """The files in a zipped workbook, which must unpack within the limit; none for an .xls."""
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return []
    with zipfile.ZipFile(path) as archive:
        allowed = allowed_bytes(path, limits.WORKBOOK_BYTES)
        if sum(member.file_size for member in archive.infolist()) > allowed:
            raise too_large(path.name, allowed)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise PovspecError(f"{path.name}: the zip is locked with a password. Unpack it")
        return archive.namelist()


def _workbook(path: Path, is_zip: bool) -> "CalamineWorkbook":
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        return CalamineWorkbook.from_path(path)
    except CalamineError as error:
        if isinstance(error, PasswordError) or not is_zip:
            raise
    # A zip states each file's time twice. Excel does not mind if the two differ, but calamine does.
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as repacked:
        for name in archive.namelist():
            with archive.open(name) as member, repacked.open(name, "w") as target:
                shutil.copyfileobj(member, target)
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def _ods_merges(path: Path) -> dict[str, list[Merge]]:
    """The merges in each sheet of an OpenDocument workbook, which calamine does not give."""
    merges = defaultdict(list)
    sheet, row = "", 0
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                sheet, row = element.get(f"{_TABLE}name", ""), 0
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                column = 0
                for cell in element:
                    down, across = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
                    if down * across > 1:
                        merges[sheet].append(((row, column), (row + down - 1, column + across - 1)))
                    column += _number(cell, "columns-repeated")
                row += _number(element, "rows-repeated")
                element.clear()
    return merges


def _number(element: ElementTree.Element, of: str) -> int:
    return int(element.get(f"{_TABLE}number-{of}", 1))
