"""Excel refuses a formula of over 8,192 characters, 64 levels or 255 arguments. Others take it."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import povspec
from povspec.export import calculator
from support import fit

RNG = np.random.default_rng(1)
SIZE = 1800
ITEMS = [f"item_{number}" for number in range(150)]
DUMMIES = {f"d_{number}": np.arange(SIZE) % 90 == number for number in range(90)}
SURVEY = pd.DataFrame(RNG.integers(0, 2, (SIZE, len(ITEMS))), columns=ITEMS).assign(
    village=np.arange(SIZE) % 150,
    job=[f"{number % 150} {'a very long label ' * 20}" for number in range(SIZE)],
    land=RNG.random(SIZE),
    y=RNG.lognormal(size=SIZE),
)
SURVEY = pd.concat([SURVEY, pd.DataFrame(DUMMIES).astype(int)], axis=1)
DERIVE = {
    "listed": f"village in {list(range(0, 1400, 2))}",
    "total": " + ".join(ITEMS[:60]),
    "family": 'one_of("d_")',
    "tiny": f"coalesce({', '.join(f'ifelse(land > 0.{n}, {n}e-300, land)' for n in range(1, 40))})",
}
MODELS = {
    "questions": f"log(y) ~ {' + '.join(ITEMS)}, method=ols",
    "codes": "log(y) ~ C(village), method=ols",
    "labels": "log(y) ~ job, method=ols",
    "formulas": "log(y) ~ listed + total + tiny + family, method=ols",
    "bands and classes": f"~ land + village + {' + '.join(ITEMS[:20])}, method=khm, k=10",
}


def depth_and_arguments(formula):
    """The deepest nesting of functions, and the most arguments that any has."""
    open_brackets, depth, arguments = [], 0, 0
    for token in re.findall(r"\w\(|[(),]", re.sub(r'"[^"]*"', "", formula)):
        if token == ",":
            open_brackets[-1] += 1
        elif token == ")":
            arguments = max(arguments, open_brackets.pop())
        else:
            open_brackets.append(int(token != "("))
            depth = max(depth, np.count_nonzero(open_brackets))
    return depth, arguments


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
def test_no_formula_passes_excels_limits(name):
    tool = fit(MODELS[name], SURVEY, welfare="y", derive=DERIVE).tool
    povspec.export_tool(tool, "xlsx", "tool.xlsx", rows=1)
    book = openpyxl.load_workbook("tool.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    formulas = [cell.value for cell in cells if cell.data_type == "f"]
    assert len(formulas) > 20
    assert max(map(len, formulas)) < 8192 / 2  # with room for longer row numbers
    depth, arguments = np.max(list(map(depth_and_arguments, formulas)), axis=0)
    assert 2 < depth <= 64
    assert 2 < arguments <= 255
    assert max(len(cell.value) for cell in cells if cell.data_type == "s") < 32_767 / 2


def test_a_tool_too_wide_for_a_sheet_is_a_fault(monkeypatch):
    monkeypatch.setattr(calculator, "_COLUMNS", 10)
    tool = fit("log(y) ~ item_1 + item_2, method=ols", SURVEY, welfare="y").tool
    with pytest.raises(povspec.PovspecError, match="too many questions or answers"):
        povspec.export_tool(tool, "xlsx", "tool.xlsx")
