"""The form for a phone, in real browsers."""

import re
import warnings
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import browsers
import povspec
from exports import MODELS, ROOFS, SAID, as_asked, assert_agrees, exported, scored, tools
from phone_form import PhoneForm, fill_form
from povspec.errors import PovspecError, WordingWarning
from povspec.export.program import program_of
from povspec.translation import ENGLISH
from support import fit, write

pytestmark = pytest.mark.xdist_group("phone")  # so that each browser starts once

ASKED = {
    "members": {"question": {"en": "How many members?", "ar": "كم عدد الأفراد؟"}, "range": [1, 20]},
    "rooms": {"question": "How many rooms?", "range": [0, 10], "missing": 9},
    "children": {"question": "How many children?", "valid": "children < members", "range": [0, 15]},
    "land": {"question": "How much land?", "type": "number", "range": [0, 2000]},
    "tvs": {"question": "How many sets?", "type": "category", "labels": {1: "0", 2: "1", 3: "2"}},
    "crowding": {"range": [0, 8]},
}
# Crowding 2 gives 100 - 10 * 2 - 5 * 1 + 2 * 0.5 + 20 = 96.
HOUSEHOLD = {"members": "4", "rooms": "2", "children": "1", "land": "0.5", "tvs": "2"}
SCORE = "Score (higher is better off): "
NEEDED = "There is no score without an answer to this question."
NOT_KEEPING = "This browser is not keeping your work"


@cache
def exact_tool():
    """Its score is 100 - 10 crowding - 5 children + 2 land + 20 for each set."""
    grid = product([3, 4, 5, 6], [1, 2, 3], [0, 1, 2], [0, 0.5, 7], [1, 2, 3])
    data = pd.DataFrame(grid, columns=list(HOUSEHOLD))
    income = 80 - 10 * data.members / data.rooms - 5 * data.children + 2 * data.land + 20 * data.tvs
    data = data.assign(income=np.exp(income), folio=range(len(data)))
    line = "log(income) ~ crowding + children + land + tvs, method=ols"
    keywords = {"derive": {"crowding": "members / rooms"}, "indicators": ASKED, "id": "folio"}
    tool = fit(line, data, welfare="income", line=np.exp(90), **keywords).tool
    return replace(tool, decision=replace(tool.decision, cut=90.0))


def export(tool=None, file="form.html", **options):
    povspec.export_tool(tool or exact_tool(), "html", file, **options)
    return file


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")


def rescored(path):
    """The scores that the CSV's answers get, under their ids."""
    return povspec.score(exact_tool(), path).set_index("folio")["score"].to_dict()


def start(name, folder, *, storage=True):
    if name == "chromium":
        return browsers.chromium(*([] if storage else ["--disable-local-storage"]))
    return browsers.firefox(folder, {"dom.storage.enabled": storage})


