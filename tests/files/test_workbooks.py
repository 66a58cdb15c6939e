"""Workbooks as people lay them out and type in them."""

import datetime as dt
import zipfile
from pathlib import Path

import pytest

from povspec import PovspecError
from reading import cells, columns, workbook

FOLDER = Path(__file__).parent / "workbooks"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_merged_titles_headers_districts_and_notes(suffix):
    expected = {
        "id": list(range(1, 13)),
        "district": ["Kolda"] * 10 + ["Matam"] * 2,
        "tv": [0, 1] * 6,
        "fan": [1] * 12,
    }
    assert cells(FOLDER / f"merged.{suffix}", *expected) == expected
    assert list(cells(FOLDER / f"merged.{suffix}")) == [*expected, "share"]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_an_error_cell_is_not_taken_for_a_blank(suffix):
    path = FOLDER / f"merged.{suffix}"
    with pytest.raises(PovspecError, match='row 6, column share: "#DIV/0!" is not a number'):
        columns(path, "id", "share")["share"].numbers()
    cured = columns(path, "id", "share", missing=["#DIV/0!"])["share"]
    assert cured.is_blank().tolist() == [False, True] + [False] * 10


def test_a_header_merged_down_whole_and_an_answer_merged_across():
    rows = [["id", "tv", "fan"], [], [1, "Refused"], [2, "Yes", "No"]]
    path = workbook("a.xlsx", rows, merges=["A1:A2", "B1:B2", "C1:C2", "B3:C3"])
    assert cells(path) == {"id": [1, 2], "tv": ["Refused", "Yes"], "fan": ["Refused", "No"]}


@pytest.mark.parametrize("name", ["a.xlsx", "A.XLSX"])
def test_zip_timestamps_that_disagree(name):
    data = bytearray(Path(workbook(name, [["id", "tv"], [1, 0]])).read_bytes())
    with zipfile.ZipFile(name) as archive:
        for member in archive.infolist():
            data[member.header_offset + 10 : member.header_offset + 14] = b"\x11\x22\x33\x44"
    Path(name).write_bytes(data)
    assert cells(name) == {"id": [1], "tv": [0]}


def numbers(column, other="-3.25011", **options):
    path = workbook("a.xlsx", [["x", "latitude"], *([cell, other] for cell in column)])
    return columns(path, "x", **options)["x"].numbers().tolist()


@pytest.mark.parametrize("other", ["-3.25011", "-3,25011"])
def test_a_decimal_mark_comes_from_its_own_column(other):
    assert numbers(["2,75", "1,180"], other) == [2.75, 1.18]
    assert numbers(["2.75", "1.180"], other) == [2.75, 1.18]
    for unclear in (["540", "1.180"], [540.25, "1.180"], [540.25, "1,180"]):
        with pytest.raises(PovspecError, match="row 3, column x: the mark in"):
            numbers(unclear, other)


def test_true_numbers_keep_their_value_among_texts():
    assert numbers([1.125, 0.00001, "2,75"]) == [1.125, 0.00001, 2.75]
    assert numbers([1.125, "1.000,5"]) == [1.125, 1000.5]
    assert numbers([1.125, "7"]) == [1.125, 7]
    assert numbers([1.125, "1.180"], decimal=",") == [1.125, 1180]
    assert numbers([1.125, "1,180"], decimal=".") == [1.125, 1180]


def test_times_are_seconds_but_one_among_numbers_is_a_fault():
    rows = [["id", "start", "x"], [1, dt.time(10, 30), 5], [2, dt.time(0, 1), dt.time(0, 5)]]
    read = columns(workbook("a.xlsx", rows, formats={1: "hh:mm"}))
    assert read["start"].numbers().tolist() == [37_800, 60]
    with pytest.raises(PovspecError, match="row 3, column x"):
        read["x"].numbers()


def test_a_repeated_header_is_no_household():
    rows = [["id", "tv"], [1, 0], ["id", "tv"], [2, 1]]
    assert cells(workbook("a.xlsx", rows)) == {"id": [1, 2], "tv": [0, 1]}
