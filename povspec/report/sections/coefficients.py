"""The regressions: as a paper prints them, and with the digits that reproduce each tool."""

from collections import defaultdict
from dataclasses import replace

from povspec.exhibits import Cell, Exhibit, Figure, Table, precise
from povspec.phrases import joined, phrase
from povspec.plugin.coding import CODING_NOTE
from povspec.report.sections.breakdown import rows_from_columns
from povspec.report.sections.regressions import (
    SINGLE_CLUSTER,
    Regression,
    design_test,
    measures_of_fit,
    regression_table,
    title_of,
)
from povspec.report.sections.scoring_rule import sum_of_coefficients
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import limit_of
from povspec.training.equations import Equation

_EQUATIONS_PER_TABLE = 3


def coefficients(study: Study) -> list[Exhibit]:
    """Coefficients with design-based standard errors and t, the design F test and R-squared."""
    regressions = [
        (model, equation) for model in study.models.values() for equation in model.fit.equations
    ]
    estimated = [pair for pair in regressions if not pair[0].recipe.method.typed_formula]
    tables: list[Exhibit] = [regression_table(estimated)] if estimated else []
    for start in range(0, len(regressions), _EQUATIONS_PER_TABLE):
        tables.append(_coefficient_table(regressions[start : start + _EQUATIONS_PER_TABLE]))
    if any(equation.coding for _, equation in regressions):
        tables.append(_coding_table(regressions))
    return tables


def _coding_table(regressions: list[Regression]) -> Table:
    """Reference answers, what counts as yes, and what stands in for a blank."""
    titles_by_coding: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for model, equation in regressions:
        for question, values in equation.coding.items():
            titles_by_coding[question][values].append(title_of(model, equation))
    rows = [
        [
            question,
            values,
            phrase("all") if len(titles) == len(regressions) else joined(titles, ", "),
        ]
        for question, codings in titles_by_coding.items()
        for values, titles in codings.items()
    ]
    header = [phrase("Question"), phrase("Values"), phrase("Models")]
    return Table(phrase("What the terms stand for"), header, rows, CODING_NOTE)


def _coefficient_table(regressions: list[Regression]) -> Table:
    terms = list(dict.fromkeys(name for _, equation in regressions for name in equation.names))
    footers = [_footer(model, equation) for model, equation in regressions]
    footer_titles = [title for title in footers[0] if any(footer[title] for footer in footers)]
    header: list[str] = [phrase("Term")]
    columns = []
    for (model, equation), footer in zip(regressions, footers, strict=True):
        header += [title_of(model, equation), "t"]
        estimates, t_values = _term_cells(equation, terms)
        columns.append([*estimates, *(footer[title] for title in footer_titles)])
        columns.append([*t_values, *("" for _ in footer_titles)])
    rows = rows_from_columns([*terms, *footer_titles], *columns)
    sums = {model.name: sum_of_coefficients(model) for model, _ in regressions}
    note: list[str] = [
        phrase("The sum adds up each coefficient times its term."),
        *(
            phrase("For {model}, it {meaning}.", model=name, meaning=meaning)
            for name, meaning in sums.items()
        ),
        phrase(
            "Standard errors, in brackets, allow for strata and clusters but not for selection."
        ),
    ]
    if any(equation.single_cluster for _, equation in regressions):
        note.append(SINGLE_CLUSTER)
    title = phrase("Coefficients: {models}", models=", ".join(sums))
    return Table(title, header, rows, joined(note), footer=len(footer_titles))


def _term_cells(equation: Equation, terms: list[str]) -> tuple[list[Cell], list[Cell]]:
    """The column of coefficients and the column of t, empty where the equation lacks the term."""
    estimates: dict[str, Cell] = {}
    t_values: dict[str, Cell] = {}
    values = (equation.coefficients.estimates, equation.errors, equation.p_values)
    for name, estimate, se, p in zip(equation.names, *values, strict=True):
        estimates[name] = replace(precise(estimate, se), p=p)
        t_values[name] = Figure(estimate / se) if se > 0 else ""
    return [estimates.get(term, "") for term in terms], [t_values.get(term, "") for term in terms]


def _selection_limit(model: ModelResult, equation: Equation) -> str:
    decision = model.tool.decision
    if equation.sign and decision.cut is not None:
        return limit_of(decision, equation.sign)
    return ""


def _footer(model: ModelResult, equation: Equation) -> dict[str, Cell]:
    """The cells under a column of coefficients, by row. One that does not apply is empty."""
    return {
        phrase("Selected if the sum is"): _selection_limit(model, equation),
        phrase("Households"): equation.households,
        **design_test(equation),
        **measures_of_fit(equation),
    }
