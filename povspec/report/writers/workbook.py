"""Every table of the report as a sheet, with numbers as numbers."""

import io
import math
from typing import Any

from povspec.exhibits import Figure, Table
from povspec.plugin.report import Page
from povspec.report.writers.spreadsheet import workbook


def workbook_files(page: Page) -> dict[str, bytes]:
    buffer = io.BytesIO()
    with workbook(buffer) as book:
        bold = book.add_format({"bold": True})
        contents = book.add_worksheet("Contents")
        contents.set_column(0, 0, 12)
        contents.set_column(1, 2, 50)
        contents.write_string(0, 0, page.title, bold)
        contents.write_string(1, 0, page.subtitle)
        headings: list[str] = []
        for placed in page.walk():
            if placed.kind == "part":
                headings[placed.depth :] = [placed.exhibit.title]  # type: ignore[union-attr]
            elif isinstance(table := placed.exhibit, Table):
                name, row = f"Table {placed.number}", placed.number + 2
                contents.write_url(row, 0, f"internal:'{name}'!A1", string=name)
                contents.write_string(row, 1, ": ".join(headings[: placed.depth]))
                contents.write_string(row, 2, table.title)
                _sheet(book, book.add_worksheet(name), table, bold)
    return {"report.xlsx": buffer.getvalue()}


def _sheet(book: Any, sheet: Any, table: Table, bold: Any) -> None:
    """An interval or standard error gets columns of its own."""
    header = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    numbers = [book.add_format({"num_format": f"#,##0.{'0' * n}".rstrip(".")}) for n in range(7)]
    rows, column = table.cells(), 0
    sheet.write_string(0, 0, table.title, bold)
    sheet.write_string(1, 0, table.note)
    for at, title in enumerate(table.columns):
        cells = [row[at] for row in rows]
        figures = [cell for cell in cells if isinstance(cell, Figure)]
        extras = [p for p in ("low", "high", "se", "mark") if any(getattr(f, p) for f in figures)]
        for part in ("value", *extras):
            sheet.write_string(3, column, title if part == "value" else f"{title}: {part}", header)
            sheet.set_column(column, column, 14 if figures else 32)
            for row, cell in enumerate(cells, 4):
                own = getattr(cell, part) if isinstance(cell, Figure) else cell * (part == "value")
                if isinstance(own, str):
                    sheet.write_string(row, column, own)
                elif own is not None and math.isfinite(own) and isinstance(cell, Figure):
                    # Without a format, a spreadsheet shows as many digits as fit.
                    style = None if cell.significant else numbers[min(cell.digits, 6)]
                    sheet.write_number(row, column, own, style)
            column += 1
    sheet.freeze_panes(4, table.labels)
