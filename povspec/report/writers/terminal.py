"""Tables and notes as text. Charts are left to the files."""

import io
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from povspec.errors import printable
from povspec.exhibits import Bullets, Exhibit, Figure, Headlines, Note, Part, Portraits, Table

_STYLES = {"plain": "", "answer": "bold", "warning": "yellow"}


def literal(text: str, style: str = "") -> Text:
    """Text that is printed as it is: Rich's markup is not read, and control codes are removed."""
    return Text(printable(text, "\n"), style)


def show(exhibits: Iterable[Exhibit], console: Console) -> None:
    """Prints the headings, notes and tables among these exhibits."""
    for exhibit in exhibits:
        if isinstance(exhibit, Part):
            console.print(literal(exhibit.title, "bold underline"))
            show(exhibit.exhibits, console)
        elif isinstance(exhibit, Note):
            lead = "Warning: " if exhibit.kind == "warning" else ""
            console.print(literal(lead + exhibit.text, _STYLES[exhibit.kind]), end="\n\n")
        elif isinstance(exhibit, Headlines):
            lines = [f"{item.figure} {item.caption}" for item in exhibit.items]
            console.print(literal("\n".join(lines)), end="\n\n")
        elif isinstance(exhibit, Bullets):
            console.print(literal(_listed(exhibit)), end="\n\n")
        elif isinstance(exhibit, Portraits):
            for portrait in exhibit.items:
                console.print(literal(portrait.title, "bold"))
                console.print(literal(_listed(Bullets(portrait.traits))), end="\n\n")
        elif isinstance(exhibit, Table):
            console.print(literal(exhibit.title, "bold"))
            console.print(_grid(exhibit))
            console.print(literal(exhibit.note, "dim"), end="\n\n" if exhibit.note else "\n")


def _listed(bullets: Bullets) -> str:
    return "\n".join(
        f"{number}. {item}" if bullets.numbered else f"- {item}"
        for number, item in enumerate(bullets.items, 1)
    )


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    rows = table.cells()
    for index, title in enumerate(table.columns):
        numeric = any(isinstance(row[index], Figure) for row in rows)
        grid.add_column(literal(title), justify="right" if numeric else "left", overflow="fold")
    for index, row in enumerate(rows):
        grid.add_row(
            *(literal(str(cell)) for cell in row), style="bold" if index in table.strong else ""
        )
    return grid


def as_text(exhibits: Iterable[Exhibit], width: int = 110) -> str:
    """What `show` prints, as plain text of at most `width` characters a line."""
    buffer = io.StringIO()
    console = Console(file=buffer, width=width, color_system=None, force_jupyter=False)
    show(exhibits, console)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines()).strip()
