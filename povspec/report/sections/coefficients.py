"""The regressions side by side."""

from collections import defaultdict

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Table, precise
from povspec.plugin.coding import CODING_NOTE
from povspec.report.sections.breakdown import rows_from_columns
from povspec.report.sections.scoring_rule import sum_of_coefficients
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import limit_of
from povspec.training.equations import Equation

_EQUATIONS_PER_TABLE = 3
_FOOTER = [
    "Selected if the sum is",
    "Households",
    "Design F",
    "Degrees of freedom",
    "p",
    "R-squared",
]


def coefficients(study: Study) -> list[Exhibit]:
    """Coefficients with design-based standard errors and t, the design F test and R-squared."""
    regressions = [
        (model, equation) for model in study.models.values() for equation in model.fit.equations
    ]
    tables: list[Exhibit] = []
    for start in range(0, len(regressions), _EQUATIONS_PER_TABLE):
        tables.append(_coefficient_table(regressions[start : start + _EQUATIONS_PER_TABLE]))
    if any(equation.coding for _, equation in regressions):
        tables.append(_coding_table(regressions))
    return tables


def _title(model: ModelResult, equation: Equation) -> str:
    return f"{model.name} {equation.group}".strip()


def _coding_table(regressions: list[tuple[ModelResult, Equation]]) -> Table:
    """Reference answers, what counts as yes, and what stands in for a blank."""
    titles_by_coding: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for model, equation in regressions:
        for question, values in equation.coding.items():
            titles_by_coding[question][values].append(_title(model, equation))
    rows = [
        [question, values, "all" if len(titles) == len(regressions) else ", ".join(titles)]
        for question, codings in titles_by_coding.items()
        for values, titles in codings.items()
    ]
    return Table("What the terms stand for", ["Question", "Values", "Models"], rows, CODING_NOTE)


def _coefficient_table(regressions: list[tuple[ModelResult, Equation]]) -> Table:
    terms = list(dict.fromkeys(name for _, equation in regressions for name in equation.names))
    header = ["Term"]
    columns = []
    for model, equation in regressions:
        header += [_title(model, equation), "t"]
        estimates, t_values = _term_cells(equation, terms)
        columns.append([*estimates, _selection_limit(model, equation), *_fit_statistics(equation)])
        columns.append([*t_values, *("" for _ in _FOOTER)])
    rows = rows_from_columns([*terms, *_FOOTER], *columns)
    sums = {model.name: sum_of_coefficients(model) for model, _ in regressions}
    note = [
        "The sum adds up each coefficient times its term.",
        *(f"For {name}, it {meaning}." for name, meaning in sums.items()),
        "Standard errors, in brackets, allow for strata and clusters but not for selection.",
    ]
    if any(equation.single_cluster for _, equation in regressions):
        note.append(
            "A term whose answer, or reference answer, lies in one cluster has no standard error "
            "or t, and its model has no F."
        )
    return Table(f"Coefficients: {', '.join(sums)}", header, rows, " ".join(note))


def _term_cells(equation: Equation, terms: list[str]) -> tuple[list[Cell], list[Cell]]:
    """The column of coefficients and the column of t, empty where the equation lacks the term."""
    estimates: dict[str, Cell] = {}
    t_values: dict[str, Cell] = {}
    for name, estimate, se in zip(
        equation.names, equation.coefficients.estimates, equation.errors, strict=True
    ):
        estimates[name] = precise(estimate, se)
        t_values[name] = Figure(estimate / se) if se > 0 else ""
    return [estimates.get(term, "") for term in terms], [t_values.get(term, "") for term in terms]


def _selection_limit(model: ModelResult, equation: Equation) -> str:
    decision = model.tool.decision
    if equation.sign and decision.cut is not None:
        return limit_of(decision, equation.sign)
    return ""


def _fit_statistics(equation: Equation) -> list[Cell]:
    """Households, the Wald test that every slope is zero, and R-squared."""
    test = equation.coefficients.wald(range(len(equation.names) - 1))
    test_cells: list[Cell] = ["", "", ""]
    if np.isfinite(test.f) and not equation.single_cluster:
        degrees = f"{test.terms}, {test.degrees:,}"
        test_cells = [Figure(test.f, 2), degrees, Figure(round(test.p, 4), 4)]
    r_squared: Cell = "" if equation.r_squared is None else Figure(equation.r_squared, 3)
    return [equation.households, *test_cells, r_squared]
