"""Other processes share the folds and the charts, and change no result."""

import os
import time

import pytest

from povspec import spare_cores
from povspec.spare_cores import SharedWork, using_spare_cores
from support import DESIGN, country, fit


@pytest.fixture
def done_elsewhere(monkeypatch):
    """The items that the spare process finished. It is ready before any work is shared."""
    finished = []
    run = spare_cores._SpareProcess.run

    def recorded(spare, work, item):
        result = run(spare, work, item)
        finished.append(item)
        return result

    monkeypatch.setattr(spare_cores, "usable_cores", lambda: 2)
    monkeypatch.setattr(spare_cores._SpareProcess, "run", recorded)
    with using_spare_cores(["povspec.study.cross_validation", "povspec.report.writers.printing"]):
        while not spare_cores._spare.get()[0].is_ready():
            pass
        yield finished


@pytest.mark.slow
def test_two_cores_write_the_same_bytes_as_one(request):
    lines = {
        "card": "poor ~ hhsize + roof + tv + fan, method=pmt, select=best(3), card=true, stop=0.95",
        "classes": "poor ~ roof + tv + fan + fridge, method=cluster, k=2",
    }
    alone = fit(lines, country(600), **DESIGN, folds=3).files()
    done_elsewhere = request.getfixturevalue("done_elsewhere")
    assert fit(lines, country(600), **DESIGN, folds=3).files() == alone
    assert {type(item).__name__ for item in done_elsewhere} == {"int", "list"}


class OnlyHere:
    """Work that fails to load in any other process."""

    def __call__(self, item):
        time.sleep(0.05)  # so that the other process takes an item
        return 2 * item

    def __reduce__(self):
        return os._exit, (7,)


def test_the_work_of_a_process_that_dies_is_done_here(done_elsewhere):
    with SharedWork(OnlyHere(), [1, 2, 3]) as work:
        assert work.results() == [2, 4, 6]
    process = spare_cores._spare.get()[0].process
    process.join(5)
    assert process.exitcode == 7 and not done_elsewhere
