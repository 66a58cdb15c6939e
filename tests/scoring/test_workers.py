"""In memory, in uneven parts and on Dask, a spec gives the same tools and the same quintiles."""

import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, get_task_stream

import povspec
from povspec import limits, workers
from povspec.workers import local_cluster
from support import country

SPEC = {
    "survey": {"id": "hhid", "weight": "weight", "cluster": "cluster"},
    "welfare": "consumption",
    "lines": {"poor": 1000},
    "indicators": ["hhsize", "roof", "tv", "fan", "bank"],
    "models": {
        "ols": "poor ~ ., method=ols, select=maxr(3)",
        "pca": "~ ., method=pca",
        "spca": "~ tv + fan + bank, method=spca, corr=tetrachoric, lasso=0.1, ridge=1",
    },
    "validate": {"bootstrap": 20},
}
DATA = country(5000).sort_values("roof", ignore_index=True)


@pytest.fixture
def cluster():
    with local_cluster(2) as running:
        yield running


def write_parts(edges, suffixes=("parquet",)):
    Path("parts").mkdir()
    for at, rows in enumerate(np.split(DATA.index, edges)):
        suffix = suffixes[at % len(suffixes)]
        getattr(DATA.loc[rows], f"to_{suffix}")(f"parts/{at:03}.{suffix}", index=False)


@pytest.mark.slow
def test_memory_parts_and_dask_agree(cluster, as_census):
    write_parts([3, 3, 700, 4100], ("parquet", "csv"))  # the first has one roof, the second no row
    whole = povspec.run(SPEC, data=DATA)
    assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
    for scheduler in (None, cluster.scheduler_address):
        with as_census(1200, 5000), Client(cluster) as client, get_task_stream(client) as stream:
            parted = povspec.run({**SPEC, "data": "parts"}, scheduler=scheduler)
        assert bool(stream.data) == bool(scheduler)
        assert not parted.failures
        for name, tool in whole.tools.items():
            assert parted.tools[name].questions == tool.questions
            found = povspec.score(parted.tools[name], "parts", scheduler=scheduler)
            pd.testing.assert_frame_equal(
                found.drop(columns="hhid"), tool.score(DATA).drop(columns="hhid"), atol=1e-9, rtol=0
            )


@pytest.mark.slow
def test_a_worker_lost_while_reading_changes_no_digit(cluster):
    write_parts(range(125, 5000, 125))
    spec, lost = {**SPEC, "data": "parts"}, []

    def end_a_worker(work, done, total):
        if work == "Reading" and done > 1500 and not lost:
            lost.append(next(iter(cluster.workers.values())).pid)
            os.kill(lost[0], signal.SIGKILL)

    expected = povspec.run(spec).summary
    found = povspec.run(spec, scheduler=cluster.scheduler_address, progress=end_a_worker).summary
    assert lost
    assert found == expected


def test_a_cluster_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr(workers, "_WAIT_SECONDS", 1)
    with local_cluster(1) as empty:
        empty.scale(0)
        empty.sync(empty._correct_state)
        with pytest.raises(povspec.PovspecError, match="has no workers"):
            povspec.run(SPEC, data=DATA, scheduler=empty.scheduler_address)


def test_a_cluster_of_another_version_is_refused(cluster, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(workers, "release", lambda: "9.9")
        with pytest.raises(povspec.PovspecError, match=r"has povspec 0\.\S+ and this .* 9\.9"):
            povspec.run(SPEC, data=DATA, scheduler=cluster.scheduler_address)
    versions = Client.get_versions

    def with_an_old_scheduler(client):
        found = versions(client)
        found["scheduler"]["packages"]["distributed"] = "2020.1"
        return found

    monkeypatch.setattr(Client, "get_versions", with_an_old_scheduler)
    with pytest.raises(povspec.PovspecError, match=r"has Dask 2020\.1"):
        povspec.run(SPEC, data=DATA, scheduler=cluster.scheduler_address)


@pytest.mark.slow
def test_a_quota_is_the_same_from_many_parts():
    write_parts(range(125, 5000, 125))
    for line in ("~ tv + fan, method=pca", "~ land + head_age + tv, method=pca"):
        tool = povspec.fit(line, DATA, id="hhid").tool
        expected = povspec.score(tool, DATA, quota=0.3)["poor"]
        assert povspec.score(tool, "parts", quota=0.3)["poor"].equals(expected)
        assert expected.sum() == 1500


@pytest.mark.slow
def test_losing_a_worker_midway_loses_and_repeats_no_row(cluster):
    write_parts(range(125, 5000, 125))
    tool, lost = povspec.run(SPEC, data=DATA).tools["pca"], []

    def end_a_worker(work, done, total):
        if done > 1500 and not lost:
            nanny = next(iter(cluster.workers.values()))
            lost.append(nanny.pid)
            os.kill(nanny.pid, signal.SIGKILL)

    povspec.score(
        tool, "parts", "out.parquet", scheduler=cluster.scheduler_address, progress=end_a_worker
    )
    assert lost
    found = pd.read_parquet("out.parquet")
    assert found["hhid"].tolist() == DATA["hhid"].tolist()
    assert found["score"].equals(tool.score(DATA)["score"])


@pytest.mark.slow
def test_countries_are_spread_over_the_workers(cluster):
    for name in "ab":
        Path(f"{name}.yaml").write_text(
            "data: example:simulated:300\nmodels: {m: '~ tv + fan, method=pca'}"
        )
    with Client(cluster) as client, get_task_stream(client) as stream:
        found = povspec.run_countries(
            ["a.yaml", "b.yaml"], "out", formats="json", scheduler=cluster.scheduler_address
        )
    assert list(found.summaries) == ["a", "b"]
    assert len({task["worker"] for task in stream.data}) == 2


def test_a_method_that_cannot_stream_says_so_and_offers_a_sample(monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_CELLS", 10_000)
    spec = {**SPEC, "models": {"m": "poor ~ ., method=probit"}}
    with pytest.raises(povspec.PovspecError, match=r"too large for this method.*sample"):
        povspec.run(spec, data=DATA)
    results = povspec.run({**spec, "validate": {"sample": 1000}}, data=DATA)
    assert (results["households"], results["models"]["m"]["households"]) == (5000, 1000)
