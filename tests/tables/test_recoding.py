"""`rename` and `recode`, texts that match no cell, and waves that follow the first survey."""

import pandas as pd
import pyreadstat
import pytest
from pytest import approx

import povspec
from povspec import PovspecError
from povspec.api.inputs import document_of
from povspec.plugin.registry import Registry
from povspec.tables.comparison import worded
from povspec.tables.database import private_database
from povspec.tables.dataset import open_data
from povspec.tables.table import read_whole
from support import country, fit, notes, write

HOMES = "id,taille,region,tv\n1,4,Bafatá,O\n2,2,Gabú,N\n3,9,bafata,\n"


def read(**data):
    document, _ = document_of({"data": data})
    with private_database() as database:
        source = open_data(document, Registry().reader, database)
        columns = read_whole(source, source.names.all).columns
    return {name: worded(column).to_pylist() for name, column in columns.items()}


def test_rename_and_recode_change_a_column_in_place():
    write("homes.csv", HOMES)
    recode = {"region": {"Bafatá": "bafata"}, "tv": {"O": "yes", "": "N"}, "members": {9: None}}
    assert read(path="homes.csv", rename={"taille": "members"}, recode=recode) == {
        "id": ["1", "2", "3"],
        "members": ["4", "2", None],
        "region": ["bafata", "Gabú", "bafata"],
        "tv": ["yes", "N", "N"],
    }


def test_names_and_answers_swap_at_once():
    write("homes.csv", "a,b\n1,x\n2,y\n")
    swapped = read(path="homes.csv", rename={"a": "b", "b": "a"}, recode={"b": {1: 2, 2: 1}})
    assert swapped == {"b": ["2", "1"], "a": ["x", "y"]}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({1: 0, 2: 1}, ["Male", "Female", "Other"]),  # a label moves with its answer
        ({"Male": "Female", "Female": "Male"}, ["Female", "Male", "Other"]),
        ({3: 2}, ["Male", "Female", "Female"]),
        ({"male": "Homme", 3: None}, ["Homme", "Female", None]),
        ({1: "Either", 2: "Either"}, ["Either", "Either", "Other"]),
    ],
)
def test_a_labelled_column(changes, expected):
    labels = {"sex": {1: "Male", 2: "Female", 3: "Other"}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [1, 2, 3]}), "s.sav", variable_value_labels=labels)
    assert read(path="s.sav", recode={"sex": changes})["sex"] == expected


def test_a_joins_key_is_renamed_and_recoded_before_it_is_matched():
    write("homes.csv", HOMES)
    write("prices.csv", "zone,price\nB,3\nG,5\n")
    prices = {"path": "prices.csv", "key": "region", "rename": {"zone": "region"}}
    prices["recode"] = {"region": {"B": "bafata", "G": "Gabú"}}
    recode = {"region": {"Bafatá": "bafata"}, "price": {5: 6}}
    assert read(path="homes.csv", join=[prices], recode=recode)["price"] == ["3", "6", "3"]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"rename": {"tailel": "members"}}, "Did you mean taille"),
        ({"rename": {"taille": "tv"}}, "two such columns"),
        ({"recode": {"regoin": {"a": "b"}}}, "Did you mean region"),
        ({"recode": {"region": {"Gabúu": "x"}}}, 'Did you mean "Gabú"'),
        ({"where": 'region != "Gabu"'}, 'Did you mean "Gabú".*encoding'),
        ({"where": 'region != "bafat"'}, 'Did you mean .*"bafata"'),
    ],
)
def test_slips_are_faults(keys, fault):
    write("homes.csv", HOMES)
    with pytest.raises(PovspecError, match=fault):
        read(path="homes.csv", **keys)


def test_a_text_that_is_like_no_cell_is_a_warning():
    results = fit("~ tv + fan, method=pca", country(300), derive={"x": 'roof == "Marble"'}, by="x")
    assert 'No household has the answer "Marble" in roof' in notes(results)


