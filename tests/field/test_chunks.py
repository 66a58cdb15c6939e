"""In memory, in uneven parts and on Dask, a spec gives the same tools and the same quintiles."""

import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, get_task_stream

import povspec
from povspec import limits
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
        "spca": "~ tv + fan + bank, method=spca, corr=tetrachoric",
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


def test_memory_chunks_and_dask_agree(cluster, monkeypatch, small_memory):
    write_parts([3, 3, 700, 4100], ("parquet", "csv"))  # the first has one roof, the second no row
    whole = povspec.run(SPEC, data=DATA)
    assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
    monkeypatch.setattr(limits, "MATRIX_CELLS", 0)  # these methods may never hold the matrix
    for scheduler in (None, cluster.scheduler_address):
        with small_memory(3000), Client(cluster) as client, get_task_stream(client) as stream:
            parted = povspec.run({**SPEC, "data": "parts"}, scheduler=scheduler)
        merging = {task["worker"] for task in stream.data if "chunk_moments" in task["key"]}
        assert len(merging) == (2 if scheduler else 0)
        assert not parted.failures
        for name, tool in whole.tools.items():
            assert parted.tools[name].questions == tool.questions
            found = povspec.score(parted.tools[name], "parts", scheduler=scheduler)
            pd.testing.assert_frame_equal(
                found.drop(columns="hhid"), tool.score(DATA).drop(columns="hhid"), atol=1e-9, rtol=0
            )


def test_a_worker_lost_during_a_fit_changes_no_digit(cluster, small_memory):
    write_parts([700, 4100])
    spec, lost = {**SPEC, "data": "parts"}, []

    def end_a_worker(work, done, total):
        if work == "Fitting ols" and done == 2:
            lost.append(next(iter(cluster.workers.values())).pid)
            os.kill(lost[0], signal.SIGKILL)

    with small_memory(3000):
        expected = povspec.run(spec).summary
        found = povspec.run(spec, scheduler=cluster.scheduler_address, tell=end_a_worker).summary
    assert lost
    assert found == expected


def test_a_quota_is_the_same_with_its_scores_on_disk(small_memory):
    write_parts(range(125, 5000, 125))
    for line in ("~ tv + fan, method=pca", "~ land + head_age + tv, method=pca"):
        tool = povspec.fit(line, DATA, id="hhid").tool
        expected = povspec.score(tool, "parts", quota=0.3)["poor"]
        with small_memory(200):
            assert povspec.score(tool, "parts", quota=0.3)["poor"].equals(expected)
        assert expected.sum() == 1500


def test_losing_a_worker_midway_loses_and_repeats_no_row(cluster):
    write_parts(range(125, 5000, 125))
    tool, lost = povspec.run(SPEC, data=DATA).tools["pca"], []

    def end_a_worker(work, done, total):
        if done > 1500 and not lost:
            nanny = next(iter(cluster.workers.values()))
            lost.append(nanny.pid)
            os.kill(nanny.pid, signal.SIGKILL)

    povspec.score(
        tool, "parts", "out.parquet", scheduler=cluster.scheduler_address, tell=end_a_worker
    )
    assert lost
    found = pd.read_parquet("out.parquet")
    assert found["hhid"].tolist() == DATA["hhid"].tolist()
    assert found["score"].equals(tool.score(DATA)["score"])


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
    with pytest.raises(povspec.PovspecError, match=r"cannot be fitted in chunks.*sample"):
        povspec.run(spec, data=DATA)
    results = povspec.run({**spec, "validate": {"sample": 1000}}, data=DATA)
    assert (results["households"], results["models"]["m"]["households"]) == (5000, 1000)
