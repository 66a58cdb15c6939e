"""`card=true`: a rule turned into whole, non-negative points that total 0 to 100."""

from collections.abc import Mapping

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.questions.question import Question
from povspec.tool.pieces import Bands, Points, codes_of, mapped
from povspec.tool.rule import Additive, Effect, Rule, Sum

TOP = 100


def as_points(rule: Rule, questions: Mapping[str, Question]) -> Additive:
    """Rescale an additive rule to whole points, with 0 for each question's worst answer.

    The 100 points are shared among the questions in proportion to the range of their effects.
    """
    effects = rule.sums[0].effects if isinstance(rule, Additive) else ()
    tables = [effect.table for effect in effects if effect.table]
    if not isinstance(rule, Additive) or len(tables) < len(effects):
        raise PovspecError("card=true needs a score that is a sum of points, one question each")
    usable = [_possible_values(table, questions[table.question]) for table in tables]
    spans = np.array([np.ptp(values) for values in usable])
    if not spans.sum() > 0:
        raise PovspecError("no indicator has an effect, so there are no points to give")
    # Largest remainders make the best answers total exactly 100.
    exact = np.round(TOP * spans / spans.sum(), 9)
    tops = np.floor(exact)
    tops[np.argsort(tops - exact, kind="stable")[: int(TOP - tops.sum())]] += 1
    rounded = [
        _rounded(table, float(values.min()), top / span, top)
        for table, values, span, top in zip(tables, usable, spans, tops, strict=True)
        if top
    ]
    return Additive((Sum(0.0, tuple(Effect((table,)) for table in rounded)),))


def _possible_values(table: Points, question: Question) -> Floats:
    """The effect of each answer, and of a blank if the survey had any."""
    blank = [table.blank] if question.blanks else []
    return np.array([*table.values, *dict(codes_of(table)).values(), *blank])


def _rounded(table: Points, least: float, scale: float, top: float) -> Points:
    def points(values: Floats) -> Floats:
        return np.floor(np.round((values - least) * scale, 9) + 0.5).clip(0, top)

    table = mapped(table, points)
    return table.joined() if isinstance(table, Bands) else table
