"""Each question's contribution to a household's score, for appeals."""

from collections import defaultdict

import numpy as np

from povspec.arrays import Floats
from povspec.tool.pieces import Answers
from povspec.tool.rule import Additive, outputs_of


def contributions(rule: Additive, answers: Answers, size: int) -> dict[str, Floats]:
    """They add up to the score. For classes: to centre 1, less to the nearest other centre."""
    parts: dict[str, Floats] = defaultdict(lambda: np.zeros((size, len(rule.sums))))
    for at, total in enumerate(rule.sums):
        parts["constant"][:, at] = total.constant
        for effect in total.effects:
            name = ":".join(dict.fromkeys(piece.question for piece in effect.pieces))
            parts[f"from_{name}"][:, at] += effect.of(answers)
    if len(rule.sums) == 1:
        return {name: own[:, 0] for name, own in parts.items()}
    rival = 1 + np.argmin(outputs_of(rule, answers, size)[:, 1:], axis=1)
    return {name: own[:, 0] - own[np.arange(size), rival] for name, own in parts.items()}
