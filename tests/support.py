"""What the tests share."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import povspec
from povspec.exhibits import Note, Table
from povspec.survey.examples.simulated import LABELS, simulate

ROOT = Path(__file__).resolve().parent.parent
DESIGN = {
    "welfare": "consumption", "line": 1000, "id": "hhid", "weight": "weight", "size": "hhsize",
    "strata": "region", "cluster": "cluster",
}  # fmt: skip


def need(there, what):
    """Skip without it, or in a quick run. CI skips nothing."""
    if os.environ.get("CI"):
        if not there:
            pytest.fail(f"needs {what}")
    elif not there:
        pytest.skip(f"needs {what}")
    elif os.environ.get("POVSPEC_TEST_QUICK"):
        pytest.skip(f"uses {what}, so is left to make test-all")
    return there


def program(name):
    return need(shutil.which(name), name)


def shared(relative):
    path = ROOT.parent / "shared" / relative
    need(path.exists(), f"../shared/{relative}")
    return path


@cache
def _country(size, seed):
    table = simulate(size, seed)
    table["rooms"] = table["rooms"].where(table["rooms"] != 99)
    return table.assign(
        **{name: table[name].map(LABELS[name]) for name in LABELS if name != "rooms"}
    )


def country(size=1200, seed=1):
    """Simulated households, with their answers in words."""
    return _country(size, seed).copy()


def in_study_order(data):
    """As a study with DESIGN has its rows, and so its folds."""
    return data.sort_values(["region", "cluster", "hhid"], ignore_index=True)


def fit(models, data, **keywords):
    """Without validation, unless asked."""
    frame = pd.DataFrame(data) if isinstance(data, dict) and "path" not in data else data
    results = povspec.fit(models, frame, **{"folds": 0, "bootstrap": 0, **keywords})
    assert not results.failures
    return results


def model(results):
    (only,) = results["models"].values()
    return only


def coefficients(results):
    return {name: own["estimate"] for name, own in model(results)["coefficients"].items()}


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def exhibits(results):
    found = [placed.exhibit for placed in results.page().walk()]
    assert not results.failures
    assert not [e for e in found if isinstance(e, Note) and "could not be made" in e.text]
    return found


def notes(results):
    return " ".join(e.text for e in exhibits(results) if isinstance(e, Note))


def table(results, title):
    """The first table whose title has these words, as lists of plain values."""
    found = next(e for e in exhibits(results) if isinstance(e, Table) and title in e.title)
    return [[getattr(cell, "value", cell) for cell in row] for row in found.rows]


def compile_latex(source, engine="xelatex"):
    """The number of pages. Nothing may stick out of the page, and no letter may be lost."""
    source = Path(source).resolve()
    command = [program(engine), "-interaction=nonstopmode", "-no-shell-escape", source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, check=False)
    log = source.with_suffix(".log").read_text(errors="replace")
    assert done.returncode == 0, re.findall(r"^!.*\n.*\n.*", log, re.MULTILINE)
    assert not re.findall(r"Overfull \\hbox.*\n.*|Missing character.*", log)
    return int(re.search(r"Output written on .*?\((\d+) page", log, re.DOTALL)[1])


def peru_tools(**lines):
    """These models alone on the Peruvian survey, with a label for every answer that a form asks."""
    families = "fuel, water, drain, wall, roof, floor, crowding, head_education, best_education"
    models = dict.fromkeys(["ols", "lpm", "probit", "quantile", "pca"], "") | lines
    spec = f"""\
extends: {shared("specs/peru.yaml").as_posix()}
indicators:
  {families}, insured: {{labels: {{none of these: some other answer}}}}
validate: {{holdout: null, folds: 0, bootstrap: 0}}
models:
"""
    spec += "".join(f"  {name}: {line}\n" for name, line in models.items())
    return povspec.run(write("peru.yaml", spec)).tools
