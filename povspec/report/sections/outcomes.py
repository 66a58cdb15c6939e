"""Outcomes by each index's quintiles, and their concentration: `report.outcomes`."""

from collections.abc import Mapping

import numpy as np

from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table
from povspec.phrases import joined, phrase
from povspec.report.notes import WEIGHTED
from povspec.report.sections.breakdown import (
    FEW_HOLDERS,
    ONE_CLUSTER,
    SMALL_CELLS,
    WITHHELD_CELL,
    protected_cells,
)
from povspec.report.sections.glossary import counting_unit
from povspec.report.sections.indices import NO_INDEX
from povspec.study.outcomes import QUINTILES, Means, Outcome
from povspec.study.results import Study

_CURVES_IN_A_CHART = 3  # a fourth would be dotted, like the diagonal
_INDICES = {
    "concentration": phrase("Concentration index"),
    "erreygers": phrase("Erreygers index"),
    "generalised": phrase("Generalised index"),
}
_MEANINGS = {
    "concentration": phrase(
        "The concentration index runs from -1 to 1, and needs amounts of 0 or more."
    ),
    "erreygers": phrase(
        "Erreygers's index is that times four times the share, to compare yes/no outcomes "
        "that are common with those that are rare."
    ),
    "generalised": phrase(
        "The generalised index is that times the mean, in the outcome's own units."
    ),
}


def outcomes(study: Study) -> list[Exhibit]:
    """Each outcome by each index's quintiles, with its concentration index and curve."""
    if not study.plan.index_columns.outcomes:
        return []
    parts: list[Exhibit] = []
    for name, model in study.models.items():
        found = model.findings.outcomes
        if found:
            tables = [_quintile_table(study, found), _concentration_table(study, found)]
            title = phrase("By the index {index}", index=name)
            parts.append(Part(title, [*tables, *_curves(study, name, found)]))
    return parts or [Note(phrase(NO_INDEX, key="outcomes"), "warning")]


def _digits(outcome: Outcome) -> int:
    """Decimal places that give the largest of its means about three digits."""
    if outcome.is_share:
        return 1
    means = np.abs(np.nan_to_num(outcome.by_quintile.limits.estimate))
    return int(np.clip(2 - np.floor(np.log10(means.max() or 1)), 0, 6))


def _mean_cells(study: Study, means: Means, digits: int) -> list[Cell]:
    cells = protected_cells(study, means.limits, means.households, digits)
    return [
        WITHHELD_CELL if isinstance(cell, Figure) and np.isnan(cell.value) else cell
        for cell in cells
    ]


def _quintile_table(study: Study, found: Mapping[str, Outcome]) -> Table:
    rows: list[list[Cell]] = []
    for name, outcome in found.items():
        row: list[Cell] = [f"{name} (%)" if outcome.is_share else name]
        for means in (outcome.by_quintile, outcome.overall):
            row += _mean_cells(study, means, _digits(outcome))
        rows.append(row)
    meaning = phrase(
        "Means over {unit}, with 95% intervals. Households without the outcome are left out.",
        unit=counting_unit(study),
    )
    note = joined([meaning, WEIGHTED, ONE_CLUSTER, SMALL_CELLS, FEW_HOLDERS])
    return Table(
        phrase("Outcomes by quintile"), [phrase("Outcome"), *QUINTILES, phrase("All")], rows, note
    )


def _concentration_table(study: Study, found: Mapping[str, Outcome]) -> Table:
    kinds = [kind for kind in _INDICES if any(kind in each.indices for each in found.values())]
    rows: list[list[Cell]] = []
    for name, outcome in found.items():
        counts = [int(outcome.overall.households[0]), outcome.left_out]
        index, *others = [_index_cell(study, outcome, kind) for kind in kinds]
        rows.append([name, *counts, index, Figure(outcome.index.se, 4), *others])
    first, *other_titles = [_INDICES[kind] for kind in kinds]
    header = [
        phrase("Outcome"),
        phrase("Households"),
        phrase("Left out"),
        first,
        phrase("Standard error"),
        *other_titles,
    ]
    meaning = phrase(
        "A negative index means that the poor have more of the outcome. Ranges are 95% intervals."
    )
    note = joined([WEIGHTED, meaning, *(_MEANINGS[kind] for kind in kinds)])
    return Table(phrase("Concentration"), header, rows, note)


def _index_cell(study: Study, outcome: Outcome, kind: str) -> Cell:
    if kind not in outcome.indices:
        return ""
    limits = outcome.interval(outcome.indices[kind])
    digits = _digits(outcome) + 1 if kind == "generalised" else 3
    if not study.has_intervals:
        return Figure(limits.estimate, digits)
    return Figure(limits.estimate, digits, limits.low, limits.high)


def _curves(study: Study, index: str, found: Mapping[str, Outcome]) -> list[Chart]:
    curves = [
        Series(name, outcome.curve[:, 0].tolist(), outcome.curve[:, 1].tolist())
        for name, outcome in found.items()
        if len(outcome.curve) > 2
    ]
    equality = Series("", [0.0, 100.0], [0.0, 100.0], "guide")
    note = phrase(
        "Above the diagonal, the poor have more than their share. The concentration index is "
        "twice the area between a curve and the diagonal."
    )
    x_label = phrase(
        "Percent of {unit}, from the poorest by {index}", unit=counting_unit(study), index=index
    )
    charts = []
    for start in range(0, len(curves), _CURVES_IN_A_CHART):
        shown = curves[start : start + _CURVES_IN_A_CHART]
        title = (
            phrase("Concentration curve of {outcome}", outcome=shown[0].name)
            if len(shown) == 1
            else phrase("Concentration curves")
        )
        y_label, series = phrase("Percent of the outcome"), [*shown, equality]
        charts.append(Chart(title, x_label, y_label, series, note, series_are_variables=True))
    return charts
