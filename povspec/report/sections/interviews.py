"""Interviews that stop: how short they are, and who gets another decision than in full."""

import numpy as np

from povspec.arrays import Flags
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table
from povspec.phrases import joined, phrase
from povspec.report.capitals import capitalised
from povspec.report.notes import WEIGHTED
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    SMALL_CELLS,
    Grouping,
    protect_small_cell,
    report_groups,
    rows_from_columns,
    welfare_deciles,
)
from povspec.report.sections.brief_words import group_in_words
from povspec.report.sections.glossary import counting_unit, sample_label, target_suffix
from povspec.study.failed_groups import highest_group
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted

_AGREEMENTS = [phrase("Same decision"), phrase("Among the selected"), phrase("Among the rest")]
_MEANING = phrase(
    "The percent who get the decision that the full interview would give. The selected and the "
    "rest are those of the full interview."
)


def interviews(study: Study) -> list[Exhibit]:
    """For tools with `stop`: their length, their agreement with the full interview, and reach."""
    models = [model for model in study.models.values() if model.interview]
    if not models:
        return []
    exhibits: list[Exhibit] = [_overview(models)]
    for target, compared in study.by_target.items():
        if any(model.interview and model.interview.trade_off for model in compared):
            exhibits.append(_reach_chart(compared, target_suffix(study, target)))
    return exhibits + [Part(model.name, _model_exhibits(study, model)) for model in models]


def in_a_sentence(study: Study, model: ModelResult) -> str:
    """An interview's length and agreement, for the first screen."""
    result = model.interview
    assert result is not None
    return phrase(
        "{model} asks {asked:.1f} of its {questions} questions on average. {sample}, {same:.1f}% "
        "of {unit} get the full interview's decision, and it keeps {kept}% of those whom the full "
        "interview selects.",
        model=model.name,
        asked=result.asked,
        questions=len(model.tool.counted),
        sample=capitalised(sample_label(model)),
        same=result.same_decision.estimate,
        unit=counting_unit(study),
        kept=result.among_selected.figure().text,
    )


def interview_brief(study: Study, model: ModelResult) -> list[Note]:
    """For the first screen: its length, what a stopped record cannot do, and whom it costs most."""
    limit = phrase("A quota, a ranking or a poverty rate needs the full interview.")
    notes = [Note(joined([in_a_sentence(study, model), limit]))]
    columns = model.evaluation.columns
    selected = _evaluated(model) & (columns["full_poor"] == 1)
    turned_away = (columns["poor"] == 0).astype(float)
    group = highest_group(study.survey, [*study.groups, *_sizes(study)], turned_away, selected)
    if group:
        where: str = phrase("in households of size {size}", size=group.label)
        if group.by in study.plan.groups:
            where = group_in_words(study, group)
        text = phrase(
            "Stopping early costs most {where}. There it turns away {lost:.0f} of every 100 whom "
            "the full interview selects, against {elsewhere:.0f} elsewhere. Raise stop to "
            "lower that.",
            where=where,
            lost=group.percent,
            elsewhere=group.elsewhere,
        )
        notes.append(Note(text, "warning"))
    return notes


def _sizes(study: Study) -> list[Grouping]:
    """The few small households that are poor lie near the cut, so stopping may cost them most."""
    size = study.survey.size
    if size is None:
        return []
    member = np.where(np.isnan(size), -1, np.digitize(size, [1.5, 2.5, 4.5]))
    labels = ["1", "2", phrase("3 or 4"), phrase("5 or more")]
    return [Grouping(phrase("household size"), labels, member)]


def _overview(models: list[ModelResult]) -> Table:
    rows: list[list[Cell]] = []
    for model in models:
        result = model.interview
        assert result is not None
        shares = (result.same_decision, result.among_selected, result.among_rest)
        lengths: list[Cell] = [len(model.tool.counted), Figure(result.asked)]
        rows.append([model.name, sample_label(model), *lengths, *(s.figure() for s in shares)])
    header = [
        phrase("Model"),
        phrase("Sample"),
        phrase("Questions in full"),
        phrase("Mean asked"),
        *_AGREEMENTS,
    ]
    return Table(
        phrase("Stopping early against the full interview"),
        header,
        rows,
        joined([_MEANING, WEIGHTED]),
        labels=2,
    )


