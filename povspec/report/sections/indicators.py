"""The indicators one by one: among the poor and the rest, and how often each was chosen."""

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Table
from povspec.phrases import joined, phrase
from povspec.plugin.areas import indicator_area
from povspec.report.notes import WEIGHTED
from povspec.report.sections.breakdown import FEW_HOLDERS, SMALL_CELLS, Grouping
from povspec.report.sections.glossary import (
    target_suffix,
)
from povspec.report.sections.profile import profile_of
from povspec.study.results import ModelResult, Study


def indicators(study: Study) -> list[Exhibit]:
    """Means for the poor and the rest, each indicator's ROC area, and the folds that chose it."""
    survey = study.survey
    exhibits: list[Exhibit] = [*_selection_frequency(study)]
    for target in study.by_target:
        poor = survey.poor[target]
        grouping = Grouping(
            target,
            [phrase("Poor"), phrase("Not poor")],
            np.nan_to_num(1 - poor, nan=-1).astype(int),
        )
        rows: list[list[Cell]] = []
        for name, question_rows in profile_of(survey, study.plan.indicators, grouping).items():
            area = indicator_area(survey.questions[name], survey.answers[name], poor, survey.weight)
            for position, row in enumerate(question_rows):
                rows.append([*row, Figure(area, 3) if position == 0 else ""])
        meaning = phrase(
            "A ROC area above 0.5 means that more of it goes with "
            "poverty. A category has one area, with its answers in order of poverty."
        )
        note = joined([WEIGHTED, meaning, SMALL_CELLS, FEW_HOLDERS])
        title = phrase("Means among the poor and the rest") + target_suffix(study, target)
        header = [phrase("Indicator"), *grouping.labels, phrase("ROC area")]
        if rows:
            exhibits.append(Table(title, header, rows, note))
    return exhibits


def _selection_frequency(study: Study) -> list[Table]:
    """How often each indicator was chosen, for the models that choose again in every fold."""
    models = [
        model for model in study.models.values() if model.recipe.selectors and model.fold_choices
    ]
    candidates = dict.fromkeys(name for model in models for name in model.recipe.indicators)
    rows = []
    for name in candidates:
        cells = [_times_chosen(model, name) for model in models]
        if any(cells):
            rows.append([name, *cells])
    if not rows:
        return []
    note = phrase(
        "Of {folds} fold(s), each choosing afresh. One chosen in few folds could as well have "
        "been another.",
        folds=len(models[0].fold_choices),
    )
    header = [phrase("Indicator"), *(model.name for model in models)]
    return [Table(phrase("In how many folds each was chosen"), header, rows, note)]


def _times_chosen(model: ModelResult, indicator: str) -> str:
    folds = sum(indicator in choice for choice in model.fold_choices)
    if indicator in model.fit.chosen:
        return phrase("in the tool; {folds}", folds=folds)
    return str(folds) if folds else ""
