"""Checks that any method should pass. Every built-in one does.

@pytest.mark.parametrize("check", CHECKS)
def test_conforms(check):
    check(Trial("ridge", options="penalty=0.5"))
"""

import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from povspec.api.fitting import fit
from povspec.api.results import Results
from povspec.api.tools import export_tool, load
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.plugin.registry import Plugin
from povspec.survey.examples.simulated import LABELS, simulate
from povspec.tool.rule import Additive
from povspec.tool.saved.storage import can_save


@dataclass(frozen=True)
class Trial:
    """A method to try on simulated households. `options` should fix whatever it would tune."""

    method: str
    options: str = ""
    plugins: Sequence[Plugin] = ()
    terms: str = "hhsize + head_schooling + land + minority + tv + fridge + bank + roof"
    tolerance: float = 1e-6

    def fit(self, households: pd.DataFrame, folds: int = 0) -> Results:
        """Fit the method to these households, and fail the check if it cannot be fitted."""
        line = f"poor ~ {self.terms}, method={self.method}, {self.options}"
        results = fit(
            line, households, welfare="consumption", line=1000, weight="weight", cluster="cluster",
            folds=folds, bootstrap=20, plugins=self.plugins,
        )  # fmt: skip
        _require(not results.failures, f"it fails to fit: {results.failures}")
        return results

    def same(self, one: pd.DataFrame, other: pd.DataFrame, fault: str) -> None:
        """Fail with the message `fault` unless two frames of scores agree within `tolerance`."""
        numbers = [name for name in one.columns if name != "reason"]
        first = one[numbers].to_numpy(float, na_value=np.nan)
        second = other[numbers].to_numpy(float, na_value=np.nan)
        close = np.allclose(first, second, rtol=self.tolerance, atol=self.tolerance, equal_nan=True)
        _require(close, fault)


def households() -> pd.DataFrame:
    """600 simulated households.

    Their whole-number weights depend on the answers, so a method that ignores weights is caught.
    """
    table = simulate(600, seed=7)
    weight = 1 + table["hhid"] % 2 + 3 * ((table["tv"] == 1) & (table["hhsize"] > 4))
    return table.assign(weight=weight, roof=table["roof"].map(LABELS["roof"]))


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def weights_count(trial: Trial) -> None:
    """A household of weight k must count as k households of weight 1."""
    # Rules for rare answers count households, so here no answer is rare in either table.
    table = pd.concat([households()] * FEWEST_HOUSEHOLDS, ignore_index=True)
    repeated = table.loc[table.index.repeat(table["weight"])].assign(weight=1)
    weighted = trial.fit(table).score(table)
    expanded = trial.fit(repeated).score(table)
    trial.same(weighted, expanded, "whole-number weights do not give the fit of repeated rows")


def weight_scale_does_not_matter(trial: Trial) -> None:
    """Multiplying every weight by a constant must leave the scores unchanged."""
    table = households()
    scores = trial.fit(table).score(table)
    rescaled = trial.fit(table.assign(weight=table["weight"] * 500)).score(table)
    trial.same(scores, rescaled, "multiplying all weights by 500 changes the scores")


def results_repeat(trial: Trial) -> None:
    """A second run on shuffled rows must give the same results, with folds and intervals."""
    table = households()
    first = trial.fit(table, folds=3)
    again = trial.fit(table.sample(frac=1, random_state=1), folds=3)
    _require(first["models"] == again["models"], "a second run differs: draw only from m.rng")


def tools_round_trip(trial: Trial) -> None:
    """A tool that is saved and loaded again must give the same scores."""
    table = households()
    tool = trial.fit(table).tool
    _require(can_save(tool), "its tools cannot be saved: give Score.custom a state")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tool.json")
        tool.save(path)
        loaded = load(path, plugins=trial.plugins)
    trial.same(tool.score(table), loaded.score(table), "a saved tool scores differently")


def exports_agree(trial: Trial) -> None:
    """An additive tool's SQL export must give the same scores as the tool.

    Every other export shares the arithmetic of the SQL.
    """
    table = households()
    results = trial.fit(table)
    additive = next(iter(results.study.models.values())).recipe.method.additive
    _require(additive == isinstance(results.tool.rule, Additive), "`additive` is declared wrongly")
    if additive:
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(sqlite3.connect(":memory:")) as database,
        ):
            path = Path(folder, "tool.sql")
            export_tool(results.tool, "sql", path)
            table.to_sql("households", database)
            exported = pd.read_sql(path.read_text(encoding="utf-8"), database)
        trial.same(results.score(table), exported, "the SQL export scores differently")


CHECKS = (
    weights_count,
    weight_scale_does_not_matter,
    results_repeat,
    tools_round_trip,
    exports_agree,
)
