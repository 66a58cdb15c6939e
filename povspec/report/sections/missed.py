"""Whom each tool misses and selects, by group and by welfare."""

from povspec.exhibits import Exhibit, Table
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    SMALL_CELLS,
    Grouping,
    by_rows,
    report_groups,
    welfare_deciles,
)
from povspec.report.sections.glossary import against, basis
from povspec.study.results import ModelResult, Study


def missed(study: Study) -> list[Exhibit]:
    """Exclusion and selection rates by `report.by` group and by welfare decile."""
    return [
        table
        for target, models in study.by_target.items()
        for grouping in [*report_groups(study), *welfare_deciles(study, target)]
        for table in _tables(study, models, grouping)
    ]


def _tables(study: Study, models: list[ModelResult], by: Grouping) -> list[Table]:
    target, rows = models[0].target, models[0].honest.rows
    poor = study.survey.poor[target]
    selected = [model.honest.columns["poor"].astype(float) for model in models]
    names, end = (
        [model.name for model in models],
        f"by {by.name}, {basis(models[0])}{against(study, target)}",
    )
    among_poor = rows & (poor == 1)
    excluded = [by.shares(study, 1 - flags, among_poor) for flags in selected]
    chosen = [by.shares(study, flags, rows) for flags in (poor, *selected)]
    return [
        Table(
            f"The poor who are missed, {end}",
            [by.name, "Poor households", *names],
            [row for row in by_rows(by.labels, by.counts(among_poor), *excluded) if row[1]],
            f"Percent of the group's poor, with 95% intervals. {ONE_CLUSTER} {SMALL_CELLS}",
        ),
        Table(
            f"Who is selected, {end}",
            [by.name, "Households", "Really poor", *names],
            [row for row in by_rows(by.labels, by.counts(rows), *chosen) if row[1]],
            f"Percent of the group, with 95% intervals. {ONE_CLUSTER} {SMALL_CELLS}",
        ),
    ]
