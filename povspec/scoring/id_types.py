"""The type that ids need in an output file, for the scores to merge back onto their input.

The ids are a table's first column. Its metadata tells the writers how the input stored them.
"""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from povspec.files.frame import as_doubles
from povspec.language.words import BLANKS
from povspec.tables.identifiers import composed, spelled

_STORED = b"povspec.id"
_UNTYPED, _SINGLE, _AS_TYPED = b"untyped", b"single", b"typed"
# Up to 15 digits, with no leading zero. pandas writes 7.0, and R writes 1e+05.
_WHOLE_NUMBER = r"^-?((0|[1-9][0-9]{0,14})(\.0+)?|[1-9](\.[0-9]+)?e\+[0-9]{2})$"


def id_field(name: str, kind: pa.DataType, is_untyped: bool, is_single: bool) -> pa.Field:
    """The column of ids, from a file with no types, such as CSV, or in single precision."""
    stored = _AS_TYPED
    if is_untyped and kind == pa.string():
        stored = _UNTYPED
    elif is_single and kind == pa.float64():
        stored = _SINGLE
    return pa.field(name, kind, metadata={_STORED: stored})


def _stored(table: pa.Table) -> bytes | None:
    return (table.field(0).metadata or {}).get(_STORED)


def has_ids(table: pa.Table) -> bool:
    """Whether the table's first column holds ids."""
    return _stored(table) is not None


def with_ids_as_stored(table: pa.Table) -> pa.Table:
    """A single-precision id 1.1 is really 1.10000002, and only that value will match it."""
    if _stored(table) != _SINGLE:
        return table
    return table.set_column(0, table.field(0), table[0].cast(pa.float32()).cast(pa.float64()))


def with_ids_as_imported(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Ids from a text file become numbers if all are plain whole numbers.

    Stata, SPSS and Excel import such a column as numbers, and do not match a number with text.
    """
    first = next(tables)
    if _stored(first) != _UNTYPED:
        return chain([first], tables)
    table = pa.concat_tables([first, *tables])
    texts = pc.utf8_trim_whitespace(table[0])
    texts = pc.if_else(pc.is_in(pc.ascii_lower(texts), pa.array(sorted(BLANKS))), None, texts)
    if pc.all(pc.match_substring_regex(texts, _WHOLE_NUMBER)).as_py():
        numbers = texts.cast(pa.float64())
        if pc.count_distinct(numbers) == pc.count_distinct(texts):  # 7 and 7.0 must stay two
            table = table.set_column(0, table.field(0).with_type(pa.float64()), numbers)
    return (pa.Table.from_batches([batch]) for batch in table.to_batches())


def match_keys(ids: pa.Array) -> pa.Array:
    """Ids as text that is the same in the input and in an output of any format.

    It undoes what the writers do: the apostrophe of a CSV, the number that stands for 7.0 or 1e+05,
    and the further digits of a single-precision id.
    """
    if pa.types.is_floating(ids.type):
        singles = ids.cast(pa.float32())
        ids = pc.if_else(pc.equal(singles.cast(pa.float64()), ids), as_doubles(singles), ids)
    if not pa.types.is_string(ids.type):
        return spelled(ids)
    texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(ids, r"^\s*'([=+\-@\t\r])", r"\1"))
    is_whole = pc.match_substring_regex(texts, _WHOLE_NUMBER)
    numbers = pc.if_else(is_whole, texts, None).cast(pa.float64())
    return composed(pc.if_else(is_whole, spelled(numbers), texts))
