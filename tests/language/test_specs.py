import json

import jsonschema
import pytest
import yaml

from povspec import PovspecError
from povspec.language.document import read_document
from support import ROOT, country, write

SPEC = """\
title: Enquête à Thiès, région côtière
data: hh.csv
welfare: consumption
lines: {poor: 1e3}
indicators:
  tv, fan: {yes: 1, sign: -}
  roof:
models:
  simple: poor ~ hhsize + minority + tv, method=probit, cutoff=bpac
"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SPEC, "utf-8-sig"),
        (SPEC, "utf-16"),
        (SPEC, "cp1252"),
        (SPEC.replace("\n", "\r\n"), "utf-8"),
        (SPEC.replace("\n  ", "\n\t").replace(": ", ":\xa0"), "utf-8"),
        ("---\n" + SPEC.replace("welfare:", "Welfare:"), "utf-8"),
    ],
)
def test_a_spec_as_saved_reads_as_a_clean_one(text, encoding):
    spec = read_document(write("saved.yaml", text, encoding)).spec
    assert spec == read_document(write("clean.yaml", SPEC)).spec
    assert spec.title == "Enquête à Thiès, région côtière"
    assert spec.indicators["tv, fan"].sign == "-"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "a spec is a mapping"),
        ("models: {a: b}", "data: this key is required"),
        ("data: x\nmodels:\n  a: y ~ a: b", r"s\.yaml:3: not valid YAML.*quotes"),
        ("a: &a [1]\ndata: *a", "aliases"),
        ("data: " + "[" * 1000, "limit of 20 levels"),
        ("#" * 1_000_001, "limit of 1,000,000 bytes"),
        ("data: !!python/object/apply:os.getcwd []", "should be one value"),
        ("data: x\nsurvey: {count: persons}", r"s\.yaml:2: survey: count: should be 'households'"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(text, fault):
    with pytest.raises(PovspecError, match=fault):
        read_document(write("s.yaml", text))


def test_every_fault_is_reported_at_once_with_its_line(cli, tmp_path):
    country(200).astype({"land": object}).replace({"land": {0.0: "none"}}).to_csv("hh.csv")
    write(
        "s.yaml",
        """\
data: hh.csv
survey: {wieght: weight}
derive:
  tv: fan
  broken: log(nothing)
welfare: consumption
lines: {poor: 1000}
indicators: [roof, land]
models:
  a: poor ~ hhsise + broken, method=probti
  b: por ~ ., method=quantile, tau=3, cutof=line
  c: poor ~ tv, method=cluster, cutoff=bpac
  d: poor ~ tv, method=ols, select=same(e)
  e: poor ~ tv, method=ols, select=same(d)
  ../f: ~ roof, method=pca
  g: ~ roof, method=pca, corr=tetrachoric
""",
    )
    said = cli("run", "s.yaml", status=2)
    for fault in (
        "s.yaml:2: survey: wieght: unknown key. Did you mean weight?",
        "s.yaml:4: derive: tv: tv is already a column",
        "s.yaml:5: derive: broken: no column nothing",
        "s.yaml:8: indicator land: hh.csv, rows",
        "s.yaml:10: model a: no column hhsise. Did you mean hhsize?",
        "s.yaml:10: model a: no method probti. Did you mean probit?",
        "s.yaml:11: model b: no line or column por. Did you mean poor?",
        "s.yaml:11: model b: tau should be less than 1",
        "Did you mean cutoff?",
        "s.yaml:12: model c: cutoff=bpac needs a ranking",
        "in a circle",
        "s.yaml:15: model ../f: a model's name is a file name",
        "s.yaml:16: model g: corr=tetrachoric: roof: unordered answers",
    ):
        assert fault in said
    assert "no column broken" not in said
    assert "Fitting" not in said
    assert not (tmp_path / "povspec-report").exists()


def test_the_schema_takes_every_example_and_refuses_a_misspelt_key():
    schema = json.loads((ROOT / "docs/spec.schema.json").read_text())
    for path in (ROOT / "specs").glob("*.yaml"):
        jsonschema.validate(json.loads(json.dumps(yaml.safe_load(path.read_text()))), schema)
    with pytest.raises(jsonschema.ValidationError, match="wieght"):
        jsonschema.validate({"data": "x", "models": {}, "survey": {"wieght": "w"}}, schema)
