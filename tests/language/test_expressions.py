from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from povspec import PovspecError
from povspec.files.formats.memory import source_of
from povspec.language.expressions import parse
from povspec.language.tree import text
from povspec.tables.evaluation import Scope
from povspec.tables.table import read_whole

NAN = np.nan
DATA = {
    "a": [1, 2, None], "b": [-7, 0, 2.5], "hh size": [2, 4, 5], "roof": [1, 2, 9],
    "wall": ["Mud", " brick", None], "d_x": [1, 0, 0], "d_y": [0, 0, 1],
}  # fmt: skip
LABELS = {"roof": {1: "Thatch", 2: "Iron", 9: "Refused"}}


SOURCE = source_of(pd.DataFrame(DATA), labels=LABELS)


@cache
def households():
    return read_whole(SOURCE, list(DATA))


def evaluate(source):
    return Scope(households(), strict=True).evaluate(SOURCE.names.expression(source))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1 + 2 * a^2", [3, 9, NAN]),
        ("-a^2", [-1, -4, NAN]),
        ("2^-a", [0.5, 0.25, NAN]),
        ("2^3^2 - 10 - 2", [500] * 3),
        ("b // 2", [-4, 0, 1]),
        ("b % 2", [1, 0, 0.5]),
        ("a / b", [-1 / 7, NAN, NAN]),
        ("round(b) + round(0.125, 2)", [-6.87, 0.13, 3.13]),
        ("a > 1", [0, 1, NAN]),
        ("a in [1, 3] or not b != 0", [1, 1, NAN]),
        ("a not in [1]", [0, 1, NAN]),
        ("max(a, b)", [1, 2, NAN]),
        ("coalesce(a, b)", [1, 2, 2.5]),
        ("missing(a) + missing(roof)", [0, 0, 2]),
        ("ifelse(b != 0, 1 / b, 9)", [-1 / 7, 9, 0.4]),
        ("ifelse(a == 1, 5, 6)", [5, 6, NAN]),
        ("`HH Size` / 2", [1, 2, 2.5]),
        ("hh size", [2, 4, 5]),
        ('roof == "iron"', [0, 1, NAN]),
        ("roof == 2", [0, 1, NAN]),
        ("roof == 9", [0, 0, 1]),
        ("roof * 2", [2, 4, NAN]),
        ("wall != 'Brick'", [1, 0, NAN]),
        ('ifelse(b > 0, "up", "down") == "up"', [0, 0, 1]),
        ("+".join(["d_x"] * 240), [240, 0, 0]),
    ],
)
def test_values(source, expected):
    assert evaluate(source).numbers() == pytest.approx(expected, nan_ok=True)


def test_one_of_has_an_answer_for_a_row_of_zeros():
    assert evaluate('one_of("d_")').texts().to_pylist() == ["x", "none of these", "y"]


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("__import__('os').system('true')", "no function __import__"),
        ("a.real", "no column a.real"),
        ("a[0]", "expected an operator"),
        ("(lambda: 1)()", "expected"),
        ("{a}", "cannot read"),
        ("a = 1", "write =="),
        ("a & b", "write and"),
        ("1 < a < 3", "do not chain"),
        ("1,25", "decimal point"),
        ("median()", "belongs in lines"),
        ("log(a, 2)", "takes 1 argument"),
        ('wall == "Brik"', 'Did you mean "brick"'),
        ("wall + 1", "is not a number"),
        ("wall == 1", "holds text"),
        ("(" * 100 + "a" + ")" * 100, "limit"),
        ("-" * 5000 + "a", "limit"),
        ("a" + "+a" * 5000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(source, fault):
    with pytest.raises(PovspecError, match=fault):
        evaluate(source)


WORDS = [
    *DATA,
    *"+-*/%^(),[]<",
    "//",
    "==",
    "in",
    "and",
    "not",
    "1",
    "0",
    "1e308",
    '"Mud"',
    "log(",
    "ifelse(",
    "round(",
    "one_of(",
    "min(",
    "`",
]
LEAVES = st.sampled_from(["a", "b", "roof", "wall", "0", "-2", "1e308", '"Mud"', "`hh size`"])
SHAPES = [
    *(f"({{}} {op} {{}})" for op in ("+", "-", "/", "^", "%", "==", "<", "and")),
    "{} - {}",
    "-{}^{}",
    "(not {} in [{}])",
    "round({}, {})",
    "coalesce({}, {})",
    "ifelse(a, {}, {})",
]
EXPRESSIONS = st.recursive(
    LEAVES, lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner), max_leaves=8
)


@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join) | EXPRESSIONS)
def test_any_text_gives_a_result_or_a_clear_error(source):
    try:
        assert len(evaluate(source)) == 3
    except PovspecError as error:
        assert str(error)


@given(EXPRESSIONS)
def test_a_tree_survives_being_saved_as_text(source):
    tree = None
    with suppress(PovspecError):
        tree = parse(source)
    assert tree is None or parse(text(tree)) == tree
