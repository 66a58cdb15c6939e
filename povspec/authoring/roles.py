"""Guesses what each column of a survey is for, from its name, its label and its values."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.survey import weighted

# Each role's patterns, surest first.
_ROLES = {
    "id": (
        r"^(hh_?id|hid|id|nh|folio\w*|hhno|household_?id|hb030)$",
        r"(household|hh) ?(id|number)|identifi|^id_|_id$",
    ),
    "weight": (
        r"^(hh_?(weight|wt|wgt)|weight|wt|wgt|factor\w*|hv005|db090|pweight)$",
        r"(household|sampl\w*) weight|expansi|pondera|^(?!pop|ch).*weight$",
    ),
    "size": (
        r"^(hh_?size|famsize|h_hhsize|members|tot_resid|hv009|hx040|size)$",
        r"(household|hh|family) size|total number of family members$",
    ),
    "strata": (r"^(strat\w*|estrato|est_dis|hv023)$", r"\bstrat(um|a)\b"),
    "cluster": (
        r"^(psu|upm|cluster\w*|ea|commune|conglom\w*|hv001|hv021|db060)$",
        r"sampling unit|enumeration area",
    ),
}
_MONEY = (
    r"consum|expend|spend|income|welfare|(^|_|\b)(exp|cons|inc)(?![a-z])|^(tot|pc|hh)?(exp|cons)(tot|pc|n?fd)?$"
    r"|ingreso|gasto|revenu|d[eé]pense|lntotal|g_total"
)
_PER_CAPITA = r"per ?capita|percapita|per person|per head|(^|_|\b)pc(_|\b)|pcexp|pccons|equival"
_FROM_WELFARE = r"poor|pov(erty)?(_|\b)|pobre|quint|decile|share_food|^lnz|line$"
_DESIGN = r"weight|^(row\w*|index|year|month|date)$|(^|_|hh?)id$|\bid\b|identifi"


def _is_named_like(column: Column, pattern: str) -> bool:
    return any(re.search(pattern, text.lower()) for text in (column.name, column.question))


def numbers_of(column: Column) -> Floats | None:
    """The column as numbers, or None if it holds text."""
    try:
        return column.numbers()
    except PovspecError:
        return None


def design_roles(columns: Mapping[str, Column]) -> dict[str, str]:
    """The likeliest column for each of id, weight, size, strata and cluster that has one."""

    def distinct(column: Column) -> int:
        return int(np.count_nonzero(column.entries.counts))

    def positive(column: Column) -> bool:
        values = numbers_of(column)
        return values is not None and bool((values > 0).all())

    fits: dict[str, Callable[[Column], bool]] = {
        "id": lambda column: distinct(column) == len(column),
        "weight": positive,
        "size": positive,
        "strata": lambda column: 1 < distinct(column) <= len(column) / 2,
        "cluster": lambda column: 5 <= distinct(column) < len(column),
    }
    roles: dict[str, str] = {}
    for role, patterns in _ROLES.items():
        for pattern, column in product(patterns, columns.values()):
            if column.name in roles.values() or not _is_named_like(column, pattern):
                continue
            if not column.is_blank().any() and fits[role](column):
                roles[role] = column.name
                break
    return roles


@dataclass(frozen=True)
class WelfareGuess:
    """A column that seems to hold welfare, and what must be undone to have it per person."""

    column: Column
    is_logged: bool
    is_per_capita: bool


def likely_welfare(columns: Mapping[str, Column]) -> WelfareGuess | None:
    """The likeliest measure of welfare: per capita first, then a total, then the largest mean."""
    ranks = {}
    for column in columns.values():
        values = numbers_of(column) if _is_named_like(column, _MONEY) else None
        if values is None or np.mean(values > 0) < 0.8:
            continue
        if len(np.unique(values)) <= min(50, len(values) / 2):
            continue
        mean = float(np.nanmean(values))
        is_logged = _is_named_like(column, r"^(ln|log)|\blog\b") and mean < 25
        is_per_capita = _is_named_like(column, _PER_CAPITA)
        is_total = _is_named_like(column, "tot") and not _is_named_like(column, "food")
        guess = WelfareGuess(column, is_logged, is_per_capita)
        ranks[guess] = (is_per_capita, is_total, np.exp(mean) if is_logged else mean)
    return max(ranks, key=lambda guess: ranks[guess], default=None)


def reason_to_leave_out(column: Column, welfare: Floats | None, size: Floats | None) -> str:
    """Why the column would make a bad indicator, or "" if it would not."""
    values = numbers_of(column)
    counts = column.entries.counts[~column.blank]
    if np.count_nonzero(counts) < 2:
        return "the same for everyone"
    if column.is_blank().mean() > 0.5:
        return "missing for more than half of the households"
    if _is_named_like(column, _FROM_WELFARE):
        return "seems to be worked out from welfare or the line"
    if _is_named_like(column, _DESIGN):
        return "seems to be an id, a date or a weight"
    if values is None or np.count_nonzero(counts) <= 12:
        return ""
    if _is_named_like(column, _MONEY):
        return "seems to be a component of consumption or income, which gives the answer away"
    if welfare is None:
        return ""
    forms = [values] if size is None else [values, values / size]
    weights = np.ones(len(values))
    correlation = max(abs(weighted.rank_correlation(form, welfare, weights)) for form in forms)
    if correlation > 0.8:
        return f"nearly reproduces welfare (rank correlation {correlation:.2f})"
    return ""
