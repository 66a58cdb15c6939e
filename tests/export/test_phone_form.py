"""The form for a phone, in real browsers."""

import pandas as pd

from exports import MODELS, ROOFS, SAID, as_asked, assert_agrees, exported, tools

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
