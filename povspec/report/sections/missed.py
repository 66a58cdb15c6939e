"""Whom each tool misses and selects, by group and by welfare."""

from itertools import compress

import numpy as np

from povspec.exhibits import Cell, Chart, Exhibit, Figure, Series, Table
from povspec.phrases import joined, phrase
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    SMALL_CELLS,
    WITHHELD_CELL,
    WITHHOLD_BELOW,
    Grouping,
    report_groups,
    rows_from_columns,
    welfare_deciles,
)
from povspec.report.sections.brief_words import bars
from povspec.report.sections.glossary import (
    sample_label,
    target_suffix,
    weighting,
)
from povspec.study.recommendation import featured_model
from povspec.study.results import ModelResult, Study

_MOST_BARS = 25


def missed(study: Study) -> list[Exhibit]:
    """Exclusion and selection rates by `report.by` group and by welfare decile."""
    exhibits: list[Exhibit] = []
    for target, models in study.by_target.items():
        groups, deciles = report_groups(study), welfare_deciles(study, target)
        for grouping in groups or deciles:
            exhibits += _missed_chart(study, featured_model(study, target), grouping)
        for grouping in groups:
            exhibits += _group_tables(study, models, grouping, list_groups_without_poor=True)
        for grouping in deciles:
            exhibits += _group_tables(study, models, grouping, list_groups_without_poor=False)
    return exhibits


def _missed_chart(study: Study, model: ModelResult, grouping: Grouping) -> list[Chart]:
    """One model's exclusion rates, from the highest. A group that is withheld has no bar."""
    among_poor = model.evaluation.rows & (study.survey.poor[model.target] == 1)
    cells = grouping.shares(study, 1 - model.evaluation.columns["poor"].astype(float), among_poor)
    shown = [
        (label + cell.mark, cell)
        for label, cell in zip(grouping.labels, cells, strict=True)
        if isinstance(cell, Figure)
    ]
    if not shown:
        return []
    shown.sort(key=lambda group: -round(group[1].value, 8))
    labels, figures = zip(*shown[:_MOST_BARS], strict=True)
    overall = model.accuracy["undercoverage"].estimate
    notes = [
        phrase("Thin lines are 95% intervals. The dotted line is the rate among all the poor.")
    ]
    if len(shown) > _MOST_BARS:
        notes.append(phrase("The {count} highest are shown.", count=_MOST_BARS))
    title = phrase(
        "Missed by {model}, by {group}, {sample}",
        model=model.name,
        group=grouping.name,
        sample=sample_label(model),
    )
    chart = Chart(
        title + target_suffix(study, model.target),
        phrase("Missed, of every 100 poor in the group"),
        grouping.name,
        [bars(figures), Series("", [overall, overall], [-0.5, len(labels) - 0.5], "guide")],
        joined([*notes, weighting(study), SMALL_CELLS]),
        categories=labels,
        digits=0,
    )
    return [chart]


def _rows_of_the_poor(
    grouping: Grouping,
    poor_counts: list[int],
    exclusion_rates: list[list[Cell]],
    *,
    list_groups_without_poor: bool,
) -> list[list[Cell]]:
    """Each group's poor households and exclusion rates, with small counts withheld.

    A group with no poor reads just as one with a few, or its row would say who is poor.

    Where the withheld groups hold only a handful of households, the smallest of the other counts
    is withheld too: the total, less the counts shown, would otherwise give theirs.
    """
    withheld = [count < WITHHOLD_BELOW for count in poor_counts]
    hidden_households = sum(compress(grouping.counts(), withheld))
    counts: list[Cell] = [
        WITHHELD_CELL if count < WITHHOLD_BELOW else count for count in poor_counts
    ]
    if 0 < hidden_households < WITHHOLD_BELOW and not all(withheld):
        smallest = min(count for count in poor_counts if count >= WITHHOLD_BELOW)
        counts[poor_counts.index(smallest)] = WITHHELD_CELL
    rates = [[cell or WITHHELD_CELL for cell in column] for column in exclusion_rates]
    rows = rows_from_columns(grouping.labels, counts, *rates)
    return rows if list_groups_without_poor else list(compress(rows, poor_counts))


def _group_tables(
    study: Study, models: list[ModelResult], grouping: Grouping, *, list_groups_without_poor: bool
) -> list[Table]:
    target = models[0].target
    rows = np.any([model.evaluation.rows for model in models], axis=0)
    poor = study.survey.poor[target]
    selected = [model.evaluation.columns["poor"].astype(float) for model in models]
    names = [model.name for model in models]
    where = {"group": grouping.name, "sample": sample_label(models[0])}
    suffix = target_suffix(study, target)
    cautions = [weighting(study), ONE_CLUSTER, SMALL_CELLS]
    among_poor = rows & (poor == 1)
    exclusion_rates = [grouping.shares(study, 1 - flags, among_poor) for flags in selected]
    selection_rates = [grouping.shares(study, flags, rows) for flags in (poor, *selected)]
    missed_rows = _rows_of_the_poor(
        grouping,
        grouping.counts(among_poor),
        exclusion_rates,
        list_groups_without_poor=list_groups_without_poor,
    )
    households = grouping.counts(rows)
    selected_rows = rows_from_columns(grouping.labels, households, *selection_rates)
    return [
        Table(
            phrase("The poor who are missed, by {group}, {sample}", **where) + suffix,
            [grouping.name, phrase("Poor households"), *names],
            missed_rows,
            note=joined([phrase("Percent of the group's poor, with 95% intervals."), *cautions]),
        ),
        Table(
            phrase("Who is selected, by {group}, {sample}", **where) + suffix,
            [grouping.name, phrase("Households"), phrase("Really poor"), *names],
            list(compress(selected_rows, households)),
            note=joined([phrase("Percent of the group, with 95% intervals."), *cautions]),
        ),
    ]
