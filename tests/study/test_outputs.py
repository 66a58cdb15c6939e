"""Outputs under locked files, runs at the same time, signals and full disks."""

import errno
import gc
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pyarrow as pa
import pytest

import povspec
from povspec import PovspecError
from povspec.output import MANIFEST, Output, check_folder, folders, replacing, write_folders
from povspec.scoring.writers import writer_for
from support import DESIGN, country, fit, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

OLD = {"report.xlsx": b"old", "tools/a.json": b"old", "tables/stale.tex": b"old"}
NEW = {"report.xlsx": b"new", "tools/a.json": b"new", "figures/fresh.pdf": b"new"}
MOVES = len(OLD) + len(NEW) + 2  # each manifest moves too
SUFFIXES = [".csv", ".tsv.gz", ".parquet", ".xlsx", ".dta", ".sav"]
SPEC = """\
data: hh.csv
welfare: consumption
lines: {poor: %d}
models: {m: "poor ~ hhsize + tv, method=ols"}
validate: {folds: 0, bootstrap: 0}
"""


@cache
def tool():
    return fit("poor ~ hhsize + tv, method=probit", country(300), **DESIGN).tool


def contents(folder="out"):
    """Every file's bytes, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in Path(folder).rglob("*")
    }


def written(files, folder="out"):
    write_folders(Output(Path(folder), files))
    return contents(folder)


@contextmanager
def locked(name, *, unreadable=False):
    """As on Windows, where an open file cannot be renamed, replaced or removed."""

    def refusing(operation, paths):
        def refuse(*arguments, **options):
            if Path(name).exists() and Path(name) in map(Path, arguments[:paths]):
                raise PermissionError(errno.EACCES, "The process cannot access the file")
            return operation(*arguments, **options)

        return refuse

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", refusing(os.replace, 2))
        patch.setattr(os, "unlink", refusing(os.unlink, 1))
        if unreadable:
            patch.setattr(Path, "open", refusing(Path.open, 1))
        yield


@contextmanager
def before_each_move(action):
    """Calls `action` with the number of the move, from 1."""
    replace, moves = os.replace, []

    def move(source, target):
        moves.append(source)
        action(len(moves))
        replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", move)
        yield


@contextmanager
def room_for(size):
    """The system itself refuses to let any file grow past `size` bytes."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def run_python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


@pytest.mark.parametrize("unreadable", [False, True])
@pytest.mark.parametrize("name", [*OLD, MANIFEST])
def test_a_locked_file_leaves_the_old_output_whole_and_the_next_run_works(name, unreadable):
    before = written(OLD)
    with locked(f"out/{name}", unreadable=unreadable), pytest.raises(PovspecError) as fault:
        written(NEW)
    assert str(Path("out", name)) in str(fault.value)
    assert "close it and run again" in str(fault.value)
    assert contents() == before
    assert written(NEW) == written(NEW, "fresh")


@pytest.mark.parametrize("failing", range(1, MOVES + 1))
def test_a_swap_that_fails_at_any_move_is_undone(failing):
    def refuse(move):
        if move == failing:
            raise PermissionError(errno.EACCES, "Access is denied")

    before = written(OLD)
    with before_each_move(refuse), pytest.raises(PovspecError, match="cannot write"):
        written(NEW)
    assert contents() == before


def test_old_files_that_cannot_be_put_back_are_kept():
    def refuse(move):
        if move >= MOVES:
            raise PermissionError(errno.EACCES, "Access is denied")

    written(OLD)
    with before_each_move(refuse), pytest.raises(PovspecError, match="wait in povspec-unfinished"):
        written(NEW)
    assert list(contents().values()).count(b"old") == len(OLD)
    assert written(NEW) == written(NEW, "fresh")


@pytest.mark.parametrize("name", ["results.json", "a/results.json", "b/tools/m.json"])
@pytest.mark.slow
def test_a_locked_file_leaves_every_country_as_it_was(name):
    def run(line):
        specs = [write(f"{stem}.yaml", SPEC % line) for stem in "ab"]
        povspec.run_countries(specs, "out", formats="json")
        return contents()

    country(200).to_csv("hh.csv", index=False)
    before = run(1000)
    with locked(f"out/{name}"), pytest.raises(PovspecError, match="close it"):
        run(1200)
    assert contents() == before
    assert run(1200)[name] != before[name]


@pytest.mark.parametrize(
    "command", [["score", "hh.csv"], ["estimate", "hh.csv"], ["export", "--to", "xlsform"]]
)
def test_a_locked_file_stops_a_command_that_writes_one_file(cli, command):
    country(50).to_csv("hh.csv", index=False)
    tool().save("tool.json")
    write("out/x.xlsx", "old")
    arguments = [command[0], "tool.json", *command[1:], "-o", "out/x.xlsx"]
    with locked("out/x.xlsx"):
        assert "such as Excel, close it" in cli(*arguments, status=2)
    assert contents() == {"x.xlsx": b"old"}
    cli(*arguments)
    assert contents()["x.xlsx"].startswith(b"PK")


def test_runs_into_one_folder_take_turns():
    runs = [{f"{name}/{run % 2}": bytes([run]) for name in "abcdef"} for run in range(4)]
    start = threading.Barrier(len(runs))

    def run(files):
        start.wait()
        for _ in range(3):
            check_folder(Path("out"), files)
            write_folders(Output(Path("out"), files))

    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(run, runs))
    assert contents() in [written(files, "alone") for files in runs]


