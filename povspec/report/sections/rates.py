"""How well the tools measure poverty in a group, rather than in a household."""

import numpy as np
from scipy.special import ndtr, ndtri

from povspec.arrays import Floats
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Series, Table
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    SMALL_CELLS,
    Grouping,
    by_rows,
    guarded_figures,
    report_groups,
)
from povspec.report.sections.comparison import predictions
from povspec.report.sections.glossary import against, basis
from povspec.study.results import ModelResult, Study
from povspec.survey.intervals import Limits, share_limits
from povspec.validation.bootstrap import PERCENT, Interval

SIZES = (5, 10, 20, 40, 60, 80, 100, 150, 200, 250, 300, 400, 500, 750, 1000, 1500)
DRAWS = 500


def rates(study: Study) -> list[Exhibit]:
    """Predicted against true poverty rates, overall and by group, and the sample size needed."""
    shown: list[Exhibit] = []
    for target, models in study.by_target.items():
        end = f", {basis(models[0])}{against(study, target)}"
        shown += [_headcounts(study, models, end), *_depth(study, models, end)]
        shown += [*_by_group(study, models, end), *_sample_sizes(study, models, end)]
    note = Note(
        "povspec estimate gives a group's poverty rate as the mean of its households' "
        "probabilities. That assumes the group is like the surveyed population, given its "
        "answers."
    )
    return [note, *shown] if shown else []


def _mean(study: Study, model: ModelResult, values: Floats) -> Interval:
    rows = model.evaluation.rows
    boot, weight = study.replicates.take(rows), study.survey.weight[rows]
    return Interval(100 * boot.mean(values, weight), boot.sample(weight), PERCENT)


def _headcounts(study: Study, models: list[ModelResult], end: str) -> Table:
    def cells(interval: Interval) -> list[Cell]:
        return [interval.figure(), Figure(interval.se, 2)]

    measured = _mean(study, models[0], predictions(study, models[0], "poor")[1])
    true = cells(study.with_line_error(measured, models[0].target))
    rows: list[list[Cell]] = [["measured", *true, *true]]
    for model in models:
        mean = _mean(study, model, predictions(study, model, "probability")[0])
        rows.append([model.name, *cells(model.accuracy.headcount), *cells(mean)])
    header = [
        "Model",
        "Share selected (%)",
        "Standard error",
        "Mean probability (%)",
        "Standard error",
    ]
    note = f"With bootstrap errors. {ONE_CLUSTER}"
    return Table(f"Predicted and true headcount{end}", header, rows, note, [0])


def expected_shortfalls(probability: Floats, sigma: float) -> tuple[Floats, Floats]:
    """The mean gap and squared gap of a log-normal welfare that is under the line so often."""
    z = ndtri(probability.clip(1e-15, 1 - 1e-15))
    first, second = (np.exp(k * sigma * (k * sigma / 2 - z)) * ndtr(z - k * sigma) for k in (1, 2))
    return probability - first, probability - 2 * first + second


def _depth(study: Study, models: list[ModelResult], end: str) -> list[Table]:
    survey, rows = study.survey, list[list[Cell]]()
    for model in models:
        curve = model.tool.decision.curve
        if model.fit.has_normal_errors and curve:
            both = expected_shortfalls(
                predictions(study, model, "probability")[0], -1 / curve.slope
            )
            rows.append([model.name, *(_mean(study, model, own).figure(2) for own in both)])
    if not rows or survey.welfare is None:
        return []
    gap = (1 - survey.welfare / survey.lines[models[0].target]).clip(0, 1)[
        models[0].evaluation.rows
    ]
    measured = [
        study.with_line_error(_mean(study, models[0], gap**power), models[0].target, power)
        for power in (1, 2)
    ]
    rows.insert(0, ["measured", *(interval.figure(2) for interval in measured)])
    note = (
        "The gap is the mean shortfall as a percent of the line; severity squares it. Errors are "
        "taken as normal."
    )
    return [Table(f"Poverty gap and severity{end}", ["Model", "Gap", "Severity"], rows, note, [0])]


def _by_group(study: Study, models: list[ModelResult], end: str) -> list[Table]:
    poor, rows = study.survey.poor[models[0].target], models[0].evaluation.rows
    header = ["True rate (%)", *(model.name for model in models)]
    note = (
        "Estimated less true, in points, with 95% intervals. Where one excludes zero, that group "
        "is not like the rest, and its estimate is biased; chance alone does this to one group in "
        f"twenty. {ONE_CLUSTER} {SMALL_CELLS}"
    )
    tables = []
    for by in report_groups(study):
        errors = [_errors(study, model, by) for model in models]
        cells = by_rows(by.labels, by.shares(study, poor, rows), *errors)
        title = f"Error of the estimated rate, by {by.name}{end}"
        tables.append(Table(title, [by.name, *header], cells, note))
    return tables


def _errors(study: Study, model: ModelResult, by: Grouping) -> list[Cell]:
    """Each group's mean probability less its true rate, in points.

    The chance in this error is chance in who is poor, which shrinks as the true rate nears 0 or
    100. So the error's standard error makes a score interval around the true rate. A symmetric
    one would call a group biased whenever it happened to have next to no poor.
    """
    survey, rows = study.survey, model.evaluation.rows
    poor = survey.poor[model.target]
    error = by.estimates(survey, model.evaluation.columns["probability"] - poor, rows)
    true_rate = by.means(np.where(rows, poor, np.nan), survey.weight)
    true = share_limits(true_rate, error.se, error.sample)
    estimated = true_rate + error.mean
    limits = Limits(error.mean, estimated - true.high, estimated - true.low)
    return guarded_figures(study, limits * 100, error.sample.households)


def _sample_sizes(study: Study, models: list[ModelResult], end: str) -> list[Exhibit]:
    _, poor, w = predictions(study, models[0], "poor")
    rng = np.random.default_rng([study.plan.document.spec.validation.seed, 3])
    reached, sizes = np.cumsum(w), np.array(SIZES)
    drawn = np.searchsorted(reached, reached[-1] * rng.random((DRAWS, SIZES[-1])))
    errors = {}
    for model in models:
        means = (
            predictions(study, model, "probability")[0][drawn].cumsum(axis=1)[:, sizes - 1] / sizes
        )
        errors[model.name] = 100 * means.std(axis=0, ddof=1) / np.average(poor, weights=w)
    rows: list[list[Cell]] = [
        [n, *(Figure(own[i]) for own in errors.values())] for i, n in enumerate(SIZES)
    ]
    title, measure = f"Sample size and precision{end}", "Standard error (% of true rate)"
    note = (
        f"The standard error of the mean probability over {DRAWS} simple random samples, as a "
        "percent of the true rate. A clustered sample needs more households, and model error "
        "comes on top."
    )
    series = [Series(name, SIZES, own.tolist()) for name, own in errors.items()]
    return [
        Chart(title, "Households", measure, series, log_x=True),
        Table(title, ["Households", *errors], rows, note),
    ]
