"""Puts a Survey together from a spec and its rows, checking every value on the way."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import pyarrow as pa

from povspec.arrays import Floats
from povspec.disk.array import arange
from povspec.disk.sorting import Order
from povspec.errors import AlreadyReported, Faults, PovspecError, some
from povspec.files.frame import Ledger, Source
from povspec.language.document import Document
from povspec.language.tree import Name, Tree, name_of, names, text
from povspec.questions.questionnaire import Questionnaire
from povspec.survey.design import Design
from povspec.survey.line_error import line_errors
from povspec.survey.lines import Lines, check_official_rate, status
from povspec.survey.row_order import row_order
from povspec.survey.sampling import sampling_of
from povspec.survey.survey import Survey
from povspec.tables.evaluation import inputs_of
from povspec.tables.outline import Outline
from povspec.tables.slabs import Slabs
from povspec.tables.whole import Whole


@dataclass(frozen=True)
class Wanted:
    """What the models ask of the data, each with its place in the spec."""

    factors: Mapping[Tree, str]
    flags: Mapping[str, tuple[Tree, str]]  # targets that are 0/1 columns, by name


@dataclass(frozen=True, eq=False)
class Assembled:
    survey: Survey
    whole: Whole
    ledger: Ledger
    order: Order  # from the table's rows to the survey's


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
    document: Document,
    outline: Outline,
    source: Source,
    slabs: Slabs,
    wanted: Wanted,
    faults: Faults,
) -> Assembled:
    joins = document.spec.data.join
    counts = [
        name for join in joins for name, own in join.columns.items() if own.strip() == "count()"
    ]
    sizes = {*counts, *map(name_of, outline.sampling["size"])}
    asked = Questionnaire(slabs, outline, sizes, wanted.factors)
    whole = asked.whole
    for name, key in outline.entries.items():
        with faults.at(document.where("indicators", key)):
            asked.add(Name(name))
    for factor, place in wanted.factors.items():
        with faults.at(place):
            asked.add(factor)
    for name, rule in outline.rules.items():
        with faults.at(document.where("indicators", outline.entries[name], "valid")):
            asked.add_rule(name, rule)
    clean = len(faults.found)
    sampling = sampling_of(document, outline, whole, faults)
    welfare = None
    with faults.at(document.where("welfare")):
        if outline.welfare:
            welfare = whole.numbers(outline.welfare)
            if not (welfare > 0).any():
                raise PovspecError("no household has welfare above zero")
    lines = None if welfare is None else Lines(whole, welfare, sampling.weight)
    poor: dict[str, Floats] = {}
    sound = len(faults.found) == clean
    for at, (name, tree) in enumerate(outline.lines.items()):
        failed = set(list(outline.lines)[:at]) - set(poor)
        with faults.at(document.where("lines", name)):
            if lines is None or failed & set(names(tree)):
                raise AlreadyReported
            poor[name] = status(lines.welfare, lines.add(name, tree))
            if sound and (expect := document.spec.lines[name].expect):
                check_official_rate(expect, poor[name], sampling.weight, document.spec.survey.count)
    for name, (tree, place) in wanted.flags.items():
        with faults.at(place):
            poor[name] = _flag(whole, tree)
    rows = arange(len(whole))
    survey = Survey(
        asked.questions, asked.answers, sampling.weight, Design(rows, rows[:0]),
        sampling.size, welfare, lines.values if lines else {}, poor,
    )  # fmt: skip
    order = row_order(sampling, source, slabs)
    cluster = rows if sampling.cluster is None else order.of(sampling.cluster)
    survey = survey.mapped(order.of, Design.of(order.of(sampling.stratum), cluster))
    if lines and not faults.found:
        survey = replace(survey, line_errors=line_errors(lines, order, survey.design))
    pa.default_memory_pool().release_unused()  # what Arrow freed, NumPy can then use
    # An indicator's refusals are counted once, though its formulas may meet them too.
    return Assembled(survey, whole, slabs.ledger + (whole.ledger | asked.ledger), order)


def _flag(whole: Whole, tree: Tree) -> Floats:
    with suppress(PovspecError):
        return whole.gather(lambda scope: scope.test(tree))
    column = whole.digest(tree, thinned=True).column
    seen = sorted(filter(None, column.entries.spellings[:50]))
    raise PovspecError(
        f"the target {text(tree)} must be 0/1 or true/false, or a line's name, and it holds "
        f"{some(seen)}. Say who is poor under derive, as is_poor: {text(tree)} == 1"
    )
