"""Clusters and types: who is in each, and how that compares with poverty by welfare."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from povspec.arrays import Floats
from povspec.errors import some
from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.report.sections.breakdown import (
    FEW_HOLDERS,
    ONE_CLUSTER,
    SMALL_CELLS,
    TOO_FEW,
    Grouping,
    by_rows,
    report_groups,
    welfare_deciles,
)
from povspec.report.sections.class_waves import class_waves
from povspec.report.sections.glossary import unit
from povspec.report.sections.profile import Trait, profile_of, traits_of
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted

_DISTINCTIVE = 0.4  # standard deviations from the mean


def classes(study: Study) -> list[Exhibit]:
    """Each class's size and profile, and its overlap with the poverty lines."""
    models = [model for model in study.models.values() if model.tool.decision.classes > 1]
    return [Part(f"Classes of {model.name}", _model(study, model)) for model in models]


def _grouping(model: ModelResult) -> Grouping:
    labels = [f"Class {k + 1}" for k in range(model.tool.decision.classes)]
    return Grouping(model.name, labels, model.in_sample.columns["class"] - 1)


def _questions(model: ModelResult) -> list[str]:
    return list(dict.fromkeys(name for term in model.recipe.terms for name in term.questions))


def class_findings(study: Study, model: ModelResult) -> list[str]:
    """What stands against calling class 1 the poor."""
    decision = model.tool.decision
    if not decision.poor_class:
        return []
    if decision.classes == 1:
        return ["no distinct poor group was found, so nobody is labelled poor."]
    found, share = [], model.fit.class_shares[0]
    if share > 50:
        found.append(
            f"class 1 holds {share:.0f}% of {unit(study)}, so the split sets apart the rich rather "
            "than the poor."
        )
    if odd := [
        name for name, own in _dimensions(study, model).items() if own[0] >= np.nanmin(own[1:])
    ]:
        found.append(
            f"class 1 is not the lowest on {some(odd, 8)}, so it is not the poor in every sense."
        )
    return found


def _dimensions(study: Study, model: ModelResult) -> dict[str, Floats]:
    """Each class's mean of the standardised indicators, turned so that higher is better off."""
    survey, by, found = study.survey, _grouping(model), dict[str, list[Floats]]()
    for trait in traits_of(study.survey, _questions(model)):
        question, (mean, sd) = trait.question, trait.spread(survey.weight)
        if not question.dimension or question.kind == "category" or not sd > 0:
            continue
        sign = float(question.sign)
        if not sign and survey.welfare is not None:
            sign = np.sign(weighted.rank_correlation(trait.values, survey.welfare, survey.weight))
        if sign := sign or float(question.kind == "binary"):
            standard = (by.means(trait.values, survey.weight) - mean) / sd
            found.setdefault(question.dimension, []).append(sign * standard)
    return {name: np.mean(own, axis=0) for name, own in found.items()}


def _model(study: Study, model: ModelResult) -> list[Exhibit]:
    by, weight = _grouping(model), study.survey.weight
    traits = list(traits_of(study.survey, _questions(model)))
    rows = by_rows(
        by.labels,
        by.counts(),
        [*map(Figure, model.fit.class_shares)],
        _described(traits, by, weight),
    )
    order = "Classes are numbered from worst off"
    order += (
        "."
        if model.tool.decision.poor_class
        else ", or by size where nothing says who is better off."
    )
    shown: list[Exhibit] = [
        Table(
            "The classes",
            ["", "Households", f"Share (% of {unit(study)})", "Most distinctive"],
            rows,
            order,
        ),
        Table(
            "Profile by indicator",
            ["Indicator", *by.labels],
            [*chain(*profile_of(study.survey, _questions(model), by).values())],
            f"{SMALL_CELLS} {FEW_HOLDERS}",
        ),
    ]
    if dimensions := _dimensions(study, model):
        lowest = all(own[0] < np.nanmin(own[1:]) for own in dimensions.values())
        note = "Standard deviations from the mean; higher is better off. "
        note += f"Class 1 is {'' if lowest else 'not '}the lowest on every dimension."
        rows = [[name, *(Figure(v, 2) for v in own)] for name, own in dimensions.items()]
        shown.append(Table("Profile by dimension", ["Dimension", *by.labels], rows, note))
    if (unusual := model.in_sample.columns.get("unusual")) is not None:
        share = 100 * np.average(unusual, weights=weight)
        text = (
            f"The {share:.1f}% farthest from every centre are unlike any type. Scoring flags such "
            "households as unusual."
        )
        shown.append(Note(text))
    if model.tool.decision.poor_class:
        shown += _against_welfare(study, model.in_sample.columns["poor"].astype(float))
    return [*shown, *class_waves(study, model, by)]


def _described(traits: list[Trait], by: Grouping, weight: Floats) -> list[Cell]:
    """Each class's four most distinctive traits."""
    marks: list[list[tuple[float, str]]] = [[] for _ in by.labels]
    for trait in traits:
        for number, z, text in _distinctions(trait, by, weight):
            marks[number].append((-abs(z), text))
    return [
        "too few to describe"
        if count < TOO_FEW
        else "; ".join(text for _, text in sorted(class_marks)[:4]) or "near the average"
        for class_marks, count in zip(marks, by.counts(), strict=True)
    ]


def _distinctions(trait: Trait, by: Grouping, weight: Floats) -> Iterator[tuple[int, float, str]]:
    """Each class that stands out on a trait: its number, its z-score, and the words for it.

    A number is judged by its percentiles, so that a few large values cannot make it distinctive.
    The figure in brackets is the one that was judged.
    """
    if not trait.is_share:
        ranks, answered = trait.values.copy(), ~np.isnan(trait.values)
        ranks[answered] = weighted.midranks(ranks[answered], weight[answered])
        trait = replace(trait, values=ranks)
    mean, sd = trait.spread(weight)
    if not sd > 0:
        return
    can_show = trait.can_show(by, weight)
    for number, level in enumerate(by.means(trait.values, weight)):
        z = (level - mean) / sd
        if not abs(z) >= _DISTINCTIVE:
            continue
        if trait.is_share:
            word, figure = "often" if z > 0 else "seldom", f"{trait.figure(level).text}%"
        else:
            word, figure = "high" if z > 0 else "low", f"mean percentile {100 * level:.0f}"
        text = f"{word} {trait.name}"
        yield number, z, f"{text} ({figure})" if can_show[number] else text


def _against_welfare(study: Study, in_class: Floats) -> list[Exhibit]:
    survey, weight, rows = study.survey, study.survey.weight, list[list[Cell]]()
    for line, poor in survey.poor.items():
        shares = [
            weighted.mean(poor, weight * in_class),
            weighted.mean(in_class, weight * (poor == 1)),
        ]
        rows.append(
            [line, *(Figure(100 * v) for v in [*shares, weighted.mean(poor * in_class, weight)])]
        )
    header = [
        "Line",
        "Under it (% of class 1)",
        "In class 1 (% of those under it)",
        "Both (% of all)",
    ]
    shown: list[Exhibit] = [Table("Overlap with the poverty lines", header, rows)] if rows else []
    deciles = welfare_deciles(study)
    for by in [*deciles, *report_groups(study)]:
        lines = {} if by in deciles else survey.poor
        columns = [by.shares(study, flags) for flags in (in_class, *lines.values())]
        header = [by.name, "In class 1", *(f"Poor by {line}" for line in lines)]
        note = f"Percent of the group, with 95% intervals. {ONE_CLUSTER} {SMALL_CELLS}"
        shown.append(Table(f"Class 1 by {by.name}", header, by_rows(by.labels, *columns), note))
    return shown
