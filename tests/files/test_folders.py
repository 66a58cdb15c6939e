"""Folders and patterns: every file is read once, or is named."""

from pathlib import Path

import pandas as pd
import pytest

from povspec import PovspecError
from povspec.tables.table import read_whole
from reading import cells, columns, notes_on, opened, workbook
from support import write


def part(path, *ids):
    write(path, "id,tv\n" + "".join(f"{number},1\n" for number in ids))


def ids(path):
    return [int(cell) for cell in cells(path, "id")["id"]]


@pytest.mark.parametrize("path", ["d", "d/*", "d/**", "d/**/*.*", "d\\*"])
def test_every_format_is_read_and_every_other_file_is_named(path):
    part("d/a.csv", 1)
    workbook("d/b.xlsx", [["id", "tv"], [2, 1]])
    pd.DataFrame({"ID": [3], "tv": [1]}).to_stata("d/c.dta")
    skipped = ["_temporary/0/a.csv", ".old/a.csv", "~$b.xlsx", "_a.csv", "form.pdf", "README.txt"]
    for name in skipped:
        part(f"d/{name}", 1)
    assert ids(path) == [1, 2, 3]
    assert [name for name in skipped if name not in notes_on(path)] == []


def test_a_hidden_name_that_is_asked_for_is_read():
    part("_d/_a.csv", 1)
    part("_d/b.csv", 2)
    assert [ids(path) for path in ("_d", "_d/_a.csv", "_d/_*.csv")] == [[2], [1], [1]]


@pytest.mark.parametrize("path", ["d", "d/region=*", "d/*/*/p.*"])
def test_folders_give_columns(path):
    part("d/region=1/area=San%20Jos%C3%A9/p.csv", 1, 2)
    part("d/region=2/area=__HIVE_DEFAULT_PARTITION__/p.csv", 3)
    Path("d/region=3/area=01").mkdir(parents=True)
    pd.DataFrame({"id": [4], "tv": [1]}).to_parquet("d/region=3/area=01/p.parquet")
    assert cells(path, "region") == {"region": [1, 1, 2, 3]}
    assert cells(path)["area"] == ["San José", "San José", None, "01"]


def test_a_column_in_the_file_beats_its_folder():
    write("d/region=1/p.csv", "id,Region\n1,North\n")
    assert cells("d") == {"id": ["1"], "Region": ["North"]}


def test_parts_of_one_name_stay_distinct():
    write("d/north/2024/p.csv", "id,tv\n1,1\n\n2,1\n")
    write("d/south/2024/p.csv", "id,tv\n3,x\n\n\n4,1\n")
    with pytest.raises(PovspecError, match=r"^d/south/2024/p\.csv, row 2, column tv"):
        columns("d")["tv"].numbers()
    ledger = read_whole(opened("d"), ["id"]).ledger
    skipped = {entry.values["file"]: rows for entry, rows in ledger.items()}
    assert skipped == {"d/north/2024/p.csv": 1, "d/south/2024/p.csv": 2}
    write("d/south/2024/p.csv", "")
    with pytest.raises(PovspecError, match=r"^d/south/2024/p\.csv: the file is empty"):
        cells("d")


def test_brackets_in_a_real_name_are_not_a_pattern():
    part("s[1].csv", 1)
    part("s1.csv", 2)
    part("d[1]/a.csv", 3)
    part("d1/a.csv", 4)
    assert [ids(path) for path in ("s[1].csv", "d[1]/*.csv", "s[0-9].csv")] == [[1], [3], [2]]


def test_one_table_in_two_formats_is_not_doubled():
    part("d/hh.csv", 1)
    pd.DataFrame({"id": [1], "tv": [1]}).to_stata("d/hh.dta")
    with pytest.raises(PovspecError, match=r"hh\.csv and hh\.dta may be one table.*\*\.dta"):
        ids("d")
    assert ids("d/*.dta") == [1]


def test_a_table_that_is_no_part_is_named_with_its_cure():
    part("d/a.csv", 1)
    workbook("d/codebook.xlsx", [["variable", "meaning"], ["tv", "Television"]])
    with pytest.raises(
        PovspecError, match=r"d/codebook\.xlsx: no column id.*start its name with _"
    ):
        ids("d")
    Path("d/codebook.xlsx").rename("d/_codebook.xlsx")
    assert ids("d") == [1]


def test_a_linked_folder_is_read():
    part("d/a.csv", 1)
    part("elsewhere/b.csv", 2)
    Path("d/more").symlink_to(Path("elsewhere").resolve(), target_is_directory=True)
    Path("d/self").symlink_to(Path("d").resolve(), target_is_directory=True)
    assert ids("d") == [1, 2]


def test_a_folder_with_nothing_to_read():
    write("d/form.pdf", "x")
    with pytest.raises(PovspecError, match=r"holds no table that can be read, only form\.pdf"):
        ids("d")
