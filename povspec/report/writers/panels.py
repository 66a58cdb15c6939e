"""Fits a table to the page: sets its column widths, and splits it where it is too wide."""

from collections.abc import Sequence
from dataclasses import dataclass

from povspec.exhibits import Figure, Table

PAGE = 104  # digits across the text block
_PADDING = 2
_LETTER = 1.08  # a letter's width, in digits
_LONGEST_WORD = 22


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool
    share: float  # of the text width


@dataclass(frozen=True)
class Panel:
    columns: Sequence[Column]
    rows: Sequence[Sequence[str | Figure]]


def breakable(text: str) -> list[str]:
    """Pieces between which a line may break. Only a very long word is cut."""
    pieces, run = [""], 0
    for character in text:
        run = 0 if character in " _/" else run + 1
        if run > _LONGEST_WORD:
            pieces.append("")
            run = 1
        pieces[-1] += character
    return pieces


def _width(text: str) -> float:
    return sum(1.45 if c.isupper() or c in "mw%" or ord(c) > 0x36F else _LETTER for c in text)


def _least(cell: str | Figure) -> float:
    if isinstance(cell, Figure):
        return max(len(cell.text), 0.8 * len(cell.spread))
    words = " ".join(breakable(cell)).replace("_", "_ ").replace("/", "/ ").split()
    return max(map(_width, words), default=0)


def panels_of(table: Table) -> list[Panel]:
    """Later panels repeat the columns that name the row."""
    rows = table.cells()
    columns = [[row[at] for row in rows] for at in range(len(table.columns))]
    least, wanted = [], []
    for title, cells in zip(table.columns, columns, strict=True):
        full = max((_width(c) for c in cells if isinstance(c, str)), default=0)
        least.append(max(1.12 * _least(title), *map(_least, cells), min(full, 16), 3) + _PADDING)
        wanted.append(max(least[-1], full + _PADDING, 0.6 * _width(title) + _PADDING))
    groups = _split(least, PAGE, table.labels)
    for room in range(PAGE // 2, PAGE):  # as many panels, but even ones
        if len(even := _split(least, room, table.labels)) == len(groups):
            groups = even
            break
    panels = []
    for group in groups:
        spare = PAGE - sum(least[at] for at in group)
        given = min(spare / max(sum(wanted[at] - least[at] for at in group), 1e-9), 1)
        shaped = [
            Column(
                table.columns[at],
                any(isinstance(cell, Figure) for cell in columns[at]),
                (least[at] + given * (wanted[at] - least[at])) / PAGE,
            )
            for at in group
        ]
        panels.append(Panel(shaped, [[row[at] for at in group] for row in rows]))
    return panels


def _split(widths: Sequence[float], room: int, labels: int) -> list[list[int]]:
    groups = [list(range(labels))]
    for at in range(labels, len(widths)):
        if len(groups[-1]) > labels and sum(widths[own] for own in groups[-1]) + widths[at] > room:
            groups.append(list(range(labels)))
        groups[-1].append(at)
    return groups
