"""A file as people save or type it gives the clean one's result, or a message naming the cause."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from pytest import approx

import povspec
from povspec import limits
from povspec.files.formats import blocks
from support import coefficients, fit, write

CLEAN = """\
id,y,rooms,tv,roof
001,50.5,1,0,Chaume tressé
002,80.25,2,0,None
003,1200.5,4,1,Béton
004,90,,1,Chaume tressé
005,300,3,0,Béton
006,140,2,1,None
007,60,2,0,Chaume tressé
008,95,1,1,None
009,410,3,1,Béton
010,75,3,0,Chaume tressé
011,220,2,1,Béton
012,110,4,0,None
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]
MODEL = "poor ~ rooms + tv + roof, method=ols"


def joined(separator=",", change=lambda cell: cell, end="\n"):
    return "".join(separator.join(map(change, row)) + end for row in ROWS)


def with_tv(no, yes):
    return "".join(
        ",".join([*r[:3], {"0": no, "1": yes}.get(r[3], r[3]), r[4]]) + "\n" for r in ROWS
    )


def fitted(data, **keywords):
    return fit(MODEL, data, welfare="y", line=100, id="id", **keywords)


def assert_reads_as_clean(path):
    clean = fitted(write("clean.csv", CLEAN))
    # The one blank takes the mean number of rooms, and Béton is the reference.
    x = np.array(
        [
            [1, float(rooms or 27 / 11), float(tv), roof == "Chaume tressé", roof == "None"]
            for _, _, rooms, tv, roof in ROWS[1:]
        ]
    )
    beta = np.linalg.lstsq(x, np.log([float(row[1]) / 100 for row in ROWS[1:]]))[0]
    for tool in (fitted(path).tool, clean.tool):
        scored = povspec.score(tool, path, "scored.csv")
        table = pd.read_csv("scored.csv", dtype={0: str})
        assert scored.rows == 12
        assert table.iloc[:, 0].str.strip().tolist() == [row[0] for row in ROWS[1:]]
        assert table["score"].tolist() == approx(x @ beta)


TEXTS = {
    "semicolons and decimal commas": joined(";", lambda cell: cell.replace(".", ",")),
    "tabs": joined("\t"),
    "quoted": joined(change='"{}"'.format),
    "padded": joined(change=" {}\xa0 ".format),
    "crlf": joined(end="\r\n"),
    "cr": joined(end="\r"),
    "upper case": CLEAN.upper(),
    "yes and no": with_tv("No", "yes"),
    "true and false": with_tv("FALSE", "TRUE"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "a dot": CLEAN.replace(",,", ",.,"),
    "blank rows": CLEAN.replace("\n004", "\n\n,,,,\n  \n004") + "\n,,,,\n",
    "a title": "Household survey, 2019\n\n" + CLEAN,
    "a title as Excel saves it": "Household survey,,,,\n,,,,\n" + CLEAN,
    "sep=": "sep=;\n" + joined(";"),
    "a note": CLEAN + "\nSource: the statistics office, 2019\n",
    "a note as Excel saves it": CLEAN + ",,,,\nCollected in the dry season,,,,\n",
    "a total": CLEAN + "Total,2831.25,27,6,\n",
    "trailing separators": joined(end=",\n").replace("roof,", "roof"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "thousands by spaces": CLEAN.replace("1200.5", "1 200.5"),
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_as_typed(text):
    assert_reads_as_clean(write("hh[1].CSV", text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "latin-1"])
def test_encodings(encoding):
    assert_reads_as_clean(write("hh.csv", CLEAN, encoding))


def _zip(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("survey/hh.csv", CLEAN)
        archive.writestr("__MACOSX/survey/._hh.csv", "junk")


def _labelled(writer):
    def save(frame, path):
        labels = dict(enumerate(frame["roof"].unique(), 1))
        codes = frame["roof"].map({label: code for code, label in labels.items()})
        writer(frame.assign(roof=codes), path, variable_value_labels={"roof": labels})

    return save


def _workbook(frame, path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Read me").write(0, 0, "About this file")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Household survey")
        for at, row in enumerate(
            [list(frame), *frame.astype(object).fillna("").to_numpy().tolist()], 2
        ):
            sheet.write_row(at, 1, row)
        sheet.write(17, 1, "Source: the statistics office")


WRITERS = {
    "hh.csv.gz": lambda frame, path: Path(path).write_bytes(gzip.compress(CLEAN.encode())),
    "hh.zip": _zip,
    "hh.dta": _labelled(pyreadstat.write_dta),
    "hh.sav": _labelled(pyreadstat.write_sav),
    "hh.xpt": pyreadstat.write_xport,
    "hh.parquet": lambda frame, path: frame.astype({"roof": "category", "y": "float32"}).to_parquet(
        path
    ),
    "hh.xlsx": _workbook,
}


def saved_as(name):
    frame = pd.read_csv(
        write("in.csv", CLEAN), dtype={"id": str}, keep_default_na=False, na_values=[""]
    )
    WRITERS[name](frame, name)
    return Path(name)


@pytest.mark.parametrize("name", WRITERS)
def test_formats(name):
    assert_reads_as_clean(saved_as(name))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: bytes(range(256))]
)
def test_a_damaged_file_gives_one_line(name, damage):
    path = saved_as(name)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(povspec.PovspecError, match=name) as fault:
        fitted(path)
    assert len(fault.value.faults) == 1


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            CLEAN.replace("1200.5", '"1,234"'),
            r'hh\.csv, row 4, column y: the mark in "1,234".*decimal',
        ),
        (
            "id;y;rooms;tv;roof\n1;1.234;1;0;a\n2;50;2;1;b\n",
            r'row 2, column y: the mark in "1\.234"',
        ),
        (
            CLEAN.replace("300,3", "300,3x"),
            r'hh\.csv, row 6, column rooms: "3x" is not a number.*missing',
        ),
        (CLEAN.replace("300,3,0", "300,3,O"), r'row 6, column tv: "O" is not a number'),
        (CLEAN.replace("300,3", "300,inf"), r'"inf" is not a number'),
        (
            CLEAN.replace("300,3", "300,3,3"),
            r"hh\.csv, row 6: 6 cells where the header has 5.*separator",
        ),
        (CLEAN[:-8], r"row 13: 3 cells"),
        (joined(end=",0\n").replace("roof,0", "roof,tv"), "repeats the name tv"),
        (CLEAN.replace("002", "001"), r"rows 2, 3: the id id repeats \(001\)"),
        (CLEAN.splitlines()[0], "no rows"),
    ],
    ids=range(10),
)
def test_what_is_ambiguous_is_named(text, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        fitted(write("hh.csv", text))


def test_the_spec_settles_what_is_ambiguous():
    write("hh.csv", "y;łąka\n" + "1,234;1\n2,468;?\n" * 3, "cp1250")
    data = {"path": "hh.csv", "encoding": "cp1250", "missing": "?"}
    for decimal, first in ((".", 1234), (",", 1.234)):
        options = {
            "data": {**data, "decimal": decimal},
            "models": {"m": "log(y) ~ łąka, method=ols"},
        }
        assert coefficients(povspec.run(options))["Intercept"] == approx(np.log(first))


def test_long_ids_keep_every_digit():
    ids = [f"1234567890123456789{i}" for i in range(10)]
    write(
        "hh.csv", "id,tv,fan\n" + "".join(f"{own},{i % 2},{i // 7}\n" for i, own in enumerate(ids))
    )
    tool = fit("~ tv + fan, method=pca", "hh.csv", id="id").tool
    assert povspec.score(tool, "hh.csv")["id"].tolist() == ids


def test_a_single_precision_value_at_the_line_is_not_under_it():
    pd.DataFrame({"y": np.array([1.9, 1.0, 3.0, 4.0], np.float32)}).to_stata("hh.dta")
    results = fit("poor ~ 1, method=ols", "hh.dta", welfare="y", line=1.9)
    assert results["lines"]["poor"]["rate"]["estimate"] == 25


def test_rows_are_numbered_across_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 4000)
    rows = [f"{i},{'x' if i == 2500 else i},1,{i % 2},a" for i in range(3000)]
    rows[10:10] = ["", "# a remark"]
    with pytest.raises(povspec.PovspecError, match="row 2504, column y"):
        fitted(write("hh.csv", "\n".join(["id,y,rooms,tv,roof", *rows])))


