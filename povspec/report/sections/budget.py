"""What a budget buys under each tool, beside universal, geographic and perfect targeting."""

from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table, readable
from povspec.report.sections.breakdown import Grouping, report_groups
from povspec.report.sections.glossary import (
    counting_unit,
    sample_label,
    target_suffix,
)
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted
from povspec.validation.transfers import Population

_COVERAGE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
_HEADER = [
    "Targeting",
    "Coverage (% of people)",
    "Headcount change",
    "Gap change",
    "Severity change",
    "Reaching the poor (% of budget)",
]


@dataclass(frozen=True)
class _Effect:
    """What the budget does at one coverage. Changes in poverty are in percentage points."""

    coverage: float  # the share of people selected
    headcount: float
    gap: float
    severity: float
    percent_to_poor: float

    def row(self, targeting: str) -> list[Cell]:
        changes = [Figure(change, 2) for change in (self.headcount, self.gap, self.severity)]
        return [targeting, Figure(100 * self.coverage, 0), *changes, Figure(self.percent_to_poor)]


def budget(study: Study) -> list[Exhibit]:
    """The change in poverty that `report.budget` buys, for each model and level of coverage."""
    targets = [target for target in study.by_target if target in study.survey.lines]
    return [exhibit for target in targets for exhibit in _for_line(study, target)]


def _for_line(study: Study, target: str) -> list[Exhibit]:
    survey = study.survey
    assert survey.welfare is not None
    people = _person_weights(study)
    evaluated = study.by_target[target][0].evaluation.rows
    rows = evaluated & (people > 0)
    population = Population(
        welfare=survey.welfare[rows],
        line=survey.lines[target][rows],
        people=people[rows] / people[rows].sum(),
    )
    amount = study.plan.document.spec.report.budget or population.gap_per_head
    before = population.poverty()

    def effect(coverage: float, selected: Floats) -> _Effect:
        after, to_poor = population.after(selected, amount)
        headcount, gap, severity = 100 * (after - before)
        return _Effect(coverage, headcount, gap, severity, 100 * to_poor)

    ranks = _ranks(study, target, people, rows)
    ranks["perfect targeting"] = population.welfare / population.line
    coverages = [before[0], *_COVERAGE]
    effects = {
        name: list(map(effect, coverages, population.lowest(rank, coverages)))
        for name, rank in ranks.items()
    }
    universal = effect(1, np.ones(int(rows.sum())))

    exhibits: list[Exhibit] = [_assumptions(study, target, amount, before)]
    without_size = int(np.sum(evaluated & ~rows))
    if without_size:
        exhibits.append(Note(f"Left out here, for want of a size: {without_size:,} household(s)."))
    return exhibits + _effect_exhibits(effects, universal, target_suffix(study, target))


def _person_weights(study: Study) -> Floats:
    """Weights that count people, where the spec gives a household size."""
    survey = study.survey
    if survey.size is not None and counting_unit(study) == "households":
        return survey.weight * np.nan_to_num(survey.size).clip(min=0)
    return survey.weight


def _assumptions(study: Study, target: str, amount: float, before: Floats) -> Note:
    is_given = study.plan.document.spec.report.budget
    origin = "" if is_given else " (just enough to close the poverty gap)"
    unit = "people" if study.survey.size is not None else "households, as the spec gives no size"
    sample = sample_label(study.by_target[target][0])
    headcount, gap, severity = 100 * before
    return Note(
        f"The budget is {readable(amount)} a head{origin}, shared equally among the members of "
        f"selected households. Before it, the headcount is {headcount:.1f}%, the gap "
        f"{gap:.1f}% of the line, and severity (the squared gap) "
        f"{severity:.1f}. Figures count {unit}, and scores are {sample}. "
        "Welfare is taken to be per head, and nobody changes what they do."
    )


def _effect_exhibits(
    effects: dict[str, list[_Effect]], universal: _Effect, suffix: str
) -> list[Exhibit]:
    """Each list of effects starts with coverage equal to the poverty rate, then has `_COVERAGE`."""
    rate_rows = []
    grid_rows = []
    series = []
    percents = [100 * coverage for coverage in _COVERAGE]
    for name, (at_poverty_rate, *on_grid) in effects.items():
        rate_rows.append(at_poverty_rate.row(name))
        grid_rows += [effect.row(name) for effect in on_grid]
        series.append(Series(name, percents, [effect.gap for effect in on_grid], "both"))
    rate_rows.append(universal.row("universal"))
    series.append(Series("universal", [10, 80], [universal.gap] * 2, "guide"))
    note = (
        "Changes are in percentage points. Geographic targeting covers the poorest areas "
        "first, as this survey measures them. Perfect targeting knows everyone's welfare."
    )
    grid_table = Table("Effects by coverage", _HEADER, grid_rows)
    return [
        Table(f"Covering as many as are poor{suffix}", _HEADER, rate_rows, note),
        Chart(
            f"The poverty gap, by coverage{suffix}",
            x_label="Coverage (% of people)",
            y_label="Change in the gap (points)",
            series=series,
        ),
        Part(f"Every level of coverage{suffix}", [grid_table], folded=True),
    ]


def _ranks(study: Study, target: str, people: Floats, rows: Flags) -> dict[str, Floats]:
    """The order of selection, lowest first, under each model and under geographic targeting."""
    ranks = {
        model.name: _rank_within_folds(study, model, rows) for model in study.by_target[target]
    }
    areas = _areas(study)
    if areas:
        poverty_rates = areas.means(study.survey.poor[target], people)
        ranks[f"geographic ({areas.name})"] = -poverty_rates[areas.member[rows]]
    return ranks


def _rank_within_folds(study: Study, model: ModelResult, rows: Flags) -> Floats:
    """Each fold's tool has its own scale, so households are ranked within their fold."""
    score = model.evaluation.columns["score"][rows].round(10)
    weight = study.survey.weight[rows]
    folds = study.folds_of(model)[rows]
    for fold in np.unique(folds):
        in_fold = folds == fold
        score[in_fold] = weighted.midranks(score[in_fold], weight[in_fold])
    return score


def _areas(study: Study) -> Grouping | None:
    """The areas for geographic targeting: the first of `report.by`, or else the strata."""
    groupings = report_groups(study)
    if groupings:
        return groupings[0]
    design = study.survey.design
    if len(design.sizes) > 1:
        return Grouping("strata", [""] * len(design.sizes), design.stratum[design.cluster])
    return None
