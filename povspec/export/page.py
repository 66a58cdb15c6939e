"""The tool as one offline page for a phone."""

from collections.abc import Sequence

from markupsafe import Markup

from povspec.export import wording
from povspec.export.printing import Dialect
from povspec.export.program import program_of
from povspec.report.writers.templating import Templates
from povspec.tool.tool import Tool
from povspec.translation import ENGLISH

_PATTERNS = {
    "and": "({} && {})", "or": "({} || {})", "ifelse": "({} ? {} : {})", "^": "Math.pow({}, {})",
    **{name: f"Math.{name}({{}})" for name in ("log", "exp", "sqrt", "abs", "floor")},
}  # fmt: skip


def _pick(index: str, values: Sequence[float]) -> str:
    return f"[{', '.join(map(repr, values))}][{index}]"


def _cell(function: str, position: int) -> str:
    return f"cells[{position}].{function}"


def html(tool: Tool, suffix: str, *, ask: str = "", hide_points: bool = False) -> bytes:
    """One page that asks the questions and scores them, with no network."""
    program = program_of(tool, ask, form=True)
    script = Dialect(_PATTERNS, name=str, pick=_pick, cell=_cell, number=repr)
    # The steps hold only numbers and names of our own, so they are safe as script.
    steps = [
        Markup(f"const {name} = {script.print(tree)};") for name, tree in program.steps.items()
    ]
    results = {**program.outputs, "fault": program.fault, "reason": program.reason}
    results["undecided"] = program.undecided
    page = Templates().render(
        "form.html.j2",
        title=wording.title_of(tool, ENGLISH),
        program=program,
        steps=steps,
        results={name: Markup(script.print(tree)) for name, tree in results.items()},
        data={
            "names": [asked.question.name for asked in program.asked],
            "spellings": [asked.spellings for asked in program.asked],
            "reasons": [[reason.asked, *reason.texts(ENGLISH)] for reason in program.reasons],
            "points": tool.decision.points,
            "hide": hide_points,
        },
        hint=lambda question: wording.hint_of(question, ENGLISH),
        not_listed=wording.not_listed(ENGLISH),
    )
    return page.encode()
