"""Poverty lines, which may vary by household or depend on the distribution of welfare."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language.tree import Call, Name, Number, Tree, rewrite, walk
from povspec.sorting import totals_by_value
from povspec.survey import weighted
from povspec.survey.sampling import Sampling
from povspec.tables.evaluation import Scope
from povspec.tables.ordering import merged_totals
from povspec.tables.table_scope import TableScope

_QUANTILES = ("percentile", "median", "lower_half")


@dataclass(frozen=True)
class Quantile:
    """A quantile of welfare that some line is built on."""

    share: float
    value: float


class Lines:
    """A spec's lines, each worked out from the table's columns and the lines before it."""

    def __init__(self, table_scope: TableScope, welfare: Tree, sampling: Sampling) -> None:
        self.table_scope = table_scope
        self.welfare = welfare
        self.sampling = sampling
        self.trees: dict[str, Tree] = {}
        self.quantiles: dict[Call, Quantile] = {}  # each taken over every household

    def add(self, name: str, tree: Tree) -> None:
        """Estimate the line's quantiles, and check it on every row."""

        def spelled_out(node: Tree) -> Tree:
            """An earlier line hides a column of the same name."""
            return self.trees.get(node.name, node) if isinstance(node, Name) else node

        tree = rewrite(tree, spelled_out)
        for call in _quantiles_in(tree):
            if call not in self.quantiles:
                self.quantiles[call] = Quantile(_share(call), self._estimate(call))
        for scope in self.table_scope.scopes(tree):
            not_positive = self._evaluate(scope, tree, self._estimates) <= 0
            if not_positive.any():
                rows = "" if not_positive.all() else f" ({scope.frame.origin.cite(not_positive)})"
                raise PovspecError(
                    f"a line must be above zero{rows}. Give welfare and lines unlogged"
                )
        self.trees[name] = tree

    def values(self, scope: Scope) -> dict[str, Floats]:
        """Each line, for each of these households."""
        return {
            name: self._evaluate(scope, tree, self._estimates) for name, tree in self.trees.items()
        }

    def among(
        self, scope: Scope, call: Call, estimates: Mapping[Call, float] | None = None
    ) -> Flags:
        """The households that a quantile is taken over."""
        welfare = scope.numbers(self.welfare)
        if call.op != "lower_half":
            return ~np.isnan(welfare)
        return welfare < self._evaluate(scope, call.args[0], estimates or self._estimates)

    def supposing(self, scope: Scope, changed: Call, value: float) -> dict[str, Floats]:
        """The lines that are built on a quantile, had it come out at this value."""
        estimates = self._estimates | {changed: value}
        welfare, weight = scope.numbers(self.welfare), self.sampling.weights(scope)
        for call, quantile in self.quantiles.items():
            if call != changed and changed in _quantiles_in(call):
                among = self.among(scope, call, estimates)
                if weight[among].sum() > 0:
                    moved = weighted.quantile(welfare[among], weight[among], quantile.share)
                    estimates[call] = float(moved)
        return {
            name: self._evaluate(scope, tree, estimates)
            for name, tree in self.trees.items()
            if changed in _quantiles_in(tree)
        }

    @property
    def _estimates(self) -> dict[Call, float]:
        return {call: quantile.value for call, quantile in self.quantiles.items()}

    def _estimate(self, call: Call) -> float:
        def totals(scope: Scope) -> tuple[Floats, ...]:
            among = self.among(scope, call)
            weight = self.sampling.weights(scope)
            return totals_by_value(scope.numbers(self.welfare)[among], weight[among])

        table = self.table_scope.table
        parts = map(totals, self.table_scope.scopes(call, self.welfare, *self.sampling.trees))
        values, _, weights = (
            merged_totals(table.database, parts) if table.is_census else next(parts)
        )
        if not weights.sum() > 0:
            raise PovspecError(f"{call.op}() finds no household to work from")
        return float(weighted.quantile(values, weights, _share(call)))

    def _evaluate(self, scope: Scope, tree: Tree, estimates: Mapping[Call, float]) -> Floats:
        def quantile(call: Call) -> Column | None:
            return scope.constant(estimates[call]) if call.op in _QUANTILES else None

        return scope.with_special(quantile).numbers(tree)


def _quantiles_in(tree: Tree) -> list[Call]:
    """The quantiles in a tree, each after those inside it."""
    return [node for node in walk(tree) if isinstance(node, Call) and node.op in _QUANTILES][::-1]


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
    """Poverty status: 1 strictly below the line, 0 at or above it, NaN if either is missing."""
    return np.where(np.isnan(welfare) | np.isnan(line), np.nan, welfare < line)


def check_official_rate(expect: str, rate: float, count: str) -> None:
    """A fault unless the percent poor rounds to the spec's `expect`."""
    official = expect.rstrip(" %")
    digits = len(official.partition(".")[2])
    if not abs(rate - float(official)) <= 0.5 * 10.0**-digits + 1e-9:
        raise PovspecError(
            f"the data gives {rate:.{digits + 1}f}% of {count} poor, not the {official}% expected. "
            "Check welfare, the line, the weight, and count: people"
        )
