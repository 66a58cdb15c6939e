"""The file and row that each household came from, so that a message can cite them."""

from dataclasses import dataclass

from povspec.arrays import Flags, Ints
from povspec.errors import some

ROWS_PER_FILE = 2**40


@dataclass(frozen=True, eq=False)
class Origin:
    """Where each row came from: its file's position times ROWS_PER_FILE, plus its row number."""

    files: tuple[str, ...]
    rows: Ints

    def take(self, rows: Ints) -> "Origin":
        """The origin of the rows in these positions."""
        return Origin(self.files, self.rows[rows])

    def cite(self, flagged: Flags) -> str:
        """The flagged rows in words, such as `hh.csv, rows 4, 9, 12 and 5 more`."""
        places = self.rows[flagged]
        return Origin(self.files, places[:3]).cite_first(len(places))

    def cite_first(self, rows: int) -> str:
        """As `cite`, where this origin holds only the first few of `rows` flagged rows."""
        file = self.rows[0] // ROWS_PER_FILE
        shown = [place % ROWS_PER_FILE for place in self.rows if place // ROWS_PER_FILE == file]
        more = f" and {rows - len(shown):,} more" if rows > len(shown) else ""
        return f"{self.files[file]}, {'rows' if rows > 1 else 'row'} {some(shown)}{more}"
