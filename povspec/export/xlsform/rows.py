"""The rows of an XLSForm's sheets, in several languages, and the workbook that holds them."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from povspec.errors import PovspecError
from povspec.report.writers.spreadsheet import workbook
from povspec.tool.submissions.naming import escaped
from povspec.translation import Language

Row = dict[str, str]
Words = Callable[[Language], str]

_LONGEST_CELL = 32_767  # Excel's limit, at which XlsxWriter would cut a formula short
_START, _END = "\ufdd0", "\ufdd1"  # no text has these, and `escaped` leaves them alone
_ORDER = (
    "type", "list_name", "name", "label", "hint", "required", "constraint", "constraint_message",
    "relevant", "appearance", "calculation",
)  # fmt: skip


def shown(field: str) -> str:
    """Stands for a field's value, in text that is given to `Translator.cells`."""
    return f"{_START}{field.encode().hex()}{_END}"


def language_name(language: Language) -> str:
    """Such as "Español (es)". Enketo takes the code in brackets, and from it the direction."""
    return f"{re.sub('[():]', '', language.name)} ({language.code})"


@dataclass(frozen=True)
class Translator:
    """Writes a row's texts in each of the form's languages."""

    languages: Sequence[Language]

    def cells(self, **columns: Words) -> Row:
        """The cells `label::English (en)` and so on. Text that is empty has none."""
        return {
            f"{column}::{language_name(language)}": _as_label(words(language), language)
            for column, words in columns.items()
            for language in self.languages
            if words(language)
        }


def _as_label(text: str, language: Language) -> str:
    def reference(mark: re.Match[str]) -> str:
        return "${" + bytes.fromhex(mark[1]).decode() + "}"

    return re.sub(f"{_START}([0-9a-f]+){_END}", reference, escaped(text, language))


def as_workbook(sheets: Mapping[str, Sequence[Row]]) -> bytes:
    """A workbook with these sheets, each with the columns that its rows use."""
    buffer = io.BytesIO()
    with workbook(buffer) as book:
        for name, rows in sheets.items():
            columns = sorted(dict.fromkeys(column for row in rows for column in row), key=_place)
            sheet = book.add_worksheet(name)
            sheet.set_column(0, len(columns), 24)
            header = {column: column for column in columns}
            for row_number, row in enumerate([header, *rows]):
                for column, cell in row.items():
                    if len(cell) > _LONGEST_CELL:
                        raise PovspecError(
                            f"the form's {column} for {row.get('name')} is too long for a cell of "
                            "a workbook. Give the question fewer answers, or a simpler valid rule"
                        )
                    sheet.write_string(row_number, columns.index(column), cell)
    return buffer.getvalue()


def _place(column: str) -> int:
    kind = column.partition("::")[0]
    return _ORDER.index(kind) if kind in _ORDER else len(_ORDER)
