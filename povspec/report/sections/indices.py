"""Wealth indices side by side: weights, quintiles, and how far they agree."""

from itertools import chain, combinations

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import (
    Cell,
    Chart,
    Exhibit,
    Figure,
    Note,
    Part,
    Portrait,
    Portraits,
    Series,
    Table,
    readable,
)
from povspec.phrases import joined, phrase, template
from povspec.plugin.findings import Component
from povspec.report.sections.breakdown import (
    FEW_HOLDERS,
    SMALL_CELLS,
    Grouping,
    protect_small_cell,
)
from povspec.report.sections.distinctions import in_plain_words
from povspec.report.sections.glossary import (
    counting_unit,
    weighting,
)
from povspec.report.sections.profile import profile_of, traits_of
from povspec.study.outcomes import QUINTILES
from povspec.study.quintiles import QuintileTotals
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted
from povspec.survey.matching import cross_table, spearman
from povspec.validation.agreement import agreement, kappa

NO_INDEX = template(
    "The spec has report.{key}, but no index was fitted to go with it. Add one, as method=pca."
)
_MOST_ITEMS = 45


def indices(study: Study) -> list[Exhibit]:
    """What each quintile is like, weights beside ownership, and how far the indices agree."""
    models = [model for model in study.fitted.values() if model.tool.decision.quintiles]
    if not models:
        return []
    groupings = [quintiles_of(model) for model in models]
    exhibits: list[Exhibit] = [
        Note(phrase("What each fifth of {model} is like:", model=models[0].name)),
        _likenesses(study, models[0], groupings[0]),
        *_weight_chart(study, models),
        *_scree_chart(models),
        _rank_chart(study, models),
        _quintile_sizes(study),
        *_agreement(study, groupings),
    ]
    for model, grouping in zip(models, groupings, strict=True):
        inside: list[Exhibit] = [*_quintile_tables(study, model, grouping)]
        if model is not models[0]:
            inside.insert(0, _likenesses(study, model, grouping))
        exhibits.append(Part(phrase("Quintiles of {model}", model=model.name), inside, folded=True))
    return exhibits


def _likenesses(study: Study, model: ModelResult, quintiles: Grouping) -> Portraits:
    """What each quintile is like."""
    traits = list(traits_of(study.survey, model.tool.scored))
    names = [
        phrase("Poorest fifth"),
        phrase("Second fifth"),
        phrase("Middle fifth"),
        phrase("Fourth fifth"),
        phrase("Richest fifth"),
    ]
    words = in_plain_words(traits, quintiles, study.survey.weight)
    return Portraits(list(map(Portrait, names, words)))


def quintiles_of(model: ModelResult) -> Grouping:
    """A household without a score is in no quintile."""
    quintile = np.nan_to_num(model.in_sample.columns["quintile"])
    return Grouping(model.name, QUINTILES, quintile.astype(int) - 1)


def _indices_of(models: list[ModelResult]) -> dict[str, Component]:
    components: dict[str, Component] = {}
    for model in models:
        components |= model.fit.components_that_score(model.name)
    return components


def _weight_chart(study: Study, models: list[ModelResult]) -> list[Chart]:
    components = _indices_of(models)
    means: dict[str, float] = {}  # among all households, whatever the groups
    for model in reversed(models):
        if model.fit.component:
            means |= model.fit.component.means
    item_weights = {}
    for item in means:
        weights = [index.weights[item] for index in components.values() if item in index.weights]
        if any(weights):
            item_weights[item] = weights
    # By the largest weight, since those of two groups may have opposite signs and cancel.
    by_size = sorted(item_weights, key=lambda item: -round(max(map(abs, item_weights[item])), 10))
    items = sorted(by_size[:_MOST_ITEMS], key=lambda item: -np.mean(item_weights[item]).round(10))
    if not items:
        return []
    series = []
    for name, index in components.items():
        weights = [index.weights.get(item, np.nan) for item in items]
        series.append(Series(name, weights, range(len(items)), "points"))
    series.append(Series("", [0.0, 0.0], [-1, len(items)], "guide"))
    notes = [
        phrase("In brackets, the share that has each item. Each index's weights have unit length.")
    ]
    if len(item_weights) > _MOST_ITEMS:
        notes.append(
            phrase(
                "The {most} largest of {all} are shown.", most=_MOST_ITEMS, all=len(item_weights)
            )
        )
    if any(model.recipe.by for model in models):
        notes.append(phrase("Under by, each group is scored with its own weights."))
    note = joined([*notes, _weighting_of_means(study, models)])
    labels = [_item_label(study, item, means[item]) for item in items]
    return [
        Chart(
            phrase("Weights beside ownership"),
            phrase("Weight"),
            "",
            series,
            note,
            categories=labels,
        )
    ]


def _weighting_of_means(study: Study, models: list[ModelResult]) -> str:
    """An item's mean is that of the first fit that has the item, which may have no weights."""
    fitted = [model for model in models if model.fit.component]
    if all(model.recipe.weighted for model in fitted):
        return weighting(study)
    return phrase(
        "Each share is from the first index that has the item, and is unweighted if that index "
        "has weighted=false."
    )


def _item_label(study: Study, item: str, mean: float) -> str:
    question = study.survey.questions.get(item)
    if question is not None and question.kind in ("number", "ordinal"):
        return phrase("{item} (mean {mean})", item=item, mean=readable(mean, 3))
    return phrase("{item} ({share:.0f}%)", item=item, share=100 * mean)