def test_a_run_that_waits_too_long_for_another_says_so(monkeypatch):
    def second_run(move):
        if move == MOVES // 2:
            with ThreadPoolExecutor(1) as pool:
                faults.append(pool.submit(written, OLD).exception())

    faults = []
    monkeypatch.setattr(folders, "_WAIT_SECONDS", 0)
    written(OLD)
    with before_each_move(second_run):
        after = written(NEW)
    assert "another run is writing to out" in str(*faults)
    assert after == written(NEW, "fresh")


def test_a_live_runs_draft_is_not_taken_for_an_abandoned_one():
    write("out/povspec-unfinished-notes/mine.txt", "mine")
    with replacing(Path("out/a.csv")) as first:
        first.write_text("a")
        with replacing(Path("out/b.csv")) as second:
            second.write_text("b")
    assert set(contents().values()) == {b"a", b"b", b"mine", None}


def test_a_run_killed_at_any_move_mixes_nothing_and_the_next_run_works():
    written(OLD)
    with before_each_move(lambda move: shutil.copytree("out", f"killed{move}")):
        expected = written(NEW)
    for folder in (f"killed{move}" for move in range(1, MOVES + 1)):
        assert len({contents(folder).get(name) for name in OLD | NEW} - {None}) <= 1
        files = {name: body for name, body in written(NEW, folder).items() if body}
        assert files == {name: body for name, body in expected.items() if body}


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_in_the_middle_of_the_swap(name):
    written(OLD)
    done = run_python(f"""
import os, pathlib, signal
from povspec.output import Output, write_folders
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
replace = os.replace
os.replace = lambda *paths: (replace(*paths), signal.raise_signal(signal.{name}))
write_folders(Output(pathlib.Path("out"), {NEW}))
""")
    assert done.returncode == -getattr(signal, name)
    if name == "SIGKILL":  # its lock must die with it
        written(NEW)
    assert contents() == written(NEW, "fresh")


def scores_until_signal(name, suffix, handler="SIG_DFL"):
    """A process that writes scores, and is sent this signal halfway."""
    return run_python(f"""
import pathlib, signal, tempfile, pyarrow
from povspec.scoring.writers import writer_for
from povspec.output import replacing
tempfile.tempdir = "out"
signal.signal(signal.SIGHUP, signal.{handler})
def tables():
    yield pyarrow.table({{"id": [f"household {{n}}" for n in range(2000)]}})
    signal.raise_signal(signal.{name})
path = pathlib.Path("out/scores{suffix}")
with replacing(path) as draft:
    writer_for(path)(tables(), draft)
""")


@posix
@pytest.mark.parametrize(("name", "suffix"), [("SIGTERM", ".xlsx"), ("SIGHUP", ".csv")])
def test_a_terminated_run_leaves_nothing(name, suffix):
    write(f"out/scores{suffix}", "old")
    done = scores_until_signal(name, suffix)
    assert (done.returncode, done.stderr) == (-getattr(signal, name), "")
    assert contents() == {f"scores{suffix}": b"old"}


@posix
def test_a_run_under_nohup_outlives_its_terminal():
    assert scores_until_signal("SIGHUP", ".csv", "SIG_IGN").returncode == 0
    assert b"household 1999" in contents()["scores.csv"]


@posix
@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
@pytest.mark.slow
def test_a_killed_run_hides_no_scores_and_the_next_run_tidies_up(suffix):
    assert scores_until_signal("SIGKILL", suffix).returncode == -signal.SIGKILL
    (left,) = Path("out").iterdir()
    assert left.name.startswith("povspec-unfinished-")
    assert not any(b"household" in body for body in filter(None, contents().values()))
    povspec.score(tool(), country(5), "out/other.csv")
    assert list(contents()) == ["other.csv"]


@posix
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.slow
def test_a_full_disk_is_one_line_wherever_the_room_ends(suffix):
    path = Path(f"out/scores{suffix}")
    table = pa.table({"id": range(600), "score": [n / 7 for n in range(600)]})

    def write_scores():
        with replacing(path) as draft:
            writer_for(path)(iter([table, table]), draft)

    write_scores()
    before, size = contents(), path.stat().st_size
    # ReadStat is silent where the room ends between two writes: before a last tag, or a last row.
    for room in (0, size // 2, size - 16, size - 12, size - 1):
        with (
            room_for(room),
            pytest.raises(PovspecError, match=r"^cannot write .*Free some room.*$"),
        ):
            write_scores()
        assert contents() == before
    gc.collect()


@posix
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_disk_that_fills_as_a_workbook_is_packed_is_one_line():
    with room_for(4000), pytest.raises(PovspecError, match="Free some room"):
        povspec.score(tool(), country(2), "out/scores.xlsx")  # its rows fit, and its theme does not
    assert contents() == {}
    gc.collect()


@posix
def test_a_full_disk_leaves_the_old_report_whole():
    before = written(OLD)
    with room_for(1000), pytest.raises(PovspecError, match=r"cannot write out: .*Free some room"):
        write_folders(Output(Path("out"), {**NEW, "report.html": bytes(2000)}))
    assert contents() == before


@posix
def test_no_room_in_any_temporary_folder_is_one_line(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)
    with room_for(0), pytest.raises(PovspecError, match="set TMPDIR"):
        fit("~ tv + fan, method=pca", country())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["--version", "examples"])
def test_printing_to_a_full_disk_is_one_line(command):
    buffered = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "povspec", command],
            stdout=full, stderr=subprocess.PIPE, text=True, env=buffered,
        )  # fmt: skip
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "No space left on device. Free some room" in line
