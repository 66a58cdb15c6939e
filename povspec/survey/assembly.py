"""Puts a Survey together from a spec and its rows, checking every value on the way."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.errors import AlreadyReported, Faults, PovspecError, some
from povspec.language.document import Document
from povspec.language.tree import Name, Tree, names, text
from povspec.survey.design import Design
from povspec.survey.evaluation import Scope, inputs_of
from povspec.survey.frame import Frame, Ledger
from povspec.survey.lines import check_official_rate, evaluate_line, status
from povspec.survey.outline import Outline
from povspec.survey.questionnaire import Questionnaire, name_of
from povspec.survey.sampling import Sampling, sampling_of
from povspec.survey.survey import Survey


@dataclass(frozen=True)
class Wanted:
    """What the models ask of the data, each with its place in the spec."""

    factors: Mapping[Tree, str]
    flags: Mapping[str, tuple[Tree, str]]  # targets that are 0/1 columns, by name


@dataclass(frozen=True, eq=False)
class Assembled:
    survey: Survey
    scope: Scope
    ledger: Ledger
    order: Ints  # the frame's row behind each of the survey's


def columns_for(outline: Outline, wanted: Wanted) -> list[str]:
    lines = [
        Name(name)
        for at, tree in enumerate(outline.lines.values())
        for name in names(tree)
        if name not in list(outline.lines)[:at]
    ]
    indicators = map(Name, outline.entries)
    trees = [*outline.trees(), *lines, *indicators, *wanted.factors]
    trees += [tree for tree, _ in wanted.flags.values()]
    return inputs_of(trees, outline.derive)


def assemble(
    document: Document, outline: Outline, frame: Frame, wanted: Wanted, faults: Faults
) -> Assembled:
    joins = document.spec.data.join
    counts = [
        name for join in joins for name, own in join.columns.items() if own.strip() == "count()"
    ]
    asked = Questionnaire(frame, outline, {*counts, *map(name_of, outline.sampling["size"])})
    scope = asked.scope
    for name, key in outline.entries.items():
        with faults.at(document.where("indicators", key)):
            asked.add(Name(name))
    for factor, place in wanted.factors.items():
        with faults.at(place):
            asked.add(factor)
    clean = len(faults.found)
    sampling = sampling_of(document, outline, scope, faults)
    welfare = None
    with faults.at(document.where("welfare")):
        if outline.welfare:
            welfare = scope.numbers(outline.welfare)
            if not (welfare > 0).any():
                raise PovspecError("no household has welfare above zero")
    lines: dict[str, Floats] = {}
    poor: dict[str, Floats] = {}
    sound = len(faults.found) == clean
    for at, (name, tree) in enumerate(outline.lines.items()):
        failed = set(list(outline.lines)[:at]) - set(lines)
        with faults.at(document.where("lines", name)):
            if welfare is None or failed & set(names(tree)):
                raise AlreadyReported
            lines[name] = evaluate_line(tree, lines, scope, welfare, sampling.weight)
            poor[name] = status(welfare, lines[name])
            if sound and (expect := document.spec.lines[name].expect):
                check_official_rate(expect, poor[name], sampling.weight, document.spec.survey.count)
    for name, (tree, place) in wanted.flags.items():
        with faults.at(place):
            poor[name] = _flag(scope, tree)
    rows = np.arange(len(frame), dtype=np.int32)
    survey = Survey(
        asked.questions, asked.answers, sampling.weight, Design(rows, rows[:0]),
        sampling.size, welfare, lines, poor,
    )  # fmt: skip
    order = _order(survey, sampling)
    cluster = rows if sampling.cluster is None else sampling.cluster[order]
    survey = replace(survey.domain(order), design=Design.of(sampling.stratum[order], cluster))
    return Assembled(survey, scope, frame.ledger + scope.ledger, order)


def _flag(scope: Scope, tree: Tree) -> Floats:
    column = scope.evaluate(tree)
    with suppress(PovspecError):
        return scope.test(tree)
    seen = sorted(filter(None, column.entries.spellings[:50]))
    raise PovspecError(
        f"the target {text(tree)} must be 0/1 or true/false, or a line's name, and it holds "
        f"{some(seen)}. Say who is poor under derive, as is_poor: {text(tree)} == 1"
    )


def _order(survey: Survey, sampling: Sampling) -> Ints:
    if sampling.id is not None:
        return np.argsort(sampling.id, kind="stable")
    keys = [survey.weight, survey.welfare, sampling.cluster, sampling.stratum]
    weight, *others = (None if key is None or (key == key[0]).all() else key for key in keys)
    varying = [key for key in (weight, survey.fingerprints(), *others) if key is not None]
    return np.lexsort(varying) if len(varying) > 1 else np.argsort(varying[0])
