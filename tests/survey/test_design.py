import numpy as np
import pytest
from pytest import approx

import povspec
from povspec.survey.design import Design
from support import country, fit


def lines(**lines):
    data = {"y": [10, 20, 30, 40, 50, 60, 70, 80, 90, 100], "z": [35] * 5 + [75] * 5}
    results = fit("a ~ 1, method=ols", data, welfare="y", lines=lines)
    return {name: line["rate"]["estimate"] for name, line in results["lines"].items()}


def test_lines():
    assert lines(a="percentile(40)", b="0.6 * median()", c="z") == approx(
        {"a": 40, "b": 30, "c": 50}
    )
    usaid = lines(a=75, dollar=25, very="max(dollar, lower_half(a))")  # the median of 10..70 is 40
    assert usaid == approx({"a": 70, "dollar": 20, "very": 30})


def test_an_official_rate_must_be_reproduced_to_its_digits():
    assert lines(a={"value": 35, "expect": "30.0"}) == approx({"a": 30})
    with pytest.raises(povspec.PovspecError, match=r"30\.00% of households poor, not the 30\.1%"):
        lines(a={"value": 35, "expect": 30.1})


def test_a_line_in_the_wrong_units_is_refused():
    with pytest.raises(povspec.PovspecError, match="every household is poor by a"):
        lines(a=1000)


def test_linearisation_is_the_textbook_formula():
    data = country(600).sample(frac=1, random_state=1)
    w, y = data["weight"], data["tv"]
    influence = w * (y - np.average(y, weights=w)) / w.sum()
    totals = influence.groupby([data["region"], data["cluster"]]).sum().groupby("region")
    design = Design.of(data["region"].factorize()[0], data["cluster"].to_numpy())
    assert design.mean(y.to_numpy(float), w.to_numpy()).se == approx(
        np.sqrt((totals.var() * totals.size()).sum())
    )


def test_cluster_numbers_may_repeat_across_strata():
    data = {"poor": [1, 0, 1, 1, 0, 0, 0, 1], "s": [*"AAAABBBB"], "c": [1, 1, 2, 2] * 2}
    results = fit("poor ~ 1, method=lpm", data, strata="s", cluster="c")
    # Within each stratum, the two clusters' totals differ by one poor household in eight.
    assert results["lines"]["poor"]["rate"]["se"] == approx(100 * np.sqrt(2) / 8)
