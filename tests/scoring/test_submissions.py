"""Exports of our form, from Central and Kobo, score as the same answers do in a plain file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import povspec
from forms import FIELDS, form_of, households, tool
from submissions import Form, central, kobo
from support import DESIGN, country, fit, write

pytestmark = pytest.mark.filterwarnings("ignore::povspec.errors.WordingWarning")

EXPORTS = [
    (central, "e.csv", {}),
    (central, "e.zip", {"group": "home"}),
    (kobo, "e.csv", {}),
    (kobo, "e.xlsx", {"group": "home"}),
    (kobo, "e.csv", {"labels": "en"}),
    (kobo, "e.csv", {"labels": "ar", "group": "home"}),
    (kobo, "e.xlsx", {"labels": "fr"}),
    (kobo, "e.csv", {"labels": "en", "calculations": False}),
    (kobo, "e.xlsx", {"calculations": False}),
]
every_export = pytest.mark.parametrize(("server", "file", "options"), EXPORTS)


def export(data, server=central, file="e.csv", form=None, **options):
    form = form or form_of()
    return server(form, form.taps(data.rename(columns=FIELDS)), file, **options)


def as_frame(path):
    return pd.read_csv(path, sep=None, engine="python", dtype=str, keep_default_na=False)


def assert_same(found, data):
    expected = tool().score(data, codes="beds")
    assert found["hh id"].tolist() == data["hh id"].tolist()
    for column in ("score", "probability", "poor"):
        np.testing.assert_array_equal(found[column], expected[column])


@every_export
def test_every_export_is_read_with_no_options(server, file, options):
    data = households()
    data.loc[0, "roof"], data.loc[1, "members"], data.loc[2, "beds"] = None, None, 77
    path = export(data, server, file, **options)
    scores = povspec.score(tool(), path)
    assert_same(scores, data)
    assert scores["score"].isna().tolist() == [True] * 3 + [False] * 117
    assert scores["reason"][0].startswith("roof: no answer")
    assert scores["reason"][2].startswith('beds: unknown answer "not_listed"')
    assert "pooled effect" in scores["reason"][5]
    if file == "e.csv":
        assert_same(tool().score(as_frame(path)), data)
        assert_same(povspec.score(tool(), as_frame(path)), data)


@every_export
def test_a_few_rows_whose_cells_do_not_show_labels_from_codes(server, file, options):
    """Code 2 has the label "1", and 1.250 would be a thousand in another file with semicolons."""
    data = households()[:3].assign(beds=2, land="1.250", roof="铁皮")
    scores = povspec.score(tool(), export(data, server, file, **options))
    assert_same(scores, data.assign(land=1.25))


@pytest.mark.parametrize(("server", "file", "options"), [EXPORTS[at] for at in (0, 2, 7)])
def test_a_rejected_submission_keeps_its_row_and_gets_nothing(server, file, options):
    data = households()
    poorest = int(tool().score(data, codes="beds")["score"].argmin())
    twice = pd.concat([data.loc[[poorest]], data], ignore_index=True)  # and was visited again
    reviews = ["rejected", "approved", "hasIssues", *[""] * 118]
    path = export(twice, server, file, reviews=reviews, **options)
    for scores in (povspec.score(tool(), path), tool().score(as_frame(path))):
        assert scores.loc[0, ["score", "poor"]].isna().all()
        assert scores["reason"][0] == "the submission was rejected in review"
        assert "on hold" in scores["reason"][2]
        assert_same(scores[1:], data)
    listed = povspec.score(tool(), path, quota=0.25)
    assert (listed["poor"].sum(), listed["poor"][poorest + 1]) == (30, 1)
    rate = 100 * tool().score(data, codes="beds")["probability"].mean()
    assert povspec.estimate(tool(), path)["rate"][0] == pytest.approx(rate)


def test_rejections_are_counted_and_do_not_trip_the_gate(cli):
    data = households()
    data.loc[:39, "beds"] = 77
    tool().save("tool.json")
    path = export(data, reviews=["rejected"] * 40 + [""] * 80)
    printed = cli("score", "tool.json", path, "-o", "scores.csv")
    assert "40 not scored: the submission was rejected in review" in printed
    assert "read as an export of povspec's XLSForm" in printed
    path = export(data[:2], reviews=["rejected"] * 2)
    assert povspec.score(tool(), path)["score"].isna().all()
    assert tool().score(as_frame(path))["score"].isna().all()
    with pytest.raises(povspec.PovspecError, match='row 3, column ReviewState: "non" is no review'):
        povspec.score(tool(), export(data[:2], reviews=["edited", "non"]))


def test_a_question_that_was_asked_is_not_worked_out_again():
    data = households().assign(adults=5, score=0.5)
    found = povspec.score(tool(), export(data, form=form_of(ask="score")), accept="score")
    expected = tool().score(data.drop(columns="land"), codes="beds", accept="score")
    np.testing.assert_array_equal(found["score"], expected["score"])


def test_a_spec_joins_and_filters_on_the_tools_names():
    data = households()
    data[["hh id", "region"]].to_csv("regions.csv", index=False)
    path = export(data, kobo, labels="fr")
    join = {"path": "regions.csv", "key": "hh id"}
    spec = {"data": {"path": str(path), "join": [join], "where": "members > 3"}}
    assert_same(povspec.score(tool(), spec=spec), data[data["members"] > 3])


def test_two_readings_stop_the_run():
    data = households()[:3].assign(beds=2, roof="铁皮")
    frame = as_frame(export(data, kobo, labels="en"))
    with pytest.raises(povspec.PovspecError, match='"How many members\\?" and "g/members" could'):
        tool().score(frame.assign(**{"g/members": "3"}))
    edited = frame.rename(columns={"How many rooms have a TV?": "beds"})
    with pytest.raises(povspec.PovspecError, match='"1" is the label of one answer and the choice'):
        tool().score(edited)
    assert_same(tool().score(edited, labels="beds"), data)
    with pytest.raises(povspec.PovspecError, match='"hakuna" is none of the choices'):
        tool().score(frame.assign(**{"Roof/cover: what of?": "hakuna"}))
    without_status = as_frame(export(data)).drop(columns=FIELDS["status"])
    with pytest.raises(povspec.PovspecError, match="no column status"):  # not Central's Status
        tool().score(without_status)


def test_a_catalogue_of_the_users_own():
    write("sw.po", 'msgid "no answer"\nmsgstr "hakuna"\n\nmsgid "Household id"\nmsgstr "Kaya"\n')
    data = households()
    data.loc[0, "roof"] = None
    path = export(data, kobo, form=form_of(language="sw.po"), labels="sw")
    with pytest.raises(povspec.PovspecError, match="give that to --language"):
        povspec.score(tool(), path)
    assert_same(povspec.score(tool(), path, language="sw.po"), data)


def test_value_labels_from_stata_outrank_its_codes():
    data = households()
    frame = as_frame(export(data))[
        [*FIELDS.values(), "roof", "beds", "members", "children", "land"]
    ]
    encoded = frame.astype({"beds": "category"}).assign(povspec_form="x")  # numbered from 0
    encoded.to_stata("e.dta", write_index=False, version=118)
    assert_same(povspec.score(tool(), "e.dta"), data)


def test_questions_with_one_wording_and_a_tool_with_no_id():
    data = country(400)
    said = {name: {"question": "Do you own one?"} for name in ("tv", "fan")}
    design = {key: value for key, value in DESIGN.items() if key != "id"}
    (fitted,) = fit("poor ~ tv + fan, method=logit", data, **design, indicators=said).tools.values()
    povspec.export_tool(fitted, "xlsform", "form.xlsx")
    form = Form("form.xlsx")
    path = kobo(form, form.taps(data.assign(household_id=data["hhid"])), "e.csv", labels="en")
    found = povspec.score(fitted, path)
    assert found["household_id"].tolist() == data["hhid"].astype(str).tolist()
    np.testing.assert_array_equal(found["score"], fitted.score(data)["score"])


def test_another_forms_export_is_an_ordinary_file():
    data = households()[:3].assign(beds=2, _uuid="a", **{"spouse-members": 1})
    with pytest.raises(povspec.PovspecError, match="label of one answer and the code of another"):
        tool().score(data)
    assert_same(tool().score(data, codes="beds"), data)


def test_a_folder_of_every_kind_is_one_list_and_no_rejection_is_missed():
    data, form = households(), form_of()
    Path("field").mkdir()
    data[:20].assign(povspec_codes=1).to_csv("field/1 phone.csv", index=False)
    export(data[20:60], kobo, "field/2.xlsx", form, labels="ar", group="home")
    export(data[59:], central, "field/3.zip", form, reviews=["rejected", *[""] * 60])
    scores = povspec.score(tool(), "field", rank=True)
    assert scores["reason"][60] == "the submission was rejected in review"
    assert_same(scores.drop(index=60), data)
    assert "rejected" not in povspec.explain(tool(), "field", household="00059")
    again = povspec.score(tool(), "field", previous=scores)["change"]
    assert again.value_counts()["stays"] == scores["poor"].sum()
    assert "enters" not in again.tolist()


def test_any_other_answer_is_not_one_and_the_same_unknown_answer():
    data = households(1200, 3)
    data.loc[:39, "roof"] = "(withheld)"
    assert povspec.score(tool(), export(data))["score"][:40].notna().all()


def test_a_form_whose_codes_meant_something_else_is_refused():
    def fitted(labels, line="poor ~ floor + tv, method=ols"):
        data = country().assign(floor=lambda d: 1 + (d["floor"] != "Earth"))
        return fit(line, data, **DESIGN, indicators={"floor": {"labels": labels}}).tool

    povspec.export_tool(fitted({1: "Earth", 2: "Tile"}), "xlsform", "old.xlsx")
    form = Form("old.xlsx")
    path = central(form, form.taps(pd.DataFrame({"hhid": [1], "floor": [1], "tv": [0]})), "e.csv")
    swapped = fitted({1: "Tile", 2: "Earth"})
    with pytest.raises(povspec.PovspecError, match=r"with other answers to floor\. Score it"):
        povspec.score(swapped, path)
    assert povspec.score(swapped, path, accept="floor")["score"].notna().all()
    refitted = fitted({1: "Earth", 2: "Tile"}, "poor ~ floor, method=probit")
    assert povspec.score(refitted, path)["score"].notna().all()
