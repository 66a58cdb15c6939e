"""What a budget a head buys under each tool, beside universal and perfect targeting."""

from collections.abc import Mapping

from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table, readable
from povspec.phrases import joined, phrase
from povspec.programmes.coverage import Point
from povspec.programmes.per_head import UNIVERSAL
from povspec.programmes.population import MEASURES
from povspec.programmes.records import BudgetEffects
from povspec.report.notes import WEIGHTED
from povspec.report.sections.coverage import coverage_chart
from povspec.report.sections.glossary import sample_label, target_suffix
from povspec.report.sections.programme_figures import what_is_counted
from povspec.study.budgets import budget_effects, lines_with_a_budget
from povspec.study.results import Study
from povspec.validation.bootstrap import Interval

_HEADER = [
    phrase("Targeting"),
    phrase("Coverage (% of people)"),
    phrase("Headcount change"),
    phrase("Gap change"),
    phrase("Severity change"),
    phrase("Reaching the poor (% of budget)"),
]


def budget(study: Study) -> list[Exhibit]:
    """The change in poverty that `report.budget` buys, for each model and level of coverage."""
    exhibits: list[Exhibit] = []
    for line in lines_with_a_budget(study):
        effects = budget_effects(study, line)
        exhibits.append(_assumptions(study, line, effects))
        if effects.notes:
            exhibits.append(Note(joined(map(str, effects.notes))))
        exhibits += _effect_exhibits(effects, target_suffix(study, line))
    return exhibits


def _assumptions(study: Study, line: str, effects: BudgetEffects) -> Note:
    amount = readable(effects.per_head)
    if study.plan.document.spec.report.budget:
        size = phrase(
            "The budget is {amount} a head, shared equally among the members of "
            "selected households.",
            amount=amount,
        )
    else:
        size = phrase(
            "The budget is {amount} a head (just enough to close the poverty gap), shared equally "
            "among the members of selected households.",
            amount=amount,
        )
    headcount, gap, severity = effects.before
    sentences = [
        size,
        phrase(
            "Before it, the headcount is {headcount:.1f}%, the gap {gap:.1f}% of the line, and "
            "severity (the squared gap) {severity:.1f}.",
            headcount=headcount,
            gap=gap,
            severity=severity,
        ),
        what_is_counted(has_sizes=study.survey.size is not None),
        phrase("Scores are {sample}.", sample=sample_label(study.by_target[line][0])),
        phrase("Welfare is taken to be per head, and nobody changes what they do."),
    ]
    if not study.plan.proposal:
        sentences.append(phrase("To cost a transfer of your own, add programmes."))
    return Note(joined(sentences))


def _weighted(note: str) -> str:
    return joined([WEIGHTED, note])


def _effect_exhibits(effects: BudgetEffects, suffix: str) -> list[Exhibit]:
    universal = effects.as_selected[UNIVERSAL]
    as_selected = Table(
        phrase("Paying those whom each tool selects") + suffix,
        _HEADER,
        [_row_with_intervals(name, figures) for name, figures in effects.as_selected.items()],
        _weighted(
            phrase(
                "Changes are in percentage points, and ranges are 95% intervals. "
                "Perfect targeting knows everyone's welfare, and selects the poor."
            )
        ),
    )
    at_poverty_rate = Table(
        phrase("Covering as many as are poor") + suffix,
        _HEADER,
        [
            *(_row(name, point) for name, point in effects.at_poverty_rate.items()),
            _row(UNIVERSAL, _as_point(universal)),
        ],
        _weighted(
            phrase(
                "Each ranking is followed from the poorest, and ties draw lots. A tool that cannot "
                "tell so many from the rest, such as a yes-or-no rule, is left out. Areas, groups "
                "and strata are ranked by their poverty rates, outside the household's own fold "
                "where it has one."
            )
        ),
    )
    by_coverage = [_row(name, point) for name, curve in effects.curves.items() for point in curve]
    title = phrase("The poverty gap, by coverage") + suffix
    return [
        as_selected,
        at_poverty_rate,
        coverage_chart(title, effects.curves, universal["gap"].estimate),
        Part(
            phrase("Every level of coverage") + suffix,
            [Table(phrase("Effects by coverage"), _HEADER, by_coverage, WEIGHTED)],
            folded=True,
        ),
    ]


def _row_with_intervals(targeting: str, figures: Mapping[str, Interval]) -> list[Cell]:
    changes = [figures[name].figure(2) for name in MEASURES]
    coverage = Figure(figures["percent_of_people"].estimate, 0)
    return [targeting, coverage, *changes, figures["to_poor"].figure()]


def _row(targeting: str, point: Point) -> list[Cell]:
    changes = [Figure(change, 2) for change in (point.headcount, point.gap, point.severity)]
    return [targeting, Figure(point.coverage, 0), *changes, Figure(point.to_poor)]


def _as_point(figures: Mapping[str, Interval]) -> Point:
    same_names = {name: figures[name].estimate for name in (*MEASURES, "to_poor", "mean_transfer")}
    return Point(coverage=figures["percent_of_people"].estimate, **same_names)
