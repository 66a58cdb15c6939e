"""How well the tools measure poverty in a group, rather than in a household."""

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Series, Table
from povspec.phrases import joined, phrase
from povspec.report.sections.breakdown import (
    ONE_CLUSTER,
    SMALL_CELLS,
    Grouping,
    protected_cells,
    report_groups,
    rows_from_columns,
)
from povspec.report.sections.comparison import poor_and_weight
from povspec.report.sections.glossary import (
    sample_label,
    target_suffix,
)
from povspec.study.results import ModelResult, Study
from povspec.survey.intervals import Limits, share_limits
from povspec.survey.shortfalls import expected_shortfalls
from povspec.validation.bootstrap import PERCENT, Interval

_SAMPLE_SIZES = (5, 10, 20, 40, 60, 80, 100, 150, 200, 250, 300, 400, 500, 750, 1000, 1500)
_DRAWS = 500


def rates(study: Study) -> list[Exhibit]:
    """Predicted against true poverty rates, overall and by group, and the sample size needed."""
    exhibits: list[Exhibit] = []
    for target, models in study.by_target.items():
        suffix = joined([", ", sample_label(models[0]), target_suffix(study, target)], "")
        exhibits += [_headcounts(study, models, suffix), *_gap_and_severity(study, models, suffix)]
        exhibits += [*_by_group(study, models, suffix), *_sample_sizes(study, models, suffix)]
    note = phrase(
        "povspec estimate gives a group's poverty rate as the mean of its households' "
        "probabilities. That assumes the group is like the surveyed population, given its "
        "answers. Its intervals allow for how far the survey's places and clusters were from that."
    )
    return [Note(note), *exhibits] if exhibits else []


def _probabilities(model: ModelResult) -> Floats:
    return model.evaluation.full_probability[model.evaluation.rows]


def _mean_percent(study: Study, model: ModelResult, values: Floats) -> Interval:
    rows = model.evaluation.rows
    replicates = study.replicates.take(rows)
    weight = study.survey.weight[rows]
    return Interval(100 * replicates.mean(values, weight), replicates.sample(weight), PERCENT)


def _headcounts(study: Study, models: list[ModelResult], suffix: str) -> Table:
    def cells(interval: Interval) -> list[Cell]:
        return [interval.figure(), Figure(interval.se, 2)]

    poor, _ = poor_and_weight(study, models[0])
    measured = _mean_percent(study, models[0], poor)
    true = cells(study.with_line_error(measured, models[0].target))
    rows: list[list[Cell]] = [[phrase("measured"), *true, *true]]
    for model in models:
        mean = _mean_percent(study, model, _probabilities(model))
        rows.append([model.name, *cells(model.accuracy.headcount), *cells(mean)])
    header = [
        phrase("Model"),
        phrase("Share selected (%)"),
        phrase("Standard error"),
        phrase("Mean probability (%)"),
        phrase("Standard error"),
    ]
    note = joined([phrase("With bootstrap errors."), ONE_CLUSTER])
    return Table(phrase("Predicted and true headcount") + suffix, header, rows, note, strong=[0])


def _gap_and_severity(study: Study, models: list[ModelResult], suffix: str) -> list[Table]:
    survey = study.survey
    rows: list[list[Cell]] = []
    for model in models:
        decision = model.tool.decision
        if model.fit.has_normal_errors and decision.curve:
            sigma = -np.broadcast_to(decision.spread_for(survey.answers), len(survey))
            sigma = sigma[model.evaluation.rows] / decision.curve.slope
            shortfalls = expected_shortfalls(_probabilities(model), sigma)
            means = [_mean_percent(study, model, values) for values in shortfalls]
            rows.append([model.name, *(mean.figure(2) for mean in means)])
    if not rows or survey.welfare is None:
        return []
    gap = (1 - survey.welfare / survey.lines[models[0].target]).clip(0, 1)[
        models[0].evaluation.rows
    ]
    measured = [
        study.with_line_error(_mean_percent(study, models[0], gap**power), models[0].target, power)
        for power in (1, 2)
    ]
    rows.insert(0, [phrase("measured"), *(interval.figure(2) for interval in measured)])
    note = phrase(
        "The gap is the mean shortfall as a percent of the line; severity squares it. Errors are "
        "taken as normal."
    )
    return [
        Table(
            phrase("Poverty gap and severity") + suffix,
            [phrase("Model"), phrase("Gap"), phrase("Severity")],
            rows,
            note,
            strong=[0],
        )
    ]


