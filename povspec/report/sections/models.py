"""Each model in turn."""

from collections.abc import Sequence

from povspec.exhibits import (
    Bullets,
    Cell,
    Chart,
    Exhibit,
    Figure,
    Note,
    Part,
    Series,
    Table,
    readable,
)
from povspec.phrases import joined, phrase
from povspec.plugin.findings import Statistic
from povspec.report.sections.glossary import (
    counting_unit,
    sample_label,
    weighting,
)
from povspec.report.sections.reversals import reversals_table
from povspec.report.sections.scoring_rule import rule_in_full, rule_in_words
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import questions_of


def models(study: Study) -> list[Exhibit]:
    """Each model's questions, line, notes, scoring rule, errors and its method's own exhibits."""
    return [Part(model.name, _model_exhibits(study, model)) for model in study.models.values()]


def _model_exhibits(study: Study, model: ModelResult) -> list[Exhibit]:
    exhibits = [*_question_list(model), Note(model.recipe.text), Note(_fit_in_words(model))]
    exhibits += [Note(str(note)) for note in model.fit.notes]
    exhibits.append(Note(rule_in_words(model)))
    if model.evaluation.accuracy:
        exhibits.append(_confusion_matrix(study, model))
    exhibits += [*_reach_by_length_chart(model), *model.fit.exhibits, *rule_in_full(model)]
    return exhibits if model.recipe.saved else [*exhibits, *reversals_table(study, model)]


def _question_list(model: ModelResult) -> list[Exhibit]:
    questions = questions_of(model.tool)
    if not questions:
        return [Note(phrase("It asks no questions."))]
    if model.tool.interview:
        lead = phrase("It asks these questions in order, and stops when the decision is clear:")
    else:
        lead = phrase("It asks:")
    return [Note(lead), Bullets(questions, numbered=True)]


def _fit_in_words(model: ModelResult) -> str:
    count = model.fit.households
    sentences = [phrase("Fitted on {count:,} households.", count=count)]
    if model.fit.statistics:
        figures = _statistics_in_words(model.fit.statistics)
        sentences = [
            phrase("Fitted on {count:,} households: {figures}.", count=count, figures=figures)
        ]
    for name, group in model.fit.groups.items():
        if group.statistics:
            figures = _statistics_in_words(group.statistics)
            sentences.append(phrase("{name}: {text}", name=name, text=figures) + ".")
    return joined(sentences)


def _statistics_in_words(statistics: Sequence[Statistic]) -> str:
    def as_text(value: float | str) -> str:
        if isinstance(value, bool):
            return phrase("yes") if value else phrase("no")
        return readable(value) if isinstance(value, float) else str(value)

    return joined([joined([each.title, as_text(each.value)]) for each in statistics], "; ")


def _confusion_matrix(study: Study, model: ModelResult) -> Table:
    true_positive, false_negative, false_positive, true_negative = model.accuracy.confusion
    percents = [
        (phrase("Poor"), true_positive, false_negative),
        (phrase("Not poor"), false_positive, true_negative),
        (phrase("All"), true_positive + false_positive, false_negative + true_negative),
    ]
    rows: list[list[Cell]] = [
        [label, Figure(selected), Figure(not_selected), Figure(selected + not_selected)]
        for label, selected, not_selected in percents
    ]
    title = phrase(
        "Confusion matrix, {sample} (% of all {unit})",
        sample=sample_label(model),
        unit=counting_unit(study),
    )
    return Table(
        title,
        ["", phrase("Selected"), phrase("Not selected"), phrase("All")],
        rows,
        weighting(study),
    )


def _reach_by_length_chart(model: ModelResult) -> list[Chart]:
    reach = model.reach_by_length
    if not reach:
        return []
    series = Series(
        model.name,
        x=list(reach),
        y=[interval.estimate for interval in reach.values()],
        style="both",
        low=[interval.low for interval in reach.values()],
        high=[interval.high for interval in reach.values()],
    )
    note = phrase("Each fold chooses and fits its own shorter tool. Bars are 95% intervals.")
    title = phrase("Held-out accuracy against the number of questions")
    return [Chart(title, phrase("Questions"), phrase("Reach (% of poor)"), [series], note)]
