"""Puts a Survey together from a spec and its rows, checking every value on the way."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.errors import AlreadyReported, Faults, PovspecError, some
from povspec.files.frame import Source
from povspec.files.ledger import Ledger
from povspec.language.document import Document
from povspec.language.tree import Name, Tree, name_of, names, text
from povspec.questions.questionnaire import Questionnaire
from povspec.survey import weighted
from povspec.survey.census_parts import sample_of_census
from povspec.survey.checked_columns import CheckedColumns
from povspec.survey.geography import Geography, places_in
from povspec.survey.line_error import LineError, likely_shifts, line_error
from povspec.survey.lines import Lines, check_official_rate
from povspec.survey.lots import Lots
from povspec.survey.overview import Overview, overview_of
from povspec.survey.row_order import order_and_design
from povspec.survey.sampling import Sampling, sampling_of
from povspec.survey.survey import Survey
from povspec.tables.comparison import truth
from povspec.tables.evaluation import Scope, inputs_of
from povspec.tables.outline import Outline
from povspec.tables.table import Table
from povspec.tables.table_scope import TableScope


@dataclass(frozen=True)
class Wanted:
    """What the models and the report ask of the data, each with its place in the spec."""

    factors: Mapping[Tree, str]
    flags: Mapping[str, tuple[Tree, str]]  # targets that are 0/1 columns, by name
    numbers: Mapping[Tree, str] = field(default_factory=dict)  # for `Survey.numbers`
    tests: Mapping[Tree, str] = field(default_factory=dict)  # for `Survey.tests`
    areas: Mapping[Tree, str] = field(default_factory=dict)  # of `area=`


@dataclass(frozen=True, eq=False)
class Assembled:
    """A survey, and the cells that it was made from."""

    survey: Survey
    overview: Overview
    scope: Scope  # of the survey's households
    order: Ints  # the scope's row numbers, in the survey's order
    rows: Ints  # the table's, likewise. They differ in a census, whose scope is its sample


def columns_for(outline: Outline, wanted: Wanted) -> list[str]:
    """The names of the file's columns that the spec and its models read."""
    lines = []
    earlier_lines = set()  # which hide any columns of the same names
    for line, tree in outline.lines.items():
        lines += [Name(name) for name in names(tree) if name not in earlier_lines]
        earlier_lines.add(line)
    indicators = map(Name, outline.entries)
    trees = [*outline.trees(), *lines, *indicators, *wanted.factors]
    trees += [tree for tree, _ in wanted.flags.values()]
    trees += [*wanted.numbers, *wanted.tests, *wanted.areas]
    return inputs_of(trees, outline.derive)


def assemble(
    document: Document,
    outline: Outline,
    source: Source,
    table: Table,
    wanted: Wanted,
    faults: Faults,
) -> Assembled:
    """Check a table against its spec, and make a Survey of it; of a census, of a sample.

    Whatever has a fault is added to `faults` and left out, so that the rest is still checked.
    """
    questionnaire = _questionnaire(document, outline, table, wanted, faults)
    areas = _area_questions(questionnaire, outline, wanted, faults)
    earlier_faults = len(faults.messages)
    table_scope = questionnaire.table_scope
    sampling = sampling_of(document, outline, table_scope, faults)
    lines = _lines(document, outline, table_scope, sampling, faults)
    flags = {}
    for name, (tree, place) in wanted.flags.items():
        with faults.collect(place):
            flags[name] = _checked_flag(table_scope, tree)
    numbers = _readable(table_scope, wanted.numbers, Scope.numbers, faults)
    tests = _readable(table_scope, wanted.tests, Scope.test, faults)
    columns = CheckedColumns(questionnaire, sampling, lines, flags, numbers, tests)
    if table.is_census:
        lots = Lots(table, sampling, document.spec.validation.seed)
        survey, scope, rows = sample_of_census(columns, lots)
        order: Ints = np.arange(len(survey))
    else:
        scope = next(table_scope.scopes())
        order, design = order_and_design(sampling, source, table)
        rows = order
        in_file_order = columns.of(scope, questionnaire.questions, design)
        survey = in_file_order.mapped(itemgetter(order), design)
    survey = replace(survey, geography=Geography(areas=areas))
    with faults.collect(document.where("survey", "places")):
        survey = _with_places(survey, outline, scope, order)
    if lines and not faults.messages:
        survey = replace(survey, line_errors=_line_errors(lines, scope, order, survey))

    def reading() -> Ledger:
        """An indicator's refusals are counted once, though its formulas may meet them too."""
        return table.ledger + (table_scope.ledger | questionnaire.ledger)

    overview = overview_of(survey, reading)
    if len(faults.messages) == earlier_faults:
        _check_official_rates(document, overview, faults)
    return Assembled(survey, overview, scope, order, rows)


