"""`povspec init`: a commented spec, drafted from a file."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from povspec.arrays import Floats
from povspec.authoring import roles
from povspec.errors import PovspecError, printable, some
from povspec.files.column import Column
from povspec.files.opening import open_files
from povspec.language.spec import File, Indicator
from povspec.language.tree import Text, quoted, text
from povspec.plugin.registry import Plugin, Registry
from povspec.questions.inference import infer
from povspec.tables.table import read_whole

_MOST_ANSWERS = 60


def _yaml(text: str) -> str:
    """JSON's quoting is YAML's too."""
    plain = re.fullmatch(r"\w([\w ./()+-]*[\w)])?", text) and text != "null"
    return text if plain else json.dumps(printable(text), ensure_ascii=False)


def draft_spec(data: str, folder: Path | None, sheet: str | None, plugins: Iterable[Plugin]) -> str:
    """A spec in YAML that guesses the design, welfare and indicators of a data file.

    Args:
        data: The path of the file.
        folder: Where the spec will be saved. Without one, the spec gives the data's full path.
        sheet: The sheet to read, if the file is a workbook.
    """
    source = open_files(File(path=data, sheet=sheet), Path(), frozenset(), Registry(plugins).reader)
    names = source.names.all
    columns = read_whole(source, [name for name in names if names.count(name) == 1]).columns
    path = data
    if source.paths:
        path = Path(os.path.relpath(data, folder) if folder else Path(data).absolute()).as_posix()

    design = roles.design_roles(columns)
    size = roles.numbers_of(columns[design["size"]]) if "size" in design else None
    taken = {name for role, name in design.items() if role != "size"}
    guess = roles.likely_welfare(columns)
    welfare = None
    formula = None
    if guess:
        taken.add(guess.column.name)
        welfare = guess.column.numbers()
        formula = quoted(guess.column.name)
        if guess.is_logged:
            welfare = np.exp(welfare)
            formula = f"exp({formula})"
        if size is not None and not guess.is_per_capita:
            welfare = welfare / size
            formula = f"{formula} / {quoted(design['size'])}"

    candidates = {name: column for name, column in columns.items() if name not in taken}
    lines = [
        *_heading(source.file, path, sheet),
        *_survey(design),
        *_welfare(formula),
        *_derive_and_indicators(candidates, names, welfare, size),
        *_models(with_welfare=guess is not None),
    ]
    return "\n".join(lines) + "\n"


def _heading(file: str, path: str, sheet: str | None) -> list[str]:
    data = f"{{path: {_yaml(path)}, sheet: {_yaml(sheet)}}}" if sheet else _yaml(path)
    return [
        f"# Drafted by povspec init from {printable(file)}. Every line is a guess: confirm welfare",
        "# and the line, then see what was understood with povspec check.",
        f"title: {_yaml(Path(file).name.partition('.')[0])}",
        f"data: {data}",
    ]


def _survey(design: Mapping[str, str]) -> list[str]:
    absent = [role for role in ("id", "weight", "size", "strata", "cluster") if role not in design]
    return [
        "survey:",
        *(f"  {role}: {_yaml(name)}" for role, name in design.items()),
        *(f"  # {role}: none found" for role in absent),
        "  count: households  # or people, which needs size",
    ]


def _welfare(formula: str | None) -> list[str]:
    if formula is None:
        return [
            "# welfare: none found. With it and a line, regressions can be fitted.",
            "# lines: {poor: 1000}",
        ]
    return [
        f"welfare: {_yaml(formula)}  # CONFIRM: per person, in the units of the line",
        "lines:",
        "  poor: percentile(40)  # CONFIRM: a stand-in for the official line",
    ]


def _derive_and_indicators(
    candidates: Mapping[str, Column],
    names: Iterable[str],
    welfare: Floats | None,
    size: Floats | None,
) -> list[str]:
    """Each family of dummies is derived as one question. Other columns stand alone."""
    reasons = {
        name: roles.reason_to_leave_out(column, welfare, size)
        for name, column in candidates.items()
    }
    usable = {name: column for name, column in candidates.items() if not reasons[name]}
    prefixes = tuple(_families(usable, names))
    derive = ["derive:"] if prefixes else []
    indicators = ["indicators:"]
    for prefix in prefixes:
        question = _yaml(f"{prefix}answer")
        expression = f"one_of({text(Text(prefix))})"
        derive.append(f"  {question}: {_yaml(expression)}")
        indicators.append(f"  {question}: {{type: category}}")
    single = {name: column for name, column in candidates.items() if not name.startswith(prefixes)}
    return [*derive, *indicators, *_indicators(single, reasons)]


def _families(columns: Mapping[str, Column], names: Iterable[str]) -> list[str]:
    """The prefixes of three or more 0/1 columns that exclude each other."""
    prefixes = []
    for prefix in dict.fromkeys(name.rpartition("_")[0] + "_" for name in columns if "_" in name):
        members = [name for name in names if name.lower().startswith(prefix.lower())]
        values = [roles.numbers_of(columns[name]) if name in columns else None for name in members]
        dummies = [
            column for column in values if column is not None and np.isin(column, (0, 1)).all()
        ]
        if len(dummies) == len(members) > 2 and np.sum(dummies, axis=0).max() == 1:
            prefixes.append(prefix)
    return prefixes


def _indicators(columns: Mapping[str, Column], reasons: Mapping[str, str]) -> list[str]:
    listed = []
    left_out = []
    for name, column in columns.items():
        reason = reasons[name]
        if not reason:
            try:
                listed.append(_entry(column))
                continue
            except PovspecError as error:
                reason = printable(str(error).partition(". ")[0])
        left_out.append(f"  # {printable(name)}: {reason}")
    return [*listed, "  # Left out:", *left_out] if left_out else listed


def _entry(column: Column) -> str:
    question = infer(column, Indicator(), dict(column.labels))
    settings = [f"type: {question.kind}"]
    remark = some(question.answer_names(), 5)
    if question.kind == "number":
        values = np.unique(column.numbers())
        values = values[~np.isnan(values)]
        remark = "codes? Then say type: category" if question.count and len(values) <= 12 else ""
        if values.tolist() == [1, 2]:
            settings = ["yes: 1"]
            remark = "CONFIRM: coded 1 and 2"
    elif len(question.answers) > _MOST_ANSWERS:
        raise PovspecError(f"{len(question.answers):,} different answers")
    if column.question and column.question != column.name:
        settings.append(f"question: {_yaml(column.question)}")
    entry = f"  {_yaml(column.name)}: {{{', '.join(settings)}}}"
    return f"{entry}  # {printable(remark)}" if remark else entry


def _models(with_welfare: bool) -> list[str]:
    if not with_welfare:
        return ["models:", "  wealth: ~ ., method=pca"]
    return [
        "models:",
        "  card: poor ~ ., method=pmt, select=best(10), card=true",
        "  ols: poor ~ ., method=ols, select=maxr(10)",
        "  pca: poor ~ ., method=pca",
    ]
