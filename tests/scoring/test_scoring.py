import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx
from python_calamine import CalamineWorkbook

import povspec
from support import DESIGN, ROOT, country, fit, write

DATA = country()
LINE = "poor ~ hhsize + tv + roof + bank + rooms + head_schooling, method="
ONE = {"hhsize": 4, "tv": 1, "roof": "Iron", "bank": 1, "rooms": 2, "head_schooling": 6}

SIZES = "(allowed: whole numbers from 1 to 20)"


@pytest.fixture(scope="module")
def tool():
    return fit(LINE + "probit", DATA, **DESIGN).tool


@pytest.mark.parametrize(
    ("line", "columns"),
    [
        (LINE + "ols", "score probability poor"),
        (LINE + "pca", "score probability poor quintile"),
        (LINE + "cluster", "score probability poor class"),
        ("~ tv + fan, method=pca", "score quintile"),
        ("~ tv + fan, method=pca, cutoff=quota(0.4)", "score poor quintile"),
        ("~ tv + fan, method=khm, k=2", "score class unusual"),
    ],
)
def test_the_columns_that_apply_and_higher_is_better_off(line, columns):
    scored = fit(line, DATA, **DESIGN).score(DATA)
    assert list(scored) == ["hhid", *columns.split(), "reason"]
    assert scored["score"].corr(DATA["consumption"]) > 0.2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"roof": "Tarp"}, 'roof: unknown answer "Tarp" (allowed: Concrete, Iron, Thatch, Tile)'),
        ({"tv": 2}, 'tv: unknown answer "2" (allowed: 0 = no, 1 = yes)'),
        ({"hhsize": "four"}, f'hhsize: impossible answer "four" {SIZES}'),
        ({"hhsize": -9}, f'hhsize: impossible answer "-9" {SIZES}'),
        ({"hhsize": "1,234"}, f'hhsize: impossible answer "1,234" {SIZES}'),
        ({"tv": None}, "tv: no answer, but every possible answer gives the same decision"),
        ({"bank": None, "rooms": "NA", "head_schooling": "."}, None),
        ({"tv": "Yes", "roof": " IRON", "bank": "true", "hhsize": "4.0"}, None),
    ],
)
def test_one_households_trouble_is_its_own(tool, change, reason):
    scored = tool.score(pd.DataFrame([ONE, ONE | change, ONE], index=[7, 5, 7]))
    assert scored.index.tolist() == [7, 5, 7]
    assert scored["reason"].fillna("").tolist() == ["", reason or "", ""]
    assert scored["score"].isna().tolist() == [False, bool(reason), False]


def test_blanks_on_more_than_half_of_the_questions():
    tool = fit(
        "poor ~ tv + bank + rooms + rooms^2 + head_schooling, method=ols", DATA, **DESIGN
    ).tool
    two, three = (
        ONE | {"bank": None, "rooms": None},
        ONE | dict.fromkeys(["bank", "rooms", "head_schooling"]),
    )
    assert tool.score(pd.DataFrame([two, three]))["reason"].fillna("").str.contains(
        "more than half"
    ).tolist() == [False, True]


def test_an_unseen_code_under_yes_is_unknown_and_a_missing_code_is_blank():
    data = DATA.assign(bank=(2 - DATA["bank"]).fillna(9))
    tool = fit(
        "poor ~ . + tv, method=ols", data, **DESIGN, indicators={"bank": {"yes": 1, "missing": 9}}
    ).tool
    scored = tool.score(pd.DataFrame({"tv": 1, "bank": [1, 2, 3, 9, None]}))["score"]
    assert scored[0] > scored[1]
    assert np.isnan(scored[2])
    assert scored[3] == scored[4]


