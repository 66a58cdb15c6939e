"""Yes, no and "don't know", however a file codes them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx

import povspec
from povspec.language.words import means_no_answer
from support import coefficients, fit, write

OWNS = pd.DataFrame({"tv": [1, 1, 0, 0] * 3, "radio": [1, 0, 1, 0] * 3})
Y = np.exp(OWNS.sum(axis=1))


def save(yes, no, name="hh.dta"):
    labels = {column: {yes: "Yes", no: "No"} for column in OWNS}
    pyreadstat.write_dta(
        OWNS.map({1: yes, 0: no}.get).assign(y=Y), name, variable_value_labels=labels
    )
    return name


@pytest.mark.parametrize("codes", [(1, 2), (2, 1), (0, 1)])
def test_a_test_goes_by_the_label_and_not_by_the_code(codes):
    derive = {"n": "ifelse(tv and radio, 2, ifelse(not (tv or radio), 0, 1))"}
    for term in ("n", "I(tv + radio)"):
        results = fit(f"log(y) ~ {term}, method=ols", save(*codes), derive=derive)
        assert list(coefficients(results).values()) == approx([0, 1])
        assert results.score(OWNS.astype(bool))["score"].tolist() == approx([2, 1, 1, 0] * 3)
    assert fit("log(y) ~ 1, method=ols", {"path": "hh.dta", "where": "tv"})["households"] == 6


def test_codes_for_yes_and_no_are_neither_added_nor_taken_as_true():
    with pytest.raises(povspec.PovspecError, match=r"To count it, write \(tv == 1\)"):
        fit("log(y) ~ n, method=ols", save(1, 2), derive={"n": "tv + radio"})
    with pytest.raises(povspec.PovspecError, match="tv holds 2, so it is not a yes or no"):
        fit("log(y) ~ I(not tv), method=ols", (2 - OWNS).assign(y=Y))


def test_a_label_that_contradicts_the_surveys_code_leaves_the_household_unscored():
    tool = fit(
        "log(y) ~ ., method=ols", (2 - OWNS).assign(y=Y), indicators={"tv, radio": {"yes": 1}}
    ).tool
    assert povspec.score(tool, save(1, 2))["score"].tolist() == approx([2, 1, 1, 0] * 3)
    assert povspec.score(tool, save(2, 1), accept="tv,radio")["score"].isna().all()
    with pytest.raises(povspec.PovspecError, match="column tv looks miscoded"):
        povspec.score(tool, save(2, 1))


def test_missing_codes_need_no_brackets():
    write("hh.csv", "rooms,y\n" + "1,1\n3,1\n98,1\n99,1\n" * 3)
    spec = write(
        "s.yaml",
        "data: hh.csv\nindicators:\n  rooms:\n    missing: 98, 99\nmodels: "
        "{m: 'log(y) ~ ., method=ols'}",
    )
    assert "mean 2;" in repr(povspec.check(spec))


def test_which_labels_mean_no_answer():
    silent = [
        "Don\u2019t know",
        "9. Refused",
        "DK/NA",
        "Refused to answer",
        "Missing",
        "NS/NR",
        "Don't know or refused",
    ]
    real = [
        "Refuse pit",
        "Refuse collected",
        "Missing roof",
        "NIU (not in universe) or no education",
        "None",
    ]
    assert [label for label in [*silent, *real] if means_no_answer(label)] == silent
