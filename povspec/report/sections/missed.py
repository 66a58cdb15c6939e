"""Whom each tool misses and selects, by group and by welfare."""

from itertools import compress

from povspec.exhibits import Cell, Exhibit, Table
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    SMALL_CELLS,
    TOO_FEW,
    WITHHELD_CELL,
    Grouping,
    by_rows,
    report_groups,
    welfare_deciles,
)
from povspec.report.sections.glossary import against, basis
from povspec.study.results import ModelResult, Study


def missed(study: Study) -> list[Exhibit]:
    """Exclusion and selection rates by `report.by` group and by welfare decile."""
    tables: list[Exhibit] = []
    for target, models in study.by_target.items():
        for grouping in report_groups(study):
            tables += _tables(study, models, grouping, every_row=True)
        for grouping in welfare_deciles(study, target):
            tables += _tables(study, models, grouping, every_row=False)
    return tables


def _rows_of_the_poor(
    by: Grouping, poor_counts: list[int], excluded: list[list[Cell]], *, every_row: bool
) -> list[list[Cell]]:
    """A group with no poor reads just as one with a few, or its row would say who is poor.

    Where the withheld groups hold only a handful of households, the smallest of the other counts
    is withheld too: the total, less the counts shown, would otherwise give theirs.
    """
    withheld = [count < TOO_FEW for count in poor_counts]
    hidden_households = sum(compress(by.counts(), withheld))
    counts: list[Cell] = [WITHHELD_CELL if count < TOO_FEW else count for count in poor_counts]
    if 0 < hidden_households < TOO_FEW and not all(withheld):
        smallest = min(count for count in poor_counts if count >= TOO_FEW)
        counts[poor_counts.index(smallest)] = WITHHELD_CELL
    rates = [[cell or WITHHELD_CELL for cell in column] for column in excluded]
    rows = by_rows(by.labels, counts, *rates)
    return rows if every_row else list(compress(rows, poor_counts))


def _tables(
    study: Study, models: list[ModelResult], by: Grouping, *, every_row: bool
) -> list[Table]:
    target, rows = models[0].target, models[0].evaluation.rows
    poor = study.survey.poor[target]
    selected = [model.evaluation.columns["poor"].astype(float) for model in models]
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
            _rows_of_the_poor(by, by.counts(among_poor), excluded, every_row=every_row),
            f"Percent of the group's poor, with 95% intervals. {ONE_CLUSTER} {SMALL_CELLS}",
        ),
        Table(
            f"Who is selected, {end}",
            [by.name, "Households", "Really poor", *names],
            [row for row in by_rows(by.labels, by.counts(rows), *chosen) if row[1]],
            f"Percent of the group, with 95% intervals. {ONE_CLUSTER} {SMALL_CELLS}",
        ),
    ]
