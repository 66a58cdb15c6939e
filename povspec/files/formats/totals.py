"""Finds rows of totals and means by their arithmetic, whatever they are called.

A row that is set apart, as by a word or a blank among ids, is a total if its numbers add up.
A row that adds up but looks like any other could be a household, so it is only doubted.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats, Ints
from povspec.files.formats.sums import Sums
from povspec.files.numerals import Marks, likeliest_mark, matching, to_numbers
from povspec.language.words import BLANKS, is_numeral

_LABEL_COLUMNS = 3
_NUMBER_COLUMNS = 16
_TRIED = 50  # rows set apart in the middle of a file, to see whether they are subtotals


def find_totals(table: pa.Table, first: bool, last: bool) -> tuple[Ints, Ints]:
    """The positions of the rows of totals, and of the rows that may be totals or households.

    `first` and `last` say whether these rows start and end their file.
    """
    nothing = np.arange(0)
    if table.num_rows < 3:
        return nothing, nothing
    worded, blank, has_id = _looks(table)
    is_apart = np.any([*worded, *blank], axis=0)
    if is_apart.all() or not (is_apart.any() or first or last):
        return nothing, nothing
    if not first and not last and is_apart.sum() > _TRIED:  # spares a census most of the work
        start = table.slice(0, np.flatnonzero(is_apart)[_TRIED])
        if not len(find_totals(start, first=True, last=False)[0]):
            return nothing, nothing
    likeliest = np.flatnonzero(is_apart)[-1] if is_apart.any() else table.num_rows - 1
    sums = Sums(_numbers(table, int(likeliest)), ~is_apart, first, last)
    # Some rows that are set apart may be households, which the grand total then includes.
    grand = sums.totals_of_all_others(np.flatnonzero(is_apart))
    if len(grand):
        return grand, nothing
    totals = [_totals_among(np.flatnonzero(rows), sums, is_worded=True) for rows in worded]
    totals += [_totals_among(np.flatnonzero(rows), sums, is_worded=False) for rows in blank]
    doubted = _doubted(sums)
    return np.concatenate(totals), doubted[~has_id[doubted]]


def _totals_among(rows: Ints, sums: Sums, is_worded: bool) -> Ints:
    """The totals among rows that are set apart in one column, by a word or else by a blank."""
    if not len(rows):
        return rows
    is_outsize = sums.is_outsize(rows)
    is_certain, adds_up, agrees = np.zeros((3, len(rows)), bool)
    for start, stop in sums.groups_beside(rows):
        match = sums.match(rows, start, stop)
        hits = match.sums + match.means
        is_long = match.addends >= (4 if is_worded else 10)
        is_certain |= is_outsize & is_long & (2 * hits >= match.misses)
        adds_up |= (match.misses == 0) & (hits >= np.where(is_worded | is_outsize, 1, 2))
        adds_up |= (hits > match.misses) & (hits >= np.where(is_outsize, 2, 4))
        agrees |= (match.misses == 0) & (match.numbers > 0)
        agrees |= sums.is_open(start, stop) & ((rows == rows[0]) | (rows == rows[-1])) & is_worded
    adds_up |= is_certain
    # Such as a median under a total, or the subtotal of a single household.
    agrees |= adds_up | is_outsize | (is_worded & sums.adjoin(rows, rows[adds_up]))
    # Among many households that lack an answer, a few will add up by chance.
    if not adds_up.any() or (3 * adds_up.sum() < len(rows) and not agrees.all()):
        return rows[is_certain & sums.is_outsize(rows, times=2)]
    return rows[agrees]


def _doubted(sums: Sums) -> Ints:
    """Rows that look like households, but hold the sums or means of others."""
    rows, start, stop = sums.groups_from_the_ends()
    match = sums.match(rows, start, stop)
    households = sums.is_household.sum()
    is_all = stop - start >= max(3, households - 3)
    is_exact = match.misses == 0
    is_doubted = (
        ((match.addends >= 10) & (match.sums > match.misses))
        | ((match.addends >= 3) & (match.sums >= np.maximum(2, 4 * match.misses)))
        | (is_exact & (match.sums >= 2) & (match.numbers >= 3))
        | (is_exact & is_all & (match.addends >= 3))
        | (is_exact & is_all & (households > 4) & (match.means >= 1) & (match.numbers >= 2))
    )
    return np.unique(rows[is_doubted])


def _looks(table: pa.Table) -> tuple[list[Flags], list[Flags], Flags]:
    """How the rows start, up to their first number.

    Returns:
        For each of the first columns, the rows set apart by a word; likewise those set apart by
        a blank; and the rows that have an id of the usual pattern, such as HH-012.
    """
    worded, blank = np.zeros((2, _LABEL_COLUMNS, table.num_rows), bool)
    has_id = np.zeros(table.num_rows, bool)
    unsettled = np.ones(table.num_rows, bool)
    for i, cells in enumerate(table.columns[:_LABEL_COLUMNS]):
        if not unsettled.any() or pc.all(pc.ascii_is_decimal(cells)).as_py():
            break
        if matching(cells, r"^\S*\d\S*$").all():  # as ids are; spares finding their shapes
            has_id |= unsettled & matching(cells, r"\pL")
            break
        index, shapes = _shapes(cells.combine_chunks())
        usual = shapes[np.bincount(index).argmax()]
        is_figures = "9" in usual or "id" in usual
        if is_figures:
            wordier = [shape.count("word") > usual.count("word") for shape in shapes]
            worded[i] = unsettled & np.array(wordier)[index]
        if usual and "" in shapes:
            blank[i] = unsettled & (index == shapes.index(""))
        if is_figures and usual != "9":
            has_id |= unsettled & (index == shapes.index(usual))
        unsettled &= ~(worded[i] | blank[i] | is_figures)
    return list(worded), list(blank), has_id


def _shapes(cells: pa.Array) -> tuple[Ints, list[str]]:
    """Each cell's position among the shapes: "", "9", "id" for HH-012, "word 9" for Zone 1."""
    distinct = pc.dictionary_encode(pc.utf8_trim_whitespace(cells))
    texts = distinct.dictionary
    shapes = pc.replace_substring_regex(texts, r"(^|\s)[^\d\s]+(\s+[^\d\s]+)*(\s|$)", " @ ")
    shapes = pc.replace_substring_regex(shapes, r"\S*\pL\S*", "id")
    shapes = pc.replace_substring_regex(shapes, r"\S*\d([^@i]*\d)?\S*", "9")
    shapes = pc.replace_substring(pc.utf8_trim_whitespace(shapes), "@", "word")
    shapes = pc.if_else(pc.is_in(pc.utf8_lower(texts), pa.array(BLANKS)), "", shapes)
    coded = pc.dictionary_encode(shapes)
    return coded.indices.to_numpy()[distinct.indices.to_numpy()], coded.dictionary.to_pylist()


