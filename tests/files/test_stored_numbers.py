"""A number comes out of its file with the value and the type that it went in with."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from povspec import PovspecError
from povspec.tables.identifiers import refuse_rounded
from reading import cells, columns, workbook


@pytest.mark.parametrize("ids", [[2_000_000_001, 7], [2_000_000_001, None]])
def test_a_stata_long_is_an_integer(ids):
    pd.DataFrame({"id": pd.array(ids, "Int32")}).to_stata("a.dta", write_index=False)
    column = columns("a.dta")["id"]
    assert pa.types.is_integer(column.cells.type)
    assert column.cells.to_pylist() == ids


@pytest.mark.parametrize("path", ["a.dta", "a.parquet"])
def test_single_precision(path):
    table = pd.DataFrame({"x": np.array([103040008, 2.15, np.nan], np.float32)})
    table.to_stata("a.dta", write_index=False)
    table.to_parquet("a.parquet")
    assert cells(path)["x"] == [103040008, 2.15, None]


def test_a_padded_id_keeps_its_spaces():
    ids = ["    1  1", "   11  1"]
    pd.DataFrame({"id": ids}).to_stata("a.dta", write_index=False)
    workbook("a.xlsx", [["id", "n"], *([text, 1] for text in ids)])
    assert cells("a.dta")["id"] == cells("a.xlsx")["id"] == ids


def test_fixed_point_numbers_are_numbers_under_any_decimal_mark():
    table = {
        "amount": [Decimal("1.180"), Decimal("540.000")],
        "id": [Decimal("12345678901234567.00"), None],
        "long": [Decimal(10**22 + 1), Decimal(1)],
    }
    pq.write_table(pa.table(table), "a.parquet")
    assert cells("a.parquet", decimal=",") == {
        "amount": [1.18, 540],
        "id": [12345678901234567, None],
        "long": [str(10**22 + 1), "1"],
    }


def test_a_workbook_holds_fifteen_digits_of_a_number_and_all_of_a_text():
    rows = [["number", "mixed", "text"], [1.2e16, 1.2e16, "12345678901234567"], [7, "A7", "7"]]
    read = columns(workbook("a.xlsx", rows))
    assert [column.exact_below for column in read.values()] == [1e15, 1e15, 2**53]
    assert read["number"].texts().to_pylist() == ["12000000000000000", "7"]
    assert read["mixed"].texts().to_pylist() == ["12000000000000000", "A7"]


def test_a_rounded_id_among_texts_is_refused_but_a_long_text_is_not():
    rows = [["rounded", "typed"], ["A7", "12345678901234567"], [12345678901234567, 7]]
    read = columns(workbook("a.xlsx", rows))
    refuse_rounded(read["typed"])
    with pytest.raises(PovspecError, match=r"row 3, column rounded: \d+ may have lost"):
        refuse_rounded(read["rounded"])
