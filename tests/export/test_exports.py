"""Every export is run by the real thing, and must give what `povspec score` gives."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import pyxform
from pyxform.xls2xform import convert

import povspec
from databases import ENGINES, sqlite
from support import DESIGN, compile_latex, country, fit, program

ROOFS = {
    "Iron": '=1+1 "iron" <b>x</b>',
    "Tile": "L'État's \\ ${tv} * ?",
    "Thatch": "<5; DROP TABLE households--",
}
DERIVE = {
    "crowding": "round(hhsize / rooms, 1)",
    "shelter": 'ifelse(walls == "Mud", "poor", ifelse(floor in ["Tile"], "good", walls))',
    "odd": (
        "max(head_age // 7 % 3, sqrt(land)) + coalesce(log(land), -2) + missing(bank) - "
        "abs(-land)^2"
    ),
    "light": 'one_of("d_")',
    "both": "tv == fan and not (walls == floor or earners >= 2) or not bank",
}
SAID = {
    "roof": {"question": "Roof: </script><i>'what'</i> & \"why\"?"},
    "bank": {"yes": 1, "missing": 9},
    "head_schooling": {"valid": "head_schooling < head_age"},
    "rooms": {"range": [1, 12.5]},
}
IMPOSSIBLE = [
    ("hhsize", "400"), ("hhsize", "2.5"), ("hhsize", "0"), ("land", "-9"), ("land", "5900"),
    ("head_age", "1985"), ("head_age", "3"), ("rooms", "13"), ("rooms", "0.5"),
]  # fmt: skip
PLAIN = "hhsize + roof + bank + rooms + head_schooling"
MODELS = {
    "probit": f"poor ~ {PLAIN} + tv:roof + head_age^2, method=probit",
    "derived": "poor ~ crowding + shelter + odd + light + both, method=logit",
    "card": f"poor ~ {PLAIN} + land + tv, method=pmt, card=true",
    "index": f"poor ~ {PLAIN} + tv, method=pca, by=urban",
    "cluster": f"poor ~ {PLAIN} + tv, method=cluster, k=3",
    "types": "~ hhsize + roof + land, method=khm, k=3",
}


def _households(size, seed):
    data = country(size, seed).replace({"roof": ROOFS})
    data.loc[:13, "roof"] = [f"Rare {seed} {number}" for number in range(14)]  # so withheld
    data["bank"] = (2 - data["bank"]).fillna(9)
    return data.assign(
        d_grid=data["electricity"] * data["iron"], d_solar=data["electricity"] * (1 - data["iron"])
    )


@cache
def tools():
    return fit(MODELS, _households(1500, 1), **DESIGN, derive=DERIVE, indicators=SAID).tools


@cache
def cells():
    """1,000 households as typed, with blanks and with unknown and impossible answers."""
    data, rng = _households(1000, 2), np.random.default_rng(1)
    typed = data.map(lambda cell: "" if pd.isna(cell) else str(cell).removesuffix(".0"))
    for name in typed.columns.drop("hhid"):
        chance = rng.random(len(typed))
        typed.loc[
            chance < (0.35 if name in ("bank", "rooms", "head_schooling") else 0.01), name
        ] = ""
        typed.loc[chance > 0.99, name] = "77" if name in ("tv", "bank") else "tarp"
    for offset, (name, text) in enumerate(IMPOSSIBLE):
        typed.loc[20 + offset :: 250, name] = text
    typed.loc[::9, "walls"] = " " + typed["walls"].str.upper()
    typed.loc[::11, "floor"] += "\xa0"
    typed.loc[::7, "tv"] = typed["tv"].replace({"0": "no", "1": "Yes"})
    return typed


def as_asked():
    """A form asks a one_of family as one question."""
    light = np.select(
        [cells()[name] == "1" for name in ("d_grid", "d_solar")], ["grid", "solar"], "none of these"
    )
    return cells().assign(light=light).drop(columns=["d_grid", "d_solar"])


def scored(name, data):
    """A third of some columns is blank here, which the gate for a file would refuse."""
    tool = tools()[name]
    return tool.score(data, accept=list(tool.by_name))


def assert_agrees(found, name, data, reasons=True):
    expected = scored(name, data).drop(columns="hhid")
    assert 0.02 < expected["reason"].notna().mean() < 0.3
    found = found.reindex(columns=expected.columns).replace("", np.nan)
    numbers = expected.columns.drop("reason")
    np.testing.assert_allclose(
        found[numbers].astype(float), expected[numbers].astype(float), 0, 1e-9
    )
    said = [own["reason"].fillna("").str.partition('"')[0].tolist() for own in (found, expected)]
    assert said[0] == said[1]
    assert (
        not reasons or found["reason"].fillna("").tolist() == expected["reason"].fillna("").tolist()
    )


def exported(name, to, file, **options):
    povspec.export_tool(tools()[name], to, file, **options)
    return Path(file).resolve()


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


@pytest.mark.parametrize("name", MODELS)
def test_the_xlsform_passes_odk_validate_and_odks_engine_calculates_it(name):
    java, data = program("java"), as_asked()[:300]
    program("javac")
    path = exported(name, "xlsform", "form.xlsx")
    Path("form.xml").write_text(convert(path, validate=True).xform)
    book = openpyxl.load_workbook(path)
    choices = pd.DataFrame(list(book["choices"].values)[1:], columns=["list", "name", "label"])
    answers = {}
    for field in (row[1] for row in book["survey"].values if row[1] in data and row[1] != "hhid"):
        question, names = (
            tools()[name].by_name[field],
            choices["name"][choices["list"] == field].tolist(),
        )
        if names:  # what an interviewer would tap; -2 is unknown and -1 blank
            taps = [*names[:-1], "not_listed", ""]
            answers[field] = [
                taps[question.key.position(povspec.language.words.code(text))]
                for text in data[field]
            ]
        else:
            answers[field] = data[field]
    Path("in.tsv").write_text(
        "\n".join("\t".join(row) for row in [answers, *zip(*answers.values(), strict=True)])
    )
    columns = [*tools()[name].decision.columns, "reason"]
    jar = next(Path(pyxform.__file__).parent.rglob("ODK_Validate.jar"))
    driver = Path(__file__).with_name("Evaluate.java")
    quick_start = [java, "-XX:TieredStopAtLevel=1", "-cp", jar, driver]
    subprocess.run([*quick_start, "form.xml", "in.tsv", "out.tsv", ",".join(columns)], check=True)
    rows = [line.split("\t")[:-1] for line in Path("out.tsv").read_text().splitlines()]
    assert_agrees(pd.DataFrame(rows, columns=columns), name, data, reasons=False)


FILL = """(rows) => rows.map((row) => {
  for (const field of document.querySelectorAll("[data-question]")) {
    const text = row[field.dataset.question];
    const listed = !field.options || [...field.options].some((option) => option.value === text);
    if (!listed) field.add(new Option(text, text));
    field.value = text;
  }
  document.forms[0].dispatchEvent(new Event("input"));
  return JSON.parse(document.getElementById("result").dataset.result);
})"""


def test_the_page_in_chromium(browser):
    browser.set_viewport_size({"width": 360, "height": 740})
    data = as_asked()
    for name in MODELS:
        browser.goto(exported(name, "html", f"{name}.html").as_uri())
        assert browser.evaluate("document.documentElement.scrollWidth") == 360
        assert_agrees(pd.DataFrame(browser.evaluate(FILL, data.to_dict("records"))), name, data)
    for label, value in (("hhsize", "3"), ("land", "0.5")):
        browser.get_by_label(label).fill(value)
    browser.get_by_label(SAID["roof"]["question"]).select_option(label=ROOFS["Iron"])
    expected = tools()["types"].score(
        pd.DataFrame({"hhsize": [3], "land": [0.5], "roof": [ROOFS["Iron"]]})
    )
    assert browser.inner_text("#verdict") == f"Class {expected['class'][0]}"


@pytest.mark.parametrize("name", MODELS)
def test_the_latex_card_is_one_page(name):
    # A hundred percentiles of land cannot fit one page, and must run on.
    assert (compile_latex(exported(name, "card", "card.tex")) == 1) == (name != "types")


def test_the_printed_card_adds_up_to_the_score(browser):
    """Roof: thatch 0, iron 12, no answer 5. TV: 9. No answer on the roof and a TV make 14."""
    document = json.loads(
        Path(__file__).parents[1].joinpath("tool/format-1/by-hand.json").read_text()
    )
    document["rule"]["sums"][0]["effects"][2:] = []
    del document["model_error"]
    document |= {"questions": document["questions"][:2], "counted": ["roof", "tv"]}
    Path("tool.json").write_text(json.dumps(document))
    household = pd.DataFrame({"hhid": [1], "roof": [None], "tv": [1]})
    povspec.export_tool("tool.json", "sql", "t.sql", table='my "table"')
    assert povspec.load("tool.json").score(household)["score"][0] == 14
    assert sqlite(household, Path("t.sql").read_text())["score"][0] == 14
    povspec.export_tool("tool.json", "card", "card.html")
    browser.goto(Path("card.html").resolve().as_uri())
    points = dict(row.split("\t") for row in browser.locator("tr:has(.answer)").all_inner_texts())
    assert points == {"Iron": "12", "Thatch": "0", "no answer": "5", "no": "0", "yes": "9"}
    for name in MODELS.keys() - {"types"}:
        browser.goto(exported(name, "card", f"{name}.html").as_uri())
        assert len(re.findall(rb"/Type\s*/Page\b", browser.pdf(prefer_css_page_size=True))) == 1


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
