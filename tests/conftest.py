import os

# Two test workers share two cores, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from contextlib import contextmanager

import pytest
from hypothesis import settings

from browsers import QUIET_CHROMIUM
from povspec import limits
from povspec.cli import main
from povspec.tables import database
from support import need, program

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow"):
        need(True, "much time")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def as_census():
    """Inside it, a table of over `rows` is a census, which is read in parts of about that size."""

    @contextmanager
    def limited(rows=100, sample=None):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(limits, "SURVEY_ROWS", rows)
            patch.setattr(limits, "CENSUS_SAMPLE", sample or 750)
            patch.setattr(database, "BATCH_ROWS", rows + 11)
            yield

    return limited


@pytest.fixture
def cli(capsys):
    """Runs a command, checks its exit status, and gives all that it printed on one line."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert stopped.value.code == status, printed
        return " ".join(printed.split())

    return run


@pytest.fixture
def browser():
    """A Chromium page that fails the test on a script error or any request beyond a file."""
    from playwright.sync_api import sync_playwright

    path, trouble = program("chromium"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM).new_page()
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
        yield page
    assert not trouble
