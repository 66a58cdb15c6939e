"""The tool as a printable checklist."""

import math
from dataclasses import dataclass
from string import ascii_uppercase

from povspec.errors import PovspecError
from povspec.export import wording
from povspec.export.asking import check_wording
from povspec.export.card.chances import Block, chances, chances_title
from povspec.export.card.columns import Columns, columns_by_page
from povspec.export.card.counts import whole_count
from povspec.export.card.decisions import Choices, Stop, decisions, stops
from povspec.export.card.groups import Groups
from povspec.export.card.items import Item, Items
from povspec.export.card.limits import Parts
from povspec.export.program import tracing_of
from povspec.export.replay import without_stops
from povspec.report.writers.latex import wrapping
from povspec.report.writers.templating import Templates
from povspec.tool.listing import exact
from povspec.tool.rule import Additive
from povspec.tool.tool import Tool
from povspec.tool.tracing import Tracing
from povspec.translation import Language

_TYPE_SIZES = (10, 9.5, 9, 8.5, 8, 7.5, 7)  # in points; the largest that fits one page is used
_MM_A_POINT = 0.3528
_PAGE_MM = (188, 275)  # A4, within the margins
_GRID_COLUMNS = 3
_GROUP_MM = 7.5  # the width of a group's column of points
_STOP_LINES = 9  # of the total so far, and of the box that says when to stop
_TITLE_LETTERS = 18  # there is room for, over all the groups' columns


@dataclass(frozen=True)
class Page:
    """A whole card. Only a tool with many groups needs more than one."""

    instructions: list[str]
    items: list[Item]
    titles: list[str]  # of the columns of points
    stops: dict[int, Stop]  # under the number of the item that each follows
    decisions: list[Choices]
    chances_title: str
    chances: list[Block]


def card(
    tool: Tool,
    suffix: str,
    *,
    ask: str = "",
    hide_points: bool = False,
    language: str = "",
    full: bool = False,
) -> bytes:
    """A checklist with points, a box for the decision and a look-up, as .html or .tex."""
    if full or tool.stopped_by:
        tool = without_stops(tool)
    assert isinstance(tool.rule, Additive)
    speaking = wording.one_language(tool, language)
    if suffix == ".tex" and speaking.right_to_left:
        raise PovspecError("the LaTeX card cannot run from right to left. Write it as .html")
    tracing = tracing_of(tool, ask, form=True)
    check_wording([tool.by_name[name] for name, read in tracing.plan.items() if read], [speaking])
    by_group = [] if hide_points else columns_by_page(tool)
    if hide_points:
        pages = [_page_without_points(tool, tracing, speaking)]
    elif by_group:
        pages = [_page(tool, tracing, each, speaking) for each in by_group]
    else:
        pages = [_page(tool, tracing, None, speaking)]
    constants = [speaking.numeral(exact(total.constant)) for total in tool.rule.sums]
    across = len(pages[0].titles)
    columns = 2 if by_group or across < 3 else 1
    has_whole_points = tool.decision.points or whole_count(tool) is not None
    points_mm: float = 20 if has_whole_points or hide_points else 36
    if by_group:
        points_mm = 10 + across * _GROUP_MM
    templates = Templates(latex=suffix == ".tex")
    templates.environment.filters["wrapping"] = wrapping
    return templates.render(
        "card.tex.j2" if suffix == ".tex" else "card.html.j2",
        language=speaking,
        say=speaking.say,
        title=wording.title_of(tool, speaking),
        pages=pages,
        across=across,
        constants=constants if across and set(constants) != {"0"} else [],
        points=has_whole_points,
        by_group=bool(by_group),
        columns=columns,
        grid_columns=_GRID_COLUMNS,
        size=min(_type_size(page, columns, points_mm) for page in pages),
        wide=across > 6,
    ).encode()


def _page_without_points(tool: Tool, tracing: Tracing, language: Language) -> Page:
    say = language.say
    instructions = [say("Tick one answer to each question. If it is not listed, write it down.")]
    return Page(
        instructions=instructions + _cannot_stop(tool, language),
        items=Items(tool, tracing, language, hide_points=True).all(),
        titles=[],
        stops={},
        decisions=[],
        chances_title="",
        chances=[],
    )


