"""The regressions side by side."""

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Table
from povspec.study.results import ModelResult, Study
from povspec.training.learned import Equation

_ACROSS = 3


def coefficients(study: Study) -> list[Exhibit]:
    """Coefficients with design-based standard errors and t, the design F test and R-squared."""
    found = [(model, equation) for model in study.models.values() for equation in model.equations]
    return [_table(found[at : at + _ACROSS]) for at in range(0, len(found), _ACROSS)]


def _table(found: list[tuple[ModelResult, Equation]]) -> Table:
    terms = list(dict.fromkeys(name for _, equation in found for name in equation.names))
    footer = ["Households", "Design F", "Degrees of freedom", "p", "R-squared"]
    rows: list[list[Cell]] = [[name] for name in [*terms, *footer]]
    header = ["Term"]
    for model, equation in found:
        header += [f"{model.name} {equation.group}".strip(), "t"]
        own = equation.coefficients
        pairs = dict(zip(equation.names, zip(own.estimates, own.errors, strict=True), strict=True))
        for row, name in zip(rows, terms, strict=False):
            estimate, se = pairs.get(name, (None, np.nan))
            row += [
                "" if estimate is None else Figure(estimate, 4, se=se),
                Figure(estimate / se) if se > 0 else "",
            ]
        for row, cell in zip(rows[len(terms) :], _footer(equation), strict=True):
            row += [cell, ""]
    note = (
        "Standard errors, in brackets, allow for strata and clusters but not for selection. A "
        "welfare model predicts log welfare, so plus is better off; a model of being poor has "
        "the opposite signs."
    )
    return Table(
        f"Coefficients: {', '.join(dict.fromkeys(m.name for m, _ in found))}", header, rows, note
    )


def _footer(equation: Equation) -> list[Cell]:
    test, r_squared = equation.coefficients.wald(range(len(equation.names) - 1)), equation.r_squared
    tested: list[Cell] = [
        Figure(test.f, 2),
        f"{test.terms}, {test.degrees:,}",
        Figure(round(test.p, 4), 4),
    ]
    fit: Cell = "" if r_squared is None else Figure(r_squared, 3)
    return [equation.households, *(tested if np.isfinite(test.f) else ["", "", ""]), fit]
