"""The tool as a printable checklist."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtri

from povspec.errors import PovspecError
from povspec.export import verdicts, wording
from povspec.export.asking import check_wording
from povspec.export.card.items import Item, Items
from povspec.export.program import tracing_of
from povspec.report.writers.latex import wrapping
from povspec.report.writers.templating import Templates
from povspec.tool.listing import exact, limit_of
from povspec.tool.rule import Additive
from povspec.tool.tool import Tool
from povspec.translation import Language

_TYPE_SIZES = (10, 9.5, 9, 8.5, 8, 7.5, 7)  # in points; the largest that fits one page is used
_MM_A_POINT = 0.3528
_PAGE_MM = (188, 275)  # A4, within the margins
_GRID_COLUMNS = 3
_TOTALS_ACROSS = 26


@dataclass(frozen=True)
class Block:
    """Totals side by side, and under them the chance of being poor by each poverty line."""

    totals: list[str]
    lines: list[tuple[str, list[str]]]


def card(
    tool: Tool, suffix: str, *, ask: str = "", hide_points: bool = False, language: str = ""
) -> bytes:
    """A checklist with points, a box for the decision and a look-up, as .html or .tex."""
    assert isinstance(tool.rule, Additive)
    speaking = wording.one_language(tool, language)
    if suffix == ".tex" and speaking.right_to_left:
        raise PovspecError("the LaTeX card cannot run from right to left. Write it as .html")
    tracing = tracing_of(tool, ask, form=True)
    check_wording([tool.by_name[name] for name, read in tracing.plan.items() if read], [speaking])
    items = Items(tool, tracing, speaking, hide_points).all()
    titles = [] if hide_points else _column_titles(tool, speaking)
    constants = [speaking.numeral(exact(total.constant)) for total in tool.rule.sums]
    blocks = [] if hide_points else _chances(tool, speaking)
    columns = 2 if len(titles) < 3 else 1
    templates = Templates(latex=suffix == ".tex")
    templates.environment.filters["wrapping"] = wrapping
    return templates.render(
        "card.tex.j2" if suffix == ".tex" else "card.html.j2",
        language=speaking,
        say=speaking.say,
        title=wording.title_of(tool, speaking),
        instructions=_instructions(tool, speaking, hide_points),
        items=items,
        titles=titles,
        constants=constants if titles and set(constants) != {"0"} else [],
        choices=_decisions(tool, speaking) if titles else [],
        blocks=blocks,
        points=tool.decision.points,
        columns=columns,
        grid_columns=_GRID_COLUMNS,
        size=_type_size(items, blocks, columns, tool.decision.points or hide_points),
        wide=len(titles) > 6,
    ).encode()


def _column_titles(tool: Tool, language: Language) -> list[str]:
    numbers = range(1, tool.decision.classes + 1)
    titles = [language.say("Class {number}", number=number) for number in numbers]
    return titles or [language.say("Points")]


def _instructions(tool: Tool, language: Language, hide_points: bool) -> list[str]:
    say = language.say
    if hide_points:
        return [say("Tick one answer to each question. If it is not listed, write it down.")]
    sentences = [say("Tick one answer to each question, write its points in the box, and add up.")]
    if tool.decision.classes:
        sentences.append(
            say("The column with the lowest total is the household's class; in a tie, the first.")
        )
    sentences.append(
        say(
            "Do not score the household if an answer is not listed or not allowed, if a question "
            'without a "no answer" line is unanswered, or if more than half are unanswered.'
        )
    )
    return sentences


def _decisions(tool: Tool, language: Language) -> list[list[str]]:
    """The choices in the decision box, in sets from each of which one is ticked."""
    say, decision = language.say, tool.decision
    sets = []
    if decision.classes:
        sets.append([say("Class 1, the worst off"), *_column_titles(tool, language)[1:]])
    if verdicts.selects(tool) and decision.classes != 1:
        when = say("Class {number}", number=1)
        if not decision.classes:
            when = say("total {limit}", limit=limit_of(decision, language=language))
        selected = f"{verdicts.selection(tool, True, language)} ({when})"
        sets.append([selected, verdicts.selection(tool, False, language)])
    if decision.quintiles:
        starts = [math.ceil(start) if decision.points else start for start in decision.quintiles]
        later = [
            say("Quintile {number}: from {start}", number=n, start=language.numeral(exact(start)))
            for n, start in enumerate(starts, 2)
        ]
        sets.append([say("Quintile 1, the poorest"), *later])
    return sets


def _chances(tool: Tool, language: Language) -> list[Block]:
    decision = tool.decision
    if decision.lookups:
        totals = [str(points) for points in range(101)]
        percents = {
            line: [language.number(100 * chance, 1) for chance in table]
            for line, table in decision.lookups.items()
        }
    elif decision.curve and decision.curve.slope and not decision.classes:
        shares = np.array([99, 95, *range(90, 0, -10), 5, 1]) / 100
        index = ndtri(shares) if decision.curve.link == "probit" else logit(shares)
        scores = (index - decision.curve.intercept) / decision.curve.slope
        totals = [language.number(score, 3) for score in scores]
        percents = {tool.target: [language.number(100 * share, 0) for share in shares]}
    else:
        return []
    if len(percents) == 1:  # its name is the spec's, and tells a worker nothing
        (row,) = percents.values()
        percents = {"%": row}
    blocks = []
    for start in range(0, len(totals), _TOTALS_ACROSS):
        block = slice(start, start + _TOTALS_ACROSS)
        blocks.append(Block(totals[block], [(line, row[block]) for line, row in percents.items()]))
    return blocks


def _type_size(items: list[Item], blocks: list[Block], columns: int, short_points: bool) -> float:
    """The largest size at which the card should fit one page, going by its count of letters."""
    page_width, page_height = _PAGE_MM
    text_width = page_width / columns - (20 if short_points else 36)
    lookup_height = sum(3.2 * (1 + len(block.lines)) + 1 for block in blocks)
    room = page_height - 30 - lookup_height  # less the title, the fields and the instructions
    for size in _TYPE_SIZES:
        letters = text_width / (0.54 * size * _MM_A_POINT)
        lines = [_lines_in(item, letters) for item in items]
        # An item is not split, so one column may be longer than the other by about half of one.
        longest_column = sum(lines) / columns + max(lines, default=0) / 2 + 3
        if longest_column * 1.22 * size * _MM_A_POINT <= room:
            return size
    return _TYPE_SIZES[-1]


def _lines_in(item: Item, letters_a_line: float) -> float:
    texts = [item.question, item.aside]
    for case in item.cases:
        texts += [case.condition, *(line.answer for line in case.lines)]
    grids = sum(len(case.grid) for case in item.cases) / _GRID_COLUMNS
    return sum(math.ceil(len(text) / letters_a_line) for text in texts) + grids + 1
