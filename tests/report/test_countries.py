"""The cross-country report."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from pytest import approx

import povspec
from povspec.report.sections.countries import method_table
from support import write

SPEC = """
title: {title}
data: hh.csv
survey: {{size: members, count: {count}}}
welfare: income
lines: {{poor: 400}}
indicators: {{goats: "How many goats?", noise: "Which day is it?"}}
models: {{m: "poor ~ {term}, method=ols"}}
validate: {{folds: {folds}, bootstrap: 20}}
"""


def compare(folds=5, **options):
    """Goats follow income, and 400 of the 1,000 households are poor."""
    rng = np.random.default_rng(1)
    income = np.arange(1000) + 0.5
    goats = income + rng.normal(0, 250, 1000)
    data = {"income": income, "goats": goats, "noise": rng.normal(size=1000), "members": 2}
    pd.DataFrame(data).to_csv("hh.csv")
    specs = [
        write("a.yaml", SPEC.format(title="Upland", count="people", term="goats", folds=folds)),
        write(
            "b 1.yaml", SPEC.format(title="Coast", count="households", term="noise", folds=folds)
        ),
    ]
    return povspec.run_countries(specs, "out", **options), pd.DataFrame(data)


def test_it_links_both_ways_and_carries_each_country_s_line_questions_and_warnings():
    shown, _ = compare(formats="html")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert 'href="a/report.html"' in page
    assert 'href="b%201/report.html"' in page
    assert 'href="../report.html"' in Path("out/a/report.html").read_text(encoding="utf-8")
    assert "How many goats?" in page
    assert "Coast: Little better than chance: m" in repr(shown)
    tools = next(e for e in shown.exhibits if getattr(e, "title", "").startswith("The tool for"))
    assert [(row[0], row[1], row[5], row[7]) for row in tools.rows] == [
        ("Upland", "m", "poor = 400", "people"),
        ("Coast", "m (not recommended)", "poor = 400", "households"),
    ]


def test_the_common_coverage_is_the_lowest_fifth_by_score():
    _, data = compare(folds=0, formats="json")
    summary = json.loads(Path("out/results.json").read_text(encoding="utf-8"))
    figures = summary["compared"]["a"]["lines"]["poor"]["at_coverage"]
    found = (data.nsmallest(200, "goats")["income"] < 400).sum()
    assert figures["poverty_accuracy"] == approx(100 * found / 400)
    assert figures["inclusion_error"] == approx(100 * (200 - found) / 200)


def test_methods_are_ranked_on_one_line():
    def model(method, target, reach):
        figures = {"reach": {"estimate": reach}}
        return {"method": method, "target": target, "held_out": figures, "in_sample": {}}

    models = [model("ols", "poor", 60), model("probit", "low", 30), model("probit", "poor", 62)]
    table = method_table({"a": {"models": dict(enumerate(models))}}, "reach")
    assert table["held_out"] == {"ols": {"a": 60}, "probit": {"a": 62}}


def test_the_headline_leaves_out_a_tool_that_is_not_recommended():
    assert "One tool is recommended. It misses" in repr(compare(formats="json")[0])
