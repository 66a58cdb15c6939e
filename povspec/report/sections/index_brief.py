"""The brief for wealth indices: which to use, what sets the poorest apart, and what they match."""

from itertools import combinations

import numpy as np

from povspec.exhibits import Chart, Exhibit, Figure, Headline, Headlines, Note
from povspec.messages import listing
from povspec.phrases import joined, phrase
from povspec.report.sections.breakdown import WITHHOLD_BELOW
from povspec.report.sections.brief_words import bars, length_in_words
from povspec.report.sections.glossary import counting_unit, weighting
from povspec.report.sections.indices import quintile_agreement, quintiles_of
from povspec.report.sections.profile import traits_of
from povspec.report.sections.short_indices import USUAL_BAR, weak_groups
from povspec.study.recommendation import can_go_to_field, length_of
from povspec.study.results import ModelResult, Study
from povspec.validation.agreement import agreement

_MOST_ITEMS = 6
_MUCH_THE_SAME = 85.0  # percent in the same quintile
_UNEVEN = 10.0  # points from a fifth


def index_brief(study: Study) -> list[Exhibit]:
    """For indices with no poverty line. The spec's first full index stands for them."""
    ranking = [model for model in study.fitted.values() if model.tool.decision.quintiles]
    untargeted = [model for model in ranking if not (model.target or model.fit.summary)]
    shorts = [model for model in untargeted if model.imitation]
    full = [model for model in untargeted if not model.imitation]
    official = [model for model in ranking if model.findings.against]
    exhibits: list[Exhibit] = [*_short_briefs(study, shorts)]
    if full:
        is_main = not (shorts or study.by_target)
        exhibits.append(Note(_what_it_is(full[0]), "answer" if is_main else "plain"))
        exhibits += _agreement_among(study, full)
    if official:
        exhibits.append(_against_official(study, official))
    exhibits += _uneven_quintiles(study, untargeted)
    return [*exhibits, *(_contrast_chart(study, untargeted[0]) if untargeted else [])]


def _what_it_is(model: ModelResult) -> str:
    return phrase(
        "The index {model} ranks households from poorest to richest, in five groups, with "
        "{length}. It has no poverty line, so it says who is poorer, and not who is poor.",
        model=model.name,
        length=length_in_words(model),
    )


def _kappa(model: ModelResult) -> float:
    assert model.imitation is not None
    return model.imitation.overall.kappa.estimate


def _short_briefs(study: Study, shorts: list[ModelResult]) -> list[Exhibit]:
    """For each full index, the shortest imitation that meets the usual bar held out."""
    exhibits: list[Exhibit] = []
    for index in dict.fromkeys(model.recipe.target.index for model in shorts):
        rivals = [model for model in shorts if model.recipe.target.index == index]
        close = [model for model in rivals if _kappa(model) >= USUAL_BAR]
        sound = [m for m in close if m.held_out and can_go_to_field(m) and not m.fit.warnings]
        model = max(rivals, key=_kappa)
        if sound:
            model = min(sound, key=lambda each: (length_of(each), -_kappa(each)))
        imitated = model.recipe.target.model or index
        values = {"model": model.name, "index": imitated, "length": length_in_words(model)}
        if sound:
            text = phrase(
                "Use {model} in place of {index}. With {length}, it ranks households much as the "
                "full index does.",
                **values,
            )
        elif close:
            text = phrase(
                "{model} comes close to {index} with {length}, but is not recommended: it was not "
                "validated, is warned against, or cannot be exported for the field.",
                **values,
            )
        else:
            text = phrase(
                "No short index is close enough to stand in for {index}. The closest is {model}, "
                "with {length}.",
                **values,
            )
        exhibits += [Note(text, "answer"), _short_figures(study, model)]
        if close:
            exhibits += [Note(sentence, "warning") for sentence in weak_groups(model)]
    return exhibits


