"""Stata, SPSS and SAS files whose text is in an unusual encoding, or that have lost their end."""

import struct
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import povspec
from povspec import PovspecError
from reading import cells, columns, notes_on


def saved(kind, text, encoding, labelled=True, code_page=None):
    """A file whose cell, and any labels, hold exactly these bytes, whatever it declares."""
    stored = text.encode(encoding) if isinstance(text, str) else text
    stand_in = "~" * len(stored)
    label = stand_in if labelled else "plain"
    table = pd.DataFrame({"roof": [1], "town": [stand_in], "memo": [stand_in]})
    path = Path("a.sav" if kind == "sav" else "a.dta")
    if kind == "sav":
        labels = {"roof": {1: label}}
        pyreadstat.write_sav(
            table, path, column_labels={"roof": label}, variable_value_labels=labels
        )
    else:
        table.to_stata(
            path,
            version=kind,
            write_index=False,
            convert_strl=["memo"] if kind > 114 else None,
            variable_labels={"roof": label},
            value_labels={"roof": {1: label}},
        )
    data = path.read_bytes().replace(stand_in.encode(), stored)
    if code_page:
        data = data.replace(struct.pack("<i", 65001), struct.pack("<i", code_page))
        data = data.replace(b"\5\0\0\0UTF-8", b"\x0c\0\0\0windows-%d" % code_page)
    path.write_bytes(data)
    return path


def assert_reads(path, text, **options):
    read = columns(path, "roof", "town", **options)
    assert read["roof"].labels == {"1": text}
    assert read["roof"].question == text
    assert read["town"].cells.to_pylist() == [text]


@pytest.mark.parametrize("kind", [114, 117, 118, "sav"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Lámina", "utf-8"),
        ("Lámina", "cp1252"),
        ("Sí", "cp1252"),
        ("Don\u2019t know", "cp1252"),
        ("Gospodarstwo posiada pralkę i łódź", "cp1250"),
        ("Сельская местность", "cp1251"),
    ],
)
def test_any_version_in_any_encoding(kind, text, encoding):
    assert_reads(saved(kind, text, encoding), text)
    assert cells(saved(kind, text, encoding, labelled=False), "town")["town"] == [text]


@pytest.mark.parametrize(("kind", "encoding"), [(117, "utf-8"), (117, "cp1252"), (118, "utf-8")])
def test_long_strings(kind, encoding):
    assert cells(saved(kind, "Lámina", encoding, labelled=False), "memo")["memo"] == ["Lámina"]


def test_a_long_text_in_another_script():
    pd.DataFrame({"n": [1], "note": ["я" * 1000]}).to_stata("a.dta", version=118)
    assert cells("a.dta", "n") == {"n": [1]}
    assert cells("a.dta", "note") == {"note": ["я" * 1000]}


def test_a_code_page_that_spss_was_told_is_believed():
    assert_reads(saved("sav", "Pracujący", "cp1250", code_page=1250), "Pracujący")
    assert_reads(saved("sav", "Lámina", "utf-8", code_page=1252), "Lámina")


@pytest.mark.parametrize("kind", [117, 118, "sav"])
def test_the_spec_overrules_and_is_told_if_wrong(kind):
    path = saved(kind, "Pracujący", "cp1250")
    assert_reads(path, "Pracujący", encoding="cp1250")
    assert "read as cp1250" in notes_on(path, encoding="cp1250")
    with pytest.raises(
        PovspecError, match=r"column roof holds text that is not in utf-8.*encoding:"
    ):
        cells(path, "roof", encoding="utf-8")
    with pytest.raises(PovspecError, match="there is no encoding polish"):
        cells(path, "roof", encoding="polish")


def test_check_shows_the_encoding():
    pd.DataFrame({"y": [1, 2, 3, 4], "tv": [0, 1, 0, 1]}).to_stata(
        "a.dta", version=117, variable_labels={"tv": "Télévision".encode().decode("latin-1")}
    )
    spec = {"data": {"path": "a.dta"}, "models": {"m": "log(y) ~ tv, method=ols"}}
    assert "a.dta: labels and text read as utf-8" in repr(povspec.check(spec))


def test_a_label_cut_in_the_middle_of_a_character():
    assert_reads(saved("sav", "Lámina de cartó".encode()[:-1], None), "Lámina de cart")


def test_an_unreadable_column_stops_only_those_who_use_it():
    table = pd.DataFrame({"town": ["Thiès"], "photo": ["~~~~"], "scan": ["~~~~"]})
    table.to_stata("a.dta", version=118, convert_strl=["scan"])
    Path("a.dta").write_bytes(Path("a.dta").read_bytes().replace(b"~~~~", b"\xff\xd8\xff\x81"))
    assert cells("a.dta", "town") == {"town": ["Thiès"]}
    with pytest.raises(PovspecError, match="column scan holds a strL that is not in UTF-8"):
        cells("a.dta", "scan")


LABELS = {"variable_value_labels": {"a": {1: "One"}, "b": {2: "Two"}}}
WRITERS = {
    "5.xpt": (pyreadstat.write_xport, {"file_format_version": 5}),
    "8.xpt": (pyreadstat.write_xport, {}),
    "a.por": (pyreadstat.write_por, {}),
    "a.sav": (pyreadstat.write_sav, {"row_compress": True}),
    "a.zsav": (pyreadstat.write_sav, {"compress": True}),
    "12.dta": (pyreadstat.write_dta, {"version": 12, **LABELS}),
    "14.dta": (pyreadstat.write_dta, {"version": 14, **LABELS}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_file_is_a_fault(name):
    write, options = WRITERS[name]
    write(pd.DataFrame({"a": range(400), "b": 2.0, "c": "abc"}), name, **options)
    whole = Path(name).read_bytes()
    assert [len(column) for column in cells(name).values()] == [400] * 3
    last = 100 if name == "a.por" else 30  # a portable file ends in up to 80 bytes of padding
    for size in (len(whole) - last, len(whole) - 80, len(whole) // 160 * 80, len(whole) // 2 + 3):
        Path(name).write_bytes(whole[:size])
        with pytest.raises(PovspecError, match="cut short"):
            cells(name)


def test_a_transport_file_of_two_tables():
    pyreadstat.write_xport(pd.DataFrame({"a": [1.0]}), "a.xpt", file_format_version=5)
    one = Path("a.xpt").read_bytes()
    Path("a.xpt").write_bytes(one + one[240:])
    with pytest.raises(PovspecError, match="holds several tables"):
        cells("a.xpt")


@pytest.mark.parametrize("name", ["a.dta", "a.sav"])
def test_a_survey_solutions_export(name):
    table = pd.DataFrame(
        {
            "interview__key": ["07-45-11-02", "63-00-19-84"],
            "roof": [1, -999_999_999],
            "other": ["Tôle", "##N/A##"],
        }
    )
    write = pyreadstat.write_dta if name == "a.dta" else pyreadstat.write_sav
    write(table, name, variable_value_labels={"roof": {1: "Béton", -999_999_999: "missing"}})
    read = columns(name)
    assert read["interview__key"].cells.to_pylist() == ["07-45-11-02", "63-00-19-84"]
    assert read["roof"].labels["1"] == "Béton"
    assert read["roof"].is_blank().tolist() == read["other"].is_blank().tolist() == [False, True]
