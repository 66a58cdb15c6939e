"""One spec shared among countries."""

from pathlib import Path

import pytest

import povspec
from povspec import PovspecError
from povspec.language.document import read_document
from support import country, write

BASE = """\
data:
  path: homes.csv
  recode: {tv: {2: 0}, fan: {2: 0}}
  join: [{path: people.csv, key: id}]
survey: {id: id, weight: weight}
welfare: consumption
lines: {poor: 1000, very: 600}
indicators:
  tv: {question: A television, cost: 2}
  fan:
models:
  ols: poor ~ ., method=ols
  pca: poor ~ ., method=pca
"""


def test_keys_override_the_bases_one_by_one():
    write("base.yaml", BASE)
    write(
        "peru.yaml",
        """\
extends: base.yaml
data: {path: peru.dta, recode: {tv: {9: null}}}
survey: {weight: factor}
lines: {poor: 350}
indicators: {tv: "¿Televisor?", radio: }
models: {pca: null, card: "poor ~ ., method=pmt"}
""",
    )
    spec = read_document(Path("peru.yaml")).spec
    assert spec.data.all_paths() == ["peru.dta", "people.csv"]
    assert spec.data.recode == {"tv": {"9": None}, "fan": {"2": "0"}}
    assert (spec.survey.id, spec.survey.weight) == ("id", "factor")
    assert {name: line.value for name, line in spec.lines.items()} == {"poor": "350", "very": "600"}
    assert list(spec.indicators) == ["tv", "fan", "radio"]
    assert (spec.indicators["tv"].question, spec.indicators["tv"].cost) == ({"": "¿Televisor?"}, 2)
    assert list(spec.models) == ["ols", "card"]


def test_a_path_starts_from_the_file_that_gives_it():
    write("shared/base.yaml", BASE)
    peru = write("peru/spec.yaml", "extends: ../shared/base.yaml\ndata: {path: peru.dta}")
    assert read_document(peru).spec.data.all_paths() == ["peru.dta", "../shared/people.csv"]
    assert read_document(peru, Path("raw")).spec.data.all_paths() == ["peru.dta", "people.csv"]


def test_a_fault_names_the_file_that_has_it():
    country(100).to_csv("peru.csv")
    write("base.yaml", "indicators: [tv, fan]\nmodels:\n  m: ~ tv + fna, method=pca")
    write("peru.yaml", "extends: base.yaml\ndata: peru.csv\nsurvey: {id: hhidd}")
    with pytest.raises(PovspecError) as raised:
        povspec.check("peru.yaml")
    assert [fault.split(": ")[0] for fault in raised.value.faults] == ["peru.yaml:3", "base.yaml:3"]


@pytest.mark.parametrize(("base", "fault"), [("a.yaml", "in a circle"), ("b.yaml", "cannot read")])
def test_a_base_that_cannot_be_had(base, fault):
    with pytest.raises(PovspecError, match=rf"a.yaml:1: .*{fault}"):
        povspec.check(write("a.yaml", f"extends: {base}"))
