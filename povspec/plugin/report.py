"""What a report section is given, and what a report format is given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from povspec.arrays import Flags
from povspec.exhibits import Exhibit, ReportLink
from povspec.plugin.cells import Reported
from povspec.plugin.grouping import Grouping
from povspec.survey.survey import Survey
from povspec.tool.tool import Tool
from povspec.translation import ENGLISH, Language


class Wave(Protocol):
    """Another survey, as one model's tool read it."""

    @property
    def survey(self) -> Survey:
        """Its households, with their answers to the tool's questions."""

    @property
    def scored(self) -> Flags:
        """Which of them the tool gives a score."""

    @property
    def groups(self) -> Sequence[Grouping]:
        """Those of `report.by` that it has, with the first survey's answers as their labels."""


class Model(Protocol):
    """One fitted model, as far as a plugin's section may rely on it."""

    @property
    def name(self) -> str:
        """Its name in the spec."""

    @property
    def target(self) -> str:
        """The poverty line or 0/1 column that it is evaluated against, or ""."""

    @property
    def tool(self) -> Tool:
        """The tool fitted on the whole survey."""

    @property
    def details(self) -> Mapping[str, Any]:
        """The `details` of its fit, as in results.json."""

    @property
    def waves(self) -> Mapping[str, Wave]:
        """The waves that its tool could score, in the spec's order."""


class Study(Reported, Protocol):
    """The results of one spec, as far as a plugin's section may rely on them."""

    @property
    def groups(self) -> Sequence[Grouping]:
        """The households by each entry of `report.by`."""

    @property
    def models(self) -> Mapping[str, Model]:
        """The models that were fitted, in the spec's order."""

    @property
    def failures(self) -> Mapping[str, str]:
        """Why each of the other models failed."""


@dataclass(frozen=True)
class Term:
    """A term of art, and what it means."""

    slug: str
    name: str
    meaning: str


@dataclass(frozen=True, eq=False)
class Placed:
    """An exhibit, with its place in the report."""

    exhibit: Exhibit
    kind: str  # table, chart, note, headlines, bullets, portraits, explorer or part
    slug: str  # a file name that no other exhibit has
    number: int  # among those of its kind
    depth: int
    inside: tuple["Placed", ...] = ()
    terms: Mapping[str, Term] = field(default_factory=dict)  # of a table, by column heading


@dataclass(frozen=True, eq=False)
class Page:
    """A report laid out: its exhibits in reading order, each with a number and a file name."""

    title: str
    subtitle: str
    parts: tuple[Placed, ...]
    models: Sequence[str] = ()  # in the order that gives each its colour
    language: Language = ENGLISH  # of its text, and of the words that a format adds
    links: Sequence[ReportLink] = ()  # to other reports, for its header

    def walk(self) -> Iterator[Placed]:
        """Every exhibit in reading order, with each part before what it holds."""
        waiting = list(reversed(self.parts))
        while waiting:
            placed = waiting.pop()
            yield placed
            waiting += reversed(placed.inside)

    @property
    def terms(self) -> list[Term]:
        """The terms that its tables use, in the order of their names."""
        used = {term for placed in self.walk() for term in placed.terms.values()}
        return sorted(used, key=lambda term: term.name.casefold())


@dataclass(frozen=True, eq=False)
class Report:
    """All that a format may write from."""

    summary: Mapping[str, Any]  # the contents of results.json
    lay_out: Callable[[], Page]
    templates: Path | None = None  # the user's folder of templates

    @cached_property
    def page(self) -> Page:
        """The exhibits, which are made only if some format asks for them."""
        return self.lay_out()