def _scree_chart(models: list[ModelResult]) -> list[Chart]:
    series = []
    for name, index in _indices_of(models).items():
        shares = [100 * value / len(index.eigenvalues) for value in index.eigenvalues[:12]]
        if shares:
            series.append(Series(name, range(1, len(shares) + 1), shares, "both"))
    note = phrase(
        "Of each index's correlation matrix. One tall component suggests that wealth is one thing."
    )
    return (
        [
            Chart(
                phrase("Scree"), phrase("Component"), phrase("Variance explained (%)"), series, note
            )
        ]
        if series
        else []
    )


def _rank_chart(study: Study, models: list[ModelResult]) -> Chart:
    """Several indices are standardised, or a card's 100 points would flatten the others."""
    are_several = len(models) > 1
    grid = np.arange(1, 100) / 100
    series = []
    for model in models:
        score = model.in_sample.columns["score"]
        weight = study.survey.weight[~np.isnan(score)]
        score = score[~np.isnan(score)]
        centre, scale = 0.0, 1.0
        if are_several:
            centre = float(np.average(score, weights=weight))
            scale = float(np.sqrt(np.average((score - centre) ** 2, weights=weight))) or 1.0
        percentiles = ((weighted.quantile(score, weight, grid) - centre) / scale).tolist()
        series.append(Series(model.name, list(100 * grid), percentiles))
        if model.tool.decision.cut is not None:
            share = 100 * np.average(score < model.tool.decision.cut, weights=weight)
            cut = (model.tool.decision.cut - centre) / scale
            series.append(Series("", [0.0, share, share], [cut, cut, percentiles[0]], "guide"))
    note = phrase(
        "Flat stretches are heaps of tied scores. A dotted line marks a cut-off, where there is "
        "one."
    )
    return Chart(
        phrase("The index against rank"),
        phrase("Rank (% of {unit})", unit=counting_unit(study)),
        phrase("Index (standard deviations from its mean)") if are_several else phrase("Index"),
        series,
        note,
    )


def _quintile_sizes(study: Study) -> Table:
    rows: list[list[Cell]] = []
    for name, totals in study.quintiles.items():
        weights = totals[""].weights[0]
        rows.append([name, *map(Figure, 100 * weights / weights.sum())])
    note = phrase(
        "Households with the same score stay together, so a quintile may not hold exactly 20%."
    )
    return Table(
        phrase("Real sizes of the quintiles (% of {unit})", unit=counting_unit(study)),
        [phrase("Index"), *QUINTILES],
        rows,
        joined([note, weighting(study)]),
    )


def _shaded(share: float, darkest: float) -> Figure:
    """A share as a percent in a heat map, whose shade is full at the share `darkest`."""
    return Figure(100 * share, shade=min(share / darkest, 1))


def quintile_agreement(study: Study, first: Grouping, second: Grouping) -> Floats:
    """Two indices' 5 by 5 table of weighted shares, among the households that both score."""
    both = (first.member >= 0) & (second.member >= 0)
    return cross_table(first.member[both], second.member[both], study.survey.weight[both], 5)


def _agreement(study: Study, groupings: list[Grouping]) -> list[Exhibit]:
    if len(groupings) < 2:
        return []
    rows: list[list[Cell]] = []
    heat_maps = []
    for first, second in combinations(groupings, 2):
        table = quintile_agreement(study, first, second)
        same_quintile = Figure(100 * float(agreement(table)))
        rows.append([first.name, second.name, same_quintile, spearman(table), float(kappa(table))])
        title = phrase(
            "{first} (rows) against {second} (% of all)", first=first.name, second=second.name
        )
        heat_maps.append(quintile_cross_table(title, table, weighting(study)))
    header = [
        phrase("Index"),
        phrase("Against"),
        phrase("Same quintile (%)"),
        phrase("Spearman"),
        phrase("Kappa on five quintiles"),
    ]
    note = phrase("Both on the quintiles. Kappa is agreement beyond chance, from 0 to 1.")
    summary = Table(
        phrase("How far the indices agree"), header, rows, joined([note, weighting(study)])
    )
    return [summary, Part(phrase("Quintile cross-tabulations"), heat_maps, folded=True)]


def quintile_cross_table(title: str, table: Floats, note: str = "") -> Table:
    """A 5 by 5 table of shares, as a heat map of percents."""
    rows: list[list[Cell]] = []
    for label, shares in zip(QUINTILES, table, strict=True):
        rows.append([label, *(_shaded(share, darkest=0.2) for share in shares)])
    return Table(title, ["", *QUINTILES], rows, note)


def _quintile_tables(study: Study, model: ModelResult, grouping: Grouping) -> list[Table]:
    profile = profile_of(study.survey, model.tool.scored, grouping)
    rows = list(chain.from_iterable(profile.values()))
    note = joined([weighting(study), SMALL_CELLS, FEW_HOLDERS])
    tables = [Table(phrase("Ownership by quintile"), [phrase("Item"), *QUINTILES], rows, note)]
    for name in study.plan.groups:
        tables.append(_quintiles_by_group(study, name, study.quintiles[model.name][name]))
    return tables


def _quintiles_by_group(study: Study, name: str, totals: QuintileTotals) -> Table:
    shares = totals.weights / totals.weights.sum(axis=1, keepdims=True).clip(min=1e-300)
    rows: list[list[Cell]] = []
    for label, households, group_shares in zip(
        totals.labels, totals.households.tolist(), shares, strict=True
    ):
        figures = [_shaded(share, darkest=0.6) for share in group_shares]
        cells = [protect_small_cell(figure, households) for figure in figures]
        rows.append([label, households, *cells])
    title = phrase("Quintiles by {group} (% of the group)", group=name)
    return Table(title, [name, phrase("Households"), *QUINTILES], rows, weighting(study))