def test_a_derived_indicator_comes_from_its_inputs_or_else_its_own_column():
    tool = fit(
        "poor ~ crowding, method=ols", DATA, **DESIGN, derive={"crowding": "hhsize / (earners + 1)"}
    ).tool
    from_inputs = tool.score(pd.DataFrame({"hhsize": [6], "earners": [1], "crowding": [99]}))
    assert from_inputs["score"][0] == tool.score(pd.DataFrame({"crowding": [3]}))["score"][0]
    with pytest.raises(povspec.PovspecError, match="no column crowding, nor earners"):
        tool.score(pd.DataFrame({"hhsize": [6]}))


@pytest.mark.parametrize("method", ["probit", "ols, by=urban", "pmt, card=true", "cluster, k=3"])
def test_contributions_add_up_to_the_score(method):
    scored = povspec.score(fit(LINE + method, DATA, **DESIGN).tool, DATA, explain=True).dropna(
        subset="score"
    )
    assert (scored["constant"] + scored.filter(like="from_").sum(axis=1)).tolist() == approx(
        scored["score"].tolist()
    )


def test_a_quota_is_met_exactly_by_a_lottery_that_ignores_row_order():
    tool = fit("poor ~ tv + fan, method=ols", DATA, **DESIGN).tool
    first, again, other = (
        povspec.score(tool, data, quota=0.3, seed=seed).set_index("hhid").sort_index()
        for data, seed in ((DATA, 1), (DATA[::-1], 1), (DATA, 2))
    )
    assert first["poor"].sum() == other["poor"].sum() == 360
    assert first["score"][first["poor"] == 1].max() == first["score"][first["poor"] == 0].min()
    assert first["poor"].equals(again["poor"])
    assert not first["poor"].equals(other["poor"])


READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "csv.gz": pd.read_csv,
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    "dta": pd.read_stata,
    "sav": lambda path: pyreadstat.read_sav(path)[0],
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("suffix", READERS)
def test_the_suffix_picks_the_format(tool, suffix, cli):
    data = DATA[:50].assign(roof=["Tarp", *DATA["roof"][1:50]])
    data.to_csv("new.csv", index=False)
    tool.save("tool.json")
    assert "1 not scored: roof: unknown answer" in cli(
        "score", "tool.json", "new.csv", "-o", f"out.{suffix}"
    )
    found = READERS[suffix](f"out.{suffix}")
    assert found["hhid"].astype(int).tolist() == list(range(1, 51))
    assert found["score"].tolist() == approx(tool.score(data)["score"].tolist(), nan_ok=True)


def test_users_text_is_never_a_live_formula(tool):
    ids = ["=1+1", "{=1+1}", "@SUM(A1)", "-5", "+x"]
    data = pd.DataFrame([ONE | {"hhid": own} for own in ids])
    povspec.score(tool, data, "out.csv")
    assert pd.read_csv("out.csv")["hhid"].tolist() == ["'=1+1", "{=1+1}", "'@SUM(A1)", "-5", "'+x"]
    povspec.score(tool, data, "out.xlsx")
    rows = (
        CalamineWorkbook.from_path("out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[0] for row in rows[1:]] == ids


def test_a_failed_score_keeps_the_last_output_and_no_input_is_overwritten(tool, cli):
    tool.save("tool.json")
    DATA.to_csv("new.csv", index=False)
    before = Path("new.csv").read_text()
    assert "is an input" in cli("score", "tool.json", "new.csv", "-o", "./new.csv", status=2)
    write("bad.csv", before + "1,2,3,4\n")
    assert "4 cells" in cli("score", "tool.json", "bad.csv", "-o", "new.csv", status=2)
    assert Path("new.csv").read_text() == before
    assert not list(Path().glob(".povspec*"))


def _first_lookup(document):
    effects = document["rule"]["sums"][0]["effects"]
    return next(e["pieces"][0] for e in effects if isinstance(e["pieces"][0].get("values"), dict))


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda d: d.update(format=3), "format 3"),
        (lambda d: d.pop("rule"), "not a povspec tool"),
        (lambda d: d["decision"].update(cut=float("nan")), "damaged: decision.cut"),
        (lambda d: d["decision"].update(cutt=1), "damaged"),
        (lambda d: d["questions"].pop(), "damaged"),
        (lambda d: _first_lookup(d)["values"].popitem(), "do not match its answers"),
        (lambda d: d["questions"][0].update(formula="__import__('os').getcwd()"), "no function"),
        (lambda d: d["model_error"]["correction"].pop(), "does not fit the rule"),
    ],
    ids=range(8),
)
def test_a_damaged_tool_is_refused(tool, damage, fault):
    tool.save("tool.json")
    damage(document := json.loads(Path("tool.json").read_text()))
    with pytest.raises(povspec.PovspecError, match=fault):
        povspec.load(write("tool.json", json.dumps(document)))


