"""Poverty lines, which may vary by household or depend on the distribution of welfare."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.errors import PovspecError
from povspec.language.tree import Call, Name, Number, Tree, rewrite
from povspec.survey import weighted
from povspec.tables.whole import Whole

_QUANTILES = ("percentile", "median", "lower_half")


@dataclass(frozen=True, eq=False)
class Quantile:
    """A quantile of welfare that some line is built on."""

    among: Flags  # the households that it is taken over
    share: float
    value: Floats


class Lines:
    """A spec's lines, each worked out from the table's columns and the lines before it."""

    def __init__(self, whole: Whole, welfare: Floats, weight: Floats) -> None:
        self.whole, self.welfare, self.weight = whole, welfare, weight
        self.values: dict[str, Floats] = {}  # each household's line
        self.quantiles: dict[Call, Quantile] = {}
        self._trees: dict[str, Tree] = {}
        self._built_on: dict[str, set[Call]] = {}  # quantiles, by way of earlier lines too

    def add(self, name: str, tree: Tree) -> Floats:
        earlier, built_on = list(self.values), set[Call]()

        def by_position(node: Tree) -> Tree:
            """An earlier line hides a column of the same name."""
            if isinstance(node, Name) and node.name in earlier:
                built_on.update(self._built_on[node.name])
                return Call("line", (Number(earlier.index(node.name)),))
            return node

        def estimate(call: Call, among: Flags) -> Floats:
            if not self.weight[among].sum() > 0:
                raise PovspecError(f"{call.op}() finds no household to work from")
            share = _share(call)
            self.quantiles[call] = Quantile(among, share, self.quantile(among, share))
            built_on.add(call)
            return self.quantiles[call].value

        tree = rewrite(tree, by_position)
        line = self._evaluate(tree, self.values, estimate)
        if (line <= 0).any():
            rows = "" if (line <= 0).all() else f" ({self.whole.origin.cite(line <= 0)})"
            raise PovspecError(f"a line must be above zero{rows}. Give welfare and lines unlogged")
        self.values[name], self._trees[name], self._built_on[name] = line, tree, built_on
        return line

    def quantile(self, among: Flags, share: float | Floats) -> Floats:
        return weighted.quantile(self.welfare[among], self.weight[among], share)

    def supposing(self, changed: Call, value: Floats) -> dict[str, Floats]:
        """The lines that are built on a quantile, had it come out at this value."""

        def estimate(call: Call, among: Flags) -> Floats:
            if call == changed:
                return value
            first = self.quantiles[call]
            if (among == first.among).all() or not self.weight[among].sum() > 0:
                return first.value
            return self.quantile(among, first.share)

        moved: dict[str, Floats] = {}
        for name, tree in self._trees.items():
            if changed in self._built_on[name]:
                moved[name] = self._evaluate(tree, self.values | moved, estimate)
        return moved

    def _evaluate(
        self, tree: Tree, lines: Mapping[str, Floats], estimate: Callable[[Call, Flags], Floats]
    ) -> Floats:
        def across(call: Call) -> Floats | None:
            if call.op == "line":
                return list(lines.values())[int(_constant(call))]
            if call.op == "lower_half":
                return estimate(call, self.welfare < table.numbers(call.args[0]))
            return estimate(call, ~np.isnan(self.welfare)) if call.op in _QUANTILES else None

        table = Whole(self.whole.slabs, self.whole.derive, self.whole.dress, across)
        return table.numbers(tree)


def _share(call: Call) -> float:
    if call.op != "percentile":
        return 0.5
    share = _constant(call) / 100
    if not 0.01 <= share < 1:
        raise PovspecError("percentile() takes a number from 1 to 99, as percentile(40)")
    return share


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
