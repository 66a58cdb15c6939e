"""Guesses what each column of a survey is for, from its name, its label and its values."""

import re
from collections.abc import Callable, Mapping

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
_EACH = r"per ?capita|percapita|per person|per head|(^|_|\b)pc(_|\b)|pcexp|pccons|equival"
_FROM_WELFARE = r"poor|pov(erty)?(_|\b)|pobre|quint|decile|share_food|^lnz|line$"
_DESIGN = r"weight|^(row\w*|index|year|month|date)$|(^|_|hh?)id$|\bid\b|identifi"


def _says(column: Column, pattern: str) -> bool:
    return any(re.search(pattern, text.lower()) for text in (column.name, column.question))


def numbers_of(column: Column) -> Floats | None:
    try:
        return column.numbers()
    except PovspecError:
        return None


def design_roles(columns: Mapping[str, Column]) -> dict[str, str]:
    def distinct(column: Column) -> int:
        return int(np.count_nonzero(column.entries.counts))

    def positive(column: Column) -> bool:
        return (values := numbers_of(column)) is not None and bool((values > 0).all())

    fits: dict[str, Callable[[Column], bool]] = {
        "id": lambda column: distinct(column) == len(column),
        "weight": positive,
        "size": positive,
        "strata": lambda column: 1 < distinct(column) <= len(column) / 2,
        "cluster": lambda column: 5 <= distinct(column) < len(column),
    }
    roles: dict[str, str] = {}
    for role, patterns in _ROLES.items():
        named = (
            c
            for p in patterns
            for c in columns.values()
            if _says(c, p) and c.name not in roles.values()
        )
        if found := next((c for c in named if not c.is_blank().any() and fits[role](c)), None):
            roles[role] = found.name
    return roles


def likely_welfare(
    columns: Mapping[str, Column], size: str | None
) -> tuple[Column, bool, bool] | None:
    """The column, whether it seems to be logged, and whether it seems to need dividing by size."""
    candidates = []
    for column in columns.values():
        values = numbers_of(column) if _says(column, _MONEY) else None
        if values is None or np.mean(values > 0) < 0.8:
            continue
        if len(np.unique(values)) > min(50, len(values) / 2):
            mean = float(np.nanmean(values))
            logged = _says(column, r"^(ln|log)|\blog\b") and mean < 25
            each, total = _says(column, _EACH), _says(column, "tot")
            rank = (each, total and not _says(column, "food"), np.exp(mean) if logged else mean)
            candidates.append((rank, (column, logged, bool(size) and not each)))
    return max(candidates, key=lambda pair: pair[0])[1] if candidates else None


def reason_to_leave_out(column: Column, welfare: Floats | None, size: Floats | None) -> str:
    values, counts = numbers_of(column), column.entries.counts[~column.blank]
    if np.count_nonzero(counts) < 2:
        return "the same for everyone"
    if column.is_blank().mean() > 0.5:
        return "missing for more than half of the households"
    if _says(column, _FROM_WELFARE):
        return "seems to be worked out from welfare or the line"
    if _says(column, _DESIGN):
        return "seems to be an id, a date or a weight"
    if values is None or np.count_nonzero(counts) <= 12:
        return ""
    if _says(column, _MONEY):
        return "seems to be a component of consumption or income, which gives the answer away"
    forms = [values] if size is None else [values, values / size]
    ones = np.ones(len(values))
    close = (
        max(abs(weighted.rank_correlation(f, welfare, ones)) for f in forms)
        if welfare is not None
        else 0
    )
    return f"nearly reproduces welfare (rank correlation {close:.2f})" if close > 0.8 else ""