def _by_group(study: Study, models: list[ModelResult], suffix: str) -> list[Table]:
    poor = study.survey.poor[models[0].target]
    rows = models[0].evaluation.rows
    header = [phrase("True rate (%)"), *(model.name for model in models)]
    reading = phrase(
        "Estimated less true, in points, with 95% intervals. Where one excludes zero, that group "
        "is not like the rest, and its estimate is biased; chance alone does this to one group in "
        "twenty."
    )
    note = joined([reading, ONE_CLUSTER, SMALL_CELLS])
    tables = []
    for grouping in report_groups(study):
        errors = [_rate_errors(study, model, grouping) for model in models]
        cells = rows_from_columns(grouping.labels, grouping.shares(study, poor, rows), *errors)
        title = phrase("Error of the estimated rate, by {group}", group=grouping.name) + suffix
        tables.append(Table(title, [grouping.name, *header], cells, note))
    return tables


def _rate_errors(study: Study, model: ModelResult, grouping: Grouping) -> list[Cell]:
    """Each group's mean probability less its true rate, in points.

    The chance in this error is chance in who is poor, which shrinks as the true rate nears 0 or
    100. So the error's standard error makes a score interval around the true rate. A symmetric
    one would call a group biased whenever it happened to have next to no poor.
    """
    survey = study.survey
    rows = model.evaluation.rows
    poor = survey.poor[model.target]
    error = grouping.estimates(survey, model.evaluation.full_probability - poor, rows)
    true_rate = grouping.means(np.where(rows, poor, np.nan), survey.weight)
    true = share_limits(true_rate, error.se, error.sample)
    estimated = true_rate + error.mean
    limits = Limits(error.mean, estimated - true.high, estimated - true.low)
    return protected_cells(study, limits * 100, error.sample.households)


def _sample_sizes(study: Study, models: list[ModelResult], suffix: str) -> list[Exhibit]:
    """The relative standard error of the estimated rate, by simulated samples of each size."""
    # A saved tool may leave a few households unscored.
    common = np.all([model.evaluation.rows for model in models], axis=0)
    weight = study.survey.weight[common]
    true_rate = np.average(study.survey.poor[models[0].target][common], weights=weight)
    # Households are drawn in proportion to weight. A smaller sample is the start of the largest.
    rng = np.random.default_rng([study.plan.document.spec.validation.seed, 3])
    cumulative_weight = np.cumsum(weight)
    uniform = rng.random((_DRAWS, _SAMPLE_SIZES[-1]))
    drawn = _households_at(cumulative_weight, uniform)
    sizes = np.array(_SAMPLE_SIZES)
    errors = {}
    for model in models:
        probabilities = model.evaluation.full_probability[common].take(drawn)
        means = np.add.reduceat(probabilities, [0, *sizes[:-1]], axis=1).cumsum(axis=1) / sizes
        errors[model.name] = 100 * means.std(axis=0, ddof=1) / true_rate
    rows: list[list[Cell]] = []
    for position, size in enumerate(_SAMPLE_SIZES):
        rows.append([size, *(Figure(by_size[position]) for by_size in errors.values())])
    title = phrase("Sample size and precision") + suffix
    note = phrase(
        "The standard error of the mean probability over {draws} simple random samples, as a "
        "percent of the true rate. A clustered sample needs more households, and model error "
        "comes on top.",
        draws=_DRAWS,
    )
    series = [Series(name, _SAMPLE_SIZES, by_size.tolist()) for name, by_size in errors.items()]
    return [
        Chart(
            title,
            phrase("Households"),
            phrase("Standard error (% of true rate)"),
            series,
            log_x=True,
        ),
        Table(title, [phrase("Households"), *errors], rows, note),
    ]


def _households_at(cumulative_weight: Floats, shares: Floats) -> Ints:
    """The household at each share of the total weight. Sorted shares are found sooner."""
    order = np.argsort(shares, axis=None)
    households = np.empty(shares.size, np.intp)
    households[order] = cumulative_weight.searchsorted(cumulative_weight[-1] * shares.take(order))
    return households.reshape(shares.shape)
