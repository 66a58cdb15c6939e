"""A census gives the tools of a run in memory, though only a sample of it is ever held."""

import os
import re
import tempfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
import povspec.plugin as pp
from povspec import limits
from povspec.report.sections.answer import answer
from povspec.sorting import totals_by_value
from povspec.study.summary import plain
from povspec.survey import assembly, census_parts, everyone, lots, weighted
from povspec.survey.cluster_totals import ClusterTotals, whole_clusters
from povspec.survey.overview import overview_of
from povspec.tables import database, ordering
from support import country, fit, model, notes, table

DATA = country(1500).sort_values("roof", ignore_index=True)
DATA.loc[::97, "consumption"] = np.nan
DATA.loc[5::301, ["consumption", "weight"]] = [[0, 1], [-3, 1], [900, 0], [0, 1], [5000, 0]]
DATA["code"] = [f"HH-{n:05}" for n in DATA["hhid"]]
DATA["rare"] = 1 * DATA.index.isin([11, 400, 401, 1300])  # too rare for a sample to show
SPEC = {
    "data": "parts",
    "derive": {"crowding": "hhsize / rooms", "tiled": 'roof == "Tile"', "never": 'roof == "Straw"'},
    "welfare": "consumption",
    "lines": {"poor": "900 + 200 * urban", "very": "max(500, lower_half(poor))"},
    "indicators": ["hhsize", "crowding", "land", "tiled", "never", "water", "tv", "fan", "bank"],
    "validate": {"folds": 2, "bootstrap": 20},
    "report": {"by": ["head_sex"]},
}
DESIGN = {"weight": "weight", "size": "hhsize", "strata": "region", "cluster": "cluster"}
STUDIES = {
    "regressions": {
        "survey": {**DESIGN, "id": "hhid"},
        "waves": {"later": {"welfare": "1.1 * consumption"}},
        "models": {
            "ols": "poor ~ . + tv:fan, method=ols, select=maxr(4)",
            "lpm": "very ~ ., method=lpm, cutoff=coverage(0.8)",
            "groups": "poor ~ hhsize + bank, method=ols, by=tiled",
        },
    },
    "without clusters": {
        "survey": {"id": "code", "strata": "region"},
        "validate": {"holdout": 0.4, "bootstrap": 20},
        "models": {
            "ols": "poor ~ hhsize + land + water + rare, method=ols, cutoff=accuracy",
            "fixed": "poor ~ 7.6 - 0.1 * hhsize + land + 0.01 * head_age, method=fixed",
        },
    },
    "indices": {
        "survey": DESIGN,
        "models": {
            "pca": "poor ~ ., method=pca, cutoff=rate",
            "dhs": "~ water + land + tv, method=pca, by=urban, cutoff=quota(0.3)",
            "spca": "~ hhsize + tv + fan + bank, method=spca, corr=polychoric, lasso=0.1, ridge=1",
        },
    },
    "a bare census": {
        "welfare": None,
        "lines": None,
        "indicators": ["tv", "fan", "bank", "rare"],
        "models": {"pca": "~ ., method=pca"},
    },
    "methods that need the matrix": {
        "survey": DESIGN,
        "models": {m: f"poor ~ hhsize + tv + fan, method={m}" for m in ("probit", "logit")},
    },
}


@pytest.fixture(autouse=True)
def _few_clusters_make_a_sample(monkeypatch):
    monkeypatch.setattr(lots, "_FEWEST_SAMPLED_CLUSTERS", 20)


def write_parts(data, suffixes=("csv", "parquet")):
    Path("parts").mkdir(exist_ok=True)
    for at, rows in enumerate(np.split(data.index, [3, 3, *range(130, len(data), 110)])):
        suffix = suffixes[at % len(suffixes)]
        getattr(data.loc[rows], f"to_{suffix}")(f"parts/{at:03}.{suffix}", index=False)


