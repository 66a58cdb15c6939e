"""The paper card, read as an interviewer reads it."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import povspec
from cards import card_of, is_ticked, pages_in
from databases import sqlite
from exports import MODELS, exported
from povspec.errors import WordingWarning
from support import DESIGN, ROOT, compile_latex, country, fit, peru_tools

DATA = country().assign(tablets=lambda d: (d["earners"] * d["tv"]).where(d["tv"] == 1))
BY_HAND = sorted(MODELS.keys() - {"derived"})


def tool_for(line, data=DATA, **keywords):
    return fit(line, data, **DESIGN, **keywords).tool


def items_of(card):
    """For each numbered question: its heading, and under each condition its answers' points."""
    items = []
    for source in re.findall(r'<table class="item.*?</table>', card, re.DOTALL):
        heading, *rows = ElementTree.fromstring(source)
        cases, condition = {}, ""
        for row in rows:
            if row[0].get("class") == "condition":
                condition = row[0].text
                continue
            lines = [row] if row[0].get("class") == "answer" else row[0][0]
            for answer, *points in (["".join(c.itertext()) for c in line] for line in lines):
                cases.setdefault(condition, {})[answer] = points[0] if points else None
        items.append(("".join(heading[0].itertext()), cases))
    return items


def total_by_hand(card, answers):
    """`answers` has one for each numbered question."""
    constant = re.search(r'class="constant".*?"ltr">(.*?)<', card)
    total = float(constant[1]) if constant else 0
    for (_, cases), answer in zip(items_of(card), answers, strict=True):
        for condition, lines in cases.items():
            tests = re.findall(r'answer (\d+) is ("[^"]*"(?:(?:, | or )"[^"]*")*)', condition)
            if all(
                any(is_ticked(line, answers[int(n) - 1]) for line in re.findall('"([^"]*)"', names))
                for n, names in tests
            ):
                (points,) = (points for line, points in lines.items() if is_ticked(line, answer))
                slope, times, rest = (points or "0").partition(" \u00d7 x")
                total += float(slope) * (answer if times else 1) + float(rest.replace(" ", "") or 0)
    return total


@pytest.mark.parametrize(
    "line",
    [
        "poor ~ hhsize + land + roof + bank + head_schooling, method=pmt, card=true",
        "poor ~ log(hhsize) + coalesce(tablets, 0) + log(land + 1) + tv, method=pmt, card=true",
        "poor ~ log(hhsize) + head_age + head_age^2 + I(land > 0.5) + rooms, method=probit",
        "poor ~ hhsize * tv + roof:fridge + I(land / 4), method=ols",
        "poor ~ hhsize + roof + bank, method=pca, by=urban",
        "poor ~ I(hhsize / (earners + 1)) + roof, method=pmt, card=true",
    ],
)
def test_adding_up_the_card_gives_each_households_score(line):
    tool = tool_for(line)
    card = card_of(tool)
    households = DATA[:60].assign(worked=DATA["hhsize"] / (DATA["earners"] + 1))
    headings = [heading for heading, _ in items_of(card)]
    columns = ["worked" if "Work out" in h else h.split()[1].split("Allowed")[0] for h in headings]
    totals = [total_by_hand(card, list(row)) for row in households[columns].to_numpy(object)]
    assert totals == pytest.approx(tool.score(households)["score"].tolist(), abs=1e-5)
    assert not re.search(r"log\(|coalesce|\^", card.partition("<body>")[2])


def test_a_threshold_keeps_its_side():
    line = "poor ~ 3 * (land > 0.5) + 4 * (land >= 2) + 2 * min(hhsize, 3), method=fixed"
    land, members = (cases[""] for _, cases in items_of(card_of(tool_for(line))))
    assert land == {"0.5 or less": "0", "over 0.5 and under 2": "3", "2 or more": "7"}
    assert members == {"1": "2", "2": "4", "3 or more": "6"}


def test_what_is_worked_out_or_checked_is_put_in_words():
    tool = tool_for(
        "poor ~ goods + shack + children, method=ols",
        derive={"goods": "tv + fridge", "shack": 'walls in ["Mud", "Wood"] and hhsize / 2 > 3'},
        indicators={"children": {"valid": "children < hhsize"}},
    )
    headings = [heading for heading, _ in items_of(card_of(tool))]
    assert headings[0] == "1. tvIn sums: no = 0; yes = 1."
    assert "Work out: answer 1 + answer 2." in headings[2]
    assert headings[5] == (
        '6. Work out: answer 4 is "Mud" or "Wood" and answer 5 \u00f7 2 is more than 3.'
    )
    assert headings[6].endswith("Check that answer 7 is less than answer 5.")


@pytest.mark.parametrize("terms", ["log(land + 1)", "log(hhsize + land)", "land:head_age"])
def test_what_cannot_be_done_by_hand_is_refused(terms):
    tool = tool_for(f"poor ~ tv + {terms}, method=ols")
    with pytest.raises(povspec.PovspecError, match=r"cannot be scored by hand.*card=true"):
        card_of(tool)
    assert "land" in card_of(tool, hide_points=True)


@cache
def with_a_family(label=None):
    data = DATA.assign(d_wood=DATA["fuel"] == "Wood", d_coal=DATA["fuel"] == "Charcoal")
    said = {"question": "Fuel?", "labels": {"none of these": label} if label else {}}
    return tool_for(
        "poor ~ cooking, method=ols",
        data,
        derive={"cooking": 'one_of("d_")'},
        indicators={"cooking": said},
    )


