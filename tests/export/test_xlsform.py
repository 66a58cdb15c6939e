"""The XLSForm, run by ODK's own engine."""

import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import pyxform
from pyxform.xls2xform import convert

import povspec
from exports import MODELS, as_asked, assert_agrees, exported, tools
from support import program


@pytest.mark.parametrize("name", MODELS)
def test_the_xlsform_passes_odk_validate_and_odks_engine_calculates_it(name):
    java, data = program("java"), as_asked()[:300]
    program("javac")
    path = exported(name, "xlsform", "form.xlsx")
    Path("form.xml").write_text(convert(path, validate=True).xform)
    book = openpyxl.load_workbook(path)
    choices = pd.DataFrame(list(book["choices"].values)[1:], columns=["list", "name", "label"])
    answers = {}
    for field in (row[1] for row in book["survey"].values if row[1] in data and row[1] != "hhid"):
        question, names = (
            tools()[name].by_name[field],
            choices["name"][choices["list"] == field].tolist(),
        )
        if names:  # what an interviewer would tap; -2 is unknown and -1 blank
            taps = [*names[:-1], "not_listed", ""]
            answers[field] = [
                taps[question.key.position(povspec.language.words.code(text))]
                for text in data[field]
            ]
        else:
            answers[field] = data[field]
    Path("in.tsv").write_text(
        "\n".join("\t".join(row) for row in [answers, *zip(*answers.values(), strict=True)])
    )
    columns = [*tools()[name].decision.columns, "reason"]
    jar = next(Path(pyxform.__file__).parent.rglob("ODK_Validate.jar"))
    driver = Path(__file__).with_name("Evaluate.java")
    quick_start = [java, "-XX:TieredStopAtLevel=1", "-cp", jar, driver]
    subprocess.run([*quick_start, "form.xml", "in.tsv", "out.tsv", ",".join(columns)], check=True)
    rows = [line.split("\t")[:-1] for line in Path("out.tsv").read_text().splitlines()]
    assert_agrees(pd.DataFrame(rows, columns=columns), name, data, reasons=False)
