"""Drafts the spec's `derive` and `indicators`, and lists the columns that are left out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from povspec.authoring.drafting import screening, vocabulary
from povspec.authoring.drafting.cells import distinct, numbers_of, used_entries, without_codes
from povspec.authoring.drafting.join_drafts import free_name
from povspec.authoring.drafting.options import is_split, options_of
from povspec.authoring.drafting.yaml_lines import comment, expression, remarked, scalar
from povspec.errors import PovspecError, some
from povspec.files.column import Column
from povspec.files.names import Names
from povspec.language import words
from povspec.language.spec import Indicator
from povspec.language.tree import Text, quoted, text
from povspec.questions.inference import infer

_MOST_ANSWERS = 60
_CODED = (vocabulary.REGION, vocabulary.DISTRICT, vocabulary.URBAN, vocabulary.SEX)


@dataclass
class Indicators:
    """The lines of the two blocks, the columns that they list, and why others are left out."""

    derive: list[str] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    listed: list[Column] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    def lines(self) -> list[str]:
        """Both blocks in YAML."""
        lines = ["derive:", *self.derive] if self.derive else []
        lines += ["indicators:", *self.entries]
        if self.left_out:
            lines.append(comment("Left out:", 2))
            lines += [comment(f"{name}: {why}", 2) for name, why in self.left_out.items()]
        return lines


def draft_indicators(
    columns: Mapping[str, Column], names: Names, living: screening.Living, ruled_out: dict[str, str]
) -> Indicators:
    """Sort the candidate columns. A family of dummies becomes one question.

    Args:
        columns: The columns that have no other role.
        names: All the households' columns.
        living: What no indicator may give away.
        ruled_out: The reasons already known for leaving some out.
    """
    drafted = Indicators()
    usable = {}
    options = {}
    for name, column in columns.items():
        column = _without_stray_marks(column)
        reason = ruled_out.get(name) or screening.reason_by_name(column)
        reason = reason or screening.reason_by_coverage(column)
        options[name] = [] if reason else options_of(column)
        if not reason and is_split(column, options[name], names):
            reason = "its options have a column each"
        elif not options[name]:
            reason = reason or screening.reason_by_values(column, living)
        if reason:
            drafted.left_out[name] = reason
        else:
            usable[name] = column
    prefixes = tuple(_families(usable, names.all))
    for prefix in prefixes:
        question = scalar(free_name(f"{prefix}answer", names))
        drafted.derive.append(f"  {question}: {expression(f'one_of({text(Text(prefix))})')}")
        drafted.entries.append(f"  {question}: {{type: category}}")
    for name, column in usable.items():
        if options[name]:
            drafted.entries += [_option_entry(column, option) for option in options[name]]
        elif not name.lower().startswith(prefixes):
            try:
                drafted.entries.append(_entry(column))
                drafted.listed.append(column)
            except PovspecError as error:
                drafted.left_out[name] = str(error).partition(". ")[0]
    return drafted


def _without_stray_marks(column: Column) -> Column:
    """A column of numbers, in which a mark or two such as `&` or `NSP` are missing."""
    if not column.is_text or column.labels or not column.mostly_numbers or column.yes_or_no:
        return column
    texts = {column.entries.words.get(entry) for entry in used_entries(column)}
    marks = {text for text in texts if text is not None}
    are_marks = all(re.fullmatch(r"\W+", mark) or words.means_no_answer(mark) for mark in marks)
    return replace(column, missing=frozenset(marks)) if marks and are_marks else column


def _families(columns: Mapping[str, Column], names: Iterable[str]) -> list[str]:
    """The prefixes, in lower case, of three or more 0/1 columns that exclude each other."""
    prefixes: list[str] = []
    starts = (name.lower().rpartition("_")[0] + "_" for name in columns if "_" in name)
    for prefix in dict.fromkeys(starts):
        members = [name for name in names if name.lower().startswith(prefix)]
        if len(members) < 3 or not all(name in columns for name in members):
            continue
        values = [numbers_of(columns[name]) for name in members]
        dummies = [dummy for dummy in values if dummy is not None and np.isin(dummy, (0, 1)).all()]
        if len(dummies) == len(members) and np.sum(dummies, axis=0).max() == 1:
            prefixes.append(prefix)
    return prefixes


def _option_entry(column: Column, option: str) -> str:
    value = words.code(option) if option.isdecimal() else text(Text(option))
    test = f"has({quoted(column.name)}, {value})"
    question = f"{column.question or column.name}: {option}"
    return f"  {expression(test)}: {{question: {scalar(question)}}}"


def _entry(column: Column) -> str:
    question = infer(column, Indicator(), dict(column.labels))
    if question.kind == "number" and column.suspected_codes:
        column = without_codes(column)
        question = infer(column, Indicator(), dict(column.labels))
    codes = sorted(column.missing)
    settings = [f"type: {question.kind}"]
    remark = some([answer[:30] for answer in question.answer_names()], 5)
    if question.kind == "number":
        settings, remark = _number(column, question.count)
    elif len(question.answers) > _MOST_ANSWERS:
        raise PovspecError(f"{len(question.answers):,} different answers")
    if codes:
        settings.append(f"missing: [{', '.join(map(scalar, codes))}]")
        doubt = f"CONFIRM: no answer is taken to be coded {some(codes, 6)}"
        remark = f"{doubt}; {remark.removeprefix('CONFIRM: ')}" if remark else doubt
    if column.question and column.question != column.name:
        settings.append(f"question: {scalar(column.question)}")
    return remarked(f"  {scalar(column.name)}: {{{', '.join(settings)}}}", remark)


def _number(column: Column, is_count: bool) -> tuple[list[str], str]:
    """The settings and the remark for a column of numbers without labels, which may be codes."""
    if is_count and (column.name.startswith("head_sex") or any(c.fits(column) for c in _CODED)):
        is_too_varied = distinct(column) > _MOST_ANSWERS
        if not is_too_varied:
            return ["type: category"], ""
        if not vocabulary.URBAN.fits(column):  # an `area` may be in square metres
            raise PovspecError(f"{distinct(column):,} different places")
    values = np.unique(column.numbers())
    values = values[~np.isnan(values)]
    if values.tolist() == [1, 2]:
        return ["yes: 1"], "CONFIRM: coded 1 and 2"
    is_tally = vocabulary.QUANTITY.fits(column) or vocabulary.SIZE.fits(column)
    may_be_codes = is_count and len(values) <= 12 and not is_tally
    return ["type: number"], "codes? Then say type: category" if may_be_codes else ""
