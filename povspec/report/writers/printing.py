"""A chart for paper, drawn from the same `Plot` as the web's. Importing this imports matplotlib."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from povspec.arrays import Floats
from povspec.exhibits import Chart
from povspec.report.writers import print_style as style
from povspec.report.writers.canvas import POINTS, Canvas, text_height, text_width
from povspec.report.writers.marks import Marks
from povspec.report.writers.palette import Look
from povspec.report.writers.plots import Box, Label, Layer, plot_of
from povspec.report.writers.print_style import Size, pen_of, shortened, wrapped
from povspec.translation import Language

_FEWEST_CHARACTERS = 14
# In points.
_GAP = 4
_TICK = 3.5
_INSET = 5  # between the axes and the range that they show, so that no marker lies on them
_KEY = 28  # the length of a line in the legend, which is enough to show its dash
_LEGEND_ROW = 14


@dataclass(frozen=True)
class _Frame:
    """Where the ranges of the axes lie on the canvas."""

    left: float
    top: float
    right: float
    bottom: float

    def at(self, percents: ArrayLike) -> Floats:
        """The places of these pairs of percents, across and down."""
        extent = np.array([self.right - self.left, self.bottom - self.top])
        return np.array([self.left, self.top]) + np.asarray(percents) * extent / 100

    def corners(self, box: Box) -> Floats:
        """The top left of a box, and its bottom right."""
        return self.at([[box.left, box.top], [box.left + box.width, box.top + box.height]])


def printed(chart: Chart, looks: Mapping[str, Look], size: Size, language: Language) -> Canvas:
    """The chart with its axes, labels and legend."""
    plot = plot_of(chart, looks, language)
    all_marks = [layer.marks for layer in plot.layers]
    width = POINTS * size.width
    categories = [
        _fitted(name, size.category, 0.6 * width, size.font - 1) for name in chart.categories
    ]
    rows = [Label(0, 100 * (n + 0.5) / len(categories), name) for n, name in enumerate(categories)]
    up, up_font = (rows, size.font - 1) if rows else (plot.up, size.font)
    x_label = _fitted(chart.x_label, size.x_label, width - 2 * _GAP, size.font)
    # Categories have their label above them, since a few of them leave no room to stand it up.
    heading = _fitted(chart.y_label, size.x_label, width - 2 * _GAP, size.font) if rows else ""
    y_room = 0.75 * POINTS * size.height
    y_label = "" if rows else _fitted(chart.y_label, size.x_label, y_room, size.font)
    above, beside, below = (text_height(text, size.font) for text in (heading, y_label, x_label))

    height = POINTS * size.height_for(categories, all_marks) + above
    ticks = _widest(up, up_font) + _GAP + _TICK + _INSET
    values = _widest([v for layer in plot.layers for v in layer.values], style.VALUE_FONT)
    frame = _Frame(
        left=_GAP + beside + _GAP + ticks,
        top=2 * _GAP + above,
        right=width - 2 * _GAP - max(values, _widest(plot.across[-1:], size.font) / 2),
        bottom=height - below - size.font - 3 * _GAP - _TICK - _INSET,
    )
    legend = _legend_columns([marks for marks in all_marks if marks.is_in_legend], size)
    canvas = Canvas(width, height + _LEGEND_ROW * max(map(len, legend), default=0) + _GAP)

    _draw_axes(canvas, frame, (_spaced(plot.across, frame, size.font), size.font), (up, up_font))
    for layer in sorted(plot.layers, key=lambda layer: layer.marks.series.style != "guide"):
        _draw_layer(canvas, frame, layer)
    across, down = frame.at([50, 50])
    across = min(across, width - _GAP - text_width(x_label, size.font) / 2)
    canvas.text(across, height - _GAP - below / 2, x_label, size.font, along=0.5)
    canvas.text(_GAP + beside / 2, down, y_label, size.font, along=0.5, upright=False)
    canvas.text(_GAP, _GAP + above / 2, heading, size.font, along=0)
    _draw_legend(canvas, legend, height, size)
    return canvas


def _fitted(
    text: str, characters: int, room: float, font: float, cut: Callable[[str, int], str] = wrapped
) -> str:
    """The text `cut` to lines of this many characters, or of fewer if they are wide."""
    lines = cut(text, characters)
    while text_width(lines, font) > room and characters > _FEWEST_CHARACTERS:
        characters -= 1
        lines = cut(text, characters)
    return lines


def _widest(labels: Sequence[Label], font: float) -> float:
    return max((text_width(label.text, font) for label in labels), default=0)


def _spaced(ticks: Sequence[Label], frame: _Frame, font: float) -> Sequence[Label]:
    """Every tick across, or else every second or third, so that none touch. Zero stays."""
    is_zero = [set(tick.text) <= set("0.,") for tick in ticks]
    anchor = is_zero.index(True) if any(is_zero) else 0
    least_gap = 100 * (_widest(ticks, font) + _GAP) / (frame.right - frame.left)
    for step in range(1, len(ticks)):
        kept = ticks[anchor % step :: step]
        if len(kept) > 1 and np.diff([tick.left for tick in kept]).min() >= least_gap:
            return kept
    return ticks[anchor : anchor + 1]


def _draw_axes(
    canvas: Canvas,
    frame: _Frame,
    across: tuple[Sequence[Label], float],
    up: tuple[Sequence[Label], float],
) -> None:
    """The grid, the two axes and their ticks. Each axis has its labels and their font size."""
    left, bottom = frame.left - _INSET, frame.bottom + _INSET
    gap = (np.nan, np.nan)
    grid, axes = [gap], [(left, frame.top), (left, bottom), (frame.right, bottom), gap]
    labels, font = across
    for label in labels:
        x, _ = frame.at([label.left, 0])
        grid += [(x, frame.top), (x, bottom), gap]
        axes += [(x, bottom), (x, bottom + _TICK), gap]
        canvas.text(x, bottom + _TICK + (_GAP + font) / 2 + 1, label.text, font, along=0.5)
    labels, font = up
    for label in labels:
        _, y = frame.at([0, label.top])
        grid += [(left, y), (frame.right, y), gap]
        axes += [(left - _TICK, y), (left, y), gap]
        canvas.text(left - _TICK - _GAP, y, label.text, font, along=1)
    canvas.line(grid, style.GRID_COLOUR, 0.8)
    canvas.line(axes, style.AXIS_COLOUR, 0.8)


def _draw_layer(canvas: Canvas, frame: _Frame, layer: Layer) -> None:
    pen = pen_of(layer.marks)
    for bar in layer.bars:
        canvas.box(frame.corners(bar), bar.colour, style.BAR_ALPHA)
    if len(layer.line):
        canvas.line(frame.at(layer.line), pen.colour, pen.width, dash=pen.dash, alpha=pen.alpha)
    for interval in layer.intervals:
        colour = style.BAR_INTERVAL_COLOUR if layer.bars else interval.colour
        ends = frame.corners(interval)
        canvas.line(ends, colour, style.INTERVAL_WIDTH, alpha=style.INTERVAL_ALPHA)
    for colour in dict.fromkeys(point.colour for point in layer.points):
        places = frame.at([point[:2] for point in layer.points if point.colour == colour])
        canvas.markers(places, pen.marker, pen.marker_size, colour, pen.alpha)
    for value in layer.values:
        x, y = frame.at([value.left, value.top])
        canvas.text(x + _GAP, y, value.text, style.VALUE_FONT, along=0)


def _legend_columns(named: Sequence[Marks], size: Size) -> list[Sequence[Marks]]:
    """The series down as many columns as fit across the page."""
    for count in range(size.legend_columns, 0, -1):
        rows = max(-(-len(named) // count), 1)
        columns = [named[start : start + rows] for start in range(0, len(named), rows)]
        if sum(_legend_width(column, size) for column in columns) <= POINTS * size.width:
            break
    return columns


def _legend_width(column: Sequence[Marks], size: Size) -> float:
    names = "\n".join(_legend_name(marks, size) for marks in column)
    return _KEY + 4 * _GAP + text_width(names, size.font)


def _legend_name(marks: Marks, size: Size) -> str:
    """Its whole name, if that fits across the page."""
    room = POINTS * size.width - _KEY - 4 * _GAP
    return _fitted(marks.series.name, size.x_label, room, size.font, shortened)


def _draw_legend(
    canvas: Canvas, columns: Sequence[Sequence[Marks]], top: float, size: Size
) -> None:
    widths = [_legend_width(column, size) for column in columns]
    x = (canvas.width - sum(widths)) / 2 + _GAP
    for column, width in zip(columns, widths, strict=True):
        for row, marks in enumerate(column):
            y, pen = top + _LEGEND_ROW * (row + 0.5), pen_of(marks)
            if marks.series.style == "bars":
                canvas.box([(x, y - 3), (x + _KEY, y + 3)], pen.colour, style.BAR_ALPHA)
            elif pen.width:
                ends = [(x, y), (x + _KEY, y)]
                canvas.line(ends, pen.colour, pen.width, dash=pen.dash, alpha=pen.alpha)
            if pen.marker_size:
                canvas.markers(
                    (x + _KEY / 2, y), pen.marker, pen.marker_size, pen.colour, pen.alpha
                )
            canvas.text(x + _KEY + 1.5 * _GAP, y, _legend_name(marks, size), size.font, along=0)
        x += width
