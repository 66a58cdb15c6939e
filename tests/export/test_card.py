"""The paper card, read as an interviewer reads it."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import povspec
from databases import sqlite
from exports import MODELS, exported
from support import compile_latex


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"derived"}))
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
    for name in MODELS.keys() - {"types", "derived"}:
        browser.goto(exported(name, "card", f"{name}.html").as_uri())
        assert len(re.findall(rb"/Type\s*/Page\b", browser.pdf(prefer_css_page_size=True))) == 1
