"""An additive rule in words: for each question, what each answer adds to each sum."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.phrases import Numeral, joined, phrase
from povspec.questions.answers import BLANK, NO_ANSWER
from povspec.questions.question import Question
from povspec.questions.spans import band_names
from povspec.tool.decision import Decision
from povspec.tool.pieces import Bands, Lookup, Piece, Points, Value, codes_of
from povspec.tool.rule import Additive, Effect
from povspec.tool.tool import Tool
from povspec.translation import ENGLISH, Language

Row = tuple[str, Sequence[float | str]]  # an answer, and what it adds to each sum
BySum = list[list[Effect]]  # the effects of one entry, in each sum


@dataclass(frozen=True)
class Entry:
    """One table of a printed rule: what each answer to a question adds to each sum."""

    question: Question
    condition: str  # what multiplies it: a group, or the other side of an interaction
    rows: Sequence[Row]


def exact(value: float) -> str:
    """A number as text, to seven significant digits. Ten million or more is given whole."""
    if abs(value) >= 1e7:
        return Numeral(f"{value:.0f}")
    return Numeral(np.format_float_positional(value + 0.0, 7, fractional=False, trim="-"))


def limit_of(decision: Decision, sign: int = 1, language: Language = ENGLISH) -> str:
    """The totals that are selected as poor, in words, such as "34 or less".

    Args:
        decision: One that has a cut-off.
        sign: 1 if the total is the score, and -1 if it is minus the score.
        language: That of the words and the number.
    """
    assert decision.cut is not None
    if decision.points:
        return language.say("{high} or less", high=math.ceil(decision.cut) - 1)
    # A typed cut is kept a hair under its value, against rounding that a reader does not have.
    cut = language.numeral(exact(sign * round(decision.cut, 8)))
    return (
        language.say("below {cut}", cut=cut) if sign > 0 else language.say("above {cut}", cut=cut)
    )


def values_by_group(table: Lookup, tool: Tool) -> dict[str, float]:
    """A look-up of the decision's, such as its cuts, by the label of each group."""
    question = tool.by_name[table.question]
    labels, group_of_answer = question.groups(np.arange(len(question.answers)))
    return {
        labels[group]: value for group, value in zip(group_of_answer, table.values, strict=True)
    }


def limits_by_group(tool: Tool, sign: int = 1, language: Language = ENGLISH) -> dict[str, str]:
    """Under `cut_by`, `limit_of` for each group, by its label. Otherwise nothing."""
    decision = tool.decision
    cuts = values_by_group(decision.cuts, tool) if decision.cuts else {}
    return {group: limit_of(replace(decision, cut=cuts[group]), sign, language) for group in cuts}


def asking_order(tool: Tool) -> list[str]:
    """One question for each indicator, in the order in which they are asked."""
    return [name for name in tool.by_name if name in tool.counted]


def questions_of(tool: Tool, indicators: int | None = None) -> list[str]:
    """What an interviewer asks, in its wording and order: for all its indicators, or the first few.

    A formula with no wording of its own is asked as its inputs.
    """

    def asked_for(name: str) -> list[str]:
        question = tool.by_name[name]
        if question.text != name or not question.inputs or question.is_one_of:
            return [name]
        return [each for source in question.inputs for each in asked_for(source)]

    names = [each for name in asking_order(tool)[:indicators] for each in asked_for(name)]
    language = Language(tool.language)
    return [" ".join(tool.by_name[name].text_in(language).split()) for name in dict.fromkeys(names)]


def entries_of(tool: Tool) -> list[Entry]:
    """An additive tool's rule as tables: one for each question under each condition."""
    assert isinstance(tool.rule, Additive)
    sums = tool.rule.sums
    # These effects are one question's points times other factors, which become the condition.
    separable: dict[tuple[tuple[Piece, ...], str], BySum] = defaultdict(lambda: [[] for _ in sums])
    products: dict[tuple[Piece, ...], BySum] = defaultdict(lambda: [[] for _ in sums])
    for position, total in enumerate(sums):
        for effect in total.effects:
            if effect.is_separable:
                last = effect.pieces[-1]
                alone = replace(effect, pieces=(last,))
                separable[effect.pieces[:-1], last.question][position].append(alone)
            else:
                products[effect.pieces][position].append(effect)
    entries = []
    for (factors, name), effects in separable.items():
        question = tool.by_name[name]
        entries.append(Entry(question, _conditions(factors, tool), _rows(question, effects)))
    for pieces, effects in products.items():
        conditions = _conditions(pieces, tool)
        if all(isinstance(piece, Value) for piece in pieces):
            meaning = phrase("with x as 1 {conditions}", conditions=conditions)
        else:
            meaning = phrase("with x as 1 {conditions}, and otherwise 0", conditions=conditions)
        row = ("x", [sum_formula(in_sum) for in_sum in effects])
        entries.append(Entry(tool.by_name[pieces[-1].question], meaning, [row]))
    return entries


