"""The brief for a poverty line: which tool to use and why, how often it errs, and whom it fails."""

import numpy as np

from povspec.exhibits import Chart, Exhibit, Headline, Headlines, Note, Series
from povspec.messages import listing
from povspec.phrases import joined, phrase
from povspec.report.sections import interviews
from povspec.report.sections.brief_words import bars, group_in_words, length_in_words
from povspec.report.sections.cautions import accuracy_cautions
from povspec.report.sections.glossary import (
    counting_unit,
    counts_people,
    sample_label,
    sorted_by_reach,
    target_suffix,
    weighting,
)
from povspec.study.failed_groups import group_failed_most
from povspec.study.recommendation import (
    Recommendation,
    behind,
    can_go_to_field,
    length_of,
    recommendation_for,
)
from povspec.study.refits import TOLERATED
from povspec.study.results import ModelResult, Study


def tool_brief(study: Study, target: str) -> list[Exhibit]:
    """The advice, its two error rates, the warnings and a chart of the models."""
    advice = recommendation_for(study, target)
    lead = _advice_in_words(study, advice) if advice else _not_validated()
    if len(study.by_target) > 1:
        lead = phrase('For the line "{line}": {advice}', line=target, advice=lead)
    exhibits: list[Exhibit] = [Note(lead, "answer")]
    if advice:
        model = advice.featured
        exhibits += [_errors(study, model), Note(_in_context(study, model))]
        if model.interview:
            exhibits += interviews.interview_brief(study, model)
    exhibits += [Note(text, "warning") for text in target_warnings(study, target)]
    return [*exhibits, *_reach_chart(study, target)]


def target_warnings(study: Study, target: str) -> list[str]:
    """The group that is failed most, a survey that is too small, and the models not to use."""
    advice = recommendation_for(study, target)
    doubts = [*_failed_group(study, advice.featured), *_too_small(advice)] if advice else []
    return [*doubts, *accuracy_cautions(study, target)]


def _not_validated() -> str:
    return phrase(
        "No model was validated, so none is named best. These figures come from the households "
        "that were fitted, and flatter the models."
    )


def _advice_in_words(study: Study, advice: Recommendation) -> str:
    if advice.model is None:
        return phrase(
            "No tool is recommended: each model is warned against, or cannot be exported for the "
            "field. These figures are for {model}, which finds the most of the poor.",
            model=advice.best.name,
        )
    use = phrase(
        "Use {model}, which asks {length}.",
        model=advice.model.name,
        length=length_in_words(advice.model),
    )
    return joined([use, _reason(study, advice, advice.model)])


def _reason(study: Study, advice: Recommendation, model: ModelResult) -> str:
    verdict = study.verdicts[model.target]
    best = advice.best
    if verdict.second is None:
        return phrase("It is the only model that was tested.")
    if model is best and verdict.clear:
        return phrase("If each model selected as many, it would find the most of the poor.")
    if model is best and advice.too_small_to_tell:
        return phrase("It does best in this survey, but a larger one might say otherwise.")
    if model is best:
        return phrase("No other model here does better.")
    if not advice.is_second_best and length_of(model) < length_of(best):
        return phrase("It does about as well as {best}, with fewer questions.", best=best.name)
    drawback = phrase("{best}, whose cut-off is worse placed", best=best.name)
    if not can_go_to_field(best):
        drawback = phrase("{best}, which cannot be exported for the field", best=best.name)
    elif advice.objections[best.name]:
        drawback = phrase("{best}, which is warned against", best=best.name)
    if advice.is_second_best:
        return phrase(
            "If each selected as many as are poor, it would find {gap:.1f} fewer of every 100 poor "
            "than {best}.",
            gap=behind(model, best).estimate,
            best=drawback,
        )
    return phrase("It does about as well as {best}.", best=drawback)


def _errors(study: Study, model: ModelResult) -> Headlines:
    """At the tool's own cut, which is what a programme would meet."""
    if counts_people(study):
        found = phrase("of every 100 poor people are found")
        not_poor = phrase("of every 100 people selected are not poor")
    else:
        found = phrase("of every 100 poor households are found")
        not_poor = phrase("of every 100 households selected are not poor")
    headlines = [Headline(model.accuracy["poverty_accuracy"].figure(0), found)]
    inclusion_error = model.accuracy["inclusion_error"]
    if np.isfinite(inclusion_error.estimate):  # it has none if nobody is selected
        headlines.append(Headline(inclusion_error.figure(0), not_poor))
    return Headlines(headlines)


def _in_context(study: Study, model: ModelResult) -> str:
    context = phrase(
        "Of every 100 {unit}, {poor:.0f} are poor, and {model} selects {selected:.0f}. It was "
        "tested on households that it had not seen.",
        unit=counting_unit(study),
        poor=study.rates[model.target].estimate,
        model=model.name,
        selected=model.accuracy.headcount.estimate,
    )
    sentences = [context]
    reach = model.accuracy["reach"].estimate
    if abs(model.accuracy["poverty_accuracy"].estimate - reach) > TOLERATED:
        at_the_rate = phrase(
            "If it selected as many as are poor, as in the chart, it would find {reach:.0f} of "
            "every 100 poor.",
            reach=reach,
        )
        sentences.append(at_the_rate)
    return joined([*sentences, weighting(study)])


def _failed_group(study: Study, model: ModelResult) -> list[str]:
    group = group_failed_most(study, model)
    if group is None:
        return []
    return [
        phrase(
            "{model} fails most {where}. There it misses {missed:.0f} of every 100 poor {unit}, "
            "against {elsewhere:.0f} elsewhere.",
            model=model.name,
            where=group_in_words(study, group),
            missed=group.percent,
            unit=counting_unit(study),
            elsewhere=group.elsewhere,
        )
    ]


def _too_small(advice: Recommendation) -> list[str]:
    doubts: list[str] = []
    if advice.is_imprecise:
        doubts.append(
            phrase(
                "The survey is too small to tell how well {model} does. Its figures could be far "
                "off.",
                model=advice.featured.name,
            )
        )
    if advice.undecided:
        doubts.append(
            phrase(
                "The survey is too small to tell {best} from {others}. The true gap could be "
                "nothing, or as much as {gap:.0f} of every 100 poor.",
                best=advice.best.name,
                others=listing([model.name for model in advice.undecided], 4),
                gap=max(behind(model, advice.best).high for model in advice.undecided),
            )
        )
    return [joined(doubts)] if doubts else []


def _reach_chart(study: Study, target: str) -> list[Chart]:
    ranked = [m for m in study.by_target[target] if np.isfinite(m.accuracy["reach"].estimate)]
    models = sorted_by_reach(ranked)
    if not models:
        return []
    rate = study.rates[target].estimate
    at_random = Series("", [rate, rate], [-0.5, len(models) - 0.5], "guide")
    title = phrase(
        "How many of the poor each model finds, {sample}", sample=sample_label(models[0])
    )
    note = phrase(
        "To compare them fairly, each model here selects as many as are poor. Thin lines show the "
        "likely range (95%). The dotted line is picking at random."
    )
    chart = Chart(
        title + target_suffix(study, target),
        phrase("Found, of every 100 poor"),
        "",
        [bars([model.accuracy["reach"].figure() for model in models]), at_random],
        note,
        categories=[model.name for model in models],
        digits=0,
    )
    return [chart]