def _reach_chart(models: list[ModelResult], suffix: str) -> Chart:
    series = []
    for model in models:
        reach = model.accuracy["reach"].estimate
        if model.interview:
            points = list(model.interview.trade_off)
        else:
            shorter = model.reach_by_length.items()
            points = [(length, interval.estimate) for length, interval in shorter]
            points = points or [(len(model.tool.counted), reach)]
        lengths, reaches = zip(*points, strict=True)
        series.append(Series(model.name, lengths, reaches, "both" if points[1:] else "points"))
    return Chart(
        phrase("Held-out reach against the mean number of questions") + suffix,
        x_label=phrase("Questions asked, on average"),
        y_label=phrase("Reach (% of poor)"),
        series=series,
        note=phrase(
            "A fixed tool's line runs through its shorter versions. A stopping tool's runs from "
            "stopping sooner, through its own rule at the fourth point, to never stopping."
        ),
    )


def _model_exhibits(study: Study, model: ModelResult) -> list[Exhibit]:
    exhibits: list[Exhibit] = [Note(in_a_sentence(study, model))]
    deciles = welfare_deciles(study, model.target) or [_score_deciles(study, model)]
    groupings = (*deciles, *_sizes(study), *report_groups(study))
    tables = [_by_group(study, model, grouping) for grouping in groupings]
    return [*exhibits, _length_chart(study, model, deciles[0]), *tables]


def _evaluated(model: ModelResult) -> Flags:
    return ~np.isnan(model.evaluation.columns["score"])


def _score_deciles(study: Study, model: ModelResult) -> Grouping:
    """For a survey without welfare."""
    score = model.in_sample.full_score.round(10)
    decile = weighted.quantile_groups(score, study.survey.weight, 10).astype(int) - 1
    return Grouping(
        phrase("score decile"), [phrase("1 (poorest)"), *map(str, range(2, 11))], decile
    )


def _mean_lengths(study: Study, model: ModelResult, grouping: Grouping) -> list[Cell]:
    asked = model.evaluation.columns["asked"].astype(float)
    means = grouping.means(asked, study.survey.weight)
    counts = grouping.counts(_evaluated(model))
    return [protect_small_cell(Figure(mean), n) for mean, n in zip(means, counts, strict=True)]


def _length_chart(study: Study, model: ModelResult, deciles: Grouping) -> Chart:
    lengths = enumerate(_mean_lengths(study, model, deciles))
    shown = {row: cell.value for row, cell in lengths if isinstance(cell, Figure)}
    return Chart(
        phrase("Questions that {model} asks, by {group}", model=model.name, group=deciles.name),
        x_label=phrase("Questions asked, on average"),
        y_label=capitalised(deciles.name),
        series=[Series(model.name, list(shown.values()), list(shown), "both")],
        note=phrase("Households near the cut are asked the most."),
        categories=deciles.labels,
    )


def _by_group(study: Study, model: ModelResult, grouping: Grouping) -> Table:
    columns = model.evaluation.columns
    rows = _evaluated(model)
    is_same = (columns["poor"] == columns["full_poor"]).astype(float)
    amongs = (rows, rows & (columns["full_poor"] == 1), rows & (columns["full_poor"] == 0))
    return Table(
        phrase(
            "{model} against its full interview, by {group}, {sample}",
            model=model.name,
            group=grouping.name,
            sample=sample_label(model),
        ),
        [grouping.name, phrase("Mean asked"), *_AGREEMENTS],
        rows_from_columns(
            grouping.labels,
            _mean_lengths(study, model, grouping),
            *(grouping.shares(study, is_same, among) for among in amongs),
        ),
        note=joined([_MEANING, WEIGHTED, ONE_CLUSTER, SMALL_CELLS]),
    )
