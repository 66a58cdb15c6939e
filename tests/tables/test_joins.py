import numpy as np
import pandas as pd
import pytest

import povspec
from povspec.api.inputs import document_of
from povspec.files.ledger import in_english
from povspec.plugin.registry import Registry
from povspec.tables.database import private_database
from povspec.tables.dataset import open_data
from povspec.tables.table import read_whole
from support import write

NAN = np.nan
ROLES = ["Head", "Spouse", "Child", "Child"]


@pytest.fixture(autouse=True)
def _files():
    write("hh.csv", "hid,village,y\n01,a,50\n02,b,150\n03,a,200\n04,c,90\n")
    write(
        "people.csv",
        "hid,role,age\n1,Head,40\n1,Child,10\n1,Child,\n2,Head,70\n3,Head,\n9,Head,30\n",
    )
    write("villages.csv", "name,road\nA,1\nB,0\nZ,1\n")


def read(columns, **data):
    document, _ = document_of({"data": {"path": "hh.csv", **data}})
    with private_database() as database:
        return read_whole(open_data(document, Registry().reader, database), columns)


def roster(**columns):
    return [{"path": "people.csv", "key": "hid", "columns": columns}]


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("count()", [3, 1, 1, 0]),
        ("count(age < 15)", [1, 0, 0, 0]),
        ("share(age < 15)", [0.5, 0, NAN, NAN]),
        ("any(age > 60)", [0, 1, 0, 0]),
        ("all(age > 15)", [0, 1, NAN, NAN]),
        ("sum(age)", [50, 70, NAN, NAN]),
        ("mean(age)", [25, 70, NAN, NAN]),
        ("max(age) - min(age)", [30, 0, NAN, NAN]),
        ("max(min(age, 20))", [20, 20, NAN, NAN]),
        ('only(age, role == "head")', [40, 70, NAN, NAN]),
    ],
)
def test_summaries(summary, expected):
    frame = read(["x"], join=roster(x=summary))
    assert frame.columns["x"].numbers() == pytest.approx(expected, nan_ok=True)


def test_unmatched_rows_are_counted_and_no_household_is_lost():
    join = [*roster(n="count()"), {"path": "villages.csv", "key": {"village": "name"}}]
    frame = read(["road", "n"], join=join)
    assert frame.columns["road"].numbers() == pytest.approx([1, 0, 1, NAN], nan_ok=True)
    for file in ("people.csv", "villages.csv"):
        assert in_english(frame.ledger)[f"rows of {file} that match no household"] == 1
        assert in_english(frame.ledger)[f"households with no row in {file}"] == 1


def test_where_comes_after_joins_and_is_counted():
    frame = read(["y"], join=roster(oldest="max(age)"), where="oldest < 50")
    assert frame.columns["y"].numbers().tolist() == [50]
    assert in_english(frame.ledger)["rows of hh.csv left out by where: oldest < 50"] == 1
    assert in_english(frame.ledger)["rows of hh.csv left out as oldest < 50 meets a blank"] == 2


DIFFERENT_KEYS = [
    ("01", "1"), ("12e3", "12000"), ("12345678901234567890", "12345678901234567891"),
    ("1.1", "1.10"), ("7", "7.0"), ("ab", "AB"), ("1 11", "11 1"), ("1 111", "1111"),
    ("1.10", "1,10"), ("1.00000000000000001", "1.00000000000000002"),
]  # fmt: skip


def write_keys(file, key, **columns):
    table = pd.DataFrame({"hid": key, **columns})
    table.to_parquet(file) if file.endswith(".parquet") else table.to_csv(file, index=False)
    return file


def members(households, people):
    join = [{"path": people, "key": "hid", "columns": {"n": "count()"}}]
    return read(["n"], path=households, join=join).columns["n"].numbers().tolist()


@pytest.mark.parametrize(("one", "other"), DIFFERENT_KEYS)
def test_keys_that_differ_in_a_file_stay_apart(one, other):
    write_keys("hh.csv", [one, other], y=1)
    write_keys("people.csv", [other, one, other], age=30)
    assert members("hh.csv", "people.csv") == [1, 2]
    write_keys("hh.csv", [one], y=1)
    assert members("hh.csv", "people.csv") == [1]


@pytest.mark.parametrize(("one", "other"), DIFFERENT_KEYS)
def test_clusters_and_strata_that_differ_in_a_file_stay_apart(one, other):
    write_keys("hh.csv", [one, other] * 4, x=range(8), z=[1, 0, 0, 1, 1, 1, 0, 1])
    for role in ("cluster", "strata"):
        results = povspec.fit(
            "~ x + z, method=pca", "hh.csv", folds=0, bootstrap=0, **{role: "hid"}
        )
        design = results.study.survey.design
        assert len(set(design.cluster if role == "cluster" else design.stratum)) == 2


@pytest.mark.parametrize(
    ("here", "there"),
    [
        (["007", "010"], [7, 10]),
        (["7.0", "1e+05"], [7.0, 100000.0]),
        (["1.10", "1.20"], [1.1, 1.2]),
        (["1,1", "1,10"], ["1.1", "1.10"]),
        (["ab", "Cd"], ["AB", "CD"]),
        (["1", "12345678901"], [1.0, 12345678901.0]),
        (["    1  1", "    1 11"], ["1  1", "1 11"]),
        (["Thie\u0300s", "x"], ["Thiès", "x"]),
        (["007", "a", "A"], ["7", "a", "A"]),  # case matters here, and zeros still do not
    ],
)
def test_files_that_only_spell_their_keys_differently_are_joined(here, there):
    write_keys("hh.csv", here, y=1)
    write_keys("people.parquet", [*there, there[0]], age=30)
    assert members("hh.csv", "people.parquet") == [2, 1, 1][: len(here)]


