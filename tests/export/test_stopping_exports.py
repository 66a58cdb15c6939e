"""Every export agrees with `score` on the decision and on where the interview stops."""

import os
import re
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import browsers
import povspec
from databases import ENGINES, sqlite
from phone_form import PhoneForm, fill_form
from stopping_tools import (
    BY_GROUP,
    STOPPING,
    assert_same,
    case,
    left_unasked,
    questions_of,
    questions_reached,
    scored,
)
from submissions import Form, central, kobo
from support import program

pytestmark = [
    pytest.mark.filterwarnings("ignore::povspec.errors.WordingWarning"),
    pytest.mark.filterwarnings("ignore::povspec.scoring.summary.ListWarning"),
    pytest.mark.xdist_group("stopping"),  # so that each tool is fitted once
]
EVERY_TOOL = [*STOPPING, *BY_GROUP, "peru smart", "peru card"]


def for_a_slow_engine(name):
    """LibreOffice and JavaRosa take a minute over a thousand long interviews."""
    tool, _, data = case(name)
    return tool, data if name == "short" else data[: int(os.environ.get("POVSPEC_TEST_ROWS", 40))]


def exported(tool, to, file, **options):
    povspec.export_tool(tool, to, file, **options)
    return Path(file)


def query_of(tool, **options):
    return exported(tool, "sql", "t.sql", table='my "table"', **options).read_text()


@pytest.mark.parametrize("name", STOPPING)
def test_the_households_stop_at_every_stage_and_some_cannot_be_scored(name):
    tool, data, _ = case(name)
    asked = scored(tool, data)["asked"]
    assert len(tool.interview.stages) > 1
    assert set(asked.dropna()) == {each.asked for each in (*tool.interview.stages, tool.interview)}
    assert 20 < asked.isna().sum() < 300


@pytest.mark.parametrize(
    ("name", "dialect"),
    [*((name, "sqlite") for name in EVERY_TOOL), *(("pmt", each) for each in list(ENGINES)[1:])],
)
def test_sql_ignores_whatever_was_not_asked(name, dialect):
    tool, data, _ = case(name)
    found = ENGINES[dialect](left_unasked(tool, data), query_of(tool, dialect=dialect))
    assert list(found) == [tool.id, *tool.columns, "reason"]
    assert_same(found, scored(tool, data))


@pytest.mark.parametrize("name", ["pmt", "card"])
def test_sql_in_full_refuses_a_stopped_record_as_score_does(name):
    tool, data, _ = case(name)
    data = left_unasked(tool, data, fills=("", None))
    expected = scored(tool, data, full=True)
    assert expected["reason"].str.contains("this needs the rest of it").sum() > 20
    assert expected["reason"].str.contains("the rest cannot change").any() or name == "pmt"
    assert_same(sqlite(data, query_of(tool, full=True)), expected)


def recalculated(files):
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = [
        program("soffice"),
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        "done",
    ]
    subprocess.run([*command, *files], check=True, capture_output=True)
    return [openpyxl.load_workbook(f"done/{f}", data_only=True, read_only=True) for f in files]


def calculator_with(tool, file, data, household=()):
    book = openpyxl.load_workbook(exported(tool, "xlsx", file, rows=len(data)))
    for row, answers in enumerate(data[questions_of(tool)].to_numpy(), 2):
        for column, text in enumerate(answers, 2):
            book["List"].cell(row, column, text or None).data_type = "s"
    for row, text in enumerate(household, 4):
        book["Household"].cell(row, 2, text or "no answer").data_type = "s"
    book.save(file)
    return file


@pytest.mark.parametrize(
    "names", [["short", "pmt", "cards", "spreads"], ["peru smart", "peru card"]]
)
@pytest.mark.slow
def test_the_calculators_list(names):
    cases = list(map(for_a_slow_engine, names))
    files = [calculator_with(t, f"{t.name}.xlsx", left_unasked(t, data)) for t, data in cases]
    for (tool, data), book in zip(cases, recalculated(files), strict=True):
        header, *rows = list(book["List"].values)[: len(data) + 1]
        assert_same(pd.DataFrame(rows, columns=header), scored(tool, data))


def test_the_calculator_names_the_next_question_until_it_has_a_result():
    tool, _, data = case("pmt")
    names, expected = questions_of(tool), scored(tool, data)
    reached = questions_reached(tool, expected)
    is_example = (reached < len(names)) & (reached > names.index("rooms"))
    row = (is_example & (data["rooms"] == "") & expected["reason"].isna()).idxmax()
    answers = data.loc[row, names[: reached[row]]].tolist()
    households = [[], answers[:-1], answers, ["tarp"]]
    files = [calculator_with(tool, f"{n}.xlsx", data[:1], h) for n, h in enumerate(households)]
    empty, unfinished, finished, slip = (
        {cells[0]: cells[1] for cells in book["Household"].values} for book in recalculated(files)
    )
    texts = [tool.by_name[name].text for name in names]
    assert empty["Next question"] == texts[0]
    assert unfinished["Next question"] == texts[len(answers) - 1]
    assert not any(unfinished[title] for title in ("Reason", "Indicators asked"))
    assert finished["Next question"] == "None: the interview is finished."
    assert finished["Indicators asked"] == expected["asked"][row]
    assert finished["Score (higher is better off)"] == pytest.approx(expected["score"][row])
    assert slip["Reason"].endswith("Only the listed answers can be scored.")


