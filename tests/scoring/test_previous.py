"""Who enters and who leaves, since an earlier list."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import povspec
from registries import by_eye, random_registry, registry
from support import write

pytestmark = pytest.mark.filterwarnings("ignore::povspec.scoring.summary.ListWarning")
FORMATS = ["csv", "tsv.gz", "parquet", "xlsx", "dta", "sav"]


def score(*arguments, **options):
    return povspec.score(by_eye(), *arguments, **options)


def test_every_change_is_named_and_nobody_is_lost(cli):
    by_eye().save("tool.json")
    score(registry([1, 1, 1, 5, 5, 5, 1, 5]), "old.csv")
    now = registry([1, 5, None, 1, 5, None, 1, 5]).assign(hhid=[*"ABCDEFXY"])
    now.to_csv("in.csv", index=False)
    said = cli("score", "tool.json", "in.csv", "-o", "new.xlsx", "--previous", "old.csv")
    expected = "stays leaves unresolved enters stays_out undecided enters stays_out"
    assert pd.read_excel("new.xlsx", engine="calamine")["change"].tolist() == expected.split()
    assert "stays_out 2, enters 2, undecided 1, leaves 1, stays 1, unresolved 1, absent 1" in said
    assert "now absent from the data: G." in said
    assert "now undecided: C." in said
    follow_up = pd.read_csv("new-follow-up.csv").to_dict("list")
    assert follow_up == {"hhid": ["G", "C"], "change": ["absent", "unresolved"]}
    assert score(now, previous="old.csv").attrs["follow_up"] == {"G": "absent", "C": "unresolved"}
    again = ("score", "tool.json", "in.csv", "-o", "old.csv", "--previous", "old.csv")
    assert "is an input" in cli(*again, status=2)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "=A1", "'+b", " é"],
        ["1.0", "2.0", "3.0", "1e+05", "123456789012.0"],
        [2**60 + number for number in range(5)],
        np.array([1.1, 1.2, 2.1, 2.2, 3], np.float32),
    ],
    ids=["text", "as pandas writes", "long", "single"],
)
@pytest.mark.slow
def test_ids_match_through_every_format(ids, suffix):
    data = registry([1, 5, 1, 5, 1]).assign(hhid=ids)
    is_text = isinstance(ids[0], str)
    path = "in.csv" if is_text else "in.parquet"
    (data.to_csv if is_text else data.to_parquet)(path, index=False)
    score(path, f"old.{suffix}")
    found = score(path, previous=f"old.{suffix}")
    assert found["change"].tolist() == ["stays", "stays_out"] * 2 + ["stays"]
    assert not found.attrs["follow_up"]


def test_parts_and_row_order_do_not_matter(as_census):
    then, now = random_registry(300, seed=1), random_registry(280, seed=2)
    now.to_parquet("now.parquet", row_group_size=50)
    with as_census(30):
        found = score("now.parquet", previous=score(then))
    listed = set(then["hhid"][then["rooms"] < 3])
    was, is_now = now["hhid"].isin(listed), now["rooms"] < 3
    expected = np.select([was & is_now, was, is_now], ["stays", "leaves", "enters"], "stays_out")
    assert found["change"].tolist() == expected.tolist()
    assert set(found.attrs["follow_up"]) == listed - set(now["hhid"])


def test_lost_zeros_are_pointed_out():
    earlier = pd.DataFrame({"hhid": [9, 10], "poor": 1})
    with pytest.warns(UserWarning, match="1 of the absent ids differ .* leading zeros"):
        score(registry([1, 1]).assign(hhid=["09", "10"]), previous=earlier)


@pytest.mark.parametrize(
    ("earlier", "ids", "fault"),
    [
        ("hhid,poor\nA,1\nA,0\n", "AB", "old.csv: some ids are repeated, such as A"),
        ("hhid,poor\nA,1\nB,0\n", "AA", "1 id is repeated"),
        ("hhid,poor\nA,1\nB,0\n", "A ", "row 2: the id is blank"),
        ("hhid,poor\nX,1\nY,0\n", "AB", "no id in common"),
        ("hhid,poor\nA,2\nB,0\n", "AB", "poor is 2"),
        ("hhid,score\nA,1\nB,0\n", "AB", "no column poor"),
        ("folio,poor\nA,1\nB,0\n", "AB", "no column hhid"),
    ],
)
def test_lists_that_cannot_be_matched_are_refused(earlier, ids, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        score(registry([1, 2]).assign(hhid=[*ids]), "new.csv", previous=write("old.csv", earlier))
    assert not list(Path().glob("new*"))


def test_an_unresolved_household_is_followed_up_until_it_has_a_decision():
    now = registry([None, 5])
    second = score(now, previous=score(registry([1, 5])))
    assert score(now, previous=second).attrs["follow_up"] == {"A": "unresolved"}
    assert score(registry([5, 5]), previous=second)["change"].tolist() == ["leaves", "stays_out"]
