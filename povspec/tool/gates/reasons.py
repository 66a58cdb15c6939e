"""The words of the `reason` column, which `povspec score` and every export share."""

from dataclasses import dataclass

from povspec.errors import some
from povspec.language import words
from povspec.questions.answers import WITHHELD
from povspec.questions.question import Question

TOO_MANY_BLANKS = "no answer to more than half of the questions"
_MOST_ANSWERS_SHOWN = 8


@dataclass(frozen=True)
class QuotingReason:
    """A reason that quotes the household's answer: `cause "answer" (hint)`."""

    cause: str  # the same for every household, so that they can be counted by it
    hint: str  # what the answer should have been

    @property
    def before(self) -> str:
        """The text that comes before the answer."""
        return f'{self.cause} "'

    @property
    def after(self) -> str:
        """The text that comes after the answer."""
        return f'" ({self.hint})'


def allowed_answers(question: Question) -> str:
    """What may be answered, such as "whole numbers from 1 to 30" or "1 = Thatch, 2 = Iron"."""
    if question.kind == "number":
        return str(question.allowed)
    shown = []
    for answer, name in zip(question.answers, question.answer_names(), strict=True):
        if answer.code == WITHHELD.code:
            continue
        is_coded = answer.code != words.code(name) and f"({answer.code})" not in name
        shown.append(f"{answer.code} = {name}" if is_coded else name)
    return some(shown, _MOST_ANSWERS_SHOWN)


def refused_answer(question: Question) -> QuotingReason:
    """The reason for an answer that the question cannot have."""
    is_listed = question.kind != "number" or question.allowed.ends_only
    cause = f"{question.name}: {'unknown' if is_listed else 'impossible'} answer"
    return QuotingReason(cause, hint=f"allowed: {allowed_answers(question)}")


def broken_rule(question: Question) -> QuotingReason:
    """The reason for an answer that fails the question's `valid` rule."""
    cause = f"{question.name}: impossible answer"
    return QuotingReason(cause, hint=f"the rule is {question.valid}")


def label_or_code(question: Question) -> str:
    """The reason for a cell that could be a label or a code.

    Only the SQL export gives it. `povspec score` stops and asks.
    """
    return f"{question.name}: the column does not show whether it holds labels or codes"


def unexpected_blank(question: Question, *, is_derived: bool) -> str:
    """The reason for a blank where the survey had none. `is_derived` if the tool computes it."""
    if is_derived:
        return (
            f"{question.name}: cannot be worked out from {some(question.inputs)} (a blank, a "
            "division by zero or the like), and the survey had no such case"
        )
    return f"{question.name}: no answer, and the survey had no blanks here"


def pooled_answer(question: Question, *, with_others: bool) -> str:
    """The one reason that goes with a score. `with_others` if later answers are pooled too."""
    reason = f"{question.name}: a rare or unknown answer, scored with the pooled effect"
    return f"{reason}, as is at least one other answer" if with_others else reason
