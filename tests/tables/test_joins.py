import numpy as np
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


def test_keys_that_differ_only_by_zeros_or_late_digits_stay_apart():
    for one, other in (
        ("01", "1"),
        ("12e3", "12000"),
        ("12345678901234567890", "12345678901234567891"),
    ):
        write("hh.csv", f"hid,y\n{one},1\n{other},2\n")
        write("more.csv", f"hid,z\n{other},20\n{one},10\n")
        frame = read(["z"], join=[{"path": "more.csv", "key": "hid"}])
        assert frame.columns["z"].numbers().tolist() == [10, 20]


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
