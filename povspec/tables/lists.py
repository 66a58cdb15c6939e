"""Select-multiple answers, such as "1 3 5" or "Radio; TV", and the test for one option."""

import re

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language.words import code, fold
from povspec.tables.comparison import is_missing

_SEPARATOR = re.compile(r"[,;|]")
# A point between digits is that of a list that a spreadsheet took for a number.
_BETWEEN_WORDS = re.compile(r"[,;|/+\s]|(?<=\d)\.(?=\d)")


def _words(text: str) -> list[str]:
    return [code(word) for word in _BETWEEN_WORDS.split(text) if word]


def _are_letters(column: Column) -> bool:
    """DHS and MICS list the options A, B and X as "ABX"."""
    cells = column.everyone.entries.spellings
    return all(re.fullmatch("[A-Z]*", cell) for cell in cells) and all(
        list(cell) == sorted(set(cell)) for cell in cells
    )


def words_in(column: Column) -> list[list[str]]:
    """The words or codes that each of the column's entries lists."""
    if _are_letters(column):
        return [list(cell.lower()) for cell in column.entries.spellings]
    return list(map(_words, column.entries.spellings))


def options_in(column: Column) -> list[list[str]]:
    """The options that each entry lists. Between commas, one may have several words."""
    if not _is_parted_by_commas(column):
        return words_in(column)
    parts = map(_SEPARATOR.split, column.entries.spellings)
    return [[part.strip() for part in cell if part.strip()] for cell in parts]


def has_option(column: Column, option: str | float) -> Floats:
    """1 where the row lists this option, 0 where it lists only others, NaN where it is blank."""
    labelled = [key for key, label in column.labels.items() if fold(label) == code(option)]
    wanted = _words(labelled[0] if labelled else code(option))
    _refuse_digits_run_together(column)
    if _is_parted_by_commas(column):
        listed = _among_parts(column, wanted)
    else:
        listed = [_holds(words, wanted) for words in words_in(column)]
    return np.where(is_missing(column), np.nan, np.array(listed)[column.entries.index])


def _holds(words: list[str], phrase: list[str]) -> bool:
    return any(words[start : start + len(phrase)] == phrase for start in range(len(words)))


def _is_parted_by_commas(column: Column) -> bool:
    """Whether most of its different cells of several words have commas, semicolons or bars."""
    cells = [cell for cell in column.everyone.entries.spellings if len(_words(cell)) > 1]
    return 2 * sum(bool(_SEPARATOR.search(cell)) for cell in cells) >= len(cells) > 0


def _among_parts(column: Column, wanted: list[str]) -> list[bool]:
    """Between commas, "Mobile phone" is not "phone", but "tv radio" is both where each is one."""

    def parts(cell: str) -> list[list[str]]:
        return list(map(_words, _SEPARATOR.split(cell)))

    everyones = [part for cell in column.everyone.entries.spellings for part in parts(cell)]
    options = {part[0] for part in everyones if len(part) == 1}

    def lists_it(part: list[str]) -> bool:
        is_a_list = all(word in options or word.isdigit() for word in part)
        return part == wanted or (is_a_list and _holds(part, wanted))

    return [any(map(lists_it, parts(cell))) for cell in column.entries.spellings]


def _refuse_digits_run_together(column: Column) -> None:
    everyone = column.everyone
    cells = [
        cell
        for cell, blank in zip(everyone.entries.spellings, everyone.blank, strict=True)
        if not blank
    ]
    long = [cell for cell in cells if len(cell) > 2 and list(cell) == sorted(set(cell))]
    if long and all(map(str.isdigit, cells)):
        raise PovspecError(
            f'{column.name}: "{long[0]}" could be one option or several. Part the options with '
            "spaces or commas in the file, or test one code with =="
        )
