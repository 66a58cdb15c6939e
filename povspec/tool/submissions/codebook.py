"""Whether the form that made a file gave its codes the meanings that the tool gives them.

Our forms send codes. If a tool is fitted on a survey in which code 1 has changed from earth to
tiles, an older form's 1 would be scored as tiles. So each row carries a mark for each question.
"""

import hashlib
import json
from collections.abc import Collection, Iterable

from povspec.errors import PovspecError
from povspec.language import words
from povspec.questions.question import Question
from povspec.tool.submissions.naming import PREFIX

CODEBOOK_COLUMN = f"{PREFIX}codebook"


def codebook_of(asked: Iterable[Question]) -> str:
    """The cell that a form writes: the marks of its questions with listed answers."""
    return "_".join(["codes", *(_mark(each) for each in asked if each.kind != "number")])


def _mark(question: Question) -> str:
    """A hash of what each code means. The survey's own label counts, and no rewording of it."""
    meanings = sorted(
        (answer.code, words.fold(next(iter(answer.aliases), answer.text)))
        for answer in question.answers
    )
    return hashlib.sha256(json.dumps([question.name, meanings]).encode()).hexdigest()[:6]


def refuse_other_codes(codebooks: Collection[str], read: Iterable[Question], file: str) -> None:
    """A fault unless each of a file's codebooks has the mark of each question that is read."""
    differing = [
        question.name
        for question in read
        if question.kind != "number" and not all(_mark(question) in each for each in codebooks)
    ]
    if differing:
        raise PovspecError(
            f"{file} is from the form of another tool, with other answers to "
            f"{', '.join(differing)}. Score it with that tool. Or, if you have checked that each "
            f"code means the same in both, add --accept {' --accept '.join(differing)}"
        )
