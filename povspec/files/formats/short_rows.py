"""Tells a row that leaves out its empty last cells from one that has lost a cell on the way."""

from collections.abc import Sequence
from itertools import accumulate

from povspec.language.words import BLANKS, is_numeral

_ENOUGH = 10  # numbers in a column, to know their range


class _Usual:
    """What one column holds in the rows of full width."""

    def __init__(self, cells: Sequence[str]) -> None:
        filled = [cell.strip() for cell in cells if cell.strip().lower() not in BLANKS]
        sizes = [size for size in map(_size, filled) if size is not None]
        self.texts = {cell for cell in filled if _size(cell) is None}
        self.has_numbers = bool(sizes)
        self.range = (min(sizes) / 2, max(sizes) * 2) if len(sizes) >= _ENOUGH else None
        self.fits: dict[str, int] = {}

    def fit(self, cell: str) -> int:
        """From 1 for an answer that the column has, down to -2 for a cell of the wrong kind."""
        if cell not in self.fits:
            self.fits[cell] = self._fit(cell.strip())
        return self.fits[cell]

    def _fit(self, cell: str) -> int:
        if cell.lower() in BLANKS:
            return 0
        if not self.texts and not self.has_numbers:
            return -1
        size = _size(cell)
        if size is None:
            return int(cell in self.texts) if self.texts else -2
        if not self.has_numbers:
            return -2
        return -1 if self.range and not self.range[0] <= size <= self.range[1] else 0


def _size(cell: str) -> float | None:
    """Roughly how large a number is, whatever its decimal mark. None for text."""
    numeral = cell.replace(",", "" if "." in cell else ".").replace(" ", "")
    return abs(float(numeral)) if is_numeral(numeral) else None


class Alignment:
    """Compares a short row with the rows of full width."""

    def __init__(self, full_rows: Sequence[Sequence[str]], width: int) -> None:
        self.columns = [_Usual([row[i] for row in full_rows]) for i in range(width)]

    def margin(self, cells: Sequence[str]) -> int:
        """How much better the cells fit where they stand than with the last ones moved right.

        It is negative if the row seems to have lost a cell, and zero if there is no telling.
        """
        margins = []
        for gap in {1, len(self.columns) - len(cells)}:
            losses = [
                self.columns[i].fit(cell) - self.columns[i + gap].fit(cell)
                for i, cell in enumerate(cells)
            ]
            margins.append(min(accumulate(reversed(losses))))
        return min(margins)