def _readable(
    table_scope: TableScope,
    places: Mapping[Tree, str],
    read: Callable[[Scope, Tree], Floats],
    faults: Faults,
) -> list[Tree]:
    """The expressions that can be read on every row. The others are added to `faults`."""
    readable = []
    for tree, place in places.items():
        with faults.collect(place):
            for scope in table_scope.scopes(tree):
                read(scope, tree)
            readable.append(tree)
    return readable


def _questionnaire(
    document: Document, outline: Outline, table: Table, wanted: Wanted, faults: Faults
) -> Questionnaire:
    summaries = [item for join in document.spec.data.join for item in join.columns.items()]
    counts = [name for name, summary in summaries if summary.strip() == "count()"]
    sizes = {*counts, *map(name_of, outline.sampling["size"])}
    questionnaire = Questionnaire(table, outline, sizes, wanted.factors, wanted.areas)
    for name, key in outline.entries.items():
        with faults.collect(document.where("indicators", key)):
            questionnaire.add(Name(name))
    for factor, place in wanted.factors.items():
        with faults.collect(place):
            questionnaire.add(factor)
    for name, rule in outline.rules.items():
        with faults.collect(document.where("indicators", outline.entries[name], "valid")):
            questionnaire.add_rule(name, rule)
    return questionnaire


def _area_questions(
    questionnaire: Questionnaire, outline: Outline, wanted: Wanted, faults: Faults
) -> dict[str, str]:
    """Adds the question that gives each `area=`, and returns its name by the area's."""
    questions = {}
    for area, place in wanted.areas.items():
        larger = outline.places[: outline.places.index(area)] if area in outline.places else ()
        with faults.collect(place):
            questions[name_of(area)] = questionnaire.add_area(area, larger).name
    return questions


def _with_places(survey: Survey, outline: Outline, scope: Scope, order: Ints) -> Survey:
    levels = places_in(scope, outline.places)
    geography = replace(
        survey.geography,
        levels={level: names for level, (_, names) in levels.items()},
        cluster_columns=tuple(map(name_of, outline.sampling["cluster"])),
    )
    places = {level: place[order] for level, (place, _) in levels.items()}
    return replace(survey, places=places, geography=geography)


def _lines(
    document: Document,
    outline: Outline,
    table_scope: TableScope,
    sampling: Sampling,
    faults: Faults,
) -> Lines | None:
    lines = None
    with faults.collect(document.where("welfare")):
        if outline.welfare:
            if not (table_scope.profile(outline.welfare).numbers() > 0).any():
                raise PovspecError("no household has welfare above zero")
            lines = Lines(table_scope, outline.welfare, sampling)
    for position, (name, tree) in enumerate(outline.lines.items()):
        with faults.collect(document.where("lines", name)):
            earlier = set(list(outline.lines)[:position])
            if lines is None or (earlier - set(lines.trees)) & set(names(tree)):
                raise AlreadyReported
            lines.add(name, tree)
    return lines


def _check_official_rates(document: Document, overview: Overview, faults: Faults) -> None:
    for name, line in document.spec.lines.items():
        with faults.collect(document.where("lines", name)):
            if line.expect and name in overview.rates:
                rate = overview.rates[name].estimate
                check_official_rate(line.expect, rate, document.spec.survey.count)


def _line_errors(
    lines: Lines, scope: Scope, order: Ints, survey: Survey
) -> dict[str, list[LineError]]:
    """For each estimated line, the error from each quantile that it is built on."""
    assert survey.welfare is not None
    welfare, weight = survey.welfare, survey.weight
    errors = defaultdict(list)
    for call, quantile in lines.quantiles.items():
        among = lines.among(scope, call)[order]
        below = np.where(among, welfare < quantile.value, np.nan)
        shifts = likely_shifts(below, weight, survey.design)
        if shifts[-1] > 0:
            moved: dict[str, list[Floats]] = defaultdict(list)
            for value in weighted.quantile(welfare[among], weight[among], quantile.share + shifts):
                for name, line in lines.supposing(scope, call, value).items():
                    moved[name].append(line[order])
            for name, values in moved.items():
                errors[name].append(line_error(below, shifts, welfare, weight, values))
    return dict(errors)


def _checked_flag(table_scope: TableScope, tree: Tree) -> Tree:
    """A target that is a column must say who is poor with 0 and 1, or the like."""
    column = table_scope.profile(tree)
    try:
        truth(column)
    except PovspecError:
        seen = sorted(filter(None, column.entries.spellings[:50]))
        raise PovspecError(
            f"the target {text(tree)} must be 0/1 or true/false, or a line's name, and it holds "
            f"{some(seen)}. Say who is poor under derive, as is_poor: {text(tree)} == 1"
        ) from None
    return tree