def test_a_key_of_several_columns_is_spelled_differently_as_a_whole():
    write("hh.csv", "village,hid,y\na,01,1\nb,1,2\n")
    write("more.csv", "village,hid,z\nB,1,20\nA,1,10\n")
    frame = read(["z"], join=[{"path": "more.csv", "key": ["village", "hid"]}])
    assert frame.columns["z"].numbers().tolist() == [10, 20]


def test_a_number_that_could_be_either_of_two_keys_is_a_fault():
    write_keys("hh.csv", ["1.1", "1.10", "2"], y=1)
    write_keys("people.parquet", [1.1, 1.1, 2], age=30)
    fault = r"hh\.csv has the keys 1\.1 and 1\.10, but people\.parquet stores its key as a number"
    with pytest.raises(povspec.PovspecError, match=fault):
        members("hh.csv", "people.parquet")
    write_keys("people.parquet", [2], age=30)
    assert members("hh.csv", "people.parquet") == [0, 0, 1]


def test_a_key_that_has_lost_digits_is_a_fault():
    write_keys("people.csv", ["1", "1.23457E+16"], age=30)
    with pytest.raises(povspec.PovspecError, match=r"people\.csv, row 3, column hid: 1\.23457E"):
        members("hh.csv", "people.csv")


@pytest.mark.parametrize(
    ("join", "fault"),
    [
        (
            [{"path": "people.csv", "key": "hid"}],
            r"people\.csv, rows 2, 3, 4: the key hid repeats \(1\)",
        ),
        (roster(x='only(age, role == "Child")'), r"more than one member in 1 household.*rows 3, 4"),
        (roster(x="age"), "a value for each member"),
        (roster(y="count()"), "has a column y"),
        ([{"path": "villages.csv", "key": {"hid": "name"}}], "no household matches"),
        ([{"path": "villages.csv", "key": "village"}], r"in villages\.csv: no column village"),
        ([{"path": "other.csv", "key": "hid"}], r"y is in other\.csv too, with other values"),
    ],
)
def test_faults(join, fault):
    write("other.csv", "hid,y\n1,51\n")
    with pytest.raises(povspec.PovspecError, match=fault):
        read(["y"], join=join)


def write_larger_survey():
    """Households of 3, 1, 2, 4 and no members."""
    write("hh.csv", "hid,y\n1,50\n2,150\n3,200\n4,70\n5,90\n")
    members = [(hid, role) for hid, size in enumerate([3, 1, 2, 4], 1) for role in ROLES[:size]]
    write("people.csv", "hid,role\n" + "".join(f"{hid},{role}\n" for hid, role in members))


def test_a_registry_that_is_a_roster_is_scored_through_a_spec(cli):
    write_larger_survey()
    tool = povspec.fit(
        "log(y) ~ n, method=ols", {"path": "hh.csv", "join": roster(n="count()")}, id="hid"
    ).tool
    tool.save("tool.json")
    write(
        "registry.yaml",
        "data:\n  path: people.csv\n  where: role == 'Head'\n"
        "  join: [{path: people.csv, key: hid, columns: {n: count()}}]\n",
    )
    assert "Scored 4 of 4" in cli("score", "tool.json", "--spec", "registry.yaml", "-o", "out.csv")
    line = np.polyfit([3, 1, 2, 4, 0], np.log([50, 150, 200, 70, 90]), 1)
    scored = np.loadtxt("out.csv", delimiter=",", skiprows=1, usecols=1)
    assert scored == pytest.approx(np.polyval(line, [3, 1, 2, 4]))


def test_a_household_without_a_head_is_counted_as_lost():
    write("hh.csv", "hid,role\n1,Head\n1,Child\n2,Child\n2,Child\n")
    join = [{"path": "hh.csv", "key": "hid", "columns": {"n": "count()"}}]
    ledger = in_english(read(["n"], join=join, where="role == 'Head'").ledger)
    assert ledger["whole households of hh.csv lost, as none of their rows passes where"] == 1


def test_a_household_missing_from_the_roster_is_not_scored_as_one_of_no_members():
    write_larger_survey()
    data = {"path": "hh.csv", "join": roster(n="count()")}
    tool = povspec.fit("log(y) ~ n, method=ols", {**data, "where": "n > 0"}).tool
    assert povspec.score(tool, data)["reason"].fillna("").tolist() == [
        *[""] * 4,
        'n: impossible answer "0" (allowed: whole numbers from 1 to 10)',
    ]


def test_members_without_a_value_are_counted_and_all_of_them_are_a_fault():
    ledger = in_english(read(["x"], join=roster(x="count(age < 15)")).ledger)
    assert ledger["rows of people.csv that count(age < 15) passes over, as they have no value"] == 2
    write("people.csv", "hid,age\n1,\n2,\n")
    with pytest.raises(povspec.PovspecError, match="age < 15 is missing on every row of people"):
        read(["x"], join=roster(x="count(age < 15)"))
