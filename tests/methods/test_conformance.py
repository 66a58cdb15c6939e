"""Properties that hold for every method."""

from dataclasses import replace
from types import ModuleType

import numpy as np
import pytest

import povspec
import povspec.plugin as pp
from povspec import conformance
from povspec.conformance import CHECKS, Trial
from povspec.plugin.registry import Registry
from povspec.study import cross_validation
from povspec.tool.saved.storage import to_json
from support import DESIGN, country, in_study_order

ITEMS = "tv + fridge + bank + fan + minority"
TRIALS = [
    Trial("ols"),
    Trial("ols", "by=urban, select=maxr(4)"),
    Trial("ols", "card=true"),
    Trial("lpm"),
    Trial("probit"),
    Trial("logit", terms="tv * roof + car + land^2"),
    Trial("quantile", "tau=0.31", tolerance=1e-5),
    Trial("pca"),
    Trial("pca", "corr=polychoric", terms=f"{ITEMS} + hhsize"),
    Trial("spca", "lasso=0.3, ridge=1, corr=tetrachoric", terms=ITEMS),
    Trial("cluster", "k=3"),
    Trial("cluster", "k=2, distance=l2"),
    Trial("cluster", "k=2, factors=2"),
    Trial("khm", "k=3"),
    Trial("pmt", "penalty=3"),
    Trial("pmt", "penalty=3, select=best(5), card=true"),
    Trial("fixed", terms='0.4 - 0.1 * hhsize + 0.5 * tv + 0.2 * bank - 0.3 * (roof == "Thatch")'),
    Trial("boost", "rounds=20"),
    Trial("mpi", "k=1/2", terms="I(tv == 0) + I(fridge == 0) + I(bank == 0) + minority"),
]


def name(trial):
    return f"{trial.method} {trial.options}"


def test_every_built_in_method_is_tried():
    built_in = {method.name for method, source in Registry().all(pp.Method) if source == "povspec"}
    assert {trial.method for trial in TRIALS} == built_in


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("trial", TRIALS, ids=name)
def test_conforms(trial, check):
    assert check(trial) is None


def test_the_kit_catches_a_method_that_ignores_weights():
    def careless(m):
        beta = np.linalg.lstsq(np.column_stack([np.ones(len(m)), m.x]), m.y)[0]
        return pp.Fit(pp.Score.linear(beta[1:], beta[0]))

    plugin = ModuleType("careless")
    plugin.povspec_methods = pp.hookimpl(lambda: [pp.Method("careless", careless, "welfare")])
    with pytest.raises(AssertionError, match="repeated rows"):
        conformance.weights_count(Trial("careless", plugins=[plugin]))


TUNED = [
    Trial("probit", "select=stepwise(0.1) + roc(4)"),
    Trial("quantile", "tau=bpac, cutoff=line"),
    Trial("spca", "select=screen(4), cutoff=rate"),
    Trial("cluster", "k=ch, max_k=3, select=blind(0.9)"),
    Trial("pmt"),
    Trial("boost"),
]


@pytest.mark.parametrize("trial", [*TRIALS, *TUNED], ids=name)
@pytest.mark.slow
def test_a_folds_tool_knows_nothing_of_its_held_out_households(trial, monkeypatch):
    tools, train = [], cross_validation.train

    def recording(*arguments):
        training = train(*arguments)
        tools.append(to_json(replace(training.tool, provenance={})))
        return training

    def run(data):
        line = f"poor ~ {trial.terms}, method={trial.method}, {trial.options}"
        return povspec.fit(line, data, **DESIGN, folds=3, bootstrap=0)

    monkeypatch.setattr(cross_validation, "train", recording)
    data = in_study_order(country(600))
    data.loc[::40, "consumption"] = 0
    held, rng = run(data).study.plan.folds == 0, np.random.default_rng(0)
    for column in data.columns.drop(["hhid", "region", "cluster"]):
        data.loc[held, column] = rng.choice(data[column], held.sum())
    data.loc[held, "consumption"] *= 0.7
    second_run = len(tools)
    run(data)
    assert tools[0] == tools[second_run], "leak"
    assert tools[1] != tools[second_run + 1]
