"""`one_of`: a family of 0/1 columns turned back into the one question that they came from."""

import numpy as np
import pyarrow as pa

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.files.origin import Origin
from povspec.language.tree import Call, Text, names, text

NONE_OF_THESE = "none of these"
SEVERAL = "several at once"


def one_of_answers(tree: Call) -> list[str]:
    """The answer that each column stands for, then the one for a row of zeros."""
    prefix = tree.args[0].value if isinstance(tree.args[0], Text) else ""
    answers = [name[len(prefix) :] or name for name in names(tree)]
    taken = NONE_OF_THESE in (answer.casefold() for answer in answers)
    return [*answers, f"({NONE_OF_THESE})" if taken else NONE_OF_THESE]


def one_of(tree: Call, dummies: Floats, origin: Origin, strict: bool) -> tuple[pa.Array, pa.Array]:
    """Each household's answer, and the possible answers. `dummies` has a row for each column."""
    ones = (dummies == 1).sum(axis=0)
    faulty = (ones > 1) | (np.isfinite(dummies) & (dummies != 0) & (dummies != 1)).any(axis=0)
    if strict and faulty.any():
        raise PovspecError(
            f"{origin.cite(faulty)}: the columns of one_of({text(tree.args[0])}) "
            "must be 0 or 1, with at most one 1 in a row"
        )
    answers = pa.array([*one_of_answers(tree), SEVERAL])
    chosen = np.where(ones == 1, np.argmax(dummies == 1, axis=0), len(dummies))
    chosen[faulty] = len(answers) - 1
    blank = (ones == 0) & np.isnan(dummies).any(axis=0) & ~faulty
    return answers.take(pa.array(chosen, mask=blank)), answers
