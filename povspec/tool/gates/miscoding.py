"""The gate for a file: columns whose answers are so unlike the survey's that they are miscoded.

A registry is poorer than the country, and may be a handful of rows. Neither counts against it.
docs/field.md states each test.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from povspec.arrays import Floats
from povspec.language import words
from povspec.messages import Message, message
from povspec.questions.question import Question
from povspec.tool.gates.audit import AnswerCounts, Audit
from povspec.tool.gates.baseline import Distribution, Expected, Relation
from povspec.tool.gates.excess import FEWEST_ODD_ANSWERS, LARGE_FILE, clearly_over
from povspec.tool.gates.odd_numbers import odd_numbers

_TOLERATED_SHARE = 0.05  # of refused answers; and of pooled ones, beyond three times the survey's
_TOLERATED_BLANKS = 0.02  # beyond three times the survey's share
_TOLERATED_UNKNOWN_ANSWER = 0.01  # the share of any one answer that may take the pooled effect
_FEWEST_SHARING_CODES = 4
_LARGE_SHIFT = 0.2

_SHIFTED = message(
    "miscoding.shifted", "its codes seem to be the survey's, moved up or down by one"
)
_MIRRORED = message(
    "miscoding.mirrored", "the survey's common answers are rare, and its rare answers common"
)
_RECODE = message("cure.recode", "Give the answers the survey's codes and units")
_FILL_IN = message("cure.fill_in", "Fill in the answers")
_SWAP = message("cure.swap", "Check whether the codes are swapped, such as 1 and 2 for yes and no")
_SWAP_OR_GROUP = message(
    "cure.swap_or_group",
    "{swap}. A special group, such as one occupation, can truly differ in this way",
    swap=_SWAP,
)


@dataclass(frozen=True)
class Miscoding:
    columns: tuple[str, ...]
    cause: Message
    cure: Message


def find_miscodings(
    expected: Expected, audit: Audit, accepted: Collection[str] = ()
) -> list[Miscoding]:
    """Those outside the `accepted` columns. Relations mean little until odd answers are mended."""

    def not_accepted(miscodings: list[Miscoding]) -> list[Miscoding]:
        return [each for each in miscodings if not set(each.columns) <= set(accepted)]

    found = not_accepted(
        [
            Miscoding((name,), cause, cure)
            for name in audit.counts
            for cause, cure in islice(_odd_answers(expected, audit, name), 1)
        ]
    )
    if found or audit.households < LARGE_FILE:
        return found
    return not_accepted(_mirrored_sets(expected, audit) or _reversed_relations(expected, audit))


def _odd_answers(expected: Expected, audit: Audit, name: str) -> Iterator[tuple[Message, Message]]:
    """The cause and the cure, for each kind of answer of which there are too many."""
    question, survey = expected.questions[name], expected.baseline.distributions.get(name)
    counts, households = audit.counts[name], audit.households

    def share_of(count: int) -> Message:
        return message(
            "miscoding.answers",
            "{count:,} of {households:,} answers ({share:.0%})",
            count=count,
            households=households,
            share=count / households,
        )

    if clearly_over(counts.refused, households, _TOLERATED_SHARE):
        cause = message(
            "miscoding.refused",
            "{answers} are unknown or impossible, and the survey had none",
            answers=share_of(counts.refused),
        )
        yield cause, _RECODE
    if survey and _codes_are_shifted(question, survey, counts):
        yield _SHIFTED, _RECODE
    if survey and question.withheld is not None:
        rare = survey.shares[question.withheld]
        if clearly_over(counts.pooled, households, _tolerated(rare, _TOLERATED_SHARE)):
            cause = message(
                "miscoding.unknown",
                "{answers} are unknown, and the survey had {in_survey:.1%}",
                answers=share_of(counts.pooled),
                in_survey=rare,
            )
            yield cause, _RECODE
        for _, count in counts.unknown_cells.most_common(1):
            # One that two of the survey's households gave could truly be some times as common.
            most = _TOLERATED_UNKNOWN_ANSWER + 6 / expected.baseline.households
            if clearly_over(count, households, most):
                cause = message(
                    "miscoding.same_unknown",
                    "{answers} are one and the same unknown answer",
                    answers=share_of(count),
                )
                yield cause, _RECODE
    if survey or not question.blanks:  # a tool of format 1 knows only whether it had any
        usual, most = (survey.blank, survey.most_blank) if survey else (0.0, 0.0)
        margin = _TOLERATED_BLANKS if survey else _TOLERATED_SHARE
        if clearly_over(counts.blank, households, _tolerated(most, margin)):
            cause = message(
                "miscoding.blank",
                "{answers} are blank, and the survey had {in_survey:.1%}",
                answers=share_of(counts.blank),
                in_survey=usual,
            )
            yield cause, _FILL_IN
    if survey:
        is_like_country = _is_like_country(expected, audit, name)
        yield from odd_numbers(question, survey, counts.numbers, is_like_country=is_like_country)


def _tolerated(survey_share: float, margin: float) -> float:
    """Three times the survey's share and a margin, but no more than halfway from it to all."""
    return min(3 * survey_share + margin, (1 + survey_share) / 2)


def _is_like_country(expected: Expected, audit: Audit, name: str) -> bool:
    """Whether the rest of the score, without this question, has about the survey's mean."""
    for relation in expected.baseline.relations:
        if relation.questions == (name,) and relation.questions in audit.products:
            products = audit.products[relation.questions]
            mean = products[0, 2] / products[0, 0]
            return bool(abs(mean - relation.means[1]) < 0.2 * relation.deviations[1])
    return False


