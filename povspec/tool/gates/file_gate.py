"""What the user is told of a file's answers: a fault if it is miscoded, and a summary if not."""

from collections.abc import Collection

import numpy as np

from povspec.errors import PovspecError
from povspec.messages import Message, message
from povspec.questions.answers import NO_ANSWER
from povspec.tool.gates.areas import area_summary
from povspec.tool.gates.audit import Audit, Miscoding
from povspec.tool.gates.baseline import Expected
from povspec.tool.gates.miscoding import find_miscodings
from povspec.tool.gates.reasons import allowed_answers

_MOST_ANSWERS_SHOWN = 10
_MOST_EXAMPLES_SHOWN = 4
_MOST_DIFFERENCES_SHOWN = 3
STRAY_SHARE = 0.005
_FORMAT_1 = message(
    "tool.format_1",
    "This tool was saved in format 1. It knows neither the range of each number nor its "
    "survey's answers, so most miscoding goes unseen. Fit it again to have them checked.",
)


def refuse_miscoded_file(
    expected: Expected, audit: Audit, accepted: Collection[str], file: str
) -> None:
    """Raise a fault for each column that looks miscoded, unless the user has accepted it."""
    faults = [
        _fault(expected, audit, miscoding, file)
        for miscoding in find_miscodings(expected, audit, accepted)
    ]
    if faults:
        raise PovspecError(*faults)


def refuse_stopped_interviews(audit: Audit, file: str) -> None:
    """Raise a fault if more than a stray few interviews stopped, where all households must count.

    Those that are left are the ones near the cut, so they cannot stand for the others.
    """
    if audit.lacking_the_rest > STRAY_SHARE * audit.households:
        raise PovspecError(
            f"{file}: {audit.lacking_the_rest:,} of {audit.households:,} interviews stopped early. "
            "Their scores are exact enough only for the tool's own cut, and a quota, a rank or an "
            "estimate needs every question. `povspec score --full` says which households need the "
            "rest of the interview, and `povspec export --full` gives a form that asks it"
        )


def _fault(expected: Expected, audit: Audit, miscoding: Miscoding, file: str) -> str:
    names = miscoding.columns
    subject = f"column {names[0]} looks" if len(names) == 1 else f"columns {', '.join(names)} look"
    option = ",".join(names)
    option = option if option.replace(",", "").isidentifier() else f'"{option}"'
    lines = [f"{file}: {subject} miscoded, so nothing was scored: {miscoding.cause}."]
    for name in names[:_MOST_ANSWERS_SHOWN]:
        lines += _side_by_side(expected, audit, name)
    lines += [
        f"  {miscoding.cure}.",
        "  Mend the file; or read it through a --spec whose data has "
        f"recode: {{{names[0]}: {{THE FILE'S ANSWER: THE SURVEY'S}}}}. For other units, rename the "
        f"column there, and work {names[0]} out under derive.",
        f"  If the file is right as it is, go on with --accept {option}",
    ]
    return "\n".join(lines)


def _side_by_side(expected: Expected, audit: Audit, name: str) -> list[str]:
    """The lines of a table with each answer's share in the survey and in the file."""
    question = expected.questions[name]
    counts = audit.counts[name]
    survey = expected.baseline.distributions.get(name)
    households = audit.asked(name) or 1
    rows = [(name, "Survey", "File")]
    if survey:
        in_survey = np.array(survey.shares) * (1 - survey.blank)
        in_file = counts.known / households
        commonest = np.argsort(-np.maximum(in_survey, in_file))[:_MOST_ANSWERS_SHOWN]
        answers = survey.names(question)
        for level in sorted(commonest):
            rows.append((answers[level], f"{in_survey[level]:.0%}", f"{in_file[level]:.0%}"))
    if counts.blank or question.blanks:
        usual = "some" if question.blanks else "0%"
        if survey:
            usual = f"{survey.blank:.0%}"
        rows.append((NO_ANSWER, usual, f"{counts.blank / households:.0%}"))
    if counts.unknown_cells:
        examples = ", ".join(
            f'"{cell}"' for cell, _ in counts.unknown_cells.most_common(_MOST_EXAMPLES_SHOWN)
        )
        share = (counts.refused + counts.pooled) / households
        rows.append((f"others, such as {examples}", "", f"{share:.0%}"))
    width = min(max(len(answer) for answer, _, _ in rows), 60)
    lines = [f"  {answer:<{width}}  {before:>6}  {after:>6}" for answer, before, after in rows]
    if counts.refused:
        rule = f", with {question.valid}" if question.valid else ""
        lines.append(f"  Allowed: {allowed_answers(question)}{rule}.")
    return lines


def answer_summary(expected: Expected, audit: Audit) -> list[Message]:
    """In sentences: each question's blanks and refusals, and the answers that differ most."""

    def by_question(kind: str) -> str:
        counts = {name: getattr(counts, kind) for name, counts in audit.counts.items()}
        ranked = sorted(counts.items(), key=lambda item: -item[1])
        return "; ".join(f"{name} {count:,}" for name, count in ranked if count)

    none = message("answers.none", "none")
    pooled = by_question("pooled")
    sentences = [
        message("answers.blank", "Blank answers: {counts}.", counts=by_question("blank") or none),
        message(
            "answers.refused", "Refused answers: {counts}.", counts=by_question("refused") or none
        ),
    ]
    if pooled:
        sentence = message(
            "answers.pooled",
            "Rare or unknown answers, given the pooled effect: {counts}.",
            counts=pooled,
        )
        sentences.append(sentence)
    for name, counts in audit.counts.items():
        if expected.questions[name].is_area:
            sentences += area_summary(expected.questions[name], counts.areas)
    if not expected.baseline.households:
        return [*sentences, _FORMAT_1]
    differences = _largest_differences(expected, audit)
    if differences:
        sentence = message(
            "answers.differ_most",
            "The answers that differ most from the survey's: {differences}.",
            differences=_joined(differences),
        )
        sentences.append(sentence)
    return sentences


def _joined(clauses: list[Message]) -> Message:
    first, *rest = clauses
    if not rest:
        return first
    return message("list.clauses", "{first}; {rest}", first=first, rest=_joined(rest))


def _largest_differences(expected: Expected, audit: Audit) -> list[Message]:
    """In words, the questions whose shares are furthest from the survey's, in total variation."""
    distances = []
    for name, survey in expected.baseline.distributions.items():
        question = expected.questions[name]
        counts = audit.counts.get(name)
        if not counts or not counts.known.sum() or question.formula == name:
            continue
        if question.is_area or not audit.was_asked_of_all(name):
            continue
        in_file = counts.known / counts.known.sum()
        gaps = in_file - np.array(survey.shares)
        level = int(np.argmax(gaps))
        difference = message(
            "answers.difference",
            '{question} ("{answer}" is {in_file:.0%} here, and {in_survey:.0%} in the survey)',
            question=name,
            answer=survey.names(question)[level],
            in_file=float(in_file[level]),
            in_survey=survey.shares[level],
        )
        distances.append((-np.abs(gaps).sum(), difference))
    distances.sort(key=lambda pair: (pair[0], str(pair[1])))
    return [difference for _, difference in distances[:_MOST_DIFFERENCES_SHOWN]]