def _numbers(table: pa.Table, likeliest_row: int) -> Floats:
    """Some columns of numbers, by preference those that the likeliest total fills."""
    columns: list[Floats] = []
    for cells in sorted(table.columns, key=lambda cells: not _is_figure(cells[likeliest_row])):
        if len(columns) < _NUMBER_COLUMNS and any(map(_is_figure, cells[:20])):
            distinct = pc.dictionary_encode(cells.combine_chunks())
            texts = pc.utf8_trim_whitespace(distinct.dictionary)
            columns.append(to_numbers(texts, _marks(texts))[distinct.indices.to_numpy()])
    values = np.array(columns).reshape(len(columns), table.num_rows).T
    return np.clip(values, -1e100, 1e100)  # so that no sum overflows


def _is_figure(cell: pa.Scalar) -> bool:
    return is_numeral("".join(cell.as_py().split()).replace(",", "").replace(".", ""))


def _marks(texts: pa.Array) -> Marks:
    """With no proof of a decimal mark, that of 1.234 is dropped, which leaves most sums true."""
    mark = likeliest_mark(texts[:1000])
    if mark:
        ways = {(mark, "decimal"), (mark, "unclear"), ("," if mark == "." else ".", "thousands")}
    else:
        ways = {(mark, way) for mark in ".," for way in ("decimal", "thousands")}
    return Marks(forms=frozenset(ways))
