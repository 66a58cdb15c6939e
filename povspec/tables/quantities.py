"""Columns as the numbers and days that arithmetic works on, with the checks that they are such."""

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError, some
from povspec.files import dates
from povspec.files.column import Column
from povspec.files.odd_codes import ALL_CODES
from povspec.language.tree import quoted
from povspec.language.words import code


def refuse_codes(column: Column, values: Floats, bound: float | None = None) -> None:
    """Raise a fault if a column holds codes, which arithmetic would take for amounts.

    Args:
        column: A column of the file.
        values: Its numbers.
        bound: What they are compared with, if anything. A bound that parts the codes from all the
            other values is there to catch them, as in `age < 900`.
    """
    given = values[~np.isnan(values)]
    if not len(given) or not (column.labels or {given.min(), given.max()} & ALL_CODES):
        return
    everyone = column.everyone
    labelled = [value for value in everyone.own_codes if value in given]
    codes = [*labelled, *everyone.suspected_codes]
    if bound is not None:
        others = given[~np.isin(given, codes)]
        codes = [value for value in codes if not _parts(bound, value, others)]
    if set(codes) & set(labelled):
        value = code(min(set(codes) & set(labelled)))
        name = quoted(column.name)
        raise PovspecError(
            f'{column.name} has the code {value} for "{column.labels[value]}", which is no amount. '
            f"Say what it counts as, with ifelse({name} == {value}, 0, {name}) or under recode"
        )
    if np.isin(given, codes).any():
        raise suspected_codes_fault(column, codes, is_indicator=False)


def _parts(bound: float, value: float, others: Floats) -> bool:
    if not len(others):
        return False
    return bool(others.max() <= bound <= value or value <= bound <= others.min())


def suspected_codes_fault(column: Column, codes: list[float], is_indicator: bool) -> PovspecError:
    """The fault for unlabelled values that look like codes for no answer."""
    spelled = list(map(code, codes))
    rows = np.isin(column.entries.values, codes)[column.entries.index]
    if is_indicator:
        cures = (
            f"give {column.name} missing: [{', '.join(spelled)}] under indicators. If it is a true "
            "answer, give it a range there that holds it"
        )
    else:
        blanked = ", ".join(f"{text}: null" for text in spelled)
        cures = (
            f"add recode: {{{column.name}: {{{blanked}}}}} under its file, or list it under "
            f"that file's missing. If it is a true answer, recode it to itself, as "
            f"{spelled[0]}: {spelled[0]}"
        )
    return PovspecError(
        f"{column.origin.cite(rows)}: {column.name} is {some(spelled, 6)}, far from its other "
        f"values. If that is a code for no answer, {cures}"
    )


def days(column: Column) -> Floats:
    """Each row's date, in days from 1 January 1970; NaN for a blank. Anything else is a fault."""
    entries = column.entries
    orders = dates.possible_orders(column.everyone.entries.spellings)
    if column.date_order:
        orders = {column.date_order}
    orders = orders or {"dmy"}  # the dates of the other order are then refused below
    readings = [dates.days_of(entries.spellings, order) for order in sorted(orders)]
    unclear = np.isfinite(readings[0]) & (readings[0] != readings[-1])
    for faulty, cause in (
        (
            unclear,
            "could have the day or the month first. Say which beside that file's path, as "
            "dates: dmy or dates: mdy",
        ),
        (
            dates.are_placeholders(readings[0]) & ~column.blank,
            "seems to stand for an unknown date. Correct it, or list it under missing",
        ),
        (
            dates.swapped_by_excel(entries.spellings, column.everyone.entries.spellings),
            "may have had its day and month swapped, as when Excel reads a CSV by another "
            "country's order: only the dates up to the 12th were converted. Use the original file",
        ),
        (
            np.isnan(readings[0]) & ~column.blank,
            "is not a date. Write it as 2024-03-01, or list it under missing if it means no answer",
        ),
    ):
        rows = faulty[entries.index]
        if rows.any():
            cell = entries.spellings[entries.index[rows][0]]
            raise PovspecError(
                f'{column.origin.cite(rows)}, column {column.name}: "{cell}" {cause}'
            )
    return np.where(column.blank, np.nan, readings[0])[entries.index]
