"""The XLSForm, run by ODK's own engine."""

import re

import numpy as np
import pandas as pd
import pytest
from pyxform.xls2xform import convert

import povspec
from exports import MODELS, as_asked, assert_agrees, exported, tools
from forms import FIELDS, form_of, households, tool
from submissions import Form, central, kobo
from support import DESIGN, country, fit, write

pytestmark = pytest.mark.filterwarnings("ignore::povspec.errors.WordingWarning")


@pytest.mark.parametrize("name", MODELS)
def test_there_and_back_through_odks_engine(name):
    data, form = as_asked()[:130], Form(exported(name, "xlsform", "form.xlsx"))
    as_offered = data.replace({"bank": {"9": ""}, "light": {"none of these": "candles"}})
    filled = form.run(form.taps(as_offered), validate=True)
    on_device = filled.rename(columns=lambda field: field.removeprefix("povspec_"))
    assert_agrees(on_device, name, data, reasons=False)
    for export in (central(form, filled, "c.csv"), kobo(form, filled, "k.xlsx", labels="en")):
        back = povspec.score(tools()[name], export, accept=list(tools()[name].by_name))
        assert back["hhid"].tolist() == data["hhid"].astype(str).tolist()
        assert_agrees(back, name, data, reasons=False)


def test_the_form_refuses_slips_and_chance_blanks():
    form = form_of()
    good = {
        "hh id": "007", "roof": "铁皮", "beds": 2, "status": "single", "members": 4, "children": 2,
        "land": 1.25,
    }  # fmt: skip
    cases = [
        ({}, ""),
        ({"members": 21}, "members"),
        ({"members": 0, "children": None}, "members"),
        ({"members": 2.5}, "members"),
        ({"members": 20, "children": 12, "land": 50}, ""),
        ({"land": 50.5}, "land"),
        ({"children": 4}, "children"),  # children < members
        ({"children": 3}, ""),
        ({"members": None, "children": 9}, ""),  # a rule that meets a blank is not failed
        ({"status": "married, or as if", "members": 3}, "children"),  # two adults, if married
        ({"status": "married, or as if"}, ""),
        ({"status": None, "members": 3}, ""),
        ({"hh id": None}, FIELDS["hh id"]),
    ]
    taps = form.taps(pd.DataFrame([good | change for change, _ in cases]).rename(columns=FIELDS))
    forgotten = [taps[:1].assign(roof=""), taps[:1].assign(land="")]
    filled = form.run(pd.concat([taps, *forgotten]), validate=True)
    expected = [*(refused for _, refused in cases), "roof", "povspec_blank_land"]
    assert filled["refused"].tolist() == expected
    assert form.fields["children"]["constraint_message::English (en)"] == (
        'Allowed: whole numbers from 0 to 12. Check that "Status" is not "married, or as if" or '
        '"How many members?" \u2212 "How many children?" is at least 2. '
        'Check that "How many children?" is less than "How many members?".'
    )


def test_the_result_is_in_words_and_in_the_language_chosen():
    write(
        "fr.po",
        'msgid "Selected as poor"\nmsgstr "Retenu"\n\nmsgid "Not selected"\nmsgstr "Non retenu"\n\n'
        'msgid "Not scored"\nmsgstr "Sans score"\n',
    )
    form, data = form_of(language="en,fr.po"), households()[:30]
    data.loc[0, "beds"] = 77
    shown = form.run(form.taps(data.rename(columns=FIELDS)), "fr")["shown"]
    assert shown[0].startswith('Sans score | "How many rooms have a TV?"')
    assert shown[0].endswith("Seules les réponses de la liste donnent un score.")
    expected = tool().score(data[1:], codes="beds").dropna(subset="score")
    assert set(expected["poor"]) == {0, 1}
    for row, household in expected.iterrows():
        decision, score, chance = shown[row].split(" | ")[:3]
        assert decision == ("Retenu" if household["poor"] else "Non retenu")
        assert "." not in score + chance
        figures = [re.search(r"-?\d[\d,]*", text)[0].replace(",", ".") for text in (score, chance)]
        assert float(figures[0]) == pytest.approx(household["score"], abs=6e-4)
        assert float(figures[1]) == pytest.approx(100 * household["probability"], abs=0.06)


