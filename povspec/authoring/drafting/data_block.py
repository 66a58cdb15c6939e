"""Writes the spec's `data` block, and the list of the files that it does not use."""

from collections.abc import Mapping
from pathlib import Path

from povspec.authoring.drafting.join_drafts import Households, JoinDraft
from povspec.authoring.drafting.reading import DataFile
from povspec.authoring.drafting.sources import path_from
from povspec.authoring.drafting.yaml_lines import comment, expression, remarked, scalar
from povspec.files.column import Column
from povspec.language.words import fold


def data_lines(
    households: Households, unused: Mapping[str, str], folder: Path | None, amounts: list[Column]
) -> list[str]:
    """The block in YAML.

    Args:
        households: The main file and its joins.
        unused: Why each other file is not used.
        folder: Where paths start from.
        amounts: The columns that the rest of the spec does arithmetic on.
    """
    main = households.main
    settings = [*_file(main.file, folder), *_recode(main.file, amounts)]
    if main.where:
        settings.append(remarked(f"where: {expression(main.where.expression)}", main.where.remark))
    settings += _joins(households.joins, folder, amounts)
    lines = ["data:", *_indented(settings)]
    if len(settings) == 1:
        lines = [f"data: {settings[0].removeprefix('path: ')}"]
    if unused:
        lines.append(comment("Files not used:"))
        lines += [comment(f"  {path}: {reason}") for path, reason in sorted(unused.items())]
    return lines


def _file(file: DataFile, folder: Path | None) -> list[str]:
    remark = f"CONFIRM: {file.parts:,} files, read as parts of one table" if file.parts > 1 else ""
    path = remarked(f"path: {scalar(path_from(folder, file.path))}", remark)
    return [path, f"sheet: {scalar(file.sheet)}"] if file.sheet else [path]


def _joins(joins: list[JoinDraft], folder: Path | None, amounts: list[Column]) -> list[str]:
    lines = []
    for join in joins:
        path, *settings = _join(join, folder, amounts)
        lines += [f"- {path}", *_indented(settings)]
    return ["join:", *_indented(lines)] if lines else []


def _join(join: JoinDraft, folder: Path | None, amounts: list[Column]) -> list[str]:
    lines = [*_file(join.file, folder), f"key: {_key(join.key)}", *map(comment, join.remarks)]
    if join.rename:
        remark = "an earlier file has columns of these names"
        lines.append(remarked(f"rename: {_mapping(join.rename)}", remark))
    if join.summaries:
        amounts = [summary.amount for summary in join.summaries if summary.amount]
    lines += _recode(join.file, amounts)
    lines += _joins(join.modules, folder, [])
    if join.summaries:
        lines.append("columns:")
    for summary in join.summaries:
        line = f"  {scalar(summary.column.name)}: {expression(summary.expression)}"
        remark = "the same on all rows of a household" if summary.is_lifted else summary.remark
        lines.append(remarked(line, remark))
    return lines


def _recode(file: DataFile, amounts: list[Column]) -> list[str]:
    """Blanks for the codes that were taken to mean no answer, among this file's amounts."""
    recoded = {
        column.name: ", ".join(f"{code}: null" for code in sorted(column.missing))
        for column in amounts
        if column.missing and column.name in file.columns
    }
    entries = ", ".join(f"{scalar(name)}: {{{codes}}}" for name, codes in recoded.items())
    remark = "CONFIRM: these codes are taken to mean no answer"
    return [remarked(f"recode: {{{entries}}}", remark)] if recoded else []


def _key(key: Mapping[str, str]) -> str:
    if any(fold(left) != fold(right) for left, right in key.items()):
        return _mapping(key)
    names = ", ".join(map(scalar, key))
    return names if len(key) == 1 else f"[{names}]"


def _mapping(pairs: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{scalar(old)}: {scalar(new)}" for old, new in pairs.items()) + "}"


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
