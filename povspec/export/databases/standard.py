"""How a database writes names, texts and numbers, and reads a cell as `povspec score` does.

A cell is read in three steps. It is trimmed; it is folded, as by `words.fold`; and it is parsed,
which gives its number or NULL. A number too large for arithmetic, such as 1e999, counts as text.
"""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import groupby

from povspec.files.column import PADDING
from povspec.language.words import PUNCTUATION

SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
STAND_INS = {chr(mark): chr(plain) for mark, plain in PUNCTUATION.items()}
_DIGITS = r"^[+-]?([0-9]{1,40}([.][0-9]{0,200})?|[.][0-9]{1,200})"
_NUMBER = _DIGITS + "([eE][+-]?0*[0-9]{1,2})?$"
_NEARLY_ZERO = _DIGITS + "[eE]-[0-9]{3,}$"
MINUS_SIGN = "\u2212"

Step = Callable[[str], str]  # SQL for a text, from SQL for another


class Database:
    """Standard SQL with regular expressions, which DuckDB takes as it is."""

    double = "DOUBLE"
    integer = "INTEGER"
    floor = "floor({})"
    fence = ""  # ends a stage, where the database would paste it into every later one

    def name(self, name: str) -> str:
        """A table's or a column's name, in quotes."""
        return '"' + name.replace('"', '""') + '"'

    def table(self, name: str) -> str:
        """One part of a table's name, as the user typed it."""
        return self.name(name)

    def text(self, text: str) -> str:
        """A constant text."""
        return "'" + text.replace("\0", "").replace("'", "''") + "'"

    def number(self, value: float) -> str:
        """Always a double: whole numbers would divide as integers, and decimals round."""
        digits = repr(float(value))
        return digits if "e" in digits else f"{digits}e0"

    def joined(self, texts: Iterable[str]) -> str:
        """Texts end to end."""
        return " || ".join(texts)

    def columns(self, table: str, names: dict[str, str]) -> str:
        """A query for these columns of a table, each by its alias."""
        listed = ", ".join(f"h.{self.name(name)} AS {alias}" for alias, name in names.items())
        return f"SELECT {listed or '1 AS id'} FROM {table} AS h"

    def trimmed(self, cell: str) -> str:
        """A cell of any type as text, without its padding. NULL is the empty text."""
        padding = self._any_of(PADDING)
        return self._replaced(self._as_text(cell), f"^{padding}+|{padding}+$", "")

    def folding(self) -> list[Step]:
        """The steps that fold a trimmed text. Most cells need only their case changed."""

        def fold(text: str) -> str:
            plain = self._composed(text)
            for stand_in, marks in groupby(STAND_INS, STAND_INS.__getitem__):
                plain = self._replaced(plain, self._any_of(marks), stand_in)
            plain = self._replaced(plain, self._any_of(SPACES) + "+", " ")
            is_unusual = self._matches(text, "[^ -~]|  ")
            return f"lower(CASE WHEN {is_unusual} THEN trim({plain}) ELSE {text} END)"

        return [fold]

    def forms(self, spelling: str) -> list[str]:
        """The texts that `folding` may give for a cell with this spelling."""
        return [unicodedata.normalize("NFC", spelling.translate(PUNCTUATION))]

    def parsed(self, cell: str, text: str) -> str:
        """The number that a text spells, or NULL. Some databases stop at a cast that fails."""
        text = self._replaced(text, self._any_of(MINUS_SIGN), "-")
        return (
            f"CASE WHEN {self._matches(text, _NUMBER)} THEN CAST({text} AS {self.double}) "
            f"WHEN {self._matches(text, _NEARLY_ZERO)} THEN {self.number(0)} END"
        )

    def _as_text(self, cell: str) -> str:
        return f"coalesce(CAST({cell} AS TEXT), '')"

    def _composed(self, text: str) -> str:
        return f"nfc_normalize({text})"

    def _any_of(self, characters: Iterable[str]) -> str:
        return "[" + "".join(rf"\x{{{ord(character):x}}}" for character in characters) + "]"

    def _matches(self, text: str, pattern: str) -> str:
        return f"regexp_matches({text}, {self.text(pattern)})"

    def _replaced(self, text: str, pattern: str, by: str) -> str:
        return f"regexp_replace({text}, {self.text(pattern)}, {self.text(by)}, 'g')"


def with_accents_apart(forms: list[str]) -> list[str]:
    """For a database that cannot join a letter and its accent into one character."""
    return [*forms, *(unicodedata.normalize("NFD", form) for form in forms)]
