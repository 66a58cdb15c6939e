"""Results are plain data: they pickle, and a report only reads them."""

import gc
import pickle
import subprocess
import sys
from pathlib import Path
from types import FunctionType, ModuleType

import pandas as pd
import pytest

import povspec
import povspec.plugin as pp
from povspec.plugin.newton import newton
from povspec.plugin.registry import Registry
from povspec.survey.census import Census
from povspec.tables.database import Database
from povspec.tables.evaluation import Scope
from povspec.tables.table import Table
from povspec.training.train import train
from support import DESIGN, country, exhibits, fit, write

TERMS = "hhsize + head_schooling + tv + fridge + bank + roof"
SPEC = {
    "data": "first.csv",
    "survey": {"weight": "weight", "cluster": "cluster", "size": "hhsize"},
    "welfare": "consumption",
    "lines": {"poor": 1000, "relative": "0.6 * median()"},
    "derive": {"no_tv": "tv == 0"},
    "models": {
        "ols": f"poor ~ {TERMS}, method=ols, by=urban, select=maxr(4)",
        "lpm": f"relative ~ {TERMS}, method=lpm",
        "probit": f"poor ~ {TERMS}, method=probit, select=stepwise(0.1)",
        "logit": f"poor ~ {TERMS}, method=logit, select=same(ols)",
        "quantile": f"poor ~ {TERMS}, method=quantile, tau=0.4",
        "pmt": f"poor ~ {TERMS}, method=pmt, penalty=3, select=best(3), card=true",
        "fixed": "poor ~ 0.5 * tv - 0.1 * hhsize, method=fixed",
        "boost": f"poor ~ {TERMS}, method=boost, rounds=5",
        "pca": f"~ {TERMS}, method=pca, by=urban",
        "spca": f"~ {TERMS}, method=spca, lasso=0.1, ridge=1",
        "cluster": f"~ {TERMS}, method=cluster, k=2, starts=2, select=blind(0.9)",
        "khm": f"~ {TERMS}, method=khm, k=2, starts=2",
        "mpi": "~ minority + no_tv, method=mpi",
    },
    "waves": {"later": {"data": "later.csv"}},
    "validate": {"folds": 2, "bootstrap": 10},
    "report": {"by": ["urban"]},
}
PLUGIN = """
import povspec.plugin as pp

def total(x):
    return x.sum(axis=1)

@pp.hookimpl
def povspec_methods():
    return [
        pp.Method("named", lambda m: pp.Fit(pp.Score.custom(total)), "status", additive=False),
        pp.Method("nameless", lambda m: pp.Fit(pp.Score.custom(lambda x: total(x))), "status",
                  additive=False),
        pp.Method("sums", lambda m: pp.Fit(pp.Score.linear([1, 1]), notes=["{plain}"],
                                           exhibits=lambda: [pp.Note("an exhibit")])),
    ]

@pp.hookimpl
def povspec_cutoffs():
    return [pp.Cutoff("half", lambda ranking: ranking.share(0.5))]

@pp.hookimpl
def povspec_sections():
    return [pp.Section("count", lambda study: [pp.Note(f"{len(study.models)} fitted")], "Mine")]
"""


def copied(results):
    return pickle.loads(pickle.dumps(results))


def types_inside(root):
    seen, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not isinstance(item, type | ModuleType | FunctionType):
            seen[id(item)] = item
            waiting += gc.get_referents(item)
    return {type(item) for item in seen.values()}


def files_called_into(work):
    files = set()
    sys.setprofile(lambda frame, event, argument: files.add(frame.f_code.co_filename))
    try:
        work()
    finally:
        sys.setprofile(None)
    return files


def check_plain_data(results):
    assert not types_inside(results.study) & {Census, Database, Scope, Table, pp.Matrix}
    again = copied(results)
    # Every format is written from the exhibits and the summary.
    assert repr(exhibits(again)) == repr(exhibits(results))
    assert again.files("json") == results.files("json")
    assert repr(again) == repr(results)
    return again


@pytest.mark.slow
def test_every_built_in_method_pickles_and_its_report_fits_nothing():
    methods = [method for method, source in Registry().all(pp.Method) if source == "povspec"]
    assert set(SPEC["models"]) == {method.name for method in methods}
    country(400).to_csv("first.csv", index=False)
    country(300, seed=2).to_csv("later.csv", index=False)
    results = povspec.run(SPEC)
    assert results.study.models["pmt"].reach_by_length
    assert results.study.models["khm"].waves["later"].classes.against_refit is not None
    Path("first.csv").unlink()
    called = files_called_into(results.page)
    assert train.__code__.co_filename not in called
    assert newton.__code__.co_filename not in called
    of_methods = [Path(file) for file in called if "povspec_methods" in Path(file).parts]
    assert {file.parent.name for file in of_methods} == {"counting"}  # for its section
    again = check_plain_data(results)
    for name, tool in results.tools.items():
        pd.testing.assert_frame_equal(
            again.tools[name].score(country(400)), tool.score(country(400))
        )


def test_a_census_pickles(as_census):
    lines = [f"poor ~ {TERMS}, method=ols, select=maxr(3)", f"~ {TERMS}, method=pca, by=urban"]
    with as_census(rows=500):
        results = fit(lines, country(), **DESIGN, by="urban", bootstrap=10)
    assert len(results.study.survey) < results["households"]
    check_plain_data(results)


def with_plugin():
    write("mine.py", PLUGIN)
    lines = [f"poor ~ tv + fan, method={m}, cutoff=half" for m in ("named", "nameless", "sums")]
    return fit(lines, country(300), **DESIGN, plugins=["mine.py"])


def test_a_plugin_file_s_results_write_the_same_report_in_another_process():
    results = with_plugin()
    Path("results.pickle").write_bytes(pickle.dumps(results))
    script = "import pickle; pickle.load(open('results.pickle', 'rb')).write('o', 'html')"
    subprocess.run([sys.executable, "-c", script], check=True)
    for name, content in results.files("html").items():
        assert Path("o", name).read_bytes() == content
    report = Path("o/report.html").read_text(encoding="utf-8")
    assert "3 fitted" in report and "an exhibit" in report


def test_a_custom_score_that_does_not_pickle_is_left_out_and_says_so():
    results, data = with_plugin(), country(300)
    again = copied(results)
    assert again.tools["named"].score(data).equals(results.tools["named"].score(data))
    assert len(results.tools["nameless"].score(data)) == 300
    with pytest.raises(povspec.PovspecError, match="method nameless was left out"):
        again.tools["nameless"].score(data)


def test_notes_have_ids_and_values_beside_their_english():
    data = country(300).assign(flat=1.0)
    write("mine.py", PLUGIN)
    line = "~ head_age + rooms + flat, method=sums"
    model = fit(line, data, **DESIGN, plugins=["mine.py"])["models"]["sums"]
    assert model["notes"] == [
        "Constant, so left out: flat.",
        "Which end is better off was settled by welfare.",
        "{plain}",
    ]
    constant, orientation, plain = model["messages"]
    assert constant == {"id": "columns.constant", "values": {"names": "flat"}}
    assert orientation["id"] == "index.orientation"
    assert plain == {"id": "text", "values": {"text": "{plain}"}}
