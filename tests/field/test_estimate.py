import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from povspec.survey.design import Design
from support import DESIGN, country, fit

NEW = country(900, seed=2)


@pytest.fixture(scope="module")
def tool():
    return fit("poor ~ hhsize + tv + roof, method=logit", country(), **DESIGN).tool


@pytest.mark.parametrize("cluster", ["cluster", None])
def test_the_rate_is_the_mean_probability_with_its_design_error_however_the_file_is_cut(
    tool, cluster, tmp_path
):
    (tmp_path / "parts").mkdir()
    for at, rows in enumerate(np.split(NEW.index, [7, 500])):
        NEW.loc[rows].to_parquet(f"parts/{at}.parquet")
    found = povspec.estimate(
        tool, "parts", weight="weight", strata="region", cluster=cluster, by="head_sex"
    )
    design = Design.of(
        NEW["region"].factorize()[0], NEW["cluster" if cluster else "hhid"].to_numpy()
    )
    p = 100 * tool.score(NEW)["probability"]
    for _, row in found.iterrows():
        own = p if row["group"] == "all" else p.where(NEW["head_sex"] == row["group"])
        expected = design.mean(own.to_numpy(), NEW["weight"].to_numpy())
        assert (row["rate"], row["sampling_se"]) == approx((expected.estimate, expected.se))
    assert found["group"].tolist() == ["all", "Female", "Male"]


def test_model_error_by_hand():
    survey = pd.DataFrame({"tv": [0] * 50 + [1] * 50, "poor": [1] * 30 + [0] * 60 + [1] * 10})
    found = povspec.estimate(
        fit("poor ~ tv, method=logit", survey).tool, pd.DataFrame({"tv": [1] * 400}), census=True
    )
    model = 0.2 * 0.8 / 50 * 100 / 99  # the variance of the rate among the survey's 50 owners
    assert found.loc[0, ["rate", "model_se", "sampling_se"]].tolist() == approx(
        [20, 100 * model**0.5, 2]
    )


def test_the_command_counts_the_unscored_and_states_its_assumption(tool, cli):
    tool.save("tool.json")
    NEW.assign(roof=["Tarp", *NEW["roof"][1:]]).to_csv("new.csv")
    said = cli(
        "estimate", "tool.json", "new.csv", "--weight", "weight", "--by", "urban", "-o", "rates.csv"
    )
    assert "all 900 1 " in said
    assert "assumes that each group is like the surveyed population" in said
    assert len(pd.read_csv("rates.csv")) == 3


def test_the_interval_allows_for_the_bias_that_the_tool_had_on_its_own_survey():
    """The formula gives everyone one half, where 60 and 20 of each 100 were poor."""
    survey = pd.DataFrame({"tv": [0] * 100 + [1] * 100, "poor": [1] * 60 + [0] * 120 + [1] * 20})
    tool = fit("poor ~ 0 - 1e-7 * tv, method=fixed, scale=logit", survey).tool
    new = pd.DataFrame({"tv": [0] * 400 + [1] * 400})
    others, owners = povspec.estimate(tool, new, by="tv", census=True).iloc[1:].itertuples()
    margins = [196 * (p * (1 - p) / 100 * 200 / 199 + 0.25 / 400) ** 0.5 for p in (0.6, 0.2)]
    assert (others.rate, others.bias, owners.rate, owners.bias) == approx((50, -10, 50, 30))
    assert (others.low, others.high) == approx((60 - margins[0], 60 + margins[0]))
    assert (owners.low, owners.high) == approx((20 - margins[1], 50))  # it always holds the rate