def level_names(table: Points, question: Question) -> list[str]:
    """The answer or band that each of the table's values is for."""
    if isinstance(table, Lookup):
        return question.answer_names()
    return band_names(table.edges, question.count)


def _rows(question: Question, sums: BySum) -> list[Row]:
    def contributions(stored: float) -> list[float | str]:
        answers = {question.name: np.array([stored])}
        return [float(sum(effect.of(answers)[0] for effect in effects)) for effects in sums]

    pieces = [effect.pieces[0] for effects in sums for effect in effects]
    rows: list[Row]
    if question.kind != "number":
        rows = [
            (name, contributions(position)) for position, name in enumerate(question.answer_names())
        ]
    elif any(isinstance(piece, Value) for piece in pieces):
        formulas = []
        for effects in sums:
            on_number = [effect for effect in effects if isinstance(effect.pieces[0], Value)]
            formulas.append(sum_formula(on_number))
        rows = [(phrase("the number, x"), formulas)]
    else:
        edges = sorted(
            {edge for piece in pieces if isinstance(piece, Bands) for edge in piece.edges}
        )
        names = band_names(tuple(edges), question.count)
        rows = [
            (name, contributions(start))
            for name, start in zip(names, [-np.inf, *edges], strict=True)
        ]
    rows += [(name, contributions(code)) for code, name in question.own_answers.items()]
    blank = np.nan if question.kind == "number" else BLANK
    return [*rows, (NO_ANSWER, contributions(blank))] if question.blanks else rows


def sum_formula(effects: Sequence[Effect]) -> str:
    """Effects of one number, as a formula in x."""
    return joined(map(_formula, effects), " + ") or "0"


def _formula(effect: Effect) -> str:
    sign = "-" if effect.centre > 0 else "+"
    inner = joined(["x", sign, exact(abs(effect.centre))]) if effect.centre else "x"
    shaped = {"absolute": "|" + inner + "|", "square": "(" + inner + ")^2"}
    shaped["identity"] = "(" + inner + ")" if effect.centre else "x"
    return joined([exact(effect.weight), "*", shaped[effect.shape]])


def _conditions(pieces: Sequence[Piece], tool: Tool) -> str:
    return joined((_condition(piece, tool.by_name[piece.question]) for piece in pieces), ", ")


def _condition(piece: Piece, question: Question) -> str:
    """A factor in words: "if urban is yes" for a dummy, and "times hhsize" for anything else."""
    coded = [(question.own_answers[code], value) for code, value in codes_of(piece)]
    blank = [*coded, (NO_ANSWER, piece.blank)] if question.blanks else coded
    if isinstance(piece, Value):
        return phrase("times {factor}", factor=question.name) + _multipliers(blank)
    if not any(piece.values) and piece.blank == 1:
        return phrase("if {question} has no answer", question=question.name)
    levels = [*zip(level_names(piece, question), piece.values, strict=True), *blank]
    if min(piece.values) >= 0 and max([*piece.values, *dict(coded).values()]) == 1:
        whole = _any_of([name for name, value in levels if value == 1])
        partial = [(name, value) for name, value in levels if value not in (0, 1)]
        condition = phrase("if {question} is {answer}", question=question.name, answer=whole)
        return condition + _multipliers(partial)
    return phrase("times {factor}", factor=question.name) + _multipliers(levels)


def _any_of(names: Sequence[str]) -> str:
    """As "a or b or c". It is built by halves, so that a long list is not nested deeply."""
    if len(names) == 1:
        return names[0]
    half = len(names) // 2
    return phrase("{one} or {other}", one=_any_of(names[:half]), other=_any_of(names[half:]))


def _multipliers(levels: Sequence[tuple[str, float]]) -> str:
    listed = [
        phrase("{answer}: times {factor}", answer=name, factor=exact(value))
        for name, value in levels
    ]
    return " (" + joined(listed, "; ") + ")" if levels else ""