def leaves(value):
    """Every word and number of a result."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | range | np.ndarray):
        return [leaf for item in value for leaf in leaves(item)]
    return [plain(value)]


def of_every_household(results):
    """All that a census must have exactly."""
    assert not results.failures
    parts = [results["households"], results["ledger"], results.study.quintiles]
    parts += [line["rate"]["estimate"] for line in results["lines"].values()]
    for name, tool in results.tools.items():
        parts += [tool.questions, tool.rule, tool.decision.cut, tool.decision.quintiles]
        parts += [results["models"][name][key] for key in ("coefficients", "households")]
    return leaves(parts)


@pytest.mark.parametrize("study", STUDIES)
def test_every_household_is_in_the_coefficients_their_errors_and_the_cuts(study, as_census):
    write_parts(DATA)
    expected = of_every_household(povspec.run(SPEC | STUDIES[study]))
    with as_census(410, 500):
        results = povspec.run(SPEC | STUDIES[study])
    assert 300 < len(results.study.survey) < 700
    assert f"a seeded sample of {len(results.study.survey)} households" in notes(results)
    assert len(expected) > 100
    for at, (found, right) in enumerate(zip(of_every_household(results), expected, strict=True)):
        close = approx(right, rel=1e-7, abs=1e-9) if isinstance(right, float) else right
        assert found == close, expected[max(at - 30, 0) : at + 1]


def test_answers_kept_on_disk_give_what_those_in_memory_do(as_census, monkeypatch):
    write_parts(DATA)
    shelves = []
    new_shelf = database.Database.new_shelf
    monkeypatch.setattr(
        database.Database, "new_shelf", lambda self: shelves.append(self) or new_shelf(self)
    )
    with as_census(410, 500):
        in_memory = povspec.run(SPEC | STUDIES["indices"]).summary
        assert not shelves
        monkeypatch.setattr(census_parts, "BYTES_IN_MEMORY", 1000)
        assert povspec.run(SPEC | STUDIES["indices"]).summary == in_memory
        assert shelves


def test_the_sample_is_of_whole_clusters_whatever_the_order_of_the_rows(as_census):
    def sampled(data, seed=1):
        with as_census(410, 500):
            results = fit("~ tv + hhid, method=pca", data, cluster="cluster", seed=seed)
        return set(results.study.survey.answers["hhid"])

    clusters = DATA["cluster"][DATA["hhid"].isin(sampled(DATA))]
    assert sampled(DATA) == set(DATA["hhid"][DATA["cluster"].isin(clusters)])
    assert sampled(DATA) == sampled(DATA[::-1]) != sampled(DATA, seed=2)


def test_a_few_huge_clusters_are_all_sampled(as_census):
    with as_census(410, 500):
        results = fit("~ tv + fan, method=pca", DATA, cluster="region")
    assert len(results.study.survey.design.stratum) == DATA["region"].nunique()
    assert "from every cluster" in notes(results)


def test_the_first_screen_says_which_figures_come_from_the_sample(as_census):
    with as_census():
        results = fit("~ tv + fan, method=pca", DATA)
    assert results.page().subtitle.startswith("1,500 households")
    assert any("This is a census" in getattr(note, "text", "") for note in answer(results.study))


def test_a_rates_error_is_that_of_the_census_and_not_of_its_sample(as_census):
    data = country(6000)
    with as_census(1000, 1500):
        rate = fit("poor ~ tv, method=lpm", data, welfare="consumption", line=1000)["lines"]["poor"]
    share = (data["consumption"] < 1000).mean()
    assert rate["rate"]["se"] == approx(100 * np.sqrt(share * (1 - share) / 6000), rel=0.05)


def test_a_sample_serves_a_method_that_cannot_take_everyone(as_census):
    spec = SPEC | {"models": {"m": "poor ~ hhsize + tv, method=probit"}}
    for size in (300, 1000):  # within the census's own sample, and beyond it
        with as_census(410, 500):
            results = povspec.run(spec | {"validate": {"sample": size, "folds": 0}}, data=DATA)
        assert model(results)["households"] == size


@pytest.mark.parametrize("rows_in_memory", [100, 10_000])
def test_thinned_totals_keep_quintiles_exact(rows_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "SURVEY_ROWS", rows_in_memory)
    monkeypatch.setattr(ordering, "STEPS", 20)
    monkeypatch.setattr(database, "BATCH_ROWS", 700)
    rng, shares = np.random.default_rng(1), np.array([0.2, 0.4, 0.6, 0.8])
    for weights in (rng.random(5000), np.ones(5000), 1.0 * (np.arange(5000) % 5 == 0)):
        values = rng.normal(size=5000)
        parts = map(totals_by_value, np.split(values, 5), np.split(weights, 5))
        with database.private_database() as held:
            kept, rows, totals = ordering.merged_totals(held, parts)
        assert len(kept) < 100
        assert rows.sum() == 5000
        exact = weighted.quantile(values, weights, shares)
        assert weighted.quantile(kept, totals, shares).tolist() == exact.tolist()


def test_a_census_joins_its_roster_and_is_filtered_as_a_survey_is(as_census):
    people = DATA.loc[DATA.index.repeat(DATA["hhsize"]), ["code"]].sample(frac=1, random_state=1)
    number = people.groupby("code").cumcount()
    people.assign(age=60 - 9 * number, sex=np.where(number, "f", "m")).to_csv("people.csv")
    write_parts(DATA)
    columns = {
        "young": "count(age < 30)",
        "mean": "sum(age) / count()",
        "who": "only(sex, age == 51)",
    }
    join = [{"path": "people.csv", "key": "code", "columns": columns, "recode": {"age": {-3: -3}}}]
    data = {"path": "parts", "join": join, "where": 'roof != "Tile"'}
    with as_census(410, 500):
        results = fit("~ young + mean + I(missing(who)) + tv, method=pca", data, by="tv")
    size = DATA["hhsize"][DATA["roof"] != "Tile"]
    means = model(results)["details"]["means"]
    assert results["households"] == len(size) == sum(row[1] for row in table(results, "by tv"))
    assert list(means.values())[:3] == approx(
        [(size - 4).clip(lower=0).mean(), (60 - 4.5 * (size - 1)).mean(), (size == 1).mean()]
    )


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_what_spills_is_private_and_is_removed(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(database, "MEMORY_LIMIT", "20MB")
    with pytest.raises(KeyboardInterrupt), database.private_database() as held:
        held.create("SELECT random() FROM range(5000000)")
        (spilled,) = {path.parent for path in tmp_path.rglob("duckdb_temp*")}
        assert spilled.stat().st_mode & 0o777 == 0o700
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_name_or_a_cell_is_never_part_of_a_query():
    name, cell = 'x"; DROP TABLE t1; --', "'); DROP TABLE t1; --"
    data = pd.DataFrame({name: [cell, "b"] * 5, "poor": [1, 0] * 5})
    data.to_csv("hh.csv", index=False)
    spec = {"path": "hh.csv", "where": f'`{name}` != "c"'}
    results = fit(f"poor ~ `{name}`, method=lpm", spec, cluster=[f"`{name}`"])
    assert results.score(data)["score"].tolist() == approx([-1, 0] * 5)


def changed(column, rows, value):
    data = DATA.astype({column: object})
    data.loc[rows, column] = value
    return data


FAULTS = {
    "is not a number": (changed("land", [700, 1400], "lots"), {}),
    '"oops" is not a number': (changed("consumption", [199, 700, 1400], "oops"), {}),
    "the id hhid repeats": (changed("hhid", [20, 1400], 7), {"survey": {"id": "hhid"}}),
    "the id code repeats": (changed("code", [20, 1400], "hh-00007"), {"survey": {"id": "code"}}),
    "code is missing": (changed("code", [300, 900], ""), {"survey": {"id": "code"}}),
    "cluster is missing": (changed("cluster", [300, 900], ""), {"survey": DESIGN}),
    "weight is negative": (changed("weight", [10, 1100], -1), {"survey": DESIGN}),
    'Did you mean "Thatch"': (DATA, {"derive": SPEC["derive"] | {"never": 'roof == "Tatch"'}}),
    "a line must be above zero": (DATA, {"lines": {"poor": "1000 * electricity"}}),
    "finds no household": (DATA.assign(consumption=900), {"lines": {"poor": "lower_half(1)"}}),
    "1,500 different answers": (DATA, {"indicators": ["code"]}),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_a_fault_has_the_same_cause_and_first_row(fault, as_census):
    data, changes = FAULTS[fault]
    write_parts(data, ["csv"])
    spec = SPEC | {"models": {"m": "poor ~ ., method=ols"}} | changes
    with pytest.raises(povspec.PovspecError, match=fault) as expected:
        povspec.check(spec)
    with as_census(210), pytest.raises(povspec.PovspecError, match=fault) as found:
        povspec.check(spec)
    first_rows = [re.findall(r"\w+\.csv, rows? (\d+)", str(e.value)) for e in (found, expected)]
    assert first_rows[0] == first_rows[1]


@pytest.mark.parametrize(("odd", "count"), [(7000, True), (-15, False), (7000.5, False)])
def test_one_odd_number_among_many_settles_whether_it_is_a_count(
    odd, count, as_census, monkeypatch
):
    write_parts(changed("hhid", [1000], odd), ["csv"])
    monkeypatch.setattr(limits, "ANSWERS", 2)  # so that most different numbers are passed over
    with as_census(210, 2000):
        tool = povspec.fit("~ hhid + tv, method=pca", "parts").tool
    assert tool.by_name["hhid"].count == count


MISLEADING = {  # most rows, the last rows, an expression, and its total over all the rows
    "decimal comma": (["1.250,50", "980"], ["1.250", "750"], "c", 110 * (2230.5 + 2000)),
    "thousands": (["1,250.5", "900"], ["1,250", "900"], "c", 110 * (2150.5 + 2150)),
    "Namibia": (["ZA", "BW"], ["NA", "NA"], 'ifelse(c == "ZA", 3, 2)', 110 * (5 + 4)),
    "not applicable": (["yes", "some"], ["yes", "NA"], '1 + (c == "yes")', 110 * (3 + 3)),
    "words": (["yes", "some"], ["yes", "no"], '1 + (coalesce(c, "no") == "no")', 110 * (2 + 3)),
    "codes": (["a", "b"], ["1", "c"], "1 + (c == 1)", 110 * (2 + 3)),
    "blanks": (["4", "2"], ["", "NA"], "coalesce(c, 1)", 110 * (6 + 2)),
}


@pytest.mark.parametrize("case", MISLEADING)
def test_a_part_is_read_by_what_the_whole_column_shows(case, as_census):
    first, last, expression, expected = MISLEADING[case]
    data = pd.DataFrame({"c": first * 110 + last * 110, "tv": [0, 0, 1, 1] * 110})
    data.to_parquet("hh.parquet", row_group_size=110)
    with as_census(210, 2000):
        survey = povspec.fit("~ tv, method=pca", "hh.parquet", weight=expression).study.survey
    scale = np.log2(expected / survey.weight.sum())  # weights are rescaled by a power of two
    assert scale == round(scale)


def test_a_cut_off_that_does_not_stream_gets_every_score(as_census, monkeypatch):
    monkeypatch.setattr(ordering, "STEPS", 20)

    def third(r):
        merit = r.bpac
        merit[: len(merit) // 3] = merit[len(merit) // 3 + 1 :] = -1000
        return r.best(merit)

    plugin = ModuleType("third")
    plugin.povspec_cutoffs = pp.hookimpl(lambda: [pp.Cutoff("third", third)])
    line = "poor ~ hhsize + land + head_age, method=ols, cutoff=third"
    with as_census(210):
        tool = fit(line, country(), welfare="consumption", line=1000, plugins=[plugin]).tool
    different = tool.score(country()).round(9).drop_duplicates("score")
    assert different["poor"].sum() == (len(different) + 1) // 3


def numbers_in(result):
    return [leaf for leaf in leaves(result) if isinstance(leaf, int | float)]


def coefficients_both_ways(as_census, line, data, **options):
    """The numbers of a model's coefficients: from a census, and from memory."""
    options |= {"welfare": "consumption", "line": 1000}
    in_memory = model(fit(line, data, **options))["coefficients"]
    with as_census(410, 500):
        of_census = model(fit(line, data, **options))["coefficients"]
    return numbers_in(of_census), numbers_in(in_memory)