@pytest.mark.parametrize(
    ("to", "file"),
    [("card", "f.html"), ("html", "f.html"), ("xlsx", "f.xlsx"), ("xlsform", "f.xlsx")],
)
def test_every_export_that_asks_checks_its_wording(to, file):
    with pytest.raises(povspec.PovspecError, match='cooking has the answer "none of these"'):
        povspec.export_tool(with_a_family(), to, file)
    assert not Path(file).exists()
    tool = tool_for("poor ~ log(hhsize) + tv + fan, method=ols", indicators={"tv": "A TV?"})
    with pytest.warns(WordingWarning, match="the column's name is shown: hhsize, fan\\."):
        povspec.export_tool(tool, to, file)


def test_answers_keep_their_natural_order():
    ((_, cases),) = items_of(card_of(with_a_family("gas")))
    assert list(cases[""]) == ["wood", "coal", "gas"]
    labels = {name: name.upper() for name in ("Thatch", "Iron", "Tile", "Concrete")}
    tool = tool_for("poor ~ roof, method=ols", indicators={"roof": {"labels": labels}})
    assert list(items_of(card_of(tool))[0][1][""]) == list(labels.values())


def test_an_input_can_be_worded_without_becoming_a_candidate(cli):
    said = {"big": None, "hhsize": {"question": "How many?", "candidate": False}}
    tool = tool_for("poor ~ ., method=ols", derive={"big": "hhsize > 4"}, indicators=said)
    assert tool.indicators == ("big",)
    assert items_of(card_of(tool))[0][0].startswith("1. How many?")
    tool.save("tool.json")
    printed = cli("export", "tool.json", "--to", "card", "--ask", "big", "-o", "card.html")
    assert "the column's name is shown: big." in printed


def test_only_a_tool_with_a_line_calls_anyone_poor():
    assert "Selected as poor (Class 1)" in exported("cluster", "card", "c.html").read_text()
    typology = exported("types", "card", "t.html").read_text()
    assert "Class 1, the worst off" in typology
    assert "poor" not in typology.partition("</h1>")[2]


def test_the_printed_card_adds_up_to_the_score():
    """Roof: thatch 0, iron 12, no answer 5. TV: 9. No answer on the roof and a TV make 14."""
    document = json.loads(ROOT.joinpath("tests/tool/format-1/by-hand.json").read_text())
    document["rule"]["sums"][0]["effects"][2:] = []
    del document["model_error"]
    document |= {"questions": document["questions"][:2], "counted": ["roof", "tv"]}
    Path("tool.json").write_text(json.dumps(document))
    household = pd.DataFrame({"hhid": [1], "roof": [None], "tv": [1]})
    povspec.export_tool("tool.json", "sql", "t.sql", table='my "table"')
    assert povspec.load("tool.json").score(household)["score"][0] == 14
    assert sqlite(household, Path("t.sql").read_text())["score"][0] == 14
    roof, tv = (cases[""] for _, cases in items_of(card_of("tool.json")))
    assert roof | tv == {"Iron": "12", "Thatch": "0", "no answer": "5", "no": "0", "yes": "9"}


@pytest.mark.parametrize("name", BY_HAND)
def test_the_latex_card_is_one_page(name):
    # A hundred percentiles of land cannot fit one page, and must run on.
    assert (compile_latex(exported(name, "card", "card.tex")) == 1) == (name != "types")


def test_the_html_card_is_one_page(browser):
    for name in set(BY_HAND) - {"types"}:
        assert pages_in(browser, exported(name, "card", f"{name}.html")) == 1


def test_perus_ten_questions_fit_one_page_in_each_language(browser):
    tool = peru_tools(card="national ~ ., method=pmt, select=best(10), card=true")["card"]
    assert len(items_of(card_of(tool))) == 10
    for language in ("en", "fr", "es", "pt"):
        card_of(replace(tool, language=language))
        assert pages_in(browser, "card.html") == 1
    povspec.export_tool(tool, "card", "card.tex", language="fr")
    assert compile_latex("card.tex") == 1


def test_a_count_that_may_be_fractional_has_no_gaps():
    ((_, cases),) = items_of(card_of(tool_for("poor ~ 5 * (head_age >= 60), method=fixed")))
    assert cases[""] == {"under 60": "0", "60 or more": "5"}


def test_the_card_says_what_a_blank_does_to_a_formula():
    tool = tool_for("poor ~ both, method=ols", derive={"both": "bank and tv"})
    assert 'If answer 1 is blank, tick "cannot be worked out".' in items_of(card_of(tool))[2][0]


def test_answers_that_could_be_confused_show_their_codes():
    data = DATA.assign(kids=DATA["children"].clip(2, 4).astype(str).replace("4", "4plus"))
    said = {
        "kids": {"type": "category", "labels": {2: "2", 3: "3", "4plus": "+3"}},
        "tv": "Sex of the head: 1=M, 0=F",
    }
    tool = tool_for("poor ~ kids + tv, method=ols", data, indicators=said)
    kids, sex = (list(cases[""]) for _, cases in items_of(card_of(tool)))
    assert (kids, sex) == (["2", "3 (3)", "+3 (4plus)"], ["no (0)", "yes (1)"])
    as_shown = tool.score(pd.DataFrame({"kids": kids, "tv": "non (0)"}))["score"]
    assert as_shown.equals(tool.score(pd.DataFrame({"kids": [2, 3, "4plus"], "tv": 0}))["score"])
    assert as_shown.nunique() == 3
    among_codes = tool.score(pd.DataFrame({"kids": ["3", "+3", "4plus"], "tv": 0}))["score"]
    assert among_codes.tolist() == as_shown[[1, 2, 2]].tolist()