def test_a_tool_of_format_1_scores_by_hand_whatever_the_order_of_its_keys():
    document = json.loads((ROOT / "tests/tool/format-1/by-hand.json").read_text())
    households = pd.DataFrame(
        {"roof": [None, "Thatch", 2], "tv": [1, 0, "yes"], "hhsize": [6, 2, 3], "rooms": [2, 1, 3]}
    )
    for text in (json.dumps(document), json.dumps(document, sort_keys=True)):
        scored = povspec.load(write("tool.json", text)).score(households)
        assert scored["score"].tolist() == approx([5 + 9 - 3 + 1, -2 + 1, 12 + 9 - 1 + 3])
        assert scored["probability"][1] == approx(1 / (1 + np.exp(-1.25)))
        assert scored[["poor", "quintile"]].to_numpy().tolist() == [[0, 3], [1, 1], [0, 5]]


def _imports(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "povspec", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_and_score_import_only_what_they_need(tool):
    assert not _imports("--help") & {"numpy", "pandas", "scipy", "pyarrow"}
    tool.save("tool.json")
    DATA.to_parquet("new.parquet")
    loaded = _imports("score", "tool.json", "new.parquet", "-o", "out.parquet")
    assert "povspec.scoring.scoring" in loaded
    assert not loaded & {
        "formulaic",
        "statsmodels",
        "matplotlib",
        "scipy.optimize",
        "povspec.questions.questionnaire",
        "povspec.tables.slabs",
        "povspec.training",
        "povspec.study",
        "povspec_methods.regression.probit",
    }


def test_a_frames_index_is_kept_and_an_absent_id_is_mentioned(tool):
    indexed = DATA.set_index("hhid")[5::7]
    scored = povspec.score(tool, indexed)
    assert scored.index.equals(indexed.index)
    assert scored["hhid"].tolist() == indexed.index.tolist()
    assert "no column hhid" in str(
        povspec.score(tool, DATA.drop(columns="hhid"), "out.csv").notes[0]
    )


def test_a_derived_answer_does_not_depend_on_who_else_is_scored():
    survey = pd.DataFrame({"born": ["ZA", "BW", "NA"] * 20, "poor": [1, 0, 0, 1, 1, 0] * 10})
    tool = fit("poor ~ abroad, method=lpm", survey, derive={"abroad": 'born != "ZA"'}).tool
    assert tool.score(pd.DataFrame({"born": ["NA"]}))["score"][0] == approx(-0.25)


def test_parts_that_suggest_different_decimal_marks_are_refused():
    survey = pd.DataFrame({"land": [1.0, 2, 3, 4] * 3, "poor": [1, 1, 0, 0] * 3})
    tool = fit("poor ~ land, method=lpm", survey, indicators={"land": {"range": [0, None]}}).tool
    pd.DataFrame({"land": ["1.250", "7", "1.250,5", "8"]}).to_parquet("a.parquet", row_group_size=2)
    with pytest.raises(povspec.PovspecError, match=r"a\.parquet, column land: some rows suggest"):
        povspec.score(tool, "a.parquet")
    found = povspec.score(tool, {"path": "a.parquet", "decimal": ","})
    assert found["score"][0] == approx(0.4 * 1250 - 1.5)
