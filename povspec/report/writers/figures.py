"""A chart as a matplotlib figure that its user can edit. Importing this imports matplotlib."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, ScalarFormatter

from povspec.exhibits import Chart
from povspec.report.writers import print_style
from povspec.report.writers.marks import Marks, marks_of, printed_values
from povspec.report.writers.palette import Look
from povspec.report.writers.print_style import COLUMN, PAGE, pen_of, shortened, wrapped
from povspec.translation import ENGLISH, Language

_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": print_style.AXIS_COLOUR,
    "axes.formatter.limits": (-15, 15),  # no exponent
    "axes.formatter.useoffset": False,
    "axes.unicode_minus": True,
    "grid.color": print_style.GRID_COLOUR,
    "axes.grid": True,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.handlelength": 3.2,  # long enough to show a dash
    "text.parse_math": False,  # a $ in a label is a dollar
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": None,
    "pdf.use14corefonts": False,
    "pdf.fonttype": 42,  # TrueType. Journals refuse matplotlib's default, Type 3
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "povspec",
}


@contextmanager
def styled(font_size: int = 9) -> Iterator[None]:
    """Within it, matplotlib draws as povspec does, whatever the user's own settings."""
    style: Any = {**_STYLE, "font.size": font_size}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class ChartFigure(Figure):
    """A figure that keeps its TrueType fonts when saved, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """As matplotlib's own, with fonts embedded as TrueType."""
        with styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def figure_of(
    chart: Chart, looks: Mapping[str, Look], wide: bool = True, language: Language = ENGLISH
) -> ChartFigure:
    """The chart, as wide as a page's text or else as one of its two columns."""
    size = PAGE if wide else COLUMN
    all_marks = marks_of(chart, looks)
    named = [marks.series for marks in all_marks if marks.is_in_legend]
    legend_rows = math.ceil(len(named) / size.legend_columns)
    categories = [wrapped(name, size.category) for name in chart.categories]
    height = size.height_for(categories, all_marks) + 0.2 * legend_rows
    with styled(size.font):
        figure = ChartFigure(figsize=(size.width, height), layout="constrained")
        axes = figure.subplots()
        drawn = {marks: _plot(axes, marks, chart, language) for marks in all_marks}
        handles = [handle for marks, handle in drawn.items() if marks.is_in_legend]
        axes.set_xlabel(wrapped(chart.x_label, size.x_label))
        if categories:
            axes.set_title(wrapped(chart.y_label, size.y_label), loc="left", fontsize=size.font)
            axes.set_yticks(range(len(categories)), categories, fontsize=size.font - 1)
            axes.set_ylim(len(categories) - 0.4, -0.6)
        else:
            axes.set_ylabel(wrapped(chart.y_label, size.y_label))
        _set_ticks(axes, chart, language)
        if legend_rows:
            names = [shortened(series.name, size.legend_name) for series in named]
            columns = min(len(named), size.legend_columns)
            figure.legend(handles, names, loc="outside lower center", ncols=columns)
    return figure


def _plot(axes: Any, marks: Marks, chart: Chart, language: Language) -> Any:
    """Plot one series, and give its handle for the legend."""
    series, pen, x, y = marks.series, pen_of(marks), marks.x, marks.y
    if series.low is not None and series.high is not None:
        lines, places = (axes.hlines, y) if chart.categories else (axes.vlines, x)
        colours = print_style.BAR_INTERVAL_COLOUR if series.style == "bars" else marks.colours
        thin = {"lw": print_style.INTERVAL_WIDTH, "alpha": print_style.INTERVAL_ALPHA}
        lines(places, series.low, series.high, colors=colours, zorder=3, **thin)
    for across, down, text in printed_values(chart, marks, language):
        style = {"textcoords": "offset points", "va": "center", "fontsize": print_style.VALUE_FONT}
        axes.annotate(text, (across, down), (4, 0), annotation_clip=False, **style)
    if series.style == "bars":
        bars, places, sizes = (axes.barh, y, x) if chart.categories else (axes.bar, x, y)
        return bars(places, sizes, marks.lanes, color=marks.colours, alpha=print_style.BAR_ALPHA)
    if series.style != "guide" and len(set(marks.colours)) > 1:
        return axes.scatter(x, y, s=30, c=marks.colours, marker=pen.marker, zorder=3)
    dash = (0, pen.dash) if pen.dash else "-"
    return axes.plot(
        x,
        y,
        color=pen.colour,
        lw=pen.width,
        ls=dash if pen.width else "none",
        marker=pen.marker if pen.marker_size else "",
        markersize=pen.marker_size,
        alpha=pen.alpha,
        zorder=1 if series.style == "guide" else 2,
    )[0]


class _Numbers(ScalarFormatter):
    """Tick labels with a language's decimal mark."""

    def __init__(self, language: Language) -> None:
        super().__init__()
        self.language = language

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.language.grouped(super().__call__(x, pos))


def _set_ticks(axes: Any, chart: Chart, language: Language) -> None:
    if not chart.categories:
        axes.yaxis.set_major_formatter(_Numbers(language))
    if chart.log_x:
        axes.set_xscale("log")
        whole = FuncFormatter(lambda x, _: language.grouped(f"{x:,.0f}"))
        axes.xaxis.set(major_formatter=whole, minor_formatter=NullFormatter())
        return
    axes.xaxis.set_major_formatter(_Numbers(language))
    if all(isinstance(x, int) for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
