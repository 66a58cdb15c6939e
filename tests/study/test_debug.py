"""An unexpected exception is one line, unless --debug asks for its traceback."""

from pathlib import Path

import pytest
from typer.main import get_command

import povspec
from povspec.cli import app
from support import country, write

PLUGIN = """
import povspec.plugin as pp

def deep_inside(*arguments):
    return 1 / 0

def bad_exhibits(m):
    return pp.Fit(pp.Score.linear([1, 1]), exhibits=deep_inside)

@pp.hookimpl
def povspec_methods():
    return [pp.Method("crash", lambda m: deep_inside()), pp.Method("bad_exhibits", bad_exhibits)]

@pp.hookimpl
def povspec_exporters():
    return [pp.Exporter("crash", lambda tool, suffix: deep_inside(), (".txt",))]
"""
SECTION = """
@pp.hookimpl
def povspec_sections():
    return [pp.Section("mine", deep_inside, "Mine")]

@pp.hookimpl
def povspec_formats():
    return [pp.Format("title", lambda report: {"title.txt": report.page.title}, "title.txt")]
"""
PCA, CRASH = "~ tv + fan, method=pca", "~ tv + fan, method=crash"
HINT = "again with --debug"


@pytest.fixture(autouse=True)
def _files():
    write("mine.py", PLUGIN)
    country(200).to_csv("hh.csv", index=False)


def check(cli, *arguments, status):
    quiet = cli(*arguments, "--plugin", "mine.py", status=status)
    assert quiet.count(HINT) == 1 and "Traceback" not in quiet
    loud = cli(*arguments, "--plugin", "mine.py", "--debug", status=status)
    assert "Traceback" in loud and "in deep_inside" in loud and HINT not in loud


def test_every_command_takes_debug():
    for command in get_command(app).commands.values():
        assert any("--debug" in option.opts for option in command.params), command.name


@pytest.mark.parametrize(
    ("lines", "status"), [([CRASH], 2), ([PCA, CRASH], 2), (["~ tv + fan, method=bad_exhibits"], 0)]
)
def test_a_method(cli, lines, status):
    check(cli, "fit", "hh.csv", *lines, "--format", "json", status=status)


def test_a_section_which_does_not_lose_the_report(cli):
    write("mine.py", PLUGIN + SECTION)
    check(cli, "fit", "hh.csv", PCA, "--format", "title", "--out", "o", status=2)
    assert Path("o/title.txt").exists() and Path("o/tools/pca.json").exists()


def test_a_plugin_that_does_not_load(cli):
    write("mine.py", PLUGIN + "deep_inside()")
    check(cli, "fit", "hh.csv", CRASH, status=2)
    check(cli, "methods", status=0)


def test_one_of_several_specs(cli):
    for name, line in (("a", PCA), ("b", CRASH)):
        write(f"{name}.yaml", f"data: hh.csv\nmodels:\n  m: {line}\n")
    check(cli, "run", "a.yaml", "b.yaml", "--format", "json", status=2)


def test_an_exception_that_nothing_catches(cli):
    povspec.fit(PCA, "hh.csv").tool.save("tool.json")
    check(cli, "export", "tool.json", "--to", "crash", "-o", "out.txt", status=1)


def test_a_fault_in_the_input_has_no_traceback(cli):
    for flags in ([], ["--debug"]):
        printed = cli("fit", "hh.csv", "~ tvv, method=pca", *flags, status=2)
        assert "Traceback" not in printed and HINT not in printed


def test_python_keeps_the_traceback_with_the_failure():
    results = povspec.fit([PCA, CRASH], "hh.csv", plugins=["mine.py"])
    assert results.failures == {"crash": "ZeroDivisionError: division by zero"}
    assert "in deep_inside" in results.tracebacks["crash"]
    with pytest.raises(povspec.PovspecError) as raised:
        povspec.fit(CRASH, "hh.csv", plugins=["mine.py"])
    assert "in deep_inside" in raised.value.tracebacks[0]
