"""Sums over every household. On a census these read all its parts, and not just the sample.

Each takes a function of a Survey, which need not know whether it has the whole or a part.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from povspec import limits
from povspec.arrays import Flags, Floats
from povspec.sorting import totals_by_value
from povspec.survey import variance
from povspec.survey.cluster_totals import totals_in_part, whole_clusters
from povspec.survey.design import Design
from povspec.survey.survey import Survey
from povspec.tables.database import BATCH_ROWS, spans
from povspec.tables.ordering import merged_totals
from povspec.workers import Workers

Sum = TypeVar("Sum")

SCORES_AT_ONCE = 5_000_000  # households times columns


def total(survey: Survey, work: Callable[[Survey], Sum]) -> Sum:
    """`work(survey)`, for a result that adds up over households with `+`."""
    return reduce(add, _each_part(survey, work))


def mean(survey: Survey, values: Callable[[Survey], Floats]) -> float:
    """The weighted mean of the values that are not missing; NaN if there are none."""

    def sums(part: Survey) -> Floats:
        column = values(part)
        given = ~np.isnan(column)
        return np.array([part.weight[given] @ column[given], part.weight[given].sum()])

    amount, weight = total(survey, sums)
    return float(amount / weight) if weight > 0 else np.nan


def distribution(
    survey: Survey, columns: Callable[[Survey], tuple[Floats, ...]], thinned: bool = True
) -> tuple[NDArray[Any], ...]:
    """`totals_by_value` of some values, their weights and any further amounts.

    A census's values are `thinned`, as `merged_totals` describes.
    """
    parts = _each_part(survey, lambda part: totals_by_value(*columns(part)))
    if survey.census is None:
        return next(parts)
    return merged_totals(survey.census.database, parts, thinned)


def covariance(survey: Survey, scores: Callable[[Survey], Floats], width: int = 1) -> Floats:
    """The design covariance of the totals of `scores`, which have a row for each household.

    `width` is about how many columns they have. Wider scores are made for fewer rows at a time.
    """
    census = survey.census
    if census is None:
        return survey.design.covariance(scores(survey))
    rows = min(SCORES_AT_ONCE // width, BATCH_ROWS)
    parts = _split(census.parts(survey.answers), rows)
    clusters = Workers().map(lambda part: totals_in_part(part, scores(part)), parts)
    if census.has_clusters:
        batches = whole_clusters(census.database, clusters, rows)
    else:
        batches = ((stratum, totals) for stratum, _, totals in clusters)
    return variance.covariance_of_totals(batches, census.stratum_sizes)


def where(
    survey: Survey, test: Callable[[Survey], Flags], questions: Collection[str] = ()
) -> Survey:
    """The households that pass, as a domain. A census's come into memory if few enough.

    `questions` are those whose answers the test reads.
    """
    census = survey.census
    passing = test(survey)
    if census is None:
        return survey if passing.all() else survey.domain(passing)
    households = total(survey.asking(questions), lambda part: int(np.count_nonzero(test(part))))
    if households == census.households:
        return survey

    def parts(wanted: Collection[str]) -> Iterator[Survey]:
        for part in census.parts({*wanted, *questions}):
            rows = test(part)
            if rows.any():
                yield part.domain(rows)

    narrowed = replace(census, parts=parts, households=households)
    domain = replace(survey.domain(passing), census=narrowed)
    if not households:
        return replace(domain, census=None)
    return domain if households > limits.SURVEY_ROWS else in_memory(domain)


def in_memory(survey: Survey) -> Survey:
    """Every household, with the columns that the survey has."""
    if survey.census is None:
        return survey
    parts = list(survey.census.parts(survey.answers))
    draws = np.concatenate([part.draws for part in parts])
    order = np.argsort(draws, kind="stable")

    def stacked(column: Callable[[Survey], Any]) -> Any:
        if column(survey) is None:
            return None
        return np.concatenate([column(part) for part in parts])[order]

    def stacked_each(columns: Callable[[Survey], Any]) -> dict[str, Any]:
        return {
            name: np.concatenate([columns(part)[name] for part in parts])[order]
            for name in columns(survey)
        }

    stratum = stacked(lambda part: part.design.stratum[part.design.cluster])
    # Clusters with none of these households still count. Strata with none are numbered last.
    sizes, occupied = survey.census.stratum_sizes, np.unique(stratum)
    census_sizes = np.append(sizes[occupied], np.delete(sizes, occupied))
    return Survey(
        questions=survey.questions,
        answers=stacked_each(lambda part: part.answers),
        weight=stacked(lambda part: part.weight),
        design=replace(Design.of(stratum, draws[order]), census_sizes=census_sizes),
        size=stacked(lambda part: part.size),
        counts_people=survey.counts_people,
        welfare=stacked(lambda part: part.welfare),
        lines=stacked_each(lambda part: part.lines),
        poor=stacked_each(lambda part: part.poor),
        numbers=stacked_each(lambda part: part.numbers),
        tests=stacked_each(lambda part: part.tests),
        geography=survey.geography,
    )


def _each_part(survey: Survey, work: Callable[[Survey], Sum]) -> Iterator[Sum]:
    if survey.census is None:
        return iter([work(survey)])
    return Workers().map(work, survey.census.parts(survey.answers))


def _split(parts: Iterator[Survey], rows: int) -> Iterator[Survey]:
    """The same households, in parts of at most so many rows."""
    for part in parts:
        if len(part) <= rows:
            yield part
        else:
            yield from map(part.domain, spans(len(part), rows))
