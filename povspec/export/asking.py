"""Whether an interviewer could put a tool's questions to a household as they stand."""

import re
import warnings
from collections.abc import Sequence

from povspec.errors import Faults, PovspecError, WordingWarning
from povspec.language import words
from povspec.language.tree import Call
from povspec.questions.answers import WITHHELD, Answer
from povspec.questions.question import Question
from povspec.tables.families import one_of_answers
from povspec.translation import Language

_FIT_AGAIN = "under indicators in the spec, and fit again"


def check_wording(asked: Sequence[Question], languages: Sequence[Language]) -> None:
    """Refuse a question that would mislead, and warn of each that lacks words."""
    faults = Faults()
    for question in asked:
        with faults.collect():
            _refuse_a_formula(question)
        with faults.collect():
            _refuse_none_of_these(question)
    faults.stop()
    _warn(
        "These questions have no wording, so the column's name is shown",
        [question.name for question in asked if not _is_worded(question)],
        f"Give each a question {_FIT_AGAIN}",
    )
    _warn(
        "These questions have answers with no label, so the bare code is shown",
        [question.name for question in asked if _has_bare_codes(question)],
        f"Give each its labels {_FIT_AGAIN}",
    )
    if len(languages) > 1 or any(question.translations for question in asked):
        for language in languages:
            _warn(
                f"These questions, or their answers, are not worded in {language.code}",
                [q.name for q in asked if _lacks_translation(q, language, languages[0])],
                f"Add each text as {{{language.code}: ...}} {_FIT_AGAIN}",
            )


def _warn(finding: str, names: list[str], cure: str) -> None:
    if names:
        warnings.warn(f"{finding}: {', '.join(names)}. {cure}.", WordingWarning, stacklevel=4)


def _is_worded(question: Question) -> bool:
    return words.fold(question.text) != words.fold(question.name)


def _refuse_a_formula(question: Question) -> None:
    is_derived = question.formula or question.reading
    if is_derived and re.search(r"[(<>=^*/+]", question.name) and not _is_worded(question):
        raise PovspecError(
            f"{question.name} is a formula, which nobody can be asked. Give it a name under "
            f"derive, give that a question {_FIT_AGAIN}"
        )


def _refuse_none_of_these(question: Question) -> None:
    """It is whichever answer the survey left without a column, and may be the best of all."""
    if not question.is_one_of:
        return
    assert isinstance(question.tree, Call)
    code = words.code(one_of_answers(question.tree)[-1])
    if any(words.code(answer.text) == code for answer in question.answers):
        raise PovspecError(
            f'{question.name} has the answer "{code}", for households with a 0 in all of its '
            "columns. An interviewer cannot tell what that means. Look it up in the survey's "
            f'questionnaire, write labels: {{"{code}": ITS MEANING}} {_FIT_AGAIN}'
        )


def _has_bare_codes(question: Question) -> bool:
    is_listed = question.kind in ("category", "ordinal")
    return is_listed and any(not answer.label for answer in question.answers)


def _lacks_translation(question: Question, language: Language, first: Language) -> bool:
    """Text that names no language is taken to be in the `first`."""
    shown = [
        answer
        for answer in question.answers
        if _needs_words(answer)
        and (question.kind != "number" or answer.value in question.own_answers)
    ]
    texts: list[Question | Answer] = [question, *shown]
    return any(
        language.choose(text.translations) is None and (text.translations or language != first)
        for text in texts
    )


def _needs_words(answer: Answer) -> bool:
    return answer.code != WITHHELD.code and not words.is_numeral(answer.text)