def test_a_typology_describes_the_class_and_hidden_points_show_nothing():
    form = Form(exported("types", "xlsform", "form.xlsx"))
    notes = [form.label(row, "en") for row in form.fields.values() if row["type"] == "note"]
    assert "Class ${povspec_class} of 3 (class 1 is the worst off)" in notes
    assert not re.search("selected|as poor", " ".join(notes), re.IGNORECASE)
    hidden = form_of(hide_points=True)
    assert "note" not in [row["type"] for row in hidden.fields.values()]
    assert "<output" not in convert(hidden.path).xform


def test_languages_have_their_columns_and_their_direction():
    form = form_of()
    assert form.settings["default_language"] == "English (en)"
    assert form.fields["land"]["label::العربية (ar)"] == "كم هكتارا؟"
    assert form.fields["beds"]["label::العربية (ar)"] == "\u200fTV كم غرفة فيها؟"
    assert not convert(form.path).warnings
    french = form_of(language="fr")
    assert french.settings["default_language"] == "Français (fr)"
    assert [key for key in french.fields["land"] if "label" in key] == ["label::Français (fr)"]


def test_choice_names_are_distinct_ascii_and_do_not_move():
    def names(roofs):
        data = country(400).assign(roof=np.resize(roofs, 400))
        (fitted,) = fit("poor ~ roof, method=logit", data, **DESIGN).tools.values()
        povspec.export_tool(fitted, "xlsform", "form.xlsx")
        form = Form("form.xlsx")
        return {form.label(row, "en"): name for name, row in form.choices["roof"].items()}

    roofs = ["茅草", "铁皮", "قش", "côte", "cote", "mud brick", "mud-brick", "not_listed", "1_10"]
    every, fewer = names(roofs), names(roofs[:0:-2])
    assert len(set(every.values())) == len(roofs) + 2
    assert all(re.fullmatch(r"[a-z][a-z0-9_-]*", name) for name in every.values())
    assert fewer.items() <= every.items()
    assert (every["cote"], every["mud brick"]) == ("cote", "mud-brick")
    assert every["铁皮"] == "c_1a88263c"  # printf 铁皮 | sha256sum


def test_the_id_and_the_version():
    first = form_of()
    content = first.path.read_bytes()
    assert form_of().path.read_bytes() == content
    others = [form_of(hide_points=True).settings, form_of(language="fr").settings]
    assert {each["form_id"] for each in others} == {first.settings["form_id"]}
    versions = {each["version"] for each in (first.settings, *others)}
    assert len(versions) == 3
    assert all(10**8 <= int(version) < 2**31 for version in versions)

    ids = set()
    for formula in ("poor ~ tv", "poor ~ fan"):
        (fitted,) = fit(f"{formula}, method=logit", country(400), **DESIGN).tools.values()
        fitted.provenance["survey"] = "Enquête 家庭 " + "harmonisée " * 9
        povspec.export_tool(fitted, "xlsform", "form.xlsx")
        ids.add(Form("form.xlsx").settings["form_id"])
    assert len(ids) == 2
    assert all(re.fullmatch(r"[a-z][a-z0-9-]{0,63}", each) for each in ids)


def test_users_text_stays_text():
    xform = convert(exported("card", "xlsform", "form.xlsx")).xform
    texts = xform.partition("</itext>")[0]
    assert "&lt;\u2060b&gt;x" in texts
    assert not re.search(r"<(b|i|/script)>|&lt;[a-z/]", texts)
    assert not re.search(r"<output value=\" */data/tv", xform)
    assert "$\u2060{tv} \\* ?" in xform


def test_questions_without_wording_are_named():
    with pytest.warns(povspec.errors.WordingWarning, match="no wording.*hhsize"):
        exported("card", "xlsform", "form.xlsx")
