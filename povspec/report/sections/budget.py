"""What a budget buys under each tool, beside universal, geographic and perfect targeting."""

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table, readable
from povspec.report.sections.breakdown import Grouping, report_groups
from povspec.report.sections.glossary import against, basis
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted
from povspec.validation.transfers import Population

_COVERAGE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
_HEADER = ["Headcount change", "Gap change", "Severity change", "Reaching the poor (% of budget)"]


def budget(study: Study) -> list[Exhibit]:
    """The change in poverty that `report.budget` buys, for each model and level of coverage."""
    targets = [target for target in study.by_target if target in study.survey.lines]
    return [exhibit for target in targets for exhibit in _for_line(study, target)]


def _for_line(study: Study, target: str) -> list[Exhibit]:
    survey, spec, models = study.survey, study.plan.document.spec, study.by_target[target]
    assert survey.welfare is not None
    people = survey.weight
    if survey.size is not None and spec.survey.count == "households":
        people = survey.weight * np.nan_to_num(survey.size).clip(min=0)
    rows = models[0].evaluation.rows & (people > 0)
    sizeless = int(np.sum(models[0].evaluation.rows & ~rows))
    population = Population(
        survey.welfare[rows], survey.lines[target][rows], people[rows] / people[rows].sum()
    )
    amount, before = spec.report.budget or population.gap_per_head, population.poverty()
    ranks = {model.name: _rank(study, model, rows) for model in models}
    for area in _areas(study):
        ranks[f"geographic ({area.name})"] = (-area.means(survey.poor[target], people))[
            area.member[rows]
        ]
    ranks["perfect targeting"] = population.welfare / population.line

    def outcome(selected: Floats) -> list[float]:
        after, to_poor = population.after(selected, amount)
        return [*(100 * (after - before)), 100 * to_poor]

    def row(name: str, coverage: float, found: list[float]) -> list[Cell]:
        return [
            name,
            Figure(100 * coverage, 0),
            *(Figure(v, 2) for v in found[:3]),
            Figure(found[3]),
        ]

    levels, at_rate = {}, []
    for name, rank in ranks.items():
        as_poor, *levels[name] = map(outcome, population.lowest(rank, [before[0], *_COVERAGE]))
        at_rate.append(row(name, before[0], as_poor))
    universal, end = outcome(np.ones(int(rows.sum()))), against(study, target)
    series = [
        Series(n, [100 * c for c in _COVERAGE], [o[1] for o in own], "both")
        for n, own in levels.items()
    ]
    series.append(Series("universal", [10, 80], [universal[1]] * 2, "guide"))
    every = [row(n, c, o) for n, own in levels.items() for c, o in zip(_COVERAGE, own, strict=True)]
    header = ["Targeting", "Coverage (% of people)", *_HEADER]
    origin = "" if spec.report.budget else " (just enough to close the poverty gap)"
    counted = "people" if survey.size is not None else "households, as the spec gives no size"
    return [
        Note(
            f"The budget is {readable(amount)} a head{origin}, shared equally among the members of "
            f"selected households. Before it, the headcount is {100 * before[0]:.1f}%, the gap "
            f"{100 * before[1]:.1f}% of the line, and severity (the squared gap) "
            f"{100 * before[2]:.1f}. Figures count {counted}, and scores are {basis(models[0])}. "
            "Welfare is taken to be per head, and nobody changes what they do."
        ),
        *[Note(f"Left out here, for want of a size: {sizeless:,} household(s).")] * bool(sizeless),
        Table(
            f"Covering as many as are poor{end}",
            header,
            [*at_rate, row("universal", 1, universal)],
            "Changes are in percentage points. Geographic targeting covers the poorest areas "
            "first, as this survey measures them. Perfect targeting knows everyone's welfare.",
        ),
        Chart(
            f"The poverty gap, by coverage{end}",
            "Coverage (% of people)",
            "Change in the gap (points)",
            series,
        ),
        Part(
            f"Every level of coverage{end}",
            [Table("Effects by coverage", header, every)],
            folded=True,
        ),
    ]


def _rank(study: Study, model: ModelResult, rows: Flags) -> Floats:
    """Each fold's tool has its own scale, so households are ranked within their fold."""
    score, weight = model.evaluation.columns["score"][rows].round(10), study.survey.weight[rows]
    fold = study.folds_of(model)[rows]
    for own in (fold == k for k in np.unique(fold)):
        score[own] = weighted.midranks(score[own], weight[own])
    return score


def _areas(study: Study) -> list[Grouping]:
    """The first of `report.by`, or else the strata."""
    design = study.survey.design
    strata = Grouping("strata", [""] * len(design.sizes), design.stratum[design.cluster])
    return report_groups(study)[:1] or [strata][: len(design.sizes) > 1]
