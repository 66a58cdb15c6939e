"""Every export is run by the real thing, and must give what `povspec score` gives."""

import re
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from databases import ENGINES
from exports import MODELS, as_asked, assert_agrees, cells, exported, scored
from support import program


@pytest.mark.parametrize("typed", [False, True], ids=["text", "numbers"])
@pytest.mark.parametrize("dialect", ENGINES)
@pytest.mark.parametrize("name", MODELS)
def test_sql(name, dialect, typed):
    numbers = ["hhsize", "rooms", "land", "bank", "head_age"] if typed else []
    data = cells().assign(**{own: pd.to_numeric(cells()[own], errors="coerce") for own in numbers})
    query = exported(name, "sql", "t.sql", dialect=dialect, table='my "table"').read_text()
    assert query.startswith("SELECT")
    found = ENGINES[dialect](data, query)
    assert list(found) == list(scored(name, data))
    assert found["hhid"].tolist() == data["hhid"].tolist()
    assert_agrees(found, name, data, reasons=not typed)


def test_the_workbook_recalculated_by_libreoffice():
    office, data = program("soffice"), as_asked()[:130]
    for name in MODELS:
        book = openpyxl.load_workbook(exported(name, "xlsx", f"{name}.xlsx", rows=len(data)))
        asked = [cell.value for cell in book["List"][1] if cell.value in data]
        for row, answers in enumerate(data[asked].to_numpy(), 2):
            for column, text in enumerate(answers, 1):
                places = [book["List"].cell(row, column)]
                places += [book["Household"].cell(column + 2, 2)] if row == 3 and column > 1 else []
                for cell in places:
                    cell.value = (
                        float(text) if row % 2 and re.fullmatch(r"[\d.]+", text) else text or None
                    )
                    cell.data_type = "s" if isinstance(cell.value, str) else "n"
        book.save(f"{name}.xlsx")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    files = [f"{name}.xlsx" for name in MODELS]
    subprocess.run(
        [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *files],
        check=True,
        capture_output=True,
    )
    for name in MODELS:
        book = openpyxl.load_workbook(f"done/{name}.xlsx", data_only=True, read_only=True)
        header, *rows = list(book["List"].values)[: len(data) + 1]
        assert_agrees(pd.DataFrame(rows, columns=header), name, data)
        single = next(row[1] for row in book["Household"].values if str(row[0]).startswith("Score"))
        assert single == pytest.approx(scored(name, data)["score"][1])


def test_points_can_be_left_off_the_forms():
    card = exported("card", "card", "card.html", hide_points=True).read_text()
    assert 'class="points"' not in card
    assert "Chance of being poor" not in card
    book = openpyxl.load_workbook(exported("card", "xlsx", "c.xlsx", hide_points=True, rows=1))
    assert [sheet.title for sheet in book if sheet.sheet_state == "visible"] == [
        "Household",
        "List",
    ]
    assert "score" not in [cell.value for cell in book["List"][1]]
    form = openpyxl.load_workbook(exported("card", "xlsform", "f.xlsx", hide_points=True))
    assert "note" not in [row[0] for row in form["survey"].values]
