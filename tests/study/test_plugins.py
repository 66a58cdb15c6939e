import json
from pathlib import Path

import pytest

import povspec
from povspec.plugin import Score
from support import DESIGN, country, fit, model, write

EVERY_KIND = '''
import numpy as np
import pandas as pd
import povspec.plugin as pp

def sums(m, *, power: float = 1.0):
    """Adds the columns up."""
    return pp.Fit(pp.Score.linear(-np.ones(len(m.features)) * power))

def unsaved(m):
    return pp.Fit(pp.Score.custom(lambda x: x.sum(axis=1)))

def crash(m):
    return 1 / 0

def first(c, k: int):
    return pp.Selection(c.free[:k])

def half(r):
    return r.share(0.5)

@pp.hookimpl
def povspec_methods():
    return [pp.Method("sums", sums), pp.Method("crash", crash),
            pp.Method("unsaved", unsaved, "status", additive=False)]

@pp.hookimpl
def povspec_selectors():
    return [pp.Selector("first", first)]

@pp.hookimpl
def povspec_cutoffs():
    return [pp.Cutoff("half", half)]

@pp.hookimpl
def povspec_readers():
    return [pp.Reader("json", lambda r: pp.source_of(pd.read_json(r.path)), (".json",))]

@pp.hookimpl
def povspec_exporters():
    return [pp.Exporter("names", lambda tool, suffix: " ".join(tool.scored).encode(), (".txt",))]

@pp.hookimpl
def povspec_sections():
    return [pp.Section("count", lambda study: [pp.Note(f"{len(study.models)} fitted")], "Mine")]
'''
FLAGS = ["--welfare", "consumption", "--line", "poor=1000", "--out", "o", "--plugin", "mine.py"]


@pytest.fixture(autouse=True)
def _files():
    write("mine.py", EVERY_KIND)
    country(300).to_json("hh.json")


def test_every_kind_of_plugin_joins_from_one_file(cli):
    line = "poor ~ tv + fan + car, method=sums, power=2, select=first(2), cutoff=half"
    cli("fit", "hh.json", line, *FLAGS, "--format", "html")
    assert "1 fitted" in Path("o/report.html").read_text()
    cli("export", "o/tools/sums.json", "--to", "names", "-o", "names.txt", "--plugin", "mine.py")
    assert Path("names.txt").read_text() == "tv fan"
    # The core turned the score round, and the tool needs no plugin.
    data = country(300)
    assert (
        povspec.load("o/tools/sums.json").score(data)["score"].tolist()
        == (2 * (data["tv"] + data["fan"])).tolist()
    )
    assert "sums power=1.0 (number) Adds the columns up. mine.py" in cli(
        "methods", "--plugin", "mine.py"
    )


def test_a_failing_model_is_shown_and_loses_no_other(cli):
    lines = [f"poor ~ tv + fan, method={name}" for name in ("crash", "ols", "unsaved")]
    assert "crash failed: ZeroDivisionError" in cli(
        "fit", "hh.json", *lines, *FLAGS, "--format", "html", status=2
    )
    assert list(json.loads(Path("o/results.json").read_text())["models"]) == ["ols", "unsaved"]
    assert [path.name for path in Path("o/tools").iterdir()] == ["ols.json"]
    assert "Model crash failed" in Path("o/report.html").read_text()


@pytest.mark.parametrize(
    ("source", "method", "said"),
    [
        ("import not_installed", "theirs", "bad.py is broken: ModuleNotFoundError"),
        (
            EVERY_KIND.replace("povspec_methods", "povspec_method"),
            "sums",
            "Did you mean povspec_methods",
        ),
        (
            EVERY_KIND.replace('"sums"', '"probit"'),
            "probit",
            "probit is registered twice, by bad.py and povspec",
        ),
    ],
    ids=["broken", "misspelt", "duplicate"],
)
def test_a_bad_plugin_is_named_and_stops_only_those_who_use_it(source, method, said):
    options = {**DESIGN, "plugins": [write("bad.py", source)]}
    assert said in " ".join(repr(fit("poor ~ tv, method=ols", country(300), **options)).split())
    with pytest.raises(povspec.PovspecError, match=said):
        fit(f"poor ~ tv, method={method}", country(300), **options)


def test_boost_saves_and_scores_and_its_exports_decline(cli):
    data = country()
    results = fit("poor ~ hhsize + tv + roof + water, method=boost", data, **DESIGN)
    assert model(results)["in_sample"]["auc"]["estimate"] > 0.75
    results.tool.save("boost.json")
    assert povspec.load("boost.json").score(data).equals(results.score(data))
    assert "is not additive" in cli("export", "boost.json", "--to", "sql", "-o", "b.sql", status=2)


def test_negating_a_custom_score_is_refused_not_ignored():
    with pytest.raises(povspec.PovspecError, match="cannot be negated"):
        _ = -Score.custom(lambda x: x[:, 0])


def test_hooks_may_be_named_by_specname():
    source = EVERY_KIND + (
        '\n@pp.hookimpl(specname="povspec_methods")\n'
        'def more():\n    return [pp.Method("again", sums)]\n'
    )
    options = {**DESIGN, "plugins": [write("named.py", source)]}
    lines = [f"poor ~ tv + fan, method={name}" for name in ("sums", "again")]
    assert list(povspec.fit(lines, country(300), **options).tools) == ["sums", "again"]


FORMAT = """
import povspec.plugin as pp

def titles(report):
    tables = [placed.exhibit.title for placed in report.page.walk() if placed.kind == "table"]
    return {"titles.txt": "\\n".join([*report.summary["models"], *tables])}

@pp.hookimpl
def povspec_formats():
    return [pp.Format("titles", titles, "titles.txt")]
"""


def test_a_plugin_adds_a_report_format(cli):
    write("format.py", FORMAT)
    command = ["fit", "hh.json", "poor ~ tv, method=ols", *FLAGS, "--format", "titles"]
    assert "titles" in cli(*command, status=2)
    cli(*command, "--plugin", "format.py")
    assert Path("o/titles.txt").read_text().startswith("ols\nAccuracy held out")
    assert Path("o/results.json").exists()


@pytest.mark.parametrize(
    ("path", "fault"),
    [("../titles.txt", "within the output folder"), ("results.json", "both write results.json")],
)
def test_a_format_keeps_to_files_of_its_own(path, fault):
    options = {**DESIGN, "plugins": [write("format.py", FORMAT.replace("titles.txt", path))]}
    with pytest.raises(povspec.PovspecError, match=fault):
        fit("poor ~ tv, method=ols", country(300), **options).files("titles")
