"""Guesses the poverty line: a column that is constant or regional, and of welfare's size."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from povspec.arrays import Floats
from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import distinct, numbers_of
from povspec.authoring.drafting.design import Guess
from povspec.authoring.drafting.keys import count_keys, is_place
from povspec.authoring.drafting.welfare import unlogged
from povspec.errors import some
from povspec.files.column import Column
from povspec.survey import weighted

_RATES = (0.02, 0.9)  # of the households, that a line of the right size leaves below it
_WIDEST_SPREAD = 4  # the dearest region's line over the cheapest's
_MOST_REGIONS = 100
_NEVER_A_LINE = (
    vocabulary.WEIGHT, vocabulary.ANY_WEIGHT, vocabulary.DEFLATOR, vocabulary.DATE,
    vocabulary.METADATA, vocabulary.ANY_ID, vocabulary.HOUSEHOLD_ID,
)  # fmt: skip


def could_be_line(column: Column) -> bool:
    """Whether it is a positive amount that varies little, and is named as a line or as nothing."""
    is_named = vocabulary.LINE.fits(column)
    if not is_named and (column.labels or distinct(column) > _MOST_REGIONS):
        return False
    if column.is_blank().mean() > 0.05 or numbers_of(column) is None:
        return False
    _, values = unlogged(column)
    values = values[~np.isnan(values)]
    if not len(values) or values.min() <= 0 or values.max() > _WIDEST_SPREAD * values.min():
        return False
    if is_named:
        return True
    are_years = (values > 1980) & (values < 2040) & (values != 2000)  # 2000 is a likelier line
    are_codes = ((values % 1 == 0) & ((values < 20) | are_years)).all()
    has_other_use = is_place(column) or any(concept.fits(column) for concept in _NEVER_A_LINE)
    return not are_codes and not has_other_use


def guess_line(
    columns: Sequence[Column], welfare: Floats, weights: Floats, sizes: Floats | None
) -> Guess | str:
    """The likeliest line, or else a remark on why there is none.

    A named line comes before an unnamed one, and the general line before the extreme one. Then
    comes a national line, as welfare beside one has mostly been deflated to it.
    """
    places = [column for column in columns if is_place(column)]
    candidates = [
        column
        for column in columns
        if could_be_line(column) and (vocabulary.LINE.fits(column) or _is_regional(column, places))
    ]
    rates = {column: _rate(welfare, unlogged(column)[1], weights) for column in candidates}
    fitting = [column for column in candidates if _RATES[0] <= rates[column] <= _RATES[1]]
    if not fitting:
        return _why_none(c for c in columns if vocabulary.LINE.fits(c))

    def merit(column: Column) -> tuple[bool, bool, bool, float]:
        is_general = not vocabulary.LOWER_LINE.fits(column)
        return vocabulary.LINE.fits(column), is_general, distinct(column) == 1, rates[column]

    column = max(fitting, key=merit)
    expression, values = unlogged(column)
    remark = f"CONFIRM: {rates[column]:.1%} of households"
    if sizes is not None:
        remark += f" and {_rate(welfare, values, weights * sizes):.1%} of people"
    remark += " are below it"
    rivals = tuple(other.name for other in fitting if other is not column)
    others = f". It could also be {some(rivals)}" if rivals else ""
    return Guess(column, expression, values, remark + others, rivals[:3])


def _rate(welfare: Floats, line: Floats, weights: Floats) -> float:
    is_poor = np.where(np.isnan(welfare - line), np.nan, welfare < line)
    return weighted.mean(is_poor, weights)


def _is_regional(column: Column, places: Sequence[Column]) -> bool:
    """Whether it is the same everywhere, or within one kind of place or two crossed."""
    if distinct(column) == 1:
        return True
    groupings = [*combinations(places, 1), *combinations(places, 2)]
    return any(
        count_keys([*grouping, column]) == count_keys(grouping) <= len(column) / 2
        for grouping in groupings
    )


def _why_none(named: Iterable[Column]) -> str:
    remark = "CONFIRM: a stand-in for the official line"
    names = [column.name for column in named]
    if names:
        remark += f". Welfare is not on the scale of {some(names)}: compare their units and periods"
    return remark