def _codes_are_shifted(question: Question, survey: Distribution, counts: AnswerCounts) -> bool:
    """Whether the code at one end has vanished, and a new one has appeared past the other end.

    The best answer is rare among the poor, so a shift may leave very few unknown answers.
    """
    codes = {
        float(answer.code): at
        for at, answer in enumerate(question.answers)
        if words.is_numeral(answer.code) and question.kind != "number"
    }
    if not codes:
        return False
    unknown = {words.code(cell) for cell in counts.unknown_cells}
    for vanished, new in ((min(codes), max(codes) + 1), (max(codes), min(codes) - 1)):
        due = survey.shares[codes[vanished]] * counts.known.sum()
        absent = not counts.known[codes[vanished]] and due >= FEWEST_ODD_ANSWERS
        if absent and words.code(new) in unknown:
            return True
    return False


def _reversed_relations(expected: Expected, audit: Audit) -> list[Miscoding]:
    correlations = {}
    for relation in expected.baseline.relations:
        if relation.questions in audit.products:
            question = expected.questions[relation.questions[0]]
            is_coded = question.kind != "number" or question.allowed.ends_only
            in_file = _FileRelation.of(relation, audit.products[relation.questions])
            if in_file and in_file.is_reversed and not in_file.is_due_to_selection(is_coded):
                correlations[relation] = in_file.correlation
    if not correlations:
        return []
    # Against a whole set that is swapped, the sound columns look reversed too.
    clearest = max(correlations, key=lambda relation: abs(correlations[relation]))
    single = [relation for relation in correlations if len(relation.questions) == 1]
    return [
        Miscoding(
            relation.questions,
            message(
                "miscoding.reversed",
                "the relation to the other answers has reversed (a correlation of "
                "{in_file:+.2f}, and {in_survey:+.2f} in the survey)",
                in_file=correlations[relation],
                in_survey=relation.correlation,
            ),
            _SWAP_OR_GROUP,
        )
        for relation in (single if clearest in single else [clearest])
    ]


@dataclass(frozen=True)
class _FileRelation:
    """A relation as a file has it. Means and deviations are in the survey's standard units."""

    survey: Relation
    households: float
    means: Floats  # of the questions' signal, and of the rest's
    deviations: Floats
    correlation: float

    @classmethod
    def of(cls, survey: Relation, products: Floats) -> "_FileRelation | None":
        """None where either signal is the same throughout the file."""
        households = products[0, 0]
        means = products[0, 1:] / households
        covariance = products[1:, 1:] / households - np.outer(means, means)
        deviations, units = np.sqrt(np.diag(covariance).clip(min=0)), np.array(survey.deviations)
        if (deviations < 1e-6 * units).any():
            return None
        correlation = float(covariance[0, 1] / deviations.prod())
        standard_means = (means - np.array(survey.means)) / units
        return cls(survey, households, standard_means, deviations / units, correlation)

    @property
    def is_reversed(self) -> bool:
        """Whether the correlation has the opposite sign, in a file long enough to show a swap.

        A swap only mirrors the survey's correlation. Where that would be lost in sampling error,
        a reversal is more likely the mark of a special group.
        """
        if abs(self.survey.correlation) * math.sqrt(self.households) < 3:
            return False
        beyond_chance = max(0.1, 3.5 / math.sqrt(self.households))
        return bool(self.correlation * np.sign(self.survey.correlation) < -beyond_chance)

    def is_due_to_selection(self, is_coded: bool) -> bool:
        """Whether the file may be a list of the poorest by some score, which reverses relations.

        Whoever is on such a list despite good answers elsewhere must have a bad one here. The
        limits below were set on the surveys of `benchmarks/gates.py`.
        """
        shift, spread = self.means[1], self.deviations[1]
        if abs(shift) < 0.3 and spread > 0.85:
            return False  # the rest of the score is as in the country, so nobody was picked by it
        if not is_coded:
            return True  # as with household size, and a count has no codes to swap
        if spread > 0.65 and abs(self.correlation) > 0.3:
            return False  # picking reverses a relation this far only by narrowing the rest more
        # A list of the poor cannot give its very poorest far better answers than the survey's very
        # poorest have, as swapped codes do. Likewise a list of the rich.
        side = 1 if shift > 0 else -1
        in_file = self.means[0] + side * self.correlation * self.deviations[0]
        in_survey = self.survey.correlation * (shift + side * spread)
        return bool(side * np.sign(self.survey.correlation) * (in_survey - in_file) < 0.8)


def _mirrored_sets(expected: Expected, audit: Audit) -> list[Miscoding]:
    """Yes/no questions in which what was common has become rare, and what was rare, common.

    Swapped all together, they keep their relations to each other. But a poorer or richer file
    moves all their shares the same way, and leaves the commonest items the commonest.
    """
    sets: dict[tuple[str, str], list[tuple[str, float, float]]] = {}
    for name, survey in expected.baseline.distributions.items():
        codes, counts = expected.questions[name].pair_of_codes, audit.counts.get(name)
        if codes and counts and counts.known.sum() and not expected.questions[name].formula:
            better = int(np.argmax(survey.signals))
            in_file = counts.known[better] / counts.known.sum()
            sets.setdefault(codes, []).append((name, survey.shares[better], in_file))
    found = []
    for members in sets.values():
        names, before, after = zip(*members, strict=True)
        shifts = np.subtract(after, before)
        both_ways = shifts.max() > _LARGE_SHIFT and shifts.min() < -_LARGE_SHIFT
        if len(names) >= _FEWEST_SHARING_CODES and both_ways and _opposite(before, after):
            found.append(Miscoding(names, _MIRRORED, _SWAP))
    return found


def _opposite(before: tuple[float, ...], after: tuple[float, ...]) -> bool:
    return bool(np.ptp(after) and np.ptp(before) and np.corrcoef(before, after)[0, 1] < -0.7)
