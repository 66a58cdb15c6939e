"""What can be said of all a table's households before any fit: how many, and how many are poor."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import sqrt

import numpy as np

from povspec.arrays import Floats
from povspec.files.ledger import Ledger, entry
from povspec.messages import Message
from povspec.survey import everyone
from povspec.survey.design import Estimate
from povspec.survey.line_error import headcount
from povspec.survey.survey import Survey


@dataclass(frozen=True)
class Overview:
    """Counts and poverty rates over every household, on a census too."""

    households: int
    rates: Mapping[str, Estimate]  # the percent poor, by target
    ledger: Mapping[Message, int]  # what happened to the rows: read, left out and why, or changed


def overview_of(survey: Survey, reading: Callable[[], Ledger]) -> Overview:
    """Count a survey's households and its poor.

    `reading` gives the ledger of its files, which is whole once every household has been read.
    """
    survey = survey.asking([])
    left_out = +everyone.total(survey, _left_out)
    ledger = {entry("households"): survey.households, **reading(), **left_out}
    return Overview(survey.households, {name: _rate(survey, name) for name in survey.poor}, ledger)


def _rate(survey: Survey, target: str) -> Estimate:
    errors = survey.line_errors.get(target, ())
    rate = headcount(survey.poor[target], survey.weight, survey.design, errors)
    if survey.census is None:
        return rate
    exact = 100 * everyone.mean(survey, lambda part: part.poor[target])
    if survey.census.variance_factor < 1 or errors:
        return Estimate(exact, rate.se * sqrt(survey.census.variance_factor))
    return Estimate(exact, _error_among_everyone(survey, target, exact))


def _error_among_everyone(census: Survey, target: str, rate: float) -> float:
    """A sample from every cluster has noise within clusters that the census has not."""

    def weight_of_known(part: Survey) -> float:
        return float(part.weight @ ~np.isnan(part.poor[target]))

    def influence(part: Survey) -> Floats:
        return part.weight * np.nan_to_num(100 * part.poor[target] - rate) / weight

    weight = everyone.total(census, weight_of_known)
    if not weight or census.design.sizes.sum() < 2:
        return np.nan
    return sqrt(max(everyone.covariance(census, influence)[0, 0], 0))


def _left_out(survey: Survey) -> Ledger:
    flags = {entry("zero_weight"): survey.weight == 0}
    no_welfare = np.zeros(len(survey), bool)
    if survey.welfare is not None:
        no_welfare = np.isnan(survey.welfare)
        flags[entry("no_welfare")] = no_welfare
        flags[entry("floored")] = survey.welfare <= 0
    for name, poor in survey.poor.items():
        missing = np.isnan(poor) & ~no_welfare if name in survey.lines else np.isnan(poor)
        flags[entry("no_target", target=name)] = missing
    return Counter({reason: int(np.count_nonzero(rows)) for reason, rows in flags.items()})
