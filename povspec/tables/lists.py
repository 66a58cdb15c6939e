"""Select-multiple answers, such as "1 3 5" or "Radio; TV", and the test for one option."""

import re

import numpy as np

from povspec.arrays import Floats
from povspec.files.column import Column
from povspec.language import words
from povspec.tables.comparison import is_missing, means

_SEPARATOR = re.compile(r"[,;|]")


def options_in(column: Column) -> list[list[str]]:
    """The options that each of the column's entries lists.

    Commas, semicolons or bars part the options, in a column that has any. Otherwise spaces do.
    Codes may be parted by any of these, or by the point of a list that was saved as a number.
    """
    has_separators = any(map(_SEPARATOR.search, column.everyone.entries.spellings))
    lists = []
    for cell in column.entries.spellings:
        if re.fullmatch(r"[0-9,;|. ]+", cell):
            options = re.findall("[0-9]+", cell)
        else:
            options = _SEPARATOR.split(cell) if has_separators else cell.split()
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
    return np.where(is_missing(column), np.nan, np.array(listed)[column.entries.index])
