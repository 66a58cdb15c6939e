"""Recognises a select-multiple question, whose cells list options such as `1 3 5` or `tv radio`."""

import re

from povspec.authoring.drafting.cells import answers, distinct, numbers_of
from povspec.files.column import Column
from povspec.files.names import Names
from povspec.language import words
from povspec.tables.lists import options_in

_MOST_OPTIONS = 40
_MOST_COMBINATIONS = 5_000


def options_of(column: Column) -> list[str]:
    """The options that the column's cells list, or none if each cell is one answer."""
    if not column.is_text or column.labels or distinct(column) > _MOST_COMBINATIONS:
        return []
    if numbers_of(column) is not None:
        return []
    cells = answers(column)
    if all(re.fullmatch("[A-Z]+", cell) and sorted(cell) == list(cell) for cell in cells.values()):
        lists = [list(cell) for cell in cells.values()]  # DHS and MICS write "ABX"
    else:
        by_entry = options_in(column)
        lists = [by_entry[entry] for entry in cells]
    options = sorted({option for listed in lists for option in listed})
    if len(options) > _MOST_OPTIONS or max(map(len, lists)) < 2:
        return []
    if any(len(set(listed)) < len(listed) for listed in lists):
        return []
    if all(option.isdecimal() and len(option) < 3 for option in options):
        return sorted(options, key=int)
    # Answers such as "Piped water" have several words too, but those do not combine freely.
    alone = {listed[0] for listed in lists if len(listed) == 1}
    combine_freely = len(lists) > 2 * len(options) or 2 * len(alone) > len(options)
    return options if combine_freely and len(lists) > len(options) else []


def is_split(column: Column, options: list[str], names: Names) -> bool:
    """Whether the file also has a column for each option, as form software exports them."""
    if column.is_text and len(names.matching(f"{column.name}/*")) > 1:
        return True
    return bool(options) and any(
        all(f"{column.name}{mark}{words.code(option)}" in names for option in options)
        for mark in ("_", "__", ".", "-", "")
    )
