"""A row of totals is known by its sums, and a household is never taken for one unreported."""

import random

import numpy as np
import pytest
import xlsxwriter

import povspec
from povspec.files.formats import blocks
from support import fit, write

HEADER = "id,weight,size,y\n"
FOUR = ["1,10,3,500\n", "2,10,5,800\n", "3,10,2,1500\n", "4,10,6,2500\n"]
NORTH, SOUTH = "".join(FOUR[:2]), "".join(FOUR[2:])
BODY = NORTH + SOUTH


def outcome(path):
    """The number of households, the poverty rate, and the rows skipped as totals."""
    results = fit("poor ~ 1, method=lpm", path, welfare="y", line=1000, weight="weight")
    skipped = results["ledger"].get(f"rows of notes or totals skipped in {path}", 0)
    return results["households"], results["lines"]["poor"]["rate"]["estimate"], skipped


def with_ids(ids):
    return "".join(name + row[1:] for name, row in zip(ids, FOUR, strict=True))


TOTALS = {
    "sum": (BODY + "Sum,40,16,5300\n", 1),
    "Russian": (BODY + "Итого,40,16,5300\n", 1),
    "no label": (BODY + ",40,16,5300\n", 1),
    "formatted": (BODY + 'Jumla,40,16,"5,300"\n', 1),
    "one column": (BODY + "Jumla,,,5300\n", 1),
    "a sum and means": (BODY + "Ensemble,40,4,1325\n", 1),
    "mean": (BODY + "Moyenne,10,4,1325\n", 1),
    "several": (BODY + "Soma,40,16,5300\nMédia,10,4,1325\nMediana,10,4,1150\n", 3),
    "above": ("País,40,16,5300\n" + BODY, 1),
    "over a note": (BODY + "Toplam,40,16,5300\n\nSource: the survey\n", 2),
    "subtotals": (f"{NORTH}Nord,20,8,1300\n{SOUTH}Sud,20,8,4000\nTout,40,16,5300\n", 3),
    "subtotals above": (f"Zone 1,20,8,1300\n{NORTH}Zone 2,20,8,4000\n{SOUTH}", 2),
    "a lone household": (f"{FOUR[0]}A,10,3,500\n{FOUR[1]}{SOUTH}B,30,13,4800\n", 2),
    "among codes": (with_ids(["H1", "H2", "H3", "H4"]) + "Sum,40,16,5300\n", 1),
    "a household without an id": (with_ids(["1", "", "3", "4"]) + ",40,16,5300\n", 1),
    "a household with a word": (with_ids(["1", "2", "3", "new"]) + "Sum,40,16,5300\n", 1),
}


@pytest.mark.parametrize("case", TOTALS)
def test_totals_are_skipped_and_counted(case):
    text, skipped = TOTALS[case]
    write("hh.csv", HEADER + text)
    assert outcome("hh.csv") == (4, 50, skipped)


def test_a_total_in_a_workbook():
    with xlsxwriter.Workbook("hh.xlsx") as book:
        sheet = book.add_worksheet()
        for i, line in enumerate((HEADER + BODY + "Sum,40,16,5300").splitlines()):
            sheet.write_row(i, 0, [int(c) if c.isdigit() else c for c in line.split(",")])
    assert outcome("hh.xlsx") == (4, 50, 1)


NAMED = ["Ana", "Luis", "Eva", "Juan"]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (with_ids(NAMED) + "Suma,40,16,5300\n", 6),
        ("Suma,40,16,5300\n" + with_ids(NAMED), 2),
        ("Ana,10,3,500\nLuis,10,5,800\nNorte,20,8,1300\nEva,10,2,1500\nJuan,10,6,2500\n", 4),
        (with_ids(NAMED) + "Promedio,10,4,1325\n", 6),
    ],
    ids=range(4),
)
def test_a_total_that_looks_like_a_household_is_a_fault(text, row):
    write("hh.csv", HEADER + text)
    with pytest.raises(povspec.PovspecError, match=f"row {row}: .* sums or means.* H1, H2"):
        outcome("hh.csv")
    cured = [f"H{i},{line}\n" for i, line in enumerate(text.splitlines())]
    write("hh.csv", "code," + HEADER + "".join(cured))
    assert outcome("hh.csv")[0] == 5


@pytest.mark.parametrize("last", ["5,10,4,5300", "5,40,16,5300", ",10,7,5300", "5,10,4,1325"])
def test_a_household_that_equals_a_sum_stays(last):
    write("hh.csv", HEADER + BODY + last + "\n")
    assert outcome("hh.csv")[::2] == (5, 0)


@pytest.mark.parametrize("group", [7, 150, 900])
def test_totals_across_blocks(group, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 4000)
    chance = random.Random(group)
    rows = np.array([[10, chance.randint(1, 9), chance.randint(1, 1999)] for _ in range(900)])
    text = HEADER
    starts = range(0, 900, group)
    for start in starts:
        part = rows[start : start + group]
        text += "".join(f"{start + i},{w},{n},{y}\n" for i, (w, n, y) in enumerate(part))
        text += "Jumla,{},{},{}\n".format(*part.sum(axis=0))
    write("hh.csv", text)
    rate = pytest.approx(100 * np.mean(rows[:, 2] < 1000))
    assert outcome("hh.csv") == (900, rate, len(starts))


def test_households_that_add_up_by_chance_stay():
    chance = random.Random(1)
    regions = chance.choices(["North", "South", ""], k=3000)
    rows = [f"{region},{chance.randint(1, 6)},{chance.randint(1, 6) * 300}\n" for region in regions]
    write("hh.csv", "region,weight,y\n" + "".join(rows))
    assert outcome("hh.csv")[::2] == (3000, 0)