@pytest.fixture(scope="class", params=["chromium", "firefox"])
def started(request, tmp_path_factory):
    with start(request.param, tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def phone(started):
    """A browser in a new tab. It fails the test on a script error."""
    first = started.tab
    started.new_tab()
    yield started
    trouble = list(started.trouble)
    started.trouble.clear()
    started.run("() => localStorage.clear()")
    started.close_tab(then=first)
    assert not trouble


@pytest.fixture
def form(phone):
    return PhoneForm(phone, export(language="en"))


class TestInEachBrowser:
    def test_the_arithmetic_agrees_with_score_and_no_fault_goes_unexplained(self, phone):
        script = """(rows) => {
          const form = JSON.parse(document.getElementById("form").textContent);
          return rows.map((cells) => ({
            ...outputsOf(form, cells),
            fault: computeOutputs(operandsOf(form, cells)).fault,
            problems: findingsOf(form, cells)
              .filter((finding) => !finding.isRemark && finding.questions.length).length,
          }));
        }"""
        data = as_asked()
        for name in MODELS:
            form = PhoneForm(phone, exported(name, "html", f"{name}.html"))
            assert phone.run("() => [innerWidth, document.body.scrollWidth <= 360]") == [360, True]
            cells = data[form.names].map(lambda text: text.strip().lower())
            found = pd.DataFrame(phone.run(script, cells.to_numpy().tolist()))
            reasons = scored(name, data)["reason"]
            assert_agrees(found.assign(reason=reasons), name, data)
            assert ((found["problems"] > 0) == found["score"].isna()).all()
            # The form words its reasons in its own way, but must find the same first fault.
            causes = program_of(tools()[name], form=True).reasons
            for fault, reason in zip(found["fault"], reasons, strict=True):
                if fault and "same decision" not in reason:
                    assert reason.startswith(causes[fault - 1].cause.summary(ENGLISH))

    def test_a_forgotten_question_gives_no_result_and_no_answer_must_be_chosen(self, form, phone):
        form.fill(members="4", rooms="2", tvs="2")
        assert form.texts("#status p") == ["Still to answer: Household id, 3, 4"]
        assert not form.texts("#result p, .errors p")
        phone.click("#finish")
        assert form.texts("#id-errors p") == ["Write the household's id."]
        assert form.errors("land") == ['Answer this question, or choose "no answer".']
        form.fill("1", children="1", land="0.5")
        assert form.texts("#result p")[:2] == ["Not selected", SCORE + "96.000"]

        phone.type(f"{form.selector('land')} [type=text]", "")
        phone.click("#finish")
        assert form.texts("#status p") == ["Still to answer: 4"]
        assert not form.texts("#result p, #dialog p")
        form.fill(land="")  # even with no land it has 95, which is above the cut
        assert form.errors("land") == [NEEDED]
        assert form.texts("#result p") == [
            "Not selected",
            "There is no score, but every possible answer gives the same decision.",
            f"Question 4: {NEEDED}",
        ]
        form.fill(tvs="1")  # now 75, and 8 of land would lift it over
        assert form.texts("#result p") == ["Not scored", f"Question 4: {NEEDED}"]
        form.fill(land="0")
        assert form.texts("#result p")[:2] == ["Selected as poor", SCORE + "75.000"]

    def test_every_error_stands_beside_its_question_at_once(self, form):
        form.fill(members="21", rooms="9", land="2 ha", tvs="seven")
        assert {name: form.errors(name) for name in form.names} == {
            "members": ["This number is not possible. Allowed: whole numbers from 1 to 20."],
            "rooms": ['This number is a code for no answer. Choose "no answer" instead.'],
            "children": [],
            "land": ["Write a number in digits, with no units and no thousands marks."],
            "tvs": ["Only the listed answers can be scored."],
        }
        assert form.texts("#status p")[1] == "To correct: 1, 2, 4, 5"
        form.fill(members="9", rooms="1", children="9")
        rule = "Check that answer 3 is less than answer 1."
        crowded = (
            "This gives an impossible result: answer 1 ÷ answer 2. Allowed: numbers from 0 to 8."
        )
        assert [form.errors(name) for name in form.names[:3]] == [
            [crowded, rule], [crowded], [rule]
        ]  # fmt: skip
        form.fill(rooms="0", children="2")
        assert form.errors("rooms")[0].startswith(
            "The score cannot be worked out from answer 1, answer 2, because of a zero"
        )
        form.fill(rooms="")
        assert [form.errors("members"), form.errors("rooms")] == [[], [NEEDED]]

    def test_numbers_are_read_in_any_script_and_never_a_thousand_times_wrong(self, form, phone):
        for typed, score in (("2,5", "100.000"), ("\u0662\u066b\u0665", "100.000")):
            form.fill("1", **{**HOUSEHOLD, "land": typed})
            assert form.texts("#result p")[1] == SCORE + score
        form.fill(land="1,180")
        assert "Write 1180 for the large number, or 1.18 for the small" in form.errors("land")[0]
        phone.click("#finish")
        assert not form.texts("#result p, #dialog p")
        readings = {
            "1.180": "ambiguous", "1,125": "ambiguous", "-12.500": "ambiguous", "1,1250": "1.1250",
            "\u0661,\u0661\u0668\u0660": "ambiguous", "\u0661\u066b\u0661\u0662\u0665": "1.1250",
            "\u0661\u066c\u0661\u0668\u0660": "1180", "\u06f4\u06f2": "42", "\u0967\u0966": "10",
            "\u1045": "5", "\uff19": "9", "\u200f3": "3", "0,125": "0.125", "1180,125": "1180.125",
            "1 180": "1180", " 007 ": "7", ",5": "0.5", "3.": "3", "\u22122": "-2",
        }  # fmt: skip
        for text in ("1.180,5", "1,180,000", "1 18", "1e3", "-", ",", "9" * 400):
            readings[text] = "notNumber"
        script = "(texts) => texts.map(readNumber).map((read) => read.cell ?? read.mistake)"
        assert dict(zip(readings, phone.run(script, list(readings)), strict=True)) == readings

    def test_score_reads_the_csv_as_it_is(self, phone):
        ids = ["007", "7", 'Peña, "3"', "Total", "\u0661\u0662"]
        households = pd.DataFrame([HOUSEHOLD] * 5).assign(folio=ids)
        households["land"] = ["0,5", "1,1250", "", "0.5", "0.5"]
        households.loc[3, "tvs"] = "seven"
        households.loc[4, "members"] = "40"
        path = fill_form(phone, export(language="en"), households)

        assert path.read_bytes().startswith(b"\xef\xbb\xbfpovspec_time,folio,members,")
        saved = read(path)
        assert saved["land"].tolist() == ["0.5", "1.1250", "", "0.5", "0.5"]
        assert saved["tvs"].tolist() == ["2", "2", "2", "not_listed", "2"]  # "2" is also a label
        assert saved["povspec_codes"].tolist() == ["1"] * 5
        assert saved["povspec_reason"][3] == "Question 5: Only the listed answers can be scored."
        age = pd.Timestamp.now("UTC") - pd.to_datetime(saved["povspec_time"], utc=True)
        assert age.between(pd.Timedelta(0), pd.Timedelta(minutes=5)).all()
        expected = dict(zip(ids, [96, 97.25, np.nan, np.nan, np.nan], strict=True))
        assert rescored(path) == pytest.approx(expected, nan_ok=True)
        assert saved["povspec_score"][:2].astype(float).tolist() == pytest.approx([96, 97.25])

    def test_users_text_is_neither_markup_nor_a_formula(self, phone):
        form = PhoneForm(phone, exported("types", "html", "form.html"))
        assert form.texts(f"{form.selector('roof')} legend")[0][3:] == SAID["roof"]["question"]
        assert set(ROOFS.values()) < set(form.texts(".choice"))
        household = {"hhsize": 3, "land": 0.5, "roof": ROOFS["Iron"]}
        for unsafe in ("=1+1", "-5", "1.2E+16", "n/a"):
            form.fill(unsafe)
            assert form.texts("#id-errors p")
        form.fill("a<b>1", **household)
        expected = tools()["types"].score(pd.DataFrame([household])).iloc[0]
        # It has no poverty line, so it only describes.
        verdict = f"Class {expected['class']} of 3 (class 1 is the worst off)"
        assert form.finish()[:2] == ["The interview of a<b>1 is finished.", verdict]
        path = form.save()
        assert not read(path).map(lambda cell: re.match(r"[=+@]|-\D", cell)).any(axis=None)
        assert "povspec_poor" not in read(path)
        assert povspec.score(tools()["types"], path)["score"][0] == pytest.approx(expected["score"])

    def test_work_survives_a_reload_and_is_never_mixed_with_another_tools(self, form, phone):
        form.fill("1", **HOUSEHOLD)
        form.finish()
        form.fill(" 1 ", members="5", land="1,180", tvs="")
        assert "A finished interview has this id" in form.texts("#id-errors p")[0]
        typed = form.shown()
        phone.reload()
        assert form.shown() == typed and typed["tvs"] == "no answer"

        other = PhoneForm(phone, export(replace(exact_tool(), name="other")))
        assert other.finished_ids() == []
        assert "not yet saved to a file: 1" in other.texts(".warning")[0]
        assert PhoneForm(phone, export(ask="crowding")).finished_ids() == []
        again = PhoneForm(phone, export(hide_points=True))
        assert again.shown() == typed
        assert again.finished_ids() == ["1"]

    def test_two_tabs_keep_each_others_work(self, form, phone):
        form.fill("a", **HOUSEHOLD)
        first = phone.tab
        phone.new_tab()
        phone.open("form.html")
        assert browsers.wait_for(lambda: form.texts("#drafts .headline")) == ["a"]
        phone.click("#drafts button")
        form.fill("b", land="1")  # both tabs now hold the same draft
        second = phone.tab
        phone.switch_to(first)
        browsers.wait_for(
            lambda: phone.run("""() => JSON.stringify(localStorage).includes('b\\\\"')""")
        )
        form.finish()
        phone.switch_to(second)
        phone.reload()
        form.finish()
        phone.close_tab(then=first)
        browsers.wait_for(lambda: form.texts("#show-list") == ["Finished: 2"])
        assert rescored(form.save()) == pytest.approx({"a": 96, "b": 97})

    def test_a_correction_replaces_only_when_finished_and_spares_the_draft(self, form, phone):
        form.fill("1", **HOUSEHOLD)
        form.finish()
        form.fill("2", members="6")
        phone.click("#show-list")
        phone.click(".correct")
        form.fill(children="3")
        phone.reload()
        before = read(form.save())
        assert before["children"].tolist() == ["1"]
        phone.click("#show-interview")
        assert form.texts("#correcting")[0].startswith("You are correcting 1.")
        form.finish()
        assert [form.shown()["id"], form.shown()["members"]] == ["2", "6"]
        assert form.finished_ids() == ["1"]
        assert form.texts("#unsaved") == ["Interviews not yet saved to a file: 1"]
        assert rescored(form.save()) == pytest.approx({"1": 86})
        assert read("interviews.csv")["povspec_time"].equals(before["povspec_time"])

        phone.click(".correct")
        form.fill(children="0")
        phone.click("#discard")
        phone.click("#dialog-yes")
        assert form.shown()["id"] == "2"
        assert rescored(form.save()) == pytest.approx({"1": 86})

    def test_wiping_asks_first_and_says_what_is_in_no_file(self, form, phone):
        form.fill("1", **HOUSEHOLD)
        form.finish()
        form.fill("2")
        phone.click("#set-aside")
        phone.click("#show-list")
        phone.click("#wipe")
        assert form.texts("#dialog-text p")[1:] == [
            "Interviews not yet saved to a file: 1",
            "Unfinished interviews, which are in no file: 1",
        ]
        second_tap = "() => byId('dialog-yes').dispatchEvent(new MouseEvent('click', {detail: 2}))"
        phone.run(second_tap)
        phone.click("#dialog-no")
        assert len(read(form.save())) == 1
        phone.click("#wipe")
        assert form.texts("#dialog-text p")[1].startswith("Every finished interview was saved")
        phone.click("#dialog-yes")
        phone.reload()
        assert not form.texts("#drafts li") and form.finished_ids() == []

    def test_a_full_store_is_said_and_loses_nothing(self, form, phone):
        fill_store = """() => {
          for (let size = 2 ** 22, count = 0; size >= 1; ) {
            try { localStorage.setItem(`filler${count++}`, "x".repeat(size)); } catch { size /= 2; }
          }
        }"""
        form.fill("1", **HOUSEHOLD)
        form.finish()
        phone.run(fill_store)
        form.fill("2", **{**HOUSEHOLD, "land": "1"})
        assert form.texts(".warning")[0].startswith(NOT_KEEPING)
        assert form.finish()[-1].startswith(NOT_KEEPING)
        assert rescored(form.save()) == pytest.approx({"1": 96, "2": 97})
        phone.run("() => localStorage.removeItem('filler0')")
        phone.click("#show-interview")
        form.fill("3")
        assert not form.texts(".warning")
        phone.reload()
        assert form.finished_ids() == ["2", "1"]

    def test_a_damaged_record_is_counted_and_spoils_no_other(self, form, phone):
        form.fill("1", **HOUSEHOLD)
        form.finish()
        key = f"povspec/{form.data['key']}/finished/0"
        phone.run("(key) => localStorage.setItem(key, '{\"id\": ')", key)
        phone.reload()
        assert form.texts(".warning") == ["Records in this browser that cannot be read: 1"]
        assert rescored(form.save()) == pytest.approx({"1": 96})

    def test_a_switch_of_language_changes_words_numbers_and_direction(self, phone):
        write("ar.po", 'msgid "no answer"\nmsgstr "لا جواب"\n')
        form = PhoneForm(phone, export(language="en,fr,ar.po"))
        form.fill("1", **HOUSEHOLD)
        phone.select("#language", "fr")
        assert form.shown()["land"] == "0,5"
        assert form.texts("#result p")[1].endswith("96,000")
        phone.select("#language", "ar")
        form.fill(tvs="")
        phone.reload()
        assert form.texts("#q0 legend") == ["1. كم عدد الأفراد؟"]
        assert form.shown() == {"id": "1", **HOUSEHOLD, "tvs": "لا جواب"}
        layout = """() => [document.documentElement.lang, document.body.scrollWidth <= 360,
          document.querySelector("[type=radio]").getBoundingClientRect().x > 180]"""
        assert phone.run(layout) == ["ar", True, True]

    def test_hidden_points_are_neither_on_the_page_nor_in_the_csv(self, phone):
        form = PhoneForm(phone, export(hide_points=True, language="en"))
        form.fill("1", **HOUSEHOLD)
        assert form.texts("#result p") == ["Not selected"]
        assert form.finish()[1:] == ["Not selected"]
        added = set(read(form.save())) - {"folio", *HOUSEHOLD}
        assert added == {
            "povspec_time",
            "povspec_poor",
            "povspec_reason",
            "povspec_codebook",
            "povspec_codes",
        }
        assert SCORE not in form.texts("#list")[0]


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_a_browser_that_stores_nothing_says_so_and_still_saves_a_file(name):
    with start(name, ".", storage=False) as phone:
        form = PhoneForm(phone, export(language="en"))
        assert form.texts(".warning")[0].startswith(NOT_KEEPING)
        form.fill("1", **HOUSEHOLD)
        form.finish()
        leaving = "() => dispatchEvent(new Event('beforeunload', {cancelable: true}))"
        assert not phone.run(leaving)
        assert rescored(form.save()) == pytest.approx({"1": 96})
        assert phone.run(leaving)
        assert not phone.trouble


def test_the_page_allows_only_its_own_script_and_style():
    page = Path(export()).read_text(encoding="utf-8")
    policy = re.search(r'Content-Security-Policy" content="(.*?)"', page)[1]
    assert policy.startswith("default-src 'none';") and "unsafe" not in policy
    assert not re.search(r"https?:|innerHTML", page)


def test_a_question_with_no_wording_is_named():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordingWarning)
        exported("types", "html", "form.html")
    assert any("no wording" in str(each.message) and "land" in str(each.message) for each in caught)


def test_a_question_that_score_would_work_out_again_is_not_asked():
    data = pd.DataFrame(product([1, 2, 3, 4], [1, 2, 3]), columns=["members", "rooms"])
    data = data.assign(y=range(1, 13))
    line = "log(y) ~ members + rooms + crowding, method=ols"
    tool = fit(line, data, derive={"crowding": "members / rooms"}).tool
    with pytest.raises(PovspecError, match="Leave crowding out of --ask"):
        export(tool, ask="crowding")
