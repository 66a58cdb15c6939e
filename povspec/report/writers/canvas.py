"""A sheet of lines, boxes, markers and text, which matplotlib saves in any of its formats.

Its own axes are several times slower. Here, places are in points from the top left.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

POINTS = 72  # in an inch
LINE_SPACING = 1.2  # in font sizes
_MIDDLE = 0.35  # of a line of text, above its baseline and in font sizes


@cache
def _font(size: float) -> FontProperties:
    return FontProperties(family=["DejaVu Sans"], style="normal", weight="normal", size=size)


def text_width(text: str, size: float) -> float:
    """The width of its longest line."""
    measure = partial(text_to_path.get_text_width_height_descent, prop=_font(size), ismath=False)
    return max((measure(line)[0] for line in text.splitlines()), default=0.0)


def text_height(text: str, size: float) -> float:
    """The room that its lines take."""
    return LINE_SPACING * size * len(text.splitlines())


class Canvas(Artist):
    """Keeps what is put on it, and draws it all in that order."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.width, self.height = width, height
        self._strokes: list[Callable[[Any, Any, Affine2D], None]] = []

    def as_figure(self) -> Figure:
        """A figure that holds just this."""
        figure = Figure(figsize=(self.width / POINTS, self.height / POINTS))
        figure.add_artist(self)
        return figure

    def draw(self, renderer: Any) -> None:
        """What matplotlib calls when the figure is saved."""
        scale = renderer.points_to_pixels(1.0)
        to_pixels = Affine2D().translate(0, -self.height).scale(scale, -scale)
        for stroke in self._strokes:
            pen = renderer.new_gc()
            stroke(renderer, pen, to_pixels)
            pen.restore()

    def line(
        self,
        points: ArrayLike,
        colour: str,
        width: float,
        *,
        dash: Sequence[float] = (),
        alpha: float = 1.0,
    ) -> None:
        """A line through the points, which breaks at one that is NaN. `dash` is in line widths."""

        def stroke(renderer: Any, pen: Any, to_pixels: Affine2D) -> None:
            pen.set_foreground(colour)
            pen.set_alpha(alpha)
            pen.set_linewidth(width)
            pen.set_joinstyle("round")
            pen.set_dashes(0, [width * length for length in dash] or None)
            renderer.draw_path(pen, Path(np.reshape(points, (-1, 2))), to_pixels)

        self._strokes.append(stroke)

    def box(self, ends: ArrayLike, colour: str, alpha: float) -> None:
        """A filled rectangle between two opposite corners."""
        (left, top), (right, bottom) = np.asarray(ends)
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]

        def stroke(renderer: Any, pen: Any, to_pixels: Affine2D) -> None:
            pen.set_linewidth(0)
            pen.set_alpha(alpha)
            renderer.draw_path(pen, Path(corners, closed=True), to_pixels, to_rgba(colour, alpha))

        self._strokes.append(stroke)

    def markers(
        self, points: ArrayLike, shape: str, size: float, colour: str, alpha: float
    ) -> None:
        """One of matplotlib's markers at each point."""
        marker = MarkerStyle(shape)

        def stroke(renderer: Any, pen: Any, to_pixels: Affine2D) -> None:
            pen.set_foreground(colour)
            pen.set_alpha(alpha)
            sized = marker.get_transform() + Affine2D().scale(renderer.points_to_pixels(size))
            places = Path(np.reshape(points, (-1, 2)))
            fill = to_rgba(colour, alpha)
            renderer.draw_markers(pen, marker.get_path(), sized, places, to_pixels, fill)

        self._strokes.append(stroke)

    def text(
        self, x: float, y: float, text: str, size: float, *, along: float, upright: bool = True
    ) -> None:
        """Lines of text at a point, which is `along` them: 0 is their start, and 1 their end.

        Text that is not `upright` reads upwards.
        """
        lines = text.splitlines()
        for number, line in enumerate(lines):
            back = along * text_width(line, size) if along else 0
            down = (_MIDDLE + LINE_SPACING * (number - (len(lines) - 1) / 2)) * size
            start = (x - back, y + down) if upright else (x + down, y + back)
            self._strokes.append(partial(_write, start, line, size, 0 if upright else 90))


def _write(
    start: tuple[float, float],
    line: str,
    size: float,
    angle: float,
    renderer: Any,
    pen: Any,
    to_pixels: Affine2D,
) -> None:
    x, y = to_pixels.transform(start)
    if renderer.flipy():
        y = renderer.get_canvas_width_height()[1] - y
    renderer.draw_text(pen, x, y, line, _font(size), angle)
