"""An id goes out as it came in, so that scores merge back onto their input."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import povspec
from povspec.scoring.stata_spss import SPSS, STATA, variable_names
from support import DESIGN, country, fit, write

SIZES = [2, 5, 8]
IDS = {
    "small": [7, 8, 100000],
    "long": [123456789012345, 123456789012346, 2147483647],
    "padded": ["    1  1", "    1 11", "   11  1"],
    "zeros": ["007", "7", "A7"],
    "accents": ["Thiès-1", "THIÈS-1", "Łódź"],
    "twenty digits": ["12345678901234567890", "12345678901234567891", "x"],
}


@pytest.fixture(scope="module")
def tool():
    return fit("poor ~ hhsize, method=probit", country(400), **DESIGN).tool


def save(table, path):
    writers = {
        ".csv": lambda: table.to_csv(path, index=False),
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.to_parquet(path),
        ".dta": lambda: table.to_stata(path, write_index=False, version=118),
        ".sav": lambda: pyreadstat.write_sav(table, path),
    }
    writers[Path(path).suffix]()
    return path


def load(path):
    """With the types that the file gives its cells. A CSV's are guessed, as any import does."""
    if path.endswith(".xlsx"):
        header, *rows = openpyxl.load_workbook(path).active.values
        return pd.DataFrame(rows, columns=header)
    readers = {
        ".csv": pd.read_csv,
        ".parquet": pd.read_parquet,
        ".dta": pd.read_stata,
        ".sav": lambda path: pyreadstat.read_sav(path)[0],
    }
    return readers[Path(path).suffix](path)


def households(ids, name="hhid"):
    return pd.DataFrame({name: ids, "hhsize": SIZES})


def assert_merges(tool, source, out, on="hhid"):
    povspec.score(tool, source, out)
    merged = load(source).merge(load(out)[::-1], on=on, validate="1:1")
    assert merged["hhsize"].tolist() == SIZES
    assert merged["score"].is_monotonic_decreasing  # larger households are poorer


@pytest.mark.parametrize("source", ["csv", "xlsx", "parquet", "dta", "sav"])
@pytest.mark.parametrize("ids", IDS)
@pytest.mark.slow
def test_scores_merge_back_in_every_format(tool, ids, source):
    path = save(households(IDS[ids]), f"in.{source}")
    for out in ("csv", "xlsx", "dta", "sav", "parquet"):
        if (source, out) != ("csv", "parquet") or isinstance(IDS[ids][0], str):
            assert_merges(tool, path, f"out.{out}")


@pytest.mark.parametrize("out", ["dta", "sav", "parquet"])
@pytest.mark.parametrize("ids", [[103040008, 103040016, 5], [1.1, 1.2, 101.3]])
def test_statas_single_precision_ids_merge_back(tool, ids, out):
    assert_merges(tool, save(households(np.array(ids, "float32")), "in.dta"), f"out.{out}")


@pytest.mark.parametrize(
    ("ids", "written"),
    [
        (np.array([103040008, 1.1, 5], "float32"), ["103040008", "1.1", "5"]),
        ([12345678901.0, np.nan, 5], ["12345678901", "", "5"]),
    ],
)
def test_a_csv_has_every_digit_of_a_numeric_id(tool, ids, written):
    povspec.score(tool, save(households(ids), "in.dta"), "out.csv")
    assert pd.read_csv("out.csv", dtype=str, na_filter=False)["hhid"].tolist() == written


@pytest.mark.parametrize("out", ["xlsx", "dta", "sav"])
@pytest.mark.parametrize(
    ("source", "ids", "written"),
    [
        ("dta", ["1", "2", "3"], ["1", "2", "3"]),
        ("xlsx", ["1", "2", "3"], ["1", "2", "3"]),
        ("csv", ["007", "008", "009"], ["007", "008", "009"]),
        ("csv", ["7", "7.0", "8"], ["7", "7.0", "8"]),
        ("csv", ["1.1", "1.10", "2"], ["1.1", "1.10", "2"]),
        ("csv", ["99999", "1e+05", "7.0"], [99999, 100000, 7]),
        (
            "parquet",
            [-(2**53) - 1, 2**53 + 1, 2**62],
            [f"-{2**53 + 1}", f"{2**53 + 1}", f"{2**62}"],
        ),
    ],
)
def test_text_stays_text_and_no_digit_is_lost(tool, source, ids, written, out):
    povspec.score(tool, save(households(ids), f"in.{source}"), f"out.{out}")
    assert load(f"out.{out}")["hhid"].tolist() == written


def test_one_id_in_a_late_part_keeps_all_of_them_text(tool):
    write("parts/1.csv", "hhid,hhsize\n1,2\n2,5\n")
    write("parts/2.csv", "hhid,hhsize\n02,8\n")
    povspec.score(tool, "parts", "out.dta")
    assert load("out.dta")["hhid"].tolist() == ["1", "2", "02"]


def test_a_numeric_id_stays_one_beside_a_joined_csv(tool):
    save(households([1, 2, 3]).drop(columns="hhsize"), "in.dta")
    save(households([1, 2, 3]), "sizes.csv")
    data = {"path": "in.dta", "join": [{"path": "sizes.csv", "key": "hhid"}]}
    assert povspec.score(tool, data)["hhid"].tolist() == [1, 2, 3]


