"""Tables and notes as text. Charts are left to the files."""

import io
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from povspec.errors import printable
from povspec.exhibits import Exhibit, Figure, Note, Part, Table

_STYLES = {"plain": "", "answer": "bold", "warning": "yellow"}


def literal(text: str, style: str = "") -> Text:
    """Neither markup nor a terminal's control codes."""
    return Text(printable(text, "\n"), style)


def show(exhibits: Iterable[Exhibit], console: Console) -> None:
    for exhibit in exhibits:
        if isinstance(exhibit, Part):
            console.print(literal(exhibit.title, "bold underline"))
            show(exhibit.exhibits, console)
        elif isinstance(exhibit, Note):
            lead = "Warning: " if exhibit.kind == "warning" else ""
            console.print(literal(lead + exhibit.text, _STYLES[exhibit.kind]), end="\n\n")
        elif isinstance(exhibit, Table):
            console.print(literal(exhibit.title, "bold"))
            console.print(_grid(exhibit))
            console.print(literal(exhibit.note, "dim"), end="\n\n" if exhibit.note else "\n")


def _grid(table: Table) -> Grid:
    grid, rows = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), table.cells()
    for at, title in enumerate(table.columns):
        numeric = any(isinstance(row[at], Figure) for row in rows)
        grid.add_column(literal(title), justify="right" if numeric else "left", overflow="fold")
    for at, row in enumerate(rows):
        grid.add_row(*(literal(str(cell)) for cell in row), style="bold" * (at in table.strong))
    return grid


def as_text(exhibits: Iterable[Exhibit], width: int = 110) -> str:
    console = Console(
        file=(buffer := io.StringIO()), width=width, color_system=None, force_jupyter=False
    )
    show(exhibits, console)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines()).strip()