def test_two_likely_sheets_are_not_guessed_between():
    with xlsxwriter.Workbook("hh.xlsx") as book:
        for name in ("2018", "2019"):
            sheet = book.add_worksheet(name)
            for at, row in enumerate(ROWS):
                sheet.write_row(at, 0, row)
    with pytest.raises(povspec.PovspecError, match="sheet: 2018"):
        fitted("hh.xlsx")
    assert fitted({"path": "hh.xlsx", "sheet": 2019})["households"] == 12


@pytest.mark.parametrize("name", ["hh.csv.gz", "hh.zip", "hh.xlsx"])
def test_a_file_that_unpacks_too_far_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 100)
    monkeypatch.setattr(limits, "UNPACKED_RATIO", 0)
    with pytest.raises(povspec.PovspecError, match="unpacks past the limit of 100 bytes"):
        fitted(saved_as(name))


def test_a_column_of_names_is_refused_as_an_indicator():
    data = {"name": [f"Household {i}" for i in range(200)], "y": range(1, 201)}
    with pytest.raises(povspec.PovspecError, match="200 different answers"):
        fit("poor ~ name, method=ols", data, welfare="y", line=100)


@pytest.mark.parametrize("shape", ["({})", "{}%", "${}", "{} kg", "USD {}.50"])
def test_numbers_in_costume_never_become_a_category(shape):
    data = {"x": [shape.format(i % 20) for i in range(100)], "y": range(1, 101)}
    with pytest.raises(povspec.PovspecError, match="is not a number"):
        fit("log(y) ~ x, method=ols", data)


def test_bands_are_answers_however_they_are_made():
    data = pd.DataFrame({"n": [1, 2, 3, 5, 6, 7], "y": np.repeat([1, np.e], 3)})
    data = data.assign(typed=np.repeat(["1-4", "5+"], 3), cut=pd.cut(data["n"], [0, 4, 9]))
    for name in ("typed", "cut", "derived"):
        results = fit(
            f"log(y) ~ {name}, method=ols", data, derive={"derived": 'ifelse(n > 4, "5+", "1-4")'}
        )
        assert list(coefficients(results).values()) == approx([0, 1])


def test_a_last_household_with_only_its_name_is_not_a_note():
    write("hh.csv", "name,tv,fan\n" + "Ana Paz,1,1\nLuis Mora,0,0\n" * 3 + "Maria del Carmen,,\n")
    assert fit("~ tv + fan, method=pca", "hh.csv")["households"] == 7


def test_a_part_of_numbers_joins_one_with_decimal_commas():
    write("parts/a.csv", "tv;w\n0;1.000,5\n1;2,5\n")
    pd.DataFrame({"tv": [0, 1], "w": [1.125, 3]}).to_parquet("parts/b.parquet")
    survey = fit("tv ~ 1, method=lpm", "parts", weight="w").study.survey
    assert sorted(3 * survey.weight / np.sort(survey.weight)[2]) == [1.125, 2.5, 3, 1000.5]
