"""Guesses the measure of welfare, and puts it per person unless it is so already."""

from collections.abc import Collection

import numpy as np

from povspec.arrays import Floats
from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import distinct, numbers_of, without_codes
from povspec.authoring.drafting.design import Guess
from povspec.errors import some
from povspec.files.column import Column
from povspec.language.tree import quoted
from povspec.survey import weighted

_NEVER_WELFARE = (vocabulary.COMPONENT, vocabulary.LINE, vocabulary.DEFLATOR, vocabulary.WEIGHT)


def could_be_welfare(column: Column) -> bool:
    """Whether it is named as all of consumption or income, and is a mostly positive amount."""
    if not (vocabulary.CONSUMPTION.fits(column) or vocabulary.INCOME.fits(column)):
        return False
    if any(concept.fits(column) for concept in _NEVER_WELFARE):
        return False
    values = numbers_of(column)
    if values is None or np.mean(values > 0) < 0.8:
        return False
    return distinct(column) > min(50, len(column) / 10) and not _is_ranking(column, values)


def _is_ranking(column: Column, values: Floats) -> bool:
    return vocabulary.POVERTY.fits(column) and bool(np.nanmax(values) <= 100)


def unlogged(column: Column) -> tuple[str, Floats]:
    """The expression and the values of an amount, with any logarithm undone."""
    values = column.numbers()
    if vocabulary.LOGGED.fits(column) and np.nanmax(values) < 25:
        return f"exp({quoted(column.name)})", np.exp(values)
    return quoted(column.name), values


def guess_welfare(columns: Collection[Column], size: Guess | None) -> Guess | None:
    """The likeliest measure: one per person first, then consumption before income.

    An amount that is under half of the largest is taken to be a part of it.
    """
    candidates = [column for column in columns if could_be_welfare(column)]
    if not candidates:
        return None
    finalists = [c for c in candidates if vocabulary.PER_PERSON.fits(c)] or candidates
    means = {column: float(np.nanmean(unlogged(column)[1])) for column in candidates}
    largest = max(means[column] for column in finalists)
    large = [column for column in candidates if means[column] >= min(largest, largest / 2)]
    column = max(
        (column for column in finalists if column in large),
        key=lambda c: (vocabulary.CONSUMPTION.fits(c), vocabulary.TOTAL.fits(c), means[c]),
    )
    column = without_codes(column)
    expression, values = unlogged(column)
    counts = [each for each in columns if vocabulary.ADULT_EQUIVALENTS.names_column(each)]
    adults = next((each for each in counts if numbers_of(each) is not None), None)
    is_line_per_adult = any(
        vocabulary.LINE.fits(c) and vocabulary.PER_ADULT.fits(c) for c in columns
    )
    if vocabulary.PER_PERSON.fits(column):
        remark = "taken to be per person already, from its name"
    elif adults is not None and is_line_per_adult:
        remark = f"{column.name} is taken to be the household's, and the line an adult equivalent's"
        expression = f"{expression} / {quoted(adults.name)}"
        values = values / np.where(adults.numbers() > 0, adults.numbers(), np.nan)
    elif size is None or size.values is None:
        remark = "it must be per person, and there is no size to divide it by"
    elif _falls_with_size(values, size.values):
        remark = "taken to be per person already, as it is lower in larger households"
    else:
        remark = f"{column.name} is taken to be the whole household's"
        if adults is not None:
            remark += f". If the line is for an adult equivalent, divide by {adults.name} instead"
        expression = f"{expression} / {quoted(size.column.name)}"
        values = values / np.where(size.values > 0, size.values, np.nan)
    rivals = tuple(other.name for other in large if other.name != column.name)
    others = f". It could also be from {some(rivals)}" if rivals else ""
    return Guess(column, expression, values, f"CONFIRM: {remark}{others}", rivals[:3])


def _falls_with_size(values: Floats, sizes: Floats) -> bool:
    """A household's total rises with its size. Per person it falls, by more than chance."""
    correlation = weighted.rank_correlation(values, sizes, np.ones(len(values)))
    return bool(correlation < -2 / np.sqrt(len(values)))