def test_the_id_keeps_its_files_name(tool):
    assert_merges(tool, save(households([1, 2, 3], "HHID"), "in.dta"), "out.dta", on="HHID")
    povspec.score(tool, save(households([1, 2, 3], "hh.id"), "in.sav"), "out.sav", id="hh.id")
    assert "hh.id" in load("out.sav")
    povspec.score(tool, save(households([1, 2, 3], "Hh id"), "in.csv"), "out.dta", id="Hh id")
    assert pyreadstat.read_dta("out.dta")[1].column_names_to_labels["Hhid"] == "Hh id"


@pytest.mark.parametrize(
    ("source", "rounded"),
    [
        ("xlsx", 12345678901234567),
        ("xlsx", 1234567890123456),
        ("dta", 2.0**53),
        ("parquet", 1e17),
        ("csv", "1.23457E+16"),
        ("csv", "1,23457E+11"),
        ("csv", "1.030e+08"),
        ("csv", "1.23456789012346e+16"),
    ],
)
def test_an_id_that_has_lost_digits_is_a_fault(tool, source, rounded):
    first = ["1", "2"] if source == "csv" else [1, 2]
    path = save(households([*first, rounded]), f"in.{source}")
    fault = rf"in\.{source}, row [34], column hhid: .* may have lost its last digits"
    with pytest.raises(povspec.PovspecError, match=fault):
        povspec.score(tool, path, "out.csv")
    with pytest.raises(povspec.PovspecError, match=fault):
        povspec.estimate(tool, path, cluster="hhid")
    with pytest.raises(povspec.PovspecError, match=fault):
        povspec.fit("~ hhsize, method=pca", path, id="hhid")


PAIRS = [("1.1", "1.10"), ("a", "A"), ("01", "1"), ("7", "7.0"), ("1 111", "1111"), ("1 1", "1  1")]


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_ids_groups_and_clusters_that_differ_never_merge(tool, one, other):
    save(households([one, other, "9"]), "in.csv")
    assert not povspec.score(tool, "in.csv", quota=0.5).attrs["repeated_ids"]
    rates = []
    for codes in ([one, other], ["x", "y"]):
        table = pd.DataFrame({"area": np.repeat(codes, 2), "hhsize": [2, 3, 7, 8]})
        rates.append(povspec.estimate(tool, save(table, "in.csv"), by="area", cluster="area"))
    sizes = rates[0].set_index("group")["households"].to_dict()
    assert sizes == {"all": 4, one: 2, other: 2}
    assert rates[0]["sampling_se"][0] == pytest.approx(rates[1]["sampling_se"][0])
    assert rates[0]["sampling_se"][0] > 0


def test_a_group_called_no_answer_is_not_the_blanks(tool):
    table = households([1, 2, 3]).assign(area=["no answer", None, None])
    assert povspec.estimate(tool, table, by="area")["households"].tolist() == [3, 1, 2]


def test_the_lottery_is_the_same_from_any_format(tool):
    table = pd.DataFrame({"hhid": 10.0**11 + np.arange(40), "hhsize": 4})
    paths = [save(table, "in.sav"), save(table.astype(int), "in.csv")]
    one, other = (povspec.score(tool, path, quota=0.5)["poor"].tolist() for path in paths)
    assert one == other


def test_a_dta_is_of_the_format_that_every_edition_of_stata_opens(tool):
    povspec.score(tool, households([1, 2, 3]), "out.dta")
    assert Path("out.dta").read_bytes().startswith(b"<stata_dta><header><release>118<")


def test_names_are_valid_and_distinct():
    names = ["Score", "score", "a b", "a-b", "2nd", "in", "by", "m²", "_x", "é" * 40, "é" * 41]
    assert variable_names(names, STATA, has_id=False) == [
        "Score", "score", "a_b", "a_b_2", "v_2nd", "v_in", "by", "m_", "_x",
        "é" * 32, "é" * 30 + "_2",
    ]  # fmt: skip
    assert variable_names(names, SPSS, has_id=False) == [
        "Score", "score_2", "a_b", "a_b_2", "v_2nd", "in", "v_by", "m_", "v__x",
        "é" * 32, "é" * 31 + "_2",
    ]  # fmt: skip


@pytest.mark.parametrize("out", ["dta", "sav"])
def test_long_names_and_rates_can_be_written(out):
    names = {
        "tv": "the household owns a working television",
        "fan": "the household owns a working fan",
    }
    data = country(400).rename(columns=names)
    tool = fit("poor ~ ., method=probit", data, **DESIGN, indicators=[*names.values()]).tool
    povspec.score(tool, data, f"out.{out}", explain=True)
    found = load(f"out.{out}")
    parts = found["constant"] + found.filter(like="from_").sum(axis=1)
    assert parts.tolist() == pytest.approx(found["score"].tolist())
    rates = povspec.estimate(tool, data, f"rates.{out}", by="urban")
    assert load(f"rates.{out}")["rate"].tolist() == rates["rate"].tolist()


def test_excel_is_told_that_a_csv_with_accents_is_utf_8(tool):
    povspec.score(tool, households(IDS["accents"]), "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfhhid,")
    povspec.score(tool, households([1, 2, 3], "ID"), "out.csv", id="ID")
    assert Path("out.csv").read_bytes().startswith(b'"ID",')  # unquoted, it means a SYLK file
