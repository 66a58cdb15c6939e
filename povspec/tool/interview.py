"""An interview that stops: its stages, and their replay on a household's answers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.questions.question import Question
from povspec.tool.decision import Curve, Decision
from povspec.tool.pieces import Answers
from povspec.tool.rule import Effect


@dataclass(frozen=True)
class Stage:
    """Some more questions, after which the interview may end.

    The expected full score is `constant + sum(slope * predictor)`, over the predictors of this
    stage and of all before it. On a card it is rounded to whole points, and the slopes are equal,
    so that it follows from the running total.

    The interview ends if the expected score is under `cut - below`, or at least `cut + above`.
    """

    questions: tuple[str, ...]  # that become known: those asked, and those worked out from them
    asked: int  # the indicators that are known by now
    predictors: tuple[Effect, ...]  # that these questions add
    constant: float
    slopes: tuple[float, ...]
    below: float
    above: float
    curve: Curve | None  # the probability of being poor, from the expected score

    def expected_score(self, predictors: Floats, is_card: bool) -> Floats:
        """For each row of a matrix of the predictors so far."""
        score = self.constant + predictors @ np.array(self.slopes)
        return np.floor(score + 0.5) if is_card else score

    def ends(self, score: Floats, cut: Floats | float) -> Flags:
        """Whether each expected score settles the decision."""
        return (score < cut - self.below) | (score >= cut + self.above)


@dataclass(frozen=True, eq=False)
class Replay:
    """Where each household's interview ends."""

    stage: Ints  # from 0; the number of stages, if it goes on to the last question
    score: Floats  # expected at that stage; NaN if it goes on


@dataclass(frozen=True)
class Interview:
    """The stages at which an interview may end. A household that passes them all is asked the rest.

    The tool's questions are in the order of the stages.
    """

    stages: tuple[Stage, ...]
    asked: int  # the indicators of the full interview
    # The indicators after its last stage. A record that lacks them all is taken to have broken off.
    closing: tuple[str, ...] = ()

    @cached_property
    def _stage_by_question(self) -> dict[str, int]:
        return {name: n for n, stage in enumerate(self.stages) for name in stage.questions}

    def stage_of(self, question: str) -> int:
        """The stage at which a question becomes known; the number of stages, for the rest."""
        return self._stage_by_question.get(question, len(self.stages))

    def needs_a_closing_answer(self, questions: Mapping[str, Question]) -> bool:
        """Whether a record that broke off could otherwise be scored, as each blank is allowed."""
        return bool(self.closing) and all(questions[name].blanks for name in self.closing)

    def asked_by(self, stage: Ints) -> Ints:
        """The number of questions that are asked of households that end at these stages."""
        return np.array([*(each.asked for each in self.stages), self.asked], np.int32)[stage]

    def replay(
        self,
        questions: Mapping[str, Question],
        counted: Collection[str],
        decision: Decision,
        answers: Answers,
        faults: Mapping[str, Flags],
    ) -> Replay:
        """Put each household's answers to the stages in turn, and look at no later answer.

        An interview does not end early once an answer has a fault, nor while more than half of
        the answers so far are blank. Nor does it end at a stage that has only blanks, since a
        record cannot show whether those questions were asked.

        Args:
            questions: The tool's.
            counted: One question for each indicator, to count blanks by.
            decision: Gives each household's cut.
            answers: In stored form. Only those that the score needs are read.
            faults: By question, the households whose answer leaves them with no score.
        """
        size = len(next(iter(answers.values())))
        ended_at = np.full(size, len(self.stages))
        expected = np.full(size, np.nan)
        cut = np.broadcast_to(decision.cut_for(answers), size)
        rows = np.arange(size)  # of those still in the interview
        predictors = np.empty((size, 0))
        blanks = np.zeros(size, int)
        answerable = 0
        for number, stage in enumerate(self.stages):
            has_fault = np.zeros(len(rows), bool)
            blanks_before, answerable_before = blanks[rows], answerable
            for name in stage.questions:
                if name in faults:
                    has_fault |= faults[name][rows]
                if name in counted:
                    blanks[rows] += questions[name].is_blank(answers[name][rows])
                    answerable += 1
            added = [effect.of(answers, rows) for effect in stage.predictors]
            predictors = np.column_stack([predictors, *added])
            score = stage.expected_score(predictors, decision.points)
            has_an_answer = blanks[rows] - blanks_before < max(answerable - answerable_before, 1)
            may_end = has_an_answer & ~has_fault & (2 * blanks[rows] <= answerable)
            ends = may_end & stage.ends(score, cut[rows])
            ended_at[rows[ends]] = number
            expected[rows[ends]] = score[ends]
            goes_on = ~ends & ~has_fault
            rows, predictors = rows[goes_on], predictors[goes_on]
        return Replay(ended_at, expected)
