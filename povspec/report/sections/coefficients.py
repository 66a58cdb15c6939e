"""The regressions side by side."""

from collections import defaultdict

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Table, precise
from povspec.plugin.coding import CODING_NOTE
from povspec.report.sections.scoring_rule import sum_of_coefficients
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import limit_of
from povspec.training.equations import Equation

_ACROSS = 3


def coefficients(study: Study) -> list[Exhibit]:
    """Coefficients with design-based standard errors and t, the design F test and R-squared."""
    found = [
        (model, equation) for model in study.models.values() for equation in model.fit.equations
    ]
    tables: list[Exhibit] = [
        _table(found[at : at + _ACROSS]) for at in range(0, len(found), _ACROSS)
    ]
    return [*tables, _coding(found)] if any(equation.coding for _, equation in found) else tables


def _title(model: ModelResult, equation: Equation) -> str:
    return f"{model.name} {equation.group}".strip()


def _coding(found: list[tuple[ModelResult, Equation]]) -> Table:
    """Reference answers, what counts as yes, and what stands in for a blank."""
    users: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for model, equation in found:
        for question, values in equation.coding.items():
            users[question][values].append(_title(model, equation))
    rows = [
        [question, values, "all" if len(titles) == len(found) else ", ".join(titles)]
        for question, codings in users.items()
        for values, titles in codings.items()
    ]
    return Table("What the terms stand for", ["Question", "Values", "Models"], rows, CODING_NOTE)


def _table(found: list[tuple[ModelResult, Equation]]) -> Table:
    terms = list(dict.fromkeys(name for _, equation in found for name in equation.names))
    footer = [
        "Selected if the sum is",
        "Households",
        "Design F",
        "Degrees of freedom",
        "p",
        "R-squared",
    ]
    rows: list[list[Cell]] = [[name] for name in [*terms, *footer]]
    header = ["Term"]
    for model, equation in found:
        header += [_title(model, equation), "t"]
        estimates = equation.coefficients.estimates
        pairs = dict(zip(equation.names, zip(estimates, equation.errors, strict=True), strict=True))
        for row, name in zip(rows, terms, strict=False):
            estimate, se = pairs.get(name, (None, np.nan))
            row += [
                "" if estimate is None else precise(estimate, se),
                Figure(estimate / se) if se > 0 else "",
            ]
        decision = model.tool.decision
        cut = (
            limit_of(decision, equation.sign) if equation.sign and decision.cut is not None else ""
        )
        for row, cell in zip(rows[len(terms) :], [cut, *_footer(equation)], strict=True):
            row += [cell, ""]
    sums = {model.name: sum_of_coefficients(model) for model, _ in found}
    note = [
        "The sum adds up each coefficient times its term.",
        *(f"For {name}, it {meaning}." for name, meaning in sums.items()),
        "Standard errors, in brackets, allow for strata and clusters but not for selection.",
    ]
    if any(equation.single_cluster for _, equation in found):
        note.append(
            "A term whose answer, or reference answer, lies in one cluster has no standard error "
            "or t, and its model has no F."
        )
    return Table(f"Coefficients: {', '.join(sums)}", header, rows, " ".join(note))


def _footer(equation: Equation) -> list[Cell]:
    test, r_squared = equation.coefficients.wald(range(len(equation.names) - 1)), equation.r_squared
    tested: list[Cell] = [
        Figure(test.f, 2),
        f"{test.terms}, {test.degrees:,}",
        Figure(round(test.p, 4), 4),
    ]
    fit: Cell = "" if r_squared is None else Figure(r_squared, 3)
    is_tested = np.isfinite(test.f) and not equation.single_cluster
    return [equation.households, *(tested if is_tested else ["", "", ""]), fit]
