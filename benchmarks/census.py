"""A census against psych, pyarrow and DuckDB."""

import sys
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import povspec
from benchmarks import simulations
from benchmarks.measuring import (
    POVSPEC,
    agree,
    in_turns,
    povspec_process,
    process,
    run_r,
    show,
    timed,
)
from benchmarks.simulations import CENSUS, ITEMS
from povspec import limits
from povspec.training.targets import encode
from povspec_methods.indices.pca import pca

TEN = ITEMS[:10]


def tetrachoric(folder):
    """Like psych, from items already in memory to the first component."""
    frame = pa.concat_tables(simulations.census_blocks(CENSUS)).to_pandas()
    line = "~ ., method=pca, corr=tetrachoric"
    as_census = povspec.fit(line, frame, indicators=ITEMS)["models"]["pca"]["details"]["weights"]
    with mock.patch.object(limits, "SURVEY_ROWS", CENSUS):  # or memory holds only a sample
        plan = povspec.fit(line, frame, indicators=ITEMS).study.plan

    def from_items():
        plan.survey.worked_out.clear()  # or only the first run would count the households
        return pca(encode(plan.recipes[0], plan.survey, 1), corr="tetrachoric")

    ours, fit = timed(from_items)
    r = run_r("tetrachoric.R", folder / "census.csv")
    for weights in (fit.details["weights"], as_census):
        agree("Tetrachoric weights", list(weights.values()), r["weights"], 1e-4)
    return ["Tetrachoric PCA, 2,778,337 x 21", ours, "psych", r["seconds"]]


def whole_paper(folder, spec):
    script = f"import pyarrow.csv; pyarrow.csv.read_csv({str(folder / 'census.csv')!r})"
    run = [*POVSPEC, "run", spec, "--out", folder / "out"]
    read = [sys.executable, "-c", script]
    # The read's time varies threefold, so it has three tries in each turn.
    (ours, memory), *reads = in_turns(run, read, read, read)
    cold = min(seconds for seconds, _ in reads)
    warm, _ = timed(lambda: pyarrow.csv.read_csv(folder / "census.csv"))
    peers = {"pyarrow, a process that only reads it": cold, "pyarrow, the warm call alone": warm}
    return [["CSV to four indices and both reports", ours, memory, *peer] for peer in peers.items()]


def write_tool(folder):
    """A ten-question logit, and the SELECT that an analyst would write for it."""
    sample = next(simulations.census_blocks(50_000)).to_pandas()
    sample["poor"] = sample[ITEMS[10:]].sum(axis=1) < 4
    results = povspec.fit("poor ~ ., method=logit", sample, indicators=TEN, id="id", folds=0)
    results.tool.save(folder / "tool.json")
    beta = {n: own["estimate"] for n, own in results["models"]["logit"]["coefficients"].items()}
    index = " + ".join([f"{beta['Intercept']:.17e}", *(f"{beta[n]:.17e} * {n}" for n in TEN)])
    return (
        "SELECT id, score, 1 / (1 + exp(score)) AS probability, (score < "
        f"{results.tool.decision.cut:.17e})::TINYINT AS poor FROM (SELECT id, -({index}) AS score "
        "FROM households)"
    )


def scoring(folder):
    data, by_hand = (
        simulations.write_census(folder / "registry.parquet", 30_000_000),
        write_tool(folder),
    )
    ours, memory = povspec_process(
        "score", folder / "tool.json", data, "-o", folder / "ours.parquet"
    )
    povspec.export_tool(folder / "tool.json", "sql", folder / "tool.sql", dialect="duckdb")
    queries = {
        "DuckDB, exported SQL": (folder / "tool.sql").read_text().rstrip(";\n"),
        "DuckDB, a bare sum with no checks": by_hand,
    }
    rows = []
    for name, query in queries.items():
        script = (
            f"CREATE VIEW households AS FROM '{data}'; COPY ({query}) TO '{folder}/duck.parquet'"
        )
        seconds, _ = process(
            sys.executable, "-c", f"import duckdb; duckdb.execute({script!r})", repeats=2
        )
        for column in ("score", "poor"):
            both = (
                pyarrow.parquet.read_table(folder / f"{n}.parquet", columns=[column])[0]
                for n in ("ours", "duck")
            )
            agree(column, *map(np.asarray, both), 1e-9)
        rows.append(["Scoring 30 million, Parquet to Parquet", ours, memory, name, seconds])
    return rows


def main(folder):
    spec = simulations.write_census_spec(folder, CENSUS)
    rows = [*whole_paper(folder, spec), *scoring(folder)]
    header = ["Whole process", "povspec (s)", "Peak (GiB)", "Peer", "Peer (s)", "Times as long"]
    show(header, [[*row, row[1] / row[4]] for row in rows])
    row = tetrachoric(folder)
    show(["Work", "povspec (s)", "Peer", "Peer (s)", "Times faster"], [[*row, row[3] / row[1]]])
