"""The sizes, pens and line breaks of a chart on paper."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from povspec.errors import printable
from povspec.report.writers.marks import Marks, row_height

AXIS_COLOUR, GRID_COLOUR, BAR_INTERVAL_COLOUR = "#66717a", "#e4e8eb", "#1d2830"
BAR_ALPHA, INTERVAL_ALPHA, INTERVAL_WIDTH = 0.6, 0.7, 0.9
VALUE_FONT = 7


@dataclass(frozen=True, kw_only=True)
class Size:
    """A chart's measures: lengths in inches, type in points, and lines of text in characters."""

    width: float
    height: float  # without its legend, if it has no categories
    font: int
    x_label: int
    y_label: int
    category: int
    legend_name: int  # in an editable figure. A printed chart's names have the whole width
    legend_columns: int

    def height_for(self, categories: Sequence[str], all_marks: Sequence[Marks]) -> float:
        """The height without a legend, given the categories as they are `wrapped`."""
        if not categories:
            return self.height
        row = max(0.29 if "\n" in "".join(categories) else 0.2, 0.11 * row_height(all_marks))
        return 0.8 + row * len(categories)


PAGE = Size(
    width=5.8, height=3.1, font=9, x_label=80, y_label=36, category=50, legend_name=28,
    legend_columns=3,
)  # fmt: skip
COLUMN = Size(
    width=3.2, height=2.5, font=8, x_label=44, y_label=32, category=28, legend_name=20,
    legend_columns=2,
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Pen:
    """How a series' line and markers are drawn, in points. It has none whose size is 0."""

    colour: str
    width: float
    dash: tuple[float, ...]  # in line widths
    marker: str
    marker_size: float
    alpha: float


def pen_of(marks: Marks) -> Pen:
    """A line that later ones would hide is wider and paler."""
    style, look, hidden_by = marks.series.style, marks.look, marks.hidden_by
    if style == "guide":
        return Pen(colour="#8a949c", width=0.9, dash=(1, 1.65), marker="", marker_size=0, alpha=1)
    return Pen(
        colour=marks.colours[0] if marks.colours else look.colour,
        width=0 if style == "points" else 1.3 + 1.2 * hidden_by,
        dash=look.dash,
        marker=look.marker,
        marker_size={"points": 5.5, "both": 3.5 + 1.5 * hidden_by}.get(style, 0),
        alpha=0.6 if hidden_by else 0.9,
    )


def wrapped(text: str, width: int) -> str:
    """On two lines at most."""
    first, *rest = textwrap.wrap(" ".join(printable(text).split()), width) or [""]
    return f"{first}\n{shortened(' '.join(rest), width)}" if rest else first


def shortened(text: str, width: int) -> str:
    """On one line, less its middle if it is too long."""
    text = " ".join(printable(text).split())
    return text if len(text) <= width else f"{text[: width - 12]}...{text[-9:]}"