def test_long_cluster_codes_are_told_apart(as_census):
    codes = [f"E000000{n % 10}{n // 10 % 100:08}" for n in range(len(DATA))]
    data = DATA.assign(area=codes)
    actual, expected = coefficients_both_ways(
        as_census, "poor ~ hhsize + tv, method=ols", data, cluster="area"
    )
    assert actual == approx(expected, rel=1e-7)


@pytest.mark.parametrize("method", ["ols", "probit"])
def test_clusters_with_no_household_in_the_fit_still_count(method, as_census):
    data = DATA.assign(consumption=DATA["consumption"].where(DATA["cluster"] % 4 == 0))
    actual, expected = coefficients_both_ways(
        as_census, f"poor ~ hhsize + tv, method={method}", data, cluster="cluster", strata="region"
    )
    assert actual == approx(expected, rel=1e-6)


@pytest.mark.parametrize("design", [{"cluster": "cluster", "strata": "region"}, {}])
def test_wide_scores_give_the_same_errors_a_few_rows_at_a_time(design, as_census, monkeypatch):
    monkeypatch.setattr(everyone, "SCORES_AT_ONCE", 7000)
    data = DATA.assign(district=[f"d{n % 70}" for n in range(len(DATA))])
    actual, expected = coefficients_both_ways(
        as_census, "poor ~ hhsize + district, method=ols", data, **design
    )
    assert actual == approx(expected, rel=1e-6)


