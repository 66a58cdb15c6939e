"""Standard errors allow for a line that the survey itself estimates."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from povspec.validation.bootstrap import PERCENT, Interval
from support import exhibits, fit, notes, table

FOLDER = Path(__file__).parent / "estimated_lines"
R = json.loads((FOLDER / "answers.json").read_text())
HOUSEHOLDS = pd.read_json(FOLDER / "households.json")
DESIGN = {"welfare": "income", "weight": "weight", "strata": "stratum", "cluster": "cluster"}


def study(lines, data=HOUSEHOLDS, **keywords):
    return fit("poor ~ stratum, method=ols", data, **DESIGN, lines=lines, **keywords)


def errors(lines, data=HOUSEHOLDS):
    return {name: line["rate"]["se"] for name, line in study(lines, data)["lines"].items()}


def measured(results, title):
    return next(e for e in exhibits(results) if title in getattr(e, "title", "")).rows[0][1:]


def test_sixty_percent_of_the_median_is_as_in_laeken():
    results = study({"poor": "0.6 * median()"}, bootstrap=2000)
    rate = results["lines"]["poor"]["rate"]
    assert rate["estimate"] == approx(R["rate"]["estimate"])
    assert rate["se"] == approx(R["rate"]["se"], rel=0.05)
    assert measured(results, "true headcount")[1].value == approx(R["rate"]["se"], rel=0.07)
    for figure, name in zip(measured(results, "and severity"), ["gap", "severity"], strict=True):
        assert figure.value == approx(R[name]["estimate"])
        assert (figure.high - figure.low) / 3.92 == approx(R[name]["se"], rel=0.07)


def test_a_rate_that_the_line_fixes_has_no_error_wherever_it_is_shown():
    spec = {
        "data": "given",
        "survey": {key: DESIGN[key] for key in ("weight", "strata", "cluster")},
        "welfare": "income",
        "lines": {"poor": "percentile(40)"},
        "models": {"m": "poor ~ stratum, method=ols"},
        "waves": {"later": {"welfare": "1.1 * income"}},
    }
    results = povspec.run(spec, data=HOUSEHOLDS)
    assert results["lines"]["poor"]["rate"]["se"] < 0.05  # one household is 0.07 points
    assert table(results, "Poverty rates")[0][3] < 0.05
    assert table(results, "true headcount")[0][2] < 0.1
    assert "(standard error 0.0)" in repr(results)
    assert (
        '1,500 households. 40.0% of households are poor by the line "poor" (standard error 0.0)'
        in notes(results)
    )


def test_lines_built_on_lines():
    lines = {
        "poor": 800,
        "half": "lower_half(poor)",
        "floored": "max(800, percentile(5))",
        "median": "median()",
        "same": "2 * median - median()",
        "quarter": "lower_half(median)",
    }
    se = errors(lines)
    assert se["half"] == approx(se["poor"] / 2, rel=0.03)  # its rate is half the other's
    assert se["floored"] == approx(se["poor"])
    assert se["same"] == approx(se["median"])
    assert se["quarter"] < 0.1  # always 25%


def test_a_percentile_deep_in_a_bracket_is_a_fixed_line():
    brackets = HOUSEHOLDS.assign(income=np.digitize(HOUSEHOLDS["income"], [0, 600, 1500]))
    se = errors({"poor": "percentile(40)", "fixed": 2}, brackets)
    assert se["poor"] == approx(se["fixed"])
    assert se["poor"] > 1


def clustered_sample(rng, step):
    cluster = np.arange(1500) // 10
    income = 1000 * np.exp(0.4 * rng.normal(size=150)[cluster] + 0.55 * rng.normal(size=1500))
    columns = {"income": np.ceil(income / step) * step, "cluster": cluster, "stratum": cluster % 2}
    return pd.DataFrame(columns).assign(weight=1)


@pytest.mark.parametrize("step", [0.01, 50], ids=["smooth", "heaped"])
@pytest.mark.slow
def test_errors_match_the_spread_over_clustered_samples(step):
    rng = np.random.default_rng(1)
    samples = [clustered_sample(rng, step) for _ in range(1000)]

    def rates(sample):
        income, stratum = sample["income"].to_numpy(), sample["stratum"].to_numpy()
        relative = 0.6 * np.median(income)
        lines = [relative, (0.5 + 0.2 * stratum) * np.percentile(income, 60)]
        return [100 * np.mean(income < line) for line in lines]

    lines = {"poor": "0.6 * median()", "regional": "(0.5 + 0.2 * stratum) * percentile(60)"}
    reported = np.array([list(errors(lines, sample).values()) for sample in samples[:8]])
    spread = np.std([rates(sample) for sample in samples], axis=0)
    assert np.sqrt(np.mean(reported**2, axis=0)) == approx(spread, rel=0.15)


def test_the_interval_keeps_the_degrees_of_freedom_of_few_clusters():
    four_clusters = HOUSEHOLDS.assign(cluster=HOUSEHOLDS["cluster"] % 4)
    results = study({"poor": "0.6 * median()"}, four_clusters, bootstrap=200)
    replicates = results.study.replicates
    weight, poor = results.study.survey.weight, results.study.survey.poor["poor"]
    known_line = Interval(100 * replicates.mean(poor, weight), replicates.sample(weight), PERCENT)
    estimated_line = results.study.with_line_error(known_line, "poor")
    assert estimated_line.sample.degrees == approx(2, abs=0.1)  # 4 clusters less 2 strata
    assert estimated_line.bounds == PERCENT


def test_one_cluster_gives_no_error():
    one_cluster = HOUSEHOLDS.assign(cluster=1, stratum=1, odd=HOUSEHOLDS["stratum"])
    results = fit("poor ~ odd, method=ols", one_cluster, **DESIGN, line="0.6 * median()", folds=0)
    assert np.isnan(results.study.rates["poor"].se)
