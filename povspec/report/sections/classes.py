"""Clusters and types: who is in each, and how that compares with poverty by welfare."""

from itertools import chain

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Portrait, Portraits, Table
from povspec.phrases import joined, phrase
from povspec.report.sections.breakdown import (
    FEW_HOLDERS,
    ONE_CLUSTER,
    SMALL_CELLS,
    Grouping,
    report_groups,
    rows_from_columns,
    welfare_deciles,
)
from povspec.report.sections.class_waves import class_waves
from povspec.report.sections.distinctions import describe_classes, in_plain_words
from povspec.report.sections.glossary import counting_unit, weighting
from povspec.report.sections.profile import Trait, profile_of, traits_of
from povspec.study.class_dimensions import classes_of, dimension_means, questions_in_terms
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted


def classes(study: Study) -> list[Exhibit]:
    """Each class's size and profile, and its overlap with the poverty lines."""
    models = [model for model in study.fitted.values() if model.tool.decision.classes > 1]
    return [
        Part(phrase("Classes of {model}", model=model.name), _class_exhibits(study, model))
        for model in models
    ]


def _class_exhibits(study: Study, model: ModelResult) -> list[Exhibit]:
    grouping = classes_of(model)
    profile = profile_of(study.survey, questions_in_terms(model), grouping)
    traits = list(traits_of(study.survey, questions_in_terms(model)))
    exhibits: list[Exhibit] = [
        Portraits(portraits_of(study, model, traits)),
        Table(
            phrase("Profile by indicator"),
            [phrase("Indicator"), *grouping.labels],
            list(chain.from_iterable(profile.values())),
            note=joined([weighting(study), SMALL_CELLS, FEW_HOLDERS]),
        ),
        _summary_table(study, model, grouping, traits),
    ]
    dimensions = dimension_means(study.survey, model)
    if dimensions:
        exhibits.append(_dimension_table(dimensions, grouping))
    unusual = model.in_sample.columns.get("unusual")
    if unusual is not None:
        share = 100 * np.average(unusual, weights=study.survey.weight)
        text = phrase(
            "The {share:.1f}% farthest from every centre are unlike any type. Scoring flags such "
            "households as unusual.",
            share=share,
        )
        exhibits.append(Note(text))
    if model.tool.decision.poor_class:
        in_class = model.in_sample.columns["poor"].astype(float)
        if study.survey.poor:
            exhibits.append(_overlap_table(study, in_class))
        exhibits += _first_class_by_group(study, in_class)
    return exhibits + class_waves(study, model, grouping)


def portraits_of(
    study: Study, model: ModelResult, traits: list[Trait], most: int = 4
) -> list[Portrait]:
    """For each class, its size and up to `most` of the traits that set it apart."""
    grouping = classes_of(model)
    words = in_plain_words(traits, grouping, study.survey.weight, most)
    unit = counting_unit(study)
    titles = [
        phrase("{name} ({share:.0f}% of {unit})", name=name, share=share, unit=unit)
        for name, share in zip(grouping.labels, model.fit.class_shares, strict=True)
    ]
    return list(map(Portrait, titles, words))


def _summary_table(
    study: Study, model: ModelResult, grouping: Grouping, traits: list[Trait]
) -> Table:
    rows = rows_from_columns(
        grouping.labels,
        grouping.counts(),
        [Figure(share) for share in model.fit.class_shares],
        describe_classes(traits, grouping, study.survey.weight),
    )
    if model.tool.decision.poor_class:
        note = phrase("Classes are numbered from worst off.")
    else:
        note = phrase(
            "Classes are numbered from worst off, or by size where nothing says who is better off."
        )
    share = phrase("Share (% of {unit})", unit=counting_unit(study))
    header = ["", phrase("Households"), share, phrase("Most distinctive")]
    return Table(phrase("The classes"), header, rows, joined([note, weighting(study)]))


def _dimension_table(dimensions: dict[str, Floats], grouping: Grouping) -> Table:
    is_lowest = all(means[0] < np.nanmin(means[1:]) for means in dimensions.values())
    scale = phrase("Standard deviations from the mean; higher is better off.")
    if is_lowest:
        note = joined([scale, phrase("Class 1 is the lowest on every dimension.")])
    else:
        note = joined([scale, phrase("Class 1 is not the lowest on every dimension.")])
    rows: list[list[Cell]] = []
    for name, means in dimensions.items():
        rows.append([name, *(Figure(mean, 2) for mean in means)])
    return Table(
        phrase("Profile by dimension"), [phrase("Dimension"), *grouping.labels], rows, note
    )


def _overlap_table(study: Study, in_class: Floats) -> Table:
    survey = study.survey
    rows: list[list[Cell]] = []
    for line, poor in survey.poor.items():
        poor_among_class = weighted.mean(poor, survey.weight * in_class)
        class_among_poor = weighted.mean(in_class, survey.weight * (poor == 1))
        both = weighted.mean(poor * in_class, survey.weight)
        shares = (poor_among_class, class_among_poor, both)
        rows.append([line, *(Figure(100 * share) for share in shares)])
    header = [
        phrase("Line"),
        phrase("Under it (% of class 1)"),
        phrase("In class 1 (% of those under it)"),
        phrase("Both (% of all)"),
    ]
    return Table(phrase("Overlap with the poverty lines"), header, rows, weighting(study))


def _first_class_by_group(study: Study, in_class: Floats) -> list[Table]:
    meaning = phrase("Percent of the group, with 95% intervals.")
    note = joined([meaning, weighting(study), ONE_CLUSTER, SMALL_CELLS])
    deciles = welfare_deciles(study)
    tables = []
    for grouping in [*deciles, *report_groups(study)]:
        lines = {} if grouping in deciles else study.survey.poor
        columns = [grouping.shares(study, flags) for flags in (in_class, *lines.values())]
        header = [
            grouping.name,
            phrase("In class 1"),
            *(phrase('Under the line "{line}"', line=line) for line in lines),
        ]
        rows = rows_from_columns(grouping.labels, *columns)
        tables.append(Table(phrase("Class 1 by {group}", group=grouping.name), header, rows, note))
    return tables
