"""The tool as a printable checklist."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.special import logit, ndtri

from povspec.export import wording
from povspec.export.program import program_of
from povspec.questions.answers import NO_ANSWER
from povspec.questions.ranges import Range
from povspec.report.writers.latex import wrapping
from povspec.report.writers.templating import Templates
from povspec.tool.listing import Entry, entries_of, exact, limit_of
from povspec.tool.rule import Additive
from povspec.tool.tool import Tool

_ROWS_A_COLUMN = 40
Row = tuple[str, list[str]]  # an answer, and what it adds to each sum


@dataclass(frozen=True)
class Item:
    """One question as the card prints it, with any note on when or how to answer it."""

    question: str
    aside: str
    rows: list[Row]


def card(tool: Tool, suffix: str, *, hide_points: bool = False) -> bytes:
    """A one-page checklist with points and look-up, as .html or .tex."""
    assert isinstance(tool.rule, Additive)
    decision, sums = tool.decision, tool.rule.sums
    items = _blank_items(tool) if hide_points else [_item(entry) for entry in entries_of(tool)]
    titles = ["Points"]
    if decision.classes:
        titles = [f"Class {number}" for number in range(1, len(sums) + 1)]
    constants = []
    if not hide_points and any(total.constant for total in sums):
        constants = [exact(total.constant) for total in sums]
    rows = sum(len(item.rows) + 1 for item in items)
    templates = Templates(latex=suffix == ".tex")
    templates.environment.filters["wrapping"] = wrapping
    return templates.render(
        "card.tex.j2" if suffix == ".tex" else "card.html.j2",
        title=wording.title_of(tool),
        items=items,
        titles=[] if hide_points else titles,
        constants=constants,
        instructions=_instructions(tool, hide_points),
        lookup=None if hide_points else _lookup(tool),
        points=decision.points,
        columns=2 if rows > _ROWS_A_COLUMN / 2 and (len(sums) < 3 or hide_points) else 1,
        dense=rows > 2 * _ROWS_A_COLUMN or len(sums) > 4,
        wide=len(sums) > 6 and not hide_points,
    ).encode()


def _item(entry: Entry) -> Item:
    question = entry.question
    rows = []
    for answer, points in entry.rows:
        rows.append((answer, [cell if isinstance(cell, str) else exact(cell) for cell in points]))
    if question.kind != "number" and len(rows) > 8:  # a long list reads better by its points
        rows = _merged_by_points(rows)
    asides = []
    formula = question.formula
    if formula and formula != question.text and not formula.startswith("one_of"):
        asides.append(f"Work it out as {formula}.")
    if entry.condition.startswith("if"):
        asides.append(f"Only {entry.condition}.")
    elif entry.condition:
        asides.append(entry.condition)
    return Item(question.text, " ".join(asides), rows)


def _merged_by_points(rows: list[Row]) -> list[Row]:
    """One row for all the answers that have the same points, from the lowest points up."""
    ordered = sorted(rows, key=lambda row: [float(cell) for cell in row[1]])
    merged = []
    for points, group in groupby(ordered, key=lambda row: row[1]):
        merged.append(("; ".join(answer for answer, _ in group), points))
    return merged


def _blank_items(tool: Tool) -> list[Item]:
    """Bands and merged answers would give the points away, so every answer is asked as it is."""
    items = []
    for asked in program_of(tool, form=True).asked:
        question = asked.question
        answers = ["the number:"] if question.kind == "number" else question.answer_names()
        if question.blanks:
            answers = [*answers, NO_ANSWER]
        items.append(Item(question.text, aside="", rows=[(answer, []) for answer in answers]))
    return items


def _instructions(tool: Tool, hide_points: bool) -> list[str]:
    decision = tool.decision
    if hide_points:
        ticking = "Tick one answer to each question. If the answer is not listed, write it down."
        return [ticking, *_possible_answers(tool)]
    sentences = [
        "Tick one answer to each question, and add up "
        + ("each column." if decision.classes else "the points.")
    ]
    if decision.classes:
        sentences.append(
            "The column with the lowest total is the household's class; in a tie, the first."
        )
    if decision.poor_class and decision.classes > 1:
        sentences.append("Class 1 is selected as poor.")
    if decision.cut is not None:
        sentences.append(f"The household is selected as poor if its total is {limit_of(decision)}.")
    if decision.quintiles:
        starts = [
            f"{int(np.ceil(start))}" if decision.points else exact(start)
            for start in decision.quintiles
        ]
        sentences.append(
            f"Quintiles 2, 3, 4 and 5 start at {', '.join(starts)}; quintile 1 is the poorest."
        )
    sentences.append(
        "Do not score the household if an answer is not listed, if a question without a "
        f'"{NO_ANSWER}" line is unanswered, or if more than half are unanswered.'
    )
    return [*sentences, *_possible_answers(tool)]


def _possible_answers(tool: Tool) -> list[str]:
    """The range of each number that is asked, and each `valid` rule."""
    questions = [asked.question for asked in program_of(tool, form=True).asked]
    checks = [
        f"{question.name}: {question.allowed}"
        for question in questions
        if question.allowed != Range()
    ]
    checks += [question.valid for question in tool.questions if question.valid]
    if not checks:
        return []
    return [f"Only these answers are possible, and can be scored. {'; '.join(checks)}."]


def _lookup(tool: Tool) -> dict[str, object] | None:
    """Blocks of totals side by side, each with its probability of being poor under each line."""
    decision = tool.decision
    if decision.lookups:
        lines = list(decision.lookups)
        totals = [str(points) for points in range(101)]
        percents = [[f"{100 * p:.1f}" for p in table] for table in decision.lookups.values()]
    elif decision.curve and decision.curve.slope and not decision.classes:
        shares = np.array([99, 95, *range(90, 0, -10), 5, 1]) / 100
        index = ndtri(shares) if decision.curve.link == "probit" else logit(shares)
        lines = [tool.target]
        percents = [[f"{100 * share:.0f}" for share in shares]]
        scores = (index - decision.curve.intercept) / decision.curve.slope
        totals = [f"{score:.3f}" for score in scores]
    else:
        return None
    across = 21 if decision.lookups else len(totals)
    blocks = []
    for start in range(0, len(totals), across):
        block = slice(start, start + across)
        rows = [(line, row[block]) for line, row in zip(lines, percents, strict=True)]
        blocks.append({"totals": totals[block], "lines": rows})
    return {"blocks": blocks, "across": across}
