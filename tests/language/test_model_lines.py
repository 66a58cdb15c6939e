import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import povspec
from povspec.language.model_line import PluginCall, parse_model_line, parse_steps
from povspec.language.terms import parse_terms
from povspec.language.tree import text
from support import country


def terms(source):
    found = parse_terms(source, ["a", "b", "c d"], lambda tree: tree)
    return [":".join(map(text, term)) for term in found]


def test_a_line_splits_at_commas_outside_brackets_and_quotes():
    line = parse_model_line(
        "poor ~ max(a, b) + `x, y`, Method=probit, select=blind(0.9, fill=mean)"
    )
    assert (line.target, line.terms) == ("poor", "max(a, b) + `x, y`")
    assert line.options == {"method": "probit", "select": "blind(0.9, fill=mean)"}
    assert parse_steps("stepwise(0.1) + roc(k=25)") == (
        PluginCall("stepwise", ("0.1",), {}),
        PluginCall("roc", (), {"k": "25"}),
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (".", ["a", "b", "`c d`"]),
        (". - b + a^2", ["a", "`c d`", "a^2"]),
        ("a * b", ["a", "b", "a:b"]),
        ("a * b - a:b", ["a", "b"]),
        ("(a + b + e)^2", ["a", "b", "e", "a:b", "a:e", "b:e"]),
        ("1 + log(a):C(b) + I(a / b)", ["a / b", "log(a):C(b)"]),
        ("éduc + a.b + 2wheel + class", ["éduc", "`a.b`", "`2wheel`", "class"]),
        ("1", []),
    ],
)
def test_terms_follow_r(source, expected):
    assert terms(source) == expected


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("a / b", r"I\(a / b\)"),
        ("a - 1", "intercept"),
        ("0.3 * a", "method=fixed"),
        ("center(print('RAN'))", "no function center"),
        ("I(a * 0 + __import__('math').factorial(5))", "no function"),
        ("{a}", "cannot read"),
        ("*".join(f"x{i}" for i in range(30)), "limit of 2,000 terms"),
        (f"({'+'.join(f'x{i}' for i in range(20))})^4", "limit of 2,000 terms"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(source, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        terms(source)


WORDS = [
    *"~+-*:^(),=.1",
    "poor",
    "tv",
    "roof",
    "2",
    "log(",
    "I(",
    "C(",
    "method=ols",
    ", method=fixed",
    ", select=",
    "maxr(",
    "same(",
    ", keep=",
    ", by=",
    ", cutoff=",
]
SOUP = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)


@settings(max_examples=80)
@given(
    st.text()
    | SOUP
    | SOUP.map("poor ~ {}, method=ols".format)
    | SOUP.map("poor ~ tv, method=ols{}".format)
)
@pytest.mark.slow
def test_any_line_gives_a_result_or_a_clear_error(line):
    spec = {
        "welfare": "consumption",
        "lines": {"poor": 1000},
        "indicators": ["tv"],
        "models": {"m": line},
    }
    try:
        assert "No faults" in repr(povspec.check(spec, data=country(60)))
    except povspec.PovspecError as error:
        assert "model m: " in str(error)
