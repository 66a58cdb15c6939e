"""The models side by side: all ten figures, ROC curves, paired differences and calibration."""

from itertools import combinations

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Chart, Exhibit, Series, Table
from povspec.plugin.ranking import Ranking
from povspec.report.sections.breakdown import ONE_CLUSTER
from povspec.report.sections.glossary import TITLES, against, basis, explained, figure
from povspec.study.results import ModelResult, Study
from povspec.survey import weighted

_RANKING = ("reach", "auc", "bpac", "total_accuracy", "pie")
_ERRORS = ("poverty_accuracy", "nonpoverty_accuracy", "undercoverage", "leakage", "inclusion_error")
_ALL_PAIRS = 6


def comparison(study: Study) -> list[Exhibit]:
    """All ten figures in sample and held out, ROC curves, paired differences and calibration."""
    shown: list[Exhibit] = []
    for target, models in study.by_target.items():
        every = [model for model in study.models.values() if model.target == target]
        end = against(study, target)
        shown += [
            _figures(f"Overall accuracy{end}", every, _RANKING),
            _figures(f"Who is found and who is let in{end}", every, _ERRORS),
            _roc(study, models, end),
            *([_differences(models, end)] if len(models) > 1 else []),
            _calibration(study, models, end),
        ]
    return shown


def _figures(title: str, models: list[ModelResult], names: tuple[str, ...]) -> Table:
    rows: list[list[Cell]] = []
    for model in models:
        for sample, judged in (("held out", model.held_out), ("in sample", model.in_sample)):
            if judged:
                rows.append(
                    [model.name, sample, *(figure(judged.accuracy, name) for name in names)]
                )
    header = ["Model", "Sample", *(TITLES[name] for name in names)]
    return Table(title, header, rows, f"{explained(*names)} {ONE_CLUSTER}")


def predictions(study: Study, model: ModelResult, column: str) -> tuple[Floats, Floats, Floats]:
    """That column, who is poor, and the weights: held out where there is that."""
    rows, survey = model.evaluation.rows, study.survey
    return (
        model.evaluation.columns[column][rows],
        survey.poor[model.target][rows],
        survey.weight[rows],
    )


def _roc(study: Study, models: list[ModelResult], end: str) -> Chart:
    grid, series = np.linspace(0, 1, 101), []
    for model in models:
        score, poor, w = predictions(study, model, "score")
        fold = study.folds_of(model)[model.evaluation.rows]
        curves, sizes = [], []
        for rows in (fold == k for k in np.unique(fold)):
            if np.ptp(poor[rows]):
                r = Ranking.of(score[rows], w[rows], poor[rows])
                curves.append(
                    np.interp(grid, (r.selected - r.found) / (1 - r.rate), r.found / r.rate)
                )
                sizes.append(w[rows].sum())
        if curves:
            found = 100 * np.average(curves, axis=0, weights=sizes)
            series.append(Series(model.name, [0.0, *(100 * grid)], [0.0, *found]))
    return Chart(
        f"ROC curves, {basis(models[0])}{end}",
        "Non-poor selected (% of non-poor)",
        "Poor selected (% of poor)",
        [*series, Series("chance", [0.0, 100], [0, 100], "guide")],
        "Each point is one cut-off. The nearer to the top left corner, the better the ranking.",
    )


def _differences(models: list[ModelResult], end: str) -> Table:
    ranked = sorted(models, key=lambda model: -round(model.accuracy["reach"].estimate, 8))
    pairs = [
        pair
        for pair in combinations(ranked, 2)
        if len(ranked) <= _ALL_PAIRS or pair[0] is ranked[0]
    ]
    names = ("reach", "auc", "bpac")
    rows: list[list[Cell]] = [
        [
            a.name,
            b.name,
            *((a.accuracy[n] - b.accuracy[n]).figure(3 if n == "auc" else 1) for n in names),
        ]
        for a, b in pairs
    ]
    note = (
        "The first model less the second, on the same households and replicates. A 95% interval "
        f"that holds zero shows no clear difference. {ONE_CLUSTER}"
    )
    header = ["Model", "Less", *(TITLES[name] for name in names)]
    return Table(f"Paired differences, {basis(models[0])}{end}", header, rows, note)


def _calibration(study: Study, models: list[ModelResult], end: str) -> Chart:
    series = []
    for model in models:
        p, poor, w = predictions(study, model, "probability")
        tenth = weighted.quantile_groups(p.round(10), w, 10).astype(int)  # rounding parts no ties
        total = np.bincount(tenth, w)
        said, true = (
            100 * np.bincount(tenth, w * v)[total > 0] / total[total > 0] for v in (p, poor)
        )
        series.append(Series(model.name, said.tolist(), true.tolist(), "both"))
    return Chart(
        f"Calibration, {basis(models[0])}{end}",
        "Predicted probability of being poor (%)",
        "Really poor (%)",
        [*series, Series("", [0.0, 100], [0, 100], "guide")],
        "By tenth of predicted probability. On the dotted line, the probabilities mean what they "
        "say.",
    )
