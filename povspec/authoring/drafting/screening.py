"""Says why a column would make a bad indicator."""

import re
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats
from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import answers, distinct, numbers_of, used_entries
from povspec.files.column import Column
from povspec.study.giveaways import CLOSE
from povspec.survey import weighted

_FEW_ANSWERS = 12
_MOST_ANSWERS = 60
_TIME = re.compile(r"(.*\d{4}.*[ T])?\d\d?:\d\d\b.*")  # alone, or after a date in any style
_FROM_WELFARE = "seems to be worked out from welfare or the line"
_MONEY = (vocabulary.CONSUMPTION, vocabulary.INCOME, vocabulary.AMOUNT)


@dataclass(frozen=True)
class Living:
    """What is known of each household's welfare per person, its line and its size."""

    welfare: Floats | None
    line: Floats | None
    size: Floats | None


def reason_by_name(column: Column) -> str:
    """Why its name, label or format rules the column out, or "" if nothing does."""
    is_yes_or_no = distinct(column) == 2
    if vocabulary.METADATA.is_in(column.name) or re.match(r"_(?!\d)", column.name):
        return "the form's metadata, not an answer"
    if vocabulary.METADATA.is_in(column.question) and not is_yes_or_no:
        return "the form's metadata, not an answer"
    if column.is_date or _holds_times(column) or vocabulary.DATE.names_column(column):
        return "a date or a time"
    if vocabulary.DATE.fits(column) and not is_yes_or_no:
        return "a date or a time"
    if vocabulary.DEFLATOR.fits(column):
        return "a deflator or a price index"
    if vocabulary.LINE.fits(column) or vocabulary.POVERTY.fits(column):
        return _FROM_WELFARE
    if vocabulary.WEIGHT.fits(column) or vocabulary.ANY_WEIGHT.fits(column):
        return "seems to be a weight"
    if vocabulary.CLUSTER.fits(column) or vocabulary.STRATA.fits(column):
        return "seems to be part of the sampling design"
    is_worded = bool(column.labels) or column.yes_or_no
    ids = (vocabulary.HOUSEHOLD_ID, vocabulary.RECORD_ID, vocabulary.PARENT_ID, vocabulary.ANY_ID)
    if not (is_worded or is_yes_or_no) and any(concept.fits(column) for concept in ids):
        return "seems to be an id"
    if not is_worded and not column.mostly_numbers and vocabulary.REMARK.fits(column):
        return "free text"
    return ""


def _holds_times(column: Column) -> bool:
    if not column.is_text:
        return False
    cells = column.entries.cells.take(used_entries(column)[:200]).to_pylist()
    return 2 * sum(bool(_TIME.fullmatch(cell)) for cell in cells) > len(cells)


def reason_by_coverage(column: Column) -> str:
    """Why too few households answer it, or answer it differently; or ""."""
    if not distinct(column):
        return "has no answers"
    if column.is_blank().mean() > 0.5:
        return "missing for more than half of the households"
    return "the same for everyone" if distinct(column) == 1 else ""


def reason_by_values(column: Column, living: Living) -> str:
    """Why its answers rule the column out, or "" if they do not."""
    values = numbers_of(column)
    is_amount = values is not None and distinct(column) > _FEW_ANSWERS
    if values is None and not column.mostly_numbers:
        counts = column.entries.counts[used_entries(column)]
        is_mostly_unique = len(counts) > 5 and (counts == 1).sum() > 0.3 * counts.sum()
        if is_mostly_unique and not column.labels:
            return f"free text or an id, with {len(counts):,} different answers"
    if not is_amount and distinct(column) > _MOST_ANSWERS and not column.mostly_numbers:
        return f"{distinct(column):,} different answers"
    if is_amount and any(concept.fits(column) for concept in _MONEY):
        return "seems to be a component of consumption or income, which gives the answer away"
    if values is not None and _numbers_rows(values):
        return "seems to be an id, as it numbers the rows"
    if not is_amount and any(map(vocabulary.POOR_OR_NOT.is_name, answers(column).values())):
        return _FROM_WELFARE
    return _giveaway(column, values, living)


def _numbers_rows(values: Floats) -> bool:
    """Whole numbers that all differ, and are in order or too long to be an amount."""
    if len(values) < 20 or (values % 1 != 0).any() or len(np.unique(values)) < len(values):
        return False
    return bool((np.diff(values) > 0).all() or values.min() >= 1e7)


def _giveaway(column: Column, values: Floats | None, living: Living) -> str:
    if living.welfare is None:
        return ""
    ones = np.ones(len(column))
    if values is not None and distinct(column) > _FEW_ANSWERS:
        forms = [values]
        if living.size is not None:
            forms.append(values / np.where(living.size > 0, living.size, np.nan))
        closest = max(abs(weighted.rank_correlation(form, living.welfare, ones)) for form in forms)
        if closest > CLOSE:
            return f"nearly reproduces welfare (rank correlation {closest:.2f})"
    elif distinct(column) > _FEW_ANSWERS:
        return ""
    measures = [living.welfare] + ([] if living.line is None else [living.welfare / living.line])
    return _FROM_WELFARE if any(_follows(column, values, m) for m in measures) else ""


def _follows(column: Column, values: Floats | None, welfare: Floats) -> bool:
    """Whether the answers rank households as welfare does, but for ties.

    A poverty flag, a quintile and a poverty gap all do. Ties keep their rank correlation with
    welfare low, so it is compared with the highest that those ties allow.
    """
    given = ~column.is_blank() & ~np.isnan(welfare)
    if values is not None:
        given &= ~np.isnan(values)
    _, answer, counts = np.unique(
        column.entries.index[given], return_inverse=True, return_counts=True
    )
    if not given.any() or given.sum() - counts.max() < 10:
        return False
    ones = np.ones(given.sum())
    ranks = weighted.midranks(welfare[given], ones)
    if values is None or len(counts) <= _FEW_ANSWERS:
        ordered = (np.bincount(answer, ranks) / counts)[answer]
    else:
        ordered = weighted.midranks(values[given], ones)
    correlation = weighted.correlation(ordered, ranks, ones)
    direction = -1 if correlation < 0 else 1
    highest = weighted.correlation(np.sort(direction * ordered), np.sort(ranks), ones)
    return abs(correlation) > 0.98 * highest > 0
