"""Recognises a long list of assets, and drafts a yes/no summary for each."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import (
    answers,
    called,
    distinct,
    equals,
    gives,
    is_constant_within,
    numbers_of,
    without_codes,
)
from povspec.authoring.drafting.summaries import LongFile, Summary, Test
from povspec.files.column import Column
from povspec.language import words
from povspec.language.tree import quoted

_MOST_ITEMS = 200


def is_spending(items: LongFile) -> bool:
    """Whether the file's name says that it lists what households consumed or earned."""
    stem = Path(items.file.name).stem
    concepts = (vocabulary.CONSUMPTION, vocabulary.INCOME, vocabulary.AMOUNT)
    return any(concept.is_in(stem) for concept in concepts)


def asset_summaries(items: LongFile, key: Collection[str]) -> list[Summary]:
    """Whether the household has each asset. There are none if this is no list of assets."""
    columns = [
        column
        for name, column in items.file.columns.items()
        if name not in key
        and (column.is_blank().any() or not is_constant_within(column, items.household))
    ]
    item = _item(items, columns)
    if item is None or is_spending(items):
        return []
    columns.remove(item)
    owned = _ownership(columns)
    wordings = answers(item)
    if owned is None and items.tally().max() <= items.tally().mean():
        return []  # every household lists every item, and nothing says which it has
    summaries: dict[str, Summary] = {}
    for entry, wording in wordings.items():
        test = Test(equals(item, entry), gives(item, entry))
        if owned is None:
            test = Test(test.expression, test.passes, "CONFIRM: to be listed is to be owned")
        else:
            test = test.both(owned)
        question = f"{item.name} {wording}" if words.is_numeral(wording) else wording
        has_it = (items.tally(test.passes) > 0).astype(np.intp)
        column = items.new_column(_name_for(question), question, has_it)
        summary = Summary(f"any({test.expression})", column, test.remark, test.amount)
        summaries.setdefault(item.entries.codes[entry], summary)
    return list(summaries.values())


def _name_for(wording: str) -> str:
    """A short name from the first words of an item: `has_fridge` for "3. Fridge (working)"."""
    start = re.match(r"\W*[^(/,;?]*", words.gist(wording))
    first_words = vocabulary.plain(start[0] if start else "").split()[:3]
    if (
        len(first_words) > 1 and first_words[-1].isalpha() and len(first_words[-1]) == 1
    ):  # such as the Spanish "o"
        first_words.pop()
    return "_".join(["has", *first_words])


def _item(items: LongFile, columns: list[Column]) -> Column | None:
    """The column that names the asset: by its answers, or else by its own or its file's name."""
    listed = [c for c in columns if 1 < distinct(c) <= _MOST_ITEMS and c.is_blank().mean() < 0.05]
    for column in listed:
        are_assets = [vocabulary.ASSET.is_in(wording) for wording in answers(column).values()]
        if sum(are_assets) > 1 and np.mean(are_assets) >= 0.2:
            return None if vocabulary.CONSUMPTION.fits(column) else column
    is_list = vocabulary.ASSET_LIST.is_in(Path(items.file.name).stem)
    for column in listed if is_list else called(vocabulary.ASSET_LIST, listed):
        commonest = int(np.argmax(column.entries.counts))
        if items.tally(gives(column, commonest)).max() == 1:  # an item is listed once
            return column
    return None


def _ownership(columns: list[Column]) -> Test | None:
    """The first yes/no column that every row answers, or else a quantity."""
    for column in columns:
        if distinct(column) > 4 or column.is_blank().mean() > 0.2:
            continue
        wordings = answers(column)
        for entry, wording in wordings.items():
            if words.truth(wording):
                return Test(equals(column, entry), gives(column, entry))
        by_code = {column.entries.codes[entry]: entry for entry in wordings}
        is_quantity = vocabulary.QUANTITY.fits(column)
        if "1" in by_code and set(by_code) <= {"0", "1", "2", "8", "9"} and not is_quantity:
            if {"0", "2"} <= set(by_code):
                return _above_zero(column, f"CONFIRM: {column.name} is taken as the number owned")
            remark = f"CONFIRM: 1 in {column.name} is taken to mean that it is owned"
            return Test(equals(column, by_code["1"]), gives(column, by_code["1"]), remark)
    for column in called(vocabulary.QUANTITY, columns):
        if numbers_of(column) is not None:
            return _above_zero(column, "")
    for column in columns:
        values = numbers_of(column)
        if values is not None and (values == 0).mean() > 0.2 and not np.isnan(values).any():
            return _above_zero(column, f"CONFIRM: {column.name} is taken as the number owned")
    return None


def _above_zero(column: Column, remark: str) -> Test:
    column = without_codes(column)
    return Test(f"{quoted(column.name)} > 0", column.numbers() > 0, remark, amount=column)
