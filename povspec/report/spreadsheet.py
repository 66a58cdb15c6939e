"""Workbooks in which text is only ever text."""

import datetime
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def workbook(target: io.BytesIO | str, *, streaming: bool = False) -> Iterator[Any]:
    """Write text with `write_string`: `write` would still make a formula of "{=1+1}"."""
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False}
    options["constant_memory" if streaming else "in_memory"] = True
    with xlsxwriter.Workbook(target, options) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same bytes each time
        yield book
