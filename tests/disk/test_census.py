"""A table too long for memory gives the tools, the report and the faults of one that fits."""

import re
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
from povspec.study.summary import plain
from povspec.survey import design
from povspec.training import baseline
from povspec.validation import bootstrap
from support import country, exhibits, fit

DATA = country(1500).sort_values("roof", ignore_index=True)
DATA.loc[::97, "consumption"] = np.nan
DATA.loc[5::301, ["consumption", "weight"]] = [[0, 1], [-3, 1], [900, 0], [0, 1], [5000, 0]]
DATA["code"] = [f"HH-{n:05}" for n in DATA["hhid"]]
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
            "lpm": "poor ~ ., method=lpm, select=same(ols), cutoff=probability(0.4)",
        },
    },
    "without clusters": {
        "survey": {"id": "code", "strata": "region"},
        "validate": {"holdout": 0.4, "bootstrap": 20},
        "models": {
            "card": "poor ~ hhsize + land + water, method=ols, card=true, cutoff=coverage(0.8)",
            "fixed": (
                "poor ~ 7.6 - 0.1 * hhsize + land + 0.01 * head_age, method=fixed, cutoff=accuracy"
            ),
        },
    },
    "indices": {
        "survey": DESIGN,
        "models": {
            "pca": "poor ~ ., method=pca, select=screen(4), cutoff=rate",
            "dhs": "~ water + land + tv, method=pca, by=urban, cutoff=quota(0.3)",
            "spca": "~ hhsize + tv + fan + bank, method=spca, corr=polychoric, ridge=1",
        },
    },
    "a bare census": {
        "welfare": None,
        "lines": None,
        "indicators": ["tv", "fan", "bank"],
        "models": {"spca": "~ ., method=spca, corr=tetrachoric, ridge=1"},
    },
}


@pytest.fixture(autouse=True)
def _small_blocks_of_clusters(monkeypatch):
    monkeypatch.setattr(design, "_DEALT", 200)
    monkeypatch.setattr(bootstrap, "MOST_UNITS", 200)
    monkeypatch.setattr(baseline, "_ENOUGH_HOUSEHOLDS", 300)


def write_parts(data, suffixes=("csv", "parquet")):
    Path("parts").mkdir(exist_ok=True)
    for at, rows in enumerate(np.split(data.index, [3, 3, *range(130, len(data), 110)])):
        suffix = suffixes[at % len(suffixes)]
        getattr(data.loc[rows], f"to_{suffix}")(f"parts/{at:03}.{suffix}", index=False)


def leaves(value):
    """Every word and number of a result. Words are cut at long decimals, to compare those too."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | range | np.ndarray):
        return [leaf for own in value for leaf in leaves(own)]
    if isinstance(value, str):
        pieces = re.split(r"(-?\d+\.\d{6,}(?:e-\d+)?)", value)
        return [float(piece) if at % 2 else piece for at, piece in enumerate(pieces)]
    return [plain(value)]


def assert_same(found, expected):
    for at, (own, other) in enumerate(zip(found, expected, strict=True)):
        close = isinstance(own, float) and own == approx(other, rel=1e-7, abs=1e-9)
        assert own == other or close, expected[max(at - 60, 0) : at + 1]


def everything(spec):
    results = povspec.run(spec)
    return leaves([results.summary, results.tools, exhibits(results)])


@pytest.mark.parametrize("study", STUDIES)
def test_methods_that_stream_give_the_same_report_and_load_no_column(
    study, small_memory, monkeypatch
):
    write_parts(DATA)
    expected = everything(SPEC | STUDIES[study])
    monkeypatch.setattr(limits, "MATRIX_CELLS", 0)
    with small_memory(210):
        found = everything(SPEC | STUDIES[study])
    assert len(expected) > 500
    assert_same(found, expected)


def test_other_methods_take_the_columns_into_memory(small_memory):
    write_parts(DATA)
    models = {m: f"poor ~ hhsize + tv + fan, method={m}" for m in ("probit", "quantile", "cluster")}
    for sample in (None, 500):
        spec = SPEC | {"models": models, "validate": {"folds": 0, "bootstrap": 0, "sample": sample}}
        expected = everything(spec)
        with small_memory(600, whole=True):
            assert_same(everything(spec), expected)


def changed(column, rows, value):
    data = DATA.astype({column: object})
    data.loc[rows, column] = value
    return data


FAULTS = {
    "is not a number": (changed("land", [700, 1400], "lots"), {}),
    "rows 71 and 2 more": (changed("consumption", [199, 700, 1400], "oops"), {}),
    "the id hhid repeats": (changed("hhid", [20, 1400], 7), {"survey": {"id": "hhid"}}),
    "the id code repeats": (changed("code", [20, 1400], "hh-00007"), {"survey": {"id": "code"}}),
    "code is missing": (changed("code", [300, 900], ""), {"survey": {"id": "code"}}),
    "cluster is missing": (changed("cluster", [300, 900], ""), {"survey": DESIGN}),
    "weight is negative": (changed("weight", [10, 1100], -1), {"survey": DESIGN}),
    'Did you mean "Thatch"': (DATA, {"derive": SPEC["derive"] | {"never": 'roof == "Tatch"'}}),
    "a line must be above zero": (DATA, {"lines": {"poor": "1000 * electricity"}}),
    "1,500 different answers": (DATA, {"indicators": ["code"]}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_told_in_the_same_words_and_rows(fault, small_memory):
    data, changes = FAULTS[fault]
    write_parts(data, ["csv"])
    spec = SPEC | {"models": {"m": "poor ~ ., method=ols"}} | changes
    with pytest.raises(povspec.PovspecError, match=fault) as expected:
        povspec.check(spec)
    with small_memory(210), pytest.raises(povspec.PovspecError) as found:
        povspec.check(spec)
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize(("odd", "count"), [(7000, True), (-1, False), (7000.5, False)])
def test_one_odd_number_among_many_settles_whether_it_is_a_count(
    odd, count, small_memory, monkeypatch
):
    write_parts(changed("hhid", [1000], odd), ["csv"])
    monkeypatch.setattr(limits, "ANSWERS", 2)  # so that most different numbers are passed over
    with small_memory(210):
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
def test_a_slab_is_read_by_what_the_whole_column_shows(case, small_memory):
    first, last, expression, expected = MISLEADING[case]
    data = pd.DataFrame({"c": first * 110 + last * 110, "tv": [0, 0, 1, 1] * 110})
    write_parts(data, ["parquet"])
    with small_memory(210):
        survey = povspec.fit("~ tv, method=pca", "parts", weight=expression).study.survey
    scale = np.log2(expected / survey.weight.sum())  # weights are rescaled by a power of two
    assert scale == round(scale)


def test_a_cut_off_that_does_not_stream_gets_plain_arrays(small_memory):
    def third(r):
        merit = r.bpac
        merit[: len(merit) // 3] = merit[len(merit) // 3 + 1 :] = -1000
        return r.best(merit)

    plugin = ModuleType("third")
    plugin.povspec_cutoffs = pp.hookimpl(lambda: [pp.Cutoff("third", third)])
    line = "poor ~ hhsize + land + head_age, method=ols, cutoff=third"
    with small_memory(210, whole=True):
        tool = fit(line, country(), welfare="consumption", line=1000, plugins=[plugin]).tool
    different = tool.score(country()).round(9).drop_duplicates("score")
    assert different["poor"].sum() == (len(different) + 1) // 3