@pytest.mark.parametrize(
    ("working", "other", "encoding"),
    [("Pracujący", "Uczeń", "cp1250"), ("Работает", "Учится", "cp1251")],
)
def test_a_misread_encoding_is_a_fault_in_scoring_too(working, other, encoding):
    homes = country(120)[["hhid", "tv"]]
    homes.to_csv("homes.csv", index=False)
    rows = [f"{id},{working if id % 3 else other}" for id in homes["hhid"]]
    write("people.csv", "hhid,job\n" + "\n".join(rows), encoding)

    def spec(read_as):
        join = {"path": "people.csv", "key": "hhid", "encoding": read_as}
        join["columns"] = {"workers": f'count(job == "{working}")'}
        data = {"path": "homes.csv", "join": [join]}
        return {"data": data, "models": {"m": "~ tv + workers, method=pca"}}

    tool = povspec.run(spec(encoding)).tool
    for use in (povspec.run, lambda wrong: povspec.score(tool, spec=wrong)):
        with pytest.raises(PovspecError, match=f'no answer "{working}".*encoding'):
            use(spec("latin-1"))


def test_a_batch_of_men_is_scored():
    data = country(300)
    spec = {
        "derive": {"woman": 'head_sex == "Female"'},
        "models": {"m": "~ woman + tv, method=pca"},
    }
    tool = povspec.run(spec, data=data).tool
    men = data[data["head_sex"] == "Male"].head(5)
    assert povspec.score(tool, men, spec=spec)["score"].notna().all()


def test_where_gives_the_same_on_a_file_and_on_its_halves():
    cells = ["NA"] * 300 + ["ZA"] * 100 + ["NA"] * 100
    write("whole.csv", "c,x\n" + "".join(f"{c},1\n" for c in cells))
    for name, half in (("a", cells[:300]), ("b", cells[300:])):
        write(f"parts/{name}.csv", "c,x\n" + "".join(f"{c},1\n" for c in half))
    for path in ("whole.csv", "parts"):
        assert len(read(path=path, where='c == "NA"')["x"]) == 400


@pytest.fixture
def two_years():
    data = country(400).assign(zone=["bafata", "gabu", "sao domingos", "oio"] * 100)
    data.to_csv("first.csv", index=False)
    spec = {
        "data": "first.csv",
        "welfare": "consumption",
        "lines": {"poor": 1000},
        "models": {"m": "poor ~ zone + tv, method=ols"},
        "validate": {"folds": 0, "bootstrap": 0},
        "waves": {"later": {"data": "later.csv"}},
    }
    return data, spec


def later_reach(spec):
    results = povspec.run(spec)
    assert not results.failures
    model = results.study.models["m"]
    frozen = model.waves["later"].frozen
    assert frozen.rows.all()
    return frozen.accuracy["reach"].estimate, model.in_sample.accuracy["reach"].estimate


def test_answers_match_across_accents_case_and_spacing(two_years):
    data, spec = two_years
    spelled = {"bafata": "Bafatá", "gabu": "GABÚ", "sao domingos": "SãoDomingos"}
    data.replace({"zone": spelled}).to_csv("later.csv", index=False)
    later, first = later_reach(spec)
    assert later == approx(first)


def test_an_answer_with_two_candidates_matches_neither():
    data = country(300).assign(zone=["Pará", "Parâ", "Acre"] * 100)
    tool = fit("log(consumption) ~ zone, method=ols", data).tool
    scores = tool.score(pd.DataFrame({"zone": ["PARÁ", "Para", "Acré"]}))
    assert scores["score"].notna().tolist() == [True, False, True]


def test_check_refuses_the_wave_that_run_does_and_its_cure_works(two_years):
    data, spec = two_years
    data.replace({"zone": {"bafata": "Leste"}}).to_csv("later.csv", index=False)
    assert "100 of 400 households" in povspec.run(spec).failures["m, on wave later"]
    with pytest.raises(PovspecError, match=r"wave later: model m: 100 of 400 households.*recode"):
        povspec.check(spec)
    selecting = {**spec, "models": {"m": "poor ~ zone + tv, method=ols, select=maxr(1)"}}
    assert "refused if zone is selected" in " ".join(repr(povspec.check(selecting)).split())
    spec["waves"]["later"]["data"] = {"path": "later.csv", "recode": {"zone": {"Leste": "bafata"}}}
    assert "No faults" in repr(povspec.check(spec))
    later, first = later_reach(spec)
    assert later == approx(first)


