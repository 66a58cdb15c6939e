"""The manual's programme in Bolivia, from the spec to an appeal, by the manual's own commands."""

import hashlib
import re
import shlex
from pathlib import Path

import pandas as pd
import pyreadstat

import browsers
import povspec
from phone_form import fill_form
from submissions import Form, central, kobo
from support import ROOT, compile_latex, shared, write

TOOL = "informe/tools/card.json"


def block(title):
    page = (ROOT / "docs/field.md").read_text(encoding="utf-8")
    return re.search(rf'title="{title}"\n(.*?)^```', page, re.MULTILINE | re.DOTALL)[1]


def follow(title, cli):
    commands = block(title).replace("\\\n", " ").splitlines()
    return " ".join(cli(*shlex.split(command)[1:]) for command in commands)


def test_bolivia_from_the_spec_to_an_appeal(cli, browser):
    Path("eh2019").symlink_to(shared("data/bolivia-2019"))
    assert not re.search("no wording|no label|not worded", follow("before.sh", cli))
    browser.goto(Path("ficha.html").resolve().as_uri())
    assert len(re.findall(rb"/Type\s*/Page\b", browser.pdf(prefer_css_page_size=True))) == 1
    cli("export", TOOL, "--to", "card", "-o", "ficha.tex")
    assert compile_latex("ficha.tex") == 1

    # Some of the survey's own households apply, and give the answers that they gave it.
    asked = list(povspec.load(TOOL).scored)
    povspec.score(TOOL, out="survey.sav", spec="bolivia.yaml", data_dir="eh2019", keep=asked)
    survey, labels = pyreadstat.read_sav("survey.sav")
    applicants = survey[survey["reason"] == ""].sample(126, random_state=1, ignore_index=True)
    applicants["folio"] = [f"H{number:04}" for number in applicants.index]
    form = Form("formulario.xlsx")
    filled = form.run(form.taps(applicants[:120]))
    assert filled["povspec_score"].astype(float).tolist() == applicants["score"][:120].tolist()
    Path("entrevistas").mkdir()
    central(form, filled[:40], "entrevistas/central.zip")
    kobo(form, filled[40:80], "entrevistas/kobo-1.xlsx", labels="es")
    kobo(form, filled[80:], "entrevistas/kobo-2.csv", group="hogar")
    phone = fill_form(
        browsers.Chromium(browser.context.browser.new_context()),
        "formulario.html",
        applicants[120:],
    )
    assert pd.read_csv(phone)["povspec_score"].tolist() == applicants["score"][120:].tolist()
    phone.rename("entrevistas/telefono.csv")

    write("cupos.csv", block("cupos.csv"))
    follow("after.sh", cli)
    listed = pd.read_excel("lista.xlsx", engine="openpyxl")
    assert listed["folio"].tolist() == applicants["folio"].tolist()
    assert listed["score"].tolist() == applicants["score"].tolist()
    assert (
        listed["depto"].tolist()
        == applicants["depto"].map(labels.variable_value_labels["depto"]).tolist()
    )
    tickets = [hashlib.sha256(f"1:{folio}".encode()).hexdigest() for folio in listed["folio"]]
    queue = listed.assign(ticket=tickets).sort_values(["score", "ticket"])
    assert queue["rank"].tolist() == list(range(1, 127))
    places = queue["depto"].map(pd.read_csv("cupos.csv", index_col="depto")["places"])
    assert queue["poor"].tolist() == (queue.groupby("depto").cumcount() < places).tolist()

    browser.goto(Path("hoja.html").resolve().as_uri())
    sheet = " ".join(browser.inner_text("body").split())
    assert f"Total {listed['score'][7]:.0f} " in sheet
    assert ("Seleccionado como pobre" if listed["poor"][7] else "No seleccionado") in sheet
    assert hashlib.sha256(Path(TOOL).read_bytes()).hexdigest() in sheet
    assert len(re.findall(rb"/Type\s*/Page\b", browser.pdf(prefer_css_page_size=True))) == 1
