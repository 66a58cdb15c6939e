"""The indicators one by one: among the poor and the rest, and how often each was chosen."""

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Table
from povspec.plugin.areas import indicator_area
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
            target, ["Poor", "Not poor"], np.nan_to_num(1 - poor, nan=-1).astype(int)
        )
        rows: list[list[Cell]] = []
        for name, question_rows in profile_of(survey, study.plan.indicators, grouping).items():
            area = indicator_area(survey.questions[name], survey.answers[name], poor, survey.weight)
            for position, row in enumerate(question_rows):
                rows.append([*row, Figure(area, 3) if position == 0 else ""])
        note = (
            "A ROC area above 0.5 means that more of it goes with poverty. A category has one "
            f"area, with its answers in order of poverty. {SMALL_CELLS} {FEW_HOLDERS}"
        )
        title = f"Means among the poor and the rest{target_suffix(study, target)}"
        if rows:
            exhibits.append(Table(title, ["Indicator", *grouping.labels, "ROC area"], rows, note))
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
    note = (
        f"Of {len(models[0].fold_choices)} fold(s), each choosing afresh. One chosen in few folds "
        "could as well have been another."
    )
    header = ["Indicator", *(model.name for model in models)]
    return [Table("In how many folds each was chosen", header, rows, note)]


def _times_chosen(model: ModelResult, indicator: str) -> str:
    folds = sum(indicator in choice for choice in model.fold_choices)
    if indicator in model.fit.chosen:
        return f"in the tool; {folds}"
    return str(folds) if folds else ""
