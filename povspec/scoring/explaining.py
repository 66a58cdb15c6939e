"""Each question's contribution to a household's score, for appeals."""

from collections import defaultdict

import numpy as np

from povspec.arrays import Floats
from povspec.tool.pieces import Answers
from povspec.tool.rule import Additive, outputs_of


def contributions(rule: Additive, answers: Answers, size: int) -> dict[str, Floats]:
    """What the constant and each question add to each household's score. They sum to the score.

    For a tool with classes, each is what it adds to the distance from centre 1, less what it adds
    to the distance from the nearest other centre.
    """
    by_question: dict[str, Floats] = defaultdict(lambda: np.zeros((size, len(rule.sums))))
    for index, total in enumerate(rule.sums):
        by_question["constant"][:, index] = total.constant
        for effect in total.effects:
            name = ":".join(dict.fromkeys(piece.question for piece in effect.pieces))
            by_question[f"from_{name}"][:, index] += effect.of(answers)
    if len(rule.sums) == 1:
        return {name: values[:, 0] for name, values in by_question.items()}
    rival = 1 + np.argmin(outputs_of(rule, answers, size)[:, 1:], axis=1)
    return {
        name: values[:, 0] - values[np.arange(size), rival] for name, values in by_question.items()
    }
