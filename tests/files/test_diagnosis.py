"""Only a damaged file is called damaged."""

import errno
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from povspec import PovspecError
from povspec.files.formats import parquet
from reading import cells, workbook

TABLE = pd.DataFrame({"id": [1, 2], "tv": [0, 1]})
WRITERS = {
    ".dta": lambda path: TABLE.to_stata(path, write_index=False),
    ".sav": lambda path: pyreadstat.write_sav(TABLE, path),
    ".parquet": TABLE.to_parquet,
    ".xlsx": lambda path: workbook(path, [["id", "tv"], [1, 0], [2, 1]]),
    ".csv": lambda path: TABLE.to_csv(path, index=False),
}


def fault_of(path, *wanted):
    with pytest.raises(PovspecError) as raised:
        cells(path, *wanted)
    return str(raised.value)


@pytest.mark.parametrize("real", WRITERS)
@pytest.mark.parametrize("named", [".dta", ".sav", ".parquet", ".xlsx", ".rds", ".xpt"])
def test_a_wrong_suffix(real, named):
    WRITERS[real](f"a{named}")
    if real == named:
        Path(f"a{named}").write_bytes(Path(f"a{named}").read_bytes()[:150])
        assert "damaged or cut short" in fault_of(f"a{named}")
    else:
        assert fault_of(f"a{named}").endswith(f"ends in {named}. Rename it to end in {real}")


@pytest.mark.parametrize(
    ("name", "start", "cause"),
    [
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.sav", b"\x1c" + bytes(35) + b"ENCRYPTEDSAV", "password"),
        ("a.parquet", b"PARE", "password"),
        ("a.xpt", b"**COMPRESSED** " * 5, "PROC CPORT"),
        ("a.xls", b"<html><table>", "web page"),
    ],
)
def test_sound_files_that_cannot_be_read(name, start, cause):
    Path(name).write_bytes(start + bytes(600))
    assert cause in fault_of(name)


def test_a_locked_file(monkeypatch):
    """As on Windows, while another program has it open."""
    WRITERS[".dta"]("a.dta")
    really_open = Path.open

    def refuse(path, *arguments, **options):
        if path.name == "a.dta":
            raise PermissionError(errno.EACCES, "Permission denied")
        return really_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", refuse)
    assert fault_of("a.dta").startswith("a.dta: it is locked")


def test_a_fault_of_the_reader(monkeypatch):
    TABLE.to_parquet("a.parquet")
    monkeypatch.setattr(parquet, "_frame", lambda *_: {}["slip"])
    fault = fault_of("a.parquet")
    assert "its reader failed (KeyError" in fault
    assert "damaged" not in fault


def test_unreadable_columns_in_parquet():
    TABLE.assign(photo=[b"\xff\xd8", b""], ages=[[40, 7], [33]]).to_parquet("a.parquet")
    assert cells("a.parquet", "tv") == {"tv": [0, 1]}
    assert "column photo holds binary data" in fault_of("a.parquet", "photo")
    assert "column ages holds lists" in fault_of("a.parquet", "ages")
