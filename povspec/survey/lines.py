"""Poverty lines, which may vary by household or depend on the distribution of welfare."""

from collections.abc import Mapping

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.language.tree import Call, Name, Number, Tree, rewrite
from povspec.survey import weighted
from povspec.survey.whole import Whole


def evaluate_line(
    tree: Tree, earlier: Mapping[str, Floats], whole: Whole, welfare: Floats, weight: Floats
) -> Floats:
    def across(call: Call) -> Floats | None:
        if call.op == "line":
            return earlier[list(earlier)[int(_constant(call))]]
        if call.op not in ("percentile", "lower_half", "median"):
            return None
        among, share = ~np.isnan(welfare), 0.5
        if call.op == "percentile":
            share = _constant(call) / 100
            if not 0.01 <= share < 1:
                raise PovspecError("percentile() takes a number from 1 to 99, as percentile(40)")
        elif call.op == "lower_half":
            among = welfare < inner.numbers(call.args[0])
        if not weight[among].sum() > 0:
            raise PovspecError(f"{call.op}() finds no household to work from")
        return weighted.quantile(welfare[among], weight[among], share)

    def hide(node: Tree) -> Tree:
        if isinstance(node, Name) and node.name in earlier:
            return Call("line", (Number(list(earlier).index(node.name)),))
        return node

    inner = Whole(whole.slabs, whole.derive, whole.dress, across)
    line = inner.numbers(rewrite(tree, hide))
    if (line <= 0).any():
        rows = "" if (line <= 0).all() else f" ({whole.origin.cite(line <= 0)})"
        raise PovspecError(f"a line must be above zero{rows}. Give welfare and lines unlogged")
    return line


def _constant(call: Call) -> float:
    if not isinstance(call.args[0], Number):
        raise PovspecError(f"{call.op}() takes a plain number")
    return call.args[0].value


def status(welfare: Floats, line: Floats) -> Floats:
    """1 strictly below the line, 0 at or above it, NaN where either is missing."""
    return np.where(np.isnan(welfare) | np.isnan(line), np.nan, welfare < line)


def check_official_rate(expect: str, poor: Floats, weight: Floats, count: str) -> None:
    official = expect.rstrip(" %")
    digits = len(official.partition(".")[2])
    rate = 100 * weighted.mean(poor, weight)
    if not abs(rate - float(official)) <= 0.5 * 10.0**-digits + 1e-9:
        raise PovspecError(
            f"the data gives {rate:.{digits + 1}f}% of {count} poor, not the {official}% expected. "
            "Check welfare, the line, the weight, and count: people"
        )