def as_offered(data):
    labels = {"bank": {"9": ""}, "light": {"none of these": "candles"}}
    return data.map(str.strip).replace(labels).replace("none of these", "some other answer")


@pytest.mark.parametrize("name", ["short", "pmt", "cards", "peru smart", "peru card"])
def test_the_xlsform_stops_and_comes_back_with_the_same_result(name):
    """JavaRosa keeps one form for every household, so each finds the last one's answers in it."""
    tool, data = for_a_slow_engine(name)
    form, expected = Form(exported(tool, "xlsform", "form.xlsx")), scored(tool, data)
    filled = form.run(form.taps(as_offered(data)), validate=name in ("pmt", "peru card"))
    assert_same(filled.rename(columns=lambda f: f.removeprefix("povspec_")), expected, False)
    names, reached = questions_of(tool), questions_reached(tool, expected)
    for position, question in enumerate(names):
        assert (filled[question][reached <= position] == "").all()
    screens = filled["screens"].str.split().map(lambda seen: [n for n in seen if n in names])
    assert screens.tolist() == [names[:count] for count in reached]
    assert filled["shown"].str.contains("stopped early").equals(reached < len(names))
    for export in (
        central(form, filled, "c.csv"),
        kobo(form, filled, "k.csv", labels="en", group="g"),
    ):
        assert_same(scored(tool, export), expected, reasons=False)


def test_a_form_in_full_has_no_stops_and_hidden_points_show_nothing():
    tool, _, data = case("short")
    form = Form(exported(tool, "xlsform", "form.xlsx", full=True))
    filled = form.run(form.taps(as_offered(data[:50])))
    found = pd.to_numeric(filled["povspec_score"])
    assert found.tolist() == pytest.approx(scored(tool, data[:50], full=True)["score"], nan_ok=True)
    hidden = Form(exported(tool, "xlsform", "form.xlsx", hide_points=True))
    assert {r["relevant"] for r in hidden.fields.values() if r["type"] == "note"} == {"false()"}
    assert not any("${" in hidden.label(row, "en") for row in hidden.fields.values())


@pytest.fixture(scope="module")
def phone():
    with browsers.chromium() as browser:
        yield browser
    assert not browser.trouble


@pytest.mark.parametrize("name", EVERY_TOOL)
def test_the_phones_script_asks_one_question_at_a_time(name, phone):
    script = """(rows) => {
      const form = JSON.parse(document.getElementById("form").textContent);
      return rows.map((cells) => {
        const answers = cells.map(() => null);
        let taps = 0, found = assess(form, answers);
        for (; !found.outputs; found = assess(form, answers), taps++) {
          if (form.endings.length > 1 && found.untouched.join() !== `${taps}`) throw "out of turn";
          answers[taps] = {code: cells[taps]};
        }
        return {...found.outputs, taps, blank: found.cells.slice(taps).every((cell) => !cell)};
      });
    }"""
    tool, _, data = case(name)
    form, expected = PhoneForm(phone, exported(tool, "html", "form.html")), scored(tool, data)
    cells = data[form.names].map(lambda text: text.strip().lower())
    found = pd.DataFrame(phone.run(script, cells.to_numpy().tolist()))
    assert_same(found.assign(reason=expected["reason"]), expected)
    assert found["blank"].all()
    if tool.interview:
        assert found["taps"].tolist() == questions_reached(tool, expected).tolist()


def usual(tool, data):
    """The households that can be scored, with their answers as they are tapped."""
    data = as_offered(data)
    return data[scored(tool, data)["reason"].isna().to_numpy()].reset_index(drop=True)


def test_tapped_interviews_come_back_with_the_same_result(phone):
    tool, _, data = case("pmt")
    data = usual(tool, data)
    data = data.loc[scored(tool, data).drop_duplicates("asked").index].reset_index(drop=True)
    expected = scored(tool, data)
    saved = fill_form(phone, exported(tool, "html", "form.html"), data)
    assert_same(povspec.score(tool, saved), expected)
    rows = pd.read_csv(saved, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    assert rows["povspec_asked"].astype(int).tolist() == expected["asked"].tolist()
    for count, (_, row) in zip(questions_reached(tool, expected), rows.iterrows(), strict=True):
        assert not any(row[questions_of(tool)[count:]])


def test_changing_an_answer_shortens_or_reopens_the_interview(phone):
    tool, _, data = case("card")
    data, names = usual(tool, data), questions_of(tool)
    asked = questions_reached(tool, scored(tool, data))
    short, long = (data.loc[row, names].to_dict() for row in (asked.idxmin(), asked.idxmax()))
    first = names[: asked.min()]
    form = PhoneForm(phone, exported(tool, "html", "form.html", hide_points=True))
    assert form.in_view() == names[:1]
    form.fill("A", **long)
    assert (form.in_view(), len(form.texts("#result p"))) == (names, 1)
    form.fill(**{name: short[name] for name in first})
    assert form.in_view() == first
    assert not re.search(r"\d", "".join(form.texts("#result p, #status p")))
    assert "stopped early" in form.finish()[-1]
    saved = pd.read_csv(form.save(), encoding="utf-8-sig")
    assert saved[names[len(first) :]].isna().all(axis=None)
    assert "povspec_score" not in saved

    # The answers that were dropped must be asked again, and are not taken for "no answer".
    phone.click("#finished .correct")
    form.fill(**{name: long[name] for name in first})
    assert form.in_view() == names[: len(first) + 1]
    assert form.texts("#status p") == [f"Next question: {len(first) + 1}"]
    assert not form.texts("#result p")
