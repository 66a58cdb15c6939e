"""Tables, charts and notes that know no format. Reports render them; plugins may make them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from povspec.phrases import Numeral, in_language, joined, phrase
from povspec.translation import ENGLISH, Language


@dataclass(frozen=True)
class Figure:
    """A number in a table, with its interval or standard error where it has one."""

    value: float
    digits: int = 1
    low: float | None = None
    high: float | None = None
    se: float | None = None
    mark: str = ""
    shade: float = 0.0  # 0 to 1, for heat maps
    significant: bool = False  # whether `digits` counts significant digits, not decimals
    p: float | None = None  # of the test that it is zero, from which a paper's table may star it
    is_p_value: bool = False  # whether the value is itself one, and so is never printed as zero
    language: Language = field(default=ENGLISH, repr=False)  # which a translated report sets

    def _text(self, number: float) -> str:
        if not math.isfinite(number):
            return phrase("n/a")
        if self.significant:
            return readable(number + 0.0, self.digits)
        least = 10.0**-self.digits
        if number < least and (self.is_p_value or (self.digits >= 4 and number > 0)):
            return Numeral(f"<{least:.{self.digits}f}")
        return Numeral(f"{round(number, self.digits) + 0.0:,.{self.digits}f}")

    def _said(self, text: str) -> str:
        return text if self.language is ENGLISH else in_language(text, self.language)

    @cached_property
    def text(self) -> str:
        """The rounded value, followed by its mark."""
        value = self._text(self.value)
        return self._said(joined([value, self.mark], "") if self.mark else value)

    @cached_property
    def spread(self) -> str:
        """The interval as `low to high`, or else the standard error in brackets, or nothing."""
        if self.low is not None and self.high is not None and math.isfinite(self.low):
            low, high = self._text(self.low), self._text(self.high)
            return self._said(phrase("{low} to {high}", low=low, high=high))
        if self.se is not None and math.isfinite(self.se):
            error = readable(self.se, 3) if self.significant else self._text(self.se)
            return self._said(phrase("({error})", error=error))
        return ""

    def __str__(self) -> str:
        spread = self.spread
        if self.low is not None and spread:
            return phrase("{value} ({interval})", value=self.text, interval=spread)
        return joined([self.text, spread]) if spread else self.text

    def in_language(self, language: Language) -> str:
        """As `str` gives it, with this language's marks."""
        return str(replace(self, language=language))


def precise(value: float, se: float | None = None) -> Figure:
    """A number that a reader may compute with, such as a coefficient: seven significant digits."""
    return Figure(float(value), 7, se=se, significant=True)


def p_value(p: float) -> Figure:
    """A p-value to three decimals, or `<0.001`."""
    return Figure(float(p), 3, is_p_value=True)


def estimate_figure(value: float, se: float | None, p: float | None, digits: int = 3) -> Figure:
    """A coefficient for a paper, with more decimals only if its error would be printed as zero."""
    size = se if se is not None and se > 0 else abs(value)
    if size > 0 and not round(size, digits):
        digits = -math.floor(math.log10(size))
    return Figure(float(value), digits, se=se, p=p)


def readable(number: float, digits: int = 4) -> str:
    """A number for a sentence: about `digits` digits, and no exponent, since money runs large."""
    if not number or not math.isfinite(number):
        return Numeral(f"{number:g}")
    places = max(digits - 1 - math.floor(math.log10(abs(number))), 0)
    text = f"{number:,.{places}f}"
    return Numeral(text.rstrip("0").rstrip(".") if places else text)


class ReportLink(str):
    """Text that the page links to another report, by a relative path such as `../report.html`."""

    path: str
    _text: str  # as it was given, since it may be a phrase

    def __new__(cls, text: str, path: str) -> Self:
        link = super().__new__(cls, text)
        link.path, link._text = path, text
        return link

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self._text, self.path

    def in_language(self, language: Language) -> "ReportLink":
        """The same link, with its text in this language."""
        return ReportLink(in_language(self._text, language), self.path)


