"""What each of a spec's programmes would cost, what it would do to poverty, and who would gain."""

from collections.abc import Sequence
from itertools import combinations

from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.phrases import joined, phrase
from povspec.programmes.population import MEASURES
from povspec.programmes.records import Costing
from povspec.report.notes import WEIGHTED
from povspec.report.sections.coverage import coverage_chart
from povspec.report.sections.programme_answer import by_cost_effectiveness, label_of
from povspec.report.sections.programme_figures import (
    columns_of,
    in_words,
    what_is_counted,
)
from povspec.report.sections.programme_gains import who_gains
from povspec.report.sections.programme_terms import terms_table
from povspec.study.results import Study

_MOST_PAIRED = 6  # with more, only the best option is compared with each


def programmes(study: Study) -> list[Exhibit]:
    """The caseload, cost and effect on poverty of each of `programmes`, and who gains."""
    costing = study.programmes
    if costing is None:
        return []
    exhibits: list[Exhibit] = [Note(_assumptions(costing))]
    if costing.notes:
        exhibits.append(Note(joined(map(str, costing.notes))))
    exhibits += [terms_table(study), _costs(costing), _effects(costing)]
    exhibits += _differences(costing)
    exhibits += _by_coverage(costing)
    exhibits += who_gains(costing)
    return exhibits + _other_lines(costing)


def _assumptions(costing: Costing) -> str:
    headcount, gap, severity = costing.before
    if not costing.has_population:
        size = phrase("Caseloads and costs are shares. For totals, give survey.population.")
    elif costing.has_sizes:
        size = phrase(
            "The survey stands for {households} households and {people} people.",
            households=in_words(costing.households),
            people=in_words(costing.people),
        )
    else:
        size = phrase(
            "The survey stands for {households} households.",
            households=in_words(costing.households),
        )
    before = phrase(
        'Before any transfer, the headcount under the line "{line}" is {headcount:.1f}%, the gap '
        "{gap:.1f}% of the line, and severity (the squared gap) {severity:.1f}.",
        line=costing.line,
        headcount=headcount,
        gap=gap,
        severity=severity,
    )
    assumed = phrase(
        "Money is in the units and the period of welfare. Everyone who is chosen takes the "
        "transfer, and nobody changes what they do."
    )
    divided = phrase(
        "A transfer is divided by {divisor} before it is added to welfare.",
        divisor=costing.per or phrase("the household's size"),
    )
    return joined([size, before, what_is_counted(has_sizes=costing.has_sizes), divided, assumed])


def _figures_table(costing: Costing, title: str, names: Sequence[str], note: str) -> Table:
    columns = columns_of(costing, names)
    rows: list[list[Cell]] = [
        [label_of(outcome), *(column.of(outcome) for column in columns)]
        for outcome in costing.outcomes
    ]
    header = [phrase("Programme"), *(column.title for column in columns)]
    return Table(title, header, rows, joined([WEIGHTED, note]))


def _costs(costing: Costing) -> Table:
    names = ["households", "people", "percent_of_people", "mean_transfer", "cost"]
    if costing.has_population and any(outcome.terms.screening for outcome in costing.outcomes):
        names.append("screening")
    note = phrase(
        "The mean transfer is for a household that is paid. A lottery is counted at its expected "
        "result. Ranges are 95% intervals, and each replicate spends the budget again."
    )
    return _figures_table(costing, phrase("Caseload and cost"), names, note)


def _effects(costing: Costing) -> Table:
    names = ["to_poor", "percent_of_poor", *MEASURES, "cost_per_point"]
    note = phrase("Changes are in percentage points. The cost includes screening.")
    return _figures_table(costing, phrase("Effect on poverty"), names, note)


def _differences(costing: Costing) -> list[Exhibit]:
    universal = [outcome for outcome in costing.outcomes if outcome.bound == "universal"]
    compared = [*by_cost_effectiveness(costing), *universal]
    pairs = list(combinations(compared, 2))
    if len(compared) > _MOST_PAIRED:
        pairs = pairs[: len(compared) - 1]
    columns = columns_of(costing, ["cost", "to_poor", "headcount", "gap", "cost_per_point"])
    rows: list[list[Cell]] = [
        [
            first.name,
            second.name,
            *(each.figure(first[each.name] - second[each.name]) for each in columns),
        ]
        for first, second in pairs
    ]
    meaning = phrase(
        "Both programmes are simulated on the same replicates. A difference whose range leaves out "
        "zero is beyond sampling error. Below zero, the first costs less, or cuts poverty more."
    )
    note = joined([WEIGHTED, meaning])
    header = [phrase("Programme"), phrase("Less"), *(column.title for column in columns)]
    title = phrase("Differences between programmes")
    return [Table(title, header, rows, note, labels=2)] if rows else []


def _by_coverage(costing: Costing) -> list[Exhibit]:
    curves = {each.name: each.curve for each in costing.outcomes if each.bound != "universal"}
    (universal,) = [each.curve for each in costing.outcomes if each.bound == "universal"]
    if not universal:
        return []
    budget = in_words(costing.budget)
    if not costing.has_population:
        budget = phrase(
            "{amount} a head of population", amount=in_words(costing.budget / costing.people)
        )
    note = phrase(
        "Every point spends {budget}, screening included, so the transfer falls as coverage "
        "rises. A plain rule pays all who pass it.",
        budget=budget,
    )
    chart = coverage_chart(phrase("The poverty gap, by coverage"), curves, universal[0].gap, note)
    rows: list[list[Cell]] = [
        [
            name,
            Figure(point.coverage, 0),
            Figure(point.mean_transfer, 3, significant=True),
            *(Figure(change, 2) for change in (point.headcount, point.gap, point.severity)),
        ]
        for name, points in curves.items()
        for point in points
    ]
    titles = [column.title for column in columns_of(costing, MEASURES)]
    header = [
        phrase("Programme"),
        phrase("Coverage (% of people)"),
        phrase("Mean transfer"),
        *titles,
    ]
    table = Table(phrase("Effects by coverage"), header, rows, WEIGHTED, labels=2)
    return [chart, Part(phrase("Every level of coverage"), [table], folded=True)]


def _other_lines(costing: Costing) -> list[Exhibit]:
    columns = columns_of(costing, MEASURES)
    lines = dict.fromkeys(line for outcome in costing.outcomes for line in outcome.other_lines)
    rows: list[list[Cell]] = [
        [
            line,
            label_of(each),
            *(column.figure(each.other_lines[line][column.name]) for column in columns),
        ]
        for line in lines
        for each in costing.outcomes
        if each.other_lines
    ]
    header = [phrase("Line"), phrase("Programme"), *(column.title for column in columns)]
    note = joined([WEIGHTED, phrase("The same households get the same transfers.")])
    title = phrase("Effect under the other lines")
    return [Table(title, header, rows, note, labels=2)] if rows else []
