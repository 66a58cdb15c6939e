"""The first screen of the cross-country report, and the questions that each country's tool asks."""

from collections.abc import Iterator, Sequence

from povspec.exhibits import Bullets, Cell, Chart, Exhibit, Figure, Note, Part, Table
from povspec.phrases import joined, phrase
from povspec.report.sections.brief_words import bars
from povspec.report.sections.country_brief import COMMON_COVERAGE, CountryBrief, LineBrief
from povspec.report.sections.glossary import RANGES, TITLES, definitions

Briefs = Sequence[CountryBrief]


def country_answer(countries: Briefs) -> list[Exhibit]:
    """Each country's tool and its two errors, a chart, the warnings, and a common coverage."""
    warnings = [
        Note(phrase("{name}: {text}", name=country.name, text=text), "warning")
        for country in countries
        for text in country.warnings
    ]
    if not any(country.lines for country in countries):
        return [_best_models(countries), *warnings]
    lead = phrase(
        "Each country's name leads to its own report. A tool finds more of the poor where more "
        "are poor, so these figures do not rank the countries."
    )
    return [
        Note(_range_missed(countries), "answer"),
        Note(lead),
        _chart(countries),
        _tools(countries),
        *warnings,
        _at_common_coverage(countries),
        _best_models(countries),
    ]


def _range_missed(countries: Briefs) -> str:
    missed = [line.missed.value for _, line in _rows(countries) if line.is_recommended]
    if not missed:
        return phrase("No country has a tool that can be recommended.")
    if len(missed) == 1:
        return phrase(
            "One tool is recommended. It misses {most:.0f} of every 100 poor.", most=missed[0]
        )
    return phrase(
        "The recommended tools miss from {least:.0f} to {most:.0f} of every 100 poor.",
        least=min(missed),
        most=max(missed),
    )


def questions_chosen(countries: Briefs) -> list[Exhibit]:
    """The questions of each country's tool, in their wording."""
    return [
        Part(
            phrase("{name}: {text}", name=_row_name(country, line), text=line.label),
            [Bullets(line.questions, numbered=True)],
        )
        for country, line in _rows(countries)
        if line.questions
    ]


def _rows(countries: Briefs) -> Iterator[tuple[CountryBrief, LineBrief]]:
    return ((country, line) for country in countries for line in country.lines)


def _row_name(country: CountryBrief, line: LineBrief) -> str:
    return joined([country.name, line.line], ", ") if len(country.lines) > 1 else country.name


def _line_in_words(line: LineBrief) -> str:
    return f"{line.line} = {line.definition}" if line.definition else line.line


def _tools(countries: Briefs) -> Table:
    rows: list[list[Cell]] = [
        [
            country.link,
            line.label,
            line.missed,
            line.not_poor,
            line.length,
            _line_in_words(line),
            Figure(line.rate),
            country.unit,
        ]
        for country, line in _rows(countries)
    ]
    header = [
        phrase("Country"),
        phrase("Tool"),
        TITLES["undercoverage"],
        TITLES["inclusion_error"],
        phrase("Questions"),
        phrase("Line"),
        phrase("Poor (%)"),
        phrase("Shares count"),
    ]
    meaning = phrase(
        "The tool that each country's report recommends, held out and at its own cut-off. Shares "
        "are weighted where the survey has weights."
    )
    note = joined([meaning, definitions("undercoverage", "inclusion_error")])
    return Table(phrase("The tool for each country"), header, rows, note)


def _chart(countries: Briefs) -> Chart:
    lines = [line for _, line in _rows(countries)]
    return Chart(
        phrase("The two errors in each country"),
        phrase("Of every 100"),
        "",
        [
            bars([line.missed for line in lines], phrase("Poor, but missed")),
            bars([line.not_poor for line in lines], phrase("Selected, but not poor")),
        ],
        phrase("Each tool at its own cut-off. Thin lines show the likely range (95%)."),
        categories=[_row_name(country, line) for country, line in _rows(countries)],
        digits=0,
    )


def _at_common_coverage(countries: Briefs) -> Table:
    percent = 100 * COMMON_COVERAGE
    rows: list[list[Cell]] = [
        [
            _row_name(country, line),
            line.label,
            Figure(line.at_coverage.poverty_accuracy),
            Figure(line.at_coverage.inclusion_error),
            Figure(100 * min(percent / line.rate, 1)) if line.rate else "",
        ]
        for country, line in _rows(countries)
    ]
    header = [
        phrase("Country"),
        phrase("Tool"),
        phrase("Poor found (%)"),
        TITLES["inclusion_error"],
        phrase("A perfect tool would find (%)"),
    ]
    note = phrase(
        "Each tool selects its lowest-scoring {percent:.0f}%, with every question asked and one "
        "cut for all. Picking at random would find {percent:.0f}% of the poor.",
        percent=percent,
    )
    title = phrase("If each country selects {percent:.0f}%", percent=percent)
    return Table(title, header, rows, note)


def _best_models(countries: Briefs) -> Table:
    rows: list[list[Cell]] = []
    for country in countries:
        survey: list[Cell] = [country.link, country.households, country.unit]
        for line in country.lines:
            rows.append([*survey, line.line, Figure(line.rate), line.best, line.best_reach or ""])
        if not country.lines:
            rows.append([*survey, "", "", "", ""])
    header = [
        phrase("Country"),
        phrase("Households"),
        phrase("Shares count"),
        phrase("Line"),
        phrase("Poor (%)"),
        phrase("Best held out"),
        TITLES["reach"],
    ]
    note = phrase(
        "Reach is the share of the poor found when as many are selected as are poor. It rises "
        "with the poverty rate, so compare methods within a country."
    )
    return Table(phrase("The best model in each country"), header, rows, joined([note, RANGES]))
