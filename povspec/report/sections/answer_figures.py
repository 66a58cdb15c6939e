"""What a statistician wants under the brief: the lead and its interval, and the accuracy table."""

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Note, Table
from povspec.phrases import joined, phrase, plural
from povspec.report.sections import interviews, short_indices
from povspec.report.sections.cautions import further_cautions
from povspec.report.sections.glossary import (
    counting_unit,
    definitions,
    metric_cells,
    metric_titles,
    poverty_rate_in_words,
    sample_label,
    sorted_by_reach,
    target_suffix,
    weighting,
)
from povspec.report.sections.programme_answer import programme_table
from povspec.report.sections.wave_brief import wave_figures
from povspec.study.recommendation import length_of, recommendation_for
from povspec.study.results import ModelResult, Study, Verdict
from povspec.validation.bootstrap import Interval

_METRICS = ("reach", "undercoverage", "inclusion_error", "bpac")


def figures_behind(study: Study) -> list[Exhibit]:
    """For each line the verdict and the accuracy table; then the tables of the other briefs."""
    exhibits: list[Exhibit] = []
    in_brief = []
    for target in study.by_target:
        advice = recommendation_for(study, target)
        sentences = [poverty_rate_in_words(study, target, study.rates[target])]
        if advice:
            exhibits.append(Note(_verdict_in_words(study, target, study.verdicts[target])))
            sentences.append(_errors_in_words(advice.best))
            in_brief.append(advice.featured)
        exhibits.append(Note(joined(sentences)))
        exhibits.append(_accuracy_table(study, target, advice.model if advice else None))
    untargeted = [m for m in study.models.values() if not (m.target or m.fit.summary)]
    if untargeted:
        exhibits.append(_without_target(study, untargeted))
    for model in study.models.values():
        if model.interview and model not in in_brief:
            exhibits.append(Note(interviews.in_a_sentence(study, model)))
        if model.imitation:
            exhibits.append(Note(short_indices.in_a_sentence(study, model)))
    exhibits += [*wave_figures(study), *programme_table(study)]
    return exhibits + [Note(text, "warning") for text in further_cautions(study)]


def _verdict_in_words(study: Study, target: str, verdict: Verdict) -> str:
    """The best model, its reach, and whether its lead is beyond sampling error."""
    reach = verdict.best.accuracy["reach"]
    reached = phrase("{reach:.1f}% of the poor", reach=reach.estimate)
    values = {"best": verdict.best.name, "reached": reached + target_suffix(study, target)}
    lead = verdict.lead
    if lead is None or verdict.second is None:
        return phrase(
            "Held out, {best} reaches {reached}{interval}.", interval=_in_brackets(reach), **values
        )
    values["second"] = verdict.second.name
    values["margin"] = phrase("{lead:.1f} points", lead=lead.estimate) + _in_brackets(lead)
    if verdict.clear:
        return phrase(
            "{best} does best held out. It reaches {reached}, ahead of {second} by {margin}.",
            **values,
        )
    if np.isfinite(lead.low):
        return phrase(
            "There is no clear winner. Held out, {best} reaches the most, {reached}, but its lead "
            "over {second} of {margin} is within sampling error.",
            **values,
        )
    return phrase(
        "There is no clear winner. Held out, {best} reaches the most, {reached}, but its lead "
        "over {second} of {margin} was not tested.",
        **values,
    )


def _in_brackets(interval: Interval) -> str:
    if not np.isfinite(interval.low):
        return ""
    return " " + phrase("(95% interval {interval})", interval=interval.figure().spread)


def _errors_in_words(model: ModelResult) -> str:
    values = {"model": model.name, "missed": model.accuracy["undercoverage"].estimate}
    not_poor = model.accuracy["inclusion_error"].estimate
    if not np.isfinite(not_poor):
        return phrase("At its own cut-off, {model} misses {missed:.0f}% of the poor.", **values)
    return phrase(
        "At its own cut-off, {model} misses {missed:.0f}% of the poor, and {not_poor:.0f}% of "
        "those it selects are not poor.",
        not_poor=not_poor,
        **values,
    )


def _model_headings() -> list[str]:
    return [phrase("Model"), phrase("Method"), phrase("Questions")]


def _model_cells(model: ModelResult) -> list[Cell]:
    count = Figure(length_of(model), 1 if model.interview else 0)
    return [model.name, model.recipe.method.name, count]


def _accuracy_table(study: Study, target: str, recommended: ModelResult | None) -> Table:
    models = sorted_by_reach(study.by_target[target])
    notes = [definitions(*_METRICS), weighting(study)]
    if models[0].held_out:
        held_out = phrase(
            "Held out means scored by a tool fitted without that household's cluster."
        )
        notes.insert(0, held_out)
    if recommended:
        notes.append(phrase("The bold row is the tool recommended."))
    return Table(
        phrase("Accuracy {sample}", sample=sample_label(models[0])) + target_suffix(study, target),
        [*_model_headings(), *metric_titles(_METRICS)],
        [_model_cells(model) + metric_cells(model.accuracy, _METRICS) for model in models],
        note=joined(notes),
        strong=[models.index(recommended)] if recommended else [],
    )


def _without_target(study: Study, models: list[ModelResult]) -> Table:
    rows = [[*_model_cells(model), _output_in_words(model)] for model in models]
    note = phrase(
        "These models rank or group {unit} without a poverty line, so their accuracy cannot be "
        "measured, and none is named best.",
        unit=counting_unit(study),
    )
    header = [*_model_headings(), phrase("Gives")]
    return Table(phrase("Models without a poverty line"), header, rows, note)


def _output_in_words(model: ModelResult) -> str:
    classes = model.tool.decision.classes
    if classes:
        shares = [phrase("{share:.0f}%", share=share) for share in model.fit.class_shares]
        return plural(
            classes,
            "{count} class: {shares}",
            "{count} classes: {shares}",
            shares=joined(shares, ", "),
        )
    explained = model.fit.component.variance_explained if model.fit.component else None
    if explained is not None and not model.recipe.by:
        return phrase("quintiles; the index explains {share:.1f}% of the variance", share=explained)
    return phrase("quintiles") if model.tool.decision.quintiles else phrase("a score")
