"""Wealth indices side by side: weights, quintiles, and how far they agree."""

from itertools import chain, combinations

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Part, Series, Table, readable
from povspec.plugin.findings import Component
from povspec.report.sections.breakdown import FEW_HOLDERS, SMALL_CELLS, Grouping, by_rows, guarded
from povspec.report.sections.glossary import unit
from povspec.report.sections.profile import profile_of
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted
from povspec.survey.matching import cross_table, kappa, spearman

_QUINTILES = ["1 (poorest)", "2", "3", "4", "5"]
_MOST_ITEMS = 45


def indices(study: Study) -> list[Exhibit]:
    """Weights beside ownership, quintiles, and the agreement between every two indices."""
    models = [model for model in study.models.values() if model.tool.decision.quintiles]
    if not models:
        return []
    fifths = {
        m.name: Grouping(m.name, _QUINTILES, m.in_sample.columns["quintile"] - 1) for m in models
    }
    parts = [
        Part(f"Quintiles of {m.name}", _quintiles(study, m, fifths[m.name]), True) for m in models
    ]
    return [
        *_weights(study, models),
        *_scree(models),
        _ranks(study, models),
        _sizes(study),
        *_agreement(study, fifths),
        *parts,
    ]


def _indices_of(models: list[ModelResult]) -> dict[str, Component]:
    components: dict[str, Component] = {}
    for model in models:
        components |= model.fit.components_that_score(model.name)
    return components


def _weights(study: Study, models: list[ModelResult]) -> list[Chart]:
    weights = {name: index.weights for name, index in _indices_of(models).items()}
    means: dict[str, float] = {}  # among all households, whatever the groups
    for model in reversed(models):
        if model.fit.component:
            means |= model.fit.component.means
    size = {
        item: np.mean([own[item] for own in weights.values() if item in own]).round(10)
        for item in means
        if any(own.get(item) for own in weights.values())
    }
    # By the largest weight, since those of two groups may have opposite signs and cancel.
    largest = {item: max(abs(index.get(item, 0)) for index in weights.values()) for item in size}
    shown = sorted(size, key=lambda item: -round(largest[item], 10))[:_MOST_ITEMS]
    items = sorted(shown, key=lambda item: -size[item])
    graded = {name for name, q in study.survey.questions.items() if q.kind in ("number", "ordinal")}
    labels = [
        f"{i} (mean {readable(means[i], 3)})" if i in graded else f"{i} ({means[i]:.0%})"
        for i in items
    ]
    series = [
        Series(name, [own.get(item, np.nan) for item in items], range(len(items)), "points")
        for name, own in weights.items()
    ]
    series.append(Series("", [0.0, 0.0], [-1, len(items)], "guide"))
    cut = f" The {_MOST_ITEMS} largest of {len(size)} are shown." * (len(size) > _MOST_ITEMS)
    note = f"In brackets, the share that has each item. Each index's weights have unit length.{cut}"
    if any(model.recipe.by for model in models):
        note += " Under by, each group is scored with its own weights."
    return [Chart("Weights beside ownership", "Weight", "", series, note, labels)] if items else []


def _scree(models: list[ModelResult]) -> list[Chart]:
    series = []
    for name, index in _indices_of(models).items():
        shares = [100 * value / len(index.eigenvalues) for value in index.eigenvalues[:12]]
        if shares:
            series.append(Series(name, range(1, len(shares) + 1), shares, "both"))
    note = (
        "Of each index's correlation matrix. One tall component suggests that wealth is one thing."
    )
    return [Chart("Scree", "Component", "Variance explained (%)", series, note)] if series else []


def _ranks(study: Study, models: list[ModelResult]) -> Chart:
    grid, series = np.arange(1, 100) / 100, []
    for model in models:
        score, weight = model.in_sample.columns["score"], study.survey.weight
        series.append(
            Series(model.name, list(100 * grid), weighted.quantile(score, weight, grid).tolist())
        )
        if (cut := model.tool.decision.cut) is not None:
            share = 100 * np.average(score < cut, weights=weight)
            series.append(Series("", [0.0, share, share], [cut, cut, series[-1].y[0]], "guide"))
    note = (
        "Flat stretches are heaps of tied scores. A dotted line marks a cut-off, where there is "
        "one."
    )
    return Chart("The index against rank", f"Rank (% of {unit(study)})", "Index", series, note)


def _sizes(study: Study) -> Table:
    weights = {name: totals[""].weights[0] for name, totals in study.quintiles.items()}
    rows: list[list[Cell]] = [
        [name, *map(Figure, 100 * w / w.sum())] for name, w in weights.items()
    ]
    note = "Households with the same score stay together, so a quintile may not hold exactly 20%."
    return Table(
        f"Real sizes of the quintiles (% of {unit(study)})", ["Index", *_QUINTILES], rows, note
    )


def _heat(shares: Floats, top: float) -> list[Cell]:
    return [Figure(100 * share, shade=min(share / top, 1)) for share in shares]


def _agreement(study: Study, fifths: dict[str, Grouping]) -> list[Exhibit]:
    rows: list[list[Cell]] = []
    maps: list[Exhibit] = []
    for one, other in combinations(fifths.values(), 2):
        table = cross_table(one.member, other.member, study.survey.weight, 5)
        rows.append(
            [one.name, other.name, Figure(100 * np.trace(table)), spearman(table), kappa(table)]
        )
        cells = [[label, *_heat(own, 0.2)] for label, own in zip(_QUINTILES, table, strict=True)]
        maps.append(
            Table(f"{one.name} (rows) against {other.name} (% of all)", ["", *_QUINTILES], cells)
        )
    header = ["Index", "Against", "Same quintile (%)", "Spearman", "Kappa"]
    note = "Both on the quintiles. Kappa is agreement beyond chance, from 0 to 1."
    summary = Table("How far the indices agree", header, rows, note)
    return [summary, Part("Quintile cross-tabulations", maps, folded=True)] if rows else []


def _quintiles(study: Study, model: ModelResult, fifth: Grouping) -> list[Exhibit]:
    rows = [*chain(*profile_of(study.survey, model.tool.scored, fifth).values())]
    note = f"{SMALL_CELLS} {FEW_HOLDERS}"
    shown: list[Exhibit] = [Table("Ownership by quintile", ["Item", *_QUINTILES], rows, note)]
    for name in study.plan.groups:
        by = study.quintiles[model.name][name]
        counts = by.households.tolist()
        shares = by.weights / by.weights.sum(axis=1, keepdims=True).clip(min=1e-300)
        cells = [
            [
                guarded(Figure(100 * s, shade=min(s / 0.6, 1)), n)
                for s, n in zip(own, counts, strict=True)
            ]
            for own in shares.T
        ]
        title = f"Quintiles by {name} (% of the group)"
        shown.append(
            Table(title, [name, "Households", *_QUINTILES], by_rows(by.labels, counts, *cells))
        )
    return shown