def _short_figures(study: Study, model: ModelResult) -> Headlines:
    assert model.imitation is not None
    overall = model.imitation.overall
    same_fifth = phrase(
        "of every 100 {unit} are in the same fifth as by the full index", unit=counting_unit(study)
    )
    same_group = phrase("of every 100 are in the same broad group: bottom 40%, middle or top 40%")
    return Headlines(
        [
            Headline(overall.same_quintile.figure(0), same_fifth),
            Headline(overall.same_group.figure(0), same_group),
        ]
    )


def _agreement_among(study: Study, models: list[ModelResult]) -> list[Exhibit]:
    pairs = {
        (first.name, second.name): 100 * float(agreement(quintile_agreement(study, first, second)))
        for first, second in combinations(map(quintiles_of, models), 2)
    }
    if not pairs:
        return []
    first, second = min(pairs, key=lambda pair: round(pairs[pair], 8))
    caption = phrase(
        "of every 100 {unit} are in the same fifth by {first} and by {second}",
        unit=counting_unit(study),
        first=first,
        second=second,
    )
    headline = Headlines([Headline(Figure(pairs[first, second], 0), caption)])
    sentences = []
    if len(pairs) > 1:
        sentences.append(
            phrase("Of the {count} indices, those two agree least.", count=len(models))
        )
    if pairs[first, second] >= _MUCH_THE_SAME:
        sentences.append(phrase("So the choice of index matters little."))
    else:
        sentences.append(
            phrase("The choice of index matters, and the survey cannot say which is right.")
        )
    return [headline, Note(joined(sentences))]


def _against_official(study: Study, models: list[ModelResult]) -> Note:
    same = {
        m.name: m.findings.against.figures["same_quintile"] for m in models if m.findings.against
    }
    closest = max(same, key=lambda name: round(same[name], 8))
    sentences = [
        phrase(
            "{model} puts {same:.0f} of every 100 {unit} in the same fifth as the official index.",
            model=closest,
            same=same[closest],
            unit=counting_unit(study),
        )
    ]
    if len(same) > 1:
        sentences.append(phrase("No other index comes closer to it."))
    return Note(joined(sentences), "answer")


def _uneven_quintiles(study: Study, models: list[ModelResult]) -> list[Note]:
    uneven = []
    for model in models:
        weights = study.quintiles[model.name][""].weights[0]
        if np.abs(100 * weights / weights.sum() - 20).max() > _UNEVEN:
            uneven.append(model.name)
    text = phrase(
        "In {models}, so many households have the same score that the five groups are far from "
        "equal. More questions would tell them apart.",
        models=listing(uneven, 8),
    )
    return [Note(text, "warning")] if uneven else []


def _contrast_chart(study: Study, model: ModelResult) -> list[Chart]:
    """The answers whose share differs most between the bottom and the top quintile."""
    quintiles = quintiles_of(model)
    weight = study.survey.weight
    contrasts = []
    for trait in traits_of(study.survey, model.tool.scored):
        if not trait.is_share:
            continue
        answered = quintiles.counts(~np.isnan(trait.values))
        is_exact = trait.can_show(quintiles, weight)
        can_show = np.logical_or(is_exact, trait.can_round(quintiles))
        if all(can_show[end] and answered[end] >= WITHHOLD_BELOW for end in (0, -1)):
            shares = 100 * quintiles.means(trait.values, weight)
            shares = np.where(is_exact, shares, shares.round())
            contrasts.append((trait.wording, Figure(shares[0]), Figure(shares[-1])))
    contrasts.sort(key=lambda each: -round(abs(each[2].value - each[1].value), 8))
    if not contrasts:
        return []
    labels, poorest, richest = zip(*contrasts[:_MOST_ITEMS], strict=True)
    chart = Chart(
        phrase("What sets the poorest apart in {model}", model=model.name),
        phrase("Of every 100 {unit}", unit=counting_unit(study)),
        "",
        [bars(poorest, phrase("Poorest fifth")), bars(richest, phrase("Richest fifth"))],
        weighting(study),
        categories=labels,
        digits=0,
    )
    return [chart]
