"""New households on their way into a tool, a part at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from povspec.errors import Faults, PovspecError, located
from povspec.language.document import Document
from povspec.language.tree import Name, Tree, text
from povspec.language.words import fold
from povspec.plugin.registry import Registry
from povspec.survey.dataset import open_data
from povspec.survey.evaluation import Scope, inputs_of
from povspec.survey.frame import Part, Source
from povspec.survey.outline import derived
from povspec.survey.workers import Result, at_hand
from povspec.tool.responses import Responses
from povspec.tool.tool import Tool


@dataclass(frozen=True)
class Intake:
    """Small and picklable, so that it travels to workers with each part."""

    tool: Tool
    plan: dict[str, str | None]
    derive: Mapping[str, Tree]
    extras: Mapping[str, tuple[Tree, ...]]  # such as the id, the weight or the groups

    mixed: bool = False  # whether the parts are in several formats

    def map(self, work: "Work[Result]", source: Source) -> Iterator[Result]:
        """Each part's result, in order."""
        trees: list[Tree] = [Name(column) for column in self.plan.values() if column]
        trees += [tree for own in self.extras.values() for tree in own]
        parts, seen = source.parts(inputs_of(trees, self.derive)), dict[str, str]()
        for result, marks in at_hand().map(partial(self._read, work), parts):
            # A part knows only its own cells, so 1.250 may have been taken for a decimal too soon.
            for place, mark in marks.items():
                if seen.setdefault(place, mark) != mark:
                    raise PovspecError(
                        f"{place}: some rows suggest a decimal point, and others a decimal comma. "
                        "Say which it is, with --decimal or the spec's decimal"
                    )
            yield result

    def _read(self, work: "Work[Result]", part: Part) -> tuple[Result, dict[str, str]]:
        frame = part()
        scope, ids = Scope(frame, self.derive), self.extras.get("id", ())
        marks = {
            f"{frame.origin.files[0]}, column {name}": mark
            for name, column in frame.columns.items()
            if Name(name) not in ids and (mark := column.guessed_mark)
        }
        return work(self, scope, self.tool.read(self.plan, scope.column, frame.origin)), marks


Work = Callable[[Intake, Scope, Responses], Result]


def open_intake(
    tool: Tool,
    document: Document,
    registry: Registry,
    given: Source | None,
    extras: Mapping[str, Sequence[str]],
    with_id: bool = False,
) -> tuple[Intake, Source]:
    """What the spec derives in its own way outranks the tool's formula for it."""
    asked = [*tool.by_name, tool.id, *(source for own in extras.values() for source in own)]
    words = frozenset(filter(None, asked))
    source = open_data(document, registry.reader, given, words=words, strict=False)
    faults, formulas = Faults(document.faults), document.spec.derive
    supplied = {name for name in formulas if name in source.names}
    spec = document.spec.model_copy(
        update={"derive": {n: f for n, f in formulas.items() if n not in supplied}}
    )
    derive, names = derived(replace(document, spec=spec), source.names, faults, optional=formulas)
    own = [
        n
        for n, tree in derive.items()
        if n in tool.by_name and fold(text(tree)) != fold(tool.by_name[n].formula)
    ]
    bound: dict[str, tuple[Tree, ...]] = {}
    for key, sources in extras.items():
        with faults.at(key):
            bound[key] = tuple(names.expression(source) for source in sources)
    if with_id and not bound.get("id") and tool.id in names:
        with located("id"):
            bound["id"] = (Name(names.resolve(tool.id)),)
    with faults.at():
        plan = tool.sources(names, own)
    if faults.found:
        raise PovspecError(*faults.found)
    mixed = len({path.suffix.lower() for path in source.paths}) > 1
    return Intake(tool, plan, derive, bound, mixed), source