def test_a_wave_reuses_the_data_with_other_paths(two_years):
    data, spec = two_years
    data.drop(columns="tv").to_csv("first.csv", index=False)
    data[["hhid", "tv"]].rename(columns={"tv": "télé"}).to_csv("assets.csv", index=False)
    later = data.assign(hhid=data["hhid"][::-1].to_numpy()).replace({"zone": {"oio": "Norte"}})
    later.drop(columns="tv").to_csv("later.csv", index=False)
    later[["hhid", "tv"]].to_csv("later-assets.csv", index=False)
    join = {"path": "assets.csv", "key": "hhid", "rename": {"télé": "tv"}}
    spec["data"] = {"path": "first.csv", "join": [join]}
    wave = {"paths": {"first.csv": "later.csv"}, "data": {"recode": {"zone": {"Norte": "oio"}}}}
    spec["waves"]["later"] = wave
    with pytest.raises(PovspecError, match=r"which file stands for assets\.csv"):
        povspec.check(spec)
    wave["paths"]["assets.csv"] = "later-assets.csv"
    later, first = later_reach(spec)
    assert later == approx(first)


def test_the_cure_for_a_column_under_another_name_works(cli):
    data = country(300)
    tool = fit("log(consumption) ~ hhsize + tv, method=ols", data).tool
    tool.save("tool.json")
    data[["hhsize", "tv"]].rename(columns={"hhsize": "hh_size"}).to_csv("new.csv", index=False)
    score = ["score", "tool.json", "new.csv", "-o", "scores.csv"]
    assert '--rename "hh_size=hhsize"' in cli(*score, status=2)
    cli(*score, "--rename", "hh_size=hhsize")
    assert pd.read_csv("scores.csv")["score"].tolist() == approx(tool.score(data)["score"].tolist())


def test_a_wave_whose_tested_code_has_moved_is_a_fault_whose_cure_works():
    data = country(400)[["consumption", "urban", "tv", "hhsize"]]
    for name, labels in (("first", {0: "Rural", 1: "Urban"}), ("later", {1: "Rural", 0: "Urban"})):
        coded = data.assign(urban=data["urban"] if name == "first" else 1 - data["urban"])
        pyreadstat.write_sav(coded, f"{name}.sav", variable_value_labels={"urban": labels})
    spec = {
        "data": "first.sav",
        "welfare": "consumption",
        "lines": {"poor": "ifelse(urban == 1, 1500, 900)"},
        "models": {"m": "poor ~ hhsize + tv, method=ols"},
        "validate": {"folds": 0, "bootstrap": 0},
        "waves": {"later": {"data": "later.sav"}},
    }
    with pytest.raises(PovspecError, match='"Urban" in the first survey, and "Rural" here'):
        povspec.check(spec)
    later, first = later_reach(spec | {"lines": {"poor": 'ifelse(urban == "Urban", 1500, 900)'}})
    assert later == approx(first)


def test_parts_of_codes_and_of_labels_give_one_set_of_answers():
    write("parts/a.csv", "area\nRural\nurban\n")
    labels = {"area": {1: "Rural", 2: "Urban"}}
    pyreadstat.write_sav(
        pd.DataFrame({"area": [2, 1]}), "parts/b.sav", variable_value_labels=labels
    )
    assert read(path="parts", where="area == 1")["area"] == ["Rural", "Rural"]


def test_a_roster_whose_key_is_on_first_rows_only_is_a_fault_whose_cure_works():
    write("homes.csv", HOMES)
    write("people.csv", "id,age\n1,40\n,38\n,3\n2,50\n,45\n3,20\n")
    join = {"path": "people.csv", "key": "id", "columns": {"members": "count()"}}
    with pytest.raises(PovspecError, match=r"rows 3, 4, 6: the key id is missing.*fill it down"):
        read(path="homes.csv", join=[join])
    assert (
        read(path="homes.csv", join=[join | {"where": "not missing(id)"}])["members"] == ["1"] * 3
    )


def test_a_missing_code_does_not_blank_a_key_that_equals_it():
    write("homes.csv", "id,tv\n98,1\n99,99\n")
    write("people.csv", "id,age\n98,40\n99,38\n99,99\n")
    join = {"path": "people.csv", "key": "id", "missing": 99, "columns": {"members": "count()"}}
    assert read(path="homes.csv", missing=99, join=[join])["members"] == ["1", "2"]


def test_a_point_in_a_stata_string_may_group_thousands():
    pyreadstat.write_dta(pd.DataFrame({"spent": ["540", "33.295"]}), "s.dta")
    with pytest.raises(PovspecError, match="decimal"):
        read(path="s.dta", where="spent > 0")
