"""A chart in percents of its frame, so that it fits any width while its text keeps its size."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Chart
from povspec.report.writers.axes import Axis, linear_axis, log_axis
from povspec.report.writers.marks import Marks, marks_of, printed_values, row_height
from povspec.report.writers.palette import Look
from povspec.report.writers.typography import with_minus_signs
from povspec.translation import Language

# What a phone has room for, in all the labels of the axis that runs across.
_CHARACTERS, _CHARACTERS_BESIDE_CATEGORIES = 28, 21
# The palette's markers, as SVG paths about the origin.
_SHAPES = {
    "o": "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "s": "M-3.5-3.5h7v7h-7z",
    "^": "M0-5l4.6 8h-9.2z",
    "D": "M0-5l5 5-5 5-5-5z",
    "v": "M0 5l4.6-8h-9.2z",
    "P": "M-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "X": "M0-2l2.5-2.5 2 2L2 0l2.5 2.5-2 2L0 2l-2.5 2.5-2-2L-2 0l-2.5-2.5 2-2z",
    "*": "M0-6l1.5 4.2h4.4L2.4 1l1.3 4.2L0 2.6l-3.7 2.6L-2.4 1l-3.5-2.8h4.4z",
}


class Box(NamedTuple):
    """A bar; or with no breadth, an interval or a point. Down and across are percents."""

    left: float
    top: float
    width: float
    height: float
    colour: str


class Label(NamedTuple):
    """Text at a place in the frame."""

    left: float
    top: float
    text: str


@dataclass(frozen=True, kw_only=True)
class Layer:
    """All that is drawn for one series."""

    marks: Marks
    shape: str
    line: Floats  # the percents across and down of each of its points, or none
    points: Sequence[Box]
    intervals: Sequence[Box]
    bars: Sequence[Box]
    values: Sequence[Label]

    @property
    def path(self) -> str:
        """Its line in SVG, which breaks at a point that is missing."""
        steps = []
        command = "M"
        for left, top in self.line.tolist():
            is_known = math.isfinite(left + top)
            if is_known:
                steps.append(f"{command}{left:.1f} {top:.1f}")
            command = "L" if is_known else "M"
        return "".join(steps)


@dataclass(frozen=True, kw_only=True)
class Plot:
    """A chart's layers and ticks."""

    layers: Sequence[Layer]
    across: Sequence[Label]
    up: Sequence[Label]
    row_height: float  # the least that a category needs, in lines of text


def plot_of(chart: Chart, looks: Mapping[str, Look], language: Language) -> Plot:
    """The chart's geometry, with the number marks of this language."""
    all_marks = marks_of(chart, looks)
    across, down = _axes(chart, all_marks)
    layers = [_layer(chart, marks, across, down, language) for marks in all_marks]

    def ticks(axis: Axis) -> list[Label]:
        places = axis.percent(np.array([value for value, _ in axis.ticks])).round(2).tolist()
        texts = [with_minus_signs(language.grouped(text)) for _, text in axis.ticks]
        return list(map(Label, places, places, texts))

    return Plot(
        layers=layers, across=ticks(across), up=ticks(down), row_height=row_height(all_marks)
    )


def _axes(chart: Chart, all_marks: Sequence[Marks]) -> tuple[Axis, Axis]:
    """The axis that runs across, and the one that runs down from the top."""
    x, y = [np.empty(0)], [np.empty(0)]
    for marks in all_marks:
        x.append(marks.x)
        y.append(marks.y)
        measured = x if chart.categories else y
        measured.append(_limits(marks).ravel())
        if marks.series.style == "bars":
            measured.append(np.zeros(1))
            if not chart.categories:
                x += [marks.x - marks.lanes / 2, marks.x + marks.lanes / 2]
    is_whole = all(isinstance(value, int) for series in chart.series for value in series.x)
    if chart.log_x:
        across = log_axis(np.concatenate(x))
    else:
        room = _CHARACTERS_BESIDE_CATEGORIES if chart.categories else _CHARACTERS
        across = linear_axis(np.concatenate(x), is_whole=is_whole, characters=room)
    if chart.categories:
        return across, Axis(-0.5, len(chart.categories) - 0.5)
    up = linear_axis(np.concatenate(y))
    return across, Axis(up.end, up.start, up.ticks)


def _limits(marks: Marks) -> Floats:
    """The two ends of each point's interval, which are NaN if it has none."""
    if marks.series.low is None or marks.series.high is None:
        return np.full((2, len(marks.x)), np.nan)
    return np.array([marks.series.low, marks.series.high], float)


def _layer(chart: Chart, marks: Marks, across: Axis, down: Axis, language: Language) -> Layer:
    def boxes(x: Sequence[Floats], y: Sequence[Floats]) -> list[Box]:
        lefts, tops = [across.percent(end) for end in x], [down.percent(end) for end in y]
        corners = [
            np.minimum(*lefts),
            np.minimum(*tops),
            *(np.ptp(e, axis=0) for e in (lefts, tops)),
        ]
        rows = zip(np.round(corners, 2).T.tolist(), marks.colours, strict=True)
        return [Box._make([*box, colour]) for box, colour in rows if np.isfinite(sum(box))]

    x, y, style = marks.x, marks.y, marks.series.style
    low, high = _limits(marks)
    half, zero = marks.lanes / 2, np.zeros(len(x))
    values = [
        Label(across.percent(end).round(2).item(), down.percent(place).round(2).item(), text)
        for end, place, text in printed_values(chart, marks, language)
    ]
    if chart.categories:
        intervals, bars = ([low, high], [y, y]), ([zero, x], [y - half, y + half])
    else:
        intervals, bars = ([x, x], [low, high]), ([x - half, x + half], [zero, y])
    line = np.column_stack([across.percent(x), down.percent(y).clip(0, 100)])
    return Layer(
        marks=marks,
        shape=_SHAPES[marks.look.marker],
        line=line if style in ("line", "both", "guide") else line[:0],
        points=boxes([x, x], [y, y]) if style in ("points", "both") else [],
        intervals=boxes(*intervals) if marks.series.low is not None else [],
        bars=boxes(*bars) if style == "bars" else [],
        values=values,
    )
