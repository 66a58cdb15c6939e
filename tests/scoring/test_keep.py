"""Columns that are copied to the scores."""

from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import povspec
from registries import by_eye, registry


def score(*arguments, **options):
    return povspec.score(by_eye(), *arguments, **options)


def test_text_keeps_its_zeros_and_is_never_a_formula(cli):
    kept = {"Zone": ["007", "99"], "name": ["=1+1", "Zoë"], "n": ["3", "99"], "x": ["1.10", "2"]}
    registry([1, 5], **kept).to_csv("in.csv", index=False)
    by_eye().save("tool.json")
    options = ("--keep", "zone,name", "--keep", "n,x,hhid", "--missing", "99")
    cli("score", "tool.json", "in.csv", "-o", "out.csv", *options)
    found = pd.read_csv("out.csv", dtype=str)
    assert list(found)[:6] == ["hhid", *kept, "score"]
    assert found[list(kept)].to_dict("list") == kept | {"name": ["'=1+1", "Zoë"]}
    cli("score", "tool.json", "in.csv", "-o", "out.xlsx", *options)
    cells = openpyxl.load_workbook("out.xlsx").active[2][1:5]
    assert [cell.value for cell in cells] == ["007", "=1+1", 3, "1.10"]
    assert cells[1].data_type == "s"


def test_our_names_are_never_taken():
    data = registry([1, 5], Poor=[0, 1], kept_poor="x", rank=7, from_tv=1, from_town=2)
    found = score(data, keep="Poor,kept_poor,rank,from_tv,from_town", explain=True)
    names = ["kept_Poor", "kept_kept_poor", "kept_rank", "kept_from_tv", "from_town"]
    assert list(found)[1:6] == names
    assert found[["kept_Poor", "poor"]].to_numpy().tolist() == [[0, 1], [1, 0]]


def test_a_frames_columns_keep_their_types():
    data = registry(
        [1, 5], seen=pd.to_datetime(["2024-03-01", None]), ok=[True, False],
        zone=pd.Categorical(["b", "a"]), phone=pd.array([2**60 + 1, None]),
    ).set_axis([7, 7])  # fmt: skip
    names = ["seen", "ok", "zone", "phone"]
    pd.testing.assert_frame_equal(score(data, keep=names)[names], data[names])
    data.to_parquet("in.parquet", index=False)
    assert score("in.parquet", keep="phone")["phone"][0] == 2**60 + 1
    for suffix, read in (("xlsx", pd.read_excel), ("dta", pd.read_stata)):
        score("in.parquet", f"out.{suffix}", keep="phone")
        options = {"dtype": str, "engine": "calamine"} if suffix == "xlsx" else {}
        assert read(f"out.{suffix}", **options)["phone"][0] == str(2**60 + 1)


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_go_beside_their_codes_or_else_in_their_place(suffix):
    data = registry([1, 5, 2, 2], zone=[2, 1, 3, None], phone=71234567890.0)
    labels = {"zone": {1: "North", 2: "South"}}
    pyreadstat.write_sav(data, "in.sav", variable_value_labels=labels)
    score("in.sav", f"out.{suffix}", keep="zone")
    found, about = getattr(pyreadstat, f"read_{suffix}")(f"out.{suffix}")
    assert found["zone"].fillna(0).tolist() == [2, 1, 3, 0]
    assert about.variable_value_labels == labels
    pyreadstat.write_sav(data[:3], "full.sav", variable_value_labels=labels)  # so whole numbers
    score("full.sav", f"full-out.{suffix}", keep="zone")
    _, about = getattr(pyreadstat, f"read_{suffix}")(f"full-out.{suffix}")
    assert about.variable_value_labels == labels
    score("in.sav", "out.csv", keep="zone,phone")
    found = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert found["zone"].tolist() == ["South", "North", "3", ""]
    assert set(found["phone"]) == {"71234567890"}


def test_parts_that_store_a_column_differently_lose_nothing():
    Path("parts").mkdir()
    registry([1], a=1, b=7).to_parquet("parts/1.parquet")
    registry([2], a=2.5, b="007").assign(hhid="B").to_parquet("parts/2.parquet")
    found = score("parts", keep="a,b")
    assert found[["a", "b"]].to_dict("list") == {"a": [1, 2.5], "b": ["7", "007"]}
