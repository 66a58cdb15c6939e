"""Select-multiple answers, such as "1 3 5" or "Radio; TV", and the test for one option."""

import re

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language import words
from povspec.tables.comparison import is_missing, means

_SEPARATOR, _SPACE, _SLASH = re.compile(r"[,;|]"), re.compile(r"\s"), re.compile(r"[/+]")


def options_in(column: Column) -> list[list[str]]:
    """The options that each of the column's entries lists.

    Commas, semicolons or bars part the options, in a column that has any. Otherwise spaces do.
    In a column without spaces, so do slashes and plus signs. Codes may be parted by any of these,
    or by the point of a list that was saved as a number.
    """
    cells = column.everyone.entries.spellings
    in_use = [pattern for pattern in (_SEPARATOR, _SPACE) if any(map(pattern.search, cells))]
    separator = in_use[0] if in_use else _SLASH
    lists = []
    for cell in column.entries.spellings:
        if re.fullmatch(r"[0-9,;|./+ ]+", cell):
            options = re.findall("[0-9]+", cell)
        else:
            options = separator.split(cell)
        lists.append([option.strip() for option in options if option.strip()])
    return lists


def has_option(column: Column, option: str | float) -> Floats:
    """1 where the row lists this option, 0 where it lists only others, NaN where it is blank."""
    cells = column.everyone.entries.spellings
    wanted = words.code(option)
    are_letters = all(re.fullmatch("[A-Z]*", cell) for cell in cells)
    if are_letters and len(wanted) == 1:  # DHS and MICS write "ABX"
        listed = [wanted.upper() in cell for cell in column.entries.spellings]
    elif " " in wanted and not any(map(_SEPARATOR.search, cells)):  # Kobo: "Radio Mobile phone"
        listed = [f" {wanted} " in f" {words.fold(cell)} " for cell in column.entries.spellings]
    else:
        listed = [
            any(means(option, code, column.labels.get(code, "")) for code in map(words.code, codes))
            for codes in options_in(column)
        ]
    _refuse_other_separators(column, wanted, listed)
    return np.where(is_missing(column), np.nan, np.array(listed)[column.entries.index])


def _refuse_other_separators(column: Column, option: str, listed: list[bool]) -> None:
    """A cell such as "Mobile phone/TV" or "134" may be one option or several."""
    cells = column.everyone.entries.spellings
    if any(map(_SEPARATOR.search, cells)):
        return
    digits_only = all(cell.isdigit() for cell in cells if cell)
    for cell, is_listed, is_blank in zip(
        column.entries.spellings, listed, column.blank, strict=True
    ):
        pieces = list(cell) if digits_only and len(cell) > 2 else _SLASH.split(words.fold(cell))
        if not (is_listed or is_blank) and option in map(str.strip, pieces):
            raise PovspecError(
                f'{column.name}: "{cell}" could be one option or several. Part the options with '
                "commas or semicolons in the file"
            )
