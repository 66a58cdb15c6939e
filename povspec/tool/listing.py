"""An additive rule in words: for each question, what each answer adds to each sum."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.survey.question import BLANK, NO_ANSWER, Question
from povspec.tool.pieces import Bands, Lookup, Piece, Value, band_names
from povspec.tool.rule import Additive, Effect
from povspec.tool.tool import Tool


@dataclass(frozen=True)
class Entry:
    question: Question
    condition: str  # what multiplies it: a group, or the other side of an interaction
    rows: Sequence[tuple[str, Sequence[float | str]]]  # an answer, and what it adds to each sum


def exact(value: float) -> str:
    return np.format_float_positional(value + 0.0, 7, fractional=False, trim="-")


def entries_of(tool: Tool) -> list[Entry]:
    assert isinstance(tool.rule, Additive)
    sums = tool.rule.sums
    found: dict[tuple[tuple[Piece, ...], str], list[list[Effect]]]
    found = defaultdict(lambda: [[] for _ in sums])
    for at, total in enumerate(sums):
        for effect in total.effects:
            *others, last = effect.pieces
            found[tuple(others), last.question][at].append(replace(effect, pieces=(last,)))
    return [
        Entry(
            tool.by_name[name],
            ", ".join(_condition(piece, tool.by_name[piece.question]) for piece in others),
            _rows(tool.by_name[name], effects),
        )
        for (others, name), effects in found.items()
    ]


def _rows(question: Question, sums: list[list[Effect]]) -> list[tuple[str, Sequence[float | str]]]:
    def adds(stored: float) -> list[float | str]:
        answers = {question.name: np.array([stored])}
        return [float(sum(effect.of(answers)[0] for effect in effects)) for effects in sums]

    pieces = [effect.pieces[0] for effects in sums for effect in effects]
    rows: list[tuple[str, Sequence[float | str]]]
    if question.kind != "number":
        rows = [(name, adds(at)) for at, name in enumerate(question.answer_names())]
    elif any(isinstance(piece, Value) for piece in pieces):
        formulas = [[_formula(e) for e in own if isinstance(e.pieces[0], Value)] for own in sums]
        rows = [("the number, x", [" + ".join(own) or "0" for own in formulas])]
    else:
        edges = sorted(
            {edge for piece in pieces if isinstance(piece, Bands) for edge in piece.edges}
        )
        names = band_names(tuple(edges), question.count)
        rows = [(name, adds(at)) for name, at in zip(names, [-np.inf, *edges], strict=True)]
    blank = np.nan if question.kind == "number" else BLANK
    return [*rows, (NO_ANSWER, adds(blank))] if question.blanks else rows


def _formula(effect: Effect) -> str:
    sign = "-" if effect.centre > 0 else "+"
    inner = f"x {sign} {exact(abs(effect.centre))}" if effect.centre else "x"
    shaped = {"absolute": f"|{inner}|", "square": f"({inner})^2"}
    shaped["identity"] = f"({inner})" if effect.centre else "x"
    return f"{exact(effect.weight)} * {shaped[effect.shape]}"


def _condition(piece: Piece, question: Question) -> str:
    blank = f" (no answer: times {exact(piece.blank)})" if question.blanks and piece.blank else ""
    if isinstance(piece, Value):
        return f"times {question.name}{blank}"
    names = (
        question.answer_names()
        if isinstance(piece, Lookup)
        else band_names(piece.edges, question.count)
    )
    if not any(piece.values):
        return f"if {question.name} has {NO_ANSWER}"
    pairs = list(zip(names, piece.values, strict=True))
    if set(piece.values) <= {0, 1}:
        return f"if {question.name} is {' or '.join(name for name, on in pairs if on)}{blank}"
    return f"times {question.name} ({', '.join(f'{n}: {exact(v)}' for n, v in pairs)}){blank}"
