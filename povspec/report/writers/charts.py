"""Charts drawn by matplotlib, the same bytes every time."""

import io
import math
import warnings
from typing import Any

import numpy as np

from povspec.errors import printable
from povspec.exhibits import Chart, Series
from povspec.plugin.report import Page, Placed
from povspec.report.writers.palette import Look, model_looks, neutral_look

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#66717a",
    "grid.color": "#e4e8eb",
    "axes.grid": True,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a label is a dollar
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "povspec",
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(page: Page, placed: Placed, file_format: str) -> bytes:
    """A chart as an "svg" or "pdf" file. The page keeps the figure, for the next format."""
    import matplotlib

    chart = placed.exhibit
    buffer = io.BytesIO()
    assert isinstance(chart, Chart)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure: Any = page.drawn.get(placed.slug) or _figure(chart, model_looks(page.models))
        figure.savefig(buffer, format=file_format, metadata=_UNDATED[file_format])
    page.drawn[placed.slug] = figure
    return buffer.getvalue()


def _figure(chart: Chart, looks: dict[str, Look]) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine
    from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

    named = [series for series in chart.series if series.name]
    legend_rows = math.ceil(len(named) / 3) if len(named) > 1 else 0
    height = 0.8 + 0.2 * len(chart.categories) if chart.categories else 3.1
    figure = Figure(figsize=(5.8, height + 0.2 * legend_rows), layout="constrained")
    axes = figure.subplots()
    handles = []
    neutral_looks_used = 0
    for series in chart.series:
        handle = _plot(axes, series, looks.get(series.name) or neutral_look(neutral_looks_used))
        if series.name not in looks and series.style != "guide":
            neutral_looks_used += 1
        if series.name:
            handles.append(handle)
    axes.set(xlabel=_shortened(chart.x_label, 80), ylabel=_shortened(chart.y_label, 50))
    if chart.categories:
        labels = [_shortened(name, 44) for name in chart.categories]
        axes.set_yticks(range(len(labels)), labels, fontsize=8)
        axes.set_ylim(len(labels) - 0.4, -0.6)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set(
            major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter()
        )
    elif all(isinstance(x, int) for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if legend_rows:
        names = [_shortened(series.name, 28) for series in named]
        figure.legend(handles, names, loc="outside lower center", ncols=min(len(named), 3))
    # Laid out once for all formats; left to savefig, each would draw it twice.
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    return figure


def _plot(axes: Any, series: Series, look: Look) -> Any:
    if series.style == "guide":
        return axes.plot(series.x, series.y, color="#8a949c", lw=0.9, ls=":", zorder=1)[0]
    if series.low is not None and series.high is not None:
        axes.vlines(series.x, series.low, series.high, color=look.colour, lw=0.9, alpha=0.6)
    return axes.plot(
        np.asarray(series.x, dtype=float),
        np.asarray(series.y, dtype=float),
        color=look.colour,
        lw=1.5,
        ls="none" if series.style == "points" else look.dash,
        marker="" if series.style == "line" else look.marker,
        markersize=5.5 if series.style == "points" else 3.5,
        alpha=0.9,
    )[0]


def _shortened(text: str, width: int) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= width else f"{text[: width - 12]}...{text[-9:]}"
