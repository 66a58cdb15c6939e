"""What can be simulated of Windows: its shells, code pages, file names and missing signals."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core

import povspec
from povspec.cli import main
from povspec.output import Output, write_folders
from support import DESIGN, country, fit, write

SPEC = """\
title: Łódź et Thiès
data: example:simulated:300
survey: {id: hhid}
welfare: consumption
lines: {poor: 1000}
indicators: {tv: "Télé — có không?", hhsize: Osób}
models: {carte: "poor ~ ., method=probit"}
validate: {folds: 0, bootstrap: 0}
"""


def test_a_model_line_reaches_us_as_it_was_typed(monkeypatch):
    # Click expands arguments where os.name is "nt". The rest of Python must not see that name.
    for module in (typer.core, sys.modules.get("click.core", typer.core)):
        monkeypatch.setattr(module, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setenv("price", "expanded")
    write("tv.txt", "")
    lines = ["~ tv + fan", "*", "poor ~ $price + %price%", "~"]
    given = []

    def record(models, *_, **__):
        given.extend(models)
        raise povspec.PovspecError("enough")

    monkeypatch.setattr(povspec, "fit", record)
    monkeypatch.setattr(sys, "argv", ["povspec", "fit", "hh.csv", *lines])
    with pytest.raises(SystemExit):
        main()
    assert given == lines


def test_patterns_and_the_home_folder_need_no_shell(cli, monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for name in "ba":
        write(f"specs [1]/{name}.yaml", SPEC)
    cli("run", "specs [1]/*.yaml", "--out", "~/both", "--format", "json")
    assert sorted(path.parts[2] for path in Path().glob("home/both/*/tools")) == ["a", "b"]
    assert "no file matches *.yml" in cli("run", "*.yml", status=2)


SESSION = """
import signal, sys, warnings
for name in ("SIGHUP", "SIGKILL", "SIGPIPE", "SIGALRM"):
    vars(signal).pop(name, None)
warnings.filterwarnings("error", category=EncodingWarning, module="povspec")
from povspec.cli import main
for command in sys.argv[1:]:
    try:
        main(command.split())
    except SystemExit as stop:
        assert not stop.code, command
"""


def test_a_session_in_a_narrow_code_page_names_the_encoding_of_every_file():
    write("spec.yaml", SPEC.replace("\n", "\r\n"), "utf-8-sig")
    tool = "out/tools/carte.json"
    commands = [
        "--help", "check spec.yaml", "run spec.yaml -o out --format html,latex,xlsx,json",
        f"score {tool} --spec spec.yaml -o scores.csv", f"estimate {tool} --spec spec.yaml",
        f"export {tool} --to card -o card.html", f"export {tool} --to sql -o score.sql",
        "examples simulated -o example.yaml", "new-plugin ridge",
    ]  # fmt: skip
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-c", SESSION, *commands],
        env=os.environ | {"PYTHONIOENCODING": "cp850"},
        capture_output=True,
        encoding="cp850",
    )
    assert done.returncode == 0, done.stderr
    assert "?ód? et Thiès" in done.stdout
    assert "Télé — có không?" in Path("card.html").read_text(encoding="utf-8")


@pytest.mark.skipif(os.name != "posix", reason="needs a umask")
def test_outputs_have_the_folders_usual_permissions(monkeypatch):
    """On Windows, a folder of mode 700 passes a private access list to what is made in it."""
    folders = []
    mkdir = os.mkdir

    def recorded(path, mode=0o777, **options):
        folders.append((Path(path).absolute(), mode))
        mkdir(path, mode, **options)

    results = fit("poor ~ tv, method=probit", country(300), **DESIGN)
    monkeypatch.setattr(os, "mkdir", recorded)
    umask = os.umask(0o002)
    try:
        results.write("out", "json")
        results.tool.save("out/tool.json")
        for suffix in ("csv", "parquet", "xlsx", "dta", "sav"):
            povspec.score(results.tool, country(5), f"out/scores.{suffix}")
    finally:
        os.umask(umask)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in Path("out").rglob("*")}
    assert modes == {(True, 0o775), (False, 0o664)}
    assert {mode for _, mode in folders} == {0o777}


@pytest.mark.parametrize("name", ["con", "AUX", "nul.v2", "com1", "lpt²"])
def test_a_model_cannot_be_named_after_a_device(name):
    with pytest.raises(povspec.PovspecError, match="Windows allows no file called"):
        fit({name: "~ tv + fan, method=pca"}, country(50))


def test_a_model_may_be_renamed_in_case_alone_where_file_names_ignore_it():
    write_folders(Output(Path("out"), {"Card.json": b"1"}))
    if not Path("out/card.json").exists():
        os.link("out/Card.json", "out/card.json")  # two names for one file
    write_folders(Output(Path("out"), {"card.json": b"2"}))
    assert {path.name: json.loads(path.read_bytes()) for path in Path("out").glob("[cC]*")} == {
        "card.json": 2
    }