def _page(tool: Tool, tracing: Tracing, columns: Columns | None, language: Language) -> Page:
    count = whole_count(tool)
    with_points = count.printed(tool) if count else tool
    items = Items(with_points, tracing, language, hide_points=False, columns=columns)
    printed = items.all()
    groups = Groups(tracing, items.names, columns, language)
    titles = _group_titles(tool, columns, groups) if columns else _column_titles(tool, language)
    ends = {}
    if tool.interview and tool.decision.points:
        ends = stops(Parts(tool, tool.interview, tracing, columns), groups)
    instructions = _instructions(tool, language)
    if columns and not columns.has_every_group:
        number = items.names.index(tracing.base[columns.by]) + 1
        instructions.insert(
            0,
            language.say(
                "This page is only for the answers that question {number} lists. The others have "
                "pages of their own.",
                number=number,
            ),
        )
    if count:
        sentence = language.say(
            "The total divided by {scale} is the household's weighted share of the deprivations.",
            scale=count.scale,
        )
        instructions.append(sentence)
    title = chances_title(tool, groups)
    if ends:
        instructions.append(
            language.say(
                "Add up at the end of each part. Do not stop there if that whole part is "
                "unanswered, or more than half of the questions so far."
            )
        )
        title += ". " + language.say("Only for the total of every part.")
    return Page(
        instructions=instructions + ([] if ends else _cannot_stop(tool, language)),
        items=printed,
        titles=titles,
        stops=ends,
        decisions=decisions(tool, groups, titles, count),
        chances_title=title,
        chances=chances(tool, groups, count),
    )


def _column_titles(tool: Tool, language: Language) -> list[str]:
    numbers = range(1, tool.decision.classes + 1)
    titles = [language.say("Class {number}", number=number) for number in numbers]
    return titles or [language.say("Points")]


def _group_titles(tool: Tool, columns: Columns, groups: Groups) -> list[str]:
    """Short names, or else letters. A number, or yes and no, could be taken for an answer."""
    found = groups.names([columns.positions])
    names = [found.get((column,), "") for column in range(len(columns.sums))]
    are_words = tool.by_name[groups.tracing.base[columns.by]].kind != "binary"
    are_short = all(name.isalpha() and len(name) * len(names) <= _TITLE_LETTERS for name in names)
    return names if are_words and are_short else list(ascii_uppercase[: len(names)])


def _instructions(tool: Tool, language: Language) -> list[str]:
    say = language.say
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


def _cannot_stop(tool: Tool, language: Language) -> list[str]:
    sentence = language.say("Ask every question: on this card, the interview cannot stop early.")
    return [sentence] if tool.interview else []


def _type_size(page: Page, columns: int, points_mm: float) -> float:
    """The largest size at which the card should fit one page, going by its count of letters."""
    page_width, page_height = _PAGE_MM
    text_width = page_width / columns - points_mm
    lookup_height = sum(3.2 * (1 + len(block.lines)) + 1 for block in page.chances)
    # Less the title, the fields and the instructions.
    room = page_height - 24 - 3 * len(page.instructions) - lookup_height
    boxes = 3 + sum(map(_table_lines, page.decisions))
    titles = len(page.items) if len(page.titles) > 1 else 0
    for size in _TYPE_SIZES:
        letters = text_width / (0.54 * size * _MM_A_POINT)
        lines = [_lines_in(item, letters) for item in page.items]
        for number, stop in page.stops.items():  # a stop is never parted from its item
            lines[number - 1] += _STOP_LINES + _table_lines(stop.choices)
        # An item is not split, so one column may be longer than the other by about half of one.
        longest_column = (sum(lines) + titles + boxes) / columns + max(lines, default=0) / 2 + 1.5
        if longest_column * 1.22 * size * _MM_A_POINT <= room:
            return size
    return _TYPE_SIZES[-1]


def _table_lines(choices: Choices) -> int:
    return len(choices.table.rows) + 2 if choices.table else 0


def _lines_in(item: Item, letters_a_line: float) -> float:
    texts = [item.question, item.aside]
    for case in item.cases:
        texts += [case.condition, *(line.answer for line in case.lines)]
    grids = sum(len(case.grid) for case in item.cases) / _GRID_COLUMNS
    return sum(math.ceil(len(text) / letters_a_line) for text in texts) + grids + 1
