"""Recognises a roster of members, and drafts its usual summaries."""

from dataclasses import replace

import numpy as np

from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import (
    answers,
    called,
    distinct,
    equals,
    gives,
    numbers_of,
    without_codes,
)
from povspec.authoring.drafting.summaries import LongFile, Summary, Test
from povspec.files.column import Column
from povspec.language.tree import quoted

_CHILD_AGE = 15
_MOST_RELATIONS = 40


def is_roster(members: LongFile) -> bool:
    """Whether the rows are people: it gives their sex, age or relation to the head."""
    columns = members.file.columns.values()
    if _sex(members) or called(vocabulary.RELATION, columns) or _named_head(members):
        return True
    # Lists of assets have an age too, and many more rows.
    is_short = members.tally().mean() < 12 and not any(map(_names_assets, columns))
    return is_short and any(vocabulary.AGE.names_column(column) for column in columns)


def _names_assets(column: Column) -> bool:
    if vocabulary.ASSET_LIST.fits(column):
        return True
    wordings = answers(column).values() if distinct(column) <= 200 else []
    return sum(map(vocabulary.ASSET.is_in, wordings)) > 1


def head_test(members: LongFile) -> Test | None:
    """A test that the head passes, and no other member of any household."""
    first = first_member(members)
    head = _named_head(members) or _coded_head(members)
    if head is None:
        return first and replace(first, remark="CONFIRM: the first member is taken as the head")
    with_two = np.count_nonzero(members.tally(head.passes) > 1)
    if not with_two:
        return head
    if first is None:
        return None
    remark = f"CONFIRM: {with_two:,} household(s) have two heads, so the head must be listed first"
    return head.both(replace(first, remark=remark))


def _named_head(members: LongFile) -> Test | None:
    for column in members.file.columns.values():
        if not 1 < distinct(column) <= _MOST_RELATIONS:
            continue
        for entry, wording in answers(column).items():
            if vocabulary.HEAD.is_name(wording):
                passes = gives(column, entry)
                if members.share_with_one(passes) > 0.8:
                    return Test(equals(column, entry), passes)
    return None


def _coded_head(members: LongFile) -> Test | None:
    """Without labels, the head's code is the lowest that nearly every household has once."""
    for column in called(vocabulary.RELATION, members.file.columns.values()):
        for entry, wording in sorted(answers(column).items(), key=lambda answer: answer[1]):
            passes = gives(column, entry)
            if members.share_with_one(passes) > 0.8:
                remark = f"CONFIRM: {wording} is taken to mean the head"
                return Test(equals(column, entry), passes, remark)
    return None


def first_member(members: LongFile) -> Test | None:
    """A test for line 1, if a column numbers each household's rows from 1."""
    sizes = members.tally()
    for column in members.file.columns.values():
        values = numbers_of(column) if sizes.max() <= distinct(column) <= 99 else None
        if values is None or column.labels or not (values >= 1).all():
            continue
        if members.tally(values == 1).max() == 1 and members.share_with_one(values == 1) > 0.9:
            return Test(f"{quoted(column.name)} == 1", values == 1)
    return None


def member_summaries(members: LongFile) -> list[Summary]:
    """The numbers of members and of children, and the head's sex, age and schooling."""
    count = members.new_column("members", "How many people live here?", members.tally())
    summaries = [Summary("count()", count, _remark_on_visitors(members))]
    head = head_test(members)
    age = _age(members, head)
    age_remark = ""
    if age is not None:
        age = without_codes(age)
        if not vocabulary.AGE.fits(age):
            age_remark = f"CONFIRM: {age.name} is taken to be the age, from its values"
        summaries.append(replace(_children(members, age), remark=age_remark, amount=age))
    if head is None:
        return summaries
    wanted = [
        ("head_sex", "What is the head's sex?", _sex(members), head.remark),
        ("head_age", "How old is the head?", age, age_remark or head.remark),
        ("head_schooling", "What schooling has the head had?", schooling(members), head.remark),
    ]
    for name, question, column, remark in wanted:
        if column is not None:
            expression = f"only({quoted(column.name)}, {head.expression})"
            picked = members.picked(column, head.passes, name, question)
            summaries.append(Summary(expression, picked, remark))
    return summaries


def _remark_on_visitors(members: LongFile) -> str:
    """A roster may list people who are not members, and say so in a column."""
    for column in members.file.columns.values():
        if vocabulary.RESIDENT.names_column(column) and 1 < distinct(column) <= 3:
            return (
                f"CONFIRM: {column.name} seems to say who is a member. If so, keep only members "
                "with a where in this join"
            )
    return ""


def _children(members: LongFile, age: Column) -> Summary:
    years = age.numbers()
    test = f"{quoted(age.name)} < {_CHILD_AGE}"
    children = members.tally(years < _CHILD_AGE)
    question = f"How many members are under {_CHILD_AGE}?"
    return Summary(f"count({test})", members.new_column("children", question, children))


def _sex(members: LongFile) -> Column | None:
    columns = [c for c in members.file.columns.values() if 1 < distinct(c) <= 5]
    worded = [
        column
        for column in columns
        if sum(map(vocabulary.MALE_OR_FEMALE.is_name, answers(column).values())) >= 2
    ]
    given = [c for c in [*called(vocabulary.SEX, columns), *worded] if c.is_blank().mean() < 0.5]
    return next(iter(given), None)


def _age(members: LongFile, head: Test | None) -> Column | None:
    """By its name; or else the first column in which heads are adults and some others children."""
    columns = members.file.columns.values()
    for column in called(vocabulary.AGE, columns):
        if numbers_of(column) is not None and column.is_blank().mean() < 0.5:
            return column
    if head is None:
        return None
    for column in columns:
        years = numbers_of(column) if 20 <= distinct(column) <= 125 else None
        if years is None or np.mean((years >= 0) & (years <= 120)) < 0.95:
            continue
        heads = years[head.passes]
        are_adults = np.mean(heads >= _CHILD_AGE) > 0.95 and 30 <= np.nanmedian(heads) <= 65
        if are_adults and np.mean(years < _CHILD_AGE) > 0.05:
            return column
    return None


def schooling(members: LongFile) -> Column | None:
    """Years of schooling, or else the level reached."""
    columns = [c for c in members.file.columns.values() if 1 < distinct(c) <= 60]
    found = [*called(vocabulary.SCHOOL_YEARS, columns), *called(vocabulary.SCHOOL_LEVEL, columns)]
    return next(iter(found), None)
