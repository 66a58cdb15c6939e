"""The simulated data that the speed benchmarks run on."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import yaml

from povspec.survey.examples.simulated import simulate

CENSUS = 2_778_337
ITEMS = [f"item{at:02}" for at in range(21)]
DESIGN = ["hhid", "region", "cluster", "weight", "consumption"]


def survey(households):
    """With 49 numeric indicators and no blanks, which every peer can take."""
    table = simulate(households).fillna(0).replace({"rooms": {99: 2}})
    housing = ["roof", "walls", "floor", "toilet", "water", "fuel"]
    table = pd.get_dummies(table, columns=housing, drop_first=True, dtype=int)
    table = table.assign(highlands=1 * (table["region"] == 4), coast=1 * (table["region"] == 2))
    return table.assign(capital=1 * (table["region"] == 1)).drop(columns="head_sex")


def write_survey_spec(folder, households):
    table = survey(households)
    table.to_csv(folder / "survey.csv", index=False)
    spec = {
        "data": "survey.csv",
        "survey": {"weight": "weight", "strata": "region", "cluster": "cluster"},
        "welfare": "consumption",
        "lines": {"poor": 1000},
        "indicators": list(table.columns.drop(DESIGN)),
        "models": {
            "ols": "poor ~ ., method=ols, select=maxr(10)",
            "lpm": "poor ~ ., method=lpm, select=maxr(10)",
            "probit": "poor ~ ., method=probit, select=same(lpm)",
            "quantile": "poor ~ ., method=quantile, select=same(ols), tau=bpac, cutoff=line",
            "pca": "poor ~ ., method=pca, select=same(ols)",
        },
    }
    (folder / "survey.yaml").write_text(yaml.safe_dump(spec))
    return folder / "survey.yaml"


def write_long_survey_spec(folder, households, size=250_000):
    """A folder of Parquet parts, with ids, a design and welfare that hardly ever ties."""
    parts = folder / f"parts-{households}"
    parts.mkdir(exist_ok=True)
    asked = ["hhsize", "earners", "head_schooling", "land", "roof", "water", "tv", "fridge", "bank"]
    for at, start in enumerate(range(0, households, size)):
        table = simulate(min(size, households - start), at)[[*DESIGN, "urban", *asked]]
        table[["hhid", "cluster"]] += start
        table["consumption"] += np.random.default_rng(at).random(len(table))
        table.to_parquet(parts / f"{at:04}.parquet")
    spec = {
        "data": parts.name,
        "survey": {"id": "hhid", "weight": "weight", "strata": "region", "cluster": "cluster"},
        "welfare": "consumption",
        "lines": {"poor": 1000},
        "indicators": asked,
        "models": {"ols": "poor ~ ., method=ols, select=maxr(6)"},
        "report": {"by": ["urban"]},
    }
    (folder / "long.yaml").write_text(yaml.safe_dump(spec))
    return folder / "long.yaml"


def census_blocks(households, size=250_000):
    """21 yes/no items from one normal factor."""
    rng = np.random.default_rng(1)
    loadings, cuts = np.linspace(0.45, 0.9, 21), rng.permutation(np.linspace(-1.5, 1.2, 21))
    for start in range(0, households, size):
        rows = min(size, households - start)
        wealth, noise = rng.standard_normal(rows), rng.standard_normal((21, rows), np.float32)
        owned = (
            loadings[:, None] * wealth + np.sqrt(1 - loadings**2)[:, None] * noise > cuts[:, None]
        )
        yield pa.table([np.arange(start, start + rows), *owned.view(np.int8)], ["id", *ITEMS])


def write_census(path, households):
    """As Parquet with an id, or as CSV without."""
    parquet = path.suffix == ".parquet"
    schema = next(census_blocks(1)).select(["id"] * parquet + ITEMS).schema
    with (pyarrow.parquet.ParquetWriter if parquet else pyarrow.csv.CSVWriter)(
        path, schema
    ) as writer:
        for block in census_blocks(households):
            writer.write_table(block.select(schema.names))
    return path


def write_census_spec(folder, households):
    write_census(folder / "census.csv", households)
    models = {
        f"{method}_{corr}": f"~ ., method={method}, corr={corr}"
        for method in ("pca", "spca")
        for corr in ("pearson", "tetrachoric")
    }
    spec = {
        "title": "A simulated census",
        "data": "census.csv",
        "indicators": ITEMS,
        "models": models,
    }
    (folder / "census.yaml").write_text(yaml.safe_dump(spec))
    return folder / "census.yaml"


def write_roster_spec(folder, households):
    """A census with ids, and a roster of four members a household on average, in CSV."""
    rng = np.random.default_rng(1)
    first = next(census_blocks(1))
    roster = pa.schema({"id": pa.int64(), "age": pa.int64(), "relation": pa.int64()})
    with (
        pyarrow.csv.CSVWriter(folder / "households.csv", first.schema) as dwellings,
        pyarrow.csv.CSVWriter(folder / "people.csv", roster) as people,
    ):
        for block in census_blocks(households):
            dwellings.write_table(block)
            ids = np.repeat(block["id"].to_numpy(), rng.integers(1, 8, block.num_rows))
            is_head = np.append(True, np.diff(ids) > 0)
            ages = np.where(is_head, rng.integers(18, 90, len(ids)), rng.integers(0, 60, len(ids)))
            people.write_table(pa.table([ids, ages, 2 - is_head], schema=roster))
    columns = {
        "members": "count()",
        "children": "count(age < 15)",
        "head_age": "only(age, relation == 1)",
    }
    spec = {
        "data": {
            "path": "households.csv",
            "join": [{"path": "people.csv", "key": "id", "columns": columns}],
        },
        "survey": {"id": "id"},
        "indicators": [*ITEMS, *columns],
        "models": {"index": "~ ., method=pca"},
    }
    (folder / "roster.yaml").write_text(yaml.safe_dump(spec))
    return folder / "roster.yaml"
