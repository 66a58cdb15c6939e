import json
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import povspec
from povspec import output
from povspec.survey.examples.simulated import LABELS, QUESTIONS, simulate
from support import DESIGN, country, write

WORDS = "poor ~ hhsize + minority + tv, method=probit, cutoff=bpac"
SPEC = f"""\
data: hh.csv
survey: {{id: hhid, weight: weight, size: hhsize, strata: region, cluster: cluster}}
welfare: consumption
lines: {{poor: 1000}}
models:
  probit: {WORDS}
"""
INDEX = "  index: ~ tv + fan + fridge + sofa + bicycle, method=pca\n"


@pytest.fixture(autouse=True)
def _files():
    country(600).to_csv("hh.csv", index=False)
    write("s.yaml", SPEC)


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in Path(folder).rglob("*")
        if p.is_file()
    }


def test_the_same_words_work_in_a_spec_on_the_command_line_and_in_python(cli):
    assert "Held out, probit reaches" in cli("run", "s.yaml", "--out", "a", "--format", "json")
    flags = [word for key, value in DESIGN.items() for word in (f"--{key}", value)]
    cli("fit", "hh.csv", WORDS, *flags, "--out", "b", "--format", "json")
    first, second = (json.loads(Path(folder, "results.json").read_text()) for folder in "ab")
    in_python = povspec.fit(WORDS, country(600), **DESIGN)
    assert first["models"] == second["models"] == in_python["models"]
    assert "<table>" in in_python._repr_html_()
    assert set(contents("a")) == {"results.json", "tools/probit.json", output.MANIFEST}


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes(cli):
    for folder in "ab":
        cli("run", "s.yaml", "--out", folder, "--format", "html,latex,xlsx")
    assert contents("a") == contents("b")


def test_no_output_holds_a_households_record(cli):
    data = country(600).assign(
        hhid=lambda d: "HH-" + d["hhid"].astype(str) + "-X", land=lambda d: d["land"] + 0.000123
    )
    data.loc[0, ["consumption", "land", "head_sex"]] = [987654.3, 4321.987, "Other"]
    data.to_csv("hh.csv", index=False)
    more = "".join(
        f"  {m[:3]}: poor ~ land + tv + fan, method={m}\n"
        for m in ("khm, k=2", "pmt", "cluster, select=blind(0.9)")
    )
    cli(
        "run",
        write("s.yaml", SPEC + more + "report: {by: head_sex}"),
        "--out",
        "a",
        "--format",
        "latex",
    )
    text = " ".join(
        own.decode() for name, own in contents("a").items() if not name.endswith(".pdf")
    )
    assert not [
        secret for secret in ("HH-1", "987654", "987,654", "4321.98", "4,321.9") if secret in text
    ]


def test_a_run_removes_its_stale_tools_and_nothing_else(cli):
    cli("run", write("two.yaml", SPEC + INDEX), "--out", "a", "--format", "json")
    write("a/tools/mine.json", "{}")
    cli("run", "s.yaml", "--out", "a", "--format", "json")
    assert sorted(path.name for path in Path("a/tools").iterdir()) == ["mine.json", "probit.json"]
    write("b/results.json", "mine")
    assert "which povspec did not write" in cli("run", "s.yaml", "--out", "b", status=2)
    assert contents("b") == {"results.json": b"mine"}


def test_an_interrupted_run_leaves_the_previous_one_intact(cli, monkeypatch):
    cli("run", "s.yaml", "--out", "a", "--format", "json")
    before, write_bytes = contents("a"), Path.write_bytes

    def interrupted(path, content):
        if path.name == "2":
            raise KeyboardInterrupt
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    cli("run", write("two.yaml", SPEC + INDEX), "--out", "a", "--format", "json", status=130)
    assert contents("a") == before


def test_check_shows_types_rates_and_the_ledger_and_fits_nothing(cli):
    said = cli("check", write("s.yaml", SPEC + "indicators: [roof, bank]\n"))
    assert "roof category Concrete, Iron, Thatch, Tile 0.0" in said
    assert f"bank binary yes: 1; no: 0 {100 * country(600)['bank'].isna().mean():.1f}" in said
    assert "Households read 600" in said
    assert "Standard error" in said
    assert "Fitting" not in said


