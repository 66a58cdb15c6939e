"""Other surveys, read through the questions of the first and scored by its frozen tools."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from povspec.arrays import Flags, Ints
from povspec.errors import Faults, PovspecError
from povspec.files.frame import Source
from povspec.files.names import Names
from povspec.language.document import Document
from povspec.language.spec import Indicator
from povspec.language.tree import Name
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.plugin.registry import Registry
from povspec.survey.assembly import Wanted, assemble, columns_for
from povspec.survey.overview import Overview
from povspec.survey.survey import Survey
from povspec.tables.database import Database
from povspec.tables.dataset import open_data
from povspec.tables.evaluation import Scope, inputs_of
from povspec.tables.outline import Outline, outline_of
from povspec.tables.table import Table
from povspec.tool.gates.assurances import Assurances
from povspec.tool.gates.audit import Miscoding, audit_of
from povspec.tool.gates.labels_or_codes import unlabelled_cells
from povspec.tool.gates.miscoding import find_miscodings
from povspec.tool.gates.responses import sources
from povspec.tool.tool import Tool
from povspec.training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Wave:
    """Another survey, on which the frozen tools are judged."""

    survey: Survey  # weights, design and who is poor; answers are read for each tool
    overview: Overview
    paths: tuple[Path, ...]
    cells: "WaveCells | None"  # only while `run` lasts


@dataclass(frozen=True, eq=False)
class WaveCells:
    """A wave's table, from which each tool reads its answers."""

    scope: Scope
    order: Ints  # the scope's row numbers, in the survey's order
    names: Names
    own: frozenset[str]  # columns that the wave derives in its own way

    def responses(self, tool: Tool) -> "WaveAnswers":
        """The wave's households through both of the tool's gates."""
        plan, assurances = tool.sources(self.names, self.own), Assurances()
        cells = {
            name: unlabelled_cells(self.scope.column(column).everyone)
            for name, column in assurances.unclear_columns(tool.by_name, plan).items()
        }
        tool = replace(tool, questions=assurances.as_read(tool.by_name, cells))
        responses = tool.read(plan, self.scope.column, self.scope.frame.origin)
        return WaveAnswers(
            answers={name: stored[self.order] for name, stored in responses.answers.items()},
            unscored=responses.unscored[self.order],
            causes=responses.unscored_by_cause(FEWEST_HOUSEHOLDS),
            miscodings=find_miscodings(tool.expected, audit_of(tool.expected, plan, responses)),
        )


@dataclass(frozen=True, eq=False)
class WaveAnswers:
    """Rows are in the order of the wave's `survey`."""

    answers: dict[str, Any]
    unscored: Flags
    causes: Counter[
        str
    ]  # why households are not scored, without an answer that only one or two gave
    miscodings: list[Miscoding]


def load_wave(
    first: Document,
    name: str,
    outline: Outline,
    survey: Survey,
    recipes: Sequence[Recipe],
    asked: Wanted,
    registry: Registry,
    database: Database,
    given: Source | None,
) -> Wave:
    document, faults = first.for_wave(name), Faults()
    place, own = first.where("waves", name), frozenset(first.spec.waves[name].derive)
    source = open_data(document, registry.reader, database, given, words=first.words())
    later = outline_of(document, source.names, faults, optional=set(first.spec.derive) - own)
    said = {
        later.names.resolve(key): Indicator(missing=indicator.missing)
        for key, indicator in outline.indicators.items()
        if indicator.missing and key in source.names
    }
    flags, columns = {}, set()
    for target, (tree, _) in asked.flags.items():
        with faults.collect(place):
            flags[target] = (later.names.bind(tree), place)
    for recipe in recipes:
        for question in {q for term in recipe.terms for q in term.questions} | {recipe.by} - {""}:
            # Which candidates a selector will want is not known yet.
            with (Faults() if recipe.selectors else faults).collect(place):
                columns |= set(sources(survey.questions, [question], later.names, own).values())
    later, wanted = replace(later, indicators=said), Wanted({}, flags)
    answers = inputs_of([Name(column) for column in columns if column], later.derive)
    table = Table.read(database, source, sorted({*columns_for(later, wanted), *answers}))
    assembled = assemble(document, later, source, table, wanted, faults)
    if faults.messages:
        raise PovspecError(*sorted(faults.messages))
    return Wave(
        survey=replace(assembled.survey, census=None),  # frozen tools are judged on the sample
        overview=assembled.overview,
        paths=source.paths,
        cells=WaveCells(scope=assembled.scope, order=assembled.order, names=later.names, own=own),
    )
