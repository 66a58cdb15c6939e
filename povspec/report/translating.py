"""A report in another language. It is laid out in English first, so its files keep their names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from povspec.exhibits import (
    Bullets,
    Chart,
    Exhibit,
    Explorer,
    Figure,
    Headline,
    Headlines,
    Note,
    Part,
    Portrait,
    Portraits,
    Table,
    View,
)
from povspec.phrases import in_language
from povspec.plugin.report import Page, Placed, Term
from povspec.translation import ENGLISH, Language


def translated(page: Page, language: Language) -> Page:
    """The page with each phrase in this language, and each number with its marks."""
    if language == ENGLISH:
        return page
    translator = _Translator(language)
    return replace(
        page,
        title=translator.text(page.title),
        subtitle=translator.text(page.subtitle),
        parts=tuple(map(translator.placed, page.parts)),
        links=[link.in_language(language) for link in page.links],
        language=language,
    )


def translated_exhibit(exhibit: Exhibit, language: Language) -> Exhibit:
    """One exhibit in this language, with all that it holds."""
    return exhibit if language == ENGLISH else _Translator(language).exhibit(exhibit)


@dataclass(frozen=True)
class _Translator:
    language: Language

    def text(self, text: str) -> str:
        return in_language(text, self.language)

    def cell(self, cell: str | Figure) -> str | Figure:
        return self.text(cell) if isinstance(cell, str) else replace(cell, language=self.language)

    def placed(self, placed: Placed) -> Placed:
        inside = tuple(map(self.placed, placed.inside))
        terms = {
            self.text(heading): Term(term.slug, self.text(term.name), self.text(term.meaning))
            for heading, term in placed.terms.items()
        }
        if isinstance(placed.exhibit, Part):  # what it holds is translated already
            exhibit: Exhibit = self.part(placed.exhibit, [each.exhibit for each in inside])
        else:
            exhibit = self.exhibit(placed.exhibit)
        return replace(placed, exhibit=exhibit, inside=inside, terms=terms)

    def exhibit(self, exhibit: Exhibit) -> Exhibit:
        match exhibit:
            case Note():
                return replace(exhibit, text=self.text(exhibit.text))
            case Headlines():
                return Headlines(self.headlines(exhibit.items))
            case Bullets():
                return replace(exhibit, items=list(map(self.text, exhibit.items)))
            case Portraits():
                return Portraits(list(map(self.portrait, exhibit.items)))
            case Explorer():
                views = list(map(self.view, exhibit.views))
                return replace(exhibit, views=views, note=self.text(exhibit.note))
            case Part():
                return self.part(exhibit, list(map(self.exhibit, exhibit.exhibits)))
            case Table():
                return self.table(exhibit)
            case Chart():
                return self.chart(exhibit)

    def part(self, part: Part, inside: Sequence[Exhibit]) -> Part:
        title, question = self.text(part.title), self.text(part.question)
        return replace(part, title=title, exhibits=inside, question=question)

    def portrait(self, portrait: Portrait) -> Portrait:
        return Portrait(self.text(portrait.title), list(map(self.text, portrait.traits)))

    def headlines(self, items: Sequence[Headline]) -> list[Headline]:
        return [Headline(self.cell(item.figure), self.text(item.caption)) for item in items]

    def table(self, table: Table) -> Table:
        return replace(
            table,
            title=self.text(table.title),
            columns=list(map(self.text, table.columns)),
            rows=[list(map(self.cell, row)) for row in table.cells()],
            note=self.text(table.note),
        )

    def chart(self, chart: Chart) -> Chart:
        return replace(
            chart,
            title=self.text(chart.title),
            x_label=self.text(chart.x_label),
            y_label=self.text(chart.y_label),
            series=[replace(series, name=self.text(series.name)) for series in chart.series],
            note=self.text(chart.note),
            categories=list(map(self.text, chart.categories)),
        )

    def view(self, view: View) -> View:
        return replace(
            view,
            accuracy=self.headlines(view.accuracy),
            costs=self.headlines(view.costs),
            chart=self.chart(view.chart),
            groups=list(map(self.table, view.groups)),
            note=self.text(view.note),
        )
