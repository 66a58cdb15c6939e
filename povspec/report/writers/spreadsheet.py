"""Workbooks in which text is only ever text."""

import datetime
import io
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def workbook(target: io.BytesIO, *, scratch: Path | None = None) -> Iterator[Any]:
    """An XlsxWriter workbook, which is saved to `target` when the block ends.

    Write text with `write_string`: `write` would still make a formula of "{=1+1}".

    With `scratch`, rows wait in that folder and not in memory. The caller removes what a failure
    leaves there.
    """
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    storage = {"constant_memory": True, "tmpdir": scratch} if scratch else {"in_memory": True}
    options = {"strings_to_formulas": False, "strings_to_urls": False, **storage}
    book = xlsxwriter.Workbook(target, options)
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same bytes each time
    try:
        yield book
        book.close()
    except FileCreateError as error:
        cause = error.args[0]
        # Let go of the unfinished zip now. Collected after `target`, it would print a traceback.
        traceback.clear_frames(cause.__traceback__)
        raise cause from None
    finally:
        # Windows cannot remove a file that is open.
        for sheet in book.worksheets() if scratch else ():
            for file in filter(None, (sheet.row_data_fh, sheet.fh)):
                with suppress(OSError):
                    file.close()