def test_init_drafts_a_spec_that_runs(cli):
    data = simulate(600).assign(
        food_exp=lambda d: d["consumption"] * 0.6, strata=lambda d: d["region"]
    )
    labels = QUESTIONS | {"consumption": "Consumption per capita", "tv": 'A "TV": yes, or no? #1'}
    pyreadstat.write_dta(data, "hh.dta", column_labels=labels, variable_value_labels=LABELS)
    cli("init", "hh.dta", "-o", "specs/draft.yaml")
    draft = Path("specs/draft.yaml").read_text()
    for line in (
        "id: hhid",
        "weight: weight",
        "size: hhsize",
        "strata: strata",
        "cluster: cluster",
        "welfare: consumption ",
        "roof: {type: category",
        "# food_exp: seems to be a component",
    ):
        assert line in draft
    results = povspec.run("specs/draft.yaml")
    assert not results.failures
    assert results.tools["pca"].by_name["tv"].wording == labels["tv"]
    assert "exists already" in cli("init", "hh.dta", "-o", "specs/draft.yaml", status=2)


def test_examples_can_be_listed_and_copied(cli):
    assert "simulated A simulated country" in cli("examples")
    cli("examples", "vietnam", "-o", "v.yaml")
    assert "poor 1,790 27.5" in cli("check", "v.yaml") or "poor 1,790 27.6" in cli(
        "check", "v.yaml"
    )


def test_the_simulated_country_is_called_simulated_and_explains_about_half():
    names = [
        name for name in simulate(1) if name not in ("hhid", "cluster", "weight", "consumption")
    ]
    results = povspec.fit(
        "poor ~ ., method=ols", "example:simulated", **DESIGN, indicators=names, folds=0
    )
    assert results["models"]["ols"]["details"]["r_squared"] == pytest.approx(0.55, abs=0.03)
    assert "simulated" in results.title
    assert results.tool.provenance["data"] == "simulated"


def test_one_failing_country_does_not_lose_the_others(cli):
    country(600, seed=2).to_csv("other.csv", index=False)
    specs = {
        "a": SPEC,
        "b": SPEC.replace("hh.csv", "other.csv"),
        "c": SPEC.replace("hh.csv", "none.csv"),
    }
    said = cli(
        "run",
        *(write(f"{n}.yaml", text + INDEX) for n, text in specs.items()),
        "--out",
        "o",
        "--format",
        "html",
        status=2,
    )
    assert "c failed" in said
    found = json.loads(Path("o/results.json").read_text())
    own = json.loads(Path("o/b/results.json").read_text())["models"]["probit"]["held_out"]
    assert found["by_method"]["bpac"]["held_out"]["probit"]["b"] == own["bpac"]["estimate"]
    assert found["common_assets"]["items"] == ["tv", "fan", "fridge", "sofa"]
    short = povspec.fit("~ tv + fan + fridge + sofa, method=pca", "hh.csv", **DESIGN).score(
        country(600)
    )
    same = short["quintile"] == povspec.load("o/a/tools/index.json").score(country(600))["quintile"]
    weight = pd.read_csv("hh.csv")["weight"]
    assert found["common_assets"]["agreement"]["a"]["same_quintile"] == pytest.approx(
        100 * weight[same].sum() / weight.sum()
    )
    assert "Method by country" in Path("o/report.html").read_text()


def test_a_report_that_the_user_has_edited_is_not_overwritten(cli):
    cli("run", "s.yaml", "--out", "a", "--format", "json")
    write("a/results.json", "my notes")
    assert "edited since" in cli("run", "s.yaml", "--out", "a", "--format", "json", status=2)
    assert Path("a/results.json").read_text() == "my notes"


def test_init_turns_a_family_of_dummies_into_one_question(cli):
    pd.get_dummies(country(200)[["roof", "tv", "fan"]], dtype=int).to_csv(
        "dummies.csv", index=False
    )
    cli("init", "dummies.csv", "-o", "draft.yaml")
    assert "roof_answer category Concrete, Iron, Thatch, Tile" in cli("check", "draft.yaml")
