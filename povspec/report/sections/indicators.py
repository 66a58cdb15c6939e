"""The indicators one by one: among the poor and the rest, and how often each was chosen."""

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Table
from povspec.plugin.areas import indicator_area
from povspec.report.sections.breakdown import FEW_HOLDERS, SMALL_CELLS, Grouping
from povspec.report.sections.glossary import against
from povspec.report.sections.profile import profile_of
from povspec.study.results import Study


def indicators(study: Study) -> list[Exhibit]:
    """Means for the poor and the rest, each indicator's ROC area, and the folds that chose it."""
    survey, shown = study.survey, list[Exhibit]()
    for target in study.by_target:
        poor = survey.poor[target]
        by = Grouping(target, ["Poor", "Not poor"], np.nan_to_num(1 - poor, nan=-1).astype(int))
        rows: list[list[Cell]] = []
        for name, own in profile_of(survey, study.plan.indicators, by).items():
            area = indicator_area(survey.questions[name], survey.answers[name], poor, survey.weight)
            rows += [[*row, "" if at else Figure(area, 3)] for at, row in enumerate(own)]
        note = (
            "A ROC area above 0.5 means that more of it goes with poverty. A category has one "
            f"area, with its answers in order of poverty. {SMALL_CELLS} {FEW_HOLDERS}"
        )
        title = f"Means among the poor and the rest{against(study, target)}"
        shown += [Table(title, ["Indicator", *by.labels, "ROC area"], rows, note)] if rows else []
    return [*_choices(study), *shown]


def _choices(study: Study) -> list[Table]:
    models = [
        model for model in study.models.values() if model.recipe.selectors and model.fold_choices
    ]
    ever = {
        name
        for model in models
        for choice in (model.fit.chosen, *model.fold_choices)
        for name in choice
    }
    rows: list[list[Cell]] = []
    for name in dict.fromkeys(n for model in models for n in model.recipe.indicators if n in ever):
        times = [sum(name in choice for choice in model.fold_choices) for model in models]
        marks = ["in the tool; " * (name in model.fit.chosen) for model in models]
        rows.append(
            [name, *(f"{m}{n}" if m or n else "" for m, n in zip(marks, times, strict=True))]
        )
    if not rows:
        return []
    note = (
        f"Of {len(models[0].fold_choices)} fold(s), each choosing afresh. One chosen in few folds "
        "could as well have been another."
    )
    return [
        Table(
            "In how many folds each was chosen",
            ["Indicator", *(m.name for m in models)],
            rows,
            note,
        )
    ]
