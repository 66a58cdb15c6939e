"""Cards, calculators and reasons in the users' language."""

import ast
import re
from functools import cache
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import povspec
from databases import sqlite
from povspec.authoring.translating import messages
from povspec.errors import WordingWarning
from povspec.translation import language_named, read_catalogue
from support import DESIGN, ROOT, compile_latex, country, fit, write

SAID = {
    "hhsize": {"question": {"en": "How many?", "fr": "Combien ?", "ar": "كم؟"}},
    "land": {"question": {"en": "Hectares?", "fr": "Hectares ?"}, "range": [0, 62.5]},
    "walls": {
        "question": {"en": "Walls?", "fr": "Murs ?"},
        "labels": {
            "Mud": {"en": "Mud", "fr": "Banco"},
            "Wood": {"en": "Wood", "fr": "Bois"},
            "Brick": {"en": "Brick", "fr": "Briques"},
        },
    },
    "bank": {"question": {"en": "Account?", "fr": "Compte ?"}},
}
ONE = {"hhid": 1, "hhsize": 4, "land": 1.5, "walls": "Mud", "bank": 1}
TOO_LARGE = 'land: réponse impossible "70" (autorisé\xa0: nombres de 0 à 62,5)'


@cache
def french():
    line = "poor ~ ., method=pmt, card=true"
    return fit(line, country(), **DESIGN, indicators=SAID, language="fr").tool


def card(**options):
    povspec.export_tool(french(), "card", "card.html", **options)
    return Path("card.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", ["fr", "es", "pt"])
def test_every_message_is_translated(code):
    """After `make translations`, fill in what this lists."""
    path = ROOT / "translations" / f"{code}.po"
    catalogue = read_catalogue(path)
    assert [text for text in messages() if not catalogue.get(text)] == []
    assert set(catalogue) == set(messages())
    assert "model-translated" in path.read_text(encoding="utf-8")


def test_every_message_is_one_that_can_be_gathered():
    for path in (ROOT / "povspec").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and re.search(r"\bsay$", ast.unparse(node.func)):
                assert getattr(node.args[0], "value", None) in messages(), (path, node.lineno)


def test_no_word_of_a_card_or_a_calculator_bypasses_the_catalogue():
    """In a language whose every message is marks, the only letters left are the user's."""
    entries = []
    for text in messages():
        marks = " ".join(["~", *re.findall(r"\{\w+\}", text)])
        entries.append('msgid "{}"\nmsgstr "{}"\n'.format(text.replace('"', r"\""), marks))
    write("xx.po", "\n".join(entries))
    povspec.export_tool(french(), "xlsx", "c.xlsx", language="xx.po", rows=1)
    sheet = openpyxl.load_workbook("c.xlsx").worksheets[0]
    cells = [cell for row in sheet.values for cell in row if cell and not cell.startswith("=")]
    shown = re.sub(r"<[^>]*>", " ", card(language="xx.po").partition("</h1>")[2])
    own = "How many Hectares Walls Mud Wood Brick Account"
    assert set(re.findall(r"[A-Za-z]+", " ".join([shown, *cells[1:]]))) == set(own.split())


def test_a_french_card_is_french_throughout():
    text = card()
    for words in ("Combien ?", "Banco", "sans réponse", " ou plus", "62,5", 'lang="fr"'):
        assert words in text
    assert not re.search(r"\d\.\d|or more", re.sub(r"<[^>]*>", "", text.partition("</h1>")[2]))
    assert "How many?" in card(language="en")
    povspec.export_tool(french(), "card", "card.tex")
    assert compile_latex("card.tex") == compile_latex("card.tex", "pdflatex") == 1


def test_reasons_are_translated_and_columns_are_not():
    french().save("tool.json")
    households = pd.DataFrame([ONE, ONE | {"hhid": 2, "land": 70}])
    scored = povspec.score("tool.json", households)
    assert list(scored) == ["hhid", "score", "probability", "poor", "reason"]
    assert scored["reason"][1] == TOO_LARGE
    povspec.export_tool("tool.json", "sql", "t.sql", table='my "table"')
    query = Path("t.sql").read_text(encoding="utf-8")
    assert sqlite(households.astype(str), query)["reason"][1] == TOO_LARGE.replace("70", "70.0")
    english = french().score(households, language="en")["reason"][1]
    assert english == 'land: impossible answer "70" (allowed: numbers from 0 to 62.5)'


def test_an_answer_is_read_in_any_of_its_languages():
    households = pd.DataFrame([ONE | {"walls": walls} for walls in ("Mud", "banco", "Briques")])
    mud, banco, bricks = french().score(households.drop(columns="hhid"))["score"]
    assert mud == banco < bricks


def test_a_label_cannot_mean_two_answers():
    labels = {"Mud": {"en": "Mud", "fr": "Terre"}, "Wood": {"en": "Wood", "fr": "Mud"}}
    with pytest.raises(
        povspec.PovspecError, match="answer mud in en, and of its answer wood in fr"
    ):
        fit(
            "poor ~ walls, method=ols",
            country(),
            **DESIGN,
            indicators={"walls": {"labels": labels}},
        )


def test_a_user_adds_a_catalogue_without_code(cli, monkeypatch):
    with pytest.raises(povspec.PovspecError, match="no catalogue for the language sw"):
        card(language="sw")
    cli("new-language", "sw")
    text = Path("sw.po").read_text(encoding="utf-8")
    text = text.replace('msgid "Total"\nmsgstr ""', 'msgid "Total"\nmsgstr "<i>Jumla</i>"')
    write("mine/sw.po", text.replace("\n", "\r\n"), "utf-8-sig")  # as Notepad saves it
    with pytest.warns(WordingWarning, match="messages are not translated"):
        assert "&lt;i&gt;Jumla" in card(language="mine/sw.po")
    monkeypatch.setenv("POVSPEC_TRANSLATIONS", "mine")
    assert "Jumla" in card(language="sw")
    assert "exists already" in cli("new-language", "sw", status=2)


@pytest.mark.parametrize("translation", ["au plus", "{haut} ou moins", "{high.__class__}"])
def test_a_translation_must_keep_its_numbers(translation):
    write("fr.po", f'msgid "{{high}} or less"\nmsgstr "{translation}"\n')
    with pytest.raises(povspec.PovspecError, match=r"must keep the names in braces.*\{high\}"):
        card(language="fr.po")


def test_a_language_with_questions_but_no_catalogue():
    with pytest.warns(WordingWarning) as caught:
        text = card(language="ar")
    assert "كم؟" in text
    assert 'dir="rtl"' in text
    said = " ".join(str(warning.message) for warning in caught)
    assert "No catalogue for the language ar" in said
    assert "not worded in ar: land, walls, bank." in said


def test_each_languages_numbers():
    marks = {
        code: language_named(code).number(1180.5) for code in ("en", "FR", "es", "es_mx", "pt")
    }
    assert marks == {
        "en": "1180.5",
        "FR": "1180,5",
        "es": "1180,5",
        "es_mx": "1180.5",
        "pt": "1180,5",
    }


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("language: French", "s.yaml:3: language: should be the code of a language"),
        ("language: de", "s.yaml:3: language: no catalogue for the language de"),
        ("indicators: {tv: {question: {English: A}}}", "one text, or a text for each language"),
    ],
)
def test_a_spec_names_its_languages_by_code(keys, fault):
    spec = f"data: example:simulated:200\nmodels: {{m: '~ tv + fan, method=pca'}}\n{keys}\n"
    with pytest.raises(povspec.PovspecError, match=fault):
        povspec.check(write("s.yaml", spec))
