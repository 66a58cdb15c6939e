"""Fits a table to the page: sets its column widths, and splits it where it is too wide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from povspec.exhibits import Figure, Table

PAGE = 104  # digits across the text block
COLUMN = 54  # and across one of its two columns
_PADDING = 2
_LETTER = 1.08  # a letter's width, in digits
_WIDE_LETTER = 1.45
_LONGEST_WORD = 22
_LONG_RUN = re.compile(rf"[^ _/]{{{_LONGEST_WORD}}}(?=[^ _/])")


@dataclass(frozen=True)
class PanelColumn:
    """A panel's column: its heading, whether it holds figures, and its width."""

    title: str
    numeric: bool
    share: float  # of the text width

    @property
    def digits(self) -> float:
        """The room for its text, in widths of a digit."""
        return self.share * PAGE - _PADDING


@dataclass(frozen=True)
class Panel:
    """As many of a table's columns as fit across the page, with all their rows."""

    columns: Sequence[PanelColumn]
    rows: Sequence[Sequence[str | Figure]]


def breakable(text: str) -> list[str]:
    """Pieces between which a line may break. Only a very long word is cut."""
    cuts = [run.end() for run in _LONG_RUN.finditer(text)] if len(text) > _LONGEST_WORD else []
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    """A generous guess at the text's printed width, in digits."""
    return sum(map(_width_of_letter, text))


@cache
def _width_of_letter(letter: str) -> float:
    is_wide = letter.isupper() or letter in "mw%" or ord(letter) > 0x36F  # beyond Latin
    return _WIDE_LETTER if is_wide else _LETTER


def _least_width(cell: str | Figure) -> float:
    if isinstance(cell, Figure):
        return max(len(cell.text) + 0.6 * (cell.value < 0), 0.8 * len(cell.spread))
    return _widest_word(cell)


@lru_cache(maxsize=4096)
def _widest_word(text: str) -> float:
    words = " ".join(breakable(text)).replace("_", "_ ").replace("/", "/ ").split(" ")
    return max(map(width_of, words), default=0)


def panels_of(table: Table, room: int = PAGE) -> list[Panel]:
    """The table as panels of `room` digits at most. All repeat the columns that name the row."""
    rows = table.cells()
    least, wanted, numeric = [], [], []
    for index, title in enumerate(table.columns):
        cells = [row[index] for row in rows]
        unbroken = max((width_of(cell) for cell in cells if isinstance(cell, str)), default=0)
        narrowest = max(1.12 * _least_width(title), *map(_least_width, cells), min(unbroken, 16), 3)
        least.append(narrowest + _PADDING)
        wanted.append(max(narrowest, unbroken, 0.6 * width_of(title)) + _PADDING)
        numeric.append(any(isinstance(cell, Figure) for cell in cells))
    panels = []
    for group in _split_evenly(least, table.labels, room):
        spare = room - sum(least[index] for index in group)
        shortfall = sum(wanted[index] - least[index] for index in group)
        share_met = min(spare / max(shortfall, 1e-9), 1)
        columns = []
        for index in group:
            width = least[index] + share_met * (wanted[index] - least[index])
            columns.append(PanelColumn(table.columns[index], numeric[index], share=width / PAGE))
        panels.append(Panel(columns, [[row[index] for index in group] for row in rows]))
    return panels


def _split_evenly(widths: Sequence[float], labels: int, room: int) -> list[list[int]]:
    """The columns of each panel: the fewest panels that fit, made as even as they can be."""
    fewest = _split(widths, room, labels)
    for less_room in range(room // 2, room) if fewest[1:] else ():
        groups = _split(widths, less_room, labels)
        if len(groups) == len(fewest):
            return groups
    return fewest


def _split(widths: Sequence[float], room: int, labels: int) -> list[list[int]]:
    groups = [list(range(labels))]
    for column in range(labels, len(widths)):
        used = sum(widths[index] for index in groups[-1])
        if len(groups[-1]) > labels and used + widths[column] > room:
            groups.append(list(range(labels)))
        groups[-1].append(column)
    return groups
