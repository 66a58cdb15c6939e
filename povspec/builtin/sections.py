"""Registers the built-in sections of the report."""

import povspec.plugin as pp
from povspec.phrases import phrase
from povspec.report.sections import (
    answer,
    areas,
    budget,
    classes,
    coefficients,
    comparison,
    cutoffs,
    data,
    explorer,
    indicators,
    indices,
    interviews,
    missed,
    models,
    official,
    outcomes,
    programmes,
    rates,
    short_indices,
    waves,
)


@pp.hookimpl
def povspec_sections() -> list[pp.Section]:
    """The sections of the report. They appear in order of `place`, among any from plugins."""
    return [
        pp.Section("answer", answer.answer, phrase("The answer"), place=0),
        pp.Section("explorer", explorer.explorer, phrase("Try a quota"), place=3),
        pp.Section("programmes", programmes.programmes, phrase("Programmes"), place=5),
        pp.Section("budget", budget.budget, phrase("What a budget buys"), place=7),
        pp.Section("comparison", comparison.comparison, phrase("Models compared"), place=10),
        pp.Section("missed", missed.missed, phrase("Who is missed"), place=20),
        pp.Section("interviews", interviews.interviews, phrase("Interviews that stop"), place=22),
        pp.Section("indices", indices.indices, phrase("Wealth indices"), place=30),
        pp.Section("short", short_indices.short_indices, phrase("Short indices"), place=30),
        pp.Section("official", official.official, phrase("Against the official index"), place=31),
        pp.Section("outcomes", outcomes.outcomes, phrase("Outcomes by wealth"), place=32),
        pp.Section("classes", classes.classes, phrase("Classes"), place=35),
        pp.Section("waves", waves.waves, phrase("Other surveys"), place=40),
        pp.Section("models", models.models, phrase("Each model"), place=50),
        pp.Section("coefficients", coefficients.coefficients, phrase("Coefficients"), place=55),
        pp.Section("indicators", indicators.indicators, phrase("The indicators"), place=60),
        pp.Section("cutoffs", cutoffs.cutoffs, phrase("Lines and cut-offs"), place=65),
        pp.Section("rates", rates.rates, phrase("Measuring poverty rates"), place=70),
        pp.Section("areas", areas.areas, phrase("Rates for places"), place=72),
        pp.Section("data", data.data, phrase("The data"), place=90),
        pp.Section("provenance", data.provenance, phrase("Provenance"), place=99),
    ]
