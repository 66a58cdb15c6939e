"""Cuts, quotas and ranks."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import povspec
from povspec.scoring.summary import ListWarning
from registries import by_eye, decisions, lined_up, random_registry, registry
from support import DESIGN, country, fit, write

DATA = random_registry()


def score(data, **options):
    return povspec.score(by_eye(), data, **options)


@pytest.fixture
def command(cli):
    def run(data, *options, status=0):
        by_eye().save("tool.json")
        data.to_csv("in.csv", index=False)
        return cli("score", "tool.json", "in.csv", "-o", "out.csv", *options, status=status)

    return run


def test_a_cut_selects_below_it_and_settles_blanks(command):
    data = registry([1, 2, 3, 4, 3, 4, 5], [0, 0, 0, 0, None, None, None])
    assert decisions(score(data)) == "1100000"
    assert decisions(score(data, cut=42)) == "11111?0"
    said = command(data, "--cut", 40)
    assert decisions(pd.read_csv("out.csv")) == "1110100"
    assert "Selected: scores below 40" in said
    assert "exactly 40: 1 household" in said


def test_a_cut_on_a_card_is_put_as_the_card_puts_it(cli):
    data = country(400)
    tool = fit("poor ~ tv + fan + hhsize, method=pmt, card=true", data, **DESIGN).tool
    tool.save("tool.json")
    data.to_csv("in.csv", index=False)
    cut = int(tool.score(data)["score"].mode()[0])
    said = cli("score", "tool.json", "in.csv", "-o", "out.csv", "--cut", cut)
    found = pd.read_csv("out.csv")
    assert found["poor"].eq(found["score"] <= cut - 1).all()
    assert f"scores of {cut - 1} or less" in said
    assert f"give --cut {cut + 1}" in said


@pytest.mark.parametrize("method", ["pca", "cluster, k=3"])
def test_a_cut_serves_a_tool_that_has_none(method):
    data = country(400)
    tool = fit(f"~ tv + fan + hhsize, method={method}", data, id="hhid").tool
    found = povspec.score(tool, data, cut=0.123)
    assert 0 < found["poor"].sum() < 400
    assert found["poor"].eq(found["score"] < 0.123).all()


@pytest.mark.parametrize("size", [None, "members"])
@pytest.mark.parametrize("by", [None, "region"])
@pytest.mark.parametrize("quota", [{"quota": 0.29}, {"households": 41}])
def test_quotas_and_ranks_agree_with_pandas(quota, by, size, as_census):
    ordered = lined_up(DATA, seed=5).assign(one=1)
    groups = ordered.groupby(by or "one")[size or "one"]
    places = quota.get("households") or groups.transform("sum") * 29 // 100
    expected = ordered.assign(
        poor=groups.cumsum() <= places, rank=range(1, 301), group_rank=groups.cumcount() + 1
    ).sort_index()
    columns = ["hhid", "poor", "rank", *(["group_rank"] if by else [])]
    options = {**quota, "quota_by": by, "size": size, "seed": 5, "rank": True}
    assert score(DATA, **options)[columns].eq(expected[columns]).all(axis=None)

    DATA[::-1].to_parquet("parts.parquet", row_group_size=70)
    with as_census(30):
        parted = score("parts.parquet", **options)[::-1].reset_index()
    assert parted[columns].eq(expected[columns]).all(axis=None)


def test_ranks_need_no_quota_and_leave_out_the_unscored():
    found = score(registry([5, 1, 3, 2], [0, None, 7, 0]), rank=True)
    assert list(found)[-2:] == ["rank", "reason"]
    assert found["rank"].fillna(0).tolist() == [2, 0, 0, 1]
    assert score(registry([None, None]), rank=True, households=1)["rank"].isna().all()


def test_no_household_is_split_or_passed_over(command):
    data = registry([1, 2, 3, 4], members=[4, 3, 5, 1])
    said = command(data, "--households", 10, "--size", "members")
    assert decisions(pd.read_csv("out.csv")) == "1100"
    assert "2 (50.0%) of the 4 households with a decision, and 7 (53.8%) of the 13 people" in said
    assert "The cut: 20 or less" in said
    assert "Unfilled places: 3" in said
    assert "and 7 (53.8%) of the 13 people" in command(data, "--size", "members")


def test_a_household_with_a_blank_competes_at_its_highest_score():
    # The last three could score 10 to 14, 30 to 34 and 40 to 44.
    data = registry([2, 3, 5, 6, 1, 3, 4], [0, 0, 0, 0, None, None, None])
    tie = data.loc[[1, 5]].fillna(0)  # at 30, between B and F
    seed_for = {lined_up(tie, seed)["hhid"].iloc[0]: seed for seed in range(9)}
    assert decisions(score(data, households=3, seed=seed_for["B"])) == "1100100"
    found = score(data, households=3, rank=True, seed=seed_for["F"])
    assert decisions(found) == "11001?0"
    assert found["rank"].isna().tolist() == [False] * 4 + [True] * 3
    assert found["reason"][4:].str.contains("same decision").tolist() == [True, False, True]
    assert decisions(score(data, households=4)) == "1100110"


def test_blanks_do_not_change_a_share_of_the_scored():
    data = registry([2, 3, 5, 6, 1, 3, 9], [0, 0, 0, 0, None, None, None])
    assert decisions(score(data, quota=0.5)) == "11001?0"
    assert decisions(score(data, quota=1)) == "1111111"
    assert decisions(score(data.assign(n=1), quota=0.5, size="n")) == "1000100"
    assert decisions(score(data.assign(g=[*"aaaabbb"]), quota=0.5, quota_by="g")) == "1100???"


def test_a_blank_that_might_fit_the_places_left_is_undecided():
    data = registry([1, 2, 2, 2], [0, 1, None, None], members=[2, 9, 1, 9])
    seed = next(s for s in range(99) if lined_up(data.fillna(1), s)["hhid"].iloc[1] == "B")
    assert decisions(score(data, households=4, size="members", seed=seed)) == "10?0"


def test_a_blank_group_or_a_bad_size_is_reported_and_undecided(command):
    data = registry(
        [1] * 8, region=["a", None, "NA", *"aaaaa"], members=[2, 2, 2, None, 0, 2.5, 99, "two"]
    )
    options = {"households": 50, "quota_by": "region", "size": "members"}
    with pytest.warns(ListWarning) as warned:
        found = score(data, **options)
    assert len(warned) == 2
    assert decisions(found) == "1???????"
    assert found["reason"][1:].str.partition(":")[0].tolist() == ["region"] * 2 + ["members"] * 5
    said = command(data, "--households", 50, "--quota-by", "region", "--size", "members")
    assert "as region is blank: 2 households" in said
    assert "from 1 to 75: 5 households" in said
    assert "50 people for each group of region" in said


def test_each_group_has_its_own_places(command):
    data = registry([1, 2, 3, 1, 2, 1], region=[1, 1, 1, 2, 2, 3])
    write("q.csv", "region,places\n1,2\n2,0\n3,4\n9,7\n")
    said = command(data, "--quota-by", "region", "--quotas", "q.csv")
    assert decisions(pd.read_csv("out.csv")) == "110001"
    assert "1 3 0 2 2 0 20 or less 2 2 0 0 0 0 none selected 3 1 0 4 1 3 any score" in said
    assert "7 places to groups that the data lacks, and they stay unfilled: 9" in said
    found = score(data, quota_by="region", quotas={1: 2, 2.0: 0, "3": 4})
    assert [group["unfilled"] for group in found.attrs["groups"]] == [0, 0, 3]


@pytest.mark.parametrize(
    "table",
    [
        "region,places\n1,1\n2,1\n3,2\n",  # the last row is the sum of the others
        "zone;places\nNorth;1\nSouth;1\n3;2\n",
        "number,REGION\n1,North\n1,South\n2,East\n",
    ],
)
def test_a_table_of_quotas_names_groups_by_code_or_label(table):
    data = registry([1, 2] * 3, region=[1, 1, 2, 2, 3, 3])
    labels = {"region": {1: "North", 2: "South", 3: "East"}}
    pyreadstat.write_sav(data, "in.sav", variable_value_labels=labels)
    found = score("in.sav", quota_by="region", quotas=write("q.csv", table))
    assert decisions(found) == "101011"
    assert [group["group"] for group in found.attrs["groups"]] == ["North", "South", "East"]


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ("region,places\nnorth,1\n", "no row for these groups of region: south"),
        ("region,places\nnorth,1\nSouth,1\n", 'Is its "South" meant for "south"'),
        ("region,places\nnorth,1\nsouth,1\nnorth,2\n", "north has more than one row"),
        ("region,places\nnorth,1.000\nsouth,1\n", 'north has "1.000" places'),
        ("region,places\nnorth,-1\nsouth,1\n", 'north has "-1" places'),
        ("region,places\nnorth,1\nsouth,\n", "south"),
        ("region,people\nnorth,1\nsouth,1\n", "without --size a quota counts households"),
        ("a,b\nnorth,1\nsouth,1\n", "needs a column region and a column places"),
    ],
)
def test_a_faulty_table_of_quotas_is_refused(table, fault):
    data = registry([1, 2], region=["north", "south"])
    with pytest.raises(povspec.PovspecError, match=fault):
        score(data, quota_by="region", quotas=write("q.csv", table))


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"cut": 3, "quota": 0.2}, "--cut and --quota each say"),
        ({"quota": 0.2, "households": 3}, "--quota and --households each say"),
        ({"quota_by": "region"}, "--quota-by needs a quota"),
        ({"quotas": {"a": 1}}, "--quotas needs --quota-by"),
        ({"quota": 20}, "use --households"),
        ({"households": 0}, "whole number from 1"),
        ({"cut": np.nan}, "--cut is a score"),
        ({"quota": 0.2, "quota_by": "regoin"}, "--quota-by: no column regoin"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        score(DATA, **options)


def test_repeated_ids_stop_ranks(command):
    assert "1 id is repeated" in command(registry([1, 2]).assign(hhid="A"), "--rank", status=2)
    assert not Path("out.csv").exists()


def test_a_blank_is_not_turned_away_for_want_of_the_place_that_it_would_add():
    """A fifth of four is no place, and a fifth of five is one."""
    assert decisions(score(registry([5, 6, 7, 8, 1], [0, 0, 0, 0, None]), quota=0.2)) == "0000?"
    assert decisions(score(registry([5, 6, 7, 8, 9], [0, 0, 0, 0, None]), quota=0.2)) == "00000"


@pytest.mark.parametrize("size", [None, "members"])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_no_answers_would_select_a_household_that_a_share_turns_away(seed, size):
    full = random_registry(40, seed)
    blank = full.index % 5 == 0
    options = {"quota": 0.3, "quota_by": "region", "size": size, "accept": "tv"}
    turned_away = blank & (score(full.assign(tv=full["tv"].mask(blank)), **options)["poor"] == 0)
    assert turned_away.any()
    for row in full.index[turned_away]:
        best_case = full.assign(tv=full["tv"].mask(blank, 1).mask(full.index == row, 0))
        assert score(best_case, **options)["poor"][row] == 0


def test_a_misspelt_group_gets_no_quota_of_its_own():
    data = registry([1, 2, 9], region=["NCR", "NCR", "n.c.r."])
    with pytest.raises(povspec.PovspecError, match=r'the groups "n\.c\.r\." and "NCR"'):
        score(data, households=1, quota_by="region")
    assert decisions(score(data, quotas={"NCR": 1, "n.c.r.": 0}, quota_by="region")) == "100"