Cell = str | int | float | Figure


@dataclass(frozen=True)
class Table:
    """Rows of text and numbers under column headings, with a note beneath."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    strong: Sequence[int] = ()  # rows to set in bold
    labels: int = 1  # how many of the first columns name the row
    footer: int = 0  # how many of the last rows describe whole columns, under a rule

    def cells(self) -> list[list[str | Figure]]:
        """The rows, with plain numbers made figures."""
        return [[_figure(cell) for cell in row] for row in self.rows]


def _figure(cell: Cell) -> str | Figure:
    if isinstance(cell, str | Figure):
        return cell
    return Figure(float(cell), 3 if isinstance(cell, float) else 0)


@dataclass(frozen=True)
class Series:
    """One line, or set of points or bars. A series named after a model takes that model's colour.

    `low` and `high` are an interval for y; in a chart with categories, for x. Bars start at zero.
    """

    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "points", "both", "guide", "bars"] = "line"
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


@dataclass(frozen=True)
class Chart:
    """Series on two axes. With `categories`, each y is a position in that list, read downwards."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    note: str = ""
    categories: Sequence[str] = ()
    log_x: bool = False
    digits: int = 1  # the decimals of the value that is printed beside each bar
    series_are_variables: bool = False  # so that the legend gives their labels


@dataclass(frozen=True)
class Note:
    """A paragraph: plain text, the answer to the question of a section, or a warning."""

    text: str
    kind: Literal["plain", "answer", "warning"] = "plain"


@dataclass(frozen=True)
class Headline:
    """A figure in large type, with a caption that says what it is."""

    figure: str | Figure
    caption: str


@dataclass(frozen=True)
class Headlines:
    """A row of two to four headline figures."""

    items: Sequence[Headline]


@dataclass(frozen=True)
class Bullets:
    """A plain list, with numbers in place of bullets if its order matters."""

    items: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Portrait:
    """A group of households, with a few words on each thing that sets it apart."""

    title: str
    traits: Sequence[str]


@dataclass(frozen=True)
class Portraits:
    """Groups side by side, such as the quintiles of an index."""

    items: Sequence[Portrait]


class Varying(str):
    """Text that follows an explorer's slider: one for each of its shares."""

    texts: tuple[str, ...]

    def __new__(cls, texts: Iterable[str]) -> Self:
        varying = super().__new__(cls)
        varying.texts = tuple(texts)
        return varying

    def __getnewargs__(self) -> tuple[tuple[str, ...]]:  # type: ignore[override]
        return (self.texts,)

    def in_language(self, language: Language) -> "Varying":
        """With each text in this language."""
        return Varying(in_language(text, language) for text in self.texts)


@dataclass(frozen=True, kw_only=True)
class View:
    """One model in an explorer. Its figures and cells may be `Varying`."""

    name: str
    shares: Sequence[int]  # in percent, ascending
    start: int  # the position of the share that is shown first
    accuracy: Sequence[Headline]
    costs: Sequence[Headline]
    chart: Chart  # with the share across, from 0 to 100
    groups: Sequence[Table]
    line: Sequence[str]  # the pieces of a line for the spec
    note: str


@dataclass(frozen=True)
class Explorer:
    """A choice of models, and a slider. Only the web page has it, so tables must say the same."""

    views: Sequence[View]
    start: int = 0
    note: str = ""


@dataclass(frozen=True)
class Part:
    """A heading with exhibits under it. A folded part starts closed on screen."""

    title: str
    exhibits: Sequence["Exhibit"]
    folded: bool = False
    question: str = ""  # the reader's, under which the page gathers a run of sections
    is_brief: bool = False  # whether it is the first screen


Exhibit = Table | Chart | Note | Headlines | Bullets | Portraits | Explorer | Part


def counted(number: int, noun: str, plural: str = "") -> str:
    """A count with its noun, such as `1 household` or `2,400 households`."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"
