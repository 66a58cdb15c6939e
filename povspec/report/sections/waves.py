"""Frozen tools on other surveys, and what changed in between."""

import numpy as np

from povspec.errors import some
from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.report.sections.glossary import (
    counting_unit,
    definitions,
    metric_cells,
    metric_titles,
)
from povspec.report.sections.profile import paired_traits
from povspec.study.results import Study, WaveResult
from povspec.survey import weighted

_METRICS = ("reach", "auc", "undercoverage", "inclusion_error", "pie", "bpac")
_MOST_DRIFTS = 12


def waves(study: Study) -> list[Exhibit]:
    """Accuracy on each wave at the frozen and a fresh cut-off, and the indicators that drifted."""
    return [Part(f"Wave {name}", _wave(study, name)) for name in study.plan.waves]


def _wave(study: Study, name: str) -> list[Exhibit]:
    overview = study.plan.waves[name].overview
    results = {
        model.name: model.waves[name] for model in study.models.values() if name in model.waves
    }
    text = f"{overview.households:,} households."
    for line, rate in overview.rates.items():
        text += (
            f' {rate.estimate:.1f}% of {counting_unit(study)} are poor by the line "{line}" '
            f"(standard error {rate.se:.1f})."
        )
    exhibits: list[Exhibit] = [Note(text)]
    exhibits += [_unscored(model, result) for model, result in results.items() if result.unscored]
    return [*exhibits, *_accuracy_table(results), *_drift_table(study, results)]


def _unscored(model: str, result: WaveResult) -> Note:
    reasons = some([f"{reason} ({count:,})" for reason, count in result.unscored.items()])
    text = f"{model} leaves {sum(result.unscored.values()):,} households unscored: {reasons}."
    return Note(f"{text} They are not in its figures.", "warning")


def _accuracy_table(results: dict[str, WaveResult]) -> list[Table]:
    rows: list[list[Cell]] = []
    for model, result in results.items():
        by_cutoff = {"frozen": result.frozen.accuracy, "fresh": result.fresh}
        for line, line_accuracy in result.frozen.other_lines.items():
            by_cutoff[f"fresh, for {line}"] = line_accuracy
        for cutoff, accuracy in by_cutoff.items():
            if accuracy:
                rows.append([model, cutoff, *metric_cells(accuracy, _METRICS)])
    if not rows:
        return []
    note = (
        "The weights are frozen in every row. A fresh cut-off applies the model's rule to this "
        f"wave's own welfare; cutoff=line has nothing to update. {definitions('pie')}"
    )
    return [Table("Accuracy", ["Model", "Cut-off", *metric_titles(_METRICS)], rows, note)]


def _drift_table(study: Study, results: dict[str, WaveResult]) -> list[Table]:
    """The indicators whose weighted mean moved most, in the first survey's standard deviations."""
    scored = {name for model in study.models.values() for name in model.tool.scored}
    survey_by_question = {}  # each tool's copy of the wave has only the answers that it reads
    for result in results.values():
        for name in result.survey.answers:
            if name in scored:
                survey_by_question[name] = result.survey
    drifts: list[tuple[float, list[Cell]]] = []
    for name, survey in survey_by_question.items():
        for trait, later_trait in paired_traits(study.survey, survey, [name]):
            before, sd = trait.mean_and_sd(study.survey.weight)
            after = weighted.mean(later_trait.values, survey.weight)
            if sd > 0 and np.isfinite(after):
                shift = (after - before) / sd
                figures = [trait.figure(before), trait.figure(after), Figure(shift, 2)]
                drifts.append((abs(shift), [trait.label, *figures]))
    if not drifts:
        return []
    drifts.sort(key=lambda drift: -drift[0])
    rows = [row for _, row in drifts[:_MOST_DRIFTS]]
    header = ["Indicator", "First survey", "This wave", "Shift (standard deviations)"]
    return [Table("The indicators that drifted most", header, rows)]
