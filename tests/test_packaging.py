"""The built package, in a clean environment and away from the checkout."""

import os
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from support import ROOT, country, need, program, write

SPEC = """\
data: hh.csv
survey: {id: hhid}
welfare: consumption
lines: {poor: 1000}
models:
  mine: poor ~ hhsize + tv + roof, method=shrunk, select=maxr(2)
validate: {folds: 2, bootstrap: 20}
"""


def run(*command, **options):
    done = subprocess.run(
        [*map(str, command)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def install():
    """Installs into a new environment that borrows our libraries, and not our povspec."""
    run(sys.executable, "-m", "venv", "--without-pip", "clean")
    python = Path("clean/bin/python").absolute()
    # The folder is searched, but not its own .pth files, which hold the checkout.
    write(
        next(Path("clean").glob("lib/*/site-packages")) / "libraries.pth",
        sysconfig.get_path("purelib"),
    )
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    return lambda what: run(python, "-m", "pip", "install", *options, what)


@pytest.mark.slow
def test_the_wheel_and_a_scaffolded_plugin_reach_both_reports_and_sql(install):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    install(next(Path("dist").glob("*.whl")))
    assert "clean" in run(
        "clean/bin/python", "-c", "import povspec_methods as m; print(m.__file__)"
    )
    run("clean/bin/povspec", "new-plugin", "shrunk")
    install("./shrunk")
    assert "5 passed" in run("clean/bin/python", "-m", "pytest", "shrunk")
    country(300).to_csv("hh.csv")
    run("clean/bin/povspec", "run", write("s.yaml", SPEC), "--out", "o")
    assert "method=shrunk" in Path("o/report.html").read_text()
    assert "method=shrunk" in Path("o/report.tex").read_text()
    run("clean/bin/povspec", "export", "o/tools/mine.json", "--to", "sql", "-o", "t.sql")
    run("clean/bin/povspec", "score", "o/tools/mine.json", "hh.csv", "-o", "scores.csv")
    with closing(sqlite3.connect(":memory:")) as base:
        country(300).to_sql("households", base)
        found = pd.read_sql(Path("t.sql").read_text(), base)
    assert found["score"].tolist() == pytest.approx(pd.read_csv("scores.csv")["score"].tolist())


def test_an_install_from_git_runs_an_example(install):
    need(program("git") and (ROOT / ".git").exists() and os.name == "posix", "a git checkout")
    install(f"git+{ROOT.as_uri()}")
    run("clean/bin/povspec", "examples", "vietnam", "-o", "v.yaml")
    assert "27.6% of households are poor" in run(
        "clean/bin/povspec", "run", "v.yaml", "--format", "html"
    )
