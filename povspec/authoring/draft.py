"""`povspec init`: a commented spec, drafted from a file."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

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
    """`folder` is where the spec will be saved; without one, it names the data's full path."""
    source = open_files(File(path=data, sheet=sheet), Path(), frozenset(), Registry(plugins).reader)
    names = source.names.all
    columns = read_whole(source, [name for name in names if names.count(name) == 1]).columns
    design = roles.design_roles(columns)
    found = roles.likely_welfare(columns, design.get("size"))
    size = roles.numbers_of(columns[design["size"]]) if "size" in design else None
    path = data
    if source.paths:
        path = Path(os.path.relpath(data, folder) if folder else Path(data).absolute()).as_posix()
    lines = [
        f"# Drafted by povspec init from {printable(source.file)}. Every line is a guess: confirm "
        "welfare",
        "# and the line, then see what was understood with povspec check.",
        f"title: {_yaml(Path(source.file).name.partition('.')[0])}",
        f"data: {{path: {_yaml(path)}, sheet: {_yaml(sheet)}}}"
        if sheet
        else f"data: {_yaml(path)}",
        "survey:",
        *(f"  {role}: {_yaml(name)}" for role, name in design.items()),
        *(
            f"  # {role}: none found"
            for role in ("id", "weight", "size", "strata", "cluster")
            if role not in design
        ),
        "  count: households  # or people, which needs size",
    ]
    welfare, taken = None, {name for role, name in design.items() if role != "size"}
    if found:
        column, logged, divided = found
        welfare = np.exp(column.numbers()) if logged else column.numbers()
        formula = f"exp({quoted(column.name)})" if logged else quoted(column.name)
        if divided and size is not None:
            welfare, formula = welfare / size, f"{formula} / {quoted(design['size'])}"
        taken.add(column.name)
        lines += [
            f"welfare: {_yaml(formula)}  # CONFIRM: per person, in the units of the line",
            "lines:",
            "  poor: percentile(40)  # CONFIRM: a stand-in for the official line",
        ]
    else:
        lines += [
            "# welfare: none found. With it and a line, regressions can be fitted.",
            "# lines: {poor: 1000}",
        ]
    candidates = {name: column for name, column in columns.items() if name not in taken}
    reasons = {n: roles.reason_to_leave_out(c, welfare, size) for n, c in candidates.items()}
    families = _families(
        {name: own for name, own in candidates.items() if not reasons[name]}, names
    )
    if families:
        lines += [
            "derive:",
            *(f"  {_yaml(f'{p}answer')}: {_yaml(f'one_of({text(Text(p))})')}" for p in families),
        ]
    single = {name: own for name, own in candidates.items() if not name.startswith(tuple(families))}
    heading, *entries = _indicators(single, reasons)
    merged = [f"  {_yaml(f'{prefix}answer')}: {{type: category}}" for prefix in families]
    return "\n".join([*lines, heading, *merged, *entries, *_models(bool(found)), ""])


def _families(columns: Mapping[str, Column], names: Iterable[str]) -> list[str]:
    """The prefixes of three or more 0/1 columns that exclude each other."""
    found = []
    for prefix in dict.fromkeys(name.rpartition("_")[0] + "_" for name in columns if "_" in name):
        members = [name for name in names if name.lower().startswith(prefix.lower())]
        values = [roles.numbers_of(columns[name]) if name in columns else None for name in members]
        dummies = [own for own in values if own is not None and np.isin(own, (0, 1)).all()]
        if len(dummies) == len(members) > 2 and np.sum(dummies, axis=0).max() == 1:
            found.append(prefix)
    return found


def _indicators(columns: Mapping[str, Column], reasons: Mapping[str, str]) -> list[str]:
    listed, left_out = [], []
    for name, column in columns.items():
        try:
            entry = "" if reasons[name] else _entry(column)
        except PovspecError as error:
            left_out.append(f"  # {printable(name)}: {printable(str(error).partition('. ')[0])}")
        else:
            listed += [entry] if entry else []
            left_out += [] if entry else [f"  # {printable(name)}: {reasons[name]}"]
    return ["indicators:", *listed, *(["  # Left out:"] if left_out else []), *left_out]


def _entry(column: Column) -> str:
    question = infer(column, Indicator(), dict(column.labels))
    settings, remark = [f"type: {question.kind}"], some(question.answer_names(), 5)
    if question.kind == "number":
        values = np.unique(column.numbers())
        values = values[~np.isnan(values)]
        remark = "codes? Then say type: category" if question.count and len(values) <= 12 else ""
        if values.tolist() == [1, 2]:
            settings, remark = ["yes: 1"], "CONFIRM: coded 1 and 2"
    elif len(question.answers) > _MOST_ANSWERS:
        raise PovspecError(f"{len(question.answers):,} different answers")
    if column.question and column.question != column.name:
        settings.append(f"question: {_yaml(column.question)}")
    return f"  {_yaml(column.name)}: {{{', '.join(settings)}}}" + (
        f"  # {printable(remark)}" if remark else ""
    )


def _models(with_welfare: bool) -> list[str]:
    if not with_welfare:
        return ["models:", "  wealth: ~ ., method=pca"]
    return [
        "models:",
        "  card: poor ~ ., method=pmt, select=best(10), card=true",
        "  ols: poor ~ ., method=ols, select=maxr(10)",
        "  pca: poor ~ ., method=pca",
    ]
