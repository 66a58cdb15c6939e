"""The tool as a printable checklist."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.special import logit, ndtri

from povspec.export import wording
from povspec.export.program import lower
from povspec.questions.question import NO_ANSWER
from povspec.questions.ranges import Range
from povspec.report.writers.latex import wrapping
from povspec.report.writers.templating import Templates
from povspec.tool.listing import Entry, entries_of, exact, limit_of
from povspec.tool.rule import Additive
from povspec.tool.tool import Tool

_ROWS_A_COLUMN = 40


@dataclass(frozen=True)
class Item:
    question: str
    aside: str
    rows: list[tuple[str, list[str]]]  # an answer, and what it adds to each sum


def card(tool: Tool, suffix: str, *, hide_points: bool = False) -> bytes:
    """A one-page checklist with points and look-up, as .html or .tex."""
    assert isinstance(tool.rule, Additive)
    decision, sums = tool.decision, tool.rule.sums
    items = _blank_items(tool) if hide_points else [_item(entry) for entry in entries_of(tool)]
    titles = [f"Class {k + 1}" for k in range(len(sums))] if decision.classes else ["Points"]
    rows = sum(len(item.rows) + 1 for item in items)
    templates = Templates(latex=suffix == ".tex")
    templates.environment.filters["wrapping"] = wrapping
    return templates.render(
        "card.tex.j2" if suffix == ".tex" else "card.html.j2",
        title=wording.title_of(tool),
        items=items,
        titles=[] if hide_points else titles,
        constants=[]
        if hide_points or not any(s.constant for s in sums)
        else [exact(s.constant) for s in sums],
        instructions=_instructions(tool, hide_points),
        lookup=None if hide_points else _lookup(tool),
        points=decision.points,
        columns=2 if rows > _ROWS_A_COLUMN / 2 and (len(sums) < 3 or hide_points) else 1,
        dense=rows > 2 * _ROWS_A_COLUMN or len(sums) > 4,
        wide=len(sums) > 6 and not hide_points,
    ).encode()


def _item(entry: Entry) -> Item:
    question = entry.question
    rows = [
        (answer, [v if isinstance(v, str) else exact(v) for v in own]) for answer, own in entry.rows
    ]
    if question.kind != "number" and len(rows) > 8:  # a long list reads better by its points
        by_points = groupby(
            sorted(rows, key=lambda row: list(map(float, row[1]))), lambda row: row[1]
        )
        rows = [("; ".join(answer for answer, _ in own), points) for points, own in by_points]
    worked = (
        question.formula
        and question.formula != question.text
        and not question.formula.startswith("one_of")
    )
    asides = [
        f"Work it out as {question.formula}." if worked else "",
        entry.condition and f"Only {entry.condition}."
        if entry.condition.startswith("if")
        else entry.condition,
    ]
    return Item(question.text, " ".join(filter(None, asides)), rows)


def _blank_items(tool: Tool) -> list[Item]:
    """Bands and merged answers would give the points away, so every answer is asked as it is."""
    plan = lower(tool, form=True).asked
    return [
        Item(
            q.text,
            "",
            [
                (name, [])
                for name in [
                    *(q.answer_names() if q.kind != "number" else ["the number:"]),
                    *[NO_ANSWER] * q.blanks,
                ]
            ],
        )
        for q in (asked.question for asked in plan)
    ]


def _instructions(tool: Tool, hide_points: bool) -> list[str]:
    decision = tool.decision
    if hide_points:
        ticking = "Tick one answer to each question. If the answer is not listed, write it down."
        return [ticking, *_possible_answers(tool)]
    found = [
        "Tick one answer to each question, and add up "
        + ("each column." if decision.classes else "the points.")
    ]
    if decision.classes:
        found.append(
            "The column with the lowest total is the household's class; in a tie, the first."
        )
    if decision.poor_class and decision.classes > 1:
        found.append("Class 1 is selected as poor.")
    if decision.cut is not None:
        found.append(f"The household is selected as poor if its total is {limit_of(decision)}.")
    if decision.quintiles:
        starts = [f"{int(np.ceil(q))}" if decision.points else exact(q) for q in decision.quintiles]
        found.append(
            f"Quintiles 2, 3, 4 and 5 start at {', '.join(starts)}; quintile 1 is the poorest."
        )
    found.append(
        "Do not score the household if an answer is not listed, if a question without a "
        f'"{NO_ANSWER}" line is unanswered, or if more than half are unanswered.'
    )
    return [*found, *_possible_answers(tool)]


def _possible_answers(tool: Tool) -> list[str]:
    """The range of each number that is asked, and each `valid` rule."""
    questions = [asked.question for asked in lower(tool, form=True).asked]
    checks = [f"{q.name}: {q.allowed}" for q in questions if q.allowed != Range()]
    checks += [question.valid for question in tool.questions if question.valid]
    return (
        [f"Only these answers are possible, and can be scored. {'; '.join(checks)}."]
        if checks
        else []
    )


def _lookup(tool: Tool) -> dict[str, object] | None:
    """Blocks of totals side by side, each with its probability of being poor under each line."""
    decision = tool.decision
    if decision.lookups:
        lines, totals = list(decision.lookups), [str(points) for points in range(101)]
        percents = [[f"{100 * p:.1f}" for p in table] for table in decision.lookups.values()]
    elif decision.curve and decision.curve.slope and not decision.classes:
        shares = np.array([99, 95, *range(90, 0, -10), 5, 1]) / 100
        index = ndtri(shares) if decision.curve.link == "probit" else logit(shares)
        lines, percents = [tool.target], [[f"{100 * share:.0f}" for share in shares]]
        totals = [f"{own:.3f}" for own in (index - decision.curve.intercept) / decision.curve.slope]
    else:
        return None
    across = 21 if decision.lookups else len(totals)
    blocks = [
        {
            "totals": totals[at : at + across],
            "lines": [
                (line, own[at : at + across]) for line, own in zip(lines, percents, strict=True)
            ],
        }
        for at in range(0, len(totals), across)
    ]
    return {"blocks": blocks, "across": across}