@pytest.mark.slow
def test_hundreds_of_columns_are_totalled_by_cluster_within_duckdbs_memory():
    draws = np.arange(50_000, dtype=np.uint64)
    totals = draws[:, None] + np.arange(300.0)
    parts = [ClusterTotals(np.zeros(50_000, int), draws, times * totals) for times in (1, 2)]
    with database.private_database() as db:
        batches = [sums for _, sums in whole_clusters(db, parts, 20_000)]
    assert np.array_equal(np.concatenate(batches), 3 * totals)


def test_one_score_a_household_has_a_covariance(as_census):
    variances = []

    def overview(survey, reading):
        variances.append(everyone.covariance(survey, lambda part: part.weight))
        return overview_of(survey, reading)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assembly, "overview_of", overview)
        fit("~ tv + fan, method=pca", DATA, weight="weight")
        with as_census(410, 500):
            fit("~ tv + fan, method=pca", DATA, weight="weight")
    assert variances[-1] == approx(variances[0])


def test_the_ledger_is_that_of_a_run_in_memory(as_census):
    data = DATA.assign(consumption=DATA["consumption"].mask(DATA.index % 50 == 1, 99))
    settings = {
        "welfare": "consumption",
        "line": 1000,
        "indicators": {"consumption": {"labels": {99: "Refused"}}},
        "derive": {"first": 'hhid == "1"'},
    }
    with as_census(210):
        ledger = fit("poor ~ tv + I(tv + first), method=lpm", data, **settings)["ledger"]
    assert [rows for what, rows in ledger.items() if "refused" in what] == [30]
    assert not [what for what in ledger if "in vain" in what]


def test_with_few_clusters_errors_and_degrees_are_those_of_every_household(as_census):
    def figures():
        results = fit(
            "poor ~ tv + fan, method=ols", DATA, welfare="consumption", line=1000, cluster="region"
        )
        (equation,) = results.study.models["ols"].fit.equations
        return (
            results["lines"]["poor"]["rate"]["se"],
            equation.households,
            equation.coefficients.degrees,
        )

    with as_census(410, 500):
        of_census = figures()
    assert of_census == approx(figures())


def test_the_census_note_names_the_models_fitted_on_a_sample(as_census):
    models = {"p": "poor ~ tv, method=probit", "o": "poor ~ tv, method=ols"}
    spec = {"welfare": "consumption", "lines": {"poor": 1000}, "models": models}
    with as_census(410, 500):
        results = povspec.run(spec | {"validate": {"folds": 0, "sample": 200}}, data=DATA)
    assert str(results.study.plan.census_note).endswith("200 households, as validate says: p.")
    assert results["census_sample"] == len(results.study.survey)
