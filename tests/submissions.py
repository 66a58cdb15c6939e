"""Fills an XLSForm, and exports the submissions as ODK Central and KoboToolbox do.

Only the workbook is used, and nothing of povspec. The layouts follow lib/data/briefcase.js in
getodk/central-backend, and reporting/export.py and schema/fields.py in kobotoolbox/formpack.

    form = Form("form.xlsx")
    filled = form.run(form.taps(answers))  # or only form.taps(answers), which needs no Java
    central(form, filled, "central.csv")
    kobo(form, filled, "kobo.xlsx", labels="es")
"""

import csv
import re
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyxform
from pyxform.xls2xform import convert

from support import program

KOBO_STATES = {"rejected": "Not Approved", "approved": "Approved", "hasIssues": "On Hold"}


class Form:
    """An XLSForm's sheets. `fields` has the survey's rows by name, each with its `groups`."""

    def __init__(self, path):
        self.path = Path(path).resolve()
        sheets = {}
        for sheet in openpyxl.load_workbook(self.path):
            header, *rows = sheet.values
            sheets[sheet.title] = [dict(zip(header, row, strict=True)) for row in rows]
        (self.settings,) = sheets["settings"]
        self.choices, self.fields, groups = {}, {}, []
        for row in sheets.get("choices", []):
            self.choices.setdefault(row["list_name"], {})[row["name"]] = row
        for row in sheets["survey"]:
            if row["type"] == "begin_group":
                groups = [*groups, row]
            elif row["type"] == "end_group":
                groups = groups[:-1]
            else:
                self.fields[row["name"]] = row | {"groups": groups}

    def language(self, code):
        """A language's full name, such as "Español (es)"."""
        columns = next(iter(self.fields.values()))
        return next(key.partition("::")[2] for key in columns if key.endswith(f"({code})"))

    def label(self, row, code):
        return row.get(f"label::{self.language(code)}") or row["name"]

    def taps(self, answers):
        """What interviewers would enter, as text, for a frame with a column for each question.

        An answer is a choice's name, or its label in any language. A blank is "no answer", or a
        confirmed blank; and an answer that is not offered is "something else".
        """
        entered = {}
        for name, row in self.fields.items():
            if row["type"] == "acknowledge":  # of the number before it
                entered[name] = ["" if cell else "OK" for cell in list(entered.values())[-1]]
            elif row["type"] not in ("calculate", "note"):
                cells = ["" if pd.isna(c) else str(c).removesuffix(".0") for c in answers[name]]
                offered = self.choices.get(name)
                entered[name] = [_choice(offered, cell) for cell in cells] if offered else cells
        return pd.DataFrame(entered)

    def run(self, taps, language=None, validate=False):
        """Every field's value after an interview in JavaRosa, with `refused` and `shown`."""
        program("javac")
        Path("form.xml").write_text(convert(self.path, validate=validate).xform, "utf-8")
        Path("in.tsv").write_text(
            "\n".join(map("\t".join, [taps, *taps.to_numpy()])) + "\n", "utf-8"
        )
        jar = next(Path(pyxform.__file__).parent.rglob("ODK_Validate.jar"))
        driver = Path(__file__).parent / "export" / "Evaluate.java"
        quick_start = [program("java"), "-XX:TieredStopAtLevel=1", "-cp", jar, driver]
        chosen = [self.language(language)] if language else []
        subprocess.run([*quick_start, "form.xml", "in.tsv", "out.tsv", *chosen], check=True)
        header, *rows = (
            line.split("\t") for line in Path("out.tsv").read_text("utf-8").splitlines()
        )
        return pd.DataFrame(rows, columns=header)

    def columns(self, filled, group):
        """Each field's row, its path and its cells. `group` is put around the whole form."""
        for name, row in self.fields.items():
            constant = re.fullmatch(r"'([^']*)'", row.get("calculation") or "")
            cells = filled.get(name, [constant[1] if constant else ""] * len(filled))
            yield row, [*([{"name": group}] if group else []), *row["groups"], row], list(cells)


