"""Registers the built-in sections of the report."""

import povspec.plugin as pp
from povspec.report.sections import (
    answer,
    budget,
    classes,
    coefficients,
    comparison,
    cutoffs,
    data,
    indicators,
    indices,
    missed,
    models,
    rates,
    waves,
)


@pp.hookimpl
def povspec_sections() -> list[pp.Section]:
    listed = [
        (answer.answer, "The answer", 0),
        (comparison.comparison, "Models compared", 10),
        (missed.missed, "Who is missed", 20),
        (budget.budget, "What a budget buys", 25),
        (indices.indices, "Wealth indices", 30),
        (classes.classes, "Classes", 35),
        (waves.waves, "Other surveys", 40),
        (models.models, "Each model", 50),
        (coefficients.coefficients, "Coefficients", 55),
        (indicators.indicators, "The indicators", 60),
        (cutoffs.cutoffs, "Lines and cut-offs", 65),
        (rates.rates, "Measuring poverty rates", 70),
        (data.data, "The data", 90),
        (data.provenance, "Provenance", 99),
    ]
    return [pp.Section(build.__name__, build, title, place) for build, title, place in listed]