def _choice(offered, cell):
    *answers, other, no_answer = offered
    if cell in offered or not cell:
        return cell or no_answer
    for name in answers:
        labels = [text for key, text in offered[name].items() if key.startswith("label")]
        if _as_seen(cell) in map(_as_seen, labels):
            return name
    return other


def _as_seen(label):
    return " ".join(re.sub("[\\\\\u2060\u200f]", "", label).casefold().split())


def _write(path, columns, **dialect):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(zip(*([h, *c] for h, c in columns), strict=True))


def central(form, filled, path, *, reviews=None, group=None):
    """Central's .csv, or its .zip with an audit log. `reviews` has each row's ReviewState."""
    size = len(filled)
    keys = [f"uuid:00000000-0000-4000-8000-{row:012}" for row in range(size)]
    columns = [("SubmissionDate", ["2027-01-04T09:30:00.000Z"] * size)]
    for _, steps, cells in form.columns(filled, group):
        columns.append(("-".join(step["name"] for step in steps), cells))
    columns += [("meta-instanceID", keys), ("meta-instanceName", columns[1][1]), ("KEY", keys)]
    constants = {
        "SubmitterID": "12", "SubmitterName": "Team 1", "AttachmentsPresent": "0",
        "AttachmentsExpected": "0", "Status": "", "ReviewState": "", "DeviceID": "collect:abc",
        "Edits": "0", "FormVersion": form.settings["version"],
    }  # fmt: skip
    cells = {name: [cell] * size for name, cell in constants.items()}
    columns += (cells | ({"ReviewState": list(reviews)} if reviews is not None else {})).items()
    _write(path, columns, lineterminator="\n")
    if Path(path).suffix == ".zip":
        table, name = Path(path).read_bytes(), form.settings["form_id"]
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{name}.csv", table)
            archive.writestr(f"{name} - audit.csv", "instance ID,event,node,start,end\n")
    return Path(path)


def kobo(form, filled, path, *, labels=None, reviews=None, group=None, calculations=True):
    """Kobo's .csv or .xlsx: with "XML values and headers", or with the labels of a language.

    `group` also turns on "Include groups in headers", and `reviews` has Central's words.
    Without `calculations`, only the questions are selected for export.
    """
    size, is_workbook = len(filled), Path(path).suffix == ".xlsx"
    columns = []
    for row, steps, cells in form.columns(filled, group):
        if not calculations and row["type"] in ("calculate", "note"):
            continue
        path_names = [form.label(step, labels) if labels else step["name"] for step in steps]
        offered = form.choices.get(row["name"], {}) if labels else {}
        values = [form.label(offered[cell], labels) if cell in offered else cell for cell in cells]
        if is_workbook and row["type"] != "text":
            values = [float(v) if re.fullmatch(r"-?\d+(\.\d+)?", v) else v for v in values]
        columns.append(("/".join(path_names if group else path_names[-1:]), values))
    states = [KOBO_STATES.get(state, "") for state in ([""] * size if reviews is None else reviews)]
    if not labels:
        states = [s and "validation_status_" + s.lower().replace(" ", "_") for s in states]
    columns += {
        "_id": range(501, 501 + size),
        "_uuid": [f"00000000-0000-4000-8000-{row:012}" for row in range(size)],
        "_submission_time": ["2027-01-04T09:30:00"] * size,
        "_validation_status": states,
        "_notes": [""] * size,
        "_status": ["submitted_via_web"] * size,
        "_submitted_by": [""] * size,
        "_tags": [""] * size,
        "_index": range(1, size + 1),
    }.items()
    if not is_workbook:
        _write(path, columns, delimiter=";", quoting=csv.QUOTE_ALL)
        return Path(path)
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet("submissions")
        for place, (header, cells) in enumerate(columns):
            sheet.write_column(0, place, [header, *cells])
    return Path(path)
